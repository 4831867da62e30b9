//! A character runs up a flight of stairs, jumps a gap, and crouches to pass under a beam.
//!
//! Run it with `cargo run --example character`.

use kcol::{Character, Mesh};

const FRAME: f32 = 1.0 / 60.0;
const GRAVITY: f32 = 20.0;
const RUN_SPEED: f32 = 4.0;
const JUMP_SPEED: f32 = 7.0;

fn main() -> kcol::Result<()> {
    let level = level()?;
    let mut hero = Character::new(0.4, 1.8, [0.0, 0.0, 0.0])?;
    hero.step_height = 0.3;

    for frame in 1..=240 {
        // A game would read these from its player.
        let [x, _, _] = hero.position;
        let wants_to_jump = (5.5..6.0).contains(&x);
        let wants_to_crouch = (9.0..11.5).contains(&x);

        // It stays low until there is room to stand.
        hero.set_height(&level, if wants_to_crouch { 1.0 } else { 1.8 })?;
        hero.velocity[0] = RUN_SPEED;
        if wants_to_jump && hero.is_grounded() {
            hero.velocity[1] = JUMP_SPEED;
        }
        hero.velocity[1] -= GRAVITY * FRAME;
        hero.walk(&level, hero.velocity.map(|speed| speed * FRAME));

        if frame % 15 == 0 {
            let footing = if hero.is_grounded() { "on the ground" } else { "in the air" };
            let wall = if hero.walls().is_empty() { "" } else { ", against a wall" };
            println!("{:5.2?}, {:.1} tall, {footing}{wall}", hero.position, hero.height());
        }
    }
    Ok(())
}

/// Blocks in a row along x, in metres.
fn level() -> kcol::Result<Mesh> {
    let blocks = [
        block([-2.0, -1.0], [2.0, 0.0]),
        block([2.0, -1.0], [2.5, 0.25]),
        block([2.5, -1.0], [3.0, 0.5]),
        block([3.0, -1.0], [6.0, 0.75]),
        block([7.5, -1.0], [15.0, 0.75]),
        block([10.0, 2.0], [12.0, 2.5]),
        block([15.0, -1.0], [16.0, 4.0]),
    ];
    Mesh::from_triangles(&blocks.concat(), &[])
}

/// The top, bottom, left and right of a block that is 4 deep.
fn block([left, bottom]: [f32; 2], [right, top]: [f32; 2]) -> Vec<[[f32; 3]; 3]> {
    let outline = [[left, bottom], [right, bottom], [right, top], [left, top], [left, bottom]];
    let side = |ends: &[[f32; 2]]| {
        let corner = |end: usize, z: f32| [ends[end][0], ends[end][1], z];
        [[corner(0, -2.0), corner(1, -2.0), corner(1, 2.0)], [corner(0, -2.0), corner(1, 2.0), corner(0, 2.0)]]
    };
    outline.windows(2).flat_map(side).collect()
}
