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
}

/// These take a shape in the scene's frame, and answer in it.
impl Instance<'_> {
    /// The prism that is nearest to a shape's axis, and nearer than `limit`, among those of `types` that are accepted.
    /// The lowest wins a tie.
    pub(crate) fn nearest_prism(
        &self,
        shape: &DCapsule,
        types: Mask,
        limit: f64,
        accepts: impl Fn(u32) -> bool,
    ) -> Option<u32> {
        let mut least = (limit, None);
        let (middle, scale) = (self.to_local(shape.middle), self.least_scale());
        let half_length = shape.half_axis.length();
        let reach = |distance: f64| (distance.max(0.0) + half_length) / scale;
        self.mesh.bvh.nearest(middle, reach(limit), |prism| {
            if let Some(distance) = self.distance_to(prism, shape, types)
                && (distance, Some(prism)) < least
                && accepts(prism)
            {
                least = (distance, Some(prism));
            }
            reach(least.0)
        });
        least.1
    }

    /// How far a shape's axis is from a prism's triangle, if that has one of `types`. It is negative if the axis pierces it.
    #[inline]
    pub(crate) fn distance_to(&self, prism: u32, shape: &DCapsule, types: Mask) -> Option<f64> {
        if !self.mesh.store.has_type(prism, types.0) {
            return None;
        }
        if self.is_packed_form_for(shape) {
            return Some(self.mesh.local_triangle(prism)?.nearest(shape.middle).distance(shape.middle));
        }
        Some(self.contact(prism, shape)?.gap + shape.radius)
    }

    /// That distance for a prism that has one, with the triangle's nearest point and the direction from there.
    #[inline(never)]
    pub(crate) fn separation(&self, prism: u32, shape: &DCapsule) -> (f64, DVec3, DVec3) {
        if self.is_packed_form_for(shape) {
            let triangle = self.mesh.local_triangle(prism).expect("a degenerate prism is not met");
            let point = triangle.nearest(shape.middle);
            return (point.distance(shape.middle), point, triangle.separation(shape.middle).1);
        }
        let contact = self.contact(prism, shape).expect("a degenerate prism is not met");
        (contact.gap + shape.radius, contact.point, contact.normal)
    }

    /// Whether the prisms serve as they are packed, which is for a sphere in the mesh's own frame.
    #[inline]
    fn is_packed_form_for(&self, shape: &DCapsule) -> bool {
        self.object.is_none() && shape.half_axis == DVec3::ZERO
    }

    fn contact(&self, prism: u32, shape: &DCapsule) -> Option<ContactPlane> {
        let selection = Selection::new(Mask::ALL, (shape.radius / self.greatest_scale()) as f32);
        Some(shape.contact_with(self.obstacle(prism, selection, |corner| self.to_world(corner))?))
    }
}
