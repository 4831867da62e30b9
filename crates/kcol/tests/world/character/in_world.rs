//! Characters among platforms, triggers and bodies.

use kcol::Cast;
use kcol::world::{BodyId, Event, Kind, Part};

use super::*;
use crate::setting::Stage;

impl Stage {
    pub fn add_hero(&mut self, feet: impl Into<Vec3>) -> BodyId {
        let scale = self.setting.scale;
        self.world.add_character(Character::new(0.4 * scale, 1.8 * scale, self.setting.point(feet)).unwrap())
    }

    /// Runs frames in which a character's horizontal velocity is set, in metres a second. Bodies' velocities are in
    /// metres a frame. Returns how many frames it ends in the air.
    fn walk(&mut self, id: BodyId, [x, z]: [f32; 2], frames: usize) -> usize {
        let is_airborne = |_: &usize| {
            self.set_velocity(id, [x * FRAME, self.velocity(id).y, z * FRAME]);
            self.step(GRAVITY * FRAME * FRAME);
            let is_grounded = self.world.character(id).unwrap().is_grounded();
            assert_eq!(self.world.outcome(id).unwrap().is_grounded(), is_grounded);
            !is_grounded
        };
        (0..frames).filter(is_airborne).count()
    }
}

#[test]
fn it_walks_on_objects_as_on_the_course() {
    for setting in settings() {
        let mut stage = setting.stage(&ground());
        let low = stage.add_object(&block([0.0; 3], [3.0, 0.3, 9.0]), 7, [0.0, 0.0, -4.0]);
        stage.add_object(&block([0.0; 3], [3.0, 0.65, 9.0]), 8, [3.0, 0.0, -4.0]);
        let hero = stage.add_hero([-1.0, 0.0, 0.0]);
        assert_eq!(stage.walk(hero, [4.0, 0.0], 90), 0);
        stage.assert_near(stage.position(hero), [2.603, 0.3, 0.0], 2e-3);
        let outcome = stage.world.outcome(hero).unwrap();
        assert!(matches!(outcome.floor.unwrap().with, Part::Object { id, .. } if id == low));
        assert_eq!(outcome.wall.unwrap().attribute(), Some(8));
    }
}

#[test]
fn platforms_carry_it_and_their_walls_push_it() {
    for setting in settings() {
        for velocity in [Vec3::new(0.05, 0.0, 0.02), Vec3::Y * 0.9, Vec3::new(0.3, -0.9, 0.0)] {
            let mut stage = setting.stage(&[]);
            let deck = stage.add_object(&block([-3.0, -0.2, -3.0], [3.0, 0.0, 3.0]), 0, Vec3::ZERO);
            let hero = stage.add_hero([-1.0, 0.0, 0.0]);
            stage.walk(hero, [0.0; 2], 1);
            for frame in 1..=30u8 {
                stage.move_object(deck, velocity * f32::from(frame), velocity);
                assert_eq!(stage.walk(hero, [2.0, 0.0], 1), 0, "{velocity} in {setting:?}");
            }
            stage.assert_near(stage.position(hero), velocity * 30.0, 5e-3);
            stage.assert_near(
                setting.local_vector(stage.world.outcome(hero).unwrap().carried_velocity),
                velocity,
                1e-3,
            );
        }
        let mut stage = setting.stage(&ground());
        let table = stage.add_object(&block([-3.0, 0.0, -3.0], [3.0, 1.0, 3.0]), 0, Vec3::ZERO);
        let ram = stage.add_object(&block([-0.1, 0.0, -3.0], [0.0, 3.0, 3.0]), 0, [9.0, 0.0, 0.0]);
        let [rider, pushed] = [stage.add_hero([2.0, 1.0, 0.0]), stage.add_hero([10.0, 0.0, 0.0])];
        for frame in (0..=20u8).map(f32::from) {
            stage.turn_object(table, frame * 0.05, 0.05);
            stage.move_object(ram, Vec3::X * (9.0 + frame), Vec3::X);
            assert_eq!(stage.walk(rider, [0.0; 2], 1), 0);
        }
        stage.assert_near(stage.position(rider), Quat::from_rotation_y(1.0) * Vec3::new(2.0, 1.0, 0.0), 5e-3);
        stage.assert_near(stage.position(pushed), [29.4, 0.0, 0.0], 5e-3);
    }
}

#[test]
fn it_sets_off_triggers_and_is_seen_by_casts() {
    for (setting, speed) in settings().flat_map(|setting| [4.0, 240.0].map(|speed| (setting, speed))) {
        let mut stage = setting.stage(&ground());
        let hero = stage.add_hero([-2.0, 0.0, 0.0]);
        let [trigger, too_high] = [1.0, 1.95].map(|y| stage.add_ball(0.1, [0.0, y, 0.0]));
        stage.world[trigger].kind = Kind::Trigger;
        stage.world[too_high].kind = Kind::Trigger;
        let mut events = Vec::new();
        for frame in (1..=(240.0 / speed) as u8 + 1).map(f32::from) {
            stage.world[hero].position = setting.point([-2.0 + speed * FRAME * frame, 0.0, 0.0]).into();
            events.extend(stage.world.step().events.clone());
        }
        assert_eq!(events, [Event::Enter { trigger, body: hero }, Event::Exit { trigger, body: hero }]);
        for height in [0.41, 0.77, 1.05] {
            let target = stage.position(hero) + Vec3::Y * height;
            let hit = stage.world.cast(Cast::ray(setting.point(target - Vec3::Z), setting.point(target)));
            assert!(hit.is_some_and(|hit| (hit.t - 0.6).abs() < 0.004));
        }
    }
}

#[test]
fn it_pushes_light_bodies_and_is_stopped_by_immovable_ones() {
    for (setting, speed) in settings().flat_map(|setting| [4.0, 300.0].map(|speed| (setting, speed))) {
        for radius in [0.2, 0.7, 1.0] {
            let mut stage = setting.stage(&ground());
            let hero = stage.add_hero([-2.0, 0.0, 0.0]);
            let ball = stage.add_ball(radius, [0.0, radius, 0.0]);
            stage.world[ball].mass = f32::INFINITY;
            assert_eq!(stage.walk(hero, [speed, 0.0], 1 + (120.0 / speed) as usize), 0);
            let Vec3 { x, y, .. } = stage.position(hero);
            let reach = if radius < 0.4 { (1.6 * radius).sqrt() } else { 0.4 + radius };
            assert!((x + reach).abs() < 0.01 && y < 1e-3, "{x} {y} for {radius} in {setting:?}");
            stage.world[ball].mass = 0.1;
            assert_eq!(stage.walk(hero, [4.0, 0.0], 15), 0);
            assert!(stage.position(hero).x > x + 0.8 && stage.position(ball).x > 0.8);
        }
    }
}

#[test]
fn characters_part_and_stand_on_each_other_and_are_not_pushed_through_walls() {
    for setting in settings() {
        let mut stage = setting.stage(&[ground(), block([2.0, 0.0, -9.0], [2.01, 9.0, 9.0])].concat());
        let [first, twin, upper] =
            [[-9.0, 0.0, 0.0], [-9.0, 0.0, 0.0], [-5.1, 3.0, 0.0]].map(|feet| stage.add_hero(feet));
        let [_lower, bully, victim] = [-5.0, 0.0, 1.0].map(|x| stage.add_hero([x, 0.0, 0.0]));
        stage.world[bully].mass = 3.0;
        stage.walk(bully, [2.0, 0.0], 25);
        stage.assert_near(stage.position(victim), [1.6, 0.0, 0.0], 0.01);
        stage.walk(bully, [0.0; 2], 30);
        assert!(stage.position(victim).x < 1.601 && stage.position(first).distance(stage.position(twin)) > 0.79);
        assert_eq!(stage.walk(upper, [0.0; 2], 60), 0);
        stage.assert_near(stage.position(upper), [-5.1, 1.794, 0.0], 0.01);
    }
}

#[test]
fn it_stands_up_only_where_objects_and_bodies_leave_room() {
    for setting in settings() {
        let mut stage = setting.stage(&ground());
        let hero = stage.add_hero(Vec3::ZERO);
        let resize =
            |stage: &mut Stage, height: f32| stage.world.set_character_height(hero, height * setting.scale).unwrap();
        assert!(resize(&mut stage, 1.0));
        let shelf = stage.add_object(&block([-1.0, 1.2, -1.0], [1.0, 1.3, 1.0]), 0, Vec3::ZERO);
        assert!(!resize(&mut stage, 1.8));
        stage.world.remove_object(shelf);
        let ball = stage.add_ball(0.2, [0.0, 1.5, 0.0]);
        assert!(!resize(&mut stage, 1.8));
        stage.world[ball].kind = Kind::Ghost;
        assert!(resize(&mut stage, 1.8) && stage.world.set_character_height(hero, 0.0).is_err());
        assert!(!stage.world.set_character_height(ball, 1.0).unwrap() && stage.world.character(ball).is_none());
    }
}

#[test]
fn it_is_teleported_as_any_body_is() {
    let mut stage = settings().next().unwrap().stage(&[ground(), block([2.0, 0.0, -9.0], [3.0, 9.0, 9.0])].concat());
    let hero = stage.add_hero(Vec3::ZERO);
    stage.world.teleport(hero, [5.0, 0.0, 0.0]);
    stage.walk(hero, [6.0, 0.0], 1);
    stage.assert_near(stage.position(hero), [5.1, 0.0, 0.0], 1e-4);
    stage.world.teleport(hero, [0.0; 3]);
    stage.walk(hero, [6.0, 0.0], 1);
    stage.assert_near(stage.position(hero), [0.1, 0.0, 0.0], 1e-4);
    stage.world[hero].position = [f32::NAN; 3];
    stage.world.step();
    stage.world[hero].position = [7.0, 0.0, 0.0];
    stage.world.step();
    assert_eq!(stage.world[hero].position, [7.0, 0.0, 0.0]);
}

#[test]
fn it_rolls_back_with_the_world() {
    let mut stage = settings().nth(3).unwrap().stage(&[ground(), ramp(20.0, 9.0)].concat());
    let deck = stage.add_object(&block([-2.0, 0.0, -2.0], [0.0, 0.25, 2.0]), 0, [-2.0, 0.0, 0.0]);
    let hero = stage.add_hero([-5.0, 0.0, 0.0]);
    stage.add_ball(0.3, [-1.0, 0.3, 0.1]);
    stage.walk(hero, [4.0, 0.0], 11);
    let saved = stage.world.clone();
    let play = |stage: &mut Stage| {
        let frames = (0..90u8).map(|frame| {
            stage.move_object(deck, Vec3::new(-2.0, 0.0, 0.01 * f32::from(frame)), Vec3::Z * 0.01);
            stage.world.set_character_height(hero, if frame > 40 { 0.4 } else { 0.6 }).unwrap();
            stage.walk(hero, [4.0, 0.0], 1);
            (stage.world.character(hero).cloned(), crate::results(&stage.world, hero))
        });
        Vec::from_iter(frames)
    };
    let first = play(&mut stage);
    stage.world.clone_from(&saved);
    assert!(play(&mut stage) == first && stage.position(hero).x > 0.5);
}

#[test]
fn it_reports_a_flush_panel_that_it_crosses_within_a_frame() {
    for (setting, speed) in settings().flat_map(|setting| [(setting, 6.0), (setting, 30.0), (setting, 150.0)]) {
        for at in [1.01, 1.13, 1.37] {
            let mut stage = setting.stage(&[]);
            for (from, to, attribute) in [(-9.0, at, 0), (at, at + 0.02, 6), (at + 0.02, 99.0, 0)] {
                stage.add_object(&block([from, -1.0, -9.0], [to, 0.0, 9.0]), attribute, Vec3::ZERO);
            }
            let hero = stage.add_hero(Vec3::ZERO);
            let has_panel = |_| {
                stage.walk(hero, [speed, 0.0], 1);
                stage.world.outcome(hero).unwrap().types.contains(6)
            };
            assert!((0..20).any(has_panel), "at {at} and {speed} in {setting:?}");
        }
    }
}

#[test]
fn a_setting_that_is_changed_in_a_world_counts_from_the_next_step() {
    for setting in settings() {
        let mut stage = setting.stage(&[ground(), block([1.0, 0.0, -9.0], [9.0, 0.2, 9.0])].concat());
        let hero = stage.add_hero(Vec3::ZERO);
        let heights = [0.05, 0.3].map(|step_height| {
            stage.world.character_mut(hero).unwrap().step_height = step_height * setting.scale;
            stage.walk(hero, [4.0, 0.0], 40);
            stage.position(hero).y
        });
        assert!(heights[0].abs() < 0.01 && (heights[1] - 0.2).abs() < 0.01, "{heights:?} in {setting:?}");
    }
}
