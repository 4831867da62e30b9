//! The course and the objects, as the mover sees them during one body's step.

use std::borrow::Cow;

use kcol_broad::Layers;
use kcol_core::{Aabb, AabbA, DVec3, Mask, Surfaces, Vec3, scratch, wide};
use kcol_mover::{ContactPlane, DCapsule, Obstacle, ObstacleId, Obstacles, Priority, Region, SurfaceResponse};
use kcol_query::scene::{Exit, Gatherer, Instance, Selection, is_floor};

use crate::body_entry::BodyEntry;
use crate::object_entry::has_reappeared;
use crate::static_geometry::StaticGeometry;
use crate::{BodyId, Part};

/// An axis that is further than this many radii from an object is not in it, whatever the rounding.
const SKIN: f32 = 1.0 / 32.0;

/// Scratch space for a [`BodyObstacles`].
#[derive(Default)]
pub(crate) struct GatherScratch {
    pub gatherer: Gatherer,
    /// The indices of the objects near a body.
    pub near: Vec<u32>,
}

pub(crate) struct BodyObstacles<'a> {
    pub geometry: &'a StaticGeometry,
    pub scratch: &'a mut GatherScratch,
    pub mask: Mask,
    pub layers: Layers,
    /// The radius of the body's smallest hitbox.
    pub radius: f32,
    /// The index of the object that carries the body.
    pub carrier: Option<u32>,
    /// How far through their moves the objects are, from 0 to 1. With `None`, those that move are left out.
    pub time: Option<f64>,
    /// Whether an object was in the region that was gathered last.
    pub has_gathered_objects: bool,
    /// The body's own up.
    pub up: Option<Vec3>,
    /// The velocity that the body has besides its own, if nothing carries it.
    pub momentum: DVec3,
    /// The way out of the solids that the body is in.
    pub exit: Option<Exit>,
    /// The hitboxes that a character can step on.
    pub underfoot: &'a [(BodyId, Obstacle)],
}

impl<'a> BodyObstacles<'a> {
    pub fn new(
        entry: &BodyEntry,
        geometry: &'a StaticGeometry,
        scratch: &'a mut GatherScratch,
        carrier: Option<u32>,
    ) -> Self {
        Self {
            geometry,
            scratch,
            mask: entry.given.mask & entry.character.as_ref().map_or(Mask::ALL, |own| own.character.mask),
            layers: entry.given.layers,
            radius: entry.given.shape.compound().smallest_radius,
            carrier,
            time: Some(1.0),
            has_gathered_objects: false,
            up: entry.own_up(),
            momentum: DVec3::ZERO,
            exit: None,
            underfoot: &[],
        }
    }

    /// The indices of the objects within `bounds` that the body collides with.
    #[inline(always)]
    pub fn find_objects(&mut self, bounds: AabbA) -> &[u32] {
        self.geometry.find_objects(bounds, self.layers, &mut self.scratch.near);
        &self.scratch.near
    }

    /// Whether the axis of any hitbox is in an object's own box between two `times`, or nearly. A body on a platform is not.
    pub fn may_be_inside(&mut self, hitboxes: impl Iterator<Item = DCapsule>, times: [f64; 2]) -> bool {
        let (geometry, mut axes, mut largest_radius) = (self.geometry, Aabb::EMPTY, 0f32);
        for DCapsule { middle, half_axis, radius } in hitboxes {
            axes = axes.union(Aabb::of_points([middle - half_axis, middle + half_axis].map(|end| end.as_vec3())));
            largest_radius = largest_radius.max(radius as f32);
        }
        let near_axes = axes.grown(SKIN * largest_radius);
        self.find_objects(axes.grown(largest_radius).into()).iter().any(|&index| {
            let [from, to] = times.map(|time| geometry.placement_at(index, time).bounds_to_local(near_axes));
            let bounds = geometry.objects.values()[index as usize].given.mesh.bounds();
            bounds.is_some_and(|[min, max]| from.union(to).overlaps(Aabb { min: min.into(), max: max.into() }))
        })
    }

    /// The object's index and the prism of a solid's face that has passed over a hitbox between two `times`. A thin solid
    /// may have gone so far by then that its opposite face is the nearer.
    pub fn face_crossed(
        &mut self,
        hitboxes: impl Iterator<Item = DCapsule> + Clone,
        times: [f64; 2],
    ) -> Option<[u32; 2]> {
        let (geometry, filter) = (self.geometry, self.mask.into());
        let bounds = hitboxes.clone().fold(Aabb::EMPTY, |all, hitbox| all.union(hitbox.region().bounds));
        self.find_objects(bounds.into()).iter().find_map(|&index| {
            geometry.move_of(index)?;
            let prism = geometry.with_object_at(index, times[0], |before| {
                geometry.with_object_at(index, times[1], |now| {
                    hitboxes.clone().find_map(|hitbox| now.face_crossed(before, &hitbox, &filter))
                })
            });
            Some([index, prism?])
        })
    }

    /// Sets the exit, if any of some hitboxes is in a solid. See [`Exit::find`].
    pub fn find_exit(&mut self, hitboxes: impl Iterator<Item = DCapsule> + Clone, before: Option<[u32; 2]>) {
        let Self { geometry, layers, time, .. } = *self;
        let objects = |bounds: Aabb, visit: &mut dyn FnMut(Instance<'_>)| {
            let near = &mut *scratch!(Vec<u32>);
            geometry.find_objects(bounds.into(), layers, near);
            near.iter().for_each(|&index| geometry.with_object_at(index, time.unwrap_or(1.0), &mut *visit));
        };
        self.exit = Exit::find(&objects, &self.mask.into(), hitboxes, before);
    }

    /// How the mesh of a contact tells floors from walls, for this body.
    #[inline(always)]
    pub fn surfaces_of(&self, contact: &ContactPlane) -> Cow<'_, Surfaces> {
        let surfaces = self.geometry.surfaces_of(contact.id);
        if let Some(up) = self.up { Cow::Owned(surfaces.with_up(up)) } else { surfaces }
    }

    /// What the caller knows an obstacle as.
    #[inline]
    pub fn part(&self, id: ObstacleId) -> Part {
        match self.underfoot.iter().find(|(_, obstacle)| obstacle.id() == id) {
            Some(&(body, _)) => Part::Body { id: body, hitbox: id.index },
            None => self.geometry.part(id),
        }
    }
}

impl Obstacles for BodyObstacles<'_> {
    fn gather(&mut self, region: &Region, obstacles: &mut Vec<Obstacle>) {
        let GatherScratch { gatherer, near } = self.scratch;
        let selection = Selection { exit: self.exit.as_ref(), ..Selection::new(self.mask, self.radius) };
        gatherer.add_obstacles(Instance::from(&*self.geometry.course), region, selection, obstacles);
        self.geometry.find_objects(region.bounds.into(), self.layers, near);
        self.has_gathered_objects = !near.is_empty();
        for &owner in near.iter() {
            if self.time.is_some() || self.geometry.move_of(owner).is_none() {
                self.geometry.with_object_at(owner, self.time.unwrap_or(1.0), |instance| {
                    gatherer.add_obstacles(instance, region, selection, obstacles);
                });
            }
        }
        obstacles.extend(self.underfoot.iter().filter(|_| self.time.is_some()).map(|&(_, obstacle)| obstacle));
    }
}

impl SurfaceResponse for BodyObstacles<'_> {
    #[inline(always)]
    fn is_floor(&self, contact: &ContactPlane) -> bool {
        is_floor(&self.surfaces_of(contact), contact)
    }

    #[inline(always)]
    fn speed(&self, contact: &ContactPlane) -> f64 {
        if contact.id.priority == Priority::Course { 0.0 } else { self.speed_of_object(contact) }
    }
}

impl BodyObstacles<'_> {
    #[inline(never)]
    fn speed_of_object(&self, contact: &ContactPlane) -> f64 {
        // A floor carries the body, so its own velocity must not be added a second time.
        if self.is_floor(contact) {
            return 0.0;
        }
        let velocity_of = |index: u32| {
            wide(self.geometry.objects.values()[index as usize].given.velocity_at(contact.point.as_vec3()))
        };
        let velocity = velocity_of(contact.id.owner);
        let shift_of = |index: u32| self.geometry.shift_at(index, contact.point.as_vec3a());
        let shift = || shift_of(contact.id.owner) - self.carrier.map(shift_of).unwrap_or_default();
        if velocity == DVec3::ZERO || has_reappeared(shift(), self.radius) {
            return 0.0;
        }
        let speed = (velocity - self.carrier.map_or(DVec3::ZERO, velocity_of)).dot(contact.normal);
        // The part of that which the body's momentum matches already is not passed on again.
        if speed.is_finite() {
            speed - self.momentum.dot(contact.normal).clamp(speed.min(0.0), speed.max(0.0))
        } else {
            0.0
        }
    }
}
