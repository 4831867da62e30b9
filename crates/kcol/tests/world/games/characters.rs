//! A character among bodies, one-way shelves and far slopes.

use fastrand::Rng;
use kcol::{Capsule, Filter, Mask, Settings, Surfaces};

use super::*;
use crate::character::ramp;

#[test]
fn it_steps_over_a_low_immovable_ball() {
    for (setting, speed) in settings().flat_map(|setting| [1.0, 4.0, 9.0].map(|speed| (setting, speed))) {
        for (radius, height) in [(0.1, 0.1), (1.0, -0.8)] {
            let mut stage = setting.stage(&ground());
            let hero = stage.add_hero([-1.5, 0.0, 0.0]);
            let ball = stage.add_ball(radius, [0.0, height, 0.0]);
            (stage.world[ball].mass, stage.world[ball].mask) = (f32::INFINITY, Mask::NONE);
            let (mut peak, mut was_felt) = (0.0f32, false);
            for _ in 0..(180.0 / speed) as usize {
                stage.steer(hero, [speed, 0.0]);
                peak = peak.max(stage.position(hero).y);
                was_felt |= stage.world.contacts(ball).any(|touch| touch.body() == Some(hero));
            }
            let case = (stage.position(hero), peak, radius, speed, setting);
            assert!(stage.position(hero).x > 1.3 && (0.18..0.21).contains(&peak) && was_felt, "{case:?}");
        }
    }
}

#[test]
fn a_body_that_it_stands_on_carries_it() {
    for (setting, velocity) in
        settings().flat_map(|setting| [[3.0, 0.0, 1.0], [0.0, -5.0, 2.0]].map(|own| (setting, own)))
    {
        let mut stage = setting.stage(&[]);
        let turtle = stage.add_ball(1.0, [0.0, -1.0, 0.0]);
        stage.world[turtle].mass = f32::INFINITY;
        let hero = stage.add_hero([0.0, 0.05, 0.0]);
        (0..10).for_each(|_| _ = stage.steer(hero, [0.0; 2]));
        stage.set_velocity(turtle, velocity);
        for frame in 0..90 {
            if frame == 30 {
                stage.set_velocity(hero, [0.0, 4.0, 0.0]);
            }
            stage.steer(hero, [0.0; 2]);
            assert!(
                (50..55).contains(&frame) || stage.is_grounded(hero) != (30..50).contains(&frame),
                "{frame} in {setting:?}"
            );
        }
        stage.assert_near(stage.position(hero) - stage.position(turtle), Vec3::Y, 0.02);
        stage.assert_near(stage.true_velocity(hero), velocity, 0.05);
        assert_eq!(stage.world.character(hero).unwrap().floor().unwrap().body(), Some(turtle));
    }
}

#[test]
fn it_lands_on_a_one_way_shelf_only_if_its_feet_clear_it() {
    for (setting, (speed, ends_at)) in
        settings().flat_map(|setting| [(7.0, 0.0), (7.8, 0.0), (9.0, 1.5)].map(|case| (setting, case)))
    {
        let shelf = [[-3.0, 1.5, -3.0], [0.0, 1.5, 3.0], [3.0, 1.5, -3.0]].map(Vec3::from);
        let source = setting.source(&[&[shelf][..], &ground()].concat(), &[&[1][..], &[0; 12]].concat());
        let mut own = Settings::default();
        own.surfaces = Some(Surfaces::by_slope(setting.vector(Vec3::Y), 50.0).with_one_way(Mask::of(1)));
        let mut stage = Stage { setting, world: kcol::world::World::new(Mesh::with_settings(&source, &own).unwrap()) };
        let hero = stage.add_hero([0.0, 0.0, -4.0]);
        (0..60).for_each(|_| _ = stage.steer(hero, [0.0, 4.0]));
        stage.set_velocity(hero, [0.0, speed, 0.0]);
        (0..70).for_each(|_| _ = stage.steer(hero, [0.0; 2]));
        stage.assert_near(stage.position(hero), [0.0, ends_at, 0.0], 0.01);
    }
}

#[test]
fn it_has_no_vertical_velocity_at_rest_on_a_far_slope() {
    let mut rng = Rng::with_seed(2);
    for _ in 0..200 {
        let turn = Quat::from_rotation_y(rng.f32() * 6.3);
        let setting = crate::setting::Setting {
            rotation: turn,
            origin: turn * Vec3::new(300.0, 0.0, 9.0),
            ..settings().next().unwrap()
        };
        let mesh = setting.mesh(&ramp(5.0 + 40.0 * rng.f32(), 9.0));
        let mut hero = Character::new(0.4, 1.8, setting.point([3.0, 4.0, 0.0])).unwrap();
        let walk = setting.vector([rng.f32(), 0.0, rng.f32()]);
        for frame in 0..120 {
            hero.velocity = (walk * f32::from(frame < 60)).with_y(hero.velocity[1] - GRAVITY * FRAME).into();
            hero.walk(&mesh, Vec3::from(hero.velocity) * FRAME);
            assert!(!hero.is_grounded() || hero.velocity[1] == 0.0);
        }
        assert!(hero.is_grounded());
    }
}

#[test]
fn an_overlap_frees_a_capsule_whose_axis_grazes_a_needle() {
    let mut rng = Rng::with_seed(3);
    let mut random = |size: f32| (Vec3::new(rng.f32(), rng.f32(), rng.f32()) - 0.5) * size;
    let mut touches = Vec::new();
    for _ in 0..3000 {
        let [a, b] = [random(9.0), random(9.0)];
        let needle = Mesh::from_triangles(&[[a, b, b + random(0.02)].map(Into::into)], &[]).unwrap();
        let (middle, half_axis) = (a.lerp(b, 0.5 + random(1.0).x) + random(0.001), random(1.5));
        let capsule = |middle: Vec3, radius| Capsule::new(middle - half_axis, middle + half_axis, radius);
        needle.overlaps(capsule(middle, 0.4), Filter::SOLID, &mut touches);
        let freed = middle + Vec3::from(touches[0].normal) * touches[0].depth;
        needle.overlaps(capsule(freed, 0.398), Filter::SOLID, &mut touches);
        assert_eq!(touches, []);
    }
}

#[test]
fn it_does_not_sink_into_a_light_body_that_it_presses_into_a_corner() {
    let walls = [[2.0, -9.0, 9.0], [-9.0, 0.5, 9.0], [-9.0, -9.0, -0.5]]
        .map(|[x, z, far_z]| block([x, 0.0, z], [3.0, 9.0, far_z]));
    for (setting, mass) in settings().flat_map(|setting| [0.01, 0.1, 1.0].map(|mass| (setting, mass))) {
        let mut stage = setting.stage(&[ground(), walls.concat()].concat());
        let hero = stage.add_hero(Vec3::ZERO);
        let ball = stage.add_ball(0.5, [1.5, 0.5, 0.0]);
        stage.world[ball].mass = mass;
        (0..120).for_each(|_| _ = stage.steer(hero, [5.0, 0.0]));
        stage.assert_near(stage.position(hero).with_z(0.0), [0.6, 0.0, 0.0], 0.1);
    }
}

#[test]
fn its_own_shot_does_not_keep_it_from_standing_up() {
    let mut stage = settings().next().unwrap().stage(&ground());
    let hero = stage.add_hero(Vec3::ZERO);
    assert!(stage.world.set_character_height(hero, 1.0).unwrap());
    let shot = stage.add_ball(0.1, [0.0, 1.5, 0.0]);
    assert!(!stage.world.set_character_height(hero, 1.8).unwrap());
    stage.world[shot].owner = Some(hero);
    assert!(stage.world.set_character_height(hero, 1.8).unwrap());
}
