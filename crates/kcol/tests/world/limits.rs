//! The manual's promises about the world, each tried at its limit.

use kcol::reference::InstructionSet;
use kcol::world::{Motion, Object, Targets, World};
use kcol::{Cast, Mesh, Settings, Sphere, Surfaces};
use kcol_core::Vec3;

use crate::setting::*;
use crate::walks::random_level;
use crate::{MOTIONS, add_ball, empty_world, results, run};

fn thin_wall() -> Vec<Triangle> {
    block([-1.0, -900.0, -900.0], [0.0, 900.0, 900.0])
}

#[test]
fn a_discrete_body_is_stopped_up_to_its_diameter_or_its_radius_plus_the_thickness() {
    for setting in settings().filter(|setting| setting.motion == Motion::Discrete) {
        for (thickness, speed) in [(0.0, 19.9), (300.0, 309.0)] {
            for gap in [0.0, 0.3, 0.9].map(|share| share * speed) {
                let mut mesh_settings = Settings::default();
                mesh_settings.thickness = Some(thickness * setting.scale);
                let mesh = Mesh::with_settings(&setting.source(&thin_wall(), &[]), &mesh_settings).unwrap();
                let mut stage = Stage { setting, world: World::new(mesh) };
                let ball = stage.add_ball(10.0, [10.0 + gap, 0.0, 0.0]);
                stage.set_velocity(ball, [-speed, 0.0, 0.0]);
                stage.step(0.0);
                stage.assert_near(stage.position(ball), [10.0, 0.0, 0.0], 0.05);
            }
        }
    }
}

#[test]
fn a_discrete_body_lands_from_far_if_it_ends_near_the_floor() {
    for setting in settings() {
        let mut stage = setting.stage(&ground());
        let ball = stage.add_ball(10.0, [0.0, 1000.0, 0.0]);
        stage.set_velocity(ball, [300.0, -1009.0, 0.0]);
        stage.step(0.0);
        stage.assert_near(stage.position(ball), [300.0, 10.0, 0.0], 0.05);
    }
}

#[test]
fn an_object_pushes_a_body_at_up_to_48_radii_a_step() {
    for (setting, start) in settings().flat_map(|setting| [11.0, 200.0, 470.0].map(|start| (setting, start))) {
        let mut stage = setting.stage(&[]);
        let wall = stage.add_object(&thin_wall(), 0, Vec3::ZERO);
        let ball = stage.add_ball(10.0, [start, 0.0, 0.0]);
        stage.move_object(wall, Vec3::X * 479.0, Vec3::X * 479.0);
        stage.step(0.0);
        stage.assert_near(stage.position(ball), [489.0, 0.0, 0.0], 0.05);
        stage.assert_near(stage.velocity(ball), [479.0, 0.0, 0.0], 0.5);
    }
}

#[test]
fn a_body_that_is_put_in_a_floor_comes_out_on_top_as_a_slide_does() {
    for (setting, height) in settings().flat_map(|setting| [0.0, -1.0, -35.0].map(|height| (setting, height))) {
        let mut stage = setting.stage(&ground());
        let sunk = Vec3::new(30.0, height, 70.0);
        let pushed = stage.world.push_out(Sphere::new(setting.point(sunk), 40.0 * setting.scale));
        stage.assert_near(setting.local_point(pushed.position), sunk.with_y(40.0), 0.05);

        let ball = stage.add_ball(40.0, sunk);
        stage.step(GRAVITY);
        stage.assert_near(stage.position(ball), sunk.with_y(40.0), 0.05);

        stage.world.teleport(ball, setting.point(sunk));
        stage.step(GRAVITY);
        stage.assert_near(stage.position(ball), sunk.with_y(40.0), 0.05);

        stage.world.set_course(setting.mesh(&block([-900.0, -900.0, -900.0], [900.0, 40.0 - height, 900.0])));
        stage.step(GRAVITY);
        stage.assert_near(stage.position(ball), sunk.with_y(80.0 - height), 0.05);
    }
}

#[test]
fn a_mesh_keeps_its_own_up_until_the_world_is_given_one() {
    let mut settings = Settings::default();
    settings.surfaces = Some(Surfaces::by_slope(Vec3::X, 50.0));
    let source = crate::setting::settings().next().unwrap().source(&thin_wall(), &[]);
    let mut world = empty_world();
    world.add_object(Object::new(Mesh::with_settings(&source, &settings).unwrap(), [0.0; 3]));
    let ball = add_ball(&mut world, [19.0, 0.0, 0.0], Motion::Discrete);
    world.step();
    assert!(world.outcome(ball).unwrap().is_grounded());
    world.set_up(Vec3::Y).unwrap();
    world.step();
    assert!(!world.outcome(ball).unwrap().is_grounded());
}

#[test]
fn queries_see_things_where_the_last_step_left_them() {
    let mut stage = settings().next().unwrap().stage(&[]);
    let wall = stage.add_object(&thin_wall(), 0, Vec3::ZERO);
    let ball = stage.add_ball(10.0, [100.0, 0.0, 0.0]);
    let distances = |world: &World| {
        let ray = Cast::ray_along([500.0, 0.0, 0.0], Vec3::NEG_X, f32::INFINITY);
        [Targets::ALL, Targets::MESHES].map(|targets| world.cast(ray.targets(targets)).unwrap().distance.round())
    };
    stage.world[wall].position[0] = -50.0;
    stage.world[ball].position[0] = 200.0;
    assert_eq!(distances(&stage.world), [390.0, 500.0]);
    stage.world.step();
    assert_eq!(distances(&stage.world), [290.0, 550.0]);
}

#[test]
fn bodies_have_the_same_bits_on_every_instruction_set() {
    let level = random_level(&mut fastrand::Rng::with_seed(1)).concat();
    let mesh = settings().next().unwrap().mesh(&level);
    let ends = Vec::from_iter(InstructionSet::all().into_iter().map(|set| {
        let mut world = World::new(set.mesh(mesh.clone()));
        for index in 0..30 {
            let ball = add_ball(&mut world, [35.0 * index as f32 - 500.0, 400.0, 0.0], MOTIONS[index % 2]);
            world[ball].velocity = [3.0, 0.0, index as f32 - 15.0];
        }
        run(&mut world, 100, GRAVITY);
        Vec::from_iter(world.bodies().map(|(id, body)| (body.clone(), results(&world, id))))
    }));
    assert!(ends[0].iter().filter(|(_, (outcome, _))| outcome.is_grounded()).count() > 10);
    assert!(ends.iter().all(|end| *end == ends[0]));
}
