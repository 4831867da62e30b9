//! What a sphere overlaps in a world.

use kcol_broad::Bounds;
use kcol_math::{DVec3, Sphere, Vec3};
use kcol_query::{Contacts, Query};
use kcol_source::Mask;
use kcol_threads::{Borrowed, ScratchSlot};

use crate::casts::Target;
use crate::static_geometry::MeshInstance;
use crate::{Part, Targets, World};

/// A triangle or hitbox that a sphere overlaps.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Overlap {
    /// What it overlaps.
    pub with: Part,
    /// How far the sphere must move along `normal` to come free.
    pub depth: f32,
    /// The point of the triangle, or of the hitbox's surface, that is nearest to the sphere's centre.
    pub point: [f32; 3],
    /// The triangle's normal, or the direction from the hitbox's centre to the sphere's.
    pub normal: [f32; 3],
    /// The prism's attribute, or 0 for a body.
    pub attribute: u16,
}

impl World {
    /// Replaces `overlaps` with what `sphere` overlaps: the course's prisms, then each object's, then bodies' hitboxes.
    ///
    /// Meshes follow [`Query::overlap`], with the types in `mask`. So `Mask::NONE` finds only bodies.
    ///
    /// ```
    /// use kcol::world::{Body, Part, Shape, Targets, World};
    /// use kcol::{Mask, Mesh, Sphere};
    ///
    /// let mut world = World::new(Mesh::from_triangles(&[], &[])?);
    /// let id = world.add_body(Body::new(&Shape::ball(10.0)?, [100.0, 0.0, 0.0]));
    ///
    /// let mut caught = Vec::new();
    /// world.overlaps(Sphere::new([0.0; 3], 95.0), Mask::NONE, Targets::ALL, &mut caught);
    /// assert_eq!((caught[0].with, caught[0].depth), (Part::Body { id, hitbox: 0 }, 5.0));
    /// # Ok::<(), kcol::Error>(())
    /// ```
    pub fn overlaps(&self, sphere: Sphere, mask: Mask, targets: Targets, overlaps: &mut Vec<Overlap>) {
        overlaps.clear();
        if !sphere.is_valid() {
            return;
        }
        self.for_each_target(Bounds::of_sphere(sphere), targets, |target| match target {
            Target::Mesh(_) if mask == Mask::NONE => {}
            Target::Mesh(instance) => add_mesh_overlaps(instance, sphere, mask, overlaps),
            Target::Body(id, entry) => {
                let overlap = |(hitbox, &other)| hitbox_overlap(sphere, other, Part::Body { id, hitbox });
                overlaps.extend((0..).zip(&entry.hitboxes).filter_map(overlap));
            }
        });
    }
}

fn add_mesh_overlaps(instance: MeshInstance<'_>, sphere: Sphere, mask: Mask, overlaps: &mut Vec<Overlap>) {
    thread_local!(static CONTACTS: ScratchSlot<Contacts> = const { ScratchSlot::new(None) });
    let mut buffer = Borrowed::from_slot(&CONTACTS);
    let pose = instance.object.map(|(_, entry)| entry.pose);
    let local = pose.map_or(sphere, |pose| pose.sphere_to_local(sphere));
    let contacts = instance.mesh.contacts(Query::overlap(local).mask(mask), &mut buffer);
    overlaps.extend(contacts.iter().filter_map(|contact| {
        let point = instance.mesh.contact_point(contact, local)?;
        Some(Overlap {
            with: instance.part(contact.prism),
            depth: pose.map_or(contact.depth, |pose| contact.depth * pose.scale),
            point: pose.map_or(point, |pose| pose.to_world(point.into()).into()),
            normal: pose.map_or(contact.normal, |pose| (pose.rotation * Vec3::from(contact.normal)).into()),
            attribute: contact.attribute,
        })
    }));
}

fn hitbox_overlap(sphere: Sphere, hitbox: Sphere, with: Part) -> Option<Overlap> {
    let center = Vec3::from(hitbox.center).as_dvec3();
    let offset = Vec3::from(sphere.center).as_dvec3() - center;
    let depth = f64::from(sphere.radius) + f64::from(hitbox.radius) - offset.length();
    (depth > 0.0).then(|| {
        let normal = offset.normalize_or(DVec3::Y);
        let point = (center + normal * f64::from(hitbox.radius)).as_vec3().into();
        Overlap { with, depth: depth as f32, point, normal: normal.as_vec3().into(), attribute: 0 }
    })
}
