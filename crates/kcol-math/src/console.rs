//! The Wii's square root, which differs from the IEEE root in its last bits.

/// The processor's table for `frsqrte`: the base and slope of each straight piece of its estimate.
#[rustfmt::skip]
const ESTIMATE: [(u32, u32); 32] = [
    (0x1a7e800, 1384), (0x17cb800, 1267), (0x1552800, 1165), (0x130c000, 1077),
    (0x10f2000, 999), (0x0eff000, 930), (0x0d2e000, 869), (0x0b7c000, 814),
    (0x09e5000, 764), (0x0867000, 720), (0x06ff000, 680), (0x05ab800, 643),
    (0x046a000, 609), (0x0339800, 579), (0x0218800, 550), (0x0105800, 523),
    (0x3ffa000, 1956), (0x3c29000, 1792), (0x38aa000, 1648), (0x3572000, 1522),
    (0x3279000, 1412), (0x2fb7000, 1316), (0x2d26000, 1228), (0x2ac0000, 1150),
    (0x2881000, 1082), (0x2665000, 1018), (0x2468000, 962), (0x2287000, 910),
    (0x20c1000, 862), (0x1f12000, 818), (0x1d79000, 778), (0x1bf4000, 742),
];

/// The game's square root: the processor's estimate of `1 / sqrt(x)`, one Newton step, and a multiplication by `x`.
///
/// It is 0 for anything that is not positive, NaN included.
#[inline]
pub fn sqrt(x: f32) -> f32 {
    let wide = f64::from(x);
    let exponent = wide.to_bits() >> 52 & 0x7FF;
    let fraction = wide.to_bits() & ((1 << 52) - 1);
    let (base, slope) = ESTIMATE[((exponent & 1) << 4 | fraction >> 48) as usize];
    let estimate_fraction = u64::from(base) - u64::from(slope) * (fraction >> 37 & 0x7FF);
    let estimate_bits = (3068 - exponent) >> 1 << 52 | estimate_fraction << 26;
    let estimate = f64::from_bits(estimate_bits);
    // A single-precision multiplication on the Wii rounds its second operand to 25 bits.
    let shortened = f64::from_bits((estimate_bits + (1 << 27)) >> 28 << 28);

    let square = (estimate * shortened) as f32;
    let half = (estimate * 0.5) as f32;
    let correction = (3.0 - f64::from(square) * wide) as f32;
    if x > 0.0 { x * (half * correction) } else { 0.0 }
}

#[cfg(test)]
mod tests {
    use super::sqrt;

    #[test]
    fn it_is_the_ieee_root_but_for_the_last_bits() {
        let inputs = (f32::MIN_POSITIVE.to_bits()..1e37f32.to_bits()).step_by(9973).map(f32::from_bits);
        let worst = inputs.map(|x| sqrt(x).to_bits().abs_diff(x.sqrt().to_bits())).max();
        assert!(matches!(worst, Some(1..=4)), "{worst:?} units in the last place");
    }

    #[test]
    fn it_is_zero_where_there_is_no_root() {
        assert_eq!([0.0, -1.0, f32::NAN].map(sqrt), [0.0; 3]);
    }
}
