//! Nearest points.

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, mask32x8};
use kcol_core::lanes::{first_bits, for_each_within, pick};
use kcol_core::{DVec3, LANES, wide};
use kcol_mover::{ContactPlane, DCapsule};
use kcol_narrow::transpose;

use super::{Mesh, Selection};
use crate::scene::Instance;
use crate::{Contact, Mask, Sphere};

/// A stored normal need not be quite unit, so a distance in a triangle's frame can be too long by this fraction.
const DISTORTION: f64 = 2e-4;

/// An axis meets a face if it is nearer than this many of its own length.
const IN_PLANE: f64 = 1e-9;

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
        let mesh = self.mesh;
        let axis = self.cull_capsule(&DCapsule { radius: 0.0, ..*shape });
        let collect_types = || mesh.bvh.node_types(|prism| Mask::of(mesh.face_id(prism).attribute).0);
        let wanted = (mesh.types & !types != Mask::NONE).then(|| (mesh.node_types.get_or_init(collect_types), types.0));
        let mut least = (limit, None);
        let reach = |distance: f64| {
            let reach = ((distance.max(0.0) * (1.0 + DISTORTION) + shape.graze()) / self.least_scale()) as f32;
            // In the frame of a tiny object, a gap can be too long to square, and then counts as infinite.
            if reach <= Sphere::LIMIT { reach } else { f32::INFINITY }
        };
        let mut try_prisms = |prisms: &[u32; LANES], lanes: u8| {
            dispatch!(mesh.store.level, simd => {
                let gaps = axis.least_gap(&transpose::prisms(simd, pick(mesh.store.prisms(), prisms)));
                for_each_within(gaps, mask32x8::from_bitmask(simd, lanes.into()), reach(least.0), |lane| {
                    let prism = prisms[lane];
                    if mesh.store.has_type(prism, types)
                        && let Some(distance) = self.distance_to(prism, shape)
                        && (distance, Some(prism)) < least
                        && accepts(prism)
                    {
                        least = (distance, Some(prism));
                    }
                    reach(least.0)
                })
            })
        };
        dispatch!(mesh.store.level, simd => {
            // Most points that are asked about are near a surface, and then one cell of the grid has the answer.
            let (mut reach, mut searched) = (reach(limit), -1.0);
            let extent = axis.half_axis.length() + axis.radius + mesh.max_slack;
            let within = reach.min(mesh.grid_radius() - extent);
            let sphere = Sphere::new(axis.middle, within + extent);
            if within > 0.0 && let Some(mut survivors) = mesh.grid_survivors(simd, sphere) {
                while survivors.any() {
                    let (prisms, len) = survivors.take();
                    reach = try_prisms(&prisms, first_bits(len));
                }
                searched = within;
            }
            if reach > searched {
                mesh.bvh.nearest(simd, axis.bounds(), wanted, reach, &mut try_prisms);
            }
        });
        least.1
    }

    /// How far a shape's axis is from a prism's triangle. It is negative if the axis pierces it.
    #[inline(never)]
    pub(crate) fn distance_to(&self, prism: u32, shape: &DCapsule) -> Option<f64> {
        if self.is_packed_form_for(shape) {
            return Some(self.mesh.local_triangle(prism)?.nearest(shape.middle).distance(shape.middle));
        }
        Some(self.contact(prism, shape)?.gap + shape.radius)
    }

    /// That distance, with the triangle's nearest point and the direction from there.
    #[inline(never)]
    pub(crate) fn try_separation(&self, prism: u32, shape: &DCapsule) -> Option<(f64, DVec3, DVec3)> {
        if self.is_packed_form_for(shape) {
            let triangle = self.mesh.local_triangle(prism)?;
            let point = triangle.nearest(shape.middle);
            return Some((point.distance(shape.middle), point, triangle.separation(shape.middle).1));
        }
        let ContactPlane { gap, mut point, normal, .. } = self.contact(prism, shape)?;
        // The mover's point is over the deeper end of an axis that pierces a face, which may be far off the triangle.
        if gap + shape.radius < IN_PLANE * shape.half_axis.abs().element_sum() {
            let along = normal.dot(point - shape.middle) / normal.dot(shape.half_axis);
            let crossing = shape.middle + shape.half_axis * if along.abs() <= 1.0 { along } else { 0.0 };
            point = self.contact(prism, &DCapsule::sphere(crossing, shape.radius))?.point;
        }
        Some((gap + shape.radius, point, normal))
    }

    /// The same for a prism that has been met.
    #[inline]
    pub(crate) fn separation(&self, prism: u32, shape: &DCapsule) -> (f64, DVec3, DVec3) {
        self.try_separation(prism, shape).expect("a degenerate prism is not met")
    }

    /// Whether the prisms serve as they are packed, which is for a sphere in the mesh's own frame.
    #[inline]
    fn is_packed_form_for(&self, shape: &DCapsule) -> bool {
        self.object.is_none() && shape.half_axis == DVec3::ZERO
    }

    #[inline(always)]
    fn contact(&self, prism: u32, shape: &DCapsule) -> Option<ContactPlane> {
        let selection = Selection::new(Mask::ALL, (shape.radius / self.greatest_scale()) as f32);
        Some(shape.contact_with(self.obstacle(prism, selection, |corner| self.to_world(corner))?))
    }
}
