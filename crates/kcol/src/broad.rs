//! The broad phase on its own: which of many moving boxes overlap, and which are in a region.
//!
//! ```
//! use kcol::Sphere;
//! use kcol::broad::{Bounds, BroadPhase, Layers};
//!
//! let mut broad = BroadPhase::new();
//! for id in 0..4 {
//!     let ball = Sphere::new([15.0 * id as f32, 0.0, 0.0], 10.0);
//!     broad.insert(id, Bounds::of_sphere(ball), Layers::ALL);
//! }
//! assert_eq!(broad.pairs(), [[0, 1], [1, 2], [2, 3]]);
//!
//! // What a camera at the origin has to draw, if it sees 12 units far.
//! let mut visible = Vec::new();
//! broad.in_sphere(Sphere::new([0.0; 3], 12.0), u32::MAX, &mut visible);
//! assert_eq!(visible, [0, 1]);
//! ```

#[doc(inline)]
pub use kcol_broad::{Bounds, BroadPhase, Handle, Layers};
