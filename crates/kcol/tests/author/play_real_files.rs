//! Checking for play and fixing, on other people's courses.

use kcol::author::FindingKind::{
    BeanCorner, Degenerate, FaceDownRoad, HorizontalWall, MissingTarget, NoFloor, OpenRim, Sliver,
};
use kcol::author::{self, AttributeEdit, BeanCure, HorizontalWallCure, PlayOptions, PlayReport};
use kcol::{GameMesh, Source};

use crate::fix::fix;
use crate::support::reopen;
use crate::track::{SOFT, assert_real_bean_corner, met, of_kind};

fn open(name: &str) -> Option<Source> {
    Some(Source::open(kcol_testkit::samples()?.join("courses/wii").join(name)).unwrap())
}

fn check(source: &Source) -> PlayReport {
    author::check_play(source, &PlayOptions::default()).unwrap()
}

#[test]
fn courses_that_play_well_have_next_to_nothing_that_a_kart_meets() {
    for name in ["desert.kcl", "hellish-mario-circuit.kcl"] {
        let Some(source) = open(name) else { return };
        let report = check(&source);
        let places = report.places.iter().filter(|place| place.is_reachable);
        assert!(report.kmp.is_some() && places.count() <= 3, "{name}: {:?}", met(&report));
    }
}

#[test]
fn an_unfinished_course_shows_its_worst_faults_first() {
    let Some(source) = open("custom-construction.szs") else { return };
    let report = check(&source);
    assert_eq!(met(&report)[..3], [MissingTarget, NoFloor, OpenRim]);
    assert_eq!([of_kind(&report, MissingTarget).len(), of_kind(&report, NoFloor).len()], [31, 2]);
}

#[test]
fn the_walls_that_a_course_made_soft_are_bean_corners_once_they_are_hard() {
    let Some(source) = open("desert.kcl") else { return };
    let mut harden = AttributeEdit::default();
    harden.clear = SOFT;
    let hardened = fix(&source, &[], |options| {
        options.edits.push(harden);
        options.bean_corners = BeanCure::Keep;
    });
    let hard = reopen(&hardened.built);
    let game = GameMesh::new(&hard).unwrap();
    let added: Vec<_> = hardened.added.iter().filter(|finding| finding.kind == BeanCorner).collect();
    assert!(added.len() >= 76, "{}", added.len());
    added.iter().for_each(|finding| assert_real_bean_corner(&game, finding));
}

#[test]
fn every_cure_works_on_a_course_that_needs_them() {
    let Some(source) = open("lego-island.kcl") else { return };
    fix(&source, &[BeanCorner, HorizontalWall, Sliver, Degenerate, FaceDownRoad], |options| {
        options.bean_corners = BeanCure::Lower(30.0);
        options.horizontal_walls = HorizontalWallCure::Road;
        options.drop_slivers = true;
        options.drop_undersides = true;
    });
}
