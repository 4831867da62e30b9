//! Spheres that travel together, such as a kart's: laid across the lanes, with bounds for one look-up.

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, f32x4, f32x8, u32x8};
use kcol_math::{Column, LANES, Pairs, Sphere, Vec3A, each_lane};

use crate::gather::{eight, padded};
use crate::rules::for_rule;
use crate::{Rule, Rules, Spheres, Store, V3, gather};

/// The order of eight consecutive spheres in a vector of [`Members`]. Plain loads give it with the fewest shuffles.
pub(crate) const ORDER: [u32; LANES] = [0, 2, 4, 6, 1, 3, 5, 7];

/// Eight members of a group.
#[derive(Clone, Copy, Debug, Default)]
#[repr(align(32))]
pub(crate) struct Members {
    pub center: V3<[f32; LANES]>,
    pub previous: V3<[f32; LANES]>,
    pub radius: [f32; LANES],
    /// The number of the first sphere.
    pub first: u32,
    /// A bit for each lane that is no repeat. A group's last vector ends at its last member, and so may overlap another.
    pub lanes: u8,
}

/// What is known of one group as a whole.
#[derive(Clone, Copy, Debug, Default)]
pub struct Group {
    /// The corners of the box around the members' centres.
    pub min: Vec3A,
    /// See `min`.
    pub max: Vec3A,
    /// The largest reach of a member.
    pub reach: f32,
    /// The reach of a point with the longest step, which every member has at least.
    least_reach: f32,
}

/// Consecutive groups of equal size.
#[derive(Clone, Debug, Default)]
pub struct Groups {
    /// The vectors of members in each group.
    pub(crate) vectors: usize,
    pub(crate) len: usize,
    pub(crate) members: Column<Members>,
    pub(crate) groups: Column<Group>,
    bounds: Column<Sphere>,
    /// Pairs of a vector of members and a prism whose plane one of them reaches.
    pub(crate) reached: Pairs,
}

impl Groups {
    /// Each group, with the sphere around its members' reach that is centred among them. That sphere is invalid if a
    /// member is, and may be if one is very large or far.
    #[inline(always)]
    pub fn all(&mut self) -> (&[Group], &mut [Sphere]) {
        (self.groups.first(self.len), &mut self.bounds.at_least(self.len)[..self.len])
    }
}

impl<K: Rules> Store<K> {
    /// Takes each `size` spheres as a group, and lays them out in `groups`. There are none left over.
    pub fn group(&self, spheres: Spheres<'_>, size: usize, groups: &mut Groups) {
        dispatch!(self.level, simd => for_rule!(spheres.rule, rule => {
            self.group_with(simd, Spheres { rule, ..spheres }, size, groups);
        }));
    }

    /// Short passes, rather than one long one, let the processor work on several groups at once.
    #[inline(always)]
    fn group_with<S: Simd>(&self, simd: S, batch: Spheres<'_>, size: usize, groups: &mut Groups) {
        let (len, vectors) = (batch.len() / size, size.div_ceil(LANES));
        (groups.vectors, groups.len) = (vectors, len);
        let (order, repeats) = (u32x8::simd_from(simd, ORDER), (vectors * LANES - size) as u32);
        let last_lanes =
            if size < LANES { order.simd_lt(size as u32) } else { order.simd_ge(repeats) }.to_bitmask() as u8;
        let members = &mut groups.members.at_least(len * vectors)[..len * vectors];
        let (summaries, bounds) = (&mut groups.groups.at_least(len)[..len], groups.bounds.at_least(len));
        let (rules, rule) = (self.rules, batch.rule.map(drop));
        let mut previous =
            if let Rule::Moving(previous) = batch.rule { Some(previous.chunks_exact(size)) } else { None };
        let layouts = members.chunks_exact_mut(vectors).zip(summaries.iter_mut());
        for ((first, spheres), (members, group)) in
            (0..).step_by(size).zip(batch.spheres.chunks_exact(size)).zip(layouts)
        {
            let previous = previous.as_mut().map(|all| all.next().expect("each sphere has a previous centre"));
            let mut extent = Extent::new(simd);
            if size < LANES {
                extent.add(&padded(spheres), previous.map(padded).as_ref(), &mut members[0]);
                members[0].first = first;
            } else {
                for (vector, members) in members.iter_mut().enumerate() {
                    let start = (vector * LANES).min(size - LANES);
                    extent.add(eight(spheres, start), previous.map(|previous| eight(previous, start)), members);
                    (members.first, members.lanes) = (first + start as u32, u8::MAX);
                }
            }
            members[vectors - 1].lanes = last_lanes;
            *group = extent.finish(&rules, rule);
        }
        for ((group, members), bound) in summaries.iter().zip(members.chunks_exact(vectors)).zip(bounds) {
            *bound = self.bounding_sphere(simd, group, members);
        }
    }

    #[inline(always)]
    fn bounding_sphere<S: Simd>(&self, simd: S, group: &Group, members: &[Members]) -> Sphere {
        let middle = group.min * 0.5 + group.max * 0.5;
        // As bits, a NaN is larger than any distance, so it is not lost.
        let mut radius = u32x8::splat(simd, group.reach.to_bits());
        for members in members {
            let (center, own) = (gather::loaded(simd, members.center), f32x8::simd_from(simd, members.radius));
            let reach = self.rules.reach(own, Rule::Still).max(group.least_reach);
            radius = radius.max(((center - gather::splat(simd, middle.into())).length() + reach).to_bits());
        }
        let radius = f32::from_bits(radius.reduce_max());
        Sphere::new(middle, if middle.abs().max_element() + radius <= Sphere::LIMIT / 2.0 { radius } else { f32::NAN })
    }
}

/// What a group's members cover, with two spheres to each vector.
struct Extent<S: Simd> {
    min: f32x8<S>,
    max: f32x8<S>,
    /// These two are bits, among which infinity, NaN and negative numbers are all very large.
    radius: u32x8<S>,
    step: u32x8<S>,
}

impl<S: Simd> Extent<S> {
    #[inline(always)]
    fn new(simd: S) -> Self {
        let (min, max) = (f32x8::splat(simd, f32::INFINITY), f32x8::splat(simd, f32::NEG_INFINITY));
        Self { min, max, radius: u32x8::splat(simd, 0), step: u32x8::splat(simd, 0) }
    }

    /// Covers eight more spheres, and lays them out in `members`.
    #[inline(always)]
    fn add(&mut self, spheres: &[Sphere; LANES], previous: Option<&[[f32; 3]; LANES]>, members: &mut Members) {
        let simd = self.min.simd;
        let pairs: &[[f32; LANES]; 4] = bytemuck::cast_ref(spheres);
        let rows @ [a, b, c, d] = each_lane!(@ row, f32x8::simd_from(simd, pairs[row]), 0 1 2 3);
        self.min = self.min.min(a.min(b).min(c.min(d)));
        self.max = self.max.max(a.max(b).max(c.max(d)));
        if let Some(previous) = previous {
            let points = gather::consecutive(previous);
            let before = gather::rows(simd, each_lane!(lane => points[ORDER[lane] as usize]));
            let [a, b, c, d] = each_lane!(@ row, (rows[row] - before[row]).abs().to_bits(), 0 1 2 3);
            self.step = self.step.max(a.max(b).max(c.max(d)));
            let [x, y, z, _] = gather::columns(simd, before);
            members.previous = gather::stored(V3 { x, y, z });
        }
        let [x, y, z, radius] = gather::columns(simd, rows);
        // Adding zero turns -0 into 0.
        self.radius = self.radius.max((radius + 0.0).to_bits());
        (members.center, members.radius) = (gather::stored(V3 { x, y, z }), radius.into());
    }

    #[inline(always)]
    fn finish(&self, rules: &impl Rules, rule: Rule<()>) -> Group {
        let (min, max, step) = (self.min.split(), self.max.split(), self.step.split());
        let [x, y, z, _] = <[u32; 4]>::from(step.0.max(step.1)).map(f32::from_bits);
        let (step, radius) = (V3 { x, y, z }.length(), self.radius.reduce_max());
        let is_valid = (radius <= Sphere::LIMIT.to_bits()) & (step <= Sphere::LIMIT / 2.0);
        let rule = rule.map(|()| step);
        let corner = |row: f32x4<S>| Vec3A::from_vec4(<[f32; 4]>::from(row).into());
        Group {
            min: corner(min.0.min(min.1)),
            max: corner(max.0.max(max.1)),
            reach: if is_valid { rules.reach(f32::from_bits(radius), rule) } else { f32::NAN },
            least_reach: rules.reach(0.0, rule),
        }
    }
}
