//! What queries answer.
//!
//! Each says what was met `with` a [`FaceId`] on a mesh, or a [`Part`](crate::Part) in a world.

use std::ops::Deref;

use kcol_core::DVec3;
use kcol_mover::ContactPlane;

use crate::{FaceId, Mask};

/// Where a cast meets something.
///
/// It dereferences to what it is `with`: on a mesh write `hit.prism`, and in a world `hit.prism()` or `hit.body()`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hit<P = FaceId> {
    /// What it meets.
    pub with: P,
    /// The time of impact, as a fraction of the way from 0 to 1. An infinite cast has no end, and its `t` counts in
    /// lengths of its direction.
    pub t: f32,
    /// How far the ray or the shape has gone by then.
    pub distance: f32,
    /// The point touched.
    pub point: [f32; 3],
    /// The unit direction from that point to the shape's centre or axis. For a ray, it is the normal of the side hit.
    pub normal: [f32; 3],
}

/// Where a shape touches something, or is nearest to it.
///
/// It dereferences to what it is `with`, as a [`Hit`] does.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Touch<P = FaceId> {
    /// What it touches.
    pub with: P,
    /// Which of its own hitboxes touches it. A sphere, a capsule or a character is hitbox 0.
    pub hitbox: u32,
    /// How far it is in, along `normal`, which is negative if they are apart. After a move, it is how far it would
    /// have gone in.
    pub depth: f32,
    /// The point touched, on the other's surface.
    pub point: [f32; 3],
    /// The unit direction in which it would come free.
    pub normal: [f32; 3],
}

/// Where a shape has slid to.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Slide<P = FaceId> {
    /// Its centre. After an invalid cast, this is where it started.
    pub position: [f32; 3],
    /// Whether it ends on a floor.
    pub grounded: bool,
    /// The nearest floor that it ends touching.
    pub floor: Option<Touch<P>>,
    /// The nearest wall or body that it ends touching.
    pub wall: Option<Touch<P>>,
    /// The types that it ends touching, and those of its mask that it passed through because they are not solid.
    pub types: Mask,
    /// Whether it still overlaps something, because there is no room for it.
    pub squeezed: bool,
    /// Whether it gave up before it was as near to its goal as it could get, after 96 sweeps.
    pub stopped_short: bool,
}

impl<P> Slide<P> {
    /// That of a shape that could not set out from `position`.
    pub(crate) fn unmoved(position: [f32; 3]) -> Self {
        let (floor, wall, types) = (None, None, Mask::NONE);
        Self { position, grounded: false, floor, wall, types, squeezed: false, stopped_short: true }
    }
}

impl<P> Hit<P> {
    #[inline(always)]
    pub(crate) fn map<Q>(self, name: impl FnOnce(P) -> Q) -> Hit<Q> {
        let Self { with, t, distance, point, normal } = self;
        Hit { with: name(with), t, distance, point, normal }
    }
}

impl<P> Touch<P> {
    /// A touch of hitbox 0.
    #[inline]
    pub fn new(with: P, depth: f32, point: impl Into<[f32; 3]>, normal: impl Into<[f32; 3]>) -> Self {
        // Adding zero turns -0 into 0.
        Self { with, hitbox: 0, depth, point: point.into(), normal: normal.into().map(|axis| axis + 0.0) }
    }

    /// How far apart they are, which is 0 if they overlap.
    #[inline]
    pub fn distance(&self) -> f32 {
        (0.0 - self.depth).max(0.0)
    }

    #[inline]
    pub(crate) fn map<Q>(self, name: impl FnOnce(P) -> Q) -> Touch<Q> {
        let Self { with, hitbox, depth, point, normal } = self;
        Touch { with: name(with), hitbox, depth, point, normal }
    }

    #[inline]
    pub(crate) fn from_wide(with: P, depth: f64, point: DVec3, normal: DVec3) -> Self {
        Self::new(with, depth as f32, point.as_vec3(), normal.as_vec3())
    }
}

/// What a move reports of one of the mover's contacts.
#[inline]
pub fn touch_of<P>(with: P, contact: &ContactPlane) -> Touch<P> {
    Touch::from_wide(with, contact.depth.max(-contact.gap), contact.point, contact.normal)
}

impl<P> Deref for Hit<P> {
    type Target = P;

    #[inline]
    fn deref(&self) -> &P {
        &self.with
    }
}

impl<P> Deref for Touch<P> {
    type Target = P;

    #[inline]
    fn deref(&self) -> &P {
        &self.with
    }
}
