//! All the hitboxes of what is moved, at its rotation.

use glam::{DMat3, DQuat, Mat3A, Vec4};
use kcol_core::{Aabb, DVec3, Sphere, Vec3};

use crate::cull::{CULL_ROUNDING, CullPlanes, reaches};
use crate::hitbox::Hitbox;
use crate::region::Coverage;
use crate::sphere_list::SphereList;
use crate::{Compound, Region};

/// See [`Shape::leeway`]. It is in radii of the smallest hitbox.
const LEEWAY: f64 = 1.0 / 8.0;

/// Hitboxes that move together.
#[derive(Default)]
pub(crate) struct Shape {
    pub largest_radius: f64,
    pub smallest_radius: f64,
    /// The radius of a sphere around the position that holds them all.
    pub bounding_radius: f32,
    /// The hitboxes before they are turned. Only the few that survive culling are. It is empty for a ball.
    spheres: SphereList,
    rotation: DMat3,
    /// The same in `f32`.
    cull_rotation: Mat3A,
}

impl Shape {
    /// Becomes one sphere at the position.
    #[inline]
    pub fn set_ball(&mut self, radius: f64) {
        self.largest_radius = radius;
        self.smallest_radius = radius;
        self.bounding_radius = radius as f32;
        self.spheres.clear();
    }

    #[inline]
    pub fn set_compound(&mut self, compound: &Compound, rotation: DQuat) {
        if compound.is_ball {
            return self.set_ball(compound.largest_radius.into());
        }
        self.largest_radius = compound.largest_radius.into();
        self.smallest_radius = compound.smallest_radius.into();
        self.bounding_radius = compound.bounding_radius;
        self.rotation = DMat3::from_quat(rotation);
        self.cull_rotation = self.rotation.as_mat3().into();
        self.spheres.clone_from(&compound.spheres);
    }

    #[inline]
    pub fn is_ball(&self) -> bool {
        self.spheres.is_empty()
    }

    /// The indices of the hitboxes.
    #[inline]
    pub fn indices(&self) -> std::ops::Range<u32> {
        0..self.spheres.len().max(1) as u32
    }

    #[inline(always)]
    pub fn hitbox(&self, index: u32) -> Hitbox {
        if self.is_ball() {
            return Hitbox::ball(self.largest_radius);
        }
        self.turned(self.spheres.get(index))
    }

    #[inline(always)]
    fn turned(&self, sphere: Sphere) -> Hitbox {
        Hitbox { offset: self.rotation * Vec3::from(sphere.center).as_dvec3(), radius: sphere.radius.into() }
    }

    /// Visits the hitboxes of a compound that may reach an obstacle, while the position is `distances` outside its
    /// planes. Each comes with how much further outside them its centre is.
    #[inline(always)]
    pub fn for_each_near(&self, planes: &CullPlanes, distances: Vec4, mut visit: impl FnMut(u32, Hitbox, Vec4)) {
        let [x, y, z] = planes.normals_in(&self.cull_rotation);
        for (first, four) in (0..).step_by(4).zip(self.spheres.vectors()) {
            let outside = |plane: usize| {
                four.centers[0] * x[plane]
                    + four.centers[1] * y[plane]
                    + (four.centers[2] * z[plane] + distances[plane])
            };
            // Most of a body's hitboxes are well clear of the face's plane.
            let above = outside(0);
            if !above.cmple(four.radii).any() {
                continue;
            }
            let mut near = reaches(above, outside(1).max(outside(2)).max(outside(3)), four.radii).bitmask();
            while near != 0 {
                let lane = near.trailing_zeros() % 4;
                let sphere @ Sphere { center, .. } = four.lane(lane as usize);
                visit(first + lane, self.turned(sphere), x * center[0] + y * center[1] + z * center[2]);
                near &= near - 1;
            }
        }
    }

    /// How far a move may stray from the step that the hitboxes were culled for, before they are culled again.
    #[inline]
    pub fn leeway(&self) -> f64 {
        LEEWAY * self.smallest_radius
    }

    /// How far from a step a contact can be, at any rotation and anywhere within the leeway.
    #[inline]
    pub fn reach(&self) -> f64 {
        let beyond_hitboxes = f64::from(Hitbox::MAX_CONTACT_RADII - 1.0) * self.largest_radius;
        f64::from(self.bounding_radius * (1.0 + CULL_ROUNDING)) + beyond_hitboxes + self.leeway()
    }

    /// Holds every contact that the hitboxes can have at a covered position. Rounding to the nearest `f32` keeps the
    /// order of numbers, so the box cannot lose an overlap with a box of `f32`s.
    #[inline]
    pub fn region(&self, &Coverage { center, half_size, radius }: &Coverage) -> Region {
        let half_size: DVec3 = half_size + self.reach();
        let bounds = Aabb { min: (center - half_size).as_vec3(), max: (center + half_size).as_vec3() };
        Region { bounds, center, half_axis: DVec3::ZERO, radius: radius + self.reach() }
    }
}
