//! Replaces MinGW-w64's `fmaf`, which often gets the last bit wrong.
//!
//! `f32::mul_add` calls `fmaf` wherever the compiler may not use the processor's instruction. The game's rules need it
//! rounded once. Replacing the symbol covers glam's calls too, and leaves the instruction where it is allowed.

// SAFETY: it has the C function's signature and meaning. MinGW's own is in a static library that is linked after Rust's
// crates, so the linker leaves that one out.
#[unsafe(no_mangle)]
extern "C" fn fmaf(x: f32, y: f32, z: f32) -> f32 {
    libm::fmaf(x, y, z)
}
