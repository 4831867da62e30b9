//! Routes.

use kcol_core::Vec3;
use kcol_format::kmp::{KmpObject, Sections};
use kcol_testkit::kmp::{Group, KmpFile, with_route};

use crate::assert_says;

/// Five points along x, in `groups`.
pub fn with_groups(groups: &[[u8; 3]]) -> Vec<u8> {
    with_route([1.0, 2.0, 3.0], &[0.0, 1.0, 2.0, 3.0, 4.0].map(|x| [x, 0.0, 0.0]), groups)
}

#[test]
fn a_lap_follows_the_groups_until_one_repeats_or_has_no_exit() {
    for last_exit in [0, 2, 0xFF] {
        let kmp = Sections::read(&with_groups(&[[3, 2, 2], [2, 1, 0], [0, 2, last_exit]])).unwrap();
        assert_eq!((kmp.lap, kmp.enemy_route[0].width), (vec![3, 4, 0, 1], 20.0));
    }
}

#[test]
fn a_bad_route_is_named_with_its_cause() {
    assert_says(Sections::read(b"DMDC"), &["not a KMP"]);
    assert_says(Sections::read(&with_groups(&[[4, 2, 0]])), &["byte 0xd4", "point 5, but there are only 5"]);
    assert_says(Sections::read(&with_groups(&[[0, 2, 7]])), &["byte 0xdc", "group 7"]);
    assert_says(Sections::read(&with_route([f32::NAN; 3], &[], &[])), &["byte 0x44", "not finite"]);
    let bytes = with_groups(&[[0, 5, 0]]);
    (4..bytes.len()).for_each(|length| assert_says(Sections::read(&bytes[..length]), &["cut short"]));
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
        keys: vec![(0, 2)],
        objects: vec![(0x65, [13.0; 3]), (0x2FF, [f32::NAN; 3])],
        ..KmpFile::default()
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
    assert_eq!(
        (kmp.checkpoints[0].key, &kmp.objects[..]),
        (Some(2), &[KmpObject { id: 0x65, position: [13.0; 3] }][..])
    );
    assert_eq!([kmp.is_for_one_player[0], kmp.is_pole_right, kmp.is_grid_narrow], [false, true, false]);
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

/// Six points along x, and six checkpoints, in `groups`.
fn linked(groups: &[Group]) -> Vec<u8> {
    let file = KmpFile {
        enemy_route: (0..6).map(|x| [x as f32, 0.0, 0.0]).collect(),
        checkpoints: vec![([0.0; 4], 0); 6],
        enemy_groups: groups.to_vec(),
        checkpoint_groups: groups.to_vec(),
        ..KmpFile::default()
    };
    file.bytes()
}

fn lap_of(bytes: &[u8]) -> Vec<f32> {
    let kmp = Sections::read(bytes).unwrap();
    kmp.lap.iter().map(|&point| kmp.enemy_route[point].position[0]).collect()
}

#[test]
fn a_group_that_links_to_itself_and_onward_goes_onward() {
    let bytes = linked(&[(0, 1, vec![0, 1]), (1, 3, vec![1, 2]), (4, 2, vec![2, 0])]);
    assert_eq!(lap_of(&bytes), [0.0, 1.0, 2.0, 3.0, 4.0, 5.0]);
    let kmp = Sections::read(&bytes).unwrap();
    let links = Vec::from_iter(kmp.checkpoints.iter().map(|line| line.next.clone()));
    assert_eq!(links, [[1], [2], [3], [4], [5], [0]]);
    assert!(kmp.enemy_route.iter().map(|point| &point.next).eq(&links));
}

#[test]
fn a_lap_passes_by_dead_ends_and_side_loops() {
    let groups = [(0, 1, vec![1]), (1, 1, vec![2, 3, 4]), (2, 1, vec![]), (3, 1, vec![1]), (4, 2, vec![0])];
    assert_eq!(lap_of(&linked(&groups)), [0.0, 1.0, 4.0, 5.0]);
}

#[test]
fn a_kmp_with_no_groups_has_no_lap() {
    let mut bytes = with_groups(&[[0, 5, 0]]);
    let section = bytes.windows(4).position(|tag| tag == b"ENPH").unwrap();
    // The low byte of the number of groups.
    bytes[section + 5] = 0;
    assert!(lap_of(&bytes).is_empty());
}

/// [`full`] as it was stored at revision 1830, and before there were revisions.
pub fn old_files() -> [Vec<u8>; 2] {
    let new = full();
    let header_size = usize::from(new[0x0B]);
    // The start moves up to the tag. What is left behind it is never read.
    let mut old = new.clone();
    old.copy_within(header_size + 8..header_size + 32, header_size + 4);
    old[0x0C..0x10].copy_from_slice(&1830u32.to_be_bytes());
    let mut oldest = [&old[..0x0C], &old[0x10..]].concat();
    oldest[0x0B] -= 4;
    [old, oldest]
}

#[test]
fn an_old_file_has_one_start_with_no_count_and_the_oldest_has_no_revision() {
    let new = full();
    for bytes in old_files() {
        assert_eq!(Sections::read(&bytes), Sections::read(&new));
        (4..bytes.len()).for_each(|length| assert_says(Sections::read(&bytes[..length]), &["cut short"]));
    }
}

#[test]
fn a_pose_is_turned_about_x_and_then_y_and_then_z() {
    let mut pose = Sections::read(&full()).unwrap().starts[0];
    assert_eq!(pose.forward, pose.turn([0.0, 0.0, 1.0]));
    let turns = [
        ([0.0, 90.0, 0.0], Vec3::X),
        ([180.0, 0.0, 180.0], Vec3::NEG_Z),
        ([90.0, 90.0, 0.0], Vec3::NEG_Y),
        ([0.0, 90.0, 90.0], Vec3::Y),
    ];
    for (rotation, forward) in turns {
        pose.rotation = rotation;
        assert!(forward.abs_diff_eq(pose.turn([0.0, 0.0, 1.0]).into(), 1e-6), "{rotation:?}");
    }
}
