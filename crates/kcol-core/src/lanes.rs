//! What vector code shares: its width, and gathering and packing lanes.

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, i32x8, mask32x8, u32x8};

/// The number of lanes in a vector.
pub const LANES: usize = 8;

/// An array with an item for each lane. It replaces `array::map`, whose closure is not always inlined, and is then
/// compiled without the instruction set that its caller chose.
#[macro_export]
macro_rules! each_lane {
    ($lane:ident => $value:expr) => {
        $crate::each_lane!(@ $lane, $value, 0 1 2 3 4 5 6 7)
    };
    (@ $lane:ident, $value:expr, $($number:literal)*) => {
        [$({ let $lane: usize = $number; $value }),*]
    };
}

/// As [`each_lane`], for the four rows or columns of a packed prism.
#[macro_export]
macro_rules! each_of_four {
    ($index:ident => $value:expr) => {
        $crate::each_lane!(@ $index, $value, 0 1 2 3)
    };
}

/// As [`each_lane`], for the three axes.
#[macro_export]
macro_rules! each_axis {
    ($axis:ident => $value:expr) => {
        $crate::each_lane!(@ $axis, $value, 0 1 2)
    };
}

/// Floats that are whole numbers, as integers.
#[inline(always)]
pub fn whole<S: Simd>(numbers: f32x8<S>) -> [i32; LANES] {
    numbers.to_int::<i32x8<S>>().into()
}

/// Each lane's own number.
#[inline(always)]
pub fn lane_numbers<S: Simd>(simd: S) -> u32x8<S> {
    each_lane!(lane => lane as u32).simd_into(simd)
}

/// The first `count` lanes, or all of them.
#[inline(always)]
pub fn first_lanes<S: Simd>(simd: S, count: usize) -> mask32x8<S> {
    lane_numbers(simd).cast_signed().simd_lt(count.min(LANES) as i32)
}

/// As [`first_lanes`], with a bit for each lane.
#[inline(always)]
pub fn first_bits(count: usize) -> u8 {
    ((1u32 << count.min(LANES)) - 1) as u8
}

/// How many lanes are set.
#[inline(always)]
pub fn count<S: Simd>(lanes: mask32x8<S>) -> usize {
    lanes.to_bitmask().count_ones() as usize
}

/// Of the lanes that are set, one whose value is least but for its last three bits. No such value may be negative.
#[inline(always)]
pub fn least_lane<S: Simd>(values: f32x8<S>, lanes: mask32x8<S>) -> usize {
    // The lane goes in the low bits, so that the minimum also names its lane.
    let numbered = values.bitcast::<i32x8<S>>() & -(LANES as i32) | lane_numbers(values.simd).cast_signed();
    lanes.select(numbered, i32x8::splat(values.simd, i32::MAX)).reduce_min() as usize % LANES
}

/// Visits the lanes that are set and whose bounds are within a limit, the least first. `visit` returns the new limit, and
/// so does this.
#[inline(always)]
pub fn for_each_within<S: Simd>(
    bounds: f32x8<S>,
    mut lanes: mask32x8<S>,
    mut limit: f32,
    mut visit: impl FnMut(usize) -> f32,
) -> f32 {
    loop {
        lanes &= bounds.simd_le(limit);
        if !lanes.any_true() {
            return limit;
        }
        let lane = least_lane(bounds, lanes);
        limit = visit(lane);
        lanes &= !lane_numbers(bounds.simd).simd_eq(lane as u32);
    }
}

/// The numbers of the set bits, from the lowest.
#[inline(always)]
pub fn set_bits(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (bits != 0).then_some(bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        lowest
    })
}

/// The vector's worth of items from `at` on.
#[inline(always)]
pub fn window<T>(items: &mut [T], at: usize) -> &mut [T; LANES] {
    // The narrower index cannot overflow, which spares a check in every hot loop.
    let at = at as u32 as usize;
    (&mut items[at..at + LANES]).try_into().expect("the range is a vector long")
}

/// For each bit mask, the numbers of its set lanes, padded with zeros.
#[cfg(target_arch = "x86_64")]
static SET_LANES: [[u8; LANES]; 1 << LANES] = {
    let mut table = [[0; LANES]; 1 << LANES];
    let mut set = 0;
    while set < table.len() {
        let mut rest = set;
        let mut count = 0;
        while rest != 0 {
            table[set][count] = rest.trailing_zeros() as u8;
            rest = rest & (rest - 1);
            count = count + 1;
        }
        set += 1;
    }
    table
};

/// The lanes of `values` whose bits are set in `keep`, packed to the front. The other lanes mean nothing.
#[inline(always)]
pub fn pack<S: Simd>(values: u32x8<S>, keep: u8) -> u32x8<S> {
    // AVX-512 has an instruction for this.
    #[cfg(target_arch = "x86_64")]
    if let (Some(avx2), None) = (values.simd.level().as_avx2(), values.simd.level().as_avx512()) {
        return permute(avx2, values.into(), &SET_LANES[usize::from(keep)]).simd_into(values.simd);
    }
    values.compress(mask32x8::from_bitmask(values.simd, keep.into()))
}

/// Writes the `keep` lanes of `values` at `to[at..]` without a branch, and overwrites up to [`LANES`] places.
#[inline(always)]
pub fn append<S: Simd>(to: &mut [u32], at: usize, values: u32x8<S>, keep: mask32x8<S>) {
    *window(to, at) = pack(values, keep.to_bitmask() as u8).into();
}

// The portable `compress` also clears the lanes left over, and its table takes a quarter of the first-level cache.
#[cfg(target_arch = "x86_64")]
fearless_simd::kernel!(
    #[inline(always)]
    fn permute(avx2: Avx2, values: [u32; LANES], order: &[u8; LANES]) -> [u32; LANES] {
        use std::arch::x86_64::{_mm_cvtsi64_si128, _mm256_cvtepu8_epi32, _mm256_permutevar8x32_epi32};
        let order = _mm256_cvtepu8_epi32(_mm_cvtsi64_si128(i64::from_le_bytes(*order)));
        bytemuck::cast(_mm256_permutevar8x32_epi32(bytemuck::cast(values), order))
    }
);

/// The items that eight indices name.
#[inline(always)]
pub fn pick<'a, T>(items: &'a [T], indices: &[u32; LANES]) -> [&'a T; LANES] {
    // Plain indexing would keep every index alive for its message, and run out of registers.
    each_lane!(lane => items.get(indices[lane] as usize).expect("an index names something that exists"))
}

/// The first eight of some items. If there are fewer, the last is repeated.
#[inline(always)]
pub fn padded<T: Copy>(items: &[T]) -> [T; LANES] {
    match items.first_chunk() {
        Some(&eight) => eight,
        None => each_lane!(lane => items[lane.min(items.len() - 1)]),
    }
}

/// As [`prefetch`], for an item that will be changed. If another core has read it, that saves a second request.
#[inline(always)]
pub fn prefetch_mut<T>(item: *const T) {
    #[cfg(target_arch = "x86_64")]
    for offset in (0..size_of::<T>()).step_by(64) {
        // SAFETY: this reads and writes nothing, and cannot fault. A processor that lacks it treats it as a no-op.
        unsafe {
            std::arch::asm!("prefetchw [{}]", in(reg) item.addr().wrapping_add(offset), options(nomem, nostack, preserves_flags));
        }
    }
    let _ = item;
}

/// Starts to load `item` into the cache. It reads nothing, so any address will do.
#[inline(always)]
pub fn prefetch<T>(item: *const T) {
    #[cfg(target_arch = "x86_64")]
    for offset in (0..size_of::<T>()).step_by(64) {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        // SAFETY: every x86-64 has this instruction, which reads nothing and cannot fault.
        unsafe { _mm_prefetch::<_MM_HINT_T0>(item.cast::<i8>().wrapping_add(offset)) };
    }
    let _ = item;
}

/// The inclusive prefix sums of `values`, starting from `total`. That is the same in every lane, and gains their sum.
#[inline(always)]
pub fn running_sums<S: Simd>(values: u32x8<S>, total: &mut u32x8<S>) -> u32x8<S> {
    let zero = u32x8::splat(values.simd, 0);
    let last_of_half = u32x8::splat(values.simd, 0x0F0E_0D0C).to_bytes();
    // Running sums within each half of the vector, and then the low half's sum added to the high half.
    let mut sums = values;
    sums += zero.slide_within_blocks::<3>(sums);
    sums += zero.slide_within_blocks::<2>(sums);
    let halves = sums.swizzle_dyn_within_blocks(last_of_half);
    let (low, high) = halves.split();
    sums += zero.split().0.combine(low) + *total;
    *total += halves + high.combine(low);
    sums
}
