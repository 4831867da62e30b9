//! Boxes, spheres, prisms and the console's arithmetic for kcol.
//!
//! This crate is a part of [kcol](https://docs.rs/kcol), and makes no promise of compatibility on its own.

mod aabb;
mod clip;
pub mod console;
pub mod lanes;
mod padded_buf;
mod prism;
mod sphere;

pub use aabb::{Aabb, AabbA};
pub use clip::first_inside;
pub use glam::{DMat3, DVec2, DVec3, DVec4, Mat3, Mat3A, Quat, UVec3, Vec2, Vec3, Vec3A, Vec4};
pub use lanes::LANES;
pub use padded_buf::PaddedBuf;
pub use prism::{Plane, Prism};
pub use sphere::Sphere;
