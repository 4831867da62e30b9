//! A course with its objects, and the fills and checks that a kart makes on it.

use std::sync::Arc;

use fearless_simd::dispatch;
use kcol_core::{Error, Mask, Result, Sphere};

use crate::mesh::Nearby;
use crate::object::MeshState;
use crate::search::{Search, Squares};
use crate::tally::Tally;
use crate::{Check, Collision, GameCache, GameMesh, Log, ObjectState, Pose, Square};

/// A course and its mesh objects, with all that the game remembers between checks: poses, caches and the log.
///
/// A clone shares the meshes, and from then on is independent. [`Clone::clone_from`] reuses a course's memory, so a
/// search can fork its state without allocating.
#[derive(Debug)]
pub struct Course {
    pub(crate) shared: Arc<Shared>,
    pub(crate) cache: GameCache,
    pub(crate) objects: Vec<ObjectState>,
    pub(crate) search: Search,
    pub(crate) log: Log,
    /// The race's timer, in frames.
    pub(crate) timer: u64,
}

/// What changes only when an object or a mesh is added.
#[derive(Clone, Debug)]
pub(crate) struct Shared {
    pub mesh: Arc<GameMesh>,
    /// For each object, its meshes.
    pub object_meshes: Vec<Vec<Arc<GameMesh>>>,
    pub squares: Squares,
}

impl Shared {
    pub fn all_object_meshes(&self) -> impl Iterator<Item = &Arc<GameMesh>> {
        self.object_meshes.iter().flatten()
    }
}

impl Course {
    /// A course with no objects, an empty cache and an empty log. It takes a [`GameMesh`], or an [`Arc`] of one.
    ///
    /// Floors, walls and solid types are Mario Kart Wii's here, whatever the mesh came from.
    pub fn new(mesh: impl Into<Arc<GameMesh>>) -> Self {
        let mesh = mesh.into();
        let shared = Shared { mesh, object_meshes: Vec::new(), squares: Squares::default() };
        Self {
            shared: Arc::new(shared),
            cache: GameCache::default(),
            objects: Vec::new(),
            search: Search::default(),
            log: Log::new(),
            timer: 0,
        }
    }

    /// Adds an object with no velocity, and returns its index. Objects count from 0.
    ///
    /// It will only ever be found within the [`Square`] around this pose, widened by `margin` on each side, so the
    /// margin must allow for all its travel. It is an error if the margin is not finite.
    pub fn add_object(&mut self, mesh: impl Into<Arc<GameMesh>>, pose: Pose, margin: f32) -> Result<usize> {
        if !margin.is_finite() {
            return Err(Error::bad_input(format!("an object's margin is {margin}; give how far it will travel")));
        }
        let mesh = mesh.into();
        self.objects.push(ObjectState::new(pose, Square::around(&mesh, &pose, margin)));
        self.search.make_room_for_object();
        let shared = Arc::make_mut(&mut self.shared);
        shared.object_meshes.push(vec![mesh]);
        shared.squares = Squares::new(self.objects.iter().map(ObjectState::square));
        Ok(self.objects.len() - 1)
    }

    /// Moves an object. As in the game, the velocity counts at once, but the pose waits until a check reaches the
    /// object. So a fill usually sees the pose of the frame before. If a check has reached it already, the pose waits
    /// for [the next frame](Self::begin_frame).
    ///
    /// # Panics
    ///
    /// If there is no such object.
    #[inline]
    pub fn move_object(&mut self, index: usize, pose: Pose, velocity: impl Into<[f32; 3]>) {
        let object = &mut self.objects[index];
        object.pose = pose;
        object.is_pose_pending = true;
        object.velocity = velocity.into();
    }

    /// Switches an object on or off. One that is off is found by no search, but stays in the list of one already made.
    ///
    /// # Panics
    ///
    /// If there is no such object.
    #[inline]
    pub fn set_object_enabled(&mut self, index: usize, is_enabled: bool) {
        self.objects[index].is_enabled = is_enabled;
    }

    /// Gives an object a further mesh to [switch to](Self::use_object_mesh), and returns its index among that object's.
    ///
    /// Each mesh has its own cache and its own pose, which is `pose` until it takes up the object's. The object's
    /// square stays as it is.
    ///
    /// # Panics
    ///
    /// If there is no such object.
    pub fn add_object_mesh(&mut self, index: usize, mesh: impl Into<Arc<GameMesh>>, pose: Pose) -> usize {
        let meshes = &mut self.objects[index].meshes;
        meshes.push(MeshState::new(pose));
        Arc::make_mut(&mut self.shared).object_meshes[index].push(mesh.into());
        meshes.len() - 1
    }

    /// Switches an object to one of its meshes, at once. That mesh keeps the cache and the pose that it last had, and
    /// takes up the object's pose as after a [move](Self::move_object).
    ///
    /// # Panics
    ///
    /// If there is no such object, or it has no such mesh.
    #[inline]
    pub fn use_object_mesh(&mut self, index: usize, mesh: usize) {
        let object = &mut self.objects[index];
        assert!(mesh < object.mesh_count(), "object {index} has no mesh {mesh}");
        object.mesh_in_use = mesh;
        object.is_pose_pending = true;
    }

    /// Begins a frame, in which each object can take up one new pose. This forgets which objects were nearby, and keeps
    /// the caches and the log.
    #[inline]
    pub fn begin_frame(&mut self) {
        self.timer += 1;
        self.search.forget();
    }

    /// Begins a frame in which the race's timer stands still, as it does during the introduction. An object that a
    /// check has reached since the timer last advanced takes up no new pose.
    #[inline]
    pub fn begin_paused_frame(&mut self) {
        self.search.forget();
    }

    /// Fills the course's cache and those of the objects near `bound`, for [`cached`](Check::cached) checks.
    ///
    /// Each gets the first 255 different prisms of a type in `mask` that `bound` overlaps. It is left empty if the
    /// radius, divided by the object's scale, exceeds the radius in that mesh's header.
    #[inline]
    pub fn fill_caches(&mut self, bound: Sphere, mask: Mask) {
        self.shared.mesh.fill_cache(&mut self.cache, bound, mask);
        self.search.run_for_fill(&self.shared.squares, &self.objects, bound);
        if !self.search.is_empty_fill() {
            self.fill_object_caches(bound, mask);
        }
    }

    fn fill_object_caches(&mut self, bound: Sphere, mask: Mask) {
        dispatch!(self.shared.mesh.store.level, _simd => {
            for &index in self.search.found() {
                let ObjectState { meshes, mesh_in_use, .. } = &mut self.objects[index];
                let MeshState { placement, cache } = &mut meshes[*mesh_in_use];
                self.shared.object_meshes[index][*mesh_in_use].fill_cache(cache, placement.local_sphere(bound), mask);
            }
        });
    }

    /// Tries a sphere against the course and then the nearby objects, as the game does.
    ///
    /// It hits if any of them gave a contact, even a soft or a non-solid one. It allocates nothing, once this thread's
    /// scratch has grown to fit.
    #[inline(always)]
    pub fn check(&mut self, check: Check) -> Option<Collision> {
        if check.empties_log() {
            self.log.clear();
        }
        // Most of a kart's checks end here. A sphere inside the fill's bound needs no new search for objects.
        let is_alone = check.is_cached && self.search.is_empty_fill();
        let nearby = if is_alone { self.cache.nearby(check.sphere, check.mask) } else { None };
        if nearby.as_ref().is_some_and(Nearby::is_empty) {
            return None;
        }
        let mut tally = Tally::new(check);
        match nearby {
            Some(nearby) if nearby.are_few() => self.shared.mesh.tally_nearby(nearby, &mut tally, &mut self.log),
            _ => self.tally_meshes(&mut tally),
        }
        tally.finish()
    }

    #[inline(never)]
    fn tally_meshes(&mut self, tally: &mut Tally) {
        let Check { sphere, is_cached, .. } = tally.check;
        let reuses_search = is_cached && self.search.covers(sphere);
        if !reuses_search {
            self.search.run(&self.shared.squares, &self.objects, sphere);
        }
        self.shared.mesh.tally(is_cached.then_some(&self.cache), tally, &mut self.log);
        if !self.search.found().is_empty() {
            // After a new search the game ignores the objects' caches.
            self.tally_objects(reuses_search, tally);
        }
    }

    #[inline(never)]
    fn tally_objects(&mut self, uses_caches: bool, tally: &mut Tally) {
        // Outside `dispatch!`, each fused multiply-add would be a call into the maths library.
        dispatch!(self.shared.mesh.store.level, _simd => {
            for &index in self.search.found() {
                let object = &mut self.objects[index];
                object.reach(self.timer);
                let MeshState { placement, cache } = &object.meshes[object.mesh_in_use];
                let cache = uses_caches.then_some(cache);
                let sphere = placement.local_sphere(tally.check.sphere);
                // Most objects end here, which spares the tally from changing its frame and back.
                if cache.is_some_and(|cache| cache.rules_out(sphere, tally.check.mask)) {
                    continue;
                }
                let mesh = &self.shared.object_meshes[index][object.mesh_in_use];
                tally.add_object(index, object, sphere, |tally| mesh.tally(cache, tally, &mut self.log));
            }
        });
    }

    /// The contacts of the latest [`logged`](Check::logged) check.
    #[inline]
    pub fn log(&self) -> &Log {
        &self.log
    }

    /// The same, for a simulator to edit or add to.
    #[inline]
    pub fn log_mut(&mut self) -> &mut Log {
        &mut self.log
    }

    /// The objects, in the order that they were added.
    #[inline]
    pub fn objects(&self) -> &[ObjectState] {
        &self.objects
    }

    /// The prisms in the course's own cache, in the order that they are tried.
    pub fn cached_prisms(&self) -> &[u32] {
        self.cache.prisms()
    }
}

impl Clone for Course {
    fn clone(&self) -> Self {
        Self {
            shared: Arc::clone(&self.shared),
            cache: self.cache.clone(),
            objects: self.objects.clone(),
            search: self.search.clone(),
            log: self.log,
            timer: self.timer,
        }
    }

    fn clone_from(&mut self, source: &Self) {
        let Self { shared, cache, objects, search, log, timer } = self;
        // Threads that fork one course would otherwise contend for its reference count.
        if !Arc::ptr_eq(shared, &source.shared) {
            *shared = Arc::clone(&source.shared);
        }
        cache.clone_from(&source.cache);
        objects.clone_from(&source.objects);
        search.clone_from(&source.search);
        *log = source.log;
        *timer = source.timer;
    }
}
