//! Query boxes for the gather stage, computed eight spheres at a time.

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, f32x8, mask32x8, u32x8};
use kcol_bvh::BoxPacket;
use kcol_core::lanes::window;
use kcol_core::{LANES, Sphere, each_lane};
use kcol_narrow::{ContactMode, PrismStore, RuleSet, V3, map_mode, transpose};

use super::Spheres;
use crate::Query;

/// A sphere in each lane, and their mode.
pub struct SphereLanes<S: Simd> {
    /// The centres.
    pub center: V3<f32x8<S>>,
    /// The radii.
    pub radius: f32x8<S>,
    /// The mode, with the previous centres.
    pub mode: ContactMode<V3<f32x8<S>>>,
}

impl<S: Simd> SphereLanes<S> {
    /// The spheres from `at` on. Where fewer than eight are left, the last one repeats.
    #[inline(always)]
    pub fn new(simd: S, batch: Spheres<'_>, at: usize) -> Self {
        let mut spare = None;
        let spheres = first_eight(&batch.spheres[at..], &mut spare);
        let (center, radius) = transpose::spheres(simd, each_lane!(lane => &spheres[lane]));
        let mode =
            map_mode!(batch.mode, previous => transpose::consecutive(simd, first_eight(&previous[at..], &mut None)));
        Self { center, radius, mode }
    }

    /// One query in every lane. Its numbers are loaded one by one, since a wider load would stall on a query that was
    /// just written.
    #[inline(always)]
    pub fn splat(simd: S, query: &Query) -> Self {
        Self {
            center: transpose::splat(simd, query.sphere.center),
            radius: f32x8::splat(simd, query.sphere.radius),
            mode: map_mode!(query.mode, previous => transpose::splat(simd, previous)),
        }
    }

    /// The mode, with a bound on the length of the first lane's step. The true length would wait for a square root.
    #[inline(always)]
    pub fn step_bound(&self) -> ContactMode<f32> {
        map_mode!(self.mode, previous => (self.center - previous).l1_norm()[0])
    }

    /// [`ContactMode::is_valid_for`], in lanes. It compares bits, among which infinity, NaN and negative radii
    /// are all very large.
    #[inline(always)]
    pub fn is_valid(&self) -> mask32x8<S> {
        #[inline(always)]
        fn largest_bits<S: Simd>(V3 { x, y, z }: V3<f32x8<S>>) -> u32x8<S> {
            x.abs().to_bits().max(y.abs().to_bits()).max(z.abs().to_bits())
        }
        // Adding zero turns -0 into 0.
        let now = largest_bits(self.center).max((self.radius + 0.0).to_bits());
        let largest = if let ContactMode::Moving(previous) = self.mode { now.max(largest_bits(previous)) } else { now };
        largest.simd_le(Sphere::LIMIT.to_bits())
    }
}

/// The first eight items. Where there are fewer, they are padded in `spare`.
#[inline(always)]
pub fn first_eight<'a, T: Copy>(items: &'a [T], spare: &'a mut Option<[T; LANES]>) -> &'a [T; LANES] {
    items.first_chunk().unwrap_or_else(|| spare.insert(kcol_core::lanes::padded(items)))
}

/// The box to search for each sphere of one packet. It is empty unless the sphere is valid and `wanted`.
pub fn query_boxes<K: RuleSet>(store: &PrismStore<K>, batch: Spheres<'_>, wanted: u64, boxes: &mut BoxPacket) {
    boxes.len = batch.len();
    dispatch!(store.level, simd => for at in (0..batch.len()).step_by(LANES) {
        let spheres = SphereLanes::new(simd, batch, at);
        let radius = store.rules.cull_radius(spheres.radius, spheres.mode.step_to(spheres.center));
        let is_valid = spheres.is_valid() & mask32x8::from_bitmask(simd, wanted >> at & 0xFF);
        for ([low, high], center) in boxes.planes.iter_mut().zip(<[_; 3]>::from(spheres.center)) {
            *window(low, at) = is_valid.select(center - radius, f32x8::splat(simd, f32::INFINITY)).into();
            *window(high, at) = is_valid.select(center + radius, f32x8::splat(simd, f32::NEG_INFINITY)).into();
        }
    });
}
