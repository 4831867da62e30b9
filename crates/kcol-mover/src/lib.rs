//! The mover: takes a rigid set of spheres towards a goal, among triangles that [`Obstacles`] hands it.
//!
//! This crate is a part of kcol, and makes no promise of compatibility on its own.
//!
//! A move is a series of straight legs. Each has three parts:
//!
//! 1. `manifold` finds what the spheres touch. Each contact is a plane through an obstacle's nearest point. An
//!    obstacle that lies behind another's plane is buried and gives none, which removes seams without adjacency data.
//! 2. `half_spaces` finds the step nearest to the wanted one that all those planes allow.
//! 3. `sweep` cuts the step short at the first obstacle that no plane stands for.
//!
//! They look only at the `candidates`: the pairs of a sphere and an obstacle that survive culling along the move.
//!
//! An obstacle is convex, so it lies wholly behind its own plane, and no leg can pass through it. Everything but
//! culling is in scalar `f64`, so a level far from the origin keeps its precision and every processor gives the same bits.

mod advance;
mod candidates;
mod capsule;
mod compound;
mod contact;
mod cull;
mod extruded;
mod half_spaces;
mod hitbox;
mod manifold;
mod mover;
mod nearby;
mod obstacle;
mod order;
mod region;
mod shape;
mod sphere_list;
mod sweep;
mod touched;
mod walk;

pub use advance::{Dynamics, SurfaceResponse};
pub use capsule::{DCapsule, Gap};
pub use compound::Compound;
pub use contact::ContactPlane;
pub use half_spaces::least_push;
pub use mover::{Mover, Obstacles};
pub use obstacle::{Obstacle, ObstacleId, Priority, Sides};
pub use region::Region;
pub use walk::{Stance, WalkSettings, Walker};
