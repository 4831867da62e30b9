//! The prisms whose boxes are near another box, the nearest first.

use arrayvec::ArrayVec;
use fearless_simd::prelude::*;
use fearless_simd::{f32x8, u32x8};
use kcol_core::lanes::{lane_numbers, least_lane};
use kcol_core::{Aabb, LANES, each_axis};

use crate::binary::MAX_DEPTH;
use crate::cast::ROUNDING;
use crate::{Bvh, Child, Node};

/// For each child of each node, a bit for each type of prism under it.
#[derive(Clone, Debug)]
pub struct NodeTypes(Vec<[u32; LANES]>);

impl Bvh {
    /// Collects the bits that `type_of` gives each prism.
    pub fn node_types(&self, type_of: impl Fn(u32) -> u32) -> NodeTypes {
        let mut types = vec![[0; LANES]; self.nodes.len()];
        for (index, node) in self.nodes.iter().enumerate().rev() {
            for (lane, child) in node.used() {
                types[index][lane] = if child.is_prism() {
                    type_of(child.as_prism())
                } else {
                    types[child.as_node()].iter().fold(0, |all, own| all | own)
                };
            }
        }
        NodeTypes(types)
    }

    /// Visits, at least once, every prism whose box is within a limit of `bounds`, or only those of some `wanted` types.
    /// They come a vector at a time, with a bit for each lane that counts.
    ///
    /// The limit starts as `limit`, and `visit` returns the new one.
    #[inline(always)]
    pub fn nearest<S: Simd>(
        &self,
        simd: S,
        bounds: Aabb,
        wanted: Option<(&NodeTypes, u32)>,
        mut limit: f32,
        mut visit: impl FnMut(&[u32; LANES], u8) -> f32,
    ) {
        // A child that has been visited, or is not wanted, has a distance that is within no limit.
        let done = f32x8::splat(simd, f32::NAN);
        let mut parents = ArrayVec::<_, { MAX_DEPTH + 1 }>::new();
        let mut index = Child::ROOT.as_node();
        loop {
            let mut node = &self.nodes[index];
            let is_unwanted = match wanted {
                Some((types, wanted)) => (u32x8::simd_from(simd, types.0[index]) & wanted).simd_eq(0),
                None => u32x8::simd_from(simd, node.children).simd_eq(Child::UNUSED.0),
            };
            let mut distances_sq = is_unwanted.select(done, node.distances_sq(simd, bounds));
            index = loop {
                let is_near = distances_sq.simd_le(limit * limit * (1.0 + ROUNDING) + f32::MIN_POSITIVE);
                if !is_near.any_true() {
                    let Some(parent) = parents.pop() else { return };
                    (distances_sq, node) = parent;
                    continue;
                }
                let lane = least_lane(distances_sq, is_near);
                let child = Child(node.children[lane]);
                if !child.is_prism() {
                    parents.push((lane_numbers(simd).simd_eq(lane as u32).select(done, distances_sq), node));
                    break child.as_node();
                }
                let (is_prism, prisms) = Child::prisms_among(u32x8::simd_from(simd, node.children));
                let lanes = is_near & is_prism;
                limit = visit(&lanes.select(prisms, u32x8::splat(simd, 0)).into(), lanes.to_bitmask() as u8);
                distances_sq = is_prism.select(done, distances_sq);
            };
        }
    }
}

impl Node {
    /// The square of the distance from a box to each child's.
    #[inline(always)]
    fn distances_sq<S: Simd>(&self, simd: S, bounds: Aabb) -> f32x8<S> {
        let [x, y, z] = each_axis!(axis => {
            let [low, high] = self.planes[axis];
            let above = f32x8::simd_from(simd, low) - bounds.max[axis];
            above.max(f32x8::splat(simd, bounds.min[axis]) - f32x8::simd_from(simd, high)).max(0.0)
        });
        x * x + y * y + z * z
    }
}
