//! Turning eight rows of numbers into vectors with a lane for each row.

use fearless_simd::prelude::*;
use fearless_simd::{f32x4, f32x8};
use kcol_math::{LANES, Sphere, each_lane};

use crate::rules::Fields;
use crate::{Record, V3};

/// The fields of eight prisms.
#[inline(always)]
pub fn prisms<S: Simd>(simd: S, records: [&Record; LANES]) -> Fields<f32x8<S>> {
    [
        transpose(simd, each_lane!(lane => records[lane].0[0])),
        transpose(simd, each_lane!(lane => records[lane].0[1])),
        transpose(simd, each_lane!(lane => records[lane].0[2])),
        transpose(simd, each_lane!(lane => records[lane].0[3])),
    ]
}

/// The centres and radii of eight spheres.
#[inline(always)]
pub fn spheres<S: Simd>(simd: S, spheres: [&Sphere; LANES]) -> (V3<f32x8<S>>, f32x8<S>) {
    let [x, y, z, radius] = transpose(simd, each_lane!(lane => *bytemuck::cast_ref(spheres[lane])));
    (V3 { x, y, z }, radius)
}

/// Eight points.
#[inline(always)]
pub fn points<S: Simd>(simd: S, points: [&[f32; 3]; LANES]) -> V3<f32x8<S>> {
    // Two overlapping pairs are two loads, where three numbers and a filler take more.
    #[inline(always)]
    fn padded(point: &[f32; 3]) -> [f32; 4] {
        let pair = |pair: &[f32]| bytemuck::pod_read_unaligned::<f64>(bytemuck::cast_slice(pair));
        bytemuck::cast([pair(&point[..2]), pair(&point[1..])])
    }
    let [x, y, _, z] = transpose(simd, each_lane!(lane => padded(points[lane])));
    V3 { x, y, z }
}

/// One point in every lane.
#[inline(always)]
pub fn splat<S: Simd>(simd: S, [x, y, z]: [f32; 3]) -> V3<f32x8<S>> {
    V3 { x: f32x8::splat(simd, x), y: f32x8::splat(simd, y), z: f32x8::splat(simd, z) }
}

#[inline(always)]
fn transpose<S: Simd>(simd: S, rows: [[f32; 4]; LANES]) -> [f32x8<S>; 4] {
    #[cfg(target_arch = "x86_64")]
    if let Some(avx2) = simd.level().as_avx2() {
        let [x, y, z, w] = transpose_avx2(avx2, rows);
        return [x.simd_into(simd), y.simd_into(simd), z.simd_into(simd), w.simd_into(simd)];
    }
    let low = f32x4::load_four_interleaved(simd, rows[..4].as_flattened());
    let high = f32x4::load_four_interleaved(simd, rows[4..].as_flattened());
    [low[0].combine(high[0]), low[1].combine(high[1]), low[2].combine(high[2]), low[3].combine(high[3])]
}

// AVX2 shuffles both halves of a vector at once, which the portable operations cannot ask for.
#[cfg(target_arch = "x86_64")]
fearless_simd::kernel!(
    #[inline(always)]
    fn transpose_avx2(avx2: Avx2, rows: [[f32; 4]; LANES]) -> [[f32; LANES]; 4] {
        use std::arch::x86_64::{__m128, _mm256_set_m128, _mm256_shuffle_ps, _mm256_unpackhi_ps, _mm256_unpacklo_ps};
        let rows: [__m128; LANES] = bytemuck::cast(rows);
        let (a, b) = (_mm256_set_m128(rows[4], rows[0]), _mm256_set_m128(rows[5], rows[1]));
        let (c, d) = (_mm256_set_m128(rows[6], rows[2]), _mm256_set_m128(rows[7], rows[3]));
        let (xy_ab, zw_ab) = (_mm256_unpacklo_ps(a, b), _mm256_unpackhi_ps(a, b));
        let (xy_cd, zw_cd) = (_mm256_unpacklo_ps(c, d), _mm256_unpackhi_ps(c, d));
        bytemuck::cast([
            _mm256_shuffle_ps::<0x44>(xy_ab, xy_cd),
            _mm256_shuffle_ps::<0xEE>(xy_ab, xy_cd),
            _mm256_shuffle_ps::<0x44>(zw_ab, zw_cd),
            _mm256_shuffle_ps::<0xEE>(zw_ab, zw_cd),
        ])
    }
);
