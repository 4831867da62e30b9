//! A course with bodies and moving meshes on it.
//!
//! A [`World`] is a collision layer, not a rigid-body solver. You own gravity. [`World::advance`] moves each body by its
//! velocity, and corrects that for what it hits.
//!
//! ```
//! use kcol::Mesh;
//! use kcol::world::{Body, Shape, World};
//!
//! let floor = [[[-500.0, 0.0, -500.0], [0.0, 0.0, 500.0], [500.0, 0.0, -500.0]]];
//! let mut world = World::new(Mesh::from_triangles(&floor, &[])?);
//! let ball = world.add_body(Body::new(&Shape::ball(20.0)?, [0.0, 100.0, 0.0]));
//!
//! for _ in 0..60 {
//!     world[ball].velocity[1] -= 1.0;
//!     world.advance(1.0);
//! }
//! assert!(world.outcome(ball).unwrap().is_grounded());
//! assert_eq!(world[ball].position, [0.0, 20.0, 0.0]);
//! # Ok::<(), kcol::Error>(())
//! ```

#[doc(inline)]
pub use kcol_query::{BodyId, ObjectId, Part, Targets};
#[doc(inline)]
pub use kcol_world::{Body, Event, InBody, Kind, Motion, Object, Outcome, Phase, Report, Shape, World};
