//! A course with its objects, and the fills and checks that a kart makes on it.

use std::sync::Arc;

use fearless_simd::dispatch;
use kcol_core::{Error, Mask, Result, Sphere};

use crate::cache::Cache;
use crate::search::{Search, Squares};
use crate::tally::{Solid, Tally};
use crate::{Check, Collision, GameMesh, Log, LogEntry, ObjectState, Pose, Snapshot, Square};

/// A course and its mesh objects, with all that the game remembers between checks: poses, caches and the log.
///
/// A clone shares the meshes, and from then on is independent. [`Clone::clone_from`] reuses a course's memory, so a
/// search can fork its state without allocating.
#[derive(Debug)]
pub struct Course {
    shared: Arc<Shared>,
    cache: Cache,
    objects: Vec<ObjectState>,
    search: Search,
    log: Log,
}

/// What changes only when an object is added.
#[derive(Clone, Debug)]
struct Shared {
    mesh: Arc<GameMesh>,
    object_meshes: Vec<Arc<GameMesh>>,
    squares: Squares,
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
            cache: Cache::default(),
            objects: Vec::new(),
            search: Search::default(),
            log: Log::new(),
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
        let square = Square::around(&mesh, &pose, margin);
        self.push_object(mesh, ObjectState::new(pose, square));
        Ok(self.objects.len() - 1)
    }

    fn push_object(&mut self, mesh: Arc<GameMesh>, object: ObjectState) {
        let shared = Arc::make_mut(&mut self.shared);
        shared.object_meshes.push(mesh);
        shared.squares.insert(object.square());
        self.search.make_room_for_object();
        self.objects.push(object);
    }

    /// Moves an object. As in the game, the velocity counts at once, but the pose waits until a check reaches the
    /// object. So a fill usually sees the pose of the frame before.
    ///
    /// # Panics
    ///
    /// If there is no such object.
    #[inline]
    pub fn move_object(&mut self, index: usize, pose: Pose, velocity: impl Into<[f32; 3]>) {
        let object = &mut self.objects[index];
        object.pending_pose = Some(pose);
        object.velocity = velocity.into();
    }

    /// Begins a frame. This forgets which objects were nearby, and keeps the caches and the log.
    #[inline]
    pub fn begin_frame(&mut self) {
        self.search.forget();
    }

    /// Fills the course's cache and those of the objects near `bound`, for [`cached`](Check::cached) checks.
    ///
    /// Each gets the first 255 different prisms of a type in `mask` that `bound` overlaps. It is left empty if the
    /// radius, divided by the object's scale, exceeds the radius in that mesh's header.
    #[inline]
    pub fn fill_caches(&mut self, bound: Sphere, mask: Mask) {
        self.cache.fill(&self.shared.mesh, bound, mask);
        self.search.run_for_fill(&self.shared.squares, bound);
        if !self.search.found_nothing() {
            self.fill_object_caches(bound, mask);
        }
    }

    fn fill_object_caches(&mut self, bound: Sphere, mask: Mask) {
        dispatch!(self.shared.mesh.store.level, _simd => {
            for &index in self.search.found() {
                let ObjectState { pose, cache, .. } = &mut self.objects[index];
                cache.fill(&self.shared.object_meshes[index], pose.local_sphere(bound), mask);
            }
        });
    }

    /// Tries a sphere against the course and then the nearby objects, as the game does.
    ///
    /// It hits if any of them gave a contact, even a soft or a non-solid one. It allocates nothing, once this thread's
    /// scratch has grown to fit.
    #[inline(always)]
    pub fn check(&mut self, check: Check) -> Option<Collision> {
        if check.is_logged {
            self.log.clear();
        }
        // Nearly all of a kart's checks end here. A sphere inside the fill's bound needs no new search for objects.
        if check.is_cached
            && self.search.is_empty_fill()
            && let Some(nearby) = self.cache.contents.nearby(check.sphere)
        {
            if nearby.is_empty() {
                return None;
            }
            if nearby.are_few() {
                let mut tally = Tally::new(&check, &mut self.log);
                self.shared.mesh.visit_nearby(check.query(), nearby, |contact| tally.add_course_contact(contact));
                return tally.finish();
            }
        }
        // This borrows a copy, since borrowing `check` itself would make every check write all of it to memory first.
        self.collide(&{ check })
    }

    /// Outside `dispatch!`, each fused multiply-add would be a call into the maths library.
    #[inline(never)]
    fn collide(&mut self, check: &Check) -> Option<Collision> {
        dispatch!(self.shared.mesh.store.level, _simd => {
            let Self { shared, cache, objects, search, log } = self;
            let reuses_search = check.is_cached && search.covers(check.sphere);
            if !reuses_search {
                search.run(&shared.squares, check.sphere);
            }
            let mut tally = Tally::new(check, log);
            let cache = check.is_cached.then_some(&cache.contents);
            shared.mesh.visit_check_contacts(&check.query(), cache, #[inline(always)] |contact| {
                tally.add_course_contact(contact);
            });
            for &index in search.found() {
                let object = &mut objects[index];
                object.apply_pending_pose();
                let sphere = object.pose.local_sphere(check.sphere);
                let previous = check.previous.map(#[inline(always)] |center| object.pose.local_point(center));
                let query = Check { sphere, previous, ..*check }.query();
                // After a new search the game ignores the objects' caches.
                let cache = reuses_search.then_some(&object.cache.contents);
                let mut solid = None;
                shared.object_meshes[index].visit_check_contacts(&query, cache, #[inline(always)] |contact| {
                    tally.add_contact(contact, Some(&object.pose), solid.get_or_insert(Solid::default()));
                });
                if let Some(solid) = &solid {
                    tally.add_object(solid, object);
                }
            }
            tally.finish()
        })
    }

    /// The contacts of the latest [`logged`](Check::logged) check.
    #[inline]
    pub fn log(&self) -> &Log {
        &self.log
    }

    /// The objects, in the order that they were added.
    #[inline]
    pub fn objects(&self) -> &[ObjectState] {
        &self.objects
    }

    /// The prisms in the course's own cache, in the order that they are tried.
    pub fn cached_prisms(&self) -> &[u32] {
        self.cache.contents.prisms()
    }

    /// Its whole state but for the meshes. This serves the Python package, and is no promise.
    #[doc(hidden)]
    pub fn snapshot(&self) -> Snapshot {
        Snapshot {
            fill: self.cache.latest_fill,
            objects: self.objects.iter().map(ObjectState::snapshot).collect(),
            search: self.search.snapshot(),
            log: self.log.entries().iter().map(|entry| (entry.attribute, entry.depth)).collect(),
        }
    }

    /// The reverse of [`Self::snapshot`], given the same meshes.
    #[doc(hidden)]
    pub fn restore(mesh: Arc<GameMesh>, object_meshes: Vec<Arc<GameMesh>>, snapshot: Snapshot) -> Result<Self> {
        let damaged = || Error::bad_input("a stored course does not match its objects; store it again");
        if object_meshes.len() != snapshot.objects.len() {
            return Err(damaged());
        }
        let mut course = Self { cache: Cache::restore(&mesh, snapshot.fill), ..Self::new(mesh) };
        for (mesh, object) in object_meshes.into_iter().zip(snapshot.objects) {
            let object = ObjectState::restore(&mesh, object);
            course.push_object(mesh, object);
        }
        if let Some((sphere, found)) = snapshot.search {
            course.search.restore(sphere, &found).ok_or_else(damaged)?;
        }
        for (attribute, depth) in snapshot.log {
            course.log.push(LogEntry { attribute, depth });
        }
        Ok(course)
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
        }
    }

    fn clone_from(&mut self, source: &Self) {
        let Self { shared, cache, objects, search, log } = self;
        // Threads that fork one course would otherwise contend for its reference count.
        if !Arc::ptr_eq(shared, &source.shared) {
            *shared = Arc::clone(&source.shared);
        }
        cache.clone_from(&source.cache);
        objects.clone_from(&source.objects);
        search.clone_from(&source.search);
        *log = source.log;
    }
}
