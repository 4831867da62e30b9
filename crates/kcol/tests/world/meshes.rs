//! Bodies against the course and mesh objects.

use std::f32::consts::FRAC_PI_2;

use kcol::broad::Layers;
use kcol::world::{Body, Motion, Object, Part, Shape, World};
use kcol::{Mask, Sphere};
use kcol_core::{Quat, Vec3};

use crate::*;

fn corner() -> World {
    let walls = [(Vec3::X * 100.0, Vec3::NEG_X, WALL), (Vec3::Z * 100.0, Vec3::NEG_Z, WALL)];
    World::new(squares(5000.0, &[(Vec3::ZERO, Vec3::Y, ROAD), walls[0], walls[1]]))
}

#[test]
fn a_body_slides_into_a_corner_and_reports_it() {
    for motion in MOTIONS {
        let mut world = corner();
        let ball = add_ball(&mut world, [0.0, 50.0, 30.0], motion);
        for _ in 0..30 {
            world[ball].velocity = [9.0, -7.0, 8.0];
            run(&mut world, 1, 0.0);
        }
        let outcome = world.outcome(ball).unwrap();
        assert_near(world[ball].position, [80.0, 20.0, 80.0]);
        assert_near(world[ball].velocity, [0.0; 3]);
        assert_near(outcome.push, [-9.0, 7.0, -8.0]);
        assert_near(outcome.velocity_change, [-9.0, 7.0, -8.0]);
        assert_eq!(outcome.types, Mask(1 << ROAD | 1 << WALL), "{motion:?}");
        assert_eq!((outcome.floor.unwrap().attribute(), outcome.wall.unwrap().attribute()), (Some(ROAD), Some(WALL)));
    }
}

#[test]
fn a_body_crosses_a_seam_without_a_bump() {
    for motion in MOTIONS {
        let mut world = World::new(floor());
        let ball = add_ball(&mut world, [-100.0, 20.0, 13.0], motion);
        world[ball].velocity = [3.0, 0.0, 0.0];
        for frame in 1..=70 {
            run(&mut world, 1, 1.0);
            assert_near(world[ball].position, [-100.0 + 3.0 * frame as f32, 20.0, 13.0]);
            assert!(world.outcome(ball).unwrap().is_grounded(), "{motion:?} at frame {frame}");
        }
    }
}

#[test]
fn only_a_discrete_body_tunnels() {
    let ends = MOTIONS.map(|motion| {
        let mut world = corner();
        let ball = add_ball(&mut world, [0.0, 50.0, 0.0], motion);
        world[ball].position[0] = 3000.0;
        world.step();
        world[ball].position[0].round()
    });
    assert_eq!(ends, [3000.0, 80.0]);
}

#[test]
fn a_bounce_mirrors_the_move_and_the_velocity() {
    let mut world = corner();
    let ball = add_ball(&mut world, [0.0, 50.0, 0.0], Motion::Swept);
    world[ball].bounce = 1.0;
    world[ball].velocity = [500.0, 0.0, 10.0];
    run(&mut world, 1, 0.0);
    assert_near(world[ball].position, [-340.0, 50.0, 10.0]);
    assert_near(world[ball].velocity, [-500.0, 0.0, 10.0]);
}

#[test]
fn a_bouncing_body_comes_to_rest() {
    for motion in MOTIONS {
        let mut world = World::new(floor());
        let ball = add_ball(&mut world, [0.0, 150.0, 0.0], motion);
        world[ball].bounce = 0.5;
        run(&mut world, 200, 1.0);
        assert_near(world[ball].position, [0.0, 20.0, 0.0]);
        assert_near(world[ball].velocity, [0.0; 3]);
    }
}

#[test]
fn a_type_that_is_not_solid_is_reported_and_one_outside_the_mask_is_not() {
    let mut world = World::new(squares(500.0, &[(Vec3::ZERO, Vec3::Y, FALL_BOUNDARY), (-Vec3::Y, Vec3::Y, ROAD)]));
    let ball = add_ball(&mut world, [0.0, 300.0, 0.0], Motion::Swept);
    world[ball].mask = Mask(!(1 << ROAD));
    world[ball].position[1] = -300.0;
    world.step();
    assert_near(world[ball].position, [0.0, -300.0, 0.0]);
    assert_eq!(world.outcome(ball).unwrap().types, Mask::of(FALL_BOUNDARY));
}

#[test]
fn hitboxes_turn_with_their_body() {
    for motion in MOTIONS {
        let mut world = World::new(floor());
        let shape = Shape::new(&[Sphere::new([0.0; 3], 10.0), Sphere::new([50.0, 0.0, 0.0], 10.0)]).unwrap();
        let mut body = Body::new(&shape, [0.0, 90.0, 0.0]);
        // A quaternion need not be of unit length.
        body.motion = motion;
        body.rotation = (Quat::from_rotation_z(-FRAC_PI_2) * 3.0).to_array();
        let id = world.add_body(body);
        run(&mut world, 30, 1.0);
        assert_near(world[id].position, [0.0, 60.0, 0.0]);
        assert_eq!(world.outcome(id).unwrap().floor.unwrap().hitbox, 1);
    }
}

#[test]
fn a_platform_carries_a_stack_up_down_and_round() {
    for motion in MOTIONS {
        let mut world = empty_world();
        let mut platform = Object::new(squares(100.0, &[(Vec3::Y * 5.0, Vec3::Y, ROAD)]), [0.0, -10.0, 0.0]);
        platform.scale = 2.0;
        platform.velocity = [1.0, 2.0, 3.0];
        let platform = world.add_object(platform);
        let balls = [20.0, 60.0].map(|y| add_ball(&mut world, [150.0, y, 0.0], motion));
        run(&mut world, 3, 1.0);
        for frame in 1..=60 {
            let turn = Quat::from_rotation_y(0.02 * frame as f32);
            let place = Vec3::new(5.0 * frame as f32, 30.0 * (0.3 * frame as f32).sin(), 0.0);
            world[platform].position = (place - Vec3::Y * 10.0).into();
            world[platform].rotation = turn.to_array();
            run(&mut world, 1, 1.0);
            for (ball, y) in balls.into_iter().zip([20.0, 60.0]) {
                let expected = place + turn * Vec3::new(150.0, y, 0.0);
                assert!(expected.distance(world[ball].position.into()) < 0.1, "{motion:?} at frame {frame}");
                assert_eq!(world.outcome(ball).unwrap().carried_velocity, [1.0, 2.0, 3.0]);
            }
        }
        let floor = world.outcome(balls[0]).unwrap().floor.unwrap();
        assert!(matches!(floor.with, Part::Object { id, .. } if id == platform));

        world.remove_object(platform).unwrap();
        run(&mut world, 1, 1.0);
        assert!(!world.outcome(balls[0]).unwrap().is_grounded());
    }
}

#[test]
fn a_moving_wall_pushes_the_bodies_on_its_layers() {
    for motion in MOTIONS {
        let mut world = empty_world();
        let mut wall = Object::new(squares(200.0, &[(Vec3::ZERO, Vec3::Y, WALL)]), [0.0; 3]);
        wall.rotation = Quat::from_rotation_z(-FRAC_PI_2).to_array();
        wall.velocity = [15.0, 0.0, 0.0];
        wall.layers = Layers::new(1, 1);
        let wall = world.add_object(wall);
        let [pushed, passed] = [0.0, 90.0].map(|z| add_ball(&mut world, [25.0, 0.0, z], motion));
        world[passed].layers = Layers::new(2, u32::MAX);
        world[wall].position[0] = 15.0;
        world.step();
        assert_near(world[pushed].position, [35.0, 0.0, 0.0]);
        assert_near(world[pushed].velocity, [15.0, 0.0, 0.0]);
        assert_near(world[passed].position, [25.0, 0.0, 90.0]);
    }
}

#[test]
fn a_teleport_hits_nothing_on_the_way() {
    let mut world = corner();
    let ball = add_ball(&mut world, [0.0, 50.0, 0.0], Motion::Swept);
    assert!(world.teleport(ball, [900.0, 50.0, 0.0]));
    assert_eq!(world.step().contacts, 0);
    assert_eq!(world[ball].position, [900.0, 50.0, 0.0]);
}

#[test]
fn a_heavy_body_cannot_push_a_light_one_through_a_wall() {
    for motion in MOTIONS {
        let mut world = corner();
        let [heavy, light] = [0.0, 70.0].map(|x| add_ball(&mut world, [x, 20.0, 0.0], motion));
        world[heavy].mass = 1000.0;
        for _ in 0..10 {
            world[heavy].velocity = [6.0, 0.0, 0.0];
            run(&mut world, 1, 1.0);
            assert!(world[light].position[0] <= 80.01, "{motion:?}: {:?}", world[light].position);
        }
    }
}

#[test]
fn a_bad_object_touches_nothing() {
    for (scale, x) in [(0.0, 0.0), (-1.0, 0.0), (f32::NAN, 0.0), (f32::INFINITY, 0.0), (1.0, f32::NAN)] {
        let mut world = empty_world();
        let object = world.add_object(Object::new(floor(), [0.0; 3]));
        let ball = add_ball(&mut world, [0.0, 20.0, 0.0], Motion::Discrete);
        run(&mut world, 2, 1.0);
        world[object].scale = scale;
        world[object].position[0] = x;
        run(&mut world, 2, 1.0);
        assert!(Vec3::from(world[ball].position).is_finite() && !world.outcome(ball).unwrap().is_grounded());
    }
}

#[test]
fn a_shape_must_have_real_spheres() {
    let good = Sphere::new([0.0; 3], 1.0);
    assert!(Shape::new(&[]).is_err());
    for bad in [Sphere::new([0.0; 3], 0.0), Sphere::new([0.0; 3], -1.0), Sphere::new([f32::NAN; 3], 1.0)] {
        assert!(Shape::new(&[good, bad]).unwrap_err().to_string().starts_with("hitbox 1 has"));
    }
}
