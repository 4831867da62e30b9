//! The fields of a triangle's 16-bit attribute.

/// The bit that makes a wall soft in Mario Kart Wii.
pub const SOFT: u16 = 1 << 15;

/// The surface type, from 0 to 31.
#[inline]
pub const fn type_of(attribute: u16) -> u16 {
    attribute & 31
}

/// Mario Kart Wii's variant of the type, from 0 to 7.
#[inline]
pub const fn variant_of(attribute: u16) -> u16 {
    attribute >> 5 & 7
}
