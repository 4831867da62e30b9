//! Sweeps and overlaps of capsules.

use kcol_core::threads::{Borrowed, ScratchSlot};
use kcol_core::{Sphere, Vec3};
use kcol_mover::{Contact, Mover, Scene};

use crate::mesh::MeshScene;
use crate::slide::{self, GatherScratch, Selection};
use crate::{Hit, Mask, Mesh};

/// The points within a radius of a line segment, which is its axis.
///
/// Like a [`Character`](crate::Character), it meets both sides of a face, unless the face is one-way. One that is not
/// finite, or whose radius is not above 0, touches nothing.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Capsule {
    /// The ends of its axis, which are the centres of its caps.
    pub ends: [[f32; 3]; 2],
    /// Its radius.
    pub radius: f32,
}

/// A triangle that a capsule overlaps.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Overlap {
    /// The prism's index, from 0.
    pub prism: u32,
    /// How far the capsule must move along `normal` to come free.
    pub depth: f32,
    /// The point of the triangle that is nearest to the axis. If the axis pierces the triangle, it is the point of the
    /// triangle's plane that is nearest to the deeper end.
    pub point: [f32; 3],
    /// The direction from that point to the axis. If the axis pierces the triangle, it is the triangle's normal.
    pub normal: [f32; 3],
    /// The prism's attribute.
    pub attribute: u16,
}

impl Capsule {
    /// The capsule around the axis from `start` to `end`.
    pub fn new(start: impl Into<[f32; 3]>, end: impl Into<[f32; 3]>, radius: f32) -> Self {
        Self { ends: [start.into(), end.into()], radius }
    }

    /// Its first hit as it moves by `displacement`, and the contact that it is made from.
    #[doc(hidden)]
    pub fn cast_in(self, scene: &mut dyn Scene, displacement: [f32; 3]) -> Option<(Hit, Contact)> {
        let capsule = self.widened().filter(|_| Sphere::new(displacement, 0.0).is_valid())?;
        let step = Vec3::from(displacement).as_dvec3();
        let (t, contact) = Borrowed::from_slot(&MOVER).cast_capsule(scene, capsule, step)?;
        Some((Hit { t: t as f32, distance: (t * step.length()) as f32, ..slide::hit(&contact) }, contact))
    }

    /// Visits each overlap, and the contact that it is made from.
    #[doc(hidden)]
    pub fn overlaps_in(self, scene: &mut dyn Scene, mut visit: impl FnMut(Overlap, Contact)) {
        let Some(capsule) = self.widened() else { return };
        Borrowed::from_slot(&MOVER).overlap_capsule(scene, capsule, |contact| {
            let Hit { prism, point, normal, attribute, .. } = slide::hit(&contact);
            visit(Overlap { prism, depth: -contact.gap as f32, point, normal, attribute }, contact);
        });
    }

    fn widened(self) -> Option<kcol_mover::Capsule> {
        let is_valid = self.radius > 0.0 && self.ends.iter().all(|&end| Sphere::new(end, self.radius).is_valid());
        let [start, end] = self.ends.map(|end| Vec3::from(end).as_dvec3());
        let radius = self.radius.into();
        is_valid.then_some(kcol_mover::Capsule { middle: 0.5 * (start + end), half_axis: 0.5 * (end - start), radius })
    }
}

thread_local! {
    static MOVER: ScratchSlot<Mover> = const { ScratchSlot::new(None) };
    static GATHER: ScratchSlot<GatherScratch> = const { ScratchSlot::new(None) };
}

impl Mesh {
    /// The first triangle with a type in `mask` that a capsule hits as it moves by `displacement`.
    ///
    /// It ignores a triangle that it starts by touching and then slides along or leaves.
    ///
    /// ```
    /// use kcol::{Capsule, Mask, Mesh};
    ///
    /// let floor = Mesh::from_triangles(&[[[-9.0, 0.0, -9.0], [0.0, 0.0, 9.0], [9.0, 0.0, -9.0]]], &[])?;
    /// let log = Capsule::new([-1.0, 3.0, 0.0], [1.0, 2.5, 0.0], 0.5);
    /// let hit = floor.cast_capsule(log, [0.0, -8.0, 0.0], Mask::ALL).expect("the floor is below");
    /// assert_eq!((hit.distance, hit.point.map(f32::round)), (2.0, [1.0, 0.0, 0.0]));
    /// # Ok::<(), kcol::Error>(())
    /// ```
    pub fn cast_capsule(&self, capsule: Capsule, displacement: impl Into<[f32; 3]>, mask: Mask) -> Option<Hit> {
        let scratch = &mut Borrowed::from_slot(&GATHER);
        let mut scene = MeshScene { mesh: self, selection: Selection::of_types(mask, capsule.radius), scratch };
        capsule.cast_in(&mut scene, displacement.into()).map(|(hit, _)| hit)
    }

    /// Replaces `overlaps` with the triangles with a type in `mask` that a capsule overlaps, in order of prism.
    pub fn capsule_overlaps(&self, capsule: Capsule, mask: Mask, overlaps: &mut Vec<Overlap>) {
        let scratch = &mut Borrowed::from_slot(&GATHER);
        let mut scene = MeshScene { mesh: self, selection: Selection::of_types(mask, capsule.radius), scratch };
        overlaps.clear();
        capsule.overlaps_in(&mut scene, |overlap, _| overlaps.push(overlap));
        overlaps.sort_unstable_by_key(|overlap| overlap.prism);
    }
}
