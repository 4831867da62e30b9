//! Closed objects have an inside.

use fastrand::Rng;
use kcol::world::Motion;
use kcol::{Filter, Mask, Sphere};
use kcol_broad::Layers;

use super::*;
use crate::setting::solid;

#[test]
fn a_block_that_comes_down_and_rises_leaves_a_body_where_it_stood() {
    let sizes = [[2.0; 3], [1.2; 3], [3.0, 0.02, 3.0], [4.0, 0.3, 4.0], [3.0, 1.6, 3.0], [9.0, 5.0, 9.0]];
    for ((setting, is_character), size) in settings_for_either().flat_map(|case| sizes.map(|size| (case, size))) {
        for (has_floor_object, speed) in [(false, 0.03), (true, 0.1), (false, 0.7), (true, 2.5)] {
            let mut stage = setting.stage(&if has_floor_object { Vec::new() } else { ground() });
            has_floor_object.then(|| stage.add_box([20.0, 1.0, 20.0], [0.0, -0.5, 0.0]));
            let stood = Vec3::new(0.1, 0.0, -0.05);
            let (body, lift) = stage.add_either(is_character, stood);
            let crusher = stage.add_box(size, [0.0, 2.5 + 0.5 * size[1], 0.0]);
            let frames = (2.5f32 / speed).ceil() as i32 + 10;
            for frame in (0..=frames).rev().chain(0..=frames) {
                stage.put(crusher, [0.0, ((frame - 10) as f32 * speed).max(0.0) + 0.5 * size[1], 0.0]);
                stage.advance(GRAVITY);
                let case = (is_character, size, speed, frame, setting);
                assert!((stage.position(body) - lift).distance(stood) < 0.02, "{} in {case:?}", stage.position(body));
                assert!(frame > 10 || stage.is_squeezed(body), "{case:?}");
            }
            assert!(stage.is_grounded(body) && !stage.is_squeezed(body));
        }
    }
}

#[test]
fn a_body_leaves_what_appears_around_it_by_the_nearest_face() {
    for (setting, is_character) in settings_for_either() {
        for how in 0..3 {
            let mut stage = setting.stage(&ground());
            let (body, lift) = stage.add_either(is_character, Vec3::ZERO);
            let (size, middle) = ([6.0, 20.0, 20.0], Vec3::new(1.5, 0.0, 0.0));
            let wall = (how > 0).then(|| stage.add_box(size, [0.0, 900.0, 0.0]));
            (0..20).for_each(|_| _ = stage.advance(GRAVITY));
            match wall {
                None => _ = stage.add_box(size, middle),
                Some(wall) if how == 1 => _ = stage.world.teleport_object(wall, setting.point(middle)),
                Some(wall) => stage.put(wall, middle),
            }
            stage.advance(GRAVITY);
            stage.assert_near(stage.position(body) - lift, [-1.9, 0.0, 0.0], 0.01);
            assert!(!stage.is_squeezed(body) && stage.velocity(body).length() < 0.01);
        }
    }
}

#[test]
fn a_thin_gate_that_closes_on_a_body_puts_it_beside_the_gate() {
    for (setting, is_character) in settings_for_either() {
        let mut stage = setting.stage(&ground());
        let (body, lift) = stage.add_either(is_character, [0.04, 0.0, 0.0]);
        let gate = stage.add_box([0.3, 3.0, 6.0], [0.0, 4.0, 0.0]);
        for frame in 0..60u8 {
            stage.put(gate, [0.0, (4.0 - 0.05 * f32::from(frame)).max(1.5), 0.0]);
            stage.advance(GRAVITY);
        }
        stage.assert_near(stage.position(body) - lift, [0.55, 0.0, 0.0], 0.02);
    }
}

#[test]
fn a_wall_that_closes_on_the_course_never_takes_a_body_through_it_or_along() {
    for (setting, is_character) in settings_for_either() {
        let mut stage = setting.stage(&[ground(), block([1.0, 0.0, -9.0], [1.1, 9.0, 9.0])].concat());
        let (body, lift) = stage.add_either(is_character, Vec3::ZERO);
        let ram = stage.add_box([3.0, 6.0, 6.0], [-3.0, 2.0, 0.0]);
        for frame in (0..=50u8).chain((0..50).rev()) {
            stage.put(ram, [-3.0 + 0.05 * f32::from(frame), 2.0, 0.0]);
            stage.steer(body, [0.0; 2]);
            assert!(frame < 45 || stage.is_squeezed(body));
        }
        stage.assert_near(stage.position(body) - lift, [0.6, 0.0, 0.0], 0.02);
    }
}

#[test]
fn a_lift_that_rises_to_a_ceiling_does_not_lose_its_rider() {
    for (setting, is_character) in settings_for_either() {
        let mut stage = setting.stage(&block([-9.0, 3.0, -9.0], [9.0, 4.0, 9.0]));
        let deck = stage.add_box([6.0, 0.5, 6.0], [0.0, -0.25, 0.0]);
        let (body, lift) = stage.add_either(is_character, Vec3::ZERO);
        for frame in (0..=60u8).chain((0..60).rev()).chain([0; 40]) {
            stage.put(deck, [0.0, -0.25 + 0.05 * f32::from(frame), 0.0]);
            stage.advance(GRAVITY);
        }
        stage.assert_near(stage.position(body) - lift, Vec3::ZERO, 0.02);
    }
}

#[test]
fn a_face_that_leads_into_another_solid_is_no_way_out() {
    for (setting, is_character) in settings_for_either() {
        let mut stage = setting.stage(&ground());
        for x in [-2.0, 2.0] {
            stage.add_box([4.0, 9.0, 3.0], [x, 1.0, 0.2]);
        }
        let (body, lift) = stage.add_either(is_character, [0.1, 0.0, 0.0]);
        (0..3).for_each(|_| _ = stage.advance(GRAVITY));
        stage.assert_near(stage.position(body) - lift, [0.1, 0.0, -1.7], 0.02);
    }
}

#[test]
fn a_room_has_no_inside_even_within_a_solid() {
    let inward = |triangles: Vec<[Vec3; 3]>| Vec::from_iter(triangles.into_iter().map(|[a, b, c]| [a, c, b]));
    let room = inward(block([-3.0, 0.0, -3.0], [3.0, 3.0, 3.0]));
    let house = [room.clone(), block([-4.0, -1.0, -4.0], [4.0; 3])].concat();
    for ((setting, is_character), triangles) in settings_for_either().flat_map(|case| [(case, &room), (case, &house)]) {
        let mut stage = setting.stage(&[]);
        stage.add_object(triangles, 0, Vec3::ZERO);
        let (body, lift) = stage.add_either(is_character, Vec3::ZERO);
        (0..60).for_each(|_| _ = stage.steer(body, [4.0, 0.0]));
        stage.assert_near(stage.position(body) - lift, [2.6, 0.0, 0.0], 0.01);
    }
}

#[test]
fn a_slide_and_a_free_character_leave_a_solid_too() {
    for setting in settings() {
        let mut stage = setting.stage(&ground());
        stage.add_box([4.0, 4.0, 9.0], [0.0, 2.0, 0.0]);
        let ball = |x: f32, y: f32| Sphere::new(setting.point([x, y, 0.0]), 0.4 * setting.scale);
        let free = stage.world.push_out(ball(1.0, 2.0));
        stage.assert_near(setting.local_point(free.position), [2.4, 2.0, 0.0], 0.01);
        let mut touches = Vec::new();
        stage.world.overlaps(Sphere::new(free.position, 0.39 * setting.scale), Filter::SOLID, &mut touches);
        assert!(touches.is_empty() && !free.squeezed);
        let blocked = stage.world.push_out(ball(0.0, 0.4));
        assert!(blocked.squeezed && setting.local_point(blocked.position).distance(Vec3::Y * 0.4) < 0.01);

        let mut hero =
            Character::new(0.4 * setting.scale, 1.8 * setting.scale, setting.point([1.5, 0.0, 0.0])).unwrap();
        hero.walk(&stage.world, [0.0; 3]);
        stage.assert_near(setting.local_point(hero.position), [2.4, 0.0, 0.0], 0.01);
    }
}

#[test]
fn a_body_leaves_a_solid_that_it_begins_to_meet_while_inside() {
    const APART: Layers = Layers::new(0, 0);
    let ways_in: [fn(&mut Stage, BodyId, ObjectId); 5] = [
        |stage, body, _| stage.world[body].mask = Mask::NONE,
        |stage, body, _| stage.world[body].layers = APART,
        |stage, _, wall| stage.world[wall].layers = APART,
        |stage, _, wall| stage.world[wall].mesh = Mesh::from_triangles(&[], &[]).unwrap().into(),
        |stage, body, _| stage.world[body].motion = Motion::Discrete,
    ];
    for (setting, way_in) in settings().flat_map(|setting| ways_in.map(|way_in| (setting, way_in))) {
        let mut stage = setting.stage(&[]);
        let wall = stage.add_box([10.0, 20.0, 20.0], [1.0, 0.0, 0.0]);
        let mesh = stage.world[wall].mesh.clone();
        let ball = stage.add_ball(0.4, [-20.0, 0.0, 0.0]);
        way_in(&mut stage, ball, wall);
        stage.advance(0.0);
        stage.world[ball].position = setting.point(Vec3::ZERO).into();
        stage.advance(0.0);
        stage.assert_near(stage.position(ball), Vec3::ZERO, 0.01);

        (stage.world[ball].mask, stage.world[ball].layers) = (Mask::ALL, Layers::ALL);
        (stage.world[wall].mesh, stage.world[wall].layers) = (mesh, Layers::ALL);
        stage.put(wall, [1.0, 0.0, 0.001]);
        stage.advance(0.0);
        stage.assert_near(stage.position(ball), [-4.4, 0.0, 0.0], 0.01);
    }
}

#[test]
fn a_narrow_slot_in_a_solid_is_no_way_out() {
    let arms = [[-3.0, -0.1], [0.1, 3.0]].map(|[from, to]| block([from, -9.0, -9.0], [to, 9.0, 9.0]));
    let base = [[-3.0, -0.1], [-0.1, 0.1], [0.1, 3.0]].map(|[from, to]| block([from, -10.0, -9.0], [to, -9.0, 9.0]));
    for (setting, is_character) in settings_for_either() {
        let mut stage = setting.stage(&[]);
        stage.add_object(&[arms.concat(), base.concat()].concat(), 0, Vec3::ZERO);
        let (body, lift) = stage.add_either(is_character, [0.5, 0.0, 0.0]);
        (0..3).for_each(|_| _ = stage.advance(0.0));
        stage.assert_near((stage.position(body) - lift).abs(), [3.4, 0.0, 0.0], 0.01);
    }
}

#[test]
fn a_cabin_whose_wall_closes_on_its_rider_does_not_drop_it_through_its_floor() {
    let outline = [[-1.0, 0.0], [-1.0, 3.0], [-3.0, 3.0], [-3.0, -0.4], [2.0, -0.4], [2.0, 0.0]];
    for (setting, is_character) in settings_for_either() {
        let mut stage = setting.stage(&block([1.0, 0.05, -9.0], [2.0, 9.0, 9.0]));
        let cabin = stage.add_object(&solid(&outline, [-3.0, 3.0]), 0, Vec3::ZERO);
        let (body, lift) = stage.add_either(is_character, Vec3::ZERO);
        for frame in (0..=70u8).chain((0..70).rev()) {
            stage.put(cabin, [(0.04 * f32::from(frame)).min(1.9), 0.0, 0.0]);
            stage.steer(body, [0.0; 2]);
            assert!((stage.position(body) - lift).y.abs() < 0.05, "{} in {setting:?}", stage.position(body));
        }
        assert!(stage.is_grounded(body) && !stage.is_squeezed(body));
    }
}

#[test]
fn a_squeezed_body_can_walk_out_sideways() {
    for (setting, is_character) in settings_for_either() {
        let mut stage = setting.stage(&ground());
        let (body, _) = stage.add_either(is_character, Vec3::ZERO);
        stage.add_box([6.0, 3.0, 6.0], [0.0, 1.5, 0.0]);
        stage.advance(GRAVITY);
        assert!(stage.is_squeezed(body));
        (0..60).for_each(|_| _ = stage.steer(body, [4.0, 0.0]));
        assert!(stage.position(body).x > 3.9 && !stage.is_squeezed(body), "{setting:?}");
    }
}

#[test]
fn a_rider_that_the_course_stops_is_squeezed_by_the_cargo_behind_it() {
    for ((setting, is_character), speed) in settings_for_either().flat_map(|case| [0.1, 1.2].map(|own| (case, own))) {
        let mut stage = setting.stage(&block([2.0, 0.05, -9.0], [3.0, 9.0, 9.0]));
        let train = [block([-9.0, -0.5, -9.0], [9.0, 0.0, 9.0]), block([-8.0, 0.01, -8.0], [-0.45, 8.0, 8.0])];
        let train = stage.add_object(&train.concat(), 0, Vec3::ZERO);
        let (body, _) = stage.add_either(is_character, Vec3::ZERO);
        for frame in -3..=(3.6f32 / speed).round() as i32 {
            stage.put(train, [speed * frame.max(0) as f32, 0.0, 0.0]);
            stage.steer(body, [0.0; 2]);
        }
        assert!(stage.is_squeezed(body), "at {} and {speed} in {setting:?}", stage.position(body));
    }
}

#[test]
fn a_projectile_that_is_stopped_under_a_closing_gate_leaves_it() {
    for setting in settings() {
        let mut stage = setting.stage(&[]);
        let gate = stage.add_box([2.0, 4.0, 9.0], [2.0, 3.0, 0.0]);
        let [shot, shield] = [0.0, 2.6].map(|x| stage.add_ball(0.1, [x, 0.0, 0.0]));
        (stage.world[shield].mass, stage.world[shield].mask) = (f32::INFINITY, Mask::NONE);
        stage.advance(0.0);
        stage.set_velocity(shot, [20.0 / FRAME, 0.0, 0.0]);
        stage.put(gate, [2.0, 0.0, 0.0]);
        stage.advance(0.0);
        assert!(stage.world.contacts(shot).any(|touch| touch.body() == Some(shield)));
        stage.world.remove_body(shield);
        stage.set_velocity(shot, Vec3::ZERO);
        stage.put(gate, [2.0, -0.01, 0.0]);
        stage.advance(0.0);
        stage.assert_near(stage.position(shot), [3.1, 0.0, 0.0], 0.01);
    }
}

#[test]
fn a_body_on_the_way_out_of_a_solid_is_pushed_aside() {
    for setting in settings() {
        let mut stage = setting.stage(&[]);
        stage.add_box([4.0; 3], [-1.9, 0.0, 0.0]);
        let [inner, _] = [0.0, 0.8].map(|x| stage.add_ball(0.4, [x, 0.0, 0.0]));
        (0..3).for_each(|_| _ = stage.advance(0.0));
        stage.assert_near(stage.position(inner), [0.5, 0.0, 0.0], 0.02);
    }
}

/// Whether a body is left unawares in one of some boxes, which have moved, turned or changed size at random.
fn is_left_in_a_box(seed: u64) -> bool {
    let rng = &mut Rng::with_seed(seed);
    let jitter = |rng: &mut Rng| Vec3::new(rng.f32(), rng.f32(), rng.f32()) * 2.0 - 1.0;
    let mut stage = settings().next().unwrap().stage(&ground());
    let hitboxes = [Sphere::new([0.0; 3], 0.3), Sphere::new([0.5, 0.0, 0.0], 0.2)];
    let bodies = [-1.0, 0.0, 1.0].map(|z| stage.add_body(&hitboxes[..rng.usize(1..=2)], [0.0, 2.0, z]));
    // A box that is off its origin swings and grows as a door or a piston does.
    let [min, max] = [Vec3::new(0.5, -1.0, -1.0), Vec3::new(2.5, 1.0, 1.0)];
    let boxes = [(); 4].map(|_| stage.add_object(&block(min.into(), max.into()), 0, jitter(rng) * 5.0));
    (0..2).for_each(|_| _ = stage.advance(0.0));
    for id in boxes {
        let object = &mut stage.world[id];
        match seed % 4 {
            0 => object.position = (jitter(rng) * 5.0).into(),
            1 => object.rotation = Quat::from_scaled_axis(jitter(rng) * 2.0).to_array(),
            2 => object.stretch = jitter(rng).map(|part| 4f32.powf(part)).into(),
            _ => object.position = (Vec3::from(object.position) + jitter(rng) * 0.4).into(),
        }
    }
    for id in bodies {
        stage.world[id].bounce = rng.f32();
        stage.world[id].rotation = Quat::from_scaled_axis(jitter(rng) * [0.0, 2.0][rng.usize(..2)]).to_array();
        stage.set_velocity(id, jitter(rng) * [0.0, 0.3, 8.0][rng.usize(..3)] / FRAME);
    }
    stage.advance(0.0);
    bodies.into_iter().for_each(|id| stage.set_velocity(id, Vec3::ZERO));
    // An object that stops has every body near it looked at afresh, so these creep on.
    boxes.into_iter().for_each(|id| stage.world[id].position[0] += 1e-3);
    stage.advance(0.0);
    bodies.into_iter().filter(|&id| !stage.is_squeezed(id)).any(|id| {
        boxes.iter().map(|&id| &stage.world[id]).any(|object| {
            let offset = stage.position(id) - Vec3::from(object.position);
            let local = Quat::from_array(object.rotation).inverse() * offset / Vec3::from(object.stretch);
            local.cmpgt(min).all() && local.cmplt(max).all()
        })
    })
}

#[test]
fn no_move_of_objects_leaves_a_body_inside_one_unawares() {
    assert_eq!(Vec::from_iter((0..1000).filter(|&seed| is_left_in_a_box(seed))), [0; 0]);
}
