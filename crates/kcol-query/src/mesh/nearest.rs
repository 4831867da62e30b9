//! Nearest points.

use kcol_math::{DVec3, Vec3};

use super::Mesh;
use crate::slide::Nearby;
use crate::{Contact, Hit, Mask, Sphere};

/// How squarely a sphere must rest on a face that is a floor by its type: the cosine of 45 degrees. Brushing a road's
/// rim from the side is not standing on it.
const MIN_FLOOR_FACING: f64 = std::f64::consts::FRAC_1_SQRT_2;

/// The point of a mesh that is nearest to a position.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Nearest {
    /// The prism that it is on.
    pub prism: u32,
    /// The point.
    pub point: [f32; 3],
    /// How far it is from the position.
    pub distance: f32,
}

impl Mesh {
    /// Where `sphere` touches the triangle of one of its contacts.
    ///
    /// It is `None` only if the contact is not from this mesh, or the sphere is not finite.
    pub fn contact_point(&self, contact: &Contact, sphere: Sphere) -> Option<[f32; 3]> {
        self.nearest_on(contact.prism, sphere.center)
    }

    /// The point of one prism's triangle that is nearest to `position`.
    ///
    /// It is `None` if there is no such prism, it is degenerate, or the position is not finite.
    pub fn nearest_on(&self, prism: u32, position: impl Into<[f32; 3]>) -> Option<[f32; 3]> {
        Some(self.local_triangle(prism)?.nearest(wide(position.into())?).as_vec3().into())
    }

    /// The point of any triangle with a type in `mask` that is nearest to `position`. The lowest prism wins a tie.
    ///
    /// It is `None` if there is no such triangle, or the position is not finite.
    pub fn nearest(&self, position: impl Into<[f32; 3]>, mask: Mask) -> Option<Nearest> {
        let position = wide(position.into())?;
        let mut least = (f64::INFINITY, u32::MAX);
        let mut best = None;
        self.bvh.nearest(position, f64::INFINITY, |prism| {
            if let Some(local) = self.local_triangle(prism).filter(|_| self.store.has_type(prism, mask.0)) {
                let point = local.nearest(position);
                let distance = point.distance(position);
                if (distance, prism) < least {
                    least = (distance, prism);
                    best = Some(Nearest { prism, point: point.as_vec3().into(), distance: distance as f32 });
                }
            }
            least.0
        });
        best
    }

    /// Visits each triangle with a type in `mask` that is inside `sphere`, which is valid.
    pub(crate) fn nearby(&self, sphere: Sphere, mask: Mask, mut visit: impl FnMut(Nearby)) {
        let center = Vec3::from(sphere.center).as_dvec3();
        let radius = f64::from(sphere.radius);
        self.bvh.nearest(center, radius, |prism| {
            if let Some(local) = self.local_triangle(prism).filter(|_| self.store.has_type(prism, mask.0)) {
                let (distance, direction) = local.separation(center);
                if distance <= radius {
                    visit(self.describe_nearby(prism, local.nearest(center), distance, direction));
                }
            }
            radius
        });
    }

    fn describe_nearby(&self, prism: u32, point: DVec3, distance: f64, direction: DVec3) -> Nearby {
        let attribute = self.store.attributes()[prism as usize];
        let face = self.store.prisms()[prism as usize].normal();
        let normal = direction.as_vec3().to_array();
        let facing = direction.dot(Vec3::from(face).as_dvec3());
        let is_square = self.surfaces.is_by_slope() || facing >= MIN_FLOOR_FACING;
        Nearby {
            hit: Hit::new(prism, 0.0, point.as_vec3().into(), normal, attribute),
            distance,
            facing,
            is_one_way: self.surfaces.one_way().contains(attribute),
            is_floor: is_square && self.surfaces.is_floor(attribute, normal),
            is_wall: self.surfaces.is_wall(attribute, normal),
        }
    }
}

fn wide(position: [f32; 3]) -> Option<DVec3> {
    Sphere::new(position, 0.0).is_valid().then(|| Vec3::from(position).as_dvec3())
}
