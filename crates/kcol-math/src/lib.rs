//! Boxes, spheres, prisms and the console's arithmetic for kcol.
//!
//! This crate is a part of [kcol](https://docs.rs/kcol), and makes no promise of compatibility on its own.

mod aabb;
pub mod console;
pub mod lanes;
mod padded_buf;
mod prism;
mod sphere;

pub use aabb::{Aabb, AabbA};
pub use glam::{DVec2, DVec3, Mat3, Quat, UVec3, Vec2, Vec3, Vec3A, Vec4};
pub use lanes::LANES;
pub use padded_buf::PaddedBuf;
pub use prism::{Plane, Prism};
pub use sphere::Sphere;
