//! The narrow phase of kcol: one sphere or cast against one prism, and the store of packed prisms.
//!
//! This crate is a part of kcol, and makes no promise of compatibility on its own.
//!
//! Each rule set is one function of one sphere and one prism, written once over [`Real`], so that the same code runs
//! on one number and on a vector's lanes.

mod capsule;
pub mod cast;
mod contact;
mod default;
pub mod game;
mod local_triangle;
pub mod planes;
mod real;
mod rule_set;
mod store;
#[cfg(test)]
mod tests;
pub mod transpose;

pub use capsule::CullCapsule;
pub use contact::{Contact, Feature, Penetration, feature_of_code};
pub use default::DefaultRules;
pub use game::GameRules;
pub use local_triangle::LocalTriangle;
pub use real::{Real, V3};
pub use rule_set::{ContactMode, Fields, RuleSet, TestResult};
pub use store::{PackedPrism, PrismStore};
