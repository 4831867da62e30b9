//! The deepest overlap between two bodies' hitboxes, eight pairs at a time.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x8, u32x8};
use kcol_math::{LANES, Vec3};

use crate::body::Entry;
use kcol_math::Sphere;

/// The buffers of the search.
pub(crate) struct Deepest {
    level: Level,
    /// The numbers of each body's hitboxes that are within the other's reach.
    near: [Vec<u32>; 2],
}

impl Default for Deepest {
    fn default() -> Self {
        Self { level: Level::new(), near: Default::default() }
    }
}

impl Deepest {
    /// The two hitboxes that overlap most, and by how much, unless all are further apart than the bodies' skin.
    ///
    /// A tie goes to `b`'s lowest hitbox, and then to `a`'s.
    #[inline]
    pub fn find(&mut self, a: &Entry, b: &Entry) -> Option<([u32; 2], f32)> {
        let skin = a.skin().max(b.skin());
        let [around_a, around_b] = [a, b].map(|entry| Sphere::new(entry.position, entry.body.shape.reach + skin));
        if !overlap(around_a, Sphere::new(b.position, b.body.shape.reach)) {
            return None;
        }
        let [near_a, near_b] = &mut self.near;
        let (near_a, near_b) = (within(around_b, &a.hitboxes, near_a), within(around_a, &b.hitboxes, near_b));
        dispatch!(self.level, simd => search(simd, (&a.hitboxes, near_a), (&b.hitboxes, near_b), -skin))
    }
}

#[inline(always)]
fn overlap(p: Sphere, q: Sphere) -> bool {
    Vec3::from(p.center).distance_squared(q.center.into()) <= (p.radius + q.radius) * (p.radius + q.radius)
}

/// The numbers of the `hitboxes` that touch `bound`, found without a branch, which could not be predicted.
#[inline(always)]
fn within<'n>(bound: Sphere, hitboxes: &[Sphere], numbers: &'n mut Vec<u32>) -> &'n [u32] {
    numbers.resize(hitboxes.len(), 0);
    let mut count = 0;
    for (number, &hitbox) in (0..).zip(hitboxes) {
        numbers[count] = number;
        count += usize::from(overlap(hitbox, bound));
    }
    &numbers[..count]
}

#[inline(always)]
fn search<S: Simd>(
    simd: S,
    (firsts, near_firsts): (&[Sphere], &[u32]),
    (seconds, near_seconds): (&[Sphere], &[u32]),
    least_depth: f32,
) -> Option<([u32; 2], f32)> {
    let (mut best, mut best_depth) = (None, least_depth);
    for numbers in near_seconds.chunks(LANES) {
        // Spare lanes repeat the last hitbox, and so lose every tie with it.
        let mut columns = [[0.0; LANES]; 4];
        for lane in 0..LANES {
            let Sphere { center: [x, y, z], radius } = seconds[numbers[lane.min(numbers.len() - 1)] as usize];
            [columns[0][lane], columns[1][lane], columns[2][lane], columns[3][lane]] = [x, y, z, radius];
        }
        let (x, y) = (f32x8::simd_from(simd, columns[0]), f32x8::simd_from(simd, columns[1]));
        let (z, radius) = (f32x8::simd_from(simd, columns[2]), f32x8::simd_from(simd, columns[3]));
        let (mut depths, mut partners) = (f32x8::splat(simd, best_depth), u32x8::splat(simd, 0));
        for &number in near_firsts {
            let first = firsts[number as usize];
            let (dx, dy, dz) = (x - first.center[0], y - first.center[1], z - first.center[2]);
            let depth = radius + first.radius - (dx * dx + dy * dy + dz * dz).sqrt();
            let is_deeper = depth.simd_gt(depths);
            depths = is_deeper.select(depth, depths);
            partners = is_deeper.select(u32x8::splat(simd, number), partners);
        }
        let deepest = depths.reduce_max();
        if deepest > best_depth {
            let lane = depths.simd_eq(deepest).to_bitmask().trailing_zeros() as usize;
            (best, best_depth) = (Some([partners[lane], numbers[lane]]), depths[lane]);
        }
    }
    Some((best?, best_depth))
}
