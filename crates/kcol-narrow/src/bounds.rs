//! The first stage: the space that each sphere can reach, for a look-up to search.

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, f32x8, mask32x8, u32x8};
use kcol_math::lanes::{first_lanes, window};
use kcol_math::{Boxes, LANES, Sphere, each_lane};

use crate::{Real, Rule, Rules, Spheres, Store, V3, gather};

/// Eight spheres. A lane with no valid sphere is at the origin, and its radius and reach are minus infinity.
pub(crate) struct Loaded<S: Simd> {
    pub center: V3<f32x8<S>>,
    pub radius: f32x8<S>,
    pub reach: f32x8<S>,
    pub is_valid: mask32x8<S>,
}

impl<K: Rules> Store<K> {
    /// The box around the reach of each of up to [`Boxes::MOST`] spheres. An invalid sphere's is empty.
    pub fn boxes(&self, spheres: Spheres<'_>, boxes: &mut Boxes) {
        dispatch!(self.level, simd => self.boxes_with(simd, spheres, boxes));
    }

    #[inline(always)]
    fn boxes_with<S: Simd>(&self, simd: S, batch: Spheres<'_>, boxes: &mut Boxes) {
        boxes.len = batch.len();
        for at in (0..batch.len()).step_by(LANES) {
            let Loaded { center, reach, .. } = self.load(simd, batch, at, batch.len() - at);
            for ([low, high], middle) in boxes.planes.iter_mut().zip(<[_; 3]>::from(center)) {
                (*window(low, at), *window(high, at)) = ((middle - reach).into(), (middle + reach).into());
            }
        }
    }

    /// Up to eight of the `count` spheres from `at` on.
    #[inline(always)]
    pub(crate) fn load<S: Simd>(&self, simd: S, batch: Spheres<'_>, at: usize, count: usize) -> Loaded<S> {
        let mut spare = None;
        let spheres = eight(batch.spheres, at, &mut spare);
        let (center, radius) = gather::spheres(simd, each_lane!(lane => &spheres[lane]));
        // Adding zero turns -0 into 0, so that only a negative radius has its top bit set.
        let mut largest = largest_bits(center).max((radius + 0.0).to_bits());
        let rule = match batch.rule {
            Rule::Still => Rule::Still,
            Rule::Overlap => Rule::Overlap,
            Rule::Moving(previous) => {
                let previous = gather::consecutive_points(simd, eight(previous, at, &mut None));
                largest = largest.max(largest_bits(previous));
                Rule::Moving(previous)
            }
        };
        let is_valid = largest.simd_le(Sphere::LIMIT.to_bits()) & first_lanes(simd, count);
        let nothing = radius.constant(f32::NEG_INFINITY);
        Loaded {
            reach: is_valid.select(self.rules.reach(center, radius, rule), nothing),
            center: V3::select(is_valid, center, gather::splat(simd, [0.0; 3])),
            radius: is_valid.select(radius, nothing),
            is_valid,
        }
    }
}

/// The eight items from `at` on. Where fewer are left, they are copied to `spare` with the last one repeated.
#[inline(always)]
fn eight<'a, T: Copy>(items: &'a [T], at: usize, spare: &'a mut Option<[T; LANES]>) -> &'a [T; LANES] {
    let rest = &items[at.min(items.len() - 1)..];
    match rest.first_chunk() {
        Some(eight) => eight,
        None => spare.insert(each_lane!(lane => rest[lane.min(rest.len() - 1)])),
    }
}

/// The bits of the largest magnitude. As bits, infinity and NaN are larger than any number.
#[inline(always)]
fn largest_bits<S: Simd>(V3 { x, y, z }: V3<f32x8<S>>) -> u32x8<S> {
    x.abs().to_bits().max(y.abs().to_bits()).max(z.abs().to_bits())
}
