//! The boxes along a ray, the nearest first.
//!
//! A long, slanting ray crosses many columns and meets few boxes. So it takes a BVH of an index's boxes instead, which
//! is built when the first ray needs it.

use fearless_simd::{Level, dispatch};
use kcol_bvh::{Bvh, PACKET_LEN, Pairs, RebuildScratch, Segment, SegmentPacket, TraversalScratch};
use kcol_core::lanes::set_bits;
use kcol_core::{AabbA, LANES, Vec3A, scratch};

use crate::Proxy;
use crate::block::Block;

/// Bounds the rounding of the slab test and of the caller's exact test, as a fraction of the lengths involved.
const ROUNDING: f32 = 1e-6;
/// A capsule's cast stops a little short of touching.
const RADIUS_PADDING: f32 = 1.001;
/// Clamps 1/direction, so that the slab test never computes 0 * inf.
const MIN_COMPONENT: f32 = 1e-30;
/// Stand in for no length, and for an infinite one. Lesser numbers would lead to subnormal ones, which are slow.
const MIN_LENGTH: f32 = 1e-20;
const MAX_LENGTH: f32 = 1e30;

/// A sphere that moves in a straight line. Its radius may be 0.
#[derive(Clone, Copy, Debug)]
pub struct Ray {
    from: Vec3A,
    direction: Vec3A,
    inv_direction: Vec3A,
    radius: f32,
    /// How far it goes. A visit shortens it, or makes this negative to stop it.
    pub length: f32,
}

impl Ray {
    /// A ray that meets nothing.
    pub const STOPPED: Self =
        Self { from: Vec3A::ZERO, direction: Vec3A::X, inv_direction: Vec3A::ONE, radius: 0.0, length: -1.0 };

    /// `from` and `radius` are finite, and `direction` is a unit vector. The length may be infinite.
    #[inline]
    pub fn new(from: Vec3A, direction: Vec3A, radius: f32, length: f32) -> Self {
        let inv_direction = direction.abs().max(Vec3A::splat(MIN_COMPONENT)).recip().copysign(direction);
        Self { from, direction, inv_direction, radius, length }
    }

    /// A distance that is never after the sphere first touches a box, if it may do so.
    #[inline(always)]
    pub(crate) fn entry(&self, bounds: AabbA) -> Option<f32> {
        let offsets = [bounds.min - self.from, bounds.max - self.from];
        let lengths = (offsets[0].abs().max(offsets[1].abs()) + self.from.abs()).element_sum();
        let padding = RADIUS_PADDING * self.radius + ROUNDING * lengths;
        let [low, high] = [offsets[0] - padding, offsets[1] + padding].map(|offset| offset * self.inv_direction);
        let enters = low.min(high).max(Vec3A::ZERO).max_element();
        ((enters <= low.max(high).min_element().min(self.length)) & !bounds.is_empty()).then_some(enters)
    }

    /// Visits those of up to [`LANES`] boxes that it meets, the nearest first. `visit` returns its new length.
    #[inline(always)]
    pub(crate) fn visit_in_order<'a>(
        &mut self,
        boxes: impl Iterator<Item = (u32, &'a Proxy)>,
        visit: &mut dyn FnMut(u32) -> f32,
    ) {
        let mut met = [(0.0, 0); LANES];
        let mut count = 0;
        for (slot, proxy) in boxes {
            let entry = self.entry(proxy.bounds());
            met[count] = (entry.unwrap_or_default(), slot);
            count += usize::from(entry.is_some());
        }
        met[..count].sort_unstable_by_key(|(entry, _)| entry.to_bits());
        for &(entry, slot) in &met[..count] {
            if entry > self.length {
                return;
            }
            self.length = self.length.min(visit(slot));
        }
    }
}

/// A BVH of the fat boxes of an index.
#[derive(Debug, Default)]
pub struct Tree {
    bvh: Bvh,
    bounds: AabbA,
    scratch: RebuildScratch,
}

impl Tree {
    pub fn build(&mut self, blocks: &[Block]) {
        self.bvh.rebuild(blocks.iter().flat_map(Block::starting_boxes), &mut self.scratch);
        self.bounds = self.bvh.bounds().into();
    }

    /// As [`Ray::visit_in_order`], for the slots that `proxy_in` gives a box for. Their order is only roughly by distance.
    #[inline(always)]
    pub fn cast<'a>(
        &self,
        level: Level,
        ray: &mut Ray,
        proxy_in: impl Fn(u32) -> Option<&'a Proxy>,
        visit: &mut dyn FnMut(u32) -> f32,
    ) {
        if ray.entry(self.bounds).is_none() {
            return;
        }
        let (segment, length) = self.segment_of(ray);
        dispatch!(level, simd => self.bvh.cast(simd, &segment, |slots, lanes| {
            let slots = set_bits(lanes.into()).map(|lane| slots[lane % LANES]);
            ray.visit_in_order(slots.filter_map(|slot| Some((slot, proxy_in(slot)?))), visit);
            (ray.length / length).min(1.0)
        }));
    }

    /// A bit for each of up to [`PACKET_LEN`] rays that may meet a box. They share a traversal, which has no branches.
    pub fn sift(&self, level: Level, rays: &[Ray]) -> u64 {
        let (scratch, pairs) = &mut *scratch!((TraversalScratch, Pairs));
        let mut packet = SegmentPacket { segments: [Segment::NOWHERE; PACKET_LEN], len: rays.len() };
        for (segment, ray) in packet.segments.iter_mut().zip(rays) {
            *segment = std::hint::select_unpredictable(ray.length >= 0.0, self.segment_of(ray).0, Segment::NOWHERE);
        }
        pairs.clear();
        if !self.bvh.cast_packet(level, &packet, scratch, pairs) {
            return u64::MAX;
        }
        pairs.queries().iter().fold(0, |met, ray| met | 1 << ray)
    }

    /// The part of a ray that matters, and its length. Margins for rounding grow with that, so it ends past every box.
    #[inline(always)]
    fn segment_of(&self, ray: &Ray) -> (Segment, f32) {
        let farthest = (self.bounds.min - ray.from).abs().max((self.bounds.max - ray.from).abs()).element_sum();
        let length = ray.length.min(farthest + 2.0 * ray.radius).clamp(MIN_LENGTH, MAX_LENGTH);
        (Segment::with_step(ray.from, ray.direction * length, ray.radius + ROUNDING * length), length)
    }
}
