//! Seeded bots among crushers, gates, lifts, zones and stretched prefabs.

use std::collections::HashSet;
use std::sync::Arc;

use fastrand::Rng;

use super::*;

const HALF_WIDTH: f32 = 12.0;
const RUN_SPEED: f32 = 5.0;
const JUMP_SPEED: f32 = 7.0;
/// No object is faster than this.
const OBJECT_SPEED: f32 = 3.0;

/// A box that goes back and forth, and rests at each end.
struct Machine {
    id: ObjectId,
    ends: [Vec3; 2],
    phase: u32,
}

struct Game {
    stage: Stage,
    bots: Vec<(BodyId, Vec3)>,
    machines: Vec<Machine>,
    boxes: Vec<ObjectId>,
}

impl Game {
    fn new(setting: crate::setting::Setting, rng: &mut Rng) -> Self {
        let pen = block([-HALF_WIDTH, 0.0, -HALF_WIDTH], [HALF_WIDTH, 30.0, HALF_WIDTH]);
        let mut stage = setting.stage(&Vec::from_iter(pen.into_iter().map(|[a, b, c]| [a, c, b])));
        let cube = Arc::new(Mesh::cuboid([1.0; 3]).unwrap());
        let (mut machines, mut boxes) = (Vec::new(), Vec::new());
        for cell in 0..16 {
            let spot = Vec3::new((cell % 4) as f32, 0.0, (cell / 4) as f32) * 6.0 - Vec3::new(9.0, 0.0, 9.0);
            let [wide, tall] = [2.0 + 2.0 * rng.f32(), 0.3 + 2.0 * rng.f32()];
            let (size, from, travel) = match rng.u32(..5) {
                0 => ([wide, tall, -wide], 0.5 * tall, Vec3::Y * 3.0),
                1 => ([0.3, 3.0, wide], 1.5, Vec3::Y * 2.5),
                2 => ([wide, 0.4, wide], -0.1, Vec3::new(1.0, 2.0, 0.0)),
                3 => ([1.0, tall, wide], 0.5 * tall, Vec3::X * 2.0),
                _ => ([-wide, 0.5 * tall, 1.0], 0.25 * tall, Vec3::ZERO),
            };
            let start = spot + Vec3::Y * from;
            boxes.push(stage.add_prefab(cube.clone(), size, start));
            machines.push(Machine { id: boxes[cell], ends: [start, start + travel], phase: rng.u32(..4) * 60 });
            stage.add_zone([wide, 2.0, 2.0], spot + Vec3::new(2.0, 1.0, 2.0));
        }
        let bots = (0..12).map(|at| stage.add_either(at % 2 == 0, [2.0 * at as f32 - 11.0, 6.0, 0.0])).collect();
        Self { stage, bots, machines, boxes }
    }

    /// All its choices come from `frame`.
    fn play(&mut self, frame: u32) -> Vec<Event> {
        for Machine { id, ends: [from, to], phase } in &self.machines {
            let along = (frame.saturating_sub(*phase) % 240) as f32 / 60.0;
            self.stage.put(*id, from.lerp(*to, (along - 1.0).min(4.0 - along).clamp(0.0, 1.0)));
        }
        for (number, &(id, _)) in (0..).zip(&self.bots) {
            let mut rng = Rng::with_seed(u64::from(frame / 45) << 8 | number);
            let [x, z] =
                [rng.f32(), rng.f32()].map(|share| (2.0 * share - 1.0) * RUN_SPEED * f32::from(number % 3 != 0));
            let jumps = frame.is_multiple_of(45) && rng.bool() && self.stage.is_grounded(id);
            self.stage.set_velocity(id, [x, if jumps { JUMP_SPEED } else { self.stage.velocity(id).y }, z]);
        }
        self.stage.advance(GRAVITY)
    }

    /// Whether a point is more than a little inside any box.
    fn is_in_a_box(&self, point: Vec3) -> bool {
        self.boxes.iter().map(|&id| &self.stage.world[id]).any(|object| {
            let offset = point - self.stage.setting.local_point(object.position);
            offset.abs().cmplt(0.5 * Vec3::from(object.stretch).abs() - 0.02).all()
        })
    }
}

#[test]
fn nobody_is_trapped_lost_or_sped_up_and_visits_pair_off_and_replay() {
    let rounds = std::env::var("KCOL_WALK_ROUNDS").map_or(1, |rounds| rounds.parse().unwrap());
    let (mut entries, mut squeezes, mut rides) = (0, 0, 0);
    for (seed, setting) in (0..).zip((0..rounds).flat_map(|_| settings())) {
        let mut game = Game::new(setting, &mut Rng::with_seed(seed));
        let mut inside = HashSet::new();
        let mut saved = game.stage.world.clone();
        let mut squeezed_for = [0; 12];
        for frame in 0..1500 {
            let replays = frame % 50 == 0;
            replays.then(|| saved.clone_from(&game.stage.world));
            let before = Vec::from_iter(game.bots.iter().map(|&(id, _)| game.stage.position(id)));
            let events = game.play(frame);
            if replays {
                let state = |game: &Game| {
                    Vec::from_iter(
                        game.bots
                            .iter()
                            .map(|&(id, _)| (game.stage.world[id].clone(), crate::results(&game.stage.world, id))),
                    )
                };
                let first = state(&game);
                game.stage.world.clone_from(&saved);
                assert!(game.play(frame) == events && state(&game) == first, "seed {seed}, frame {frame}");
            }
            for event in events {
                match event {
                    Event::EnterZone { zone, body } => assert!(inside.insert((zone, body))),
                    Event::ExitZone { zone, body } => assert!(inside.remove(&(zone, body))),
                    _ => unreachable!("there is no trigger"),
                }
                entries += 1;
            }
            for ((&(id, lift), before), squeezed_for) in game.bots.iter().zip(before).zip(&mut squeezed_for) {
                let (feet, velocity) = (game.stage.position(id) - lift, game.stage.true_velocity(id));
                let case = format!("seed {seed}, frame {frame}: {id:?} from {before} to {feet} at {velocity}");
                assert!(
                    feet.y > -0.01 && feet.y < 10.0 && feet.with_y(0.0).abs().max_element() < HALF_WIDTH,
                    "lost: {case}"
                );
                assert!(velocity.with_y(0.0).length() < 2.0 * (RUN_SPEED + OBJECT_SPEED) + 9.0, "sped up: {case}");
                assert!(
                    velocity.y < JUMP_SPEED + 3.0 * OBJECT_SPEED && (feet + lift).distance(before) < 2.5,
                    "thrown: {case}"
                );
                let is_squeezed = game.stage.is_squeezed(id);
                assert!(is_squeezed || !game.is_in_a_box(feet + Vec3::Y * 0.4), "inside, and not squeezed: {case}");
                *squeezed_for = if is_squeezed { *squeezed_for + 1 } else { 0 };
                assert!(*squeezed_for < 480, "trapped: {case}");
                squeezes += usize::from(is_squeezed);
                rides += usize::from(game.stage.world.outcome(id).unwrap().carried_velocity != [0.0; 3]);
            }
        }
    }
    assert!(entries > 300 && squeezes > 300 && rides > 300, "{entries}, {squeezes} and {rides}");
}
