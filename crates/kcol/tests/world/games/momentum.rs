//! What a body keeps when it leaves a carrier, and when it lands on one.

use super::*;

/// A deck whose top starts at the origin, and that has carried a body at `velocity` for ten frames.
fn ride(stage: &mut Stage, is_character: bool, velocity: Vec3) -> (BodyId, impl FnMut(&mut Stage) -> Vec3 + use<>) {
    let deck = stage.add_box([6.0, 0.5, 6.0], [0.0, -0.25, 0.0]);
    let (body, lift) = stage.add_either(is_character, Vec3::ZERO);
    stage.advance(GRAVITY);
    let mut top = Vec3::ZERO;
    // Runs a frame with no horizontal input, and returns where the feet are from the middle of the deck.
    let mut frame = move |stage: &mut Stage| {
        top += velocity * FRAME;
        stage.put(deck, top - Vec3::Y * 0.25);
        stage.steer(body, [0.0; 2]);
        stage.position(body) - lift - top
    };
    (0..10).for_each(|_| _ = frame(stage));
    (body, frame)
}

#[test]
fn a_jump_on_a_moving_deck_is_the_same_as_on_the_ground() {
    let velocities = [Vec3::NEG_Y * 4.0, Vec3::Y * 4.0, Vec3::new(9.0, 0.0, -5.0), Vec3::new(30.0, -9.0, 0.0)];
    for ((setting, is_character), velocity) in settings_for_either().flat_map(|case| velocities.map(|own| (case, own)))
    {
        let mut stage = setting.stage(&[]);
        let (body, mut frame) = ride(&mut stage, is_character, velocity);
        stage.set_velocity(body, [0.0, 4.0, 0.0]);
        let path = Vec::from_iter((0..26).map(|_| frame(&mut stage)));
        let peak = path.iter().fold(0.0, |peak, offset| offset.y.max(peak));
        assert!((peak - 0.367).abs() < 0.01 && stage.is_grounded(body), "{peak} at {velocity} in {setting:?}");
        stage.assert_near(path[25], Vec3::ZERO, 0.02);
        stage.assert_near(stage.true_velocity(body), velocity, 0.05);
    }
}

#[test]
fn momentum_ends_at_a_wall_or_a_floor() {
    for (setting, is_character) in settings_for_either() {
        let low = block([-60.0, -2.0, -60.0], [60.0, -1.0, 60.0]);
        let mut stage = setting.stage(&[low, block([4.0, 0.2, -9.0], [5.0, 9.0, 60.0])].concat());
        let (body, mut frame) = ride(&mut stage, is_character, Vec3::new(9.0, 0.0, 3.0));
        stage.set_velocity(body, [0.0, 8.0, 0.0]);
        (0..25).for_each(|_| _ = frame(&mut stage));
        stage.assert_near(stage.true_velocity(body).with_y(0.0), [0.0, 0.0, 3.0], 0.05);
        (0..60).for_each(|_| _ = frame(&mut stage));
        assert!(stage.is_grounded(body) && stage.true_velocity(body).length() < 0.05, "{setting:?}");
    }
}

#[test]
fn a_ball_keeps_its_true_speed_as_it_lands_on_a_deck_and_rolls_off() {
    for (setting, speed) in settings().flat_map(|setting| [0.0, 5.0, 9.0].map(|speed| (setting, speed))) {
        let mut stage = setting.stage(&ground());
        let deck = stage.add_box([6.0, 0.5, 6.0], [0.0, 1.0, 0.0]);
        let ball = stage.add_ball(0.4, [0.0, 2.0, 0.0]);
        stage.set_velocity(ball, [speed, 0.0, 0.0]);
        let mut has_ridden = false;
        for frame in 1..=100u8 {
            stage.put(deck, [5.0 * FRAME * f32::from(frame), 1.0, 0.0]);
            let before = stage.position(ball).x;
            stage.advance(GRAVITY);
            let floor = stage.world.outcome(ball).unwrap().floor;
            has_ridden |= floor.is_some_and(|floor| floor.object() == Some(deck));
            // Rolling over the deck's edge does change its speed.
            if floor.is_none_or(|floor| setting.local_vector(floor.normal).normalize().y > 0.999)
                && stage.position(ball).y > 1.649
            {
                assert!(
                    (stage.true_velocity(ball).x - speed).abs() < 0.05,
                    "{} in {setting:?}",
                    stage.true_velocity(ball)
                );
                assert!((stage.position(ball).x - before - speed * FRAME).abs() < 2e-3);
            }
        }
        assert!(has_ridden);
    }
}

#[test]
fn a_step_with_no_time_keeps_momentum_too() {
    let mut stage = settings().next().unwrap().stage(&[]);
    let deck = stage.add_box([6.0, 0.5, 6.0], [0.0, -0.25, 0.0]);
    let hero = stage.add_hero(Vec3::ZERO);
    for frame in 0..40u8 {
        stage.put(deck, [0.2 * f32::from(frame), -0.25, 0.0]);
        stage.set_velocity(hero, [0.0, if frame == 5 { 0.07 } else { stage.velocity(hero).y }, 0.0]);
        stage.step(GRAVITY * FRAME * FRAME);
    }
    stage.assert_near(stage.position(hero), [7.8, 0.0, 0.0], 0.01);
}

#[test]
fn each_body_can_have_its_own_up() {
    for (setting, is_character) in settings_for_either() {
        let mut stage = setting.stage(&block([-5.0; 3], [5.0; 3]));
        let ups = [Vec3::X, Vec3::NEG_Y, Vec3::Z];
        let bodies = ups.map(|up| {
            let id = if is_character { stage.add_hero(up * 6.0) } else { stage.add_ball(0.4, up * 6.0) };
            stage.world[id].up = Some(setting.vector(up).into());
            id
        });
        for _ in 0..40 {
            bodies
                .iter()
                .zip(ups)
                .for_each(|(&id, up)| stage.set_velocity(id, stage.velocity(id) - up * GRAVITY * FRAME));
            stage.advance(0.0);
        }
        for (id, up) in bodies.into_iter().zip(ups) {
            stage.assert_near(stage.position(id), up * if is_character { 5.0 } else { 5.4 }, 0.01);
            assert!(stage.is_grounded(id));
        }
        // They never sleep.
        (0..3).for_each(|_| _ = stage.world.step());
        let report = stage.world.step();
        assert_eq!((report.moves, report.proved_moves), (3, 0));
    }
}

#[test]
fn a_wall_meets_the_sum_of_a_momentum_and_a_velocity_that_are_opposed() {
    let cases = [(-6.0, 8.0, 0.0), (-6.0, 8.0, 0.5), (8.0, -6.0, 0.0), (8.0, -6.0, 0.5)];
    for (setting, (deck, own, bounce)) in settings().flat_map(|setting| cases.map(|case| (setting, case))) {
        let mut stage = setting.stage(&[]);
        let (ball, mut frame) = ride(&mut stage, false, Vec3::X * deck);
        stage.set_velocity(ball, [0.0, 15.0, 0.0]);
        (0..4).for_each(|_| _ = frame(&mut stage));
        stage.add_box([1.0, 9.0, 9.0], stage.position(ball) + Vec3::X * 1.2);
        stage.set_velocity(ball, [own, 0.0, 0.0]);
        stage.world[ball].bounce = bounce;
        (0..20).for_each(|_| _ = stage.advance(0.0));
        stage.assert_near(stage.true_velocity(ball), [-2.0 * bounce, 0.0, 0.0], 0.05);
    }
}

#[test]
fn a_lift_that_stops_under_a_jump_gives_no_second_one() {
    for (setting, is_character) in settings_for_either() {
        let mut stage = setting.stage(&[]);
        let (body, mut frame) = ride(&mut stage, is_character, Vec3::NEG_Y * 6.0);
        stage.set_velocity(body, [0.0, 6.0, 0.0]);
        (0..3).for_each(|_| _ = frame(&mut stage));
        for _ in 0..12 {
            stage.advance(GRAVITY);
            assert!(stage.true_velocity(body).y < 0.05, "{} in {setting:?}", stage.true_velocity(body));
        }
        assert!(stage.is_grounded(body), "{setting:?}");
    }
}

#[test]
fn momentum_is_passed_on_to_a_body_that_is_hit() {
    for (setting, (mass, speed)) in
        settings().flat_map(|setting| [(1.0, 3.0), (f32::INFINITY, 0.0)].map(|case| (setting, case)))
    {
        let mut stage = setting.stage(&[]);
        let (ball, mut frame) = ride(&mut stage, false, Vec3::X * 6.0);
        stage.set_velocity(ball, [0.0, 9.0, 0.0]);
        (0..4).for_each(|_| _ = frame(&mut stage));
        stage.set_velocity(ball, Vec3::ZERO);
        let other = stage.add_ball(0.4, stage.position(ball) + Vec3::X * 1.25);
        stage.world[other].mass = mass;
        (0..9).for_each(|_| _ = stage.advance(0.0));
        [ball, other].into_iter().for_each(|id| stage.assert_near(stage.true_velocity(id), Vec3::X * speed, 0.05));
    }
}

#[test]
fn a_wall_or_a_floor_that_reappears_passes_on_no_speed() {
    for ((setting, is_character), middle) in
        settings_for_either().flat_map(|case| [[-2.2, 0.0, 0.0], [0.0, -1.9, 0.0]].map(|middle| (case, middle)))
    {
        let mut stage = setting.stage(&ground());
        let (body, _) = stage.add_either(is_character, Vec3::ZERO);
        let block = stage.add_box([4.0; 3], [-500.0, 0.0, 0.0]);
        stage.advance(GRAVITY);
        stage.put(block, middle);
        for _ in 0..3 {
            stage.advance(GRAVITY);
            stage.assert_near(stage.true_velocity(body), Vec3::ZERO, 0.05);
        }
    }
}

#[test]
fn momentum_stays_with_its_body_as_others_come_and_go_and_after_a_rollback() {
    let deck_velocity = Vec3::new(9.0, 0.0, -5.0);
    let mut stage = settings().next().unwrap().stage(&[]);
    let deck = stage.add_box([60.0, 0.5, 60.0], [0.0, -0.25, 0.0]);
    let spot = |at: u16, y: f32| Vec3::new(f32::from(at % 20) - 10.0, y, f32::from(at / 20) - 10.0) * 2.0;
    // Every other ball rides and jumps, and the rest float far above.
    let balls = Vec::from_iter((0..400).map(|at| stage.add_ball(0.4, spot(at, [0.2, 50.0][usize::from(at % 2)]))));
    let riders = Vec::from_iter(balls.iter().copied().step_by(2));
    for frame in 0..5u8 {
        stage.put(deck, deck_velocity * FRAME * f32::from(frame) - Vec3::Y * 0.25);
        riders.iter().for_each(|&id| stage.set_velocity(id, Vec3::Y * if frame < 4 { -1.0 } else { 3.0 }));
        stage.advance(0.0);
    }
    let saved = stage.world.clone();
    let [one, two] = [1, 2].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        stage.world.clone_from(&saved);
        for frame in 0..12 {
            stage.world.remove_body(balls[7 * usize::from(frame)]);
            (frame % 3 == 0).then(|| stage.add_ball(0.4, spot(frame, 80.0)));
            let starts = Vec::from_iter(stage.world.bodies().map(|(id, _)| (id, stage.position(id))));
            let proved_moves = pool.install(|| stage.world.advance(FRAME).proved_moves);
            assert!(frame == 0 || proved_moves > 180, "{proved_moves}");
            for (id, start) in starts {
                let velocity = if riders.contains(&id) { deck_velocity.with_y(3.0) } else { Vec3::ZERO };
                stage.assert_near(stage.true_velocity(id), velocity, 0.01);
                stage.assert_near(stage.position(id) - start, velocity * FRAME, 1e-3);
            }
        }
        Vec::from_iter(stage.world.bodies().map(|(_, body)| body.position))
    });
    assert_eq!(one, two);
}
