//! Bodies that go many times their own size in a step.

use super::*;

fn fire(stage: &mut Stage, from: impl Into<Vec3>, step: impl Into<Vec3>, bounce: f32) -> BodyId {
    let shot = stage.add_ball(0.1, from);
    stage.world[shot].bounce = bounce;
    stage.set_velocity(shot, step.into() / FRAME);
    shot
}

fn bodies_hit(stage: &Stage, id: BodyId) -> Vec<BodyId> {
    stage.world.contacts(id).filter_map(|touch| touch.body()).collect()
}

#[test]
fn it_stops_at_the_first_thing_that_stops_it() {
    for (setting, order) in
        settings().flat_map(|setting| [[0, 1, 2], [2, 1, 0], [1, 2, 0], [0, 2, 1]].map(|order| (setting, order)))
    {
        let mut stage = setting.stage(&block([8.0, -9.0, -9.0], [9.0; 3]));
        let mut ids = [BodyId::default(); 3];
        for role in order {
            ids[role] = if role == 0 {
                fire(&mut stage, Vec3::ZERO, [20.0, 0.0, 0.0], 0.0)
            } else {
                stage.add_ball(0.5, [2.0 * role as f32, 0.0, 0.0])
            };
        }
        let [shot, shield, hidden] = ids;
        stage.world[shield].mass = f32::INFINITY;
        let trigger = stage.add_ball(0.5, [6.0, 0.0, 0.0]);
        stage.world[trigger].kind = Kind::Trigger;
        stage.add_zone([0.5; 3], [5.0, 0.0, 0.0]);

        assert_eq!(stage.advance(0.0), []);
        stage.assert_near(stage.position(shot), [1.4, 0.0, 0.0], 0.01);
        assert_eq!(Vec::from_iter(stage.world.contacts(shot).map(|touch| touch.body())), [Some(shield)]);
        assert!(stage.velocity(shot).length() < 2.0 && stage.velocity(hidden) == Vec3::ZERO);
    }
}

#[test]
fn a_bank_shot_hits_who_is_on_its_path_and_kicks_it_that_way() {
    for setting in settings() {
        for (spot, kick) in [
            ([2.0, 0.0, 2.0], Some([1.0, 0.0, 1.0])),
            ([7.8, 0.0, 2.0], Some([1.0, 0.0, -1.0])),
            ([5.0, 0.0, 0.0], None),
        ] {
            let mut stage = setting.stage(&block([-9.0, -9.0, 5.0], [19.0, 9.0, 6.0]));
            let shot = fire(&mut stage, Vec3::ZERO, [10.0, 0.0, 10.0], 1.0);
            let target = stage.add_ball(0.5, spot);
            stage.advance(0.0);
            assert_eq!(bodies_hit(&stage, shot), Vec::from_iter(kick.map(|_| target)), "{spot:?} in {setting:?}");
            stage.assert_near(stage.velocity(target) * FRAME, Vec3::from(kick.unwrap_or_default()) * 10.0, 0.1);
            assert_eq!(stage.world.outcome(shot).unwrap().wall.is_some(), spot[0] > 4.0);
        }
    }
}

#[test]
fn it_enters_triggers_and_zones_in_the_order_met() {
    for setting in settings() {
        let mut stage = setting.stage(&block([-9.0, -9.0, 5.0], [19.0, 9.0, 6.0]));
        let [last, first, missed] =
            [[8.8, 0.0, 1.0], [1.0, 0.0, 1.0], [5.0, 0.0, 0.0]].map(|spot| stage.add_ball(0.3, spot));
        [last, first, missed].into_iter().for_each(|id| stage.world[id].kind = Kind::Trigger);
        let zone = stage.add_zone([1.0; 3], [6.8, 0.0, 3.0]);
        let body = fire(&mut stage, Vec3::ZERO, [10.0, 0.0, 10.0], 1.0);
        let expected = [
            Event::Enter { trigger: first, body },
            Event::EnterZone { zone, body },
            Event::Enter { trigger: last, body },
        ];
        assert_eq!(stage.advance(0.0), expected);
    }
}

#[test]
fn it_ignores_its_owner() {
    for (setting, reach) in settings().flat_map(|setting| [0.05, 9.0].map(|reach| (setting, reach))) {
        let mut stage = setting.stage(&ground());
        let [owner, rival] = [0.0, 2.0].map(|x| stage.add_hero([x, 0.0, 0.0]));
        let shot = fire(&mut stage, [-0.2, 1.0, 0.0], [reach, 0.0, 0.0], 0.0);
        (stage.world[shot].owner, stage.world[shot].mass) = (Some(owner), 0.01);
        let hit = (0..60).find_map(|_| {
            stage.advance(0.0);
            bodies_hit(&stage, shot).pop()
        });
        assert_eq!(hit, Some(rival));
        stage.assert_near(stage.position(owner), Vec3::ZERO, 1e-3);
    }
}

#[test]
fn an_immovable_one_keeps_its_course_through_lighter_bodies() {
    for setting in settings() {
        let mut stage = setting.stage(&[]);
        let shot = fire(&mut stage, Vec3::ZERO, [9.0, 0.0, 0.0], 0.0);
        stage.world[shot].mass = f32::INFINITY;
        let pins = [[2.0, 0.4, 0.0], [5.0, -0.4, 0.0]].map(|spot| stage.add_ball(0.5, spot));
        stage.advance(0.0);
        stage.assert_near(stage.position(shot), [9.0, 0.0, 0.0], 0.01);
        assert!(pins.iter().all(|&pin| bodies_hit(&stage, pin) == [shot]));
    }
}

#[test]
fn two_that_keep_pace_meet_as_slow_bodies_do() {
    for (setting, closing) in settings().flat_map(|setting| [0.04, 0.09].map(|closing| (setting, closing))) {
        let mut stage = setting.stage(&[]);
        let behind = fire(&mut stage, Vec3::ZERO, [5.0 + closing, 0.0, 0.0], 0.0);
        let ahead = fire(&mut stage, [0.21, 0.0, 0.0], [5.0, 0.0, 0.0], 0.0);
        stage.advance(0.0);
        assert_eq!(bodies_hit(&stage, behind), [ahead]);
        for (id, offset) in [(behind, 0.005), (ahead, 0.205)] {
            stage.assert_near(stage.position(id), [5.0 + 0.5 * closing + offset, 0.0, 0.0], 0.01);
            stage.assert_near(stage.velocity(id) * FRAME, [5.0 + 0.5 * closing, 0.0, 0.0], 0.01);
        }
    }
}
