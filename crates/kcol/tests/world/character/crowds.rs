//! Characters that press on each other.

use kcol::world::{BodyId, Part};
use kcol::{Cast, Mask, Sphere};

use super::*;
use crate::setting::Stage;

/// Runs each character at 4 m/s towards `goal`, and returns the least distance between any two axes in any frame.
fn run_for(stage: &mut Stage, heroes: &[BodyId], goal: impl Fn(Vec3) -> Vec3) -> f32 {
    let mut least = f32::MAX;
    for _ in 0..300 {
        for &hero in heroes {
            let way = (goal(stage.position(hero)) - stage.position(hero)).with_y(0.0).normalize_or_zero();
            stage.set_velocity(hero, (way * 4.0 * FRAME).with_y(stage.velocity(hero).y));
        }
        stage.step(GRAVITY * FRAME * FRAME);
        let axes = Vec::from_iter(heroes.iter().map(|&hero| stage.position(hero).with_y(0.0)));
        for (count, axis) in axes.iter().enumerate() {
            least = axes[..count].iter().fold(least, |least, other| least.min(axis.distance(*other)));
        }
    }
    least
}

#[test]
fn a_row_that_presses_on_a_wall_keeps_its_spacing() {
    for (setting, count) in settings().flat_map(|setting| [(setting, 5), (setting, -5), (setting, 12i8)]) {
        let mut stage = setting.stage(&[ground(), block([0.0, 0.0, -9.0], [1.0, 3.0, 9.0])].concat());
        let places = (0..count.abs()).map(|at| if count < 0 { -count - at } else { at + 1 });
        let heroes = Vec::from_iter(places.map(|at| stage.add_hero([-f32::from(at), 0.0, 0.0])));
        let least = run_for(&mut stage, &heroes, |feet| feet + Vec3::X);
        assert!(least > 0.72, "{least} for {count} in {setting:?}");
    }
}

#[test]
fn a_crowd_keeps_its_spacing_at_a_door_and_gets_through() {
    for setting in settings() {
        let posts = [block([0.0, 0.0, 0.6], [0.3, 3.0, 20.0]), block([0.0, 0.0, -20.0], [0.3, 3.0, -0.6])];
        let mut stage = setting.stage(&[ground(), posts.concat()].concat());
        let place = |at: u8| [-2.0 - f32::from(at / 5), 0.0, f32::from(at % 5) - 2.0 + 0.03 * f32::from(at)];
        let heroes = Vec::from_iter((0..20).map(|at| stage.add_hero(place(at))));
        let least = run_for(&mut stage, &heroes, |feet| if feet.x < 0.0 { Vec3::X * 0.5 } else { feet + Vec3::X });
        assert!(least > 0.72, "{least} in {setting:?}");
        assert!(heroes.iter().any(|&hero| stage.position(hero).x > 1.0));
    }
}

#[test]
fn of_two_infinite_masses_the_runner_stops_and_the_other_stays() {
    for (setting, speed) in settings().flat_map(|setting| [(setting, 4.0), (setting, 200.0)]) {
        let sides = [block([-9.0, 0.0, 0.45], [9.0, 3.0, 1.0]), block([-9.0, 0.0, -1.0], [9.0, 3.0, -0.45])];
        let mut stage = setting.stage(&[ground(), sides.concat()].concat());
        let [runner, guard] = [-3.0, 0.0].map(|x| stage.add_hero([x, 0.0, 0.0]));
        stage.world.bodies_mut().for_each(|(_, body, _)| body.mass = f32::INFINITY);
        for _ in 0..120 {
            stage.set_velocity(runner, [speed * FRAME, 0.0, 0.0]);
            stage.step(0.0);
        }
        stage.assert_near(stage.position(runner).with_z(0.0), [-0.8, 0.0, 0.0], 0.02);
        stage.assert_near(stage.position(guard), Vec3::ZERO, 1e-3);
    }
}

#[test]
fn to_queries_it_is_one_capsule() {
    for setting in settings() {
        let mut stage = setting.stage(&ground());
        let id = stage.add_hero(Vec3::ZERO);
        stage.step(0.0);
        let mut caught = Vec::new();
        let blast = Sphere::new(setting.point([1.0, 0.9, 0.0]), 3.0 * setting.scale);
        stage.world.overlaps(blast, Mask::NONE, &mut caught);
        assert_eq!(Vec::from_iter(caught.iter().map(|overlap| overlap.with)), [Part::Body { id, hitbox: 0 }]);
        for height in [0.41, 0.45, 0.77, 1.05, 1.39] {
            let ray = Cast::ray(setting.point([0.0, height, -2.0]), setting.point([0.0, height, 0.0]));
            let hit = stage.world.cast(ray).unwrap();
            stage.assert_near(setting.local_vector(hit.normal) * setting.scale, Vec3::NEG_Z, 2e-3);
        }
    }
}
