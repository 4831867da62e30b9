//! Many bodies in one place.

use kcol::Sphere;
use kcol::broad::Layers;
use kcol::world::{Body, Kind, Shape};
use kcol_core::Vec3;

use crate::setting::*;
use crate::*;

/// The pairs and the contacts of the first step, for `count` bodies at one point.
fn pile(count: usize, change: impl Fn(&mut Body)) -> [usize; 2] {
    let mut world = World::new(floor());
    let mut body = Body::new(&Shape::ball(20.0).unwrap(), [900.0, 20.0, 0.0]);
    change(&mut body);
    (0..count).for_each(|_| _ = world.add_body(body.clone()));
    let report = world.step();
    [report.pairs, report.contacts]
}

#[test]
fn a_pile_of_bodies_that_do_not_meet_has_no_pairs() {
    assert_eq!(pile(25_000, |body| body.layers = Layers::new(1, 2)), [0, 25_000]);
    assert_eq!(pile(25_000, |body| body.kind = Kind::Ghost), [0, 25_000]);
}

#[test]
fn a_pile_of_solid_bodies_has_pairs_in_proportion_to_its_size() {
    let [[few, _], [many, _]] = [2500, 25_000].map(|count| pile(count, |_| {}));
    assert!(few >= 2500 && many <= 11 * few, "{few} {many}");
}

#[test]
fn a_tall_stack_that_was_added_top_first_stands() {
    let mut world = World::new(floor());
    let height = |level: u16| 20.0 + 40.0 * f32::from(level);
    let balls =
        Vec::from_iter((0..400).rev().map(|level| add_ball(&mut world, [0.0, height(level), 0.0], Motion::Swept)));
    run(&mut world, 10, GRAVITY);
    for (level, ball) in (0..400).rev().zip(balls) {
        assert!((world[ball].position[1] - height(level)).abs() < 0.1, "{level}: {:?}", world[ball]);
        assert!(world.outcome(ball).unwrap().is_grounded());
    }
}

#[test]
fn swept_bodies_of_thousands_of_hitboxes_meet_at_their_faces() {
    let at = |index: u16| [index % 16, index / 16 % 16, index / 256].map(|step| f32::from(step) - 7.5);
    let cube = Shape::new(&Vec::from_iter((0..4096).map(|index| Sphere::new(at(index), 0.5)))).unwrap();
    let mut world = empty_world();
    let [runner, post] = [-100.0, 0.0].map(|x| world.add_body(Body::new(&cube, [x, 0.0, 0.0])));
    world[post].mass = f32::INFINITY;
    world[runner].position[0] = 100.0;
    world.step();
    assert_near(world[runner].position, [-16.0, 0.0, 0.0]);
}

#[test]
fn bodies_sleep_on_an_object_until_it_moves() {
    for setting in settings().filter(|setting| setting.rotation == kcol_core::Quat::IDENTITY) {
        let mut stage = setting.stage(&[]);
        let deck = stage.add_object(&ground(), 0, Vec3::ZERO);
        let place = |index: u16| [f32::from(index % 20) * 50.0, 25.0, f32::from(index / 20) * 50.0];
        let balls = Vec::from_iter((0..300).map(|index| stage.add_ball(20.0, place(index))));
        (0..20).for_each(|_| stage.step(GRAVITY));
        let mut moves_at = |height: f32| {
            stage.world[deck].position[1] = height;
            stage.world.bodies_mut().for_each(|(_, body, _)| {
                body.velocity[1] -= GRAVITY;
                body.position[1] += body.velocity[1];
            });
            stage.world.step().moves
        };
        assert_eq!([moves_at(0.0), moves_at(5.0)], [0, 300]);
        balls.iter().for_each(|&ball| assert!((stage.position(ball).y - 25.0).abs() < 0.1));
    }
}
