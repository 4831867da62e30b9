//! The first stage: the space that each sphere can reach, for a look-up to search.

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, f32x8, mask32x8, u32x8};
use kcol_math::lanes::window;
use kcol_math::{Boxes, LANES, Sphere, each_lane};

use crate::rules::map_rule;
use crate::{ContactMode, Real, Rules, Spheres, Store, V3, gather};

/// Eight consecutive spheres, and their rule.
pub(crate) struct Loaded<S: Simd> {
    pub center: V3<f32x8<S>>,
    pub radius: f32x8<S>,
    pub rule: ContactMode<V3<f32x8<S>>>,
}

impl<S: Simd> Loaded<S> {
    /// The spheres from `at` on. Where fewer than eight are left, the last one repeats.
    #[inline(always)]
    pub fn new(simd: S, batch: Spheres<'_>, at: usize) -> Self {
        let mut spare = None;
        let spheres = first_eight(&batch.spheres[at..], &mut spare);
        let (center, radius) = gather::spheres(simd, each_lane!(lane => &spheres[lane]));
        let rule = map_rule!(batch.rule, previous => {
            let [x, y, z, _] = gather::transpose(simd, gather::consecutive(first_eight(&previous[at..], &mut None)));
            V3 { x, y, z }
        });
        Self { center, radius, rule }
    }

    /// [`Spheres::get`]'s test. It compares bits, among which infinity, NaN and negative radii are all very large.
    #[inline(always)]
    pub fn is_valid(&self) -> mask32x8<S> {
        #[inline(always)]
        fn largest_bits<S: Simd>(V3 { x, y, z }: V3<f32x8<S>>) -> u32x8<S> {
            x.abs().to_bits().max(y.abs().to_bits()).max(z.abs().to_bits())
        }
        // Adding zero turns -0 into 0.
        let now = largest_bits(self.center).max((self.radius + 0.0).to_bits());
        let largest = if let ContactMode::Moving(previous) = self.rule { now.max(largest_bits(previous)) } else { now };
        largest.simd_le(Sphere::LIMIT.to_bits())
    }
}

/// The first eight items. Where there are fewer, they are padded in `spare`.
#[inline(always)]
fn first_eight<'a, T: Copy>(items: &'a [T], spare: &'a mut Option<[T; LANES]>) -> &'a [T; LANES] {
    items.first_chunk().unwrap_or_else(|| spare.insert(gather::padded(items)))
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
            let spheres = Loaded::new(simd, batch, at);
            let (reach, is_valid) =
                (self.rules.reach(spheres.radius, spheres.rule.step_to(spheres.center)), spheres.is_valid());
            for ([low, high], middle) in boxes.planes.iter_mut().zip(<[_; 3]>::from(spheres.center)) {
                *window(low, at) = is_valid.select(middle - reach, reach.constant(f32::INFINITY)).into();
                *window(high, at) = is_valid.select(middle + reach, reach.constant(f32::NEG_INFINITY)).into();
            }
        }
    }
}
