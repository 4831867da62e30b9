//! The prisms whose boxes are near a point, the nearest first.

use kcol_core::{DVec3, LANES};

use crate::{Bvh, Child};

impl Bvh {
    /// Visits, at least once, every prism whose box is within a limit of `point`, which starts as `limit`.
    ///
    /// `visit` returns the new limit.
    pub fn nearest(&self, point: DVec3, mut limit: f64, mut visit: impl FnMut(u32) -> f64) {
        self.nearest_under(Child::ROOT, point, &mut limit, &mut visit);
    }

    fn nearest_under(&self, node: Child, point: DVec3, limit: &mut f64, visit: &mut impl FnMut(u32) -> f64) {
        let node = &self.nodes[node.as_node()];
        let mut near = [(0.0, Child::UNUSED); LANES];
        let mut count = 0;
        for (lane, child) in node.used() {
            let bounds = node.bounds_of(lane);
            let gap = (bounds.min.as_dvec3() - point).max(point - bounds.max.as_dvec3()).max(DVec3::ZERO);
            near[count] = (gap.length_squared(), child);
            count += usize::from(near[count].0 <= *limit * *limit);
        }
        near[..count].sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        for &(distance_sq, child) in &near[..count] {
            if distance_sq > *limit * *limit {
                return;
            }
            if !child.is_prism() {
                self.nearest_under(child, point, limit, visit);
            } else {
                *limit = visit(child.as_prism());
            }
        }
    }
}
