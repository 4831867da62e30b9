//! Spheres that travel together, such as a kart's: laid across the lanes, with bounds for one look-up.

mod extent;
mod spread;

use extent::Extent;
use fearless_simd::prelude::*;
use fearless_simd::{dispatch, f32x8, u32x8};
use kcol_math::{Column, LANES, Pairs, Sphere, Vec3A};

use crate::gather::{eight, padded};
use crate::rules::for_rule;
use crate::{ContactMode, Rules, Spheres, Store, V3, gather};

/// The order of eight consecutive spheres in a vector of [`Members`]. Plain loads give it with the fewest shuffles.
const ORDER: [u32; LANES] = [0, 2, 4, 6, 1, 3, 5, 7];

/// Eight members of a group.
#[derive(Clone, Copy, Debug, Default)]
#[repr(align(32))]
struct Members {
    center: V3<[f32; LANES]>,
    previous: V3<[f32; LANES]>,
    radius: [f32; LANES],
    /// The number of the first sphere.
    first: u32,
    /// A bit for each lane that is no repeat. A group's last vector ends at its last member, and so may overlap another.
    lanes: u8,
}

/// What is known of one group as a whole.
#[derive(Clone, Copy, Debug, Default)]
pub struct Group {
    /// The lowest corner of the box around the members' centres.
    pub min: Vec3A,
    /// Its highest corner.
    pub max: Vec3A,
    /// The largest reach of a member, or NaN if one is invalid.
    pub reach: f32,
    /// The reach of a point with the longest step, which every member has at least.
    least_reach: f32,
}

/// Consecutive groups of equal size.
#[derive(Clone, Debug, Default)]
pub struct Groups {
    /// The vectors of members in each group.
    vectors: usize,
    len: usize,
    members: Column<Members>,
    groups: Column<Group>,
    bounds: Column<Sphere>,
    /// Pairs of a vector of members and a prism whose plane one of them reaches.
    reached: Pairs,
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

    #[inline(always)]
    fn group_with<S: Simd>(&self, simd: S, batch: Spheres<'_>, size: usize, groups: &mut Groups) {
        let (len, vectors) = (batch.len() / size, size.div_ceil(LANES));
        (groups.vectors, groups.len) = (vectors, len);
        let all_members = &mut groups.members.at_least(len * vectors)[..len * vectors];
        let summaries = &mut groups.groups.at_least(len)[..len];
        let (rules, mut first) = (self.rules, 0);
        for (members, group) in all_members.chunks_exact_mut(vectors).zip(&mut *summaries) {
            *group =
                lay_out(simd, batch.slice(first..first + size), first, members).finish(&rules, batch.rule.map(drop));
            first += size;
        }
        // In a pass of its own, where one group's long wait for its middle does not hold up the next.
        let bounds = groups.bounds.at_least(len);
        for ((group, members), bound) in summaries.iter().zip(all_members.chunks_exact(vectors)).zip(bounds) {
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
            let reach = self.rules.reach(own, ContactMode::Still).max(group.least_reach);
            radius = radius.max(((center - gather::splat(simd, middle.into())).length() + reach).to_bits());
        }
        let radius = f32::from_bits(radius.reduce_max());
        Sphere::new(middle, if middle.abs().max_element() + radius <= Sphere::LIMIT / 2.0 { radius } else { f32::NAN })
    }
}

/// Fills one group's vectors. Its spheres are numbered from `first`.
#[inline(always)]
fn lay_out<S: Simd>(
    simd: S,
    Spheres { spheres, rule }: Spheres<'_>,
    first: usize,
    vectors: &mut [Members],
) -> Extent<S> {
    let (mut extent, order) = (Extent::new(simd), u32x8::simd_from(simd, ORDER));
    let previous = if let ContactMode::Moving(previous) = rule { Some(previous) } else { None };
    let Some(last_start) = spheres.len().checked_sub(LANES) else {
        let members = &mut vectors[0];
        extent.add(&padded(spheres), previous.map(padded).as_ref(), members);
        (members.first, members.lanes) = (first as u32, order.simd_lt(spheres.len() as u32).to_bitmask() as u8);
        return extent;
    };
    for (vector, members) in vectors.iter_mut().enumerate() {
        let start = last_start.min(vector * LANES);
        extent.add(eight(spheres, start), previous.map(|previous| eight(previous, start)), members);
        (members.first, members.lanes) = ((first + start) as u32, u8::MAX);
    }
    let repeats = vectors.len() * LANES - spheres.len();
    vectors[vectors.len() - 1].lanes = order.simd_ge(repeats as u32).to_bitmask() as u8;
    extent
}
