//! Spheres that travel together, such as a kart's: laid across the lanes, with bounds for one look-up.

mod collide;
mod extent;

pub(super) use collide::collide_groups;
use extent::Extent;
use fearless_simd::prelude::*;
use fearless_simd::{dispatch, f32x8, u32x8};
use kcol_bvh::Pairs;
use kcol_math::{AabbA, LANES, PaddedBuf, Sphere};
use kcol_narrow::transpose::{self, eight, padded};
use kcol_narrow::{ContactMode, PrismStore, RuleSet, V3, for_each_mode};

use super::Spheres;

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
    /// A bit for each lane that is not a duplicate. A group's last vector ends at its last member, and so may overlap another.
    lanes: u8,
}

/// What is known of one group as a whole.
#[derive(Clone, Copy, Debug, Default)]
pub struct Group {
    /// The box around the members' centres.
    pub centers: AabbA,
    /// The largest cull radius of a member, or NaN if one is invalid.
    pub max_cull_radius: f32,
    /// The cull radius of a point with the longest step, which every member has at least.
    min_cull_radius: f32,
}

/// Consecutive groups of equal size.
#[derive(Clone, Debug, Default)]
pub struct Groups {
    /// The vectors of members in each group.
    vectors: usize,
    len: usize,
    members: PaddedBuf<Members>,
    summaries: PaddedBuf<Group>,
    bounds: PaddedBuf<Sphere>,
    /// Pairs of a vector of members and a prism whose plane is near one of them.
    vector_pairs: Pairs,
}

impl Groups {
    #[inline(always)]
    pub fn summaries(&self) -> &[Group] {
        self.summaries.first(self.len)
    }

    /// For each group, a sphere around its members' cull radii that is centred among them. It is invalid if a member
    /// is, and may be if one is very large or far.
    #[inline(always)]
    pub fn bounding_spheres(&self) -> &[Sphere] {
        self.bounds.first(self.len)
    }

    #[inline(always)]
    pub fn bounding_spheres_mut(&mut self) -> &mut [Sphere] {
        &mut self.bounds.ensure_len(self.len)[..self.len]
    }

    /// Takes each `size` spheres as a group, and transposes them into lanes. There are none left over.
    pub fn load<K: RuleSet>(&mut self, store: &PrismStore<K>, spheres: Spheres<'_>, size: usize) {
        debug_assert!(spheres.len().is_multiple_of(size));
        dispatch!(store.level, simd => for_each_mode!(spheres.mode, mode => {
            load_with(simd, store, Spheres { mode, ..spheres }, size, self);
        }));
    }
}

#[inline(always)]
fn load_with<S: Simd, K: RuleSet>(
    simd: S,
    store: &PrismStore<K>,
    batch: Spheres<'_>,
    size: usize,
    groups: &mut Groups,
) {
    let len = batch.len() / size;
    let vectors = size.div_ceil(LANES);
    groups.vectors = vectors;
    groups.len = len;
    let all_members = &mut groups.members.ensure_len(len * vectors)[..len * vectors];
    let summaries = &mut groups.summaries.ensure_len(len)[..len];
    let rules = store.rules;
    let mut first = 0;
    for (members, group) in all_members.chunks_exact_mut(vectors).zip(&mut *summaries) {
        *group =
            load_members(simd, batch.slice(first..first + size), first, members).finish(&rules, batch.mode.map(drop));
        first += size;
    }
    // A separate pass, so that the latency of one group's centre does not hold up the next group.
    let bounds = groups.bounds.ensure_len(len);
    for ((group, members), bound) in summaries.iter().zip(all_members.chunks_exact(vectors)).zip(bounds) {
        *bound = bounding_sphere(simd, store, group, members);
    }
}

#[inline(always)]
fn bounding_sphere<S: Simd, K: RuleSet>(simd: S, store: &PrismStore<K>, group: &Group, members: &[Members]) -> Sphere {
    let middle = group.centers.min * 0.5 + group.centers.max * 0.5;
    // As bits, a NaN is larger than any distance, so it is not lost.
    let mut radius = u32x8::splat(simd, group.max_cull_radius.to_bits());
    for members in members {
        let center = transpose::loaded(simd, members.center);
        let own = f32x8::simd_from(simd, members.radius);
        let cull_radius = store.rules.cull_radius(own, ContactMode::Still).max(group.min_cull_radius);
        radius = radius.max(((center - transpose::splat(simd, middle.into())).length() + cull_radius).to_bits());
    }
    let radius = f32::from_bits(radius.reduce_max());
    Sphere::new(middle, if middle.abs().max_element() + radius <= Sphere::LIMIT / 2.0 { radius } else { f32::NAN })
}

/// Fills one group's vectors. Its spheres are numbered from `first`.
#[inline(always)]
fn load_members<S: Simd>(
    simd: S,
    Spheres { spheres, mode }: Spheres<'_>,
    first: usize,
    vectors: &mut [Members],
) -> Extent<S> {
    let mut extent = Extent::new(simd);
    let order = u32x8::simd_from(simd, ORDER);
    let previous = if let ContactMode::Moving(previous) = mode { Some(previous) } else { None };
    let Some(last_start) = spheres.len().checked_sub(LANES) else {
        let members = &mut vectors[0];
        extent.add(&padded(spheres), previous.map(padded).as_ref(), members);
        members.first = first as u32;
        members.lanes = order.simd_lt(spheres.len() as u32).to_bitmask() as u8;
        return extent;
    };
    for (vector, members) in vectors.iter_mut().enumerate() {
        let start = last_start.min(vector * LANES);
        extent.add(eight(spheres, start), previous.map(|previous| eight(previous, start)), members);
        members.first = (first + start) as u32;
        members.lanes = u8::MAX;
    }
    let repeats = vectors.len() * LANES - spheres.len();
    vectors[vectors.len() - 1].lanes = order.simd_ge(repeats as u32).to_bitmask() as u8;
    extent
}
