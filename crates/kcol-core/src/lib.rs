//! What every other crate of kcol shares: shapes and their arithmetic, surface types, errors and threads.
//!
//! This crate is a part of kcol, and makes no promise of compatibility on its own.

mod aabb;
mod abridged;
pub mod attribute;
mod capsule;
mod clip;
mod clone;
pub mod console;
mod disjoint_sets;
mod error;
pub mod lanes;
mod mask;
mod median;
#[cfg(all(windows, target_env = "gnu"))]
mod mingw;
mod padded_buf;
mod prism;
mod sphere;
mod surfaces;
pub mod threads;
pub mod triangle;
pub mod weld;

pub use aabb::{Aabb, AabbA};
pub use abridged::abridged;
pub use capsule::Capsule;
pub use clip::first_inside;
pub use disjoint_sets::DisjointSets;
pub use error::{Error, ErrorKind, Result, printable};
pub use glam::{DMat3, DVec2, DVec3, DVec4, Mat3, Mat3A, Quat, UVec3, Vec2, Vec3, Vec3A, Vec4};
pub use lanes::LANES;
pub use mask::Mask;
pub use median::median;
pub use padded_buf::PaddedBuf;
pub use prism::{Plane, Prism};
pub use sphere::Sphere;
pub use surfaces::Surfaces;

/// A point or a vector in `f64`.
#[inline(always)]
pub fn wide(vector: impl Into<Vec3>) -> DVec3 {
    vector.into().as_dvec3()
}
