//! Transposes between arrays of structures and vectors with a lane for each structure.

use fearless_simd::prelude::*;
use fearless_simd::{f32x4, f32x8};
use kcol_core::{LANES, Sphere, Vec3A, each_lane, each_of_four};

use crate::rule_set::Fields;
use crate::{PackedPrism, V3};

/// The eight items from `start` on.
#[inline(always)]
pub fn eight<T>(items: &[T], start: usize) -> &[T; LANES] {
    items.get(start..start + LANES).and_then(<[T]>::first_chunk).expect("eight items are left")
}

/// The fields of eight prisms.
#[inline(always)]
pub fn prisms<S: Simd>(simd: S, prisms: [&PackedPrism; LANES]) -> Fields<f32x8<S>> {
    each_of_four!(row => transpose(simd, each_lane!(lane => prisms[lane].0[row])))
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
    let [x, y, z, _] = transpose(simd, each_lane!(lane => as_row(points[lane])));
    V3 { x, y, z }
}

/// Eight points in a row, which take fewer loads.
#[inline(always)]
pub fn consecutive<S: Simd>(simd: S, points: &[[f32; 3]; LANES]) -> V3<f32x8<S>> {
    #[cfg(target_arch = "x86_64")]
    if let Some(avx2) = simd.level().as_avx2() {
        return loaded(simd, consecutive_avx2(avx2, bytemuck::cast_ref(points)).into());
    }
    let numbers = points.as_flattened();
    let rows = each_lane!(lane => numbers[3 * lane..].first_chunk().copied().unwrap_or(as_row(&points[lane])));
    let [x, y, z, _] = transpose(simd, rows);
    V3 { x, y, z }
}

#[inline(always)]
fn as_row(&[x, y, z]: &[f32; 3]) -> [f32; 4] {
    // As two halves this is two loads, where four separate numbers take more.
    bytemuck::cast([bytemuck::cast::<_, u64>([x, y]), bytemuck::cast([z, 0.0])])
}

/// One point in every lane.
#[inline(always)]
pub fn splat<S: Simd>(simd: S, [x, y, z]: [f32; 3]) -> V3<f32x8<S>> {
    V3 { x: f32x8::splat(simd, x), y: f32x8::splat(simd, y), z: f32x8::splat(simd, z) }
}

/// One prism in every lane.
#[inline(always)]
pub fn splat_prism<S: Simd>(simd: S, prism: &PackedPrism) -> Fields<f32x8<S>> {
    each_of_four!(row => each_of_four!(column => f32x8::splat(simd, prism.0[row][column])))
}

/// One row in every lane.
#[inline(always)]
pub fn splat_row<S: Simd>(simd: S, [x, y, z, w]: [f32; 4]) -> [f32x8<S>; 4] {
    [f32x8::splat(simd, x), f32x8::splat(simd, y), f32x8::splat(simd, z), f32x8::splat(simd, w)]
}

/// Eight points, as plain arrays that can be kept between passes.
#[inline(always)]
pub fn stored<S: Simd>(V3 { x, y, z }: V3<f32x8<S>>) -> V3<[f32; LANES]> {
    V3 { x: x.into(), y: y.into(), z: z.into() }
}

/// The reverse of [`stored`].
#[inline(always)]
pub fn loaded<S: Simd>(simd: S, V3 { x, y, z }: V3<[f32; LANES]>) -> V3<f32x8<S>> {
    V3 { x: x.simd_into(simd), y: y.simd_into(simd), z: z.simd_into(simd) }
}

/// The four columns of eight rows.
#[inline(always)]
pub fn transpose<S: Simd>(simd: S, eight: [[f32; 4]; LANES]) -> [f32x8<S>; 4] {
    columns(simd, rows(simd, eight))
}

/// The reverse of [`transpose`].
#[inline(always)]
pub fn untranspose<S: Simd>(simd: S, four: [f32x8<S>; 4]) -> [[f32; 4]; LANES] {
    let halves = columns(simd, four);
    each_lane!(lane => if lane < 4 { halves[lane % 4].split().0.into() } else { halves[lane % 4].split().1.into() })
}

/// Eight points that each fill a row.
#[inline(always)]
pub fn vectors<S: Simd>(simd: S, vectors: [&Vec3A; LANES]) -> V3<f32x8<S>> {
    let [x, y, z, _] = transpose(simd, each_lane!(lane => bytemuck::cast(*vectors[lane])));
    V3 { x, y, z }
}

/// Eight rows, two to a vector: the first with the fifth, and so on.
#[inline(always)]
pub fn rows<S: Simd>(simd: S, rows: [[f32; 4]; LANES]) -> [f32x8<S>; 4] {
    let [a, b, c, d, e, f, g, h] = each_lane!(lane => f32x4::simd_from(simd, rows[lane]));
    [a.combine(e), b.combine(f), c.combine(g), d.combine(h)]
}

/// The four columns of some [`rows`].
#[inline(always)]
pub fn columns<S: Simd>(simd: S, [a, b, c, d]: [f32x8<S>; 4]) -> [f32x8<S>; 4] {
    #[cfg(target_arch = "x86_64")]
    if let Some(avx2) = simd.level().as_avx2() {
        let [x, y, z, w] = columns_avx2(avx2, [a.into(), b.into(), c.into(), d.into()]);
        return [x.simd_into(simd), y.simd_into(simd), z.simd_into(simd), w.simd_into(simd)];
    }
    let a = a.split();
    let b = b.split();
    let c = c.split();
    let d = d.split();
    let low = f32x4::load_four_interleaved(simd, [*a.0, *b.0, *c.0, *d.0].as_flattened());
    let high = f32x4::load_four_interleaved(simd, [*a.1, *b.1, *c.1, *d.1].as_flattened());
    [low[0].combine(high[0]), low[1].combine(high[1]), low[2].combine(high[2]), low[3].combine(high[3])]
}

// AVX2 shuffles both halves of a vector at once, which the portable operations cannot ask for.
#[cfg(target_arch = "x86_64")]
fearless_simd::kernel!(
    #[inline(always)]
    fn columns_avx2(avx2: Avx2, rows: [[f32; LANES]; 4]) -> [[f32; LANES]; 4] {
        use std::arch::x86_64::{__m256, _mm256_shuffle_ps, _mm256_unpackhi_ps, _mm256_unpacklo_ps};
        let [a, b, c, d]: [__m256; 4] = bytemuck::cast(rows);
        let xy_ab = _mm256_unpacklo_ps(a, b);
        let zw_ab = _mm256_unpackhi_ps(a, b);
        let xy_cd = _mm256_unpacklo_ps(c, d);
        let zw_cd = _mm256_unpackhi_ps(c, d);
        bytemuck::cast([
            _mm256_shuffle_ps::<0x44>(xy_ab, xy_cd),
            _mm256_shuffle_ps::<0xEE>(xy_ab, xy_cd),
            _mm256_shuffle_ps::<0x44>(zw_ab, zw_cd),
            _mm256_shuffle_ps::<0xEE>(zw_ab, zw_cd),
        ])
    }
);

#[cfg(target_arch = "x86_64")]
fearless_simd::kernel!(
    #[inline(always)]
    fn consecutive_avx2(avx2: Avx2, rows: &[[f32; 4]; 6]) -> [[f32; LANES]; 3] {
        use std::arch::x86_64::{__m128, _mm256_set_m128, _mm256_shuffle_ps};
        let [a, b, c, d, e, f]: [__m128; 6] = bytemuck::cast(*rows);
        // Each half of these three vectors holds four points.
        let xyzx = _mm256_set_m128(d, a);
        let yzxy = _mm256_set_m128(e, b);
        let zxyz = _mm256_set_m128(f, c);
        let first_yz = _mm256_shuffle_ps::<0x49>(xyzx, yzxy);
        let last_xy = _mm256_shuffle_ps::<0x9E>(yzxy, zxyz);
        bytemuck::cast([
            _mm256_shuffle_ps::<0x8C>(xyzx, last_xy),
            _mm256_shuffle_ps::<0xD8>(first_yz, last_xy),
            _mm256_shuffle_ps::<0xCD>(first_yz, zxyz),
        ])
    }
);
