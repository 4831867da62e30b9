//! Carriers, crushers and triggers, in every setting.

use kcol::world::{Body, Event, Kind, Motion, Shape, Targets, World};
use kcol::{Cast, Mask, Mesh, Sphere};
use kcol_core::{Quat, Vec3};

use crate::setting::*;
use crate::{FALL_BOUNDARY, ROAD, add_ball, empty_world, floor, run};

const SOUND_TRIGGER: u16 = 0x18;

fn deck() -> Vec<Triangle> {
    block([-300.0, -20.0, -300.0], [300.0, 0.0, 300.0])
}

fn continuous() -> impl Iterator<Item = Setting> {
    settings().filter(|setting| setting.motion != Motion::Discrete)
}

#[test]
fn an_infinite_mass_cannot_shove_a_ball_through_the_floor() {
    for setting in settings() {
        let mut stage = setting.stage(&ground());
        let ball = stage.add_ball(40.0, [0.0, 40.0, 0.0]);
        let press = stage.add_ball(200.0, [0.0, 300.0, 0.0]);
        stage.world[press].mass = f32::INFINITY;
        stage.set_velocity(press, [0.0, -10.0, 0.0]);
        for steps in 1..=40 {
            stage.step(GRAVITY);
            assert!(stage.position(ball).y > 39.9, "{} in {setting:?}", stage.position(ball));
            assert!(steps != 3 || stage.world.outcome(ball).unwrap().squeezed, "{setting:?}");
        }
    }
}

#[test]
fn the_course_wins_over_an_object_and_an_object_over_a_body() {
    for setting in settings() {
        let mut stage = setting.stage(&ground());
        let ball = stage.add_ball(50.0, [0.0, 50.0, 0.0]);
        let press = stage.add_object(&deck(), 0, [0.0, 130.0, 0.0]);
        for height in [125.0, 120.0, 110.0, 90.0, 75.0] {
            stage.move_object(press, Vec3::Y * height, Vec3::Y * -10.0);
            stage.step(GRAVITY);
            stage.assert_near(stage.position(ball), [0.0, 50.0, 0.0], 0.1);
            assert_eq!(stage.world.outcome(ball).unwrap().squeezed, height < 120.0, "{height} in {setting:?}");
        }

        let mut stage = setting.stage(&[]);
        stage.add_object(&deck(), 0, Vec3::ZERO);
        stage.add_ball(50.0, [0.0, 120.0, 0.0]);
        let sphere = Sphere::new(setting.point([0.0, 40.0, 0.0]), 50.0 * setting.scale);
        let pushed = stage.world.push_out(sphere);
        stage.assert_near(setting.local_point(pushed.position), [0.0, 50.0, 0.0], 0.1);
        assert!(pushed.squeezed);
    }
}

#[test]
fn a_rider_keeps_its_place_in_a_carriage_and_on_a_lift() {
    let carriage = [deck(), block([-320.0, 0.0, -300.0], [-300.0, 200.0, 300.0])].concat();
    let velocities = [Vec3::X * 20.0, Vec3::X * -70.0, Vec3::Y * 110.0, Vec3::Y * -110.0];
    for (setting, velocity) in settings().flat_map(|setting| velocities.map(|velocity| (setting, velocity))) {
        let mut stage = setting.stage(&[]);
        let carrier = stage.add_object(&carriage, 0, Vec3::ZERO);
        let rider = stage.add_ball(50.0, [-250.0, 50.0, 0.0]);
        stage.step(GRAVITY);
        for steps in 1..=40 {
            stage.move_object(carrier, velocity * steps as f32, velocity);
            stage.step(GRAVITY);
            stage.assert_near(stage.position(rider) - velocity * steps as f32, [-250.0, 50.0, 0.0], 0.1);
            stage.assert_near(stage.velocity(rider), Vec3::ZERO, 0.01);
        }
    }
}

#[test]
fn a_fast_lift_picks_up_a_body_that_it_meets() {
    for setting in settings() {
        let mut stage = setting.stage(&[]);
        let lift = stage.add_object(&deck(), 0, Vec3::ZERO);
        let rider = stage.add_ball(50.0, [0.0, 170.0, 0.0]);
        for steps in 1..=10 {
            stage.move_object(lift, Vec3::Y * (110 * steps) as f32, Vec3::Y * 110.0);
            stage.step(GRAVITY);
        }
        stage.assert_near(stage.position(rider), [0.0, 1150.0, 0.0], 0.1);
    }
}

#[test]
fn the_course_scrapes_a_rider_off_and_a_teleport_leaves_it_behind() {
    for setting in settings() {
        let mut stage = setting.stage(&block([200.0, 1.0, -300.0], [210.0, 200.0, 300.0]));
        let raft = stage.add_object(&deck(), 0, Vec3::ZERO);
        let rider = stage.add_ball(50.0, [0.0, 50.0, 0.0]);
        for x in [0.0, 100.0, 400.0] {
            stage.move_object(raft, Vec3::X * x, Vec3::ZERO);
            stage.step(GRAVITY);
        }
        stage.assert_near(stage.position(rider), [150.0, 50.0, 0.0], 0.1);
        assert!(stage.world.teleport_object(raft, setting.point([400.0, 0.0, 100.0])));
        stage.step(GRAVITY);
        stage.assert_near(stage.position(rider), [150.0, 50.0, 0.0], 0.1);
        stage.move_object(raft, Vec3::new(400.0, 0.0, 130.0), Vec3::ZERO);
        stage.step(GRAVITY);
        stage.assert_near(stage.position(rider), [150.0, 50.0, 30.0], 0.1);
    }
}

#[test]
fn a_turntable_has_a_floor_speed_and_a_bat_sends_a_ball_flying() {
    for setting in settings() {
        let mut stage = setting.stage(&[]);
        let table = stage.add_object(&deck(), 0, Vec3::ZERO);
        let rider = stage.add_ball(50.0, [200.0, 50.0, 0.0]);
        for angle in (0..200).map(|steps| 0.05 * steps as f32) {
            stage.turn_object(table, angle, 0.05);
            stage.step(GRAVITY);
            let turn = Quat::from_rotation_y(angle);
            stage.assert_near(stage.position(rider), turn * Vec3::new(200.0, 50.0, 0.0), 0.1);
            let floor_velocity = setting.local_vector(stage.world.outcome(rider).unwrap().carried_velocity);
            stage.assert_near(floor_velocity, turn * Vec3::Z * -10.0, 0.01);
        }

        let mut stage = setting.stage(&[]);
        let bat = stage.add_object(&block([0.0, -50.0, -5.0], [400.0, 50.0, 5.0]), 0, Vec3::ZERO);
        let ball = stage.add_ball(20.0, [200.0, 0.0, -30.0]);
        stage.turn_object(bat, 0.3, 0.3);
        stage.step(0.0);
        assert!((55.0..70.0).contains(&-stage.velocity(ball).z), "{} in {setting:?}", stage.velocity(ball));
    }
}

#[test]
fn a_continuous_body_reports_every_type_that_it_crosses() {
    let sheet = |y: f32| [[-500.0, y, -500.0], [0.0, y, 500.0], [500.0, y, -500.0]].map(Vec3::from);
    for (setting, [from, to]) in continuous().flat_map(|s| [(s, [300.0, -300.0]), (s, [-300.0, 300.0])]) {
        let source = setting.source(&[sheet(100.0), sheet(0.0)], &[SOUND_TRIGGER, FALL_BOUNDARY]).with_wii_types();
        let mut stage = Stage { setting, world: World::new(Mesh::new(&source)) };
        let ball = stage.add_ball(10.0, Vec3::Y * from);
        stage.set_velocity(ball, Vec3::Y * (to - from));
        stage.step(0.0);
        assert_eq!(stage.world.outcome(ball).unwrap().types, Mask::of(SOUND_TRIGGER) | Mask::of(FALL_BOUNDARY));
    }
}

#[test]
fn a_continuous_body_sets_off_the_triggers_on_both_legs_of_a_bounce() {
    for setting in continuous() {
        let mut stage = setting.stage(&block([500.0, -300.0, -900.0], [600.0, 300.0, 900.0]));
        let body = stage.add_ball(10.0, [0.0, 0.0, -490.0]);
        let triggers = [[250.0, 0.0, -240.0], [250.0, 0.0, 240.0], [0.0; 3]].map(|at| stage.add_ball(10.0, at));
        triggers.iter().for_each(|&trigger| stage.world[trigger].kind = Kind::Trigger);
        stage.world[body].bounce = 1.0;
        stage.set_velocity(body, [980.0, 0.0, 980.0]);
        stage.world[body].position = setting.point([980.0, 0.0, 490.0]).into();
        assert_eq!(stage.world.step().events, [0, 1].map(|at| Event::Enter { trigger: triggers[at], body }));
    }
}

#[test]
fn a_turning_body_stays_in_front_of_a_wall() {
    for setting in settings() {
        let mut stage = setting.stage(&block([-900.0, -300.0, -101.0], [900.0, 300.0, -100.0]));
        let pole = stage.add_body(&[0.0, 200.0].map(|x| Sphere::new([x, 0.0, 0.0], 10.0)), Vec3::ZERO);
        stage.world[pole].rotation = (setting.rotation * Quat::from_rotation_y(1.2)).to_array();
        stage.step(0.0);
        stage.assert_near(stage.position(pole), [0.0, 0.0, 200.0 * 1.2f32.sin() - 90.0], 0.1);
        assert!(stage.world.outcome(pole).unwrap().wall.is_some());
    }
}

#[test]
fn each_mesh_says_which_of_its_own_types_are_solid() {
    for setting in settings() {
        let course = setting.source(&block([-900.0, -999.0, -900.0], [900.0, -900.0, 900.0]), &[ROAD; 12]);
        let mut stage = Stage { setting, world: World::new(Mesh::new(&course.with_wii_types())) };
        stage.add_object(&deck(), FALL_BOUNDARY, Vec3::ZERO);
        let ball = stage.add_ball(50.0, [0.0, 90.0, 0.0]);
        let fall =
            Cast::sweep(Sphere::new(stage.world[ball].position, 50.0 * setting.scale), setting.point(-Vec3::Y * 500.0));
        let slide = stage.world.slide(fall.targets(Targets::MESHES));
        (0..30).for_each(|_| stage.step(GRAVITY));
        stage.assert_near(setting.local_point(slide.position), [0.0, 50.0, 0.0], 0.1);
        stage.assert_near(stage.position(ball), [0.0, 50.0, 0.0], 0.1);
    }
}

#[test]
fn a_pile_at_one_point_parts_with_few_pairs_for_each_body() {
    let mut world = World::new(floor());
    let shape = Shape::ball(20.0).unwrap();
    (0..2000).for_each(|_| _ = world.add_body(Body::new(&shape, [0.0, 20.0, 0.0])));
    let trigger = add_ball(&mut world, [0.0, 20.0, 0.0], Motion::Discrete);
    world[trigger].kind = Kind::Trigger;
    let report = world.step();
    assert!(report.pairs < 20 * 2000 && report.events.len() == 2000, "{}", report.pairs);
    world.remove_body(trigger);
    run(&mut world, 8, 0.0);
    let distances = world.bodies().map(|(_, body)| Vec3::from(body.position).with_y(0.0).length());
    assert!(distances.sum::<f32>() / 2000.0 > 100.0);
}

#[test]
fn one_up_direction_serves_the_course_and_every_object() {
    let wall = Vec::from_iter(block([-300.0, -300.0, -20.0], [300.0, 300.0, 0.0]).iter().map(|c| c.map(Into::into)));
    let mesh = Mesh::from_triangles(&wall, &[]).unwrap();
    let mut world = empty_world();
    assert!(world.set_up([0.0; 3]).is_err() && world.up() == [0.0, 1.0, 0.0]);
    assert_eq!(world.set_course(mesh.clone()).prism_count(), 0);
    world.add_object(kcol::world::Object::new(mesh, [900.0, 0.0, 0.0]));
    let balls = [0.0, 900.0].map(|x| add_ball(&mut world, [x, 0.0, 19.0], Motion::Discrete));
    for (up, is_floor) in [([0.0, 1.0, 0.0], false), ([0.0, 0.0, 5.0], true)] {
        world.set_up(up).unwrap();
        world.step();
        assert_eq!(balls.map(|ball| world.outcome(ball).unwrap().is_grounded()), [is_floor; 2]);
    }
}

#[test]
fn a_platform_that_shrinks_for_ever_vanishes_from_under_a_ball() {
    for setting in settings() {
        let mut stage = setting.stage(&[]);
        let platform = stage.add_object(&block([-200.0, -20.0, -200.0], [200.0, 0.0, 200.0]), 0, Vec3::ZERO);
        let ball = stage.add_ball(20.0, [0.0, 20.0, 0.0]);
        for frame in 0..1200 {
            if frame % 100 == 0 {
                stage.world.teleport(ball, setting.point([0.0, 20.0, 0.0]));
                stage.set_velocity(ball, Vec3::ZERO);
            }
            stage.world[platform].scale *= 0.9;
            stage.step(GRAVITY);
        }
        assert!(stage.position(ball).y < -1000.0, "{} in {setting:?}", stage.position(ball));
    }
}

#[test]
fn a_ball_that_rolls_over_a_flush_panel_within_one_step_reports_its_type() {
    for (setting, speed) in continuous().flat_map(|setting| [(setting, 100.0), (setting, 900.0)]) {
        let strips = [[-500.0, 30.0], [30.0, 45.0], [45.0, 2000.0]];
        let triangles = strips.map(|[from, to]| block([from, -50.0, -300.0], [to, 0.0, 300.0]));
        let attributes = [0, 6, 0].map(|attribute| vec![attribute; triangles[0].len()]).concat();
        let mut stage = setting.stage(&[]);
        stage.world.set_up(setting.vector(Vec3::Y)).unwrap();
        stage.world.set_course(Mesh::new(&setting.source(&triangles.concat(), &attributes)));
        let ball = stage.add_ball(20.0, [0.0, 20.0, 0.0]);
        let types = [0.0, 0.0, speed, speed].map(|speed| {
            stage.drive(ball, [speed, 0.0], 1);
            stage.world.outcome(ball).unwrap().types.contains(6)
        });
        assert_eq!(types, [false, false, true, false], "{speed} in {setting:?}");
    }
}

#[test]
fn an_object_may_jump_between_any_scales_and_places() {
    let poses = [(1.0, 0.0), (1e17, 0.0), (1e-17, 1e18), (1e30, -1e18), (1e9, 1e9)];
    for (from, to) in poses.into_iter().flat_map(|from| poses.map(|to| (from, to))) {
        let mut stage = settings().next().unwrap().stage(&[]);
        let object = stage.add_object(&block([-1.5, -0.3, -1.5], [1.5, 0.3, 1.5]), 0, Vec3::ZERO);
        let ball = stage.add_ball(0.5, [500.0, 2.0, 0.0]);
        for (scale, x) in [from, from, to] {
            (stage.world[object].scale, stage.world[object].position[0]) = (scale, x);
            stage.step(0.0);
            assert!(stage.position(ball).is_finite());
        }
    }
}

#[test]
fn on_a_moving_deck_one_infinite_mass_still_stops_at_another() {
    for setting in settings() {
        let mut stage = setting.stage(&[]);
        let deck = stage.add_object(&ground(), 0, Vec3::ZERO);
        let [runner, guard] = [-60.0, 0.0].map(|x| stage.add_ball(20.0, [x, 20.0, 0.0]));
        stage.world.bodies_mut().for_each(|(_, body, _)| body.mass = f32::INFINITY);
        for frame in (0..=50u8).map(f32::from) {
            stage.move_object(deck, Vec3::NEG_X * 8.0 * frame, Vec3::NEG_X * 8.0);
            stage.set_velocity(runner, [2.0, -1.0, 0.0]);
            stage.set_velocity(guard, [0.0, -1.0, 0.0]);
            stage.step(0.0);
        }
        stage.assert_near(stage.position(guard), [-400.0, 20.0, 0.0], 0.1);
    }
}
