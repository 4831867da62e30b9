//! The course and the objects, as the mover sees them during one body's step.

use kcol_broad::Layers;
use kcol_core::{AabbA, DVec3, Mask};
use kcol_mover::{ContactPlane, Obstacle, Obstacles, Priority, Region, SurfaceResponse};
use kcol_query::scene::{Gatherer, Instance, Selection, is_floor};

use crate::body_entry::BodyEntry;
use crate::static_geometry::StaticGeometry;
use kcol_core::wide;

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
        }
    }

    /// The indices of the objects within `bounds` that the body collides with.
    #[inline(always)]
    pub fn find_objects(&mut self, bounds: AabbA) -> &[u32] {
        self.geometry.find_objects(bounds, self.layers, &mut self.scratch.near);
        &self.scratch.near
    }
}

impl Obstacles for BodyObstacles<'_> {
    fn gather(&mut self, region: &Region, obstacles: &mut Vec<Obstacle>) {
        let GatherScratch { gatherer, near } = self.scratch;
        let selection = Selection { types: self.mask, two_sided: false, radius: self.radius };
        gatherer.add_obstacles(Instance { mesh: &self.geometry.course, object: None }, region, selection, obstacles);
        self.geometry.find_objects(region.bounds.into(), self.layers, near);
        self.has_gathered_objects = !near.is_empty();
        for &owner in near.iter() {
            let entry = &self.geometry.objects.values()[owner as usize];
            if self.time.is_some() || !entry.is_moving() {
                let placement = entry.placement_at(self.time.unwrap_or(1.0));
                gatherer.add_obstacles(entry.instance(owner, &placement), region, selection, obstacles);
            }
        }
    }
}

impl SurfaceResponse for BodyObstacles<'_> {
    #[inline(always)]
    fn is_floor(&self, contact: &ContactPlane) -> bool {
        is_floor(&self.geometry.surfaces_of(contact.id), contact)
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
        if velocity == DVec3::ZERO {
            return 0.0;
        }
        let speed = (velocity - self.carrier.map_or(DVec3::ZERO, velocity_of)).dot(contact.normal);
        if speed.is_finite() { speed } else { 0.0 }
    }
}
