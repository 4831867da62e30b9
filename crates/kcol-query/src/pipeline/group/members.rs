//! A group's spheres transposed into lanes, and their bounds.

use fearless_simd::prelude::*;
use fearless_simd::{f32x4, f32x8, u32x8};
use kcol_math::lanes::first_lanes;
use kcol_math::{AabbA, LANES, PaddedBuf, Sphere, Vec3A, each_lane};
use kcol_narrow::transpose::{self, eight, padded};
use kcol_narrow::{ContactMode, V3, map_mode};

use crate::Mask;
use crate::query::UniformBatch;

/// A group with a number beyond this is answered sphere by sphere, so that no sum here can overflow.
const MAX_COORDINATE: f32 = Sphere::LIMIT / 8.0;

/// Eight consecutive members of a group.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C, align(32))]
pub struct Members {
    pub center: V3<[f32; LANES]>,
    pub previous: V3<[f32; LANES]>,
    pub radius: [f32; LANES],
    pub contact_counts: [u32; LANES],
    /// The index of the first within the group.
    pub first: u32,
}

/// Valid spheres that share a look-up.
pub struct Group<'a> {
    /// If the spheres do not fill whole vectors, the first vector ends with duplicates.
    pub members: &'a mut [Members],
    len: usize,
    /// With a bound on the length of the longest step.
    pub mode: ContactMode<f32>,
    pub mask: Mask,
    /// The box around the members' centres.
    pub centers: AabbA,
    pub max_radius: f32,
}

/// What the members cover so far, with two spheres to a vector.
struct Extent<S: Simd> {
    min: f32x8<S>,
    max: f32x8<S>,
    /// The sum of all their numbers, which keeps the NaN that `min` and `max` may lose.
    sum: f32x8<S>,
    max_step: f32x8<S>,
}

impl<'a> Group<'a> {
    /// Transposes the spheres into `storage`. The result is `None` if one of them is invalid, or nearly so.
    #[inline(always)]
    pub fn load<S: Simd>(simd: S, batch: UniformBatch<'_>, storage: &'a mut PaddedBuf<Members>) -> Option<Self> {
        let spheres = batch.spheres.spheres;
        let previous = if let ContactMode::Moving(previous) = batch.spheres.mode { Some(previous) } else { None };
        let vectors = spheres.len().div_ceil(LANES);
        let members = &mut storage.ensure_len(vectors)[..vectors];
        let zero = f32x8::splat(simd, 0.0);
        let mut extent = Extent { min: zero + f32::INFINITY, max: zero - f32::INFINITY, sum: zero, max_step: zero };

        let mut padding = None;
        let (whole_spheres, whole_previous) = if spheres.len() < LANES {
            let (spheres, previous) = padding.insert((padded(spheres), previous.map(padded)));
            (&spheres[..], previous.as_ref().map(|previous| &previous[..]))
        } else {
            (spheres, previous)
        };
        let duplicates = vectors * LANES - whole_spheres.len();
        for (vector, members) in members.iter_mut().enumerate() {
            let first = (vector * LANES).saturating_sub(duplicates);
            members.first = first as u32;
            extent.add(eight(whole_spheres, first), whole_previous.map(|previous| eight(previous, first)), members);
        }

        let (min, max) = (extent.min.split(), extent.max.split());
        let (min, max) = (min.0.min(min.1), max.0.max(max.1));
        let max_step = extent.max_step.reduce_max();
        let is_in_range = (min
            .simd_ge(f32x4::simd_from(simd, [-MAX_COORDINATE, -MAX_COORDINATE, -MAX_COORDINATE, 0.0]))
            & max.simd_le(MAX_COORDINATE))
        .all_true();
        let corner = |row: f32x4<S>| Vec3A::from_vec4(<[f32; 4]>::from(row).into());
        (is_in_range & extent.sum.simd_eq(extent.sum).all_true() & (max_step <= MAX_COORDINATE)).then(|| Self {
            members,
            len: spheres.len(),
            mode: map_mode!(batch.spheres.mode, _ => max_step),
            mask: batch.mask,
            centers: AabbA { min: corner(min), max: corner(max) },
            max_radius: max[3],
        })
    }

    /// The middle of the box around the members' centres.
    #[inline(always)]
    pub fn center(&self) -> Vec3A {
        self.centers.min * 0.5 + self.centers.max * 0.5
    }

    /// The radius of the smallest sphere around the members that has that centre.
    #[inline(always)]
    pub fn radius<S: Simd>(&self, simd: S) -> f32 {
        let center = transpose::splat(simd, self.center().into());
        let mut radius = f32x8::splat(simd, 0.0);
        for members in &*self.members {
            let distance = (transpose::loaded(simd, members.center) - center).length();
            radius = radius.max(distance + f32x8::simd_from(simd, members.radius));
        }
        radius.reduce_max()
    }

    /// Gives the duplicate lanes a centre that touches nothing. The bounds cannot be asked for after this.
    #[inline(always)]
    pub fn disable_duplicates<S: Simd>(&mut self, simd: S) {
        let x = &mut self.members[0].center.x;
        let is_real = first_lanes(simd, (self.len - 1) % LANES + 1);
        *x = is_real.select(f32x8::simd_from(simd, *x), f32x8::splat(simd, f32::NAN)).into();
    }
}

impl<S: Simd> Extent<S> {
    /// Covers eight more spheres, and transposes them into `members`.
    #[inline(always)]
    fn add(&mut self, spheres: &[Sphere; LANES], previous: Option<&[[f32; 3]; LANES]>, members: &mut Members) {
        let simd = self.min.simd;
        let rows @ [a, b, c, d] = transpose::rows(simd, each_lane!(lane => bytemuck::cast(spheres[lane])));
        self.min = self.min.min(a.min(b).min(c.min(d)));
        self.max = self.max.max(a.max(b).max(c.max(d)));
        self.sum += (a + b) + (c + d);
        let [x, y, z, radius] = transpose::columns(simd, rows);
        let center = V3 { x, y, z };
        if let Some(previous) = previous {
            let [x, y, z, _] = transpose::transpose(simd, transpose::consecutive(previous));
            members.previous = transpose::stored(V3 { x, y, z });
            let step = (center - V3 { x, y, z }).l1_norm();
            self.max_step = self.max_step.max(step);
            self.sum += step;
        }
        members.center = transpose::stored(center);
        members.radius = radius.into();
        members.contact_counts = u32x8::splat(simd, 0).into();
    }
}
