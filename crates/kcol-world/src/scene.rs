//! The course and the objects, as the mover sees them during one body's step.

use kcol_broad::{Bounds, Layers};
use kcol_math::DVec3;
use kcol_mover::{Contact, Obstacle, Priority, Region, Response, Scene};
use kcol_query::slide::{self, GatherScratch, Selection};
use kcol_source::Mask;

use crate::placement::wide;
use crate::static_geometry::StaticGeometry;

/// Scratch space for a [`BodyScene`].
#[derive(Default)]
pub(crate) struct SceneScratch {
    pub gather: GatherScratch,
    /// The indices of the objects near a body.
    pub near: Vec<u32>,
}

pub(crate) struct BodyScene<'a> {
    pub geometry: &'a StaticGeometry,
    pub scratch: &'a mut SceneScratch,
    pub mask: Mask,
    pub layers: Layers,
    /// The radius of the body's smallest hitbox.
    pub radius: f32,
    /// The index of the object that carries the body.
    pub carrier: Option<usize>,
    /// How far through their moves the objects are, from 0 to 1. With `None`, those that move are left out.
    pub time: Option<f64>,
}

impl Scene for BodyScene<'_> {
    fn gather(&mut self, region: &Region, obstacles: &mut Vec<Obstacle>) {
        let SceneScratch { gather, near } = self.scratch;
        let course = &self.geometry.course;
        let selection = Selection {
            types: self.mask,
            solid: course.surfaces().solid(),
            two_sided: false,
            radius: self.radius,
            priority: Priority::Course,
            owner: 0,
        };
        course.gather_obstacles(region, selection, |corner| corner, gather, obstacles);
        self.geometry.find_objects(Bounds::new(region.bounds.min, region.bounds.max), self.layers, near);
        for &owner in near.iter() {
            let entry = &self.geometry.objects.values()[owner as usize];
            if self.time.is_some() || !entry.is_moving() {
                let selection = Selection { solid: entry.object.mesh.surfaces().solid(), owner, ..selection };
                entry.gather(self.time.unwrap_or(1.0), region, selection, gather, obstacles);
            }
        }
    }
}

impl Response for BodyScene<'_> {
    fn is_floor(&self, contact: &Contact) -> bool {
        slide::is_floor(&self.geometry.surfaces_of(contact.id), contact)
    }

    fn speed(&self, contact: &Contact) -> f64 {
        // A floor carries the body, so its own velocity must not be added a second time.
        if contact.id.priority == Priority::Course || self.is_floor(contact) {
            return 0.0;
        }
        let velocity_of =
            |index: usize| wide(self.geometry.objects.values()[index].object.velocity_at(contact.point.as_vec3()));
        let velocity = velocity_of(contact.id.owner as usize);
        if velocity == DVec3::ZERO {
            return 0.0;
        }
        let speed = (velocity - self.carrier.map_or(DVec3::ZERO, velocity_of)).dot(contact.normal);
        if speed.is_finite() { speed } else { 0.0 }
    }
}
