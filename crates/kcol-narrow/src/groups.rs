//! Spheres that travel together, such as a kart's: laid across the lanes, with bounds for one look-up.

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, f32x8};
use kcol_math::{Aabb, Boxes, Column, LANES, Sphere, Vec3};

use crate::bounds::Loaded;
use crate::{Real, Rules, Spheres, Store, V3, gather};

/// Eight members of a group, as in [`Loaded`].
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

/// Up to [`Boxes::MOST`] consecutive groups of equal size, but for the last.
#[derive(Clone, Debug, Default)]
pub struct Groups {
    size: usize,
    members: Column<Members>,
    groups: Column<Group>,
    /// For each group, the box around its valid members, as [`Rules::BOXES_REACH`] says. It is empty if there are none.
    pub boxes: Boxes,
    bounds: Column<Sphere>,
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
        self.groups.first(self.boxes.len)[group]
    }

    /// For each group, the sphere around its members' reach, centred in its box.
    #[inline(always)]
    pub fn bounds(&mut self) -> &mut [Sphere] {
        &mut self.bounds.at_least(self.boxes.len)[..self.boxes.len]
    }

    /// Every group's members, each group starting on a new vector.
    #[inline(always)]
    pub(crate) fn members(&self) -> &[Members] {
        self.members.first(self.boxes.len * self.size.div_ceil(LANES))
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
        (groups.size, groups.boxes.len) = (size, count);
        let all_members = groups.members.at_least(count * vectors);
        let (summaries, bounds) = (groups.groups.at_least(count), groups.bounds.at_least(count));
        for group in 0..count {
            let (first, members) = (group * size, &mut all_members[group * vectors..][..vectors]);
            let (end, mut extent) = (batch.len().min(first + size), Extent::new(simd));
            for (vector, lanes) in members.iter_mut().enumerate() {
                let at = first + vector * LANES;
                let Loaded { center, radius, reach, is_valid } = self.load(simd, batch, at, end.saturating_sub(at));
                let boxed = if K::BOXES_REACH { reach } else { is_valid.select(reach.constant(0.0), reach) };
                extent.cover(center, boxed, reach);
                let center = [center.x.into(), center.y.into(), center.z.into()];
                *lanes = Members { center, radius: radius.into(), reach: reach.into() };
            }
            let (around, reach) = extent.finish();
            summaries[group] = Group { reach, behind: self.rules.behind(reach, batch.rule.map(drop)) };
            groups.boxes.set(group, around);
        }
        // In a pass of its own, where one group's long wait for its box does not hold up the next.
        for (group, bound) in bounds[..count].iter_mut().enumerate() {
            *bound = bounding_sphere(simd, groups.boxes.get(group), &all_members[group * vectors..][..vectors]);
        }
    }
}

/// A box and a reach that grow to cover spheres, lane by lane.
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
fn bounding_sphere<S: Simd>(simd: S, around: Aabb, members: &[Members]) -> Sphere {
    // An empty box has no centre, and a sphere with none is invalid.
    let middle = around.center();
    let mut radius = f32x8::splat(simd, 0.0);
    for lanes in members {
        let offset = lanes.load(simd).0 - gather::splat(simd, middle.into());
        radius = (offset.length() + f32x8::simd_from(simd, lanes.reach)).at_least(radius);
    }
    Sphere::new(middle, radius.reduce_max())
}
