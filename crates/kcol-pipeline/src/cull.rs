//! The cull stage: a cheap, conservative test drops pairs, eight at a time.

use fearless_simd::dispatch;
use kcol_bvh::Pairs;
use kcol_core::Sphere;
use kcol_core::lanes::pick;
use kcol_narrow::{ContactMode, PrismStore, RuleSet, transpose};

use super::compactor::Compactor;

/// Drops pairs of a sphere and a prism that clearly do not touch.
pub fn cull_spheres<K: RuleSet>(store: &PrismStore<K>, spheres: &[Sphere], mode: ContactMode<()>, pairs: &mut Pairs) {
    let rules = store.rules;
    let packed = store.prisms();
    let mut compactor = Compactor::new(pairs);
    dispatch!(store.level, simd => while let Some((queries, prisms)) = compactor.peek() {
        let (center, radius) = transpose::spheres(simd, pick(spheres, queries));
        let keep = rules.may_touch(&transpose::prisms(simd, pick(packed, prisms)), center, radius, mode);
        compactor.keep(simd, keep);
    });
    let kept = compactor.kept;
    pairs.set_len(kept);
}
