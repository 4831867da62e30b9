//! Adds the contacts of a check up to a collision.
//!
//! Everything here is inlined, so that a fused multiply-add is one instruction in a caller that has it, and so that
//! what a check does not ask for costs nothing.

use kcol_core::attribute::SOFT;
use kcol_core::{Mask, Vec3, Vec3A, console};
use kcol_pipeline::Contact;

use crate::check::Detail;
use crate::log::{NO_INDEX, PackedOrigin};
use crate::pose::Matrix;
use crate::{Check, Collision, Deepest, Log, LogEntry, Pose, PushBox, Ride, SoftWall};

/// What a check has met so far, on all its meshes.
pub(crate) struct Tally<'a> {
    check: &'a Check,
    log: &'a mut Log,
    is_hit: bool,
    types: Mask,
    solid: Solid,
    ride: Option<Ride>,
    soft_pushes: Pushes,
    soft_wall: Option<Deepest>,
}

impl<'a> Tally<'a> {
    #[inline(always)]
    pub fn new(check: &'a Check, log: &'a mut Log) -> Self {
        Self {
            check,
            log,
            is_hit: false,
            types: Mask::NONE,
            solid: Solid::default(),
            ride: None,
            soft_pushes: Pushes::default(),
            soft_wall: None,
        }
    }

    /// Adds one of the course's own contacts, which come before any object's.
    #[inline(always)]
    pub fn add_course_contact(&mut self, contact: Contact) {
        let mut solid = self.solid;
        self.add_contact(contact, None, &mut solid);
        self.solid = solid;
    }

    /// Adds a contact's type, log entry or soft wall. If it is solid, it goes into `solid`, which is in the frame of
    /// its mesh. `object` is the index and the pose of its object.
    #[inline(always)]
    pub fn add_contact(
        &mut self,
        Contact { prism, attribute, depth, normal, .. }: Contact,
        object: Option<(usize, &Pose)>,
        solid: &mut Solid,
    ) {
        self.is_hit = true;
        let pose = object.map(|(_, pose)| pose);
        let detail = self.check.detail;
        let depth = depth * pose.filter(|_| detail != Detail::Types).map_or(1.0, Pose::scale);
        let normal = Vec3::from(normal);
        if self.check.separates_soft_walls && attribute & SOFT != 0 {
            if detail != Detail::Types {
                let normal = pose.map_or(normal, |pose| pose.to_course.transform_vector_unfused(normal));
                self.soft_pushes.add(normal, depth);
                keep_deeper(&mut self.soft_wall, depth, normal);
            }
            return;
        }
        self.types |= Mask::of(attribute);
        if self.check.is_logged {
            let object = object.map_or(NO_INDEX, |(index, _)| index as u32);
            self.log.push_from(LogEntry { attribute, depth }, PackedOrigin { prism, object });
        }
        if detail != Detail::Types && Mask::SOLID.contains(attribute) {
            solid.pushes.add(normal, depth);
        }
        if detail == Detail::Full {
            solid.add_floor_or_wall(attribute, depth, normal);
        }
    }

    /// Adds the solid contacts of an object that was touched.
    #[inline(always)]
    pub fn add_object(&mut self, local: &Solid, pose: &Pose, velocity: [f32; 3]) {
        if self.check.detail == Detail::Types {
            return;
        }
        self.solid.merge(local, &pose.to_course);
        if let Some(Deepest { depth, .. }) = local.floor
            && self.ride.is_none_or(|ride| depth > ride.depth)
        {
            self.ride = Some(Ride { depth, velocity });
        }
    }

    #[inline(always)]
    pub fn finish(self) -> Option<Collision> {
        let Solid { pushes, floor, wall, crease } = self.solid;
        let soft_wall =
            self.soft_wall.map(|Deepest { depth, normal }| SoftWall { depth, normal, push: self.soft_pushes.sum() });
        self.is_hit.then_some(Collision {
            types: self.types,
            push: pushes.sum(),
            floor,
            wall,
            crease,
            ride: self.ride,
            soft_wall,
            push_box: pushes.to_box(),
            soft_push_box: self.soft_pushes.to_box(),
        })
    }
}

/// What solid contacts add up to.
#[derive(Clone, Copy, Default)]
pub(crate) struct Solid {
    pushes: Pushes,
    floor: Option<Deepest>,
    wall: Option<Deepest>,
    crease: f32,
}

impl Solid {
    #[inline(always)]
    fn add_floor_or_wall(&mut self, attribute: u16, depth: f32, normal: Vec3) {
        if Mask::FLOOR.contains(attribute) {
            keep_deeper(&mut self.floor, depth, normal);
        } else if Mask::WALL.contains(attribute) {
            if let Some(wall) = self.wall {
                let sharpness = 1.0 - console::dot(wall.normal.into(), normal);
                self.crease = self.crease.max(sharpness.min(1.0));
            }
            keep_deeper(&mut self.wall, depth, normal);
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
        if let Some(floor) = local.floor {
            keep_deeper(&mut self.floor, floor.depth, to_course.transform_vector(floor.normal.into()));
        }
        if let Some(wall) = local.wall {
            keep_deeper(&mut self.wall, wall.depth, to_course.transform_vector(wall.normal.into()));
        }
        self.crease = self.crease.max(local.crease);
    }
}

#[inline(always)]
fn keep_deeper(deepest: &mut Option<Deepest>, depth: f32, normal: Vec3) {
    if deepest.is_none_or(|deepest| depth > deepest.depth) {
        *deepest = Some(Deepest { depth, normal: normal.into() });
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
