//! kcol's C API. cbindgen turns this source, with its comments, into `include/kcol.h`.
//!
//! The header is a promise: a struct keeps its layout, and a constant its value. A pointer that may be null is an
//! `Option` of a reference, and an output is `MaybeUninit`. A choice that comes from C is an integer, since any other
//! value in an enum or a `bool` would be undefined behaviour.

// The header follows the order of these modules.
mod pointers;
mod status;

mod geometry;
mod mesh;

mod casts;
mod contacts;
mod push_out;
mod triangles;

mod course;
mod objects;

mod check;
mod log;

use std::ffi::c_char;

/// The library's version, such as "0.2.0".
#[unsafe(no_mangle)]
pub extern "C" fn kcol_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}
