//! The tutorial's player runs up a flight of stairs, jumps a gap, and crouches to pass under a beam.
//!
//! Run it with `cargo run --example character`.

use kcol::{Character, Mesh};

const FRAME: f32 = 1.0 / 60.0;
const GRAVITY: f32 = 20.0;
const RUN_SPEED: f32 = 4.0;
const JUMP_SPEED: f32 = 7.0;

fn main() -> kcol::Result<()> {
    let level = Mesh::from_bytes(include_bytes!("../../../data/level.gltf"))?;
    let mut hero = Character::new(0.4, 1.8, [0.0, 0.0, 0.0])?;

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
