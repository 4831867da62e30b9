//! A small whole game, without graphics. A thief crosses the tutorial's level on a ferry, banks a shot off a pane of glass
//! to hit a switch, rides a turtle, is caught by a crusher, and walks through the gate into the vault.
//!
//! Run it with `cargo run --example vault`. Lengths are in metres, and a script stands in for the player.

use std::sync::Arc;

use kcol::world::{Body, BodyId, Event, Kind, Object, ObjectId, Shape, World};
use kcol::{Character, Mask, Mesh, Settings, Source};

const FRAME: f32 = 1.0 / 60.0;
const GRAVITY: f32 = 20.0;
/// The height of the level's deck.
const DECK: f32 = 0.75;

/// What the player is doing.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Stage {
    Boarding,
    Sailing,
    Aiming,
    Riding,
    Running,
    Won,
}

struct Game {
    world: World,
    thief: BodyId,
    turtle: BodyId,
    switch: BodyId,
    shot: Option<BodyId>,
    ferry: ObjectId,
    crusher: ObjectId,
    gate: ObjectId,
    vault: ObjectId,
    stage: Stage,
    /// The seconds since that stage began.
    clock: f32,
    was_squeezed: bool,
}

fn main() -> kcol::Result<()> {
    let mut game = Game::new()?;
    for _ in 0..60 * 60 {
        game.move_machines();
        game.play()?;
        game.fall_and_advance();
        if game.stage == Stage::Won {
            return Ok(());
        }
    }
    panic!("the thief is still {:?} at {:?}", game.stage, game.world[game.thief].position);
}

impl Game {
    fn new() -> kcol::Result<Self> {
        // The level's wall becomes a gate. Its beam is left out, and its deck is moved away to make a moat.
        let level = Source::from_bytes(include_bytes!("../../../data/level.gltf"))?;
        let mut parts = level.split();
        let mut world = World::new(Mesh::new(&level.select(|name| !["Wall", "Beam", "Deck"].contains(&&*name.group))?));
        let mut part = |name: &str| Mesh::new(&parts.remove(name).expect("the level has it"));
        world.add_object(Object::new(part("Deck"), [10.0, 0.0, 0.0]));
        let gate = world.add_object(Object::new(part("Wall"), [10.0, 0.0, 0.0]));

        // Every other solid is one cube, stretched.
        let cube = Arc::new(Mesh::cuboid([1.0; 3])?);
        let mut add_box = |mesh: &Arc<Mesh>, size, middle| {
            let mut object = Object::new(mesh.clone(), middle);
            object.stretch = size;
            world.add_object(object)
        };
        let ferry = add_box(&cube, [3.0, 0.5, 3.0], [7.5, DECK - 0.25, 0.0]);
        let crusher = add_box(&cube, [1.6, 2.0, 4.0], [23.8, DECK + 4.0, 0.0]);
        add_box(&cube, [6.0, 1.0, 4.0], [28.0, DECK - 0.5, 0.0]);
        let vault = add_box(&Arc::new(Mesh::cuboid([1.0; 3])?.into_zone()), [2.0; 3], [29.0, DECK + 1.0, 0.0]);

        // The glass is one triangle that faces away, so it needs two sides.
        let pane = Source::from_triangles(&[[[15.0, 0.0, 3.0], [30.0, 0.0, 3.0], [21.0, 9.0, 3.0]]], &[])?;
        let mut settings = Settings::default();
        settings.two_sided = Some(true);
        world.add_object(Object::new(Mesh::with_settings(&pane, &settings)?, [0.0; 3]));

        let mut switch = Body::new(&Shape::ball(0.3)?, [24.0, DECK + 1.2, 0.0]);
        switch.kind = Kind::Trigger;
        let mut turtle = Body::new(&Shape::ball(1.0)?, [20.0, DECK - 0.8, 0.0]);
        (turtle.mass, turtle.mask) = (f32::INFINITY, Mask::NONE);
        let (switch, turtle) = (world.add_body(switch), world.add_body(turtle));
        let thief = world.add_character(Character::new(0.4, 1.8, [0.0; 3])?);
        let (stage, clock, was_squeezed) = (Stage::Boarding, 0.0, false);
        Ok(Self { world, thief, turtle, switch, shot: None, ferry, crusher, gate, vault, stage, clock, was_squeezed })
    }

    /// Puts the objects where they are to be. `advance` works out their velocities.
    fn move_machines(&mut self) {
        match self.stage {
            Stage::Sailing => self.world[self.ferry].position[0] = (7.5 + 4.0 * self.clock).min(16.0),
            Stage::Running => {
                // The crusher comes down, rests and rises. The gate opens after it.
                let height = (3.0 - 6.0 * self.clock).max(3.0 * (self.clock - 1.5)).clamp(0.0, 3.0);
                self.world[self.crusher].position[1] = DECK + 1.0 + height;
                self.world[self.gate].position[1] = (2.0 * (self.clock - 2.0)).clamp(0.0, 4.0);
            }
            _ => {}
        }
    }

    /// Sets the thief's horizontal velocity, and jumps and fires, as a player would.
    fn play(&mut self) -> kcol::Result<()> {
        let [x, y, z] = self.world[self.thief].position;
        let outcome = self.world.outcome(self.thief).expect("the thief is never removed");
        let is_on_turtle = outcome.floor.is_some_and(|floor| floor.body() == Some(self.turtle));
        let towards = |goal: f32| (10.0 * (goal - x)).clamp(-4.0, 4.0);
        self.world[self.thief].velocity[0] = match self.stage {
            Stage::Boarding => towards(7.5),
            Stage::Sailing => 0.0,
            Stage::Aiming => towards(18.0),
            Stage::Riding => towards(self.world[self.turtle].position[0]),
            Stage::Running | Stage::Won => 4.0 * f32::from(self.clock > 3.0),
        };
        match self.stage {
            Stage::Boarding if x > 7.4 => self.begin(Stage::Sailing),
            Stage::Sailing if (0.5..0.51).contains(&self.clock) => self.world[self.thief].velocity[1] = 6.0,
            Stage::Sailing if (0.8..0.81).contains(&self.clock) => {
                println!("in the air, and still going at {:.1} m/s", outcome.carried_velocity[0]);
            }
            Stage::Sailing if self.clock > 2.5 => self.begin(Stage::Aiming),
            Stage::Aiming if x > 17.99 && self.shot.is_none() => {
                let mut shot = Body::new(&Shape::ball(0.05)?, [x, y + 1.2, z]);
                (shot.velocity, shot.bounce, shot.owner) = ([400.0, 0.0, 400.0], 1.0, Some(self.thief));
                self.shot = Some(self.world.add_body(shot));
            }
            Stage::Riding if self.world[self.turtle].position[0] > 23.8 => {
                self.world.remove_body(self.turtle);
                self.begin(Stage::Running);
            }
            Stage::Riding if is_on_turtle => self.world[self.turtle].velocity[0] = 1.5,
            _ => {}
        }
        if outcome.squeezed && !std::mem::replace(&mut self.was_squeezed, true) {
            let floor = outcome.floor.and_then(|floor| self.world.name_of(floor.with));
            println!("squeezed against the {}", floor.map_or("ground", |name| &name.material));
        }
        Ok(())
    }

    fn fall_and_advance(&mut self) {
        self.world[self.thief].velocity[1] -= GRAVITY * FRAME;
        self.clock += FRAME;
        for event in self.world.advance(FRAME).events.clone() {
            match event {
                Event::Enter { trigger, body } if trigger == self.switch && Some(body) == self.shot => {
                    self.world.remove_body(body);
                    self.begin(Stage::Riding);
                }
                Event::EnterZone { zone, body } if (zone, body) == (self.vault, self.thief) => self.begin(Stage::Won),
                _ => {}
            }
        }
    }

    fn begin(&mut self, stage: Stage) {
        println!("{stage:?}, at {:.2?}", self.world[self.thief].position);
        (self.stage, self.clock) = (stage, 0.0);
    }
}

#[test]
fn the_thief_wins() {
    main().unwrap();
}
