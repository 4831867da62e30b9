//! Casts that look past their first hit: for every hit, or for the first that a filter accepts.

use fearless_simd::dispatch;
use kcol_core::threads::{Borrowed, ScratchSlot};
use kcol_narrow::cast::Path;

use crate::{Cast, Hit, Mesh};

impl Mesh {
    /// Replaces `hits` with a hit for each triangle that the cast meets. The nearest is first, and the lowest prism
    /// wins a tie. A cast through a seam hits the triangles on both sides of it.
    ///
    /// ```
    /// use kcol::{Cast, Mesh};
    ///
    /// let storey = |y| [[0.0, y, 0.0], [0.0, y, 700.0], [700.0, y, 0.0]];
    /// let house = Mesh::from_triangles(&[storey(0.0), storey(300.0)], &[])?;
    /// let mut hits = Vec::new();
    /// house.cast_all(Cast::ray([100.0, 400.0, 100.0], [100.0, -400.0, 100.0]), &mut hits);
    /// assert_eq!([hits[0].distance, hits[1].distance], [100.0, 400.0]);
    /// # Ok::<(), kcol::Error>(())
    /// ```
    pub fn cast_all(&self, cast: Cast, hits: &mut Vec<Hit>) {
        thread_local!(static FOUND: ScratchSlot<Vec<(f64, u32)>> = const { ScratchSlot::new(None) });
        hits.clear();
        let Some(path) = self.path_of(&cast) else { return };
        let mut found = Borrowed::from_slot(&FOUND);
        found.clear();
        self.for_each_hit(&cast, &path, &mut |t, prism| {
            found.push((t, prism));
            1.0
        });
        found.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
        // The BVH can hold a thin triangle as several slices.
        found.dedup();
        hits.extend(found.iter().map(|&(t, prism)| self.describe_hit(&cast, &path, t, prism)));
    }

    /// The first hit that `filter` accepts. The filter sees hits in no set order, and may see one twice.
    pub fn cast_where(&self, cast: Cast, mut filter: impl FnMut(&Hit) -> bool) -> Option<Hit> {
        let path = self.path_of(&cast)?;
        let mut least = (1.0, u32::MAX);
        let mut first = None;
        self.for_each_hit(&cast, &path, &mut |t, prism| {
            if (t, prism) < least {
                let hit = self.describe_hit(&cast, &path, t, prism);
                if filter(&hit) {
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
        let mut limit = 1.0;
        dispatch!(self.store.level, simd => self.for_each_candidate(
            simd,
            cast,
            path,
            #[inline(always)]
            |prism| {
                if let Some(t) = self.time_of_impact(path, cast.types(), prism) {
                    limit = visit(t, prism);
                }
                limit as f32
            },
        ));
    }
}
