//! Gathering candidates from the BVH, under the default rules.

use std::ops::Range;

use kcol_bvh::{Bvh, PACKET_LEN};
use kcol_math::{Aabb, AabbA};
use kcol_narrow::{ContactMode, DefaultRules, PrismStore, TypeFilter};

use super::Mesh;
use crate::Mask;
use crate::pipeline::{Candidates, Collider, Scratch, Spheres, bounds};
use crate::query::UniformBatch;

/// A group that is wider than this many of its largest sphere has too many prisms in its bounds that no member is
/// near, so its members are looked up one by one.
const MAX_GROUP_WIDTH: f32 = 12.0;

impl Collider for Mesh {
    type Rules = DefaultRules;

    const CULLS_SPHERES: bool = false;
    const CULLS_GROUPS: bool = true;

    fn store(&self) -> &PrismStore<DefaultRules> {
        &self.store
    }

    fn filter(&self, mask: Mask) -> TypeFilter {
        TypeFilter { mask: mask.0, one_way: self.surfaces.one_way().0 }
    }
}

impl Candidates for &Mesh {
    fn gather(&mut self, spheres: Spheres<'_>, range: Range<usize>, scratch: &mut Scratch) {
        let (bvh, _) = self.bvh_for(spheres.mode);
        for first in range.clone().step_by(PACKET_LEN) {
            bounds::query_boxes(
                &self.store,
                spheres.slice(first..range.end.min(first + PACKET_LEN)),
                &mut scratch.boxes,
            );
            bvh.overlaps(self.store.level, &scratch.boxes, first as u32, &mut scratch.traversal, &mut scratch.pairs);
        }
    }

    fn gather_groups(&mut self, chunk: UniformBatch<'_>, scratch: &mut Scratch) {
        group_boxes(scratch);
        let (bvh, _) = self.bvh_for(chunk.spheres.mode);
        bvh.overlaps(self.store.level, &scratch.boxes, 0, &mut scratch.traversal, &mut scratch.group_pairs);
    }
}

impl Mesh {
    /// The BVH for a mode, and whether it is the thick one.
    #[inline(always)]
    pub(super) fn bvh_for<P>(&self, mode: ContactMode<P>) -> (&Bvh, bool) {
        match &self.thick_bvh {
            Some(bvh) if self.store.rules.thickness_for(mode) > 0.0 => (bvh, true),
            _ => (&self.bvh, false),
        }
    }
}

/// Puts each group's query box in `scratch.boxes`. A wide group, or one with an invalid member, gets an empty box and
/// goes into `scratch.ungrouped`.
#[inline(always)]
pub(super) fn group_boxes(scratch: &mut Scratch) {
    scratch.boxes.len = scratch.groups.summaries().len();
    for (index, (group, bound)) in scratch.groups.summaries().iter().zip(scratch.groups.bounding_spheres()).enumerate()
    {
        if bound.radius <= MAX_GROUP_WIDTH * group.max_cull_radius {
            // Both boxes hold every member, and so does their overlap. The sphere's is padded for its own rounding.
            let around_sphere = AabbA::around(bound.center.into(), bound.radius * (1.0 + 8.0 * f32::EPSILON));
            let min = (group.centers.min - group.max_cull_radius).max(around_sphere.min);
            let max = (group.centers.max + group.max_cull_radius).min(around_sphere.max);
            scratch.boxes.set(index, AabbA { min, max }.into());
        } else {
            scratch.boxes.set(index, Aabb::EMPTY);
            scratch.ungrouped.push(index);
        }
    }
}
