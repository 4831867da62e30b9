//! Fast, exact sphere queries against triangle meshes and Mario Kart KCL files.

pub mod author;
pub mod broad;
mod error;
mod source;
pub mod world;

pub use error::*;
pub use kcol_math::Sphere;
pub use source::*;
