//! The cures that an author makes in the model or the KMP, each on its case. Those that `fix` makes are tested with it,
//! and those of a circuit's faults beside their faults.

use kcol::author::{self, BuildOptions, FindingKind};
use kcol::{Dialect, Source};

use crate::circuit::Circuit;
use crate::support::{FLOOR, ROAD, WALL, file_findings, in_dialect, reopen, source, terrain};
use crate::track::{FALL_BOUNDARY, Track, Y, of_kind};

#[track_caller]
fn assert_cures(kind: FindingKind, faulty: &Track, cured: &Track) {
    let is_found = |track: &Track| !of_kind(&track.check(None), kind).is_empty();
    assert_eq!([is_found(faulty), is_found(cured)], [true, false], "{kind}: {}", kind.cure());
}

#[test]
fn a_face_is_cured_by_its_normal_or_its_type() {
    let beyond = |along: [f32; 2], attribute| Track::sound().floor(along, Y, [20_000.0, 22_000.0], attribute);
    let [up, down] = [[0.0, 4000.0], [4000.0, 0.0]];
    assert_cures(FindingKind::FaceDownRoad, &beyond(down, ROAD), &beyond(up, ROAD));
    assert_cures(FindingKind::FaceDownRoad, &beyond(down, ROAD), &beyond(down, WALL));
    assert_cures(FindingKind::HorizontalWall, &beyond(up, WALL), &beyond(up, ROAD));
}

#[test]
fn an_open_rim_is_cured_by_a_wall_or_a_fall_boundary() {
    assert_cures(FindingKind::OpenRim, &Track::bare(), &Track::bare().fenced(0.0));
    assert_cures(
        FindingKind::OpenRim,
        &Track::bare(),
        &Track::bare().floor([-9e3, 9e3], 50.0, [-9e3, 3e4], FALL_BOUNDARY),
    );
}

#[test]
fn a_thin_triangle_is_cured_by_a_wider_one() {
    let with_tip = |width: f32| Track::sound().triangle([[0.0, Y, 0.0], [600.0, Y, 0.0], [300.0, Y, -width]], ROAD);
    assert_cures(FindingKind::Phantom, &with_tip(4.0), &with_tip(400.0));

    let is_switched_off = |pieces: u8| {
        let length = 1000.0 / f32::from(pieces);
        let piece = |track: Track, index| {
            let start = length * f32::from(index);
            track.floor([0.0, 5.0], 0.0, [start, start + length], ROAD)
        };
        let mut options = BuildOptions::default();
        options.dialect = Some(Dialect::Odyssey);
        let model = Source::from_triangles(&(0..pieces).fold(Track::default(), piece).triangles, &[]).unwrap();
        let findings = file_findings(&reopen(&author::build(&model, &options).unwrap()));
        findings.iter().any(|finding| finding.kind == FindingKind::SwitchedOff)
    };
    assert_eq!([is_switched_off(1), is_switched_off(4)], [true, false]);
}

#[test]
fn a_crowded_leaf_is_cured_by_fewer_triangles() {
    let tiled = |count: u16| {
        let size = 200.0 / f32::from(count);
        let span = |index: u16| [size * f32::from(index), size * f32::from(index + 1)];
        (0..count * count)
            .fold(Track::default(), |track, index| track.floor(span(index / count), Y, span(index % count), ROAD))
    };
    assert_cures(FindingKind::CrowdedLeaf, &tiled(15), &tiled(2));
}

#[test]
fn a_deep_model_is_cured_by_fewer_triangles_or_by_none_far_away() {
    let is_deep = |squares, far: Option<f32>| {
        let mut triangles = terrain(squares, 100.0, |_, _| 0.0);
        triangles.extend(far.map(|far| FLOOR[0].map(|[x, y, z]| [x + far, y, z])));
        let built = author::build(&source(&triangles, &[]), &in_dialect(Dialect::Deluxe)).unwrap();
        file_findings(&reopen(&built)).iter().any(|finding| finding.kind == FindingKind::DeepModel)
    };
    assert_eq!([is_deep(91, Some(4e5)), is_deep(91, None), is_deep(45, Some(4e5))], [true, false, false]);
}

#[test]
fn a_start_with_no_floor_is_an_error_until_it_or_the_road_is_moved() {
    let adrift = Circuit::sound().with_kmp(|kmp| kmp.starts[0].0[2] = -2000.0);
    adrift.has(&[FindingKind::NoFloor]);
    assert_eq!(adrift.check().places[0].severity, author::Severity::Error);
    let paved = adrift.clone().with(|track| track.floor([0.0, 9e3], Y, [-4e3, 0.0], 0x03));
    assert!(of_kind(&paved.check(), FindingKind::NoFloor).is_empty());
    adrift.with_kmp(|kmp| kmp.starts[0].0[2] = 1500.0).is_quiet();
}
