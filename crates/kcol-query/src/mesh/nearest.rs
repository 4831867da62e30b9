//! Nearest points.

use kcol_core::{DVec3, Vec3};

use super::Mesh;
use crate::{Contact, Mask, Sphere};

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
        Some(self.local_triangle(prism)?.nearest(valid_f64(position.into())?).as_vec3().into())
    }

    /// The point of any triangle with a type in `mask` that is nearest to `position`. The lowest prism wins a tie.
    ///
    /// It is `None` if there is no such triangle, or the position is not finite.
    pub fn nearest(&self, position: impl Into<[f32; 3]>, mask: Mask) -> Option<Nearest> {
        let position = valid_f64(position.into())?;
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
}

fn valid_f64(position: [f32; 3]) -> Option<DVec3> {
    Sphere::new(position, 0.0).is_valid().then(|| Vec3::from(position).as_dvec3())
}
