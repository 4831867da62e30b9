//! Zones and triggers.

use super::*;

#[test]
fn a_zone_gives_one_entry_and_one_exit_at_any_speed_and_blocks_no_cast() {
    for (setting, is_character) in settings_for_either() {
        for (speed, width) in [(4.0, 5.0), (4.0, 0.02), (90.0, 5.0), (1200.0, 0.5)] {
            let mut stage = setting.stage(&ground());
            let zone = stage.add_zone([width, 9.0, 9.0], [0.0, 2.0, 0.0]);
            stage.add_zone([1.0; 3], [0.0, 2.5, 0.0]);
            let (body, _) = stage.add_either(is_character, [-4.0, 0.0, 0.0]);
            let events =
                Vec::from_iter((0..2 + (480.0 / speed) as usize).flat_map(|_| stage.steer(body, [speed, 0.0])));
            assert_eq!(
                events,
                [Event::EnterZone { zone, body }, Event::ExitZone { zone, body }],
                "{speed} in {setting:?}"
            );
            assert!(
                !stage.world.is_blocked(Cast::ray(setting.point([-9.0, 4.0, 0.0]), setting.point([9.0, 4.0, 0.0])))
            );
        }
    }
}

#[test]
fn a_zone_that_appears_moves_or_goes_gives_its_events_too() {
    for (setting, is_character) in settings_for_either() {
        let mut stage = setting.stage(&ground());
        let (body, _) = stage.add_either(is_character, Vec3::ZERO);
        (0..9).for_each(|_| _ = stage.advance(GRAVITY));
        let zone = stage.add_zone([9.0; 3], Vec3::ZERO);
        let [enter, exit] = [vec![Event::EnterZone { zone, body }], vec![Event::ExitZone { zone, body }]];
        assert_eq!([stage.advance(GRAVITY), stage.advance(GRAVITY)], [enter.clone(), vec![]]);
        for (x, expected) in [(20.0, &exit), (-20.0, &enter), (-20.0, &exit), (0.0, &enter)] {
            stage.put(zone, [x, 0.0, 0.0]);
            assert_eq!(&stage.advance(GRAVITY), expected, "at {x} in {setting:?}");
        }
        stage.world.remove_object(zone);
        assert_eq!(stage.advance(GRAVITY), exit);
    }
}

#[test]
fn a_body_that_is_added_inside_and_leaves_at_once_has_its_events() {
    for setting in settings() {
        let mut stage = setting.stage(&[]);
        let zone = stage.add_zone([2.0; 3], Vec3::ZERO);
        let trigger = stage.add_ball(1.0, Vec3::ZERO);
        stage.world[trigger].kind = Kind::Trigger;
        let body = stage.add_ball(0.1, [0.5, 0.0, 0.0]);
        stage.set_velocity(body, [600.0, 0.0, 0.0]);
        assert_eq!(stage.advance(0.0), [Event::Enter { trigger, body }, Event::EnterZone { zone, body }]);
        assert_eq!(stage.advance(0.0), [Event::Exit { trigger, body }, Event::ExitZone { zone, body }]);
    }
}

#[test]
fn a_zone_that_is_flush_with_a_wall_is_not_entered_by_sliding_along_that() {
    for (setting, is_character) in settings_for_either() {
        let mut stage = setting.stage(&[ground(), block([-9.0, 0.0, 0.4], [9.0, 4.0, 3.0])].concat());
        stage.add_zone([6.0, 4.0, 2.0], [0.0, 2.0, 1.4]);
        let (body, _) = stage.add_either(is_character, [-4.0, 0.0, 0.0]);
        (0..240).for_each(|_| assert_eq!(stage.steer(body, [2.0, 1.0]), [], "{setting:?}"));
    }
}
