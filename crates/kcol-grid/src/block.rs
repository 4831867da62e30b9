//! Sixteen prisms' planes in 8 bits, and the test of a sphere against them.

use fearless_simd::i16x16;
use fearless_simd::prelude::*;

/// The prisms in a block.
pub const BLOCK_LEN: usize = 16;

/// A cell is divided into 2^8 steps along each axis.
pub const STEPS_LOG2: u32 = 8;

/// A normal's components are stored as multiples of one over this, so distances are in those fractions of a step.
pub const NORMAL_SCALE: f32 = 64.0;

/// A plane's offset is stored as a multiple of this.
pub const OFFSET_SCALE: u8 = 255;

/// A quantised distance is never above the true one, nor more than 12 steps below it. The normal's rounding accounts
/// for 6, the offset's for 4 and the position's for 2.
pub const MAX_UNDERESTIMATE: f32 = 12.0 * NORMAL_SCALE;

/// For the face and then each edge: the pairs (x, y) of the normals, and the pairs of z and the offset.
#[derive(Clone, Copy, Debug)]
#[repr(C, align(64))]
pub struct Block(pub [[[[i8; 2]; BLOCK_LEN]; 2]; 4]);

impl Block {
    /// Every lane is farther from its planes than any query allows.
    pub const EMPTY: Self = Self([[[[0, 0]; BLOCK_LEN], [[0, i8::MAX]; BLOCK_LEN]]; 4]);
}

/// A sphere in a cell's own coordinates.
#[derive(Clone, Copy)]
pub struct Probe<S: Simd> {
    /// Two bytes in each lane.
    xy: i16x16<S>,
    z_and_offset: i16x16<S>,
    max_distance: i16x16<S>,
    min_height: i16x16<S>,
}

impl<S: Simd> Probe<S> {
    #[inline(always)]
    pub fn new(simd: S, [x, y, z]: [u8; 3], max_distance: i16, min_height: i16) -> Self {
        Self {
            xy: i16x16::splat(simd, i16::from_le_bytes([x, y])),
            z_and_offset: i16x16::splat(simd, i16::from_le_bytes([z, OFFSET_SCALE])),
            max_distance: i16x16::splat(simd, max_distance),
            min_height: i16x16::splat(simd, min_height),
        }
    }

    /// A bit for each prism that the sphere cannot touch.
    #[inline(always)]
    pub fn misses(&self, Block([face, first, second, third]): &Block) -> u64 {
        let height = self.distance(face);
        let farthest = height.max(self.distance(first)).max(self.distance(second).max(self.distance(third)));
        (farthest.simd_gt(self.max_distance) | self.min_height.simd_gt(height)).to_bitmask()
    }

    /// A sum that saturates is far beyond one limit, and stays beyond it or becomes more lenient.
    #[inline(always)]
    fn distance(&self, [xy, z_and_offset]: &[[[i8; 2]; BLOCK_LEN]; 2]) -> i16x16<S> {
        dot_pairs(self.xy, xy).saturating_add(dot_pairs(self.z_and_offset, z_and_offset))
    }
}

/// In each lane, the saturating dot product of two unsigned bytes and two signed ones.
#[inline(always)]
fn dot_pairs<S: Simd>(unsigned: i16x16<S>, signed: &[[i8; 2]; BLOCK_LEN]) -> i16x16<S> {
    let simd = unsigned.simd;
    let signed: [i16; BLOCK_LEN] = bytemuck::cast(*signed);
    #[cfg(target_arch = "x86_64")]
    if let Some(avx2) = simd.level().as_avx2() {
        return dot_pairs_avx2(avx2, unsigned.into(), signed).simd_into(simd);
    }
    let signed = i16x16::simd_from(simd, signed);
    let low = (unsigned & 0xFF) * (signed << 8 >> 8);
    let high = (unsigned >> 8 & 0xFF) * (signed >> 8);
    low.saturating_add(high)
}

// AVX2 has this as one instruction, which the portable operations cannot ask for.
#[cfg(target_arch = "x86_64")]
fearless_simd::kernel!(
    #[inline(always)]
    fn dot_pairs_avx2(avx2: Avx2, unsigned: [i16; BLOCK_LEN], signed: [i16; BLOCK_LEN]) -> [i16; BLOCK_LEN] {
        bytemuck::cast(std::arch::x86_64::_mm256_maddubs_epi16(bytemuck::cast(unsigned), bytemuck::cast(signed)))
    }
);
