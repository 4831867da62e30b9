//! Finds the deepest overlap between two bodies' hitboxes, eight pairs at a time.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x8, u32x8};
use kcol_math::{LANES, Sphere, Vec3};

/// A body's hitboxes in world space.
#[derive(Clone, Copy)]
pub(crate) struct PlacedShape<'a> {
    pub bounding_sphere: Sphere,
    pub hitboxes: &'a [Sphere],
}

/// One hitbox of each of two bodies.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct HitboxOverlap {
    pub hitboxes: [u32; 2],
    /// How far they overlap. It is negative if they are apart.
    pub depth: f32,
}

/// The instruction set and the scratch space of the search.
pub(crate) struct HitboxSearch {
    level: Level,
    /// Backs each body's [`Candidates::indices`].
    scratch: [Vec<u32>; 2],
}

/// A body's hitboxes, and the indices of those that survived culling.
#[derive(Clone, Copy)]
struct Candidates<'a> {
    hitboxes: &'a [Sphere],
    indices: &'a [u32],
}

impl Default for HitboxSearch {
    fn default() -> Self {
        Self { level: Level::new(), scratch: Default::default() }
    }
}

impl HitboxSearch {
    /// The two hitboxes that overlap most, or `None` if every pair is at least `skin` apart.
    ///
    /// A tie goes to the lowest index in `b`, and then to the lowest in `a`.
    #[inline]
    pub fn deepest(&mut self, a: PlacedShape<'_>, b: PlacedShape<'_>, skin: f32) -> Option<HitboxOverlap> {
        let inflate = |sphere: Sphere| Sphere { radius: sphere.radius + skin, ..sphere };
        let around_a = inflate(a.bounding_sphere);
        let around_b = inflate(b.bounding_sphere);
        if !spheres_overlap(around_a, b.bounding_sphere) {
            return None;
        }
        let [scratch_a, scratch_b] = &mut self.scratch;
        let candidates_a = cull(a.hitboxes, around_b, scratch_a);
        let candidates_b = cull(b.hitboxes, around_a, scratch_b);
        dispatch!(self.level, simd => search(simd, candidates_a, candidates_b, -skin))
    }
}

#[inline(always)]
fn spheres_overlap(a: Sphere, b: Sphere) -> bool {
    let radius_sum = a.radius + b.radius;
    Vec3::from(a.center).distance_squared(b.center.into()) <= radius_sum * radius_sum
}

/// Keeps the `hitboxes` that touch `bound`. The loop has no branch, since a branch here would mispredict.
#[inline(always)]
fn cull<'a>(hitboxes: &'a [Sphere], bound: Sphere, scratch: &'a mut Vec<u32>) -> Candidates<'a> {
    scratch.resize(hitboxes.len(), 0);
    let mut count = 0;
    for (index, &hitbox) in (0..).zip(hitboxes) {
        scratch[count] = index;
        count += usize::from(spheres_overlap(hitbox, bound));
    }
    Candidates { hitboxes, indices: &scratch[..count] }
}

/// Tests each candidate of `a` against eight of `b` at a time. Only a depth above `min_depth` counts.
#[inline(always)]
fn search<S: Simd>(simd: S, a: Candidates<'_>, b: Candidates<'_>, min_depth: f32) -> Option<HitboxOverlap> {
    let mut best_hitboxes = None;
    let mut best_depth = min_depth;
    for indices_b in b.indices.chunks(LANES) {
        // Spare lanes repeat the last hitbox. The lowest lane wins a tie, so a spare one is never chosen.
        let mut columns = [[0.0; LANES]; 4];
        for lane in 0..LANES {
            let Sphere { center: [x, y, z], radius } = b.hitboxes[indices_b[lane.min(indices_b.len() - 1)] as usize];
            columns[0][lane] = x;
            columns[1][lane] = y;
            columns[2][lane] = z;
            columns[3][lane] = radius;
        }
        let x = f32x8::simd_from(simd, columns[0]);
        let y = f32x8::simd_from(simd, columns[1]);
        let z = f32x8::simd_from(simd, columns[2]);
        let radius = f32x8::simd_from(simd, columns[3]);

        let mut depths = f32x8::splat(simd, best_depth);
        let mut indices_a = u32x8::splat(simd, 0);
        for &index in a.indices {
            let hitbox = a.hitboxes[index as usize];
            let dx = x - hitbox.center[0];
            let dy = y - hitbox.center[1];
            let dz = z - hitbox.center[2];
            let depth = radius + hitbox.radius - (dx * dx + dy * dy + dz * dz).sqrt();
            let is_deeper = depth.simd_gt(depths);
            depths = is_deeper.select(depth, depths);
            indices_a = is_deeper.select(u32x8::splat(simd, index), indices_a);
        }
        let max_depth = depths.reduce_max();
        if max_depth > best_depth {
            let lane = depths.simd_eq(max_depth).to_bitmask().trailing_zeros() as usize;
            best_hitboxes = Some([indices_a[lane], indices_b[lane]]);
            best_depth = depths[lane];
        }
    }
    Some(HitboxOverlap { hitboxes: best_hitboxes?, depth: best_depth })
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;

    use super::*;

    /// Every instruction set that this machine has.
    fn levels() -> Vec<Level> {
        let best = Level::new();
        let levels = [
            Some(best),
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            best.as_avx2().map(Simd::level),
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            best.as_sse4_2().map(Simd::level),
            Some(Level::baseline()),
        ];
        levels.into_iter().flatten().collect()
    }

    /// Tries every pair of hitboxes, one at a time and with no culling.
    fn reference(a: &[Sphere], b: &[Sphere], skin: f32) -> Option<HitboxOverlap> {
        let mut best: Option<HitboxOverlap> = None;
        for (index_b, hitbox_b) in (0..).zip(b) {
            for (index_a, hitbox_a) in (0..).zip(a) {
                let distance = Vec3::from(hitbox_b.center).distance(hitbox_a.center.into());
                let depth = hitbox_b.radius + hitbox_a.radius - distance;
                if depth > best.map_or(-skin, |best| best.depth) {
                    best = Some(HitboxOverlap { hitboxes: [index_a, index_b], depth });
                }
            }
        }
        best
    }

    /// Up to 27 hitboxes, whose coordinates and radii are multiples of `spacing`. A wide spacing gives many ties.
    fn random_hitboxes(rng: &mut Rng, origin: Vec3, spacing: f32) -> Vec<Sphere> {
        let count = rng.usize(1..28);
        let mut random = |max: f32| (rng.f32() * max / spacing).ceil() * spacing;
        let mut hitbox = || {
            let offset = Vec3::new(random(40.0), random(40.0), random(40.0)) - 20.0;
            Sphere::new(origin + offset, random(20.0))
        };
        (0..count).map(|_| hitbox()).collect()
    }

    fn placed(origin: Vec3, hitboxes: &[Sphere]) -> PlacedShape<'_> {
        let extents = hitboxes.iter().map(|hitbox| origin.distance(hitbox.center.into()) + hitbox.radius);
        PlacedShape { bounding_sphere: Sphere::new(origin, extents.fold(0.0, f32::max)), hitboxes }
    }

    #[test]
    fn every_instruction_set_finds_what_trying_every_pair_finds() {
        for level in levels() {
            let mut search = HitboxSearch { level, ..HitboxSearch::default() };
            let mut rng = Rng::with_seed(11);
            let mut found = 0;
            for case in 0..2000 {
                let spacing = [0.001, 10.0][case % 2];
                let origin_b = Vec3::X * 10.0 * f32::from(rng.u8(..12));
                let a = random_hitboxes(&mut rng, Vec3::ZERO, spacing);
                let b = random_hitboxes(&mut rng, origin_b, spacing);
                let skin = 0.1 + 5.0 * rng.f32();
                let fast = search.deepest(placed(Vec3::ZERO, &a), placed(origin_b, &b), skin);
                assert_eq!(fast, reference(&a, &b, skin), "case {case} on {level:?}");
                found += usize::from(fast.is_some());
            }
            assert!((500..1800).contains(&found), "{found} overlaps: the cases should both hit and miss");
        }
    }
}
