//! The lesser and the greater of two numbers, each in one instruction. `f64::min` and `f64::max` take five on x86,
//! because they skip a NaN on either side. They also leave open which of 0 and -0 they return.

/// The lesser number, or `b` if either is NaN.
#[inline(always)]
pub(crate) fn lesser(a: f64, b: f64) -> f64 {
    if a < b { a } else { b }
}

/// The greater number, or `b` if either is NaN.
#[inline(always)]
pub(crate) fn greater(a: f64, b: f64) -> f64 {
    if a > b { a } else { b }
}
