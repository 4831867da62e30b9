//! Routes.

use kcol_format::kmp::{Lap, Sections};
use kcol_math::Vec3;
use kcol_testkit::kmp::KmpFile;
use kcol_testkit::pack;

use crate::assert_says;

/// Five points along x, in `groups`.
pub fn with_groups(groups: &[[u8; 3]]) -> Vec<u8> {
    pack::kmp([1.0, 2.0, 3.0], &[0.0, 1.0, 2.0, 3.0, 4.0].map(|x| [x, 0.0, 0.0]), groups)
}

#[test]
fn a_lap_follows_the_groups_until_one_repeats_or_has_no_exit() {
    for last_exit in [0, 2, 0xFF] {
        let kmp = Lap::read(&with_groups(&[[3, 2, 2], [2, 1, 0], [0, 2, last_exit]])).unwrap();
        assert_eq!(kmp.points, [3.0, 4.0, 0.0, 1.0].map(|x| (Vec3::X * x, 20.0)));
        assert_eq!(kmp.start, Some(Vec3::new(1.0, 2.0, 3.0)));
    }
}

#[test]
fn a_bad_route_is_named_with_its_cause() {
    assert_says(Lap::read(b"DMDC"), &["not a KMP"]);
    assert_says(Lap::read(&with_groups(&[])), &["no route"]);
    assert_says(Lap::read(&with_groups(&[[4, 2, 0]])), &["byte 0xb4", "point 5, but there are only 5"]);
    assert_says(Lap::read(&with_groups(&[[0, 2, 7]])), &["byte 0xbc", "group 7"]);
    assert_says(Lap::read(&pack::kmp([f32::NAN; 3], &[], &[])), &["byte 0x24", "not finite"]);
    let bytes = with_groups(&[[0, 5, 0]]);
    (4..bytes.len()).for_each(|length| assert_says(Lap::read(&bytes[..length]), &["cut short"]));
}

/// A KMP with something in every section.
pub fn full() -> Vec<u8> {
    let file = KmpFile {
        starts: vec![([1.0, 2.0, 3.0], 90.0)],
        enemy_route: vec![[4.0; 3], [5.0; 3]],
        item_route: vec![[6.0; 3], [7.0; 3], [8.0; 3]],
        checkpoints: vec![([1.0, 2.0, 3.0, 4.0], 9)],
        respawns: vec![([10.0; 3], 45.0)],
        cannon_targets: vec![([11.0; 3], 0.0), ([12.0; 3], 0.0)],
        stage: [3, 1, 0],
    };
    file.bytes()
}

#[test]
fn every_section_is_read() {
    let kmp = Sections::read(&full()).unwrap();
    assert_eq!((kmp.starts[0].position, kmp.starts[0].rotation), ([1.0, 2.0, 3.0], [0.0, 90.0, 0.0]));
    assert_eq!((kmp.enemy_route[1].position, kmp.item_route[2].position), ([5.0; 3], [8.0; 3]));
    assert_eq!((kmp.checkpoints[0].ends, kmp.checkpoints[0].respawn), ([[1.0, 2.0], [3.0, 4.0]], 9));
    assert_eq!((kmp.respawns[0].position, kmp.cannon_targets[1].position), ([10.0; 3], [12.0; 3]));
    assert_eq!([kmp.is_battle, kmp.is_pole_right, kmp.is_grid_narrow], [false, true, false]);
    let bytes = full();
    (4..bytes.len()).for_each(|length| assert_says(Sections::read(&bytes[..length]), &["cut short"]));
}

#[test]
fn a_route_links_its_groups_and_may_be_absent() {
    let route = Sections::read(&with_groups(&[[3, 2, 2], [2, 1, 0], [0, 2, 0xFF]])).unwrap().enemy_route;
    let links: Vec<_> = route.into_iter().map(|point| point.next).collect();
    assert_eq!(links, [vec![1], vec![], vec![3], vec![4], vec![0]]);
    assert_eq!(Sections::read(&KmpFile::default().bytes()).unwrap().enemy_route, []);
    assert_says(Sections::read(&with_groups(&[[4, 2, 0]])), &["point 5, but there are only 5"]);
}
