//! A course's state as plain bytes, without its meshes.
//!
//! These records are a stored format, which `docs/simulators.md` describes and every later version must read. A cache
//! is stored as the fill that made it, so the format does not depend on how caches are laid out.
//!
//! Every field is one or more 32-bit words, which are stored little-endian. A flag is 0 or 1.

use std::fmt::Display;
use std::sync::Arc;

use bytemuck::{Pod, Zeroable, bytes_of, cast_slice};
use kcol_core::{Error, Mask, Result, Sphere, scratch};

use crate::log::{NO_INDEX, PackedOrigin};
use crate::object::MeshState;
use crate::pose::Placement;
use crate::search::Squares;
use crate::{Course, GameCache, GameMesh, Log, LogEntry, ObjectState, Pose, Square};

const MAGIC: u32 = u32::from_le_bytes(*b"KCGS");
const VERSION: u32 = 1;

/// It is followed by a slot for each object in the search's list, by the objects, and then by all their meshes.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Header {
    magic: u32,
    version: u32,
    cache: CacheRecord,
    has_search: u32,
    search: Sphere,
    found_count: u32,
    log_len: u32,
    /// Each is an attribute, a depth, a prism and an object.
    log: [[u32; 4]; Log::MAX_ENTRIES],
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct CacheRecord {
    prism_count: u32,
    is_filled: u32,
    bound: Sphere,
    mask: u32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct ObjectRecord {
    center: [f32; 2],
    half_width: f32,
    pose: PoseRecord,
    velocity: [f32; 3],
    is_enabled: u32,
    is_reached: u32,
    mesh_count: u32,
    mesh_in_use: u32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct MeshRecord {
    pose: PoseRecord,
    cache: CacheRecord,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct PoseRecord {
    matrix: [[f32; 4]; 3],
    scale: f32,
}

/// The parts of a state that has the right size for its course.
struct Records<'a> {
    header: &'a Header,
    found: &'a [u32],
    objects: &'a [ObjectRecord],
    meshes: &'a [MeshRecord],
}

impl Course {
    /// The size of its state in bytes, which changes only when an object or a mesh is added.
    pub fn state_size(&self) -> usize {
        let meshes: usize = self.objects.iter().map(ObjectState::mesh_count).sum();
        size_of::<Header>()
            + self.objects.len() * (size_of::<u32>() + size_of::<ObjectRecord>())
            + meshes * size_of::<MeshRecord>()
    }

    /// Writes all that it remembers, but for its meshes. The bytes hold no pointer, and are the same on every machine.
    ///
    /// It is an error unless there are [`Self::state_size`] of them.
    pub fn save_state(&self, bytes: &mut [u8]) -> Result<()> {
        if bytes.len() != self.state_size() {
            let (given, size) = (bytes.len(), self.state_size());
            return Err(Error::bad_input(format!(
                "this course's state takes {size} bytes; give that many, not {given}"
            )));
        }
        let words = &mut *scratch!(Vec<u32>);
        words.clear();
        append(words, Header::new(self));
        words
            .extend((0..self.objects.len()).map(|slot| self.search.found().get(slot).map_or(0, |&index| index as u32)));
        for object in &self.objects {
            append(words, ObjectRecord::new(object, self.timer));
        }
        let states = self.objects.iter().flat_map(|object| &object.meshes);
        for (MeshState { placement, cache }, mesh) in states.zip(self.shared.all_object_meshes()) {
            append(words, MeshRecord { pose: PoseRecord::new(placement.pose), cache: CacheRecord::new(cache, mesh) });
        }
        bytes.as_chunks_mut().0.iter_mut().zip(words).for_each(|(bytes, word)| *bytes = word.to_le_bytes());
        Ok(())
    }

    /// Takes up the state that [`Self::save_state`] wrote, in this or an earlier version of kcol.
    ///
    /// The course must have been given the same meshes in the same order, at any poses. It is an error if their numbers
    /// of prisms differ, or if the bytes cannot be a state. The course is then left as it was.
    pub fn load_state(&mut self, bytes: &[u8]) -> Result<()> {
        check_version_and_size(bytes, self.state_size())?;
        let words = &mut *scratch!(Vec<u32>);
        words.clear();
        words.extend(bytes.as_chunks().0.iter().map(|&bytes| u32::from_le_bytes(bytes)));
        let records = Records::split(words, self.objects.len());
        records.validate(self)?;
        let Records { header, found, objects, meshes } = records;

        header.cache.load(&mut self.cache, &self.shared.mesh);
        self.search.forget();
        if header.has_search == 1 {
            self.search
                .remember(header.search, found[..header.found_count as usize].iter().map(|&index| index as usize));
        }
        self.log.clear();
        for &[attribute, depth, prism, object] in &header.log[..header.log_len as usize] {
            self.log.push_from(LogEntry::new(attribute as u16, f32::from_bits(depth)), PackedOrigin { prism, object });
        }

        let mut has_other_squares = false;
        for (object, record) in self.objects.iter_mut().zip(objects) {
            has_other_squares |= object.square != record.square();
            record.load(object, self.timer)?;
        }
        if has_other_squares {
            Arc::make_mut(&mut self.shared).squares = Squares::new(self.objects.iter().map(ObjectState::square));
        }
        let states = self.objects.iter_mut().flat_map(|object| &mut object.meshes);
        for (record, (state, mesh)) in meshes.iter().zip(states.zip(self.shared.all_object_meshes())) {
            record.load(state, mesh)?;
        }
        Ok(())
    }
}

fn append(words: &mut Vec<u32>, record: impl Pod) {
    words.extend_from_slice(cast_slice(&[record]));
}

fn check_version_and_size(bytes: &[u8], size: usize) -> Result<()> {
    let word = |at: usize| bytes.as_chunks().0.get(at).map(|&bytes| u32::from_le_bytes(bytes));
    match (word(0), word(1)) {
        (Some(MAGIC), Some(VERSION)) if bytes.len() == size => Ok(()),
        (Some(MAGIC), Some(VERSION)) => Err(Error::bad_input(format!(
            "the state does not match this course: it has {} bytes where {size} are expected; give all that was saved, \
             and add the same meshes, in the same order",
            bytes.len()
        ))),
        (Some(MAGIC), Some(0)) => Err(damaged("its version is 0")),
        (Some(MAGIC), Some(later)) => {
            Err(Error::bad_input(format!("a later kcol saved this state, as version {later}; upgrade")))
        }
        _ => Err(Error::bad_input("these bytes are not a course's state; give those that saving one wrote")),
    }
}

impl<'a> Records<'a> {
    fn split(words: &'a [u32], object_count: usize) -> Self {
        let (header, rest) = cast_slice(words).split_at(size_of::<Header>());
        let (found, rest) = rest.split_at(object_count * size_of::<u32>());
        let (objects, meshes) = rest.split_at(object_count * size_of::<ObjectRecord>());
        Self {
            header: bytemuck::from_bytes(header),
            found: cast_slice(found),
            objects: cast_slice(objects),
            meshes: cast_slice(meshes),
        }
    }

    /// Checks all that loading relies on, so that a bad state changes nothing.
    fn validate(&self, course: &Course) -> Result<()> {
        let Self { header, found, objects, meshes } = *self;
        header.cache.validate(&course.shared.mesh)?;
        for (index, (record, object)) in objects.iter().zip(&course.objects).enumerate() {
            if record.mesh_count as usize != object.mesh_count() {
                return Err(mismatch(format!("its object {index} has {} meshes", record.mesh_count)));
            }
            if record.mesh_in_use as usize >= object.mesh_count() {
                return Err(damaged(format!("its object {index} uses a mesh that does not exist")));
            }
            validate_flag(record.is_enabled)?;
            validate_flag(record.is_reached)?;
            record.pose.read()?;
        }
        for (record, mesh) in meshes.iter().zip(course.shared.all_object_meshes()) {
            record.cache.validate(mesh)?;
            record.pose.read()?;
        }
        validate_flag(header.has_search)?;
        if !found.get(..header.found_count as usize).is_some_and(|found| are_different_objects(found, course)) {
            return Err(damaged("its search has found an object twice, or one that does not exist"));
        }
        let is_entry = |&[attribute, _, prism, object]: &[u32; 4]| {
            u16::try_from(attribute).is_ok() && is_origin(prism, object, course)
        };
        if !header.log.get(..header.log_len as usize).is_some_and(|log| log.iter().all(is_entry)) {
            return Err(damaged("its log is too long, or has an impossible entry"));
        }
        Ok(())
    }
}

fn are_different_objects(found: &[u32], course: &Course) -> bool {
    found.iter().enumerate().all(|(at, &index)| course.objects.len() > index as usize && !found[..at].contains(&index))
}

/// A simulator looks the prism up in its own array of triangles, so it must be one that exists.
fn is_origin(prism: u32, object: u32, course: &Course) -> bool {
    let has_prism = |mesh: &Arc<GameMesh>| mesh.prism_count() > prism as usize;
    match object {
        NO_INDEX => prism == NO_INDEX || has_prism(&course.shared.mesh),
        _ => course.shared.object_meshes.get(object as usize).is_some_and(|meshes| meshes.iter().any(has_prism)),
    }
}

impl Header {
    fn new(course: &Course) -> Self {
        let mut log = [[0; 4]; Log::MAX_ENTRIES];
        for (record, (entry, origin)) in log.iter_mut().zip(course.log.entries().iter().zip(course.log.origins())) {
            *record = [entry.attribute.into(), entry.depth.to_bits(), origin.prism, origin.object];
        }
        Self {
            magic: MAGIC,
            version: VERSION,
            cache: CacheRecord::new(&course.cache, &course.shared.mesh),
            has_search: u32::from(course.search.sphere().is_some()),
            search: course.search.sphere().unwrap_or_default(),
            found_count: course.search.found().len() as u32,
            log_len: course.log.entries().len() as u32,
            log,
        }
    }
}

impl CacheRecord {
    fn new(cache: &GameCache, mesh: &GameMesh) -> Self {
        let (bound, mask) = cache.latest_fill.unwrap_or((Default::default(), Mask::NONE));
        Self {
            prism_count: mesh.prism_count() as u32,
            is_filled: u32::from(cache.latest_fill.is_some()),
            bound,
            mask: mask.0,
        }
    }

    fn validate(&self, mesh: &GameMesh) -> Result<()> {
        validate_flag(self.is_filled)?;
        match (self.prism_count as usize, mesh.prism_count()) {
            (stored, count) if stored == count => Ok(()),
            (stored, count) => Err(mismatch(format!("it has a mesh of {stored} prisms in place of one of {count}"))),
        }
    }

    /// A search's states differ in few caches, so the others are not filled again.
    fn load(&self, cache: &mut GameCache, mesh: &GameMesh) {
        if self.is_filled == 0 {
            cache.clone_from(&GameCache::new());
        } else if bytes_of(self) != bytes_of(&Self::new(cache, mesh)) {
            mesh.fill_cache(cache, self.bound, Mask(self.mask));
        }
    }
}

impl ObjectRecord {
    fn new(object: &ObjectState, timer: u64) -> Self {
        Self {
            center: object.square.center,
            half_width: object.square.half_width,
            pose: PoseRecord::new(object.pose),
            velocity: object.velocity,
            is_enabled: u32::from(object.is_enabled),
            is_reached: u32::from(object.reached_at == Some(timer)),
            mesh_count: object.mesh_count() as u32,
            mesh_in_use: object.mesh_in_use as u32,
        }
    }

    fn square(&self) -> Square {
        Square { center: self.center, half_width: self.half_width }
    }

    fn load(&self, object: &mut ObjectState, timer: u64) -> Result<()> {
        *object = ObjectState {
            pose: self.pose.read()?,
            velocity: self.velocity,
            // Taking up the same pose again changes nothing.
            is_pose_pending: true,
            reached_at: (self.is_reached == 1).then_some(timer),
            is_enabled: self.is_enabled == 1,
            meshes: std::mem::take(&mut object.meshes),
            mesh_in_use: self.mesh_in_use as usize,
            square: self.square(),
        };
        Ok(())
    }
}

impl MeshRecord {
    fn load(&self, state: &mut MeshState, mesh: &GameMesh) -> Result<()> {
        if bytes_of(&self.pose) != bytes_of(&PoseRecord::new(state.placement.pose)) {
            state.placement = Placement::new(self.pose.read()?);
        }
        self.cache.load(&mut state.cache, mesh);
        Ok(())
    }
}

impl PoseRecord {
    fn new(pose: Pose) -> Self {
        Self { matrix: pose.matrix(), scale: pose.scale() }
    }

    fn read(&self) -> Result<Pose> {
        Pose::new(self.matrix, self.scale).map_err(|_| damaged("a pose has no inverse"))
    }
}

fn validate_flag(flag: u32) -> Result<()> {
    if flag <= 1 { Ok(()) } else { Err(damaged(format!("a flag is {flag}"))) }
}

fn mismatch(how: impl Display) -> Error {
    Error::bad_input(format!("the state does not match this course: {how}; add the same meshes, in the same order"))
}

fn damaged(how: impl Display) -> Error {
    Error::bad_input(format!("the state is damaged: {how}; save it again"))
}
