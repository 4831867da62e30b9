//! A group's spheres transposed into lanes, and their bounds.

use fearless_simd::prelude::*;
use fearless_simd::{f32x4, f32x8, mask32x8, u32x8};
use kcol_core::lanes::first_bits;
use kcol_core::lanes::padded;
use kcol_core::{AabbA, LANES, Sphere, Vec3A, each_lane};
use kcol_narrow::transpose::{self, eight};
use kcol_narrow::{ContactMode, Fields, RuleSet, TestResult, V3, map_mode};

use crate::{Mask, Spheres};

/// Members are taken in blocks of this many vectors, which hold a kart. Loops of a fixed length cost less.
pub const BLOCK_VECTORS: usize = 3;
pub const BLOCK_SPHERES: usize = BLOCK_VECTORS * LANES;

/// A group with a number beyond this is answered sphere by sphere, so that no sum here can overflow.
const MAX_COORDINATE: f32 = Sphere::LIMIT / 8.0;

/// Only a group's first block can be short. No load passes the group's last member, so a short block's last vector
/// starts early, with duplicates of the members before it. A block of under eight members ends with duplicates instead.
pub type MemberBlock = [Members; BLOCK_VECTORS];

/// Eight consecutive members of a group.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C, align(32))]
pub struct Members {
    pub center: V3<[f32; LANES]>,
    pub previous: V3<[f32; LANES]>,
    pub radius: [f32; LANES],
    /// A bit for each that is not a duplicate.
    distinct: u32,
    /// The number of the first.
    pub first: u32,
}

impl Members {
    /// Whether any is near a prism's planes.
    #[inline(always)]
    pub fn are_near<S: Simd, K: RuleSet>(&self, prism: &Fields<f32x8<S>>, max_behind: f32x8<S>) -> bool {
        let simd = max_behind.simd;
        K::is_near_planes(prism, transpose::loaded(simd, self.center), self.radius.simd_into(simd), max_behind)
            .to_bitmask() as u32
            & self.distinct
            != 0
    }

    /// The exact test against a prism that is in every lane. No duplicate touches it.
    #[inline(always)]
    pub fn collide<S: Simd, K: RuleSet>(
        &self,
        rules: K,
        prism: &Fields<f32x8<S>>,
        mode: ContactMode<()>,
        is_one_way: bool,
        faces_first: bool,
    ) -> TestResult<f32x8<S>> {
        let simd = prism[0][0].simd;
        let mode = map_mode!(mode, () => transpose::loaded(simd, self.previous));
        let center = transpose::loaded(simd, self.center);
        let radius = self.radius.simd_into(simd);
        let mut result = rules.test(prism, center, radius, mode, faces_first);
        result.touches &= mask32x8::from_bitmask(simd, self.distinct.into());
        if is_one_way {
            std::hint::cold_path();
            result.touches &= !result.passing;
        }
        result
    }
}

/// Valid spheres that share a look-up.
#[derive(Clone, Copy)]
pub struct Group<'a> {
    /// The members.
    pub blocks: &'a [MemberBlock],
    /// With a bound on the length of the longest step.
    pub mode: ContactMode<f32>,
    /// The types that they meet.
    pub mask: Mask,
    /// The box around the members' centres.
    pub centers: AabbA,
    /// The smallest radius.
    pub min_radius: f32,
    /// The largest radius.
    pub max_radius: f32,
}

/// What the members cover so far, with two spheres to a vector.
struct Extent<S: Simd> {
    min: f32x8<S>,
    max: f32x8<S>,
    /// The sum of all their numbers, which keeps the NaN that `min` and `max` may lose.
    sum: f32x8<S>,
    /// A bound on the length of the longest step. It is held as bits, among which a NaN is larger than any length.
    max_step: u32x8<S>,
}

impl<'a> Group<'a> {
    /// A placeholder with no members.
    pub const EMPTY: Self = Self {
        blocks: &[],
        mode: ContactMode::Still,
        mask: Mask::NONE,
        centers: AabbA { min: Vec3A::ZERO, max: Vec3A::ZERO },
        min_radius: 0.0,
        max_radius: 0.0,
    };

    /// Transposes the spheres into just enough `blocks`. The result is `None` if one of them is invalid, or nearly so.
    ///
    /// The members are numbered from `first`.
    #[inline(always)]
    pub fn load<S: Simd>(simd: S, batch: &Spheres<'_>, first: usize, blocks: &'a mut [MemberBlock]) -> Option<Self> {
        let count = blocks.len();
        debug_assert_eq!(count, batch.len().div_ceil(BLOCK_SPHERES));
        let zero = f32x8::splat(simd, 0.0);
        let mut extent =
            Extent { min: zero + f32::INFINITY, max: zero - f32::INFINITY, sum: zero, max_step: zero.to_bits() };
        let real_len = batch.len();
        let mut spheres = batch.spheres;
        let mut previous = if let ContactMode::Moving(previous) = batch.mode { Some(previous) } else { None };
        let padding;
        if real_len < LANES {
            padding = pad(spheres, previous);
            spheres = &padding.0;
            previous = padding.1.as_ref().map(|previous| &previous[..]);
        }
        let previous = previous.map(|previous| &previous[..spheres.len()]);
        let mut block_start = 0;
        let mut block_len = real_len - (count - 1) * BLOCK_SPHERES;
        for block in &mut *blocks {
            let last_offset = block_len.saturating_sub(LANES);
            // Written out for each vector, since the compiler does not unroll a loop this long.
            let starts = each_lane!(@ vector, {
                let members = &mut block[vector];
                let offset = (vector * LANES).min(last_offset);
                let start = block_start + offset;
                members.first = (first + start) as u32;
                members.distinct = (u32::from(first_bits(block_len)) << (vector * LANES - offset)) & 0xFF;
                extent.add_spheres(eight(spheres, start), members);
                start
            }, 0 1 2);
            block_start += block_len;
            block_len = BLOCK_SPHERES;
            if let Some(previous) = previous {
                each_lane!(@ vector, extent.add_steps(eight(previous, starts[vector]), &mut block[vector]), 0 1 2);
            }
        }

        let (min_low, min_high) = extent.min.split();
        let (max_low, max_high) = extent.max.split();
        let min = min_low.min(min_high);
        let max = max_low.max(max_high);
        let max_step = f32::from_bits(extent.max_step.reduce_max());
        let lowest = f32x4::simd_from(simd, [-MAX_COORDINATE, -MAX_COORDINATE, -MAX_COORDINATE, 0.0]);
        let is_in_range = (min.simd_ge(lowest) & max.simd_le(MAX_COORDINATE)).all_true();
        (is_in_range && extent.sum.simd_eq(extent.sum).all_true() && max_step <= MAX_COORDINATE).then_some(Self {
            blocks,
            mode: map_mode!(batch.mode, _ => max_step),
            mask: batch.mask,
            centers: AabbA { min: xyz(min), max: xyz(max) },
            min_radius: min[3],
            max_radius: max[3],
        })
    }

    /// How far behind a face a member can be and touch it.
    #[inline(always)]
    pub fn max_behind(&self, rules: impl RuleSet) -> f32 {
        rules.plane_margins(self.max_radius, self.mode)[1]
    }

    /// The middle of the box around the members' centres.
    #[inline(always)]
    pub fn center(&self) -> Vec3A {
        self.centers.center()
    }

    /// The radius of the smallest sphere around the members that has that centre.
    #[inline(always)]
    pub fn radius<S: Simd>(&self, simd: S) -> f32 {
        let center = transpose::splat(simd, self.center().into());
        let mut radius = f32x8::splat(simd, 0.0);
        for block in self.blocks {
            for members in block {
                let distance = (transpose::loaded(simd, members.center) - center).length();
                radius = radius.max(distance + f32x8::simd_from(simd, members.radius));
            }
        }
        radius.reduce_max()
    }
}

/// Repeats the last member to make a vector. If this were inlined, its indices would be worked out for every group.
#[cold]
#[inline(never)]
fn pad(spheres: &[Sphere], previous: Option<&[[f32; 3]]>) -> ([Sphere; LANES], Option<[[f32; 3]; LANES]>) {
    (padded(spheres), previous.map(padded))
}

#[inline(always)]
fn xyz<S: Simd>(row: f32x4<S>) -> Vec3A {
    Vec3A::from_vec4(<[f32; 4]>::from(row).into())
}

impl<S: Simd> Extent<S> {
    /// Covers eight more spheres, and transposes them into `members`.
    #[inline(always)]
    fn add_spheres(&mut self, spheres: &[Sphere; LANES], members: &mut Members) {
        let simd = self.min.simd;
        let rows @ [a, b, c, d] = transpose::rows(simd, each_lane!(lane => bytemuck::cast(spheres[lane])));
        self.min = self.min.min(a.min(b).min(c.min(d)));
        self.max = self.max.max(a.max(b).max(c.max(d)));
        self.sum += (a + b) + (c + d);
        let [x, y, z, radius] = transpose::columns(simd, rows);
        members.center = transpose::stored(V3 { x, y, z });
        members.radius = radius.into();
    }

    /// Likewise for their previous centres.
    #[inline(always)]
    fn add_steps(&mut self, previous: &[[f32; 3]; LANES], members: &mut Members) {
        let simd = self.min.simd;
        let previous = transpose::consecutive(simd, previous);
        self.max_step = self.max_step.max((transpose::loaded(simd, members.center) - previous).l1_norm().to_bits());
        members.previous = transpose::stored(previous);
    }
}
