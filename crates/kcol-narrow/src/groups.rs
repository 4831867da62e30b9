//! Spheres that travel together, such as a kart's: laid across the lanes, with bounds for one look-up.

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, f32x8, mask32x8};
use kcol_math::{Aabb, Column, LANES, Sphere, Vec3};

use crate::gather::{self, each_lane};
use crate::stages::first_lanes;
use crate::{Real, Rule, Rules, Spheres, Store, V3};

/// Eight members of a group. A lane with no valid member has a NaN radius.
#[derive(Clone, Copy, Debug, Default)]
#[repr(align(32))]
pub(crate) struct Members {
    center: [[f32; LANES]; 3],
    radius: [f32; LANES],
    reach: [f32; LANES],
}

impl Members {
    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S) -> (V3<f32x8<S>>, f32x8<S>) {
        let [x, y, z] = self.center;
        (V3 { x: x.simd_into(simd), y: y.simd_into(simd), z: z.simd_into(simd) }, self.radius.simd_into(simd))
    }
}

/// What is known of one group as a whole.
#[derive(Clone, Copy, Debug, Default)]
pub struct Group {
    /// The largest reach of a member.
    pub reach: f32,
    pub(crate) behind: f32,
}

/// Consecutive groups of equal size, but for the last.
#[derive(Clone, Debug, Default)]
pub struct Groups {
    size: usize,
    members: Column<Members>,
    groups: Vec<Group>,
    /// For each group, the box around its valid members, as [`Rules::boxed`] has them. It is empty if there are none.
    pub boxes: Vec<Aabb>,
    /// For each group, the sphere around its members' reach, centred in its box.
    pub bounds: Vec<Sphere>,
}

impl Groups {
    /// The spheres in a full group.
    #[inline(always)]
    pub fn size(&self) -> usize {
        self.size
    }

    /// One group.
    #[inline(always)]
    pub fn get(&self, group: usize) -> Group {
        self.groups[group]
    }

    #[inline(always)]
    pub(crate) fn padded_size(&self) -> usize {
        self.size.next_multiple_of(LANES)
    }

    #[inline(always)]
    pub(crate) fn members(&self, group: usize) -> &[Members] {
        let vectors = self.size.div_ceil(LANES);
        &self.members.first((group + 1) * vectors)[group * vectors..]
    }
}

impl<K: Rules> Store<K> {
    /// Takes each `size` spheres as a group, and lays them out in `groups`.
    pub fn group(&self, spheres: Spheres<'_>, size: usize, groups: &mut Groups) {
        dispatch!(self.level, simd => self.group_with(simd, spheres, size, groups));
    }

    #[inline(always)]
    fn group_with<S: Simd>(&self, simd: S, batch: Spheres<'_>, size: usize, groups: &mut Groups) {
        let (count, vectors) = (batch.len().div_ceil(size), size.div_ceil(LANES));
        groups.size = size;
        groups.groups.clear();
        groups.boxes.clear();
        groups.bounds.clear();
        let all_members = &mut groups.members.at_least(count * vectors)[..count * vectors];
        for (first, members) in (0..).step_by(size).zip(all_members.chunks_exact_mut(vectors)) {
            let end = batch.len().min(first + size);
            let mut extent = Extent::new(simd);
            for (at, lanes) in (first..).step_by(LANES).zip(members.iter_mut()) {
                let (center, radius, rule) = load(simd, batch, at);
                let valid = is_valid(center, radius, rule) & first_lanes(simd, end.saturating_sub(at));
                let radius = valid.select(radius, radius.constant(f32::NAN));
                let reach = valid.select(self.rules.reach(center, radius, rule), radius);
                extent.cover(center, valid.select(K::boxed(reach), radius), reach);
                let center = [center.x.into(), center.y.into(), center.z.into()];
                *lanes = Members { center, radius: radius.into(), reach: reach.into() };
            }
            let (around, reach) = extent.finish();
            groups.groups.push(Group { reach, behind: self.rules.behind(reach, batch.rule.map(drop)) });
            groups.boxes.push(around);
            groups.bounds.push(bounding_sphere(simd, around.center(), members));
        }
    }
}

type Loaded<S> = (V3<f32x8<S>>, f32x8<S>, Rule<V3<f32x8<S>>>);

/// The eight spheres from `at` on. Past the end of the batch, the last one repeats.
#[inline(always)]
fn load<S: Simd>(simd: S, batch: Spheres<'_>, at: usize) -> Loaded<S> {
    #[inline(always)]
    fn eight<T>(items: &[T], at: usize) -> [&T; LANES] {
        each_lane!(lane => &items[(at + lane).min(items.len() - 1)])
    }
    let (center, radius) = match batch.spheres.get(at..at + LANES) {
        Some(spheres) => gather::spheres(simd, each_lane!(lane => &spheres[lane])),
        None => gather::spheres(simd, eight(batch.spheres, at)),
    };
    let rule = match batch.rule {
        Rule::Still => Rule::Still,
        Rule::Overlap => Rule::Overlap,
        Rule::Moving(previous) => Rule::Moving(match previous.get(at..at + LANES) {
            Some(points) => gather::points(simd, each_lane!(lane => &points[lane])),
            None => gather::points(simd, eight(previous, at)),
        }),
    };
    (center, radius, rule)
}

/// [`Spheres::get`]'s test, for each lane.
#[inline(always)]
fn is_valid<S: Simd>(center: V3<f32x8<S>>, radius: f32x8<S>, rule: Rule<V3<f32x8<S>>>) -> mask32x8<S> {
    #[inline(always)]
    fn within_limit<S: Simd>(V3 { x, y, z }: V3<f32x8<S>>) -> mask32x8<S> {
        x.abs().simd_le(Sphere::LIMIT) & y.abs().simd_le(Sphere::LIMIT) & z.abs().simd_le(Sphere::LIMIT)
    }
    let valid = within_limit(center) & radius.simd_ge(0.0) & radius.simd_le(Sphere::LIMIT);
    if let Rule::Moving(previous) = rule { valid & within_limit(previous) } else { valid }
}

/// A box and a reach that grow to cover spheres, lane by lane. A NaN leaves them as they are.
struct Extent<S: Simd> {
    min: V3<f32x8<S>>,
    max: V3<f32x8<S>>,
    reach: f32x8<S>,
}

impl<S: Simd> Extent<S> {
    #[inline(always)]
    fn new(simd: S) -> Self {
        let (min, max) = (gather::splat(simd, [f32::INFINITY; 3]), gather::splat(simd, [f32::NEG_INFINITY; 3]));
        Self { min, max, reach: f32x8::splat(simd, 0.0) }
    }

    #[inline(always)]
    fn cover(&mut self, V3 { x, y, z }: V3<f32x8<S>>, radius: f32x8<S>, reach: f32x8<S>) {
        let Self { min, max, .. } = *self;
        self.min = [(x - radius).at_most(min.x), (y - radius).at_most(min.y), (z - radius).at_most(min.z)].into();
        self.max = [(x + radius).at_least(max.x), (y + radius).at_least(max.y), (z + radius).at_least(max.z)].into();
        self.reach = reach.at_least(self.reach);
    }

    #[inline(always)]
    fn finish(self) -> (Aabb, f32) {
        let min = Vec3::new(self.min.x.reduce_min(), self.min.y.reduce_min(), self.min.z.reduce_min());
        let max = Vec3::new(self.max.x.reduce_max(), self.max.y.reduce_max(), self.max.z.reduce_max());
        (Aabb { min, max }, self.reach.reduce_max())
    }
}

#[inline(always)]
fn bounding_sphere<S: Simd>(simd: S, middle: Vec3, members: &[Members]) -> Sphere {
    let mut radius = f32x8::splat(simd, 0.0);
    for lanes in members {
        let offset = lanes.load(simd).0 - gather::splat(simd, middle.into());
        radius = (offset.length() + f32x8::simd_from(simd, lanes.reach)).at_least(radius);
    }
    Sphere::new(middle, radius.reduce_max())
}
