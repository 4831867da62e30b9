//! The prism store and the tests of one shape against prisms, for kcol.
//!
//! This crate is a part of [kcol](https://docs.rs/kcol), and makes no promise of compatibility on its own.
//!
//! Each rule set is one function of one sphere and one prism, written once over [`Real`], so that the same text runs
//! on one number and on a vector's lanes. [`Store`] runs it over lists of pairs, a stage at a time.

mod bounds;
pub mod cast;
mod contact;
mod default;
mod emit;
mod frame;
pub mod game;
mod gather;
mod groups;
mod hits;
mod output;
mod real;
mod rules;
mod sieve;
mod stages;
mod store;

pub use contact::{Contact, Feature, Touch};
pub use default::DefaultRules;
pub use frame::Frame;
pub use game::GameRules;
pub use groups::{Group, Groups};
pub use hits::Hits;
pub use output::Output;
pub use real::{Real, V3};
pub use rules::{ContactMode, Filter, Rules, Spheres};
pub use store::{Record, Store};
