//! Slips of modelling planted in a circuit that is over a fall boundary, their sound twins, and their cures.

use kcol::author::FindingKind::{BuriedPanel, Crack, DoubledFloor, ExposedWallEdge, FenceGap, FlippedWall, LowFence};

use crate::circuit::{ACROSS, Circuit, FENCE};
use crate::support::{ROAD, WALL};
use crate::track::{SOFT, Y, met};

const OPEN: [f32; 2] = [14e3, 22e3];
const OFF_ROAD: u16 = 0x03;

/// A small floor beside the route.
fn patch(circuit: Circuit, y: f32, attribute: u16) -> Circuit {
    circuit.with(|track| track.floor([17e3, 17_600.0], y, [500.0, 1000.0], attribute))
}

#[test]
fn a_fence_that_faces_away_is_found_and_either_cure_works() {
    let flipped = Circuit::unfenced().outer_fence([22e3, 14e3], FENCE);
    flipped.has(&[FlippedWall]);
    assert_eq!(met(&flipped.track.check(None)), [FlippedWall]);
    let with_verge = flipped.clone().with(|track| track.floor(OPEN, Y, [-3e3, 0.0], OFF_ROAD));
    with_verge.has(&[FlippedWall]);
    let guessed = with_verge.track.check(None);
    assert!(met(&guessed).is_empty() && guessed.places[0].kind == FlippedWall);
    flipped.outer_fence(OPEN, FENCE).is_quiet();
    Circuit::unfenced().outer_fence(OPEN, FENCE).is_quiet();

    let around = Circuit::unfenced().outer_fence([14e3, 17e3], FENCE).outer_fence([17_500.0, 22e3], FENCE);
    around.outer_fence([17_500.0, 17e3], FENCE).has(&[FlippedWall]);
    // A cliff under the rim faces away too, as it should.
    Circuit::unfenced().outer_fence([22e3, 14e3], [200.0, Y - 30.0]).is_quiet();
}

#[test]
fn a_fence_that_is_too_low_is_found_but_a_kerb_is_not() {
    let fence = |height: f32| Circuit::unfenced().outer_fence(OPEN, [Y - 30.0, Y + height]);
    assert!(fence(100.0).has(&[LowFence]).starts_with("its top is only "));
    fence(25.0).has(&[LowFence]);
    fence(300.0).is_quiet();
    fence(100.0).with(|track| track.wall([14e3, 0.0], [22e3, 0.0], [Y + 100.0, Y + 900.0], 0x0D)).is_quiet();
    fence(100.0).with(|track| track.floor(OPEN, Y + 100.0, [-200.0, 0.0], OFF_ROAD)).is_quiet();
    // It pokes through the road, but must not be lowered.
    Circuit::unfenced()
        .with(|track| track.wall([14e3, 300.0], [22e3, 300.0], [Y - 30.0, Y + 60.0], WALL))
        .has(&[LowFence]);
}

#[test]
fn a_short_piece_of_fence_that_is_missing_is_found() {
    let opening =
        |width: f32| Circuit::unfenced().outer_fence([14e3, 17e3], FENCE).outer_fence([17e3 + width, 22e3], FENCE);
    opening(200.0).has(&[FenceGap]);
    opening(700.0).has(&[FenceGap]);
    for width in [0.0, 60.0, 3000.0] {
        opening(width).is_quiet();
    }
}

#[test]
fn a_crack_is_found_across_the_road_or_along_it_and_filling_it_cures_it() {
    let cracked = |width: f32| Circuit::unpaved().road([14e3, 17e3], Y).road([17e3 + width, 22e3], Y);
    assert!(cracked(30.0).has(&[Crack]).starts_with("a crack 30 wide"));
    cracked(6.0).has(&[Crack]);
    cracked(90.0).has(&[Crack]);
    cracked(1.0).is_quiet();
    cracked(30.0).road([17e3, 17_030.0], Y).is_quiet();

    // One corner of a piece of road was moved, and its neighbour's was not.
    let lanes = Circuit::unpaved().with(|track| track.floor(OPEN, Y, [0.0, 700.0], ROAD));
    let parted = [[14e3, Y, 700.0], [14e3, Y, 3e3], [22e3, Y, 3e3], [22e3, Y, 850.0]];
    lanes.with(|track| track.quad(parted, ROAD)).has(&[Crack]);
}

#[test]
fn a_floor_in_the_plane_of_another_type_is_doubled() {
    let message = patch(Circuit::sound(), Y, OFF_ROAD).has(&[DoubledFloor]);
    assert!(message.starts_with("this off-road lies in the plane of the road of prism"), "{message}");
    patch(Circuit::sound(), Y + 0.2, 0x01).has(&[DoubledFloor]);
    patch(Circuit::sound(), Y + 5.0, OFF_ROAD).is_quiet();
    patch(Circuit::sound(), Y, ROAD).is_quiet();
    patch(Circuit::sound(), Y, 0x06).is_quiet();
    let cut_out = Circuit::unpaved().road([14e3, 17e3], Y).strip([17e3, 18e3], [Y; 2], OFF_ROAD);
    cut_out.road([18e3, 22e3], Y).is_quiet();
}

#[test]
fn a_panel_under_the_road_is_buried_but_the_foot_of_a_ramp_is_not() {
    assert!(patch(Circuit::sound(), Y - 20.0, 0x06).has(&[BuriedPanel]).starts_with("this boost-panel is 20 under"));
    patch(Circuit::sound(), Y - 150.0, 0x08).has(&[BuriedPanel]);
    patch(Circuit::sound(), Y + 2.0, 0x06).is_quiet();
    let foot = Circuit::sound().strip([16e3, 17e3], [Y - 100.0, Y - 10.0], 0x07);
    foot.strip([17e3, 18e3], [Y - 10.0, Y + 80.0], 0x07).is_quiet();
}

#[test]
fn only_a_hard_wall_whose_top_is_low_in_open_road_is_exposed_and_either_cure_works() {
    let lip = |top: f32, attribute| Circuit::sound().barrier(17e3, ACROSS, [Y - 800.0, Y + top], attribute);
    assert!(lip(25.0, WALL).has(&[ExposedWallEdge]).starts_with("its edge is 25.0 above the road"));
    lip(25.0, WALL | SOFT).is_quiet();
    lip(-30.0, WALL).is_quiet();
    let tip = [[17e3, Y - 300.0, 300.0], [17e3, Y - 300.0, 1100.0], [17e3, Y + 60.0, 700.0]];
    Circuit::sound().with(|track| track.triangle(tip, WALL)).has(&[ExposedWallEdge]);

    let both_sides = |[a, b, c, d]: [[f32; 3]; 4]| {
        Circuit::sound().with(|track| track.quad([a, b, c, d], WALL).quad([d, c, b, a], WALL))
    };
    let divider = |start_top: f32| {
        both_sides([
            [16e3, Y - 30.0, 700.0],
            [18e3, Y - 30.0, 700.0],
            [18e3, Y + 900.0, 700.0],
            [16e3, start_top, 700.0],
        ])
    };
    for sound in [divider(Y + 900.0), divider(Y - 10.0)] {
        assert_eq!(sound.check().places, []);
    }
}
