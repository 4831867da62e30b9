//! Fixing changes what it says it does, and nothing else.

use kcol::author::FindingKind::{BeanCorner, BelowZero, FaceDownRoad, HorizontalWall, Sliver};
use kcol::author::{
    self, AttributeEdit, BeanCure, CheckOptions, FindingKind, FixOptions, Fixed, HorizontalWallCure, Severity,
};
use kcol::{Dialect, Mask, Mesh, OpenOptions, Source};
use kcol_core::Prism;

use crate::support::{ROAD, WALL, in_dialect, options, reopen};
use crate::track::{SOFT, Track, Y, of_kind};

/// After the four sound prisms come two each of a bean corner, a horizontal wall, an underside, a sliver and a barrier.
fn faulty() -> Track {
    Track::sound()
        .rim_wall([500.0, Y], WALL)
        .floor([4000.0, 6000.0], Y, [0.0, 2000.0], WALL | 0x0320)
        .floor([4000.0, 0.0], Y - 50.0, [0.0, 20_000.0], ROAD)
        .floor([-0.5, 0.0], Y, [5000.0, 5300.0], ROAD)
        .wall([0.0, 9000.0], [900.0, 9000.0], [Y, Y + 500.0], WALL)
}

/// Fixes `source`, and asserts what every fix promises.
pub fn fix(source: &Source, cured: &[FindingKind], choose: impl FnOnce(&mut FixOptions)) -> Fixed {
    let mut options = FixOptions::default();
    choose(&mut options);
    let fixed = author::fix(source, &options).unwrap();
    let result = reopen(&fixed.built);
    let second = author::check(&result, &CheckOptions::default()).unwrap();
    assert!(second.findings().all(|finding| finding.severity != Severity::Error && !cured.contains(&finding.kind)));

    let is_in = |prism: u32, verb: &str| {
        fixed
            .changes
            .iter()
            .any(|change| change.action.starts_with(verb) && change.prisms.binary_search(&prism).is_ok())
    };
    let kept: Vec<_> = (0..)
        .zip(kcol_source::kcl_of(source).unwrap().prisms())
        .filter(|&(prism, _)| !is_in(prism, "dropped"))
        .collect();
    assert_eq!(kept.len(), result.prism_count());
    for ((prism, before), after) in kept.iter().zip(kcol_source::kcl_of(&result).unwrap().prisms()) {
        assert!(is_in(*prism, "") || bits(before) == bits(&after), "prism {prism}");
    }
    fixed
}

fn bits(prism: &Prism) -> (Vec<u32>, u16) {
    let vectors = [prism.corner, prism.normal].into_iter().chain(prism.edge_normals);
    (vectors.flat_map(|vector| vector.to_array()).chain([prism.height]).map(f32::to_bits).collect(), prism.attribute)
}

fn changes(fixed: &Fixed) -> Vec<String> {
    fixed.changes.iter().map(ToString::to_string).collect()
}

fn mesh(fixed: &Fixed) -> Mesh {
    Mesh::new(&reopen(&fixed.built))
}

#[test]
fn by_default_only_bean_corners_change_and_a_second_fix_changes_nothing() {
    let fixed = fix(&faulty().kcl(), &[BeanCorner], |_| {});
    assert_eq!(changes(&fixed), ["softened bean corners: 2 prisms (4, 5)"]);
    assert_eq!((mesh(&fixed).attribute(4), fixed.added.len()), (Some(WALL | SOFT), 0));
    assert_eq!(fix(&reopen(&fixed.built), &[], |_| {}).built.bytes(), fixed.built.bytes());
    assert_eq!(fix(&faulty().kcl(), &[], |options| options.bean_corners = BeanCure::Keep).changes, []);
}

#[test]
fn bean_corners_can_be_lowered_and_are_softened_if_that_is_not_enough() {
    let lower = |distance| {
        fix(&faulty().kcl(), &[BeanCorner], |options| {
            (options.bean_corners, options.lower_by) = (BeanCure::Lower, distance)
        })
    };
    let fixed = lower(30.0);
    assert_eq!(changes(&fixed), ["lowered bean corners by 30: 2 prisms (4, 5)"]);
    let top = mesh(&fixed).face(5).unwrap().corners.map(|corner| corner[1]).into_iter().fold(0.0, f32::max);
    assert!((top - (Y - 30.0)).abs() < 0.01 && mesh(&fixed).attribute(5) == Some(WALL));
    assert!(changes(&lower(1.0))[1].starts_with("softened"));
}

#[test]
fn what_is_dropped_is_listed_by_its_index_in_the_source() {
    let fixed = fix(&faulty().kcl(), &[BeanCorner, Sliver, FaceDownRoad, HorizontalWall], |options| {
        options.drop_slivers = true;
        options.drop_undersides = true;
        options.horizontal_walls = HorizontalWallCure::Drop;
    });
    let dropped: Vec<_> = fixed.changes.iter().map(|change| change.prisms.clone()).collect();
    assert_eq!(dropped, [[10, 11], [8, 9], [6, 7], [4, 5]]);
    assert_eq!(fixed.added, []);
}

#[test]
fn a_wall_made_road_keeps_its_lighting_and_its_new_faults_are_reported() {
    let track = Track::sound().floor([4000.0, 6000.0], -50.0, [0.0, 2000.0], WALL | 0x0320);
    let fixed = fix(&track.kcl(), &[HorizontalWall], |options| options.horizontal_walls = HorizontalWallCure::Road);
    assert_eq!(mesh(&fixed).attribute(4), Some(0x0300));
    assert!(fixed.added.len() == 2 && fixed.added.iter().eq(of_kind(&fixed.report, BelowZero)));
}

#[test]
fn every_dialect_can_be_moved_and_stays_in_its_dialect() {
    let small = Track::default().floor([0.0, 100.0], -20.0, [0.0, 100.0], ROAD);
    for &dialect in Dialect::ALL {
        let source = reopen(&author::build(&small.model(), &in_dialect(dialect)).unwrap());
        let fixed = fix(&source, &[BelowZero], |options| options.translation = [8.0, 64.0, 0.0]);
        let [low, _] = mesh(&fixed).bounds().unwrap();
        assert!((low[0] - 8.0).abs() < 0.2 && low[1] == 44.0 && fixed.warnings[0].contains("KMP"), "{dialect}");
        assert_eq!(reopen(&fixed.built).dialect(), Some(dialect));
    }
}

#[test]
fn bits_are_edited_by_type_and_region() {
    let mut edit = AttributeEdit::default();
    edit.set = 0x2040;
    edit.clear = 0x00E0;
    edit.types = Mask::WALL;
    edit.region = Some([[9000.0, 2000.0, 9000.0], [4000.0, 0.0, 0.0]]);
    let fixed = fix(&faulty().kcl(), &[], |options| options.edits.push(edit));
    assert_eq!(changes(&fixed)[0], "cleared 0x00E0 and set 0x2040: 2 prisms (6, 7)");
    assert_eq!(mesh(&fixed).attribute(6), Some(0x234C));
}

#[test]
fn what_cannot_be_fixed_is_refused_with_its_cure() {
    let refusal = |source: &Source, choose: fn(&mut FixOptions)| {
        let mut options = FixOptions::default();
        choose(&mut options);
        author::fix(source, &options).unwrap_err().to_string()
    };
    assert!(refusal(&faulty().model(), |_| {}).contains("kcol build"));
    assert!(refusal(&faulty().kcl(), |options| options.translation[0] = f32::NAN).contains("finite"));
    assert!(
        refusal(&faulty().kcl(), |options| (options.bean_corners, options.lower_by) = (BeanCure::Lower, -1.0))
            .contains("above 0")
    );
    let underside = Track::default().floor([900.0, 0.0], Y, [0.0, 900.0], ROAD).kcl();
    assert!(refusal(&underside, |options| options.drop_undersides = true).contains("every prism"));
}

#[test]
fn a_build_lowers_steep_walls_and_leaves_flat_ones() {
    for source in [faulty().model(), faulty().kcl()] {
        let built = author::build(&source, &options(|options| options.lower_walls = 30.0)).unwrap();
        assert_eq!(built.changes[0].to_string(), "lowered walls by 30: 4 prisms (4, 5, 12, 13)");
        let mesh = Mesh::new(&reopen(&built));
        let top =
            |prism| mesh.face(prism).unwrap().corners.map(|corner| corner[1]).into_iter().fold(0.0, f32::max).round();
        assert_eq!([top(5), top(6)], [Y - 30.0, Y]);
    }
}

#[test]
fn a_flag_files_changes_are_listed_and_all_prisms_are_numbered_as_in_the_file() {
    let kcl = faulty().kcl().to_kcl().unwrap().unwrap();
    let mut options = OpenOptions::default();
    options.flags = Some("a.flag".into());
    let files = [("a.kcl", &kcl[..]), ("a.flag", b"0x032C = -1\n0x000C = 0x000F\n0x0000 = 0")];
    let mut cures = FixOptions::default();
    cures.drop_slivers = true;
    let fixed = author::fix(&Source::from_files("a.kcl", &files, &options).unwrap(), &cures).unwrap();
    let expected = [
        "changed 0x000C to 0x000F by the flag file: 4 prisms (4, 5, 12, 13)",
        "dropped 0x032C by the flag file: 2 prisms (6, 7)",
        "dropped slivers: 2 prisms (10, 11)",
        "softened bean corners: 2 prisms (4, 5)",
    ];
    assert_eq!(changes(&fixed), expected);
}

#[test]
fn a_build_with_a_fix_gives_the_file_of_both_and_numbers_its_changes_as_in_the_model() {
    let faulty = faulty().model();
    let triangles = [&[[[0.0; 3]; 3]], faulty.triangles().unwrap()].concat();
    let attributes: Vec<u16> =
        [ROAD].into_iter().chain(Mesh::new(&faulty).faces().map(|face| face.attribute)).collect();
    let model = crate::support::source(&triangles, &attributes);
    let mut cures = FixOptions::default();
    cures.drop_slivers = true;
    let mut options = author::BuildOptions::default();
    options.fix = Some(cures.clone());
    let built = author::build(&model, &options).unwrap();
    let plain = reopen(&author::build(&model, &Default::default()).unwrap());
    assert_eq!(built.bytes(), author::fix(&plain, &cures).unwrap().built.bytes());
    let changed: Vec<_> = built.changes.iter().map(|change| change.prisms.clone()).collect();
    assert_eq!((changed, built.degenerate), (vec![vec![11, 12], vec![5, 6]], vec![0]));
}
