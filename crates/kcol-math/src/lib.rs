//! Boxes, spheres, prisms and the console's arithmetic for kcol.
//!
//! This crate is a part of [kcol](https://docs.rs/kcol), and makes no promise of compatibility on its own.

mod aabb;
mod boxes;
pub mod console;
pub mod lanes;
mod pairs;
mod prism;
mod sphere;

pub use aabb::Aabb;
pub use boxes::Boxes;
pub use glam::{DVec2, DVec3, Mat3, Quat, UVec3, Vec2, Vec3, Vec3A};
pub use lanes::{Column, LANES};
pub use pairs::Pairs;
pub use prism::Prism;
pub use sphere::Sphere;
