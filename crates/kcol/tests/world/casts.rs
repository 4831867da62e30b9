//! Rays, sweeps and sliding against a world.

use std::f32::consts::FRAC_PI_2;

use kcol::broad::Layers;
use kcol::world::{Kind, Motion, Object, Part, Targets, World};
use kcol::{Cast, Character, Mask, Mesh, Sphere};
use kcol_core::{Quat, Vec3};

use crate::*;

#[test]
fn a_cast_hits_the_nearest_of_its_targets() {
    let mut world = World::new(floor());
    let mut shelf = Object::new(squares(10.0, &[(Vec3::Y * 10.0, Vec3::Y, WALL)]), [0.0, 70.0, 0.0]);
    shelf.scale = 3.0;
    shelf.layers = Layers::new(2, 0);
    let shelf = world.add_object(shelf);
    let [ball, trigger] = [180.0, 300.0].map(|y| add_ball(&mut world, [5.0, y, 0.0], Motion::Discrete));
    world[trigger].kind = Kind::Trigger;

    for radius in [0.0, 8.0] {
        let down = Cast::sweep(Sphere::new([5.0, 400.0 + radius, 0.0], radius), [5.0, -100.0 + radius, 0.0]);
        let first = |cast: Cast, targets: Targets| {
            let hit = world.cast(cast.targets(targets)).unwrap();
            assert!(world.is_blocked(cast.targets(targets)));
            assert_near(hit.point, [5.0, 400.0 - 500.0 * hit.t, 0.0]);
            assert_near(hit.normal, Vec3::Y);
            (hit.with, hit.point[1].round())
        };
        assert_eq!(first(down, Targets::ALL), (Part::Body { id: ball, hitbox: 0 }, 200.0));
        assert!(matches!(first(down, Targets::ALL.except(ball)), (Part::Object { id, .. }, 100.0) if id == shelf));
        assert!(matches!(first(down, Targets::on_layers(1, 0)), (Part::Course { .. }, 0.0)));
        assert!(matches!(first(down.mask(Mask::FLOOR), Targets::MESHES), (Part::Course { .. }, 0.0)));
    }
    assert_eq!(world.cast(Cast::ray([f32::NAN; 3], [0.0; 3])), None);
}

#[test]
fn a_tie_goes_to_the_course_then_to_the_first_object_and_then_to_the_first_body() {
    let mut world = World::new(floor());
    // The larger a thing is, the sooner the ray enters its box. All of them are hit at a height of 0.
    let mut expected = Vec::new();
    for size in 1..=20 {
        let size = size as f32;
        let roof = squares(8.0, &[(Vec3::ZERO, Vec3::Y, ROAD), (Vec3::new(90.0, size, 0.0), Vec3::Y, ROAD)]);
        expected.push((Some(world.add_object(Object::new(roof, [0.0; 3]))), None));
    }
    for size in 1..=20 {
        let spheres = [Sphere::new([0.0, -16.0, 0.0], 16.0), Sphere::new([90.0 + size as f32, 0.0, 0.0], 1.0)];
        expected.push((None, Some(world.add_body(Body::new(&Shape::new(&spheres).unwrap(), [1.0, 0.0, 2.0])))));
    }
    let down = Cast::ray([1.0, 64.0, 2.0], [1.0, -64.0, 2.0]);
    let mut hits = Vec::new();
    world.cast_all(down, &mut hits);
    assert!(hits.iter().all(|hit| hit.distance == 64.0) && matches!(hits[0].with, Part::Course { .. }));
    assert_eq!(Vec::from_iter(hits[1..].iter().map(|hit| (hit.object(), hit.body()))), expected);

    assert_eq!(world.cast(down), Some(hits[0]));
    assert_eq!(world.cast(down.mask(Mask::WALL)), Some(hits[21]));
    assert_eq!(world.cast_where(down, |hit| hit.object().is_some() || hit.body().is_some()), Some(hits[1]));
}

#[test]
fn an_object_that_is_all_but_flat_is_still_met() {
    let mut world = empty_world();
    let mut sheet = Object::new(Mesh::cuboid([200.0; 3]).unwrap(), [0.0; 3]);
    sheet.stretch = [1.0, 2e-18, 1.0];
    world.add_object(sheet);
    let ball = Sphere::new([1.0, 50.0, 2.0], 1.0);
    assert_eq!(world.cast(Cast::sweep(ball, [1.0, -50.0, 2.0])).map(|hit| hit.distance.round()), Some(49.0));
    assert_eq!(world.nearest_within(ball, 60.0, Mask::ALL).map(|touch| touch.distance().round()), Some(49.0));
}

#[test]
fn a_sphere_slides_over_the_course_to_a_turned_object_and_to_a_body() {
    let mut world = World::new(floor());
    // By slope, this is a floor until it is stood on end.
    let plate = [[[-500.0, 0.0, -500.0], [0.0, 0.0, 500.0], [500.0, 0.0, -500.0]]];
    let mut door = Object::new(Mesh::from_triangles(&plate, &[]).unwrap(), [200.0, 0.0, 0.0]);
    door.rotation = Quat::from_rotation_z(FRAC_PI_2).to_array();
    door.scale = 2.0;
    let door = world.add_object(door);
    let ball = add_ball(&mut world, [150.0, 20.0, 0.0], Motion::Discrete);

    let onward = Cast::sweep(Sphere::new([0.0, 30.0, 0.0], 20.0), [900.0, -200.0, 0.0]);
    let slide = world.slide(onward.targets(Targets::MESHES));
    assert_near(slide.position, [180.0, 20.0, 0.0]);
    assert!(slide.grounded && matches!(slide.floor.unwrap().with, Part::Course { .. }));
    assert!(matches!(slide.wall.unwrap().with, Part::Object { id, .. } if id == door));

    let slide = world.slide(onward);
    assert_near(slide.position, [110.0, 20.0, 0.0]);
    assert_eq!(slide.wall.unwrap().with, Part::Body { id: ball, hitbox: 0 });
}

#[test]
fn a_ghost_is_hit_but_stops_no_move() {
    let mut world = World::new(floor());
    let mut ghost = Body::new(&Shape::ball(20.0).unwrap(), [150.0, 20.0, 0.0]);
    ghost.kind = Kind::Ghost;
    let ghost = world.add_body(ghost);
    let onward = Cast::sweep(Sphere::new([0.0, 21.0, 0.0], 20.0), [300.0, 21.0, 0.0]);
    assert_eq!(world.cast(onward).unwrap().body(), Some(ghost));
    assert_eq!(world.slide(onward).position, [300.0, 21.0, 0.0]);
}

#[test]
fn a_character_walks_in_a_world_without_being_one_of_its_bodies() {
    let mut world = World::new(floor());
    let deck = world.add_object(Object::new(squares(1000.0, &[(Vec3::ZERO, Vec3::Y, ROAD)]), [0.0, 100.0, 0.0]));
    let post = add_ball(&mut world, [200.0, 190.0, 0.0], Motion::Swept);
    let mut hero = Character::new(40.0, 180.0, [0.0, 100.0, 0.0]).unwrap();
    hero.walk(&world, [300.0, -1.0, 0.0]);
    assert_near(hero.position, [140.0, 100.0, 0.0]);
    assert_eq!((hero.floor().unwrap().object(), hero.walls()[0].body()), (Some(deck), Some(post)));
    assert_eq!((hero.floor().unwrap().attribute(), hero.walls()[0].prism()), (Some(ROAD), None));
    hero.targets = Targets::MESHES;
    hero.walk(&world, [160.0, -1.0, 0.0]);
    assert_near(hero.position, [300.0, 100.0, 0.0]);
}

#[test]
fn a_body_that_runs_out_of_hits_says_so() {
    let mut world = World::new(squares(500.0, &[(Vec3::X * -30.0, Vec3::X, WALL), (Vec3::X * 30.0, -Vec3::X, WALL)]));
    let ball = add_ball(&mut world, [0.0; 3], Motion::Swept);
    world[ball].bounce = 1.0;
    for (speed, stops_short) in [(1e3, false), (1e5, true), (1e3, false)] {
        world[ball].velocity = [speed, 0.0, 0.0];
        run(&mut world, 1, 0.0);
        assert_eq!(world.outcome(ball).unwrap().stopped_short, stops_short);
    }
}

#[test]
fn a_step_counts_the_bodies_that_are_too_crowded_to_meet_all_their_neighbours() {
    for (count, crowded) in [(300, 0), (2000, 2000)] {
        let mut world = empty_world();
        (0..count).for_each(|_| _ = add_ball(&mut world, [0.0; 3], Motion::Swept));
        assert_eq!(world.step().crowded, crowded);
    }
}
