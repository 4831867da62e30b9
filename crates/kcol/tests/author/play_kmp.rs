//! Faults planted in a KMP, and their sound twins.

use kcol::author::{self, CheckOptions, FindingKind};
use kcol::{OpenOptions, Source};
use kcol_testkit::kmp::KmpFile;

use crate::support::ROAD;
use crate::track::{Track, Y, met, sound_kmp};

/// What a kart meets on `track` after `change` to a sound KMP.
fn messages(track: &Track, change: impl FnOnce(&mut KmpFile)) -> Vec<String> {
    let mut kmp = sound_kmp();
    change(&mut kmp);
    let places = track.check(Some(&kmp)).places.into_iter().filter(|place| place.is_reachable);
    places.flat_map(|place| place.findings).map(|finding| format!("{}: {}", finding.kind, finding.message)).collect()
}

#[test]
fn every_place_of_the_grid_needs_a_floor() {
    let start = |position, turn| messages(&Track::sound(), |kmp| kmp.starts = vec![(position, turn)]);
    let missing = |count: usize| [format!("no_floor: the starting grid has no floor at {count} of its 12 places")];
    let high = "no_floor: the starting grid is high over its floor at 12 of its 12 places";
    assert_eq!(start([2000.0, Y + 900.0, 8000.0], 0.0), [high]);
    assert!(start([2000.0, Y - 150.0, 8000.0], 0.0).is_empty());
    assert_eq!(start([2000.0, Y - 300.0, 8000.0], 0.0), missing(12));
    // The last row is over 4,200 behind the start, and the row before it under 3,700.
    assert_eq!(start([2000.0, Y, 4000.0], 0.0), missing(3));
    assert!(start([2000.0, Y, 4000.0], 180.0).is_empty());

    let battle = vec![([500.0, Y, 500.0], 0.0), ([-500.0, Y, 500.0], 0.0)];
    assert_eq!(
        messages(&Track::sound(), |kmp| (kmp.starts, kmp.checkpoints) = (battle, vec![])),
        ["no_floor: start 1 has no floor"]
    );
}

#[test]
fn every_place_of_a_respawn_that_is_used_needs_a_floor() {
    let respawn = |position| messages(&Track::sound(), |kmp| kmp.respawns[0].0 = position);
    assert_eq!(respawn([300.0, Y, 9000.0]), ["no_floor: respawn 0 has no floor at 3 of its 12 places"]);
    assert_eq!(respawn([2000.0, Y + 3000.0, 9000.0]), ["no_floor: respawn 0 has no floor at 12 of its 12 places"]);
    assert!(respawn([500.0, Y, 9000.0]).is_empty());
    assert!(messages(&Track::sound(), |kmp| kmp.respawns.push(([-5000.0, Y, 0.0], 0.0))).is_empty());
}

#[test]
fn a_stretch_of_route_needs_a_floor_unless_it_is_a_jump_or_a_flight() {
    let stray = |track: &Track, count: usize| {
        messages(track, |kmp| {
            kmp.item_route[5..5 + count].iter_mut().for_each(|point| point[0] = 9000.0);
            kmp.cannon_targets.push(([2000.0, Y, 15_000.0], 0.0));
        })
    };
    assert_eq!(stray(&Track::sound(), 6)[0], "no_floor: 6 item points in a row, from point 5, have no floor");
    assert!(stray(&Track::sound(), 1).iter().all(|message| message.starts_with("gap")));
    assert!(stray(&Track::sound().wall([3000.0, 0.0], [3000.0, 9000.0], [Y, Y + 900.0], 0x11), 6).is_empty());
}

#[test]
fn checkpoints_and_cannons_need_their_targets() {
    let respawn = messages(&Track::sound(), |kmp| kmp.checkpoints[0].1 = 1);
    assert_eq!(respawn, ["missing_target: checkpoint 0 names respawn 1, but the KMP has 1"]);

    let cannon = Track::sound().wall([4000.0, 9000.0], [0.0, 9000.0], [Y, Y + 900.0], 0x11 | 1 << 5);
    let with_targets = |count| messages(&cannon, |kmp| kmp.cannon_targets = vec![([2000.0, Y, 100.0], 0.0); count]);
    assert_eq!(with_targets(1), ["missing_target: this cannon trigger names target 1, but the KMP has 1"; 2]);
    assert!(with_targets(2).is_empty());
}

#[test]
fn a_kmp_for_another_course_does_not_hide_the_road() {
    let elsewhere = Track::default().floor([50_000.0, 54_000.0], Y, [0.0, 4000.0], ROAD);
    assert_eq!(met(&elsewhere.check(Some(&sound_kmp()))), [FindingKind::NoFloor, FindingKind::OpenRim]);
}

#[test]
fn the_kmp_beside_a_course_is_used_and_a_damaged_one_is_a_warning() {
    let check = |kmp: &[u8]| {
        let files = [("a.kcl", Track::sound().kcl().to_kcl().unwrap().unwrap()), ("a.kmp", kmp.to_vec())];
        let source = Source::from_files("a.kcl", &files, &OpenOptions::default()).unwrap();
        author::check(&source, &CheckOptions::default()).unwrap()
    };
    let bytes = sound_kmp().bytes();
    assert_eq!(check(&bytes).kmp.unwrap().enemy_route().len(), 19);
    let damaged = check(&bytes[..200]);
    assert!(damaged.kmp.is_none() && damaged.warnings[0].contains("a.kmp"), "{damaged:?}");
}
