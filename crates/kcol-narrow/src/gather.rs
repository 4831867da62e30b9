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
    let [x, y, z, _] = transpose(simd, each_lane!(lane => padded(points[lane])));
    V3 { x, y, z }
}

/// Eight points in a row. Each but the last is loaded whole, along with the next one's x.
#[inline(always)]
pub fn consecutive_points<S: Simd>(simd: S, points: &[[f32; 3]; LANES]) -> V3<f32x8<S>> {
    let numbers = points.as_flattened();
    let rows = each_lane!(lane => numbers[3 * lane..].first_chunk().copied().unwrap_or(padded(&points[lane])));
    let [x, y, z, _] = transpose(simd, rows);
    V3 { x, y, z }
}

#[inline(always)]
fn padded(&[x, y, z]: &[f32; 3]) -> [f32; 4] {
    // As two halves this is two loads, where four separate numbers take more.
    bytemuck::cast([bytemuck::cast::<_, u64>([x, y]), bytemuck::cast([z, 0.0])])
}

/// One point in every lane.
#[inline(always)]
pub fn splat<S: Simd>(simd: S, [x, y, z]: [f32; 3]) -> V3<f32x8<S>> {
    V3 { x: f32x8::splat(simd, x), y: f32x8::splat(simd, y), z: f32x8::splat(simd, z) }
}

/// The four columns of eight rows.
#[inline(always)]
pub fn transpose<S: Simd>(simd: S, rows: [[f32; 4]; LANES]) -> [f32x8<S>; 4] {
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
