//! Seams, corners and tight places, in every setting.

use kcol::world::{Object, Targets};
use kcol::{Cast, Mesh, Sphere};
use kcol_core::{Quat, Vec3};

use crate::setting::*;

/// A floor, and two walls that meet at the origin and open towards -x by `degrees`.
fn corner(degrees: f32) -> Vec<Triangle> {
    let half = degrees.to_radians() / 2.0;
    let left = turned(block([-1500.0, 0.0, 0.0], [100.0, 400.0, 50.0]), Quat::from_rotation_y(half));
    let right = turned(block([-1500.0, 0.0, -50.0], [100.0, 400.0, 0.0]), Quat::from_rotation_y(-half));
    [ground(), left, right].concat()
}

#[test]
fn a_ball_coasts_over_the_joint_of_two_flush_boxes() {
    let boxes = [-600.0, 0.0].map(|x| block([x, -200.0, -300.0], [x + 600.0, 0.0, 300.0]));
    for (setting, in_course) in settings().flat_map(|setting| [0, 1, 2].map(|count| (setting, count))) {
        let mut stage = setting.stage(&boxes[..in_course].concat());
        boxes[in_course..].iter().for_each(|triangles| _ = stage.add_object(triangles, 0, Vec3::ZERO));
        let ball = stage.add_ball(50.0, [-400.0, 50.0, 0.0]);
        stage.set_velocity(ball, [5.0, 0.0, 0.0]);
        for _ in 0..160 {
            stage.step(GRAVITY);
            stage.assert_near(stage.velocity(ball), [5.0, 0.0, 0.0], 0.005);
        }
        stage.assert_near(stage.position(ball), [400.0, 50.0, 0.0], 0.2);
    }
}

#[test]
fn a_ball_crosses_a_row_of_real_platforms() {
    let Some(samples) = kcol_testkit::samples() else { return };
    let platform = std::sync::Arc::new(Mesh::open(samples.join("levels/platform-large.glb")).unwrap());
    let top = platform.bounds().unwrap()[1][1];
    for setting in settings() {
        let mut stage = setting.stage(&[]);
        for x in [0.0, 500.0, 1000.0, 1500.0] {
            let mut object = Object::new(platform.clone(), setting.point([x, 0.0, 0.0]));
            object.rotation = setting.rotation.to_array();
            object.scale = 100.0 * setting.scale;
            stage.world.add_object(object);
        }
        let ball = stage.add_ball(40.0, [0.0, 100.0 * top + 40.0, 0.0]);
        stage.drive(ball, [400.0 / 60.0, 0.0], 240);
        assert!(stage.position(ball).x > 1550.0 && stage.position(ball).y > 40.0, "{}", stage.position(ball));
    }
}

#[test]
fn a_ball_rides_over_a_low_step() {
    for setting in settings() {
        let mut stage = setting.stage(&[ground(), block([0.0, -50.0, -300.0], [900.0, 2.0, 300.0])].concat());
        let ball = stage.add_ball(50.0, [-200.0, 50.0, 0.0]);
        stage.drive(ball, [5.0, 0.0], 100);
        stage.assert_near(stage.position(ball).with_x(0.0), [0.0, 52.0, 0.0], 0.1);
        assert!(stage.position(ball).x > 295.0);
    }
}

#[test]
fn a_ball_that_is_driven_into_a_corner_rests_there() {
    for (setting, degrees) in settings().flat_map(|setting| [10.0, 30.0, 90.0, 105.0, 150.0].map(|d| (setting, d))) {
        let mut stage = setting.stage(&corner(degrees));
        let ball = stage.add_ball(50.0, [-1000.0, 50.0, 17.0]);
        stage.drive(ball, [20.0, 1.0], 120);
        for _ in 0..10 {
            stage.drive(ball, [20.0, 1.0], 1);
            stage.assert_near(stage.position(ball), [-50.0 / (degrees.to_radians() / 2.0).sin(), 50.0, 0.0], 0.1);
            stage.assert_near(stage.velocity(ball), Vec3::ZERO, 1e-3);
        }
    }
}

#[test]
fn a_ball_comes_to_rest_in_a_sharp_trough() {
    let half = 10f32.to_radians();
    let right = turned(block([0.0, -100.0, -500.0], [50.0, 1500.0, 500.0]), Quat::from_rotation_z(-half));
    let left = turned(block([-50.0, -100.0, -500.0], [0.0, 1500.0, 500.0]), Quat::from_rotation_z(half));
    for (setting, bounce) in settings().flat_map(|setting| [(setting, 0.0), (setting, 0.5)]) {
        let mut stage = setting.stage(&[&left[..], &right].concat());
        let ball = stage.add_ball(50.0, [20.0, 800.0, 0.0]);
        stage.world[ball].bounce = bounce;
        (0..200).for_each(|_| stage.step(GRAVITY));
        for _ in 0..5 {
            stage.step(GRAVITY);
            stage.assert_near(stage.position(ball), [0.0, 287.94, 0.0], 0.1);
            stage.assert_near(stage.velocity(ball), Vec3::ZERO, 1e-3);
        }
    }
}

#[test]
fn a_ball_stops_where_it_fits_under_a_sloping_ceiling() {
    let ceiling = block([-1500.0, 0.0, -500.0], [100.0, 50.0, 500.0]);
    let level = [ground(), turned(ceiling, Quat::from_rotation_z(-10f32.to_radians()))].concat();
    for setting in settings() {
        let mut stage = setting.stage(&level);
        let ball = stage.add_ball(50.0, [-1000.0, 50.0, 0.0]);
        stage.drive(ball, [20.0, 0.0], 60);
        stage.assert_near(stage.position(ball), [-50.0 / 5f32.to_radians().tan(), 50.0, 0.0], 0.2);
        assert!(!stage.world.outcome(ball).unwrap().squeezed);
    }
}

#[test]
fn a_ball_falls_freely_past_the_joint_of_a_stacked_wall() {
    let [lower, upper] = [0.0, 300.0].map(|y| block([0.0, y, -300.0], [200.0, y + 300.0, 300.0]));
    for setting in settings() {
        let mut stage = setting.stage(&[&ground()[..], &lower, &upper].concat());
        let ball = stage.add_ball(50.0, [-50.0, 500.0, 0.0]);
        for steps in 1..=30 {
            stage.drive(ball, [10.0, 0.0], 1);
            let height = (500.0 - GRAVITY * (steps * (steps + 1) / 2) as f32).max(50.0);
            stage.assert_near(stage.position(ball), [-50.0, height, 0.0], 0.05);
            assert_eq!(stage.world.outcome(ball).unwrap().is_grounded(), height == 50.0);
        }
    }
}

#[test]
fn bodies_and_slides_enter_and_pass_a_gap_of_their_own_width() {
    let lintel = block([0.0, 100.0, -300.0], [400.0, 200.0, 300.0]);
    let jambs = [-250.0, 50.0].map(|z| block([0.0, 0.0, z], [400.0, 200.0, z + 200.0])).concat();
    let gaps = [lintel.clone(), jambs.clone(), [lintel, jambs].concat()];
    for (setting, gap) in settings().flat_map(|setting| gaps.iter().map(move |gap| (setting, gap))) {
        for speed in [1.0, 7.0, 50.0] {
            let mut stage = setting.stage(&[&ground()[..], gap].concat());
            let ball = stage.add_ball(50.0, [-100.0, 50.0, 0.0]);
            let mut sphere = Sphere::new(stage.world[ball].position, 50.0 * setting.scale);
            let steps = (700.0 / speed) as usize;
            stage.set_velocity(ball, [speed, 0.0, 0.0]);
            for _ in 0..steps {
                stage.step(GRAVITY);
                let goal = Vec3::from(sphere.center) + setting.vector([speed, -GRAVITY, 0.0]);
                let slide = stage.world.slide(Cast::sweep(sphere, goal).targets(Targets::MESHES));
                assert!(!slide.squeezed && !stage.world.outcome(ball).unwrap().squeezed);
                sphere.center = slide.position;
            }
            stage.assert_near(stage.position(ball), [600.0, 50.0, 0.0], 1.0);
            stage.assert_near(setting.local_point(sphere.center), [600.0, 50.0, 0.0], 1.0);
        }
    }
}

#[test]
fn a_sphere_is_pushed_out_of_a_corner_and_straight_up_from_a_buried_face() {
    let joint = [-600.0, 0.0].map(|x| block([x, -200.0, -300.0], [x + 600.0, 0.0, 300.0])).concat();
    let low_roof = [ground(), block([-500.0, 80.0, -500.0], [500.0, 200.0, 500.0])].concat();
    for setting in settings().take(4) {
        for (level, start, end, is_squeezed) in [
            (&corner(30.0), [-150.0, 30.0, 5.0], [-193.19, 50.0, 0.0], false),
            (&joint, [-10.0, 5.0, 0.0], [-10.0, 50.0, 0.0], false),
            (&low_roof, [0.0, 60.0, 0.0], [0.0, 40.0, 0.0], true),
        ] {
            let stage = setting.stage(level);
            let sphere = Sphere::new(setting.point(start), 50.0 * setting.scale);
            let pushed = stage.world.course().push_out(sphere);
            stage.assert_near(setting.local_point(pushed.position), end, 0.1);
            assert_eq!(pushed.squeezed, is_squeezed);
            assert_eq!(stage.world.push_out(sphere).position, pushed.position);
        }
    }
}

#[test]
fn a_slide_keeps_its_height_far_from_the_origin() {
    let tiles = (0..40).flat_map(|tile| {
        let z = 586_500.0 + 2.0 * tile as f32;
        block([-9.0, -1.0, z], [9.0, 0.0, z + 2.0])
    });
    let mesh = Mesh::from_triangles(&Vec::from_iter(tiles.map(|corners| corners.map(Into::into))), &[]).unwrap();
    let mut center = Vec3::new(0.0, 0.5, 586_507.0);
    for _ in 0..200 {
        center =
            mesh.slide(Cast::sweep(Sphere::new(center, 0.5), center + Vec3::new(0.01, -0.1, 0.25))).position.into();
        assert_eq!(center.y, 0.5);
    }
    assert_eq!(center.z, 586_557.0);
}
