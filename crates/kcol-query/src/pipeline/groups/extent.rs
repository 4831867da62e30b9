use fearless_simd::prelude::*;
use fearless_simd::{f32x4, f32x8, u32x8};
use kcol_math::{AabbA, LANES, Sphere, Vec3A, each_lane, each_of_four};

use super::{Group, Members, ORDER};
use kcol_narrow::{ContactMode, RuleSet, V3, transpose};

/// What a group's members cover, with two spheres to each vector.
pub(super) struct Extent<S: Simd> {
    min: f32x8<S>,
    max: f32x8<S>,
    /// These two are held as bits, among which infinity, NaN and negative numbers are all very large.
    radius: u32x8<S>,
    step: u32x8<S>,
}

impl<S: Simd> Extent<S> {
    #[inline(always)]
    pub fn new(simd: S) -> Self {
        let min = f32x8::splat(simd, f32::INFINITY);
        let max = f32x8::splat(simd, f32::NEG_INFINITY);
        Self { min, max, radius: u32x8::splat(simd, 0), step: u32x8::splat(simd, 0) }
    }

    /// Covers eight more spheres, and lays them out in `members`.
    #[inline(always)]
    pub fn add(&mut self, spheres: &[Sphere; LANES], previous: Option<&[[f32; 3]; LANES]>, members: &mut Members) {
        let simd = self.min.simd;
        let pairs: &[[f32; LANES]; 4] = bytemuck::cast_ref(spheres);
        let rows @ [a, b, c, d] = each_of_four!(row => f32x8::simd_from(simd, pairs[row]));
        self.min = self.min.min(a.min(b).min(c.min(d)));
        self.max = self.max.max(a.max(b).max(c.max(d)));
        if let Some(previous) = previous {
            let points = transpose::consecutive(previous);
            let before = transpose::rows(simd, each_lane!(lane => points[ORDER[lane] as usize]));
            let [a, b, c, d] = each_of_four!(row => (rows[row] - before[row]).abs().to_bits());
            self.step = self.step.max(a.max(b).max(c.max(d)));
            let [x, y, z, _] = transpose::columns(simd, before);
            members.previous = transpose::stored(V3 { x, y, z });
        }
        let [x, y, z, radius] = transpose::columns(simd, rows);
        // Adding zero turns -0 into 0.
        self.radius = self.radius.max((radius + 0.0).to_bits());
        members.center = transpose::stored(V3 { x, y, z });
        members.radius = radius.into();
    }

    #[inline(always)]
    pub fn finish(&self, rules: &impl RuleSet, mode: ContactMode<()>) -> Group {
        let min = self.min.split();
        let max = self.max.split();
        let step = self.step.split();
        let [x, y, z, _] = <[u32; 4]>::from(step.0.max(step.1)).map(f32::from_bits);
        let step = V3 { x, y, z }.length();
        let radius = self.radius.reduce_max();
        let is_valid = (radius <= Sphere::LIMIT.to_bits()) & (step <= Sphere::LIMIT / 2.0);
        let mode = mode.map(|()| step);
        let corner = |row: f32x4<S>| Vec3A::from_vec4(<[f32; 4]>::from(row).into());
        Group {
            centers: AabbA { min: corner(min.0.min(min.1)), max: corner(max.0.max(max.1)) },
            max_cull_radius: if is_valid { rules.cull_radius(f32::from_bits(radius), mode) } else { f32::NAN },
            min_cull_radius: rules.cull_radius(0.0, mode),
        }
    }
}
