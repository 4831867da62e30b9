//! Routes.

use kcol_format::kmp::Lap;
use kcol_math::Vec3;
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
