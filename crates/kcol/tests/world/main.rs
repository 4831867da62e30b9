//! The world: bodies against meshes and each other, and casts against them all.

mod bodies;
mod casts;
mod character;
mod corners;
mod crowds;
mod games;
mod limits;
mod meshes;
mod objects;
mod proofs;
mod queries;
mod reference;
mod rollback;
mod setting;
mod walks;

use std::sync::Arc;

use kcol::world::{Body, BodyId, Motion, Outcome, Part, Shape, World};
use kcol::{Mesh, Source};
use kcol_core::Vec3;

const MOTIONS: [Motion; 2] = [Motion::Discrete, Motion::Swept];
const ROAD: u16 = 0x00;
const WALL: u16 = 0x0C;
const FALL_BOUNDARY: u16 = 0x10;

/// A mesh of squares, each with its middle, its normal and its attribute. Their sides are `2 * half` long.
fn squares(half: f32, squares: &[(Vec3, Vec3, u16)]) -> Arc<Mesh> {
    let mut triangles = Vec::new();
    let mut attributes = Vec::new();
    for &(middle, normal, attribute) in squares {
        let u = normal.any_orthonormal_vector() * half;
        let v = normal.cross(u);
        let [a, b, c, d] = [-u - v, u - v, u + v, v - u].map(|corner| (middle + corner).to_array());
        triangles.extend([[a, b, c], [a, c, d]]);
        attributes.extend([attribute; 2]);
    }
    Arc::new(Mesh::new(&Source::from_triangles(&triangles, &attributes).unwrap().with_wii_types()))
}

fn floor() -> Arc<Mesh> {
    squares(5000.0, &[(Vec3::ZERO, Vec3::Y, ROAD)])
}

fn empty_world() -> World {
    World::new(squares(1.0, &[]))
}

/// Adds a ball of radius 20.
fn add_ball(world: &mut World, position: [f32; 3], motion: Motion) -> BodyId {
    let mut body = Body::new(&Shape::ball(20.0).unwrap(), position);
    body.motion = motion;
    world.add_body(body)
}

/// Integrates every body and steps the world, `frames` times.
fn run(world: &mut World, frames: usize, gravity: f32) {
    for _ in 0..frames {
        for (_, body, _) in world.bodies_mut() {
            body.velocity[1] -= gravity;
            body.position = (Vec3::from(body.position) + Vec3::from(body.velocity)).into();
        }
        world.step();
    }
}

type Results = (Outcome, Vec<kcol::Touch<Part>>);

/// All that the last step says of a body.
fn results(world: &World, id: BodyId) -> Results {
    (world.outcome(id).unwrap(), world.contacts(id).collect())
}

#[track_caller]
fn assert_near(found: [f32; 3], expected: impl Into<Vec3>) {
    let expected = expected.into();
    assert!(Vec3::from(found).distance(expected) < 0.02, "{found:?} is not {expected}");
}
