//! A course with bodies and moving meshes on it.
//!
//! A [`World`] is a collision layer, not a rigid-body solver. You own gravity, the time step and integration: move
//! each body to where it wants to be, and [`World::step`] corrects its position and velocity.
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
//!     let body = &mut world[ball];
//!     body.velocity[1] -= 1.0;
//!     body.position[1] += body.velocity[1];
//!     world.step();
//! }
//! assert!(world.outcome(ball).unwrap().is_grounded());
//! assert_eq!(world[ball].position, [0.0, 20.0, 0.0]);
//! # Ok::<(), kcol::Error>(())
//! ```

#[doc(inline)]
pub use kcol_query::{BodyId, ObjectId, Part, Targets};
#[doc(inline)]
pub use kcol_world::{Body, Event, InBody, Kind, Motion, Object, Outcome, Phase, Report, Shape, World};
