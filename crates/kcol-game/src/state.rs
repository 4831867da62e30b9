//! A course's state as plain bytes, without its meshes.
//!
//! These records are a stored format, which `docs/simulators.md` describes and every later version must read. A cache
//! is stored as the fill that made it, so the format does not depend on how caches are laid out.

use std::fmt::Display;
use std::sync::Arc;

use bytemuck::{Pod, Zeroable, bytes_of, cast, cast_slice, cast_slice_mut};
use kcol_core::{Error, Mask, Result};

use crate::log::{NO_INDEX, PackedOrigin};
use crate::object::MeshState;
use crate::pose::Placement;
use crate::search::Squares;
use crate::{Course, GameCache, GameMesh, Log, LogEntry, ObjectState, Pose, Square};

const MAGIC: Word = Word(*b"KCGS");
const VERSION: u32 = 1;

/// A little-endian integer, float or flag, which can lie at any address.
#[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
#[repr(transparent)]
struct Word([u8; 4]);

/// It is followed by a slot for each object in the search's list, by the objects, and then by all their meshes.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Header {
    magic: Word,
    version: Word,
    cache: CacheRecord,
    has_search: Word,
    search: [Word; 4],
    found_count: Word,
    log_len: Word,
    /// Each is an attribute, a depth, a prism and an object.
    log: [[Word; 4]; Log::MAX_ENTRIES],
}

#[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
#[repr(C)]
struct CacheRecord {
    prism_count: Word,
    is_filled: Word,
    bound: [Word; 4],
    mask: Word,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct ObjectRecord {
    square: [Word; 3],
    pose: PoseRecord,
    velocity: [Word; 3],
    is_enabled: Word,
    is_reached: Word,
    mesh_count: Word,
    mesh_in_use: Word,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct MeshRecord {
    pose: PoseRecord,
    cache: CacheRecord,
}

#[derive(Clone, Copy, PartialEq, Pod, Zeroable)]
#[repr(C)]
struct PoseRecord {
    matrix: [[Word; 4]; 3],
    scale: Word,
}

/// The parts of a state that has the right size for its course.
struct Records<'a> {
    header: &'a Header,
    found: &'a [Word],
    objects: &'a [ObjectRecord],
    meshes: &'a [MeshRecord],
}

impl Course {
    /// The size of its state in bytes, which changes only when an object or a mesh is added.
    pub fn state_size(&self) -> usize {
        let meshes: usize = self.objects.iter().map(ObjectState::mesh_count).sum();
        size_of::<Header>()
            + self.objects.len() * (size_of::<Word>() + size_of::<ObjectRecord>())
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
        bytes.fill(0);
        let (header, rest) = bytes.split_at_mut(size_of::<Header>());
        let (found, rest) = rest.split_at_mut(self.objects.len() * size_of::<Word>());
        let (objects, meshes) = rest.split_at_mut(self.objects.len() * size_of::<ObjectRecord>());
        header.copy_from_slice(bytes_of(&Header::new(self)));
        for (slot, &object) in cast_slice_mut(found).iter_mut().zip(self.search.found()) {
            *slot = Word::of_index(object);
        }
        for (record, object) in cast_slice_mut(objects).iter_mut().zip(&self.objects) {
            *record = ObjectRecord::new(object, self.timer);
        }
        let states = self.objects.iter().flat_map(|object| &object.meshes);
        for (record, (state, mesh)) in
            cast_slice_mut(meshes).iter_mut().zip(states.zip(self.shared.all_object_meshes()))
        {
            *record =
                MeshRecord { pose: PoseRecord::new(state.placement.pose), cache: CacheRecord::new(&state.cache, mesh) };
        }
        Ok(())
    }

    /// Takes up the state that [`Self::save_state`] wrote, in this or an earlier version of kcol.
    ///
    /// The course must have been given the same meshes in the same order, at any poses. It is an error if their numbers
    /// of prisms differ, or if the bytes cannot be a state. The course is then left as it was.
    pub fn load_state(&mut self, bytes: &[u8]) -> Result<()> {
        let records = Records::split(bytes, self)?;
        records.validate(self)?;
        let Records { header, found, objects, meshes } = records;

        header.cache.load(&mut self.cache, &self.shared.mesh);
        self.search.forget();
        if header.has_search.flag() {
            let found = found[..header.found_count.index()].iter().map(|object| object.index());
            self.search.remember(cast(header.search.map(Word::float)), found);
        }
        self.log.clear();
        for [attribute, depth, prism, object] in &header.log[..header.log_len.index()] {
            let origin = PackedOrigin { prism: prism.integer(), object: object.integer() };
            self.log.push_from(LogEntry::new(attribute.integer() as u16, depth.float()), origin);
        }

        let mut has_other_squares = false;
        for (object, record) in self.objects.iter_mut().zip(objects) {
            has_other_squares |= square_words(object.square) != record.square;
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

impl<'a> Records<'a> {
    fn split(bytes: &'a [u8], course: &Course) -> Result<Self> {
        let Some(&[MAGIC, version]) = bytes.get(..2 * size_of::<Word>()).map(cast_slice::<u8, Word>) else {
            return Err(Error::bad_input("these bytes are not a course's state; give those that saving one wrote"));
        };
        match version.integer() {
            VERSION => {}
            0 => return Err(damaged("its version is 0")),
            later => {
                return Err(Error::bad_input(format!("a later kcol saved this state, as version {later}; upgrade")));
            }
        }
        if bytes.len() != course.state_size() {
            let (given, size) = (bytes.len(), course.state_size());
            return Err(Error::bad_input(format!(
                "the state does not match this course: it has {given} bytes where {size} are expected; give all that \
                 was saved, and add the same meshes, in the same order"
            )));
        }
        let (header, rest) = bytes.split_at(size_of::<Header>());
        let (found, rest) = rest.split_at(course.objects.len() * size_of::<Word>());
        let (objects, meshes) = rest.split_at(course.objects.len() * size_of::<ObjectRecord>());
        Ok(Self {
            header: bytemuck::from_bytes(header),
            found: cast_slice(found),
            objects: cast_slice(objects),
            meshes: cast_slice(meshes),
        })
    }

    /// Checks all that loading relies on, so that a bad state changes nothing.
    fn validate(&self, course: &Course) -> Result<()> {
        let Self { header, found, objects, meshes } = *self;
        header.cache.validate(&course.shared.mesh)?;
        for (index, (record, object)) in objects.iter().zip(&course.objects).enumerate() {
            if record.mesh_count.index() != object.mesh_count() {
                return Err(mismatch(format!("its object {index} has {} meshes", record.mesh_count.index())));
            }
            if record.mesh_in_use.index() >= object.mesh_count() {
                return Err(damaged(format!("its object {index} uses a mesh that does not exist")));
            }
            record.is_enabled.validate_flag()?;
            record.is_reached.validate_flag()?;
            record.pose.read()?;
        }
        for (record, mesh) in meshes.iter().zip(course.shared.all_object_meshes()) {
            record.cache.validate(mesh)?;
            record.pose.read()?;
        }
        header.has_search.validate_flag()?;
        if !found.get(..header.found_count.index()).is_some_and(|found| are_different_objects(found, course)) {
            return Err(damaged("its search has found an object twice, or one that does not exist"));
        }
        let is_entry = |&[attribute, _, prism, object]: &[Word; 4]| {
            u16::try_from(attribute.integer()).is_ok() && is_origin(prism, object, course)
        };
        if !header.log.get(..header.log_len.index()).is_some_and(|log| log.iter().all(is_entry)) {
            return Err(damaged("its log is too long, or has an impossible entry"));
        }
        Ok(())
    }
}

fn are_different_objects(found: &[Word], course: &Course) -> bool {
    found.iter().enumerate().all(|(at, object)| object.index() < course.objects.len() && !found[..at].contains(object))
}

/// A simulator looks the prism up in its own array of triangles, so it must be one that exists.
fn is_origin(prism: Word, object: Word, course: &Course) -> bool {
    let has_prism = |mesh: &Arc<GameMesh>| prism.index() < mesh.prism_count();
    match object.integer() {
        NO_INDEX => prism.integer() == NO_INDEX || has_prism(&course.shared.mesh),
        _ => course.shared.object_meshes.get(object.index()).is_some_and(|meshes| meshes.iter().any(has_prism)),
    }
}

impl Header {
    fn new(course: &Course) -> Self {
        let mut log = [[Word::zeroed(); 4]; Log::MAX_ENTRIES];
        for (record, (entry, origin)) in log.iter_mut().zip(course.log.entries().iter().zip(course.log.origins())) {
            *record = [entry.attribute.into(), entry.depth.to_bits(), origin.prism, origin.object].map(Word::of);
        }
        Self {
            magic: MAGIC,
            version: Word::of(VERSION),
            cache: CacheRecord::new(&course.cache, &course.shared.mesh),
            has_search: Word::of_flag(course.search.sphere().is_some()),
            search: cast::<_, [f32; 4]>(course.search.sphere().unwrap_or_default()).map(Word::of_float),
            found_count: Word::of_index(course.search.found().len()),
            log_len: Word::of_index(course.log.entries().len()),
            log,
        }
    }
}

impl CacheRecord {
    fn new(cache: &GameCache, mesh: &GameMesh) -> Self {
        let (bound, mask) = cache.latest_fill.unwrap_or((Default::default(), Mask::NONE));
        Self {
            prism_count: Word::of_index(mesh.prism_count()),
            is_filled: Word::of_flag(cache.latest_fill.is_some()),
            bound: cast::<_, [f32; 4]>(bound).map(Word::of_float),
            mask: Word::of(mask.0),
        }
    }

    fn validate(&self, mesh: &GameMesh) -> Result<()> {
        self.is_filled.validate_flag()?;
        match (self.prism_count.index(), mesh.prism_count()) {
            (stored, count) if stored == count => Ok(()),
            (stored, count) => Err(mismatch(format!("it has a mesh of {stored} prisms in place of one of {count}"))),
        }
    }

    /// A search's states differ in few caches, so the others are not filled again.
    fn load(&self, cache: &mut GameCache, mesh: &GameMesh) {
        if !self.is_filled.flag() {
            cache.clone_from(&GameCache::new());
        } else if *self != Self::new(cache, mesh) {
            mesh.fill_cache(cache, cast(self.bound.map(Word::float)), Mask(self.mask.integer()));
        }
    }
}

impl ObjectRecord {
    fn new(object: &ObjectState, timer: u64) -> Self {
        Self {
            square: square_words(object.square),
            pose: PoseRecord::new(object.pose),
            velocity: object.velocity.map(Word::of_float),
            is_enabled: Word::of_flag(object.is_enabled),
            is_reached: Word::of_flag(object.reached_at == Some(timer)),
            mesh_count: Word::of_index(object.mesh_count()),
            mesh_in_use: Word::of_index(object.mesh_in_use),
        }
    }

    fn load(&self, object: &mut ObjectState, timer: u64) -> Result<()> {
        let [x, z, half_width] = self.square.map(Word::float);
        *object = ObjectState {
            pose: self.pose.read()?,
            velocity: self.velocity.map(Word::float),
            // Taking up the same pose again changes nothing.
            is_pose_pending: true,
            reached_at: self.is_reached.flag().then_some(timer),
            is_enabled: self.is_enabled.flag(),
            meshes: std::mem::take(&mut object.meshes),
            mesh_in_use: self.mesh_in_use.index(),
            square: Square { center: [x, z], half_width },
        };
        Ok(())
    }
}

fn square_words(Square { center: [x, z], half_width }: Square) -> [Word; 3] {
    [x, z, half_width].map(Word::of_float)
}

impl MeshRecord {
    fn load(&self, state: &mut MeshState, mesh: &GameMesh) -> Result<()> {
        if self.pose != PoseRecord::new(state.placement.pose) {
            state.placement = Placement::new(self.pose.read()?);
        }
        self.cache.load(&mut state.cache, mesh);
        Ok(())
    }
}

impl PoseRecord {
    fn new(pose: Pose) -> Self {
        Self { matrix: pose.matrix().map(|row| row.map(Word::of_float)), scale: Word::of_float(pose.scale()) }
    }

    fn read(&self) -> Result<Pose> {
        let pose = Pose::new(self.matrix.map(|row| row.map(Word::float)), self.scale.float());
        pose.map_err(|_| damaged("a pose has no inverse"))
    }
}

impl Word {
    fn of(integer: u32) -> Self {
        Self(integer.to_le_bytes())
    }

    fn of_index(index: usize) -> Self {
        Self::of(index as u32)
    }

    fn of_float(float: f32) -> Self {
        Self::of(float.to_bits())
    }

    fn of_flag(flag: bool) -> Self {
        Self::of(flag.into())
    }

    fn integer(self) -> u32 {
        u32::from_le_bytes(self.0)
    }

    fn index(self) -> usize {
        self.integer() as usize
    }

    fn float(self) -> f32 {
        f32::from_bits(self.integer())
    }

    fn flag(self) -> bool {
        self.integer() != 0
    }

    fn validate_flag(self) -> Result<()> {
        match self.integer() {
            0 | 1 => Ok(()),
            other => Err(damaged(format!("a flag is {other}"))),
        }
    }
}

fn mismatch(how: impl Display) -> Error {
    Error::bad_input(format!("the state does not match this course: {how}; add the same meshes, in the same order"))
}

fn damaged(how: impl Display) -> Error {
    Error::bad_input(format!("the state is damaged: {how}; save it again"))
}
