//! Casts that look past their first hit: for every hit, or for the first that a closure accepts.

use fearless_simd::dispatch;
use kcol_core::threads::{Borrowed, ScratchSlot};
use kcol_narrow::cast::Path;

use crate::{Cast, Hit, Mesh};

impl Mesh {
    /// Visits a hit for each triangle that the cast meets. The nearest is first, and the lowest prism wins a tie.
    pub(crate) fn all_hits(&self, cast: &Cast, visit: impl FnMut(Hit)) {
        thread_local!(static FOUND: ScratchSlot<Vec<(f64, u32)>> = const { ScratchSlot::new(None) });
        let Some(path) = self.path_of(cast) else { return };
        let mut found = Borrowed::from_slot(&FOUND);
        found.clear();
        self.for_each_hit(cast, &path, &mut |t, prism| {
            found.push((t, prism));
            1.0
        });
        found.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
        // The BVH can hold a thin triangle as several slices, and a capsule's legs overlap.
        found.dedup();
        found.iter().map(|&(t, prism)| self.describe_hit(cast, &path, t, prism)).for_each(visit);
    }

    /// The first hit that is accepted.
    pub(crate) fn first_hit_where(&self, cast: &Cast, mut accepts: impl FnMut(Hit) -> bool) -> Option<Hit> {
        let path = self.path_of(cast)?;
        let mut least = (1.0, u32::MAX);
        let mut first = None;
        self.for_each_hit(cast, &path, &mut |t, prism| {
            if (t, prism) < least {
                let hit = self.describe_hit(cast, &path, t, prism);
                if accepts(hit) {
                    least = (t, prism);
                    first = Some(hit);
                }
            }
            least.0
        });
        first
    }

    /// Visits the fraction and prism of every hit up to a limit, at least once. `visit` returns the new limit.
    fn for_each_hit(&self, cast: &Cast, path: &Path, visit: &mut dyn FnMut(f64, u32) -> f64) {
        if cast.is_capsule() {
            return self.for_each_capsule_hit(cast, path, visit);
        }
        let mut limit = 1.0;
        dispatch!(self.store.level, simd => self.for_each_candidate(
            simd,
            cast,
            path,
            #[inline(always)]
            |prism| {
                if let Some(t) = self.time_of_impact(path, cast.types(self), prism) {
                    limit = visit(t, prism);
                }
                limit as f32
            },
        ));
    }
}
