//! The Wii's arithmetic, where it differs from the usual in its last bits or in the sign of a zero.

use glam::{Vec3, Vec3A};

/// The processor's table for `frsqrte`: the base and slope of each straight piece of its estimate.
#[rustfmt::skip]
const ROOT_ESTIMATE: [(u32, u32); 32] = [
    (0x1a7e800, 1384), (0x17cb800, 1267), (0x1552800, 1165), (0x130c000, 1077),
    (0x10f2000, 999), (0x0eff000, 930), (0x0d2e000, 869), (0x0b7c000, 814),
    (0x09e5000, 764), (0x0867000, 720), (0x06ff000, 680), (0x05ab800, 643),
    (0x046a000, 609), (0x0339800, 579), (0x0218800, 550), (0x0105800, 523),
    (0x3ffa000, 1956), (0x3c29000, 1792), (0x38aa000, 1648), (0x3572000, 1522),
    (0x3279000, 1412), (0x2fb7000, 1316), (0x2d26000, 1228), (0x2ac0000, 1150),
    (0x2881000, 1082), (0x2665000, 1018), (0x2468000, 962), (0x2287000, 910),
    (0x20c1000, 862), (0x1f12000, 818), (0x1d79000, 778), (0x1bf4000, 742),
];

/// The same for `fres`, its estimate of a reciprocal.
#[rustfmt::skip]
const RECIPROCAL_ESTIMATE: [(u32, u32); 32] = [
    (0xfff000, 993), (0xf07000, 935), (0xe1d400, 881), (0xd41000, 832),
    (0xc71000, 787), (0xbac400, 746), (0xaf2000, 708), (0xa41000, 672),
    (0x999000, 639), (0x8f9400, 609), (0x861000, 581), (0x7d0000, 554),
    (0x745800, 530), (0x6c1000, 507), (0x642800, 485), (0x5c9400, 465),
    (0x555000, 446), (0x4e5800, 428), (0x47ac00, 411), (0x413c00, 395),
    (0x3b1000, 380), (0x352000, 366), (0x2f5c00, 347), (0x29f000, 347),
    (0x248800, 323), (0x1f7c00, 323), (0x1a7000, 301), (0x15bc00, 301),
    (0x110800, 282), (0x0ca000, 282), (0x083800, 264), (0x041800, 262),
];

/// The game's square root: the processor's estimate of `1 / sqrt(x)`, one Newton step, and a multiplication by `x`.
///
/// It is 0 for anything that is not positive, NaN included.
#[inline]
pub fn sqrt(x: f32) -> f32 {
    let double = f64::from(x);
    let exponent = double.to_bits() >> 52 & 0x7FF;
    let fraction = double.to_bits() & ((1 << 52) - 1);
    let (base, slope) = ROOT_ESTIMATE[((exponent & 1) << 4 | fraction >> 48) as usize];
    let estimate_fraction = u64::from(base) - u64::from(slope) * (fraction >> 37 & 0x7FF);
    let estimate_bits = (3068 - exponent) >> 1 << 52 | estimate_fraction << 26;
    let estimate = f64::from_bits(estimate_bits);
    // A single-precision multiplication on the Wii rounds its second operand to 25 bits.
    let shortened = f64::from_bits((estimate_bits + (1 << 27)) >> 28 << 28);

    let square = (estimate * shortened) as f32;
    let half = (estimate * 0.5) as f32;
    let correction = (3.0 - f64::from(square) * double) as f32;
    if x > 0.0 { x * (half * correction) } else { 0.0 }
}

/// The game's `1 / x`: the processor's estimate, and one Newton step.
///
/// It is `None` unless `x` and the square of the estimate are both normal numbers.
pub fn recip(x: f32) -> Option<f32> {
    let bits = x.to_bits();
    let exponent = 253u32.checked_sub(bits >> 23 & 0xFF)?;
    let (base, slope) = RECIPROCAL_ESTIMATE[(bits >> 18 & 31) as usize];
    let fraction = (base - slope * (bits >> 8 & 0x3FF)) >> 1;
    let estimate = f32::from_bits(exponent << 23 | fraction).copysign(x);
    let square = estimate * estimate;
    square.is_normal().then(|| -x.mul_add(square, -(estimate + estimate)))
}

/// The game's minimum on each axis. A tie between zeros takes the sign of `new`.
#[inline(always)]
pub fn min(old: Vec3A, new: Vec3A) -> Vec3A {
    Vec3A::select(old.cmplt(new), old, new)
}

/// The game's maximum on each axis. A tie between zeros takes the sign of `new`.
#[inline(always)]
pub fn max(old: Vec3A, new: Vec3A) -> Vec3A {
    Vec3A::select(old.cmpgt(new), old, new)
}

/// The dot product, as the processor's paired-single instructions round it.
#[inline(always)]
pub fn dot(u: Vec3, v: Vec3) -> f32 {
    u.x.mul_add(v.x, u.y * v.y) + u.z * v.z
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_reciprocal_is_the_ieee_one_but_for_the_last_bits() {
        let inputs = (1e-18f32.to_bits()..1e18f32.to_bits()).step_by(9973).map(f32::from_bits);
        let error = |x: f32| recip(x).unwrap().to_bits().abs_diff(x.recip().to_bits());
        let worst = inputs.flat_map(|x| [x, -x]).map(error).max();
        assert!(matches!(worst, Some(1..=4)), "{worst:?} units in the last place");
        assert_eq!([0.0, 1e-30, 1e30, f32::MAX, f32::INFINITY, f32::NAN].map(recip), [None; 6]);
    }

    #[test]
    fn a_tie_between_zeros_takes_the_new_sign() {
        let old = Vec3A::new(0.0, -0.0, 0.0);
        for result in [min(old, -old), max(old, -old)] {
            assert_eq!(result.is_negative_bitmask(), 0b101);
        }
    }

    #[test]
    fn the_root_is_the_ieee_one_but_for_the_last_bits() {
        let inputs = (f32::MIN_POSITIVE.to_bits()..1e37f32.to_bits()).step_by(9973).map(f32::from_bits);
        let worst = inputs.map(|x| sqrt(x).to_bits().abs_diff(x.sqrt().to_bits())).max();
        assert!(matches!(worst, Some(1..=4)), "{worst:?} units in the last place");
    }

    #[test]
    fn the_root_is_zero_where_there_is_none() {
        assert_eq!([0.0, -1.0, f32::NAN].map(sqrt), [0.0; 3]);
    }
}
