//! Bodies against each other.

use kcol::Sphere;
use kcol::broad::Layers;
use kcol::world::{Body, BodyId, Event, Kind, Motion, Part, Shape, World};
use kcol_core::Vec3;

use crate::*;

/// The deepest overlap of any two bodies that are not turned.
fn deepest_overlap(world: &World) -> f32 {
    let placed = |(id, body): (BodyId, &Body)| {
        let place = |s: &Sphere| (id, Vec3::from(body.position) + Vec3::from(s.center), s.radius);
        body.shape.hitboxes().iter().map(place).collect::<Vec<_>>()
    };
    let all: Vec<_> = world.bodies().flat_map(placed).collect();
    let pairs = all.iter().flat_map(|a| all.iter().map(move |b| (a, b))).filter(|(a, b)| a.0 != b.0);
    pairs.map(|(a, b)| a.2 + b.2 - a.1.distance(b.1)).fold(f32::MIN, f32::max)
}

#[test]
fn bodies_at_the_very_same_point_come_apart_and_are_not_thrown() {
    let block =
        [-25.0, 25.0].into_iter().flat_map(|x| [-60.0, -20.0, 20.0, 60.0].map(|z| Sphere::new([x, 0.0, z], 45.0)));
    for shape in [Shape::ball(45.0).unwrap(), Shape::new(&block.collect::<Vec<_>>()).unwrap()] {
        for count in [2, 3, 12] {
            let mut world = World::new(floor());
            (0..count).for_each(|_| _ = world.add_body(Body::new(&shape, [0.0, 45.0, 0.0])));
            run(&mut world, 60, 1.0);
            assert!(deepest_overlap(&world) < 0.1, "{count} overlap by {}", deepest_overlap(&world));
            world.bodies().for_each(|(_, body)| assert_near(body.velocity, [0.0; 3]));
        }
    }
}

#[test]
fn a_stack_rests_without_jitter_in_whatever_order_it_was_added() {
    for (motion, bounce) in MOTIONS.into_iter().flat_map(|motion| [(motion, 0.0), (motion, 0.3)]) {
        let mut world = World::new(floor());
        let levels = [3, 9, 0, 7, 1, 8, 5, 2, 6, 4];
        let balls = levels.map(|level| add_ball(&mut world, [7.0, 25.0 + 45.0 * level as f32, 0.0], motion));
        world.bodies_mut().for_each(|(_, body, _)| body.bounce = bounce);
        run(&mut world, 200, 1.3);
        for _ in 0..100 {
            let before = balls.map(|ball| Vec3::from(world[ball].position));
            run(&mut world, 1, 1.3);
            for ((ball, level), before) in balls.into_iter().zip(levels).zip(before) {
                assert!(before.distance(world[ball].position.into()) < 1e-3, "{motion:?} level {level} moves");
                assert_near(world[ball].position, [7.0, 20.0 + 40.0 * level as f32, 0.0]);
                assert_near(world[ball].velocity, [0.0; 3]);
                assert!(world.outcome(ball).unwrap().is_grounded());
            }
        }
    }
}

#[test]
fn a_bump_passes_on_velocity_and_keeps_momentum() {
    for (mass, bounce, speeds) in
        [(1.0, 0.0, [5.0, 5.0]), (1.0, 1.0, [0.0, 10.0]), (3.0, 1.0, [5.0, 15.0]), (f32::INFINITY, 0.0, [10.0, 10.0])]
    {
        let mut world = World::new(floor());
        let [mover, target] = [0.0, 65.0].map(|x| add_ball(&mut world, [x, 20.0, 0.0], Motion::Discrete));
        run(&mut world, 1, 1.0);
        world[mover].mass = mass;
        world[mover].bounce = bounce;
        world[mover].velocity = [10.0, 0.0, 0.0];
        run(&mut world, 3, 1.0);
        assert_near(world[mover].velocity, [speeds[0], 0.0, 0.0]);
        assert_near(world[target].velocity, [speeds[1], 0.0, 0.0]);
        let touch = world.contacts(target).last().unwrap();
        assert_eq!(
            (touch.with, touch.depth, touch.normal),
            (Part::Body { id: mover, hitbox: 0 }, 5.0, [1.0, 0.0, 0.0])
        );
    }
}

#[test]
fn a_swept_body_hits_one_that_it_would_have_passed() {
    let mut world = empty_world();
    let shell = add_ball(&mut world, [0.0; 3], Motion::Swept);
    let post = add_ball(&mut world, [500.0, 0.0, 0.0], Motion::Discrete);
    world[shell].velocity = [9000.0, 0.0, 0.0];
    world[shell].bounce = 1.0;
    world[post].mass = f32::INFINITY;
    run(&mut world, 1, 0.0);
    assert_near(world[shell].position, [460.0, 0.0, 0.0]);
    assert_near(world[shell].velocity, [-9000.0, 0.0, 0.0]);
}

#[test]
fn ghosts_and_bodies_on_other_layers_pass_through_bodies_but_not_the_floor() {
    let changes: [fn(&mut Body); 2] = [|body| body.kind = Kind::Ghost, |body| body.layers = Layers::new(1, 0)];
    for change in changes {
        let mut world = World::new(floor());
        let [mover, still] = [0.0, 60.0].map(|x| add_ball(&mut world, [x, 20.0, 0.0], Motion::Discrete));
        change(&mut world[mover]);
        world[mover].velocity = [10.0, 0.0, 0.0];
        run(&mut world, 12, 1.0);
        assert_eq!([world[mover].position, world[still].position], [[120.0, 20.0, 0.0], [60.0, 20.0, 0.0]]);
    }
}

#[test]
fn a_trigger_reports_one_entry_and_one_exit_and_stops_nothing() {
    for (kind, motion, speed) in
        [(Kind::Solid, Motion::Discrete, 7.0), (Kind::Ghost, Motion::Swept, 7.0), (Kind::Solid, Motion::Swept, 900.0)]
    {
        let mut world = empty_world();
        let body = add_ball(&mut world, [0.0; 3], motion);
        let trigger = add_ball(&mut world, [100.0, 10.0, 0.0], Motion::Discrete);
        world[body].kind = kind;
        world[trigger].kind = Kind::Trigger;
        let mut events = Vec::new();
        for _ in 0..30 {
            world[body].position[0] += speed;
            events.extend_from_slice(&world.step().events);
        }
        assert_eq!(events, [Event::Enter { trigger, body }, Event::Exit { trigger, body }]);
        assert_eq!([world[body].position, world[trigger].position], [[30.0 * speed, 0.0, 0.0], [100.0, 10.0, 0.0]]);
    }
}

#[test]
fn a_body_that_falls_for_ever_disturbs_nothing_and_can_come_back() {
    for motion in MOTIONS {
        let mut world = empty_world();
        let pair = [0.0, 30.0].map(|x| add_ball(&mut world, [x, 0.0, 0.0], Motion::Discrete));
        pair.into_iter().for_each(|id| world[id].mass = f32::INFINITY);
        let faller = add_ball(&mut world, [0.0, -100.0, 0.0], motion);
        for y in [-1e10, -1e30, f32::NEG_INFINITY, f32::NAN] {
            world[faller].position[1] = y;
            world[faller].velocity[1] = y;
            assert_eq!(world.step().pairs, 1, "{motion:?} at {y}");
        }
        world[faller].position = [-30.0, 0.0, 0.0];
        world.step();
        assert_near(world[faller].position, [-40.0, 0.0, 0.0]);
        assert_eq!(pair.map(|id| world[id].velocity), [[0.0; 3]; 2]);
    }
}

#[test]
fn ids_outlive_the_removal_of_other_bodies() {
    let mut world = empty_world();
    let [first, second, third] = [500.0, 0.0, 30.0].map(|x| add_ball(&mut world, [x, 0.0, 0.0], Motion::Discrete));
    assert_eq!(world.remove_body(first).unwrap().position, [500.0, 0.0, 0.0]);
    add_ball(&mut world, [900.0, 0.0, 0.0], Motion::Discrete);
    assert!(world.remove_body(first).is_none() && world.body(first).is_none() && !world.teleport(first, [0.0; 3]));
    world.step();
    assert_eq!(world.contacts(second).next().unwrap().with, Part::Body { id: third, hitbox: 0 });
}

#[test]
fn a_touch_gives_its_point_on_the_other_surface() {
    let mut world = World::new(floor());
    let ball = Shape::ball(50.0).unwrap();
    let [left, right] = [0.0, 90.0].map(|x| world.add_body(Body::new(&ball, [x, 50.0, 0.0])));
    world.step();
    for (id, x, on_other) in [(left, 0.0, 40.0), (right, 90.0, 50.0)] {
        let outcome = world.outcome(id).unwrap();
        let with_body = world.contacts(id).find(|touch| matches!(touch.with, Part::Body { .. })).unwrap();
        assert_near(with_body.point, [on_other, 50.0, 0.0]);
        assert_near(outcome.floor.unwrap().point, [x, 0.0, 0.0]);
    }
}

#[test]
fn a_ball_that_lands_on_one_that_has_just_bounced_gains_no_energy() {
    let mut world = World::new(floor());
    let balls = [21.0, 63.0].map(|y| add_ball(&mut world, [900.0, y, 0.0], Motion::Swept));
    world.step();
    for (ball, speed) in balls.into_iter().zip([4.0, 8.0]) {
        (world[ball].bounce, world[ball].velocity) = (1.0, [0.0, -speed, 0.0]);
    }
    run(&mut world, 1, 0.0);
    let energy: f32 = balls.iter().map(|&ball| Vec3::from(world[ball].velocity).length_squared()).sum();
    assert!(energy <= 80.01, "{energy}");
}

#[test]
fn a_new_shape_that_reaches_into_the_floor_comes_out_on_top() {
    let mut world = World::new(floor());
    let ball = add_ball(&mut world, [900.0, 20.0, 0.0], Motion::Swept);
    run(&mut world, 3, 1.3);
    world[ball].shape = Shape::new(&[Sphere::new([0.0, -30.0, 0.0], 20.0)]).unwrap();
    run(&mut world, 1, 1.3);
    assert_near(world[ball].position, [900.0, 50.0, 0.0]);
}
