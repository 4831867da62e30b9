//! Steps, stairs and ledges.

use super::*;

const SPEEDS: [f32; 5] = [0.25, 1.0, 4.0, 8.0, 45.0];

fn step(height: f32) -> Vec<Triangle> {
    block([0.0, 0.0, -50.0], [50.0, height, 50.0])
}

/// Ten steps along x from the origin, the last of which goes on.
fn stairs(rise: f32, tread: f32) -> Vec<Triangle> {
    let step = |index: f32| block([tread * index, rise * index, -50.0], [50.0, rise * (index + 1.0), 50.0]);
    (0..10u8).flat_map(|index| step(index.into())).collect()
}

fn frames_for(distance: f32, speed: f32) -> usize {
    (distance / speed / FRAME).ceil() as usize
}

#[test]
fn it_climbs_its_step_height_and_no_more_at_any_speed_and_angle() {
    for (setting, limit) in settings().flat_map(|setting| [0.3, 0.05, 0.4, 0.9].map(|limit| (setting, limit))) {
        for (speed, sideways) in SPEEDS.into_iter().flat_map(|speed| [(speed, 0.0), (speed, 3.0 * speed)]) {
            for (height, climbs) in [(limit, true), (0.5 * limit, true), (limit + 0.01, false), (limit + 0.05, false)] {
                let mut player = Player::new(setting, &[ground(), step(height)], [-0.5, 0.0, 0.0]);
                player.hero.step_height = limit * setting.scale;
                let frames = frames_for(1.0, speed);
                let case = format!("{height} of {limit} at {speed}, {sideways} in {setting:?}");
                assert_eq!(player.run([speed, sideways], frames), 0, "{case}");
                let Vec3 { x, y, .. } = player.feet();
                assert!((y - if climbs { height } else { 0.0 }).abs() < 2e-3, "{y} for {case}");
                assert!(!climbs || (x + 0.5 - speed * FRAME * frames as f32).abs() < 0.01, "{x} for {case}");
            }
        }
    }
}

#[test]
fn a_step_may_have_any_profile() {
    let profiles: [fn(f32) -> Vec<Triangle>; 5] = [
        |height| solid(&[[0.0, 0.0], [50.0, 0.0], [50.0, height], [0.7 * height, height]], [-9.0, 9.0]),
        |height| solid(&[[0.2, 0.0], [50.0, 0.0], [50.0, height], [0.0, height]], [-9.0, 9.0]),
        |height| block([0.0, height - 0.04, -9.0], [50.0, height, 9.0]),
        |height| solid(&[[0.0, 0.0], [0.2, 0.0], [0.1, height]], [-9.0, 9.0]),
        |height| block([0.0, 0.0, -9.0], [0.01, height, 9.0]),
    ];
    for (setting, speed) in settings().flat_map(|setting| SPEEDS.map(|speed| (setting, speed))) {
        for (index, profile) in profiles.iter().enumerate() {
            for (height, climbs) in [(0.3, true), (0.35, false)] {
                let mut player = Player::new(setting, &[ground(), profile(height)], [-0.5, 0.0, 0.0]);
                let peak = player.peak([speed, 0.0], frames_for(1.5, speed));
                let is_right = if climbs { player.feet().x > 0.98 } else { peak < 2e-3 };
                assert!(is_right, "{index}, {height} high at {speed}: {} in {setting:?}", player.feet());
            }
        }
    }
}

#[test]
fn a_step_at_the_top_of_a_ramp_is_measured_from_its_foot() {
    for (setting, height) in settings().flat_map(|setting| [0.3, 0.35].map(|height| (setting, height))) {
        let top = 4.0 * 20f32.to_radians().tan() + height;
        let mut player = Player::new(
            setting,
            &[ground(), ramp(20.0, 4.0), block([4.0, 0.0, -9.0], [20.0, top, 9.0])],
            [-1.0, 0.0, 0.0],
        );
        assert_eq!(player.run([4.0, 0.0], 120), 0);
        assert_eq!(player.feet().x > 5.0, height == 0.3, "{setting:?}");
    }
}

#[test]
fn it_keeps_to_stairs_both_ways_and_can_stop_anywhere_on_them() {
    for (setting, speed) in settings().flat_map(|setting| SPEEDS[1..].iter().map(move |&speed| (setting, speed))) {
        for (rise, tread) in [(0.18, 0.28), (0.3, 0.3), (0.3, 0.2), (0.1, 0.12), (0.25, 1.0)] {
            let mut player = Player::new(setting, &[ground(), stairs(rise, tread)], [-0.5, 0.0, 0.0]);
            let case = format!("{rise} by {tread} at {speed} in {setting:?}");
            for (direction, end) in [(1.0, 10.0 * rise), (-1.0, 0.0)] {
                for frame in 0..frames_for(1.0 + 9.0 * tread, speed) {
                    assert!(player.frame([direction * speed, 0.3 * speed]), "{} on {case}", player.feet());
                    if frame % 7 == 0 {
                        let rest = player.hero.position;
                        assert_eq!((player.run([0.0; 2], 2), player.hero.position), (0, rest), "{case}");
                    }
                }
                assert!((player.feet().y - end).abs() < 2e-3, "{} on {case}", player.feet());
            }
        }
    }
}

#[test]
fn a_wall_of_low_boxes_is_no_ladder() {
    for (setting, ledge) in settings().flat_map(|setting| [0.0, 0.01, 0.05].map(|ledge| (setting, ledge))) {
        for limit in [0.3, 0.6] {
            let mut player = Player::new(setting, &[ground(), stairs(0.2, ledge)], [-1.0, 0.0, 0.0]);
            player.hero.step_height = limit * setting.scale;
            assert!(player.peak([4.0, 1.0], 90) < 2e-3, "{ledge} with {limit} in {setting:?}");
        }
    }
}

#[test]
fn it_falls_from_a_ledge_and_does_not_hang_there() {
    for (setting, speed) in settings().flat_map(|setting| SPEEDS[..4].iter().map(move |&speed| (setting, speed))) {
        let mut player = Player::new(setting, &[ground(), step(1.0)], [0.1, 1.0, 0.0]);
        while player.frame([-speed, 0.0]) {
            assert!(player.feet().y > 0.85 && player.feet().x > -0.31, "{} at {speed} in {setting:?}", player.feet());
        }
        assert!(player.run([0.0; 2], 60) > 8 && player.feet().y < 2e-3);
    }
}

#[test]
fn it_takes_a_step_only_where_it_has_headroom() {
    for (setting, speed) in settings().flat_map(|setting| [1.0, 8.0].map(|speed| (setting, speed))) {
        for (ceiling, fits) in [(2.01, true), (1.9, false)] {
            let roof = block([-9.0, ceiling, -9.0], [9.0, 3.0, 9.0]);
            let mut player = Player::new(setting, &[ground(), step(0.2), roof], [-1.0, 0.0, 0.0]);
            assert_eq!(player.run([speed, 0.0], frames_for(2.0, speed)), 0);
            assert_eq!(player.feet().x > 0.9, fits, "{} at {speed} in {setting:?}", player.feet());
            assert!(player.feet().y + 1.8 < ceiling + 2e-3 && !player.hero.is_squeezed());
            let rest = player.feet();
            player.frame([speed, 0.0]);
            assert!(
                fits || (player.feet().distance(rest) < 1e-3 && player.velocity().length() < 1e-2),
                "{}",
                player.velocity()
            );
        }
    }
}

#[test]
fn it_keeps_to_stairs_with_nosings_or_open_risers_at_an_angle() {
    for (setting, speed) in settings().flat_map(|setting| [1.5, 12.0].map(|speed| (setting, speed))) {
        for (rise, tread, thickness) in [(0.18, 0.28, 0.18), (0.2, 0.13, 0.03), (0.25, 0.15, 0.03)] {
            let board = |index: f32| {
                let end = if index == 10.0 { 50.0 } else { tread * index };
                block([tread * (index - 1.0) - 0.03, rise * index - thickness, -50.0], [end, rise * index, 50.0])
            };
            let boards = Vec::from_iter((1..=10u8).flat_map(|index| board(index.into())));
            let mut player = Player::new(setting, &[ground(), boards], [-1.0, 0.0, 0.0]);
            let case = format!("{rise} by {tread} at {speed} in {setting:?}");
            for (direction, end) in [(1.0, 10.0 * rise), (-1.0, 0.0)] {
                assert_eq!(player.run([direction * speed, speed], frames_for(2.0 + 10.0 * tread, speed)), 0, "{case}");
                assert!((player.feet().y - end).abs() < 2e-3, "{} on {case}", player.feet());
            }
        }
    }
}

#[test]
fn a_jump_that_clips_a_ledge_gains_no_upward_speed() {
    for (setting, distance) in settings().flat_map(|setting| (0..20u8).map(move |tenths| (setting, tenths))) {
        let mut player = Player::new(setting, &[ground(), step(0.5)], [-0.5 - 0.1 * f32::from(distance), 0.0, 0.0]);
        player.jump(7.0);
        for _ in 0..15 {
            let before = player.velocity().y;
            player.frame([15.0, 0.0]);
            assert!(player.velocity().y < before.max(0.0) + 1e-3, "{} in {setting:?}", player.velocity());
        }
    }
}

#[test]
fn it_falls_off_the_side_of_a_ramp_that_it_is_climbing() {
    for (setting, limit) in settings().flat_map(|setting| [0.05, 0.3].map(|limit| (setting, limit))) {
        for drift in [0.1, 0.3, 1.0] {
            let mut player = Player::new(setting, &[ground(), ramp(35.0, 50.0)], [4.0, 3.0, 49.9]);
            player.hero.step_height = limit * setting.scale;
            player.run([0.0; 2], 20);
            player.run([4.0, drift], 480);
            assert!(player.feet().y < 2e-3, "{} at {drift} with {limit} in {setting:?}", player.feet());
        }
    }
}

#[test]
fn it_stays_on_the_ground_where_a_step_runs_into_a_wall() {
    let Some(samples) = kcol_testkit::samples() else { return };
    let level = Mesh::open(samples.join("levels/dungeon.obj")).unwrap();
    let mut hero = Character::new(0.4, 1.8, [-14.587_726, 0.533_852_8, 3.816_436_8]).unwrap();
    hero.walk(&level, [-0.013, -0.017, 0.0105]);
    for frame in 0..10 {
        assert!(hero.is_grounded(), "{:?} in frame {frame}", hero.position);
        hero.walk(&level, [-0.013, -0.0056, 0.0105]);
    }
}
