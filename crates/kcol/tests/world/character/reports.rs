//! Walls, ceilings, crouching, what a move reports, and bad input.

use kcol::world::Part;
use kcol::{Mask, Surfaces, Touch};

use super::*;
use crate::{FALL_BOUNDARY, ROAD, WALL, squares};

#[test]
fn it_stops_at_a_ceiling_and_at_a_bar_at_any_height() {
    for setting in settings() {
        let mut player = Player::new(setting, &[ground(), block([-9.0, 2.2, -9.0], [9.0, 3.0, 9.0])], Vec3::ZERO);
        player.jump(30.0);
        player.frame([1.0, 0.0]);
        player.assert_at([FRAME, 0.4, 0.0], 1e-3);
        assert!(player.hero.ceiling().is_some() && player.hero.walls().is_empty() && !player.hero.is_grounded());
        assert!(player.velocity().distance(Vec3::X) < 1e-3);

        for height in [0.45, 0.63, 0.9, 1.17, 1.39] {
            let bar = block([0.0, height, -9.0], [0.01, height + 0.01, 9.0]);
            let mut player = Player::new(setting, &[ground(), bar], [-2.0, 0.0, 0.0]);
            player.run([8.0, 0.0], 30);
            player.assert_at([-0.4, 0.0, 0.0], 1e-3);
        }
    }
}

#[test]
fn it_comes_to_rest_in_any_corner_and_under_a_sloping_ceiling() {
    for (setting, degrees) in settings().flat_map(|setting| [30.0f32, 90.0, 105.0, 170.0].map(|angle| (setting, angle)))
    {
        let half = 0.5 * degrees.to_radians();
        let wall = |side: f32| {
            let end = Vec3::new(-half.cos(), 0.0, side * half.sin()) * 30.0;
            vec![[Vec3::NEG_Y, end, Vec3::Y * 30.0]]
        };
        let mut player = Player::new(setting, &[ground(), wall(1.0), wall(-1.0)], [-4.0, 0.0, 0.05]);
        player.run([8.0, 0.1], 120);
        for _ in 0..10 {
            player.frame([8.0, 0.1]);
            player.assert_at([-0.4 / half.sin(), 0.0, 0.0], 2e-3);
            assert!(player.hero.walls().len() == 2 && player.velocity().length() < 1e-2);
        }
        let roof = solid(&[[-10.0, 3.0], [10.0, 0.0], [10.0, 3.0]], [-9.0, 9.0]);
        let mut player = Player::new(setting, &[ground(), roof], [-6.0, 0.0, 0.0]);
        assert_eq!(player.run([8.0, 0.0], 60), 0);
        player.assert_at([10.0 - (1.4 + 0.4 * 0.15f32.hypot(1.0)) / 0.15, 0.0, 0.0], 0.01);
    }
}

#[test]
fn it_crosses_joints_and_passes_an_opening_of_its_own_size() {
    for setting in settings() {
        let tiles = (-5..5i8).map(f32::from).flat_map(|x| {
            let sides = [block([x, 0.0, 0.4], [x + 1.0, 3.0, 2.0]), block([x, 0.0, -2.0], [x + 1.0, 3.0, -0.4])];
            [block([x, -1.0, -2.0], [x + 1.0, 0.0, 2.0]), block([x, 1.8, -2.0], [x + 1.0, 3.0, 2.0]), sides.concat()]
        });
        let mut player = Player::new(setting, &Vec::from_iter(tiles), [-4.0, 0.0, 0.0]);
        assert_eq!(player.run([4.0, 1.0], 120), 0);
        player.assert_at([4.0, 0.0, 0.0], 0.01);
    }
}

#[test]
fn it_stands_up_only_where_there_is_room() {
    for setting in settings() {
        let roof = block([0.0, 1.2, -9.0], [2.0, 1.21, 9.0]);
        let wall = block([-9.0, 0.0, 0.4], [9.0, 9.0, 1.0]);
        let mut player = Player::new(setting, &[ground(), roof, wall], [-1.0, 0.0, 0.0]);
        let resize =
            |player: &mut Player, height: f32| player.hero.set_height(&player.mesh, height * setting.scale).unwrap();
        assert!(resize(&mut player, 0.8));
        player.run([2.0, 1.0], 60);
        assert!(!resize(&mut player, 1.8) && !resize(&mut player, 1.21) && !resize(&mut player, 9.0));
        assert_eq!(player.hero.height(), 0.8 * setting.scale);
        assert!(resize(&mut player, 1.2));
        player.run([2.0, 1.0], 60);
        assert!(resize(&mut player, 1.8));
        player.assert_at([3.0, 0.0, 0.0], 0.01);
    }
}

#[test]
fn it_is_freed_from_where_it_is_put() {
    for setting in settings() {
        for (put, freed) in [([-3.0, -0.7, 0.0], -3.0), ([-0.1, 0.0, 0.0], -0.4), ([0.2, 0.0, 0.0], -0.4)] {
            let mut player = Player::new(setting, &[ground(), block([0.0, -0.5, -9.0], [9.0, 9.0, 9.0])], put);
            assert!(player.frame([0.0; 2]));
            player.assert_at([freed, 0.0, 0.0], 1e-3);
        }
    }
}

#[test]
fn a_move_reports_the_floor_the_walls_and_all_that_it_met() {
    let mesh = squares(
        50.0,
        &[
            (Vec3::ZERO, Vec3::Y, ROAD + 0x20),
            (Vec3::X * 5.0, -Vec3::X, WALL),
            (Vec3::X * 2.0, -Vec3::X, FALL_BOUNDARY),
        ],
    );
    let mut hero = Character::new(0.5, 2.0, [0.0, 1.0, 9.0]).unwrap();
    let mut ghost = hero.clone();
    hero.velocity = [8.0, -8.0, 2.0];
    hero.walk(&mesh, hero.velocity);
    let attributes = |hits: &[Touch<Part>]| Vec::from_iter(hits.iter().map(|hit| hit.attribute().unwrap()));
    assert!(Vec3::from(hero.position).distance(Vec3::new(4.5, 0.0, 11.0)) < 1e-4);
    assert_eq!(hero.velocity, [0.0, 0.0, 2.0]);
    assert_eq!(hero.floor().map(|floor| (floor.attribute().unwrap(), floor.normal)), Some((0x20, [0.0, 1.0, 0.0])));
    assert_eq!(attributes(hero.walls()), [WALL]);
    assert_eq!(attributes(hero.hits()), [0x20, FALL_BOUNDARY, WALL]);

    ghost.mask = !Mask::of(WALL);
    ghost.walk(&mesh, [8.0, -8.0, 2.0]);
    assert!(ghost.position[0] > 7.99);
}

#[test]
fn on_the_edge_of_a_step_its_floor_is_the_tread() {
    let triangles = [ground(), block([0.0, 0.0, -9.0], [9.0, 0.3, 9.0])].concat();
    let attributes =
        Vec::from_iter(triangles.iter().map(|corners| u16::from(corners.iter().all(|corner| corner.y == 0.3))));
    let mesh = Mesh::new(&settings().next().unwrap().source(&triangles, &attributes));
    let mut hero = Character::new(0.4, 1.8, [-0.39, 0.0, 0.0]).unwrap();
    for _ in 0..30 {
        hero.walk(&mesh, [0.02, 0.0, 0.0]);
        assert_eq!(hero.floor().map(|floor| (floor.attribute().unwrap(), floor.normal)), Some((1, [0.0, 1.0, 0.0])));
        assert!(hero.walls().is_empty());
    }
}

#[test]
fn it_jumps_up_through_a_one_way_floor() {
    let setting = settings().next().unwrap();
    let triangles =
        [ground(), vec![[Vec3::new(-9.0, 1.5, -9.0), Vec3::new(0.0, 1.5, 9.0), Vec3::new(9.0, 1.5, -9.0)]]].concat();
    let attributes = Vec::from_iter(triangles.iter().map(|corners| u16::from(corners[0].y == 1.5)));
    let mut mesh_settings = kcol::Settings::default();
    mesh_settings.surfaces = Some(Surfaces::by_slope(Vec3::Y, 50.0).with_one_way(Mask::of(1)));
    for (speed, end) in [(5.0, 0.0), (9.0, 1.5)] {
        let mut player = Player::new(setting, &[], Vec3::ZERO);
        player.mesh = Mesh::with_settings(&setting.source(&triangles, &attributes), &mesh_settings).unwrap();
        player.jump(speed);
        player.run([0.0; 2], 90);
        player.assert_at([0.0, end, 0.0], 1e-3);
    }
}

#[test]
fn bad_input_is_refused_or_does_no_harm() {
    for (radius, height, x) in [
        (0.0, 1.0, 0.0),
        (-1.0, 1.0, 0.0),
        (f32::NAN, 1.0, 0.0),
        (0.4, 0.7, 0.0),
        (0.4, f32::INFINITY, 0.0),
        (0.4, 1.8, f32::NAN),
    ] {
        assert!(Character::new(radius, height, [x, 0.0, 0.0]).is_err());
    }
    let mut player =
        Player::new(settings().next().unwrap(), &[ground(), block([1.0, 0.0, -9.0], [2.0, 0.2, 9.0])], Vec3::ZERO);
    assert!(player.hero.set_height(&player.mesh, f32::NAN).is_err());
    for odd in [f32::NAN, f32::INFINITY, -1.0, 0.0, 1e-30, 1e17, f32::MAX] {
        let mut hero = player.hero.clone();
        hero.step_height = odd;
        hero.max_slope = Some(odd);
        hero.up = Some([0.0, odd.abs(), 0.0]);
        hero.velocity = [odd; 3];
        for step in [[3.0, -1.0, 0.0], [0.0, -odd.abs(), 0.0], [odd, 0.0, odd]] {
            hero.walk(&player.mesh, step);
            assert!(Vec3::from(hero.position).is_finite() && hero.position[1] > -1e-3, "{odd}: {hero:?}");
        }
    }
}
