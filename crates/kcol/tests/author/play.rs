//! Faults planted in a course's triangles, and their sound twins.

use kcol::author::FindingKind::{BeanCorner, BelowZero, FaceDownRoad, HorizontalWall, OpenRim, Sliver};
use kcol::author::{self, CheckOptions, FindingKind};
use kcol::{GameMesh, Source};

use crate::support::{ROAD, WALL, soup, source};
use crate::track::{FALL_BOUNDARY, SOFT, Track, Y, assert_real_bean_corner, met, of_kind, sound_kmp};

const OFF_ROAD: u16 = 0x03;

fn count(track: &Track, kind: FindingKind) -> usize {
    of_kind(&track.check(None), kind).len()
}

#[test]
fn a_sound_course_is_quiet() {
    for track in [Track::sound(), Track::bare().fenced(0.0), Track::bare().fenced(300.0)] {
        assert_eq!(track.check(Some(&sound_kmp())).places, []);
        assert_eq!(met(&track.askew(25.0).check(None)), []);
    }
}

#[test]
fn a_bean_corner_comes_with_a_move_that_hits_it() {
    for top in [Y - 4.0, Y, Y + 0.3] {
        let straight = Track::sound().rim_wall([500.0, top], WALL);
        for track in [straight.clone(), straight.clone().askew(25.0), straight.askew(200.0)] {
            let report = track.check(None);
            let found = of_kind(&report, BeanCorner);
            assert!(met(&report) == [BeanCorner] && found.iter().any(|finding| finding.prism == 5), "{report:?}");
            found.iter().for_each(|finding| assert_real_bean_corner(&GameMesh::new(&track.kcl()).unwrap(), finding));
        }
    }
    let under_a_seam = Track::sound().wall([0.0, 5000.0], [4000.0, 5000.0], [500.0, Y], WALL);
    assert_eq!(met(&under_a_seam.check(None)), [BeanCorner]);
}

#[test]
fn soft_lowered_and_rising_walls_are_no_bean_corners() {
    let twins = [
        Track::sound().rim_wall([500.0, Y], WALL | SOFT),
        Track::sound().rim_wall([470.0, Y - 30.0], WALL),
        Track::sound().rim_wall([500.0, Y + 500.0], WALL),
        Track::sound().rim_wall([500.0, Y], WALL).rim_wall([Y, Y + 500.0], WALL),
        Track::sound().rim_wall([500.0, Y], 0x0E),
    ];
    for (index, twin) in twins.into_iter().enumerate() {
        assert_eq!([count(&twin, BeanCorner), count(&twin.askew(25.0), BeanCorner)], [0, 0], "twin {index}");
    }
}

#[test]
fn a_kerb_must_stay_hard_but_a_tall_or_hanging_wall_need_not() {
    let over_floor = |floor: f32, foot: f32| {
        count(&Track::sound().floor([0.0, 4000.0], floor, [-4000.0, 0.0], ROAD).rim_wall([foot, Y], WALL), BeanCorner)
    };
    assert_eq!([over_floor(900.0, 900.0), over_floor(200.0, 200.0), over_floor(700.0, 900.0)], [0, 2, 2]);
}

#[test]
fn a_seam_between_blocks_that_stand_on_the_ground_is_no_kerb() {
    let block = Track::sound().floor([-3e3, 7e3], 700.0, [-9e3, 9e3], OFF_ROAD).rim_wall([700.0, Y], WALL);
    let butted = block.clone().floor([0.0, 4000.0], Y, [-6000.0, 0.0], ROAD);
    for (track, expected) in [(block, 0), (butted, 2)] {
        assert_eq!([count(&track, BeanCorner), count(&track.askew(70.0), BeanCorner)], [expected; 2]);
    }
}

#[test]
fn a_wall_under_off_road_is_a_cliff_only_if_it_goes_down_to_the_floor() {
    let ground = Track::sound().floor([-3e3, 7e3], 200.0, [-9e3, 0.0], ROAD);
    let verge = ground.floor([4000.0, 6000.0], Y, [0.0, 4000.0], OFF_ROAD);
    let down_to = |foot: f32| count(&verge.clone().wall([6000.0, 0.0], [4000.0, 0.0], [foot, Y], WALL), BeanCorner);
    assert_eq!([down_to(200.0), down_to(800.0)], [0, 2]);
}

#[test]
fn the_side_of_a_ridge_is_no_bean_corner() {
    let beam = |width: f32| Track::default().floor([0.0, 4000.0], Y, [0.0, width], ROAD).rim_wall([500.0, Y], WALL);
    for (width, expected) in [(130.0, 0), (400.0, 2)] {
        assert_eq!([count(&beam(width), BeanCorner), count(&beam(width).askew(70.0), BeanCorner)], [expected; 2]);
    }
}

#[test]
fn a_wall_that_faces_up_is_met_only_if_a_kart_can_get_on_it() {
    let beside =
        |y: f32, attribute: u16| Track::sound().floor([4000.0, 6000.0], y, [0.0, 2000.0], attribute).check(None);
    assert_eq!(met(&beside(Y, WALL)), [HorizontalWall]);
    assert_eq!(beside(Y, ROAD).places, []);
    let roof = beside(Y + 2000.0, WALL);
    assert!(met(&roof).is_empty() && of_kind(&roof, HorizontalWall).len() == 2);
}

#[test]
fn road_below_zero_is_found_at_its_lowest() {
    let ramp = |y: f32| {
        let corners = [[0.0, Y, 20_000.0], [0.0, y, 26_000.0], [4000.0, y, 26_000.0], [4000.0, Y, 20_000.0]];
        Track::bare()
            .quad(corners, ROAD)
            .floor([-9e3, 9e3], -900.0, [-9e3, 4e4], FALL_BOUNDARY)
            .check(Some(&sound_kmp()))
    };
    let report = ramp(-200.0);
    assert!(met(&report) == [BelowZero] && (report.places[0].findings[0].position[1] + 200.0).abs() < 0.1);
    assert_eq!(ramp(0.0).places, []);
}

#[test]
fn a_rim_is_open_only_with_nothing_to_stop_or_catch_a_kart() {
    let report = Track::bare().check(None);
    assert!(met(&report) == [OpenRim] && report.places.len() == 1);
    let upside_down = Track::bare().floor([30_000.0, -20_000.0], 100.0, [-20_000.0, 40_000.0], FALL_BOUNDARY);
    assert_eq!(met(&upside_down.check(None)), [OpenRim]);

    let with_gap = |gap: f32| {
        let halves = Track::default().floor([0.0, 4000.0], Y, [0.0, 9000.0], ROAD);
        halves.floor([0.0, 4000.0], Y, [9000.0 + gap, 20_000.0], ROAD).fenced(0.0)
    };
    assert_eq!([count(&with_gap(400.0), OpenRim), count(&with_gap(20.0), OpenRim)], [2, 0]);
}

#[test]
fn a_flipped_piece_of_road_is_met_but_an_underside_is_not() {
    let flipped = Track::sound().floor([4000.0, 0.0], Y, [20_000.0, 22_000.0], ROAD);
    assert_eq!(met(&flipped.check(None)), [FaceDownRoad]);
    let underside = Track::sound().floor([4000.0, 0.0], Y - 20.0, [0.0, 20_000.0], ROAD).check(None);
    assert!(met(&underside).is_empty() && of_kind(&underside, FaceDownRoad).len() == 2);
}

#[test]
fn a_sliver_is_under_one_unit_wide() {
    let strip = |width: f32| count(&Track::sound().floor([-width, 0.0], Y, [0.0, 300.0], ROAD), Sliver);
    assert_eq!([strip(0.5), strip(3.0)], [2, 0]);
}

#[test]
fn a_fault_beyond_a_fence_is_reached_only_by_a_route_that_goes_there() {
    let island = Track::sound().floor([4000.0, 9000.0], Y, [0.0, 4000.0], ROAD);
    let track = island.wall([9000.0, 0.0], [6000.0, 0.0], [500.0, Y], WALL);
    let mut kmp = sound_kmp();
    assert_eq!(met(&track.check(Some(&kmp))), [BeanCorner]);
    let fenced = track.fenced(300.0);
    let report = fenced.check(Some(&kmp));
    assert!(met(&report).is_empty() && !of_kind(&report, BeanCorner).is_empty());
    kmp.item_route.push([7000.0, Y, 2000.0]);
    assert_eq!(met(&fenced.check(Some(&kmp))), [FindingKind::Gap, FindingKind::BlockedRoute, BeanCorner]);
}

#[test]
fn a_kart_does_not_get_under_a_fence_on_higher_ground() {
    let ledge = Track::sound().floor([-1e3, 5e3], Y + 180.0, [19_900.0, 24_000.0], ROAD);
    let open = ledge.floor([-1e3, 5e3], Y + 180.0, [24_000.0, 26_000.0], WALL);
    let fenced = open.clone().wall([5e3, 19_900.0], [-1e3, 19_900.0], [Y + 180.0, Y + 900.0], WALL);
    let is_met = |track: Track| met(&track.check(Some(&sound_kmp()))).contains(&HorizontalWall);
    assert_eq!([is_met(open), is_met(fenced)], [true, false]);
}

#[test]
fn with_no_kmp_the_faults_of_a_file_and_of_play_are_all_warnings() {
    let track = Track::bare().rim_wall([500.0, Y], WALL).floor([4000.0, 0.0], 900.0, [0.0, 900.0], ROAD);
    let report = track.check(None);
    assert!(!of_kind(&report, FindingKind::FaceDownRoad).is_empty() && !of_kind(&report, BeanCorner).is_empty());
    assert!(report.findings().all(|finding| finding.severity == author::Severity::Warning));
}

#[test]
fn every_kind_parses_from_its_name_and_has_a_cure() {
    assert!(FindingKind::ALL.is_sorted());
    for &kind in FindingKind::ALL {
        assert!(kind.to_string().parse::<FindingKind>().unwrap() == kind && !kind.cure().is_empty());
    }
}

#[test]
fn a_finding_names_its_object_at_the_scale_of_the_build() {
    let obj = "v 0 10 0\nv 0 10 40\nv 40 10 40\nv 40 10 0\nv 0 0 0\nv 40 0 0\n\
               o track\nusemtl road_F0000\nf 1 2 3 4\no cliff\nusemtl rock_F000C\nf 1 4 6 5\n";
    let scaled = Source::from_bytes(obj.as_bytes()).unwrap().scaled(100.0).unwrap();
    let report = author::check(&scaled, &CheckOptions::default()).unwrap();
    assert_eq!(of_kind(&report, BeanCorner)[0].name.as_deref(), Some("cliff / rock_F000C"));
    assert_eq!(report.warnings, [""; 0]);
    let unscaled = author::check(&Source::from_bytes(obj.as_bytes()).unwrap(), &CheckOptions::default()).unwrap();
    assert!(unscaled.warnings[0].contains("check with --scale 100"), "{unscaled:?}");
}

#[test]
fn a_model_is_checked_with_the_up_axis_of_its_build() {
    let upright = Track::sound().rim_wall([500.0, Y], WALL);
    let mut lying = upright.clone();
    lying.triangles.as_flattened_mut().iter_mut().for_each(|[_, y, z]| (*y, *z) = (-*z, *y));
    let turned = lying.model().turned_upright(author::Up::Z).unwrap();
    assert_eq!(author::check(&turned, &CheckOptions::default()).unwrap(), upright.check_model(None));
}

#[test]
fn odd_meshes_give_the_same_report_on_one_thread() {
    let mut rng = fastrand::Rng::with_seed(16);
    let attributes: Vec<u16> = (0..600).map(|_| rng.u16(..)).collect();
    let vast =
        [[[-3e38, 0.0, 0.0], [0.0, 0.0, 3e38], [3e38, 0.0, 0.0]], [[0.0; 3], [0.0, 0.0, 1e17], [1e17, 0.0, 0.0]]];
    for odd in [source(&soup(&mut rng, 600, [0.0; 3].into()), &attributes), source(&vast, &[]), source(&[], &[])] {
        let check = || author::check(&odd, &CheckOptions::default()).unwrap();
        assert_eq!(check(), kcol::on_this_thread(check));
    }
}
