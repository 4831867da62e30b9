//! Adds the contacts of a check up to a collision.
//!
//! Everything here is inlined, so that a fused multiply-add is one instruction in a caller that has it, and so that
//! the parts of a collision that the caller does not read are never copied.

use kcol_core::attribute::SOFT;
use kcol_core::{Mask, Sphere, Vec3, Vec3A, Vec4, console};
use kcol_pipeline::Contact;

use crate::check::Detail;
use crate::log::{NO_INDEX, PackedOrigin};
use crate::pose::Matrix;
use crate::{Check, Collision, Deepest, Log, LogEntry, ObjectState, Pose, PushBox, Ride, SoftWall};

/// What a check has met so far, on all its meshes.
pub(crate) struct Tally {
    /// Its sphere is in the frame of the mesh that is being tried.
    pub check: Check,
    /// The index and the pose of that mesh's object.
    object: Option<(usize, Pose)>,
    is_hit: bool,
    types: Mask,
    solid: Solid,
    ride: Deeper,
    soft_pushes: Pushes,
    soft_wall: Deeper,
}

impl Tally {
    #[inline(always)]
    pub fn new(check: Check) -> Self {
        Self {
            check,
            object: None,
            is_hit: false,
            types: Mask::NONE,
            solid: Solid::default(),
            ride: Deeper::default(),
            soft_pushes: Pushes::default(),
            soft_wall: Deeper::default(),
        }
    }

    /// Adds a contact with the mesh that is being tried.
    #[inline(always)]
    pub fn add_contact(&mut self, Contact { prism, attribute, depth, normal, .. }: Contact, log: &mut Log) {
        self.is_hit = true;
        let pose = self.object.as_ref().map(|(_, pose)| pose);
        let detail = self.check.detail;
        let depth = depth * pose.filter(|_| detail != Detail::Types).map_or(1.0, Pose::scale);
        let normal = Vec3::from(normal);
        if self.check.separates_soft_walls && attribute & SOFT != 0 {
            if detail != Detail::Types {
                let normal = pose.map_or(normal, |pose| pose.to_course.transform_vector_unfused(normal));
                self.soft_pushes.add(normal, depth);
                self.soft_wall.add(depth, normal);
            }
            return;
        }
        self.types |= Mask::of(attribute);
        if self.check.is_logged {
            let object = self.object.map_or(NO_INDEX, |(index, _)| index as u32);
            log.push_from(LogEntry { attribute, depth }, PackedOrigin { prism, object });
        }
        if detail != Detail::Types && Mask::SOLID.contains(attribute) {
            self.solid.pushes.add(normal, depth);
        }
        if detail == Detail::Full {
            self.solid.add_floor_or_wall(attribute, depth, normal);
        }
    }

    /// Adds an object, whose mesh `try_mesh` is to try. Its solid contacts add up first in its own frame, where the
    /// check's sphere is `local_sphere`.
    #[inline(always)]
    pub fn add_object(
        &mut self,
        index: usize,
        object: &ObjectState,
        local_sphere: Sphere,
        try_mesh: impl FnOnce(&mut Self),
    ) {
        let placement = &object.meshes[object.mesh_in_use].placement;
        let Self { check: Check { sphere, previous, detail, .. }, is_hit, solid, .. } = *self;
        self.check.sphere = local_sphere;
        if let Some(previous) = previous {
            self.check.previous = Some(placement.local_point(previous));
        }
        self.object = Some((index, placement.pose));
        self.is_hit = false;
        self.solid = Solid::default();
        try_mesh(self);

        let local = std::mem::replace(&mut self.solid, solid);
        let is_touched = self.is_hit;
        self.is_hit |= is_hit;
        (self.check.sphere, self.check.previous) = (sphere, previous);
        self.object = None;
        if !is_touched || detail == Detail::Types {
            return;
        }
        self.solid.merge(&local, &placement.pose.to_course);
        if let Some(floor) = local.floor.get() {
            self.ride.add(floor.depth, object.velocity.into());
        }
    }

    #[inline(always)]
    pub fn finish(&self) -> Option<Collision> {
        if !self.is_hit {
            return None;
        }
        let Solid { pushes, floor, wall, crease } = self.solid;
        let soft_wall = self.soft_wall.get().map(|Deepest { depth, normal }| SoftWall {
            depth,
            normal,
            push: self.soft_pushes.sum(),
        });
        Some(Collision {
            types: self.types,
            push: pushes.sum(),
            floor: floor.get(),
            wall: wall.get(),
            crease,
            ride: self.ride.get().map(|Deepest { depth, normal: velocity }| Ride { depth, velocity }),
            soft_wall,
            push_box: pushes.to_box(),
            soft_push_box: self.soft_pushes.to_box(),
        })
    }
}

/// What solid contacts add up to.
#[derive(Clone, Copy, Default)]
struct Solid {
    pushes: Pushes,
    floor: Deeper,
    wall: Deeper,
    crease: f32,
}

impl Solid {
    #[inline(always)]
    fn add_floor_or_wall(&mut self, attribute: u16, depth: f32, normal: Vec3) {
        if Mask::FLOOR.contains(attribute) {
            self.floor.add(depth, normal);
        } else if Mask::WALL.contains(attribute) {
            if let Some(wall) = self.wall.get() {
                let sharpness = 1.0 - console::dot(wall.normal.into(), normal);
                self.crease = self.crease.max(sharpness.min(1.0));
            }
            self.wall.add(depth, normal);
        }
    }

    /// Adds an object's. Walls of different meshes make no crease.
    #[inline(always)]
    fn merge(&mut self, local: &Self, to_course: &Matrix) {
        // The game turns only two corners of the box, so on a rotated object the push is not that of the turned normals.
        let first = to_course.transform_vector(local.pushes.min.into()).into();
        let last = to_course.transform_vector(local.pushes.max.into()).into();
        self.pushes.min = console::min(self.pushes.min, console::min(first, last));
        self.pushes.max = console::max(self.pushes.max, console::max(first, last));
        if let Some(floor) = local.floor.get() {
            self.floor.add(floor.depth, to_course.transform_vector(floor.normal.into()));
        }
        if let Some(wall) = local.wall.get() {
            self.wall.add(wall.depth, to_course.transform_vector(wall.normal.into()));
        }
        self.crease = self.crease.max(local.crease);
    }
}

/// The depth and the vector of the deepest contact so far. The first wins a tie.
///
/// They are written and read as one vector, since a caller would stall if it loaded them after they were stored apart.
#[derive(Clone, Copy)]
struct Deeper(Vec4);

impl Default for Deeper {
    #[inline(always)]
    fn default() -> Self {
        Self(Vec4::NEG_INFINITY)
    }
}

impl Deeper {
    #[inline(always)]
    fn add(&mut self, depth: f32, Vec3 { x, y, z }: Vec3) {
        if depth > self.0.x {
            self.0 = Vec4::new(depth, x, y, z);
        }
    }

    #[inline(always)]
    fn get(self) -> Option<Deepest> {
        let [depth, normal @ ..] = self.0.to_array();
        (depth > f32::NEG_INFINITY).then_some(Deepest { depth, normal })
    }
}

/// The box around the origin and some pushes. Its two corners add up to Mario Kart's push.
#[derive(Clone, Copy, Default)]
pub(crate) struct Pushes {
    min: Vec3A,
    max: Vec3A,
}

impl Pushes {
    #[inline(always)]
    pub fn add(&mut self, normal: Vec3, depth: f32) {
        let push = Vec3A::from(normal) * depth;
        self.min = console::min(self.min, push);
        self.max = console::max(self.max, push);
    }

    #[inline(always)]
    pub fn sum(&self) -> [f32; 3] {
        (self.min + self.max).into()
    }

    #[inline(always)]
    fn to_box(self) -> PushBox {
        PushBox { min: self.min.into(), max: self.max.into() }
    }
}
