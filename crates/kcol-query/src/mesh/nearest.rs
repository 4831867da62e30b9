//! Nearest points.

use kcol_core::{DVec3, wide};
use kcol_mover::{ContactPlane, DCapsule};

use super::{Mesh, Selection};
use crate::scene::Instance;
use crate::{Contact, Mask, Sphere};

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
        let position = Some(position.into()).filter(|&position| Sphere::new(position, 0.0).is_valid())?;
        Some(self.local_triangle(prism)?.nearest(wide(position)).as_vec3().into())
    }

    /// The prism of one of `types` that is nearest to a shape's axis, and nearer than `limit`. The lowest wins a tie.
    pub(crate) fn nearest_prism(&self, shape: &DCapsule, types: Mask, limit: f64) -> Option<u32> {
        let mut least = (limit, None);
        let half_length = shape.half_axis.length();
        self.bvh.nearest(shape.middle, limit.max(0.0) + half_length, |prism| {
            if let Some(distance) =
                self.distance_to(prism, shape, types).filter(|&distance| (distance, Some(prism)) < least)
            {
                least = (distance, Some(prism));
            }
            least.0.max(0.0) + half_length
        });
        least.1
    }

    /// How far a shape's axis is from a prism's triangle, if that has one of `types`. It is negative if the axis pierces it.
    #[inline]
    pub(crate) fn distance_to(&self, prism: u32, shape: &DCapsule, types: Mask) -> Option<f64> {
        if !self.store.has_type(prism, types.0) {
            return None;
        }
        if shape.half_axis == DVec3::ZERO {
            return Some(self.local_triangle(prism)?.nearest(shape.middle).distance(shape.middle));
        }
        Some(self.capsule_contact(prism, shape)?.gap + shape.radius)
    }

    /// That distance for a prism that has one, with the triangle's nearest point and the direction from there.
    pub(crate) fn separation(&self, prism: u32, shape: &DCapsule) -> (f64, DVec3, DVec3) {
        if shape.half_axis == DVec3::ZERO {
            let triangle = self.local_triangle(prism).expect("a degenerate prism is not met");
            let point = triangle.nearest(shape.middle);
            return (point.distance(shape.middle), point, triangle.separation(shape.middle).1);
        }
        let contact = self.capsule_contact(prism, shape).expect("a degenerate prism is not met");
        (contact.gap + shape.radius, contact.point, contact.normal)
    }

    fn capsule_contact(&self, prism: u32, capsule: &DCapsule) -> Option<ContactPlane> {
        let selection = Selection { types: Mask::ALL, two_sided: true, radius: capsule.radius as f32 };
        let obstacle = Instance { mesh: self, object: None }.obstacle(prism, selection, |corner| corner)?;
        Some(capsule.contact_with(obstacle))
    }
}
