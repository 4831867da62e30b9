//! The traversal of a fan: rays that leave one point in similar directions, with a ray in each lane.
//!
//! One test of a node against the frustum around all the rays drops most of its children. Each child that is left is
//! tested against the vectors of rays that reached the node.

use std::hint::select_unpredictable;

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, u32x8};
use kcol_core::lanes::count;
use kcol_core::{LANES, Vec3A};

use crate::cast::{LARGE_STACK, MIN_STEP, ROUNDING};
use crate::{Bvh, Child, Node, PACKET_LEN};

/// The most vectors of rays in a fan.
pub const FAN_VECTORS: usize = PACKET_LEN / LANES;

/// A vector's test against a box pays if this many rays meet the box. Fewer do where boxes are smaller than the gaps
/// between rays.
const MIN_RAYS_PER_TEST: usize = 2;

/// A fan is abandoned once it has made this many more tests than have paid.
const FREE_TESTS: usize = 100;

/// Rays from one point, prepared for slab tests.
pub struct Fan<S: Simd> {
    /// By axis, what is subtracted from a box's low plane and from its high one: the origin, padded for rounding.
    origins: [[f32; 2]; 3],
    /// By vector and axis.
    inv_dirs: [[f32x8<S>; 3]; FAN_VECTORS],
    /// A bit for each vector that is in use.
    vectors: u8,
    /// By axis, for a box's low plane and its high one.
    frustum: [[FrustumSide; 2]; 3],
}

/// One side of a box that grows from the origin and holds every ray. Where it passes a plane, the fan either enters or
/// leaves that plane's slab. The bias for the other case is infinite.
#[derive(Clone, Copy, Default)]
struct FrustumSide {
    inv_dir: f32,
    entry_bias: f32,
    exit_bias: f32,
}

impl FrustumSide {
    #[inline(always)]
    fn new(origin: f32, step: f32, meets_low_planes: bool) -> Self {
        let inv_dir = step.abs().max(MIN_STEP).recip().copysign(step);
        let bias = -origin * inv_dir;
        if (inv_dir > 0.0) == meets_low_planes {
            Self { inv_dir, entry_bias: bias, exit_bias: f32::INFINITY }
        } else {
            Self { inv_dir, entry_bias: f32::NEG_INFINITY, exit_bias: bias }
        }
    }
}

impl<S: Simd> Fan<S> {
    /// Takes from 1 to [`FAN_VECTORS`] vectors of steps, as x, y, z and a column that is ignored.
    #[inline(always)]
    pub fn new(simd: S, origin: Vec3A, steps: &[[f32x8<S>; 4]]) -> Self {
        let one = f32x8::splat(simd, 1.0);
        let mut fan = Self {
            origins: Default::default(),
            inv_dirs: [[one; 3]; FAN_VECTORS],
            vectors: ((1u32 << steps.len()) - 1) as u8,
            frustum: Default::default(),
        };
        for axis in 0..3 {
            let mut least = steps[0][axis];
            let mut greatest = least;
            for (step, inv_dir) in steps.iter().zip(&mut fan.inv_dirs) {
                inv_dir[axis] = (one / step[axis].abs().max(MIN_STEP)).copysign(step[axis]);
                least = least.min(step[axis]);
                greatest = greatest.max(step[axis]);
            }
            let least = least.reduce_min();
            let greatest = greatest.reduce_max();
            let padding = (origin[axis].abs() + greatest.max(-least)) * ROUNDING + MIN_STEP;
            let [ahead, behind] = [origin[axis] + padding, origin[axis] - padding];
            fan.origins[axis] = [ahead, behind];
            fan.frustum[axis] = [FrustumSide::new(ahead, greatest, true), FrustumSide::new(behind, least, false)];
        }
        fan
    }

    /// The children that the frustum meets, and the fractions at which it enters them.
    #[inline(always)]
    fn clip_frustum(&self, simd: S, node: &Node) -> (u8, [f32; LANES]) {
        let mut enters = f32x8::splat(simd, 0.0);
        let mut leaves = f32x8::splat(simd, 1.0);
        for (&planes, side) in node.planes.as_flattened().iter().zip(self.frustum.as_flattened()) {
            let planes = f32x8::simd_from(simd, planes);
            enters = enters.max(planes.mul_add(side.inv_dir, side.entry_bias));
            leaves = leaves.min(planes.mul_add(side.inv_dir, side.exit_bias));
        }
        // An unused lane's infinite planes give NaNs.
        let is_unused = u32x8::simd_from(simd, node.children).simd_eq(Child::UNUSED.0);
        ((enters.simd_le(leaves) & !is_unused).to_bitmask() as u8, enters.into())
    }

    /// Those of `vectors` in which some ray meets one child before its limit, and how many rays do.
    #[inline(always)]
    fn clip_rays(&self, node: &Node, lane: usize, mut vectors: u8, limits: &[f32x8<S>; FAN_VECTORS]) -> (u8, usize) {
        let simd = limits[0].simd;
        let mut offsets = [[limits[0]; 2]; 3];
        for (axis, offsets) in offsets.iter_mut().enumerate() {
            offsets[0] = f32x8::splat(simd, node.planes[axis][0][lane]) - self.origins[axis][0];
            offsets[1] = f32x8::splat(simd, node.planes[axis][1][lane]) - self.origins[axis][1];
        }
        let mut met = 0;
        let mut rays = 0;
        while vectors != 0 {
            let vector = vectors.trailing_zeros() as usize;
            let mut enters = f32x8::splat(simd, 0.0);
            let mut leaves = limits[vector];
            for ([low, high], inv_dir) in offsets.into_iter().zip(self.inv_dirs[vector]) {
                enters = enters.max((low * inv_dir).min(high * inv_dir));
                leaves = leaves.min((low * inv_dir).max(high * inv_dir));
            }
            let count = count(enters.simd_le(leaves));
            met |= u8::from(count != 0) << vector;
            rays += count;
            vectors &= vectors - 1;
        }
        (met, rays)
    }
}

impl Bvh {
    /// Visits each prism with each vector in which some ray meets the prism's box before its limit, roughly the nearest
    /// first. `visit` takes the prism and the vector's index, and may lower that vector's limits.
    ///
    /// Stops short and returns false if the rays share so few boxes that they are faster apart.
    #[inline(always)]
    pub fn cast_fan<S: Simd>(
        &self,
        simd: S,
        fan: &Fan<S>,
        limits: &mut [f32x8<S>; FAN_VECTORS],
        mut visit: impl FnMut(u32, usize, &mut f32x8<S>),
    ) -> bool {
        // Each entry is a node, and the vectors that reached it.
        let mut stack = [(Child::ROOT, 0); LARGE_STACK];
        stack[0].1 = fan.vectors;
        let mut len = 1;
        let mut tests = 0;
        let mut rays_met = 0;
        while len > 0 {
            if tests > FREE_TESTS + rays_met / MIN_RAYS_PER_TEST {
                return false;
            }
            len -= 1;
            let (parent, vectors) = stack[len];
            let node = &self.nodes[parent.as_node()];
            let (mut lanes, enters) = fan.clip_frustum(simd, node);
            let mut nearest = None;
            let mut least = f32::INFINITY;
            while lanes != 0 {
                let lane = lanes.trailing_zeros() as usize;
                lanes &= lanes - 1;
                let child = Child(node.children[lane]);
                let (mut met, rays) = fan.clip_rays(node, lane, vectors, limits);
                tests += vectors.count_ones() as usize;
                rays_met += rays;
                if child.is_prism() {
                    while met != 0 {
                        let vector = met.trailing_zeros() as usize;
                        visit(child.as_prism(), vector, &mut limits[vector]);
                        met &= met - 1;
                    }
                } else {
                    let is_nearest = (met != 0) & (enters[lane] < least);
                    nearest = select_unpredictable(is_nearest, Some(len), nearest);
                    least = select_unpredictable(is_nearest, enters[lane], least);
                    stack[len] = (child, met);
                    len += usize::from(met != 0);
                }
            }
            if let Some(nearest) = nearest {
                stack.swap(nearest, len - 1);
            }
        }
        true
    }
}
