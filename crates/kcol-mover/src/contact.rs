//! A contact: the plane through an obstacle's point nearest to a hitbox.

use kcol_core::DVec3;

use crate::candidates::Pair;
use crate::hitbox::{Hitbox, Tolerance};
use crate::shape::Shape;
use crate::{Obstacle, ObstacleId};

/// Rounding tilts a small triangle's plane. A neighbour that rises from it by no more than this slope is still flush.
pub(crate) const FLUSH_SLOPE: f64 = 1e-3;

/// Normals are nearly parallel if the cosine between them is above this. It is the angle at which a sphere meets a
/// step as high as [`Tolerance::seam`].
pub(crate) const NEARLY_PARALLEL: f64 = 0.995;

/// A hitbox at or near an obstacle.
#[derive(Clone, Copy, Debug)]
pub struct ContactPlane {
    /// The obstacle.
    pub id: ObstacleId,
    /// The hitbox's index.
    pub hitbox: u32,
    /// The obstacle's nearest point.
    pub point: DVec3,
    /// The unit direction from there to the hitbox's centre.
    pub normal: DVec3,
    /// The cosine between that and the face's own normal.
    pub facing: f64,
    /// The distance between the two, which is negative if they overlap.
    pub gap: f64,
    /// How far the hitbox would have gone in.
    pub depth: f64,
    /// Whether the move ended with this contact.
    pub is_final: bool,
    pub(crate) is_face: bool,
    pub(crate) obstacle: u32,
    pub(crate) tolerance: Tolerance,
}

impl ContactPlane {
    /// The contact of a hitbox at `position` with an obstacle, however far apart they are.
    #[inline]
    pub(crate) fn new(position: DVec3, hitbox: (u32, &Hitbox), obstacle: (u32, &Obstacle)) -> Self {
        let Hitbox { offset, radius } = *hitbox.1;
        let center = position + offset;
        let separation = obstacle.1.separation(center, Tolerance::new(radius).graze);
        Self {
            id: obstacle.1.id,
            hitbox: hitbox.0,
            point: center + obstacle.1.half_axis * separation.along - separation.normal * separation.distance,
            normal: separation.normal,
            facing: separation.normal.dot(obstacle.1.normal),
            gap: separation.distance - radius,
            depth: 0.0,
            is_final: false,
            is_face: separation.is_face,
            obstacle: obstacle.0,
            tolerance: Tolerance::along(separation.normal, position, radius),
        }
    }

    /// As [`Self::new`], for a hitbox whose centre is over the face and `height` in front of it.
    #[inline(always)]
    pub(crate) fn on_face(position: DVec3, pair: &Pair, obstacle: &Obstacle, height: f64) -> Self {
        Self {
            id: obstacle.id,
            hitbox: pair.hitbox_index,
            point: position + pair.hitbox.offset - obstacle.normal * height,
            normal: obstacle.normal,
            facing: obstacle.normal.length_squared(),
            gap: height - pair.hitbox.radius,
            depth: 0.0,
            is_final: false,
            is_face: true,
            obstacle: pair.obstacle_index,
            tolerance: Tolerance::along(obstacle.normal, position, pair.hitbox.radius),
        }
    }

    /// Whether the hitbox is against the plane once it has moved by `step`.
    #[inline]
    pub(crate) fn holds_after(&self, step: DVec3) -> bool {
        self.gap + self.normal.dot(step) <= 2.0 * self.tolerance.contact
    }

    /// Whether `point` is behind the plane or flush with it.
    #[inline]
    pub(crate) fn buries_point(&self, point: DVec3) -> bool {
        self.normal.dot(point - self.point) <= self.tolerance.seam
    }

    /// Whether all of `obstacle` is behind the plane or flush with it, so that the plane keeps the hitbox out of it.
    #[inline]
    pub(crate) fn buries(&self, obstacle: &Obstacle) -> bool {
        // An overlap with what has a lower priority may have to stay, and then keeps the hitbox out of nothing.
        if self.id.priority > obstacle.id.priority && self.gap < -self.tolerance.seam {
            return false;
        }
        obstacle.corners.iter().all(|&corner| {
            let offset = corner - self.point;
            let excess = self.normal.dot(offset) + obstacle.radius - self.tolerance.seam;
            let is_tilt = excess * excess <= FLUSH_SLOPE * FLUSH_SLOPE * offset.length_squared();
            excess <= 0.0 || (is_tilt && excess <= self.tolerance.far_seam)
        })
    }

    /// If this contact and a later one are the two sides of an opening that is wide enough, the direction across it.
    #[inline]
    pub(crate) fn axis_of_opening(&self, later: &Self, shape: &Shape) -> Option<DVec3> {
        let cosine = -self.normal.dot(later.normal);
        if cosine < NEARLY_PARALLEL {
            return None;
        }
        // The opening narrows by this much more before a rim is passed. Faces come first in the list.
        let sagitta = shape.hitbox(later.hitbox).radius * (1.0 - cosine);
        let (narrowing, axis) = match (self.is_face, later.is_face) {
            (true, true) if (self.normal + later.normal).length() > FLUSH_SLOPE => return None,
            (true, _) => (sagitta, self.normal),
            (false, _) => (0.5 * sagitta, (self.normal - later.normal).normalize()),
        };
        (self.gap + later.gap - narrowing >= -2.0 * later.tolerance.graze).then_some(axis)
    }

    /// Orders rims by distance. Of the triangles that share one, that which faces the hitbox most squarely is first.
    pub(crate) fn rank(&self) -> f64 {
        self.gap - self.facing * self.tolerance.contact
    }
}
