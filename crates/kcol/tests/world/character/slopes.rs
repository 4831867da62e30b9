//! Floors, steep faces and troughs.

use super::*;
use crate::setting::turned;

#[test]
fn it_stands_still_on_any_floor() {
    for (setting, degrees) in
        settings().flat_map(|setting| [0.0f32, 5.0, 15.0, 30.0, 49.0].map(|slope| (setting, slope)))
    {
        let slope = turned(ground(), Quat::from_rotation_z(degrees.to_radians()));
        // It starts both a little in the slope, and above it.
        for height in [0.0, 1.0] {
            let mut player = Player::new(setting, std::slice::from_ref(&slope), [0.0, height, 0.0]);
            player.run([0.0; 2], 30);
            player.assert_at([0.0, 0.4 / degrees.to_radians().cos() - 0.4, 0.0], 1e-3);
            let rest = player.hero.position;
            assert_eq!(player.run([0.0; 2], 600), 0);
            assert_eq!(player.hero.position, rest, "{degrees} in {setting:?}");
        }
    }
}

#[test]
fn slopes_neither_launch_it_nor_slow_it_nor_turn_it() {
    for (setting, degrees) in settings().flat_map(|setting| [15.0f32, 30.0, 49.0].map(|slope| (setting, slope))) {
        let height = 8.0 * degrees.to_radians().tan();
        let hill = solid(&[[-9.0, 0.0], [9.0, 0.0], [1.0, height], [-1.0, height]], [-50.0, 50.0]);
        for (speed, frames) in [(2.0, 660), (8.0, 165), (60.0, 22)] {
            let mut player = Player::new(setting, &[ground(), hill.clone()], [-11.0, 0.0, 0.0]);
            assert_eq!(player.run([speed, 0.5 * speed], frames), 0, "{degrees} at {speed} in {setting:?}");
            player.assert_at([11.0, 0.0, 11.0], 0.03);
        }
    }
}

#[test]
fn it_gains_no_height_on_what_is_too_steep() {
    for (setting, degrees) in settings().flat_map(|setting| [51.0, 55.0, 70.0, 89.0].map(|slope| (setting, slope))) {
        let face = ramp(degrees, 2.0);
        let corner = [face.clone(), turned(face.clone(), Quat::from_rotation_y(-1.6))].concat();
        let apex = Vec3::new(3.0, 3.0 * degrees.min(70.0).to_radians().tan() * std::f32::consts::FRAC_1_SQRT_2, 0.0);
        let base = [Vec3::ZERO, Vec3::new(3.0, 0.0, 3.0), Vec3::new(6.0, 0.0, 0.0), Vec3::new(3.0, 0.0, -3.0)];
        let pyramid = Vec::from_iter((0..4).map(|side| [base[side], base[(side + 1) % 4], apex]));
        for (steep, z) in [(face, -2.0), (corner, -2.0), (pyramid, 0.0)] {
            for velocity in [[1.0, 0.0], [8.0, 0.0], [4.0, 4.0], [1.0, 5.0], [90.0, 0.0]] {
                let mut player = Player::new(setting, &[ground(), steep.clone()], [-1.0, 0.0, z]);
                let frames = if velocity[0] > 8.0 { 20 } else { 120 };
                assert!(player.peak(velocity, frames) < 2e-3, "{degrees} at {velocity:?} from {z} in {setting:?}");
                assert!(player.hero.is_grounded());
            }
        }
    }
}

#[test]
fn jumping_at_a_steep_face_gets_it_no_higher_than_one_jump() {
    for setting in settings() {
        let mut player = Player::new(setting, &[ground(), ramp(55.0, 9.0)], [-1.0, 0.0, 0.0]);
        for _ in 0..400 {
            if player.hero.is_grounded() {
                assert!(player.feet().y < 2e-3);
                player.jump(6.0);
            }
            assert!(player.peak([8.0, 0.0], 1) < 0.9, "{setting:?}");
        }
        assert!(player.run([8.0, 0.0], 200) < 150, "it slides back down in {setting:?}");
    }
}

#[test]
fn it_has_a_slope_and_an_up_of_its_own_if_they_are_set() {
    let setting = settings().nth(2).unwrap();
    let mut player = Player::new(setting, &[], [-1.0, 0.0, 0.0]);
    player.mesh = Mesh::new(&setting.source(&[ground(), ramp(60.0, 9.0)].concat(), &[]));
    player.hero.up = Some([0.0, 0.0, 7.0]);
    assert!(player.peak([2.0, 0.0], 60) < 1e-3);
    player.hero.max_slope = Some(60.0);
    assert!(player.peak([2.0, 0.0], 60) > 3.0);
}

#[test]
fn a_steep_trough_holds_it_up_and_lets_it_walk_and_jump() {
    for (setting, degrees) in settings().flat_map(|setting| [60.0f32, 80.0].map(|slope| (setting, slope))) {
        let side = ramp(degrees, 2.0);
        let mut player = Player::new(
            setting,
            &[side.clone(), turned(side, Quat::from_rotation_y(std::f32::consts::PI))],
            [0.1, 4.0, 0.0],
        );
        let rest = 0.4 / degrees.to_radians().cos() - 0.4;
        player.run([0.0; 2], 120);
        assert_eq!(player.run([0.0; 2], 60), 0, "{degrees} in {setting:?}");
        player.assert_at([0.0, rest, 0.0], 2e-3);
        assert!(player.velocity().length() < 1e-3);
        assert_eq!(player.run([3.0, 2.0], 60), 0, "{degrees} in {setting:?}");
        player.assert_at([0.0, rest, 2.0], 0.02);
        player.jump(6.0);
        assert!(player.peak([0.0; 2], 60) > rest + 0.8 && player.hero.is_grounded());
    }
}

#[test]
fn a_jump_is_not_pulled_back_to_the_ground() {
    for (setting, speed) in settings().flat_map(|setting| [-4.0, 0.0, 2.0].map(|speed| (setting, speed))) {
        let mut player = Player::new(setting, &[ramp(15.0, 20.0)], [10.0, 2.7, 0.0]);
        player.run([0.0; 2], 10);
        player.jump(2.0);
        assert_eq!(player.run([speed, 0.0], 5), 5, "{speed} in {setting:?}");
        player.run([speed, 0.0], 30);
        assert!(player.hero.is_grounded());
    }
}

#[test]
fn it_never_passes_through_a_sheet_at_any_speed_from_either_side() {
    let mut rng = fastrand::Rng::with_seed(4);
    let room = [block([-3.0, 0.0, -3.0], [3.0, 4.0, 3.0]), ramp(35.0, 9.0)];
    let inside_out = room.clone().map(|solid| Vec::from_iter(solid.into_iter().map(|[a, b, c]| [a, c, b])));
    for (setting, room) in settings().flat_map(|setting| [(setting, &room), (setting, &inside_out)]) {
        let mut player = Player::new(setting, room, [-1.0, 0.5, 0.0]);
        for _ in 0..300 {
            let step = (Vec3::new(rng.f32(), rng.f32(), rng.f32()) - 0.5) * 10f32.powi(rng.i32(-1..3));
            player.hero.walk(&player.mesh, setting.vector(step));
            let Vec3 { x, y, z } = player.feet();
            assert!(x.abs().max(z.abs()) < 2.603 && (x.max(0.0) * 0.7 - 0.003..2.203).contains(&y), "{x} {y} {z}");
        }
    }
}

#[test]
fn a_slide_down_a_steep_face_gathers_speed() {
    for (setting, degrees) in settings().flat_map(|setting| [51.0f32, 70.0].map(|slope| (setting, slope))) {
        let (sine, cosine) = degrees.to_radians().sin_cos();
        let start = 19.0 * sine / cosine + 0.4 / cosine - 0.4;
        let mut player = Player::new(setting, &[ramp(degrees, 20.0)], [19.0, start, 0.0]);
        assert_eq!(player.run([0.0; 2], 60), 60);
        // This is how far a body with no friction descends in a second.
        let expected = 0.5 * GRAVITY * sine * sine;
        let descent = start - player.feet().y;
        assert!((descent / expected - 1.0).abs() < 0.05, "{descent} on {degrees} in {setting:?}");
    }
}

#[test]
fn it_does_not_climb_and_slip_back_in_turn_on_rough_terrain() {
    let mut rng = fastrand::Rng::with_seed(1);
    let heights = Vec::from_iter((0..24 * 24).map(|_| 2.5 * rng.f32()));
    let corner = |x: usize, z: usize| Vec3::new(x as f32, heights[24 * x + z], z as f32);
    let cell = |x, z| {
        [[corner(x, z), corner(x, z + 1), corner(x + 1, z)], [corner(x + 1, z), corner(x, z + 1), corner(x + 1, z + 1)]]
    };
    let terrain = Vec::from_iter((0..23 * 23).flat_map(|index| cell(index / 23, index % 23)));
    let mut player = Player::new(settings().next().unwrap(), &[terrain], Vec3::ZERO);
    let turns_back = |a: Vec3, b: Vec3| a.length().min(b.length()) > 0.01 && a.angle_between(b) > 2.5;
    for run in 0..600 {
        player.hero = Character::new(0.6, 2.4, [8.0 + 8.0 * rng.f32(), 2.5, 8.0 + 8.0 * rng.f32()]).unwrap();
        let (sine, cosine) = (rng.f32() * std::f32::consts::TAU).sin_cos();
        let mut moves = [Vec3::ZERO; 4];
        for _ in 0..80 {
            let before = player.feet();
            player.frame([5.0 * cosine, 5.0 * sine]);
            moves = [moves[1], moves[2], moves[3], player.feet() - before];
            assert!(!moves.windows(2).all(|pair| turns_back(pair[0], pair[1])), "run {run}: {moves:?}");
        }
    }
}
