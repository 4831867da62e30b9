//! Checking for play and fixing, on other people's courses.

use std::path::PathBuf;

use kcol::author::FindingKind::{
    self, BeanCorner, Degenerate, FaceDownRoad, HorizontalWall, MissingTarget, NoFloor, Sliver,
};
use kcol::author::{self, AttributeEdit, BeanCure, CheckOptions, CheckReport, HorizontalWallCure, Kmp, Severity};
use kcol::{GameMesh, Source};

use crate::fix::fix;
use crate::support::reopen;
use crate::track::{SOFT, assert_real_bean_corner, met, of_kind};

fn open(name: &str) -> Option<Source> {
    Some(Source::open(sample("courses/wii")?.join(name)).unwrap())
}

fn sample(name: &str) -> Option<PathBuf> {
    Some(kcol_testkit::samples()?.join(name))
}

fn check(source: &Source) -> CheckReport {
    author::check(source, &CheckOptions::default()).unwrap()
}

#[test]
fn courses_that_play_well_have_next_to_nothing_that_a_kart_meets() {
    for name in ["desert.kcl", "hellish-mario-circuit.kcl"] {
        let Some(source) = open(name) else { return };
        let report = check(&source);
        let places = report.places.iter().filter(|place| place.is_reachable);
        assert!(report.kmp.is_some() && places.count() <= 4, "{name}: {:?}", met(&report));
    }
}

#[test]
fn an_unfinished_course_shows_its_worst_faults_first() {
    let Some(source) = open("custom-construction.szs") else { return };
    let report = check(&source);
    assert_eq!(met(&report)[..3], [MissingTarget, NoFloor, FindingKind::TwistedCheckpoint]);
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
fn a_new_octree_is_not_blamed_for_the_phantoms_of_thin_triangles() {
    for name in ["desert.kcl", "castle-of-breakdown.kcl"] {
        let Some(source) = open(name) else { return };
        let fixed = author::fix(&source, &author::FixOptions::default()).unwrap();
        let phantoms = |report: &CheckReport| of_kind(report, FindingKind::Phantom).len();
        assert!((1..=phantoms(&check(&source))).contains(&phantoms(&fixed.report)), "{name}");
        assert_eq!(fixed.added, [], "{name}");
    }
}

#[test]
fn every_cure_works_on_a_course_that_needs_them() {
    let Some(source) = open("lego-island.kcl") else { return };
    fix(&source, &[BeanCorner, HorizontalWall, Sliver, Degenerate, FaceDownRoad], |options| {
        options.bean_corners = BeanCure::Lower;
        options.horizontal_walls = HorizontalWallCure::Road;
        options.drop_slivers = true;
        options.drop_undersides = true;
    });
}

#[test]
fn released_tracks_have_no_error_but_holes_and_nothing_that_stops_a_driver() {
    use FindingKind::{BlockedRoute, ExposedWallEdge, Gap, Hole, Step, TwistedCheckpoint, Unchecked, WrongWay};
    for name in ["dust-2", "orange-loop", "orange-loop-beta", "rainbow-road"] {
        let Some(path) = sample(&format!("tracks/{name}.kcl")) else { return };
        let report = check(&Source::open(path).unwrap());
        assert!(report.findings().all(|finding| finding.severity == Severity::Warning || finding.kind == Hole));
        let false_alarms = [BlockedRoute, Gap, Step, NoFloor, WrongWay, TwistedCheckpoint, ExposedWallEdge, Unchecked];
        // Most of the beta's prisms are damaged.
        assert!(
            name.ends_with("beta") || met(&report).iter().all(|kind| !false_alarms.contains(kind)),
            "{name}: {:?}",
            met(&report)
        );
    }
}

#[test]
fn mario_kart_8_tracks_show_only_what_a_kart_can_meet() {
    for name in ["challenge-circuit-wiiu.kcl", "wario-shipyard-deluxe.szs", "wuhu-town-deluxe.szs"] {
        let Some(path) = sample(&format!("tracks/{name}")) else { return };
        let report = check(&Source::open(path).unwrap());
        assert!(
            report.findings().count() > 300 && report.places.iter().filter(|place| place.is_pressing()).count() <= 2
        );
        assert!(report.findings().all(|finding| !finding.message.contains("Odyssey")), "{name}");
    }
}

#[test]
fn each_hard_case_has_its_fault() {
    use FindingKind::*;
    let Some(folder) = sample("cases") else { return };
    let check = |name: &str| {
        let own_or_good = |extension: &str| {
            let own = folder.join(name).with_extension(extension);
            if own.exists() { own } else { folder.join("good").with_extension(extension) }
        };
        let mut options = CheckOptions::default();
        options.kmp = Some(Kmp::open(own_or_good("kmp")).unwrap());
        author::check(&Source::open(own_or_good("obj")).unwrap(), &options).unwrap()
    };
    let faults = [
        ("wall-across", NoLap),
        ("lava-on-road", NoLap),
        ("route-through-wall", BlockedRoute),
        ("gap", Gap),
        ("step", Step),
        ("misfit-road", Step),
        ("flipped-wall", FlippedWall),
        ("doubled-floor", DoubledFloor),
        ("narrow-checkpoints", OutsideCheckpoints),
        ("twisted-checkpoint", TwistedCheckpoint),
        ("respawn-ahead", RespawnAhead),
        ("start-backwards", WrongWay),
        ("arena-plus-race-start", NoFloor),
        ("ramp-by-fence", LowFence),
    ];
    faults.into_iter().for_each(|(name, kind)| assert_eq!(met(&check(name)), [kind], "{name}"));
    for name in ["good", "wall-end", "self-link"] {
        assert_eq!(check(name).places, [], "{name}");
    }
    assert_eq!(of_kind(&check("arena-plus-race-start"), NoFloor)[0].message, "start 7 has no floor");
    for (name, count) in [("turned-start", 1), ("pitched-start", 0), ("banked-start", 0), ("revision-1600", 0)] {
        assert_eq!(of_kind(&check(name), NoFloor).len(), count, "{name}");
    }
}
