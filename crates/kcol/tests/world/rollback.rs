//! Clones of a world, and the ids and data that outlast them.

use fastrand::Rng;
use kcol::world::{Body, BodyId, Kind, Object, ObjectId, Report, World};
use kcol_core::{Quat, Vec3};

use crate::*;

/// One frame of a game that spawns, removes, teleports and moves things. All its choices come from `frame`.
fn play(world: &mut World, frame: u64) -> (Report, Vec<(BodyId, Body, Results)>) {
    let mut rng = Rng::with_seed(frame);
    let spot = Vec3::new(rng.f32(), rng.f32() + 0.2, rng.f32()) * 200.0;
    let id = add_ball(world, spot.into(), MOTIONS[rng.usize(..2)]);
    world[id].kind = [Kind::Solid, Kind::Solid, Kind::Ghost, Kind::Trigger][rng.usize(..4)];
    world[id].bounce = rng.f32();
    if world.bodies().len() > rng.usize(20..40) {
        let (doomed, _) = world.bodies().nth(rng.usize(..20)).unwrap();
        world.remove_body(doomed);
    }
    let (object, _) = world.objects().nth(rng.usize(..12)).unwrap();
    match rng.u32(..8) {
        0 => _ = world.teleport_object(object, spot.with_y(10.0)),
        1 => world[object].rotation = Quat::from_rotation_y(rng.f32()).to_array(),
        _ => world[object].position[0] += 20.0 * rng.f32() - 10.0,
    }
    for (_, body, _) in world.bodies_mut().filter(|(_, body, _)| body.kind != Kind::Trigger) {
        body.velocity[1] -= 1.3;
        body.position = (Vec3::from(body.position) + Vec3::from(body.velocity)).into();
    }
    let report = world.step().clone();
    (report, world.bodies().map(|(id, body)| (id, body.clone(), results(world, id))).collect())
}

#[test]
fn a_restored_world_replays_to_the_same_bits_and_events() {
    let mut world = World::new(floor());
    let plate = squares(40.0, &[(Vec3::ZERO, Vec3::Y, ROAD)]);
    (0..12).for_each(|at| _ = world.add_object(Object::new(plate.clone(), [20.0 * at as f32, 10.0, 100.0])));
    let mut saved = empty_world();
    let mut events = 0;
    for first in (0..400).step_by(10) {
        let replay = |world: &mut World| Vec::from_iter((first..first + 10).map(|frame| play(world, frame)));
        saved.clone_from(&world);
        let original = replay(&mut world);
        assert!(replay(&mut saved.clone()) == original);
        play(&mut world, 1000 + first);
        world.clone_from(&saved);
        assert!(replay(&mut world) == original);
        events += original.iter().map(|(report, _)| report.events.len()).sum::<usize>();
    }
    assert!(events > 50, "{events}");
}

#[test]
fn ids_survive_as_integers_and_user_data_is_kept() {
    let mut world = empty_world();
    let gone = add_ball(&mut world, [0.0; 3], Motion::Discrete);
    world.remove_body(gone);
    let body = add_ball(&mut world, [0.0; 3], Motion::Discrete);
    let object = world.add_object(Object::new(floor(), [0.0; 3]));
    world[body].user_data = u64::MAX;
    world[object].user_data = 7;
    world.step();
    let copy = world.clone();
    assert_eq!(copy[BodyId::from(u64::from(body))].user_data, u64::MAX);
    assert_eq!(copy[ObjectId::from(u64::from(object))].user_data, 7);
    assert_eq!(Vec::from_iter(copy.objects().map(|(id, _)| id)), [object]);
    assert!([0, u64::MAX, gone.into()].into_iter().all(|number| copy.body(number.into()).is_none()));
}
