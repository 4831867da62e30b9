//! Faults planted on a circuit's route, their sound twins, and their cures.

use kcol::author::FindingKind::{BlockedRoute, Gap, LowFence, NoFloor, NoLap, Step, Unchecked, WrongWay};
use kcol::author::Severity;

use crate::circuit::{ACROSS, Circuit, FENCE};
use crate::support::{ROAD, WALL};
use crate::track::{FALL_BOUNDARY, SOFT, Track, Y, met};

const TALL: [f32; 2] = [Y, Y + 3000.0];
const BOOST_RAMP: u16 = 0x07;
const JUMP_PAD: u16 = 0x08;
const CANNON: u16 = 0x11;

/// The straight with no road for `width` from x = 16,000, and with its far side at `y`.
fn gap(width: f32, y: f32) -> Circuit {
    Circuit::unpaved().road([14e3, 16e3], Y).strip([16e3 + width, 22e3], [y, Y], ROAD)
}

fn with_tall_fences(circuit: Circuit) -> Circuit {
    circuit.outer_fence([12e3, 24e3], TALL).with(|track| track.wall([24e3, 3e3], [12e3, 3e3], TALL, WALL))
}

#[test]
fn a_sound_circuit_has_no_findings() {
    assert_eq!(Circuit::sound().check().places, []);
    Circuit::sound().is_quiet();
}

#[test]
fn a_wall_across_the_road_is_an_error_though_the_lap_leads_round_to_its_back() {
    // The second stands exactly on a point of the route.
    for (x, attribute) in [(17e3, WALL), (13e3, 0x0D), (23_980.0, WALL | SOFT), (17e3, FALL_BOUNDARY)] {
        let circuit = Circuit::sound().barrier(x, ACROSS, FENCE, attribute);
        assert!(circuit.has(&[NoLap]).starts_with("no lap can be driven: the enemy route from point "));
        assert_eq!(circuit.check().places[0].severity, Severity::Error);
    }
    let slanted = Circuit::sound().with(|track| track.wall([27e3, 3e3], [30e3, 9e3], FENCE, WALL));
    slanted.clone().with(|track| track.wall([30e3, 9e3], [27e3, 3e3], FENCE, WALL)).has(&[NoLap]);
    let halves = Circuit::sound().barrier(17e3, [0.0, 1400.0], FENCE, WALL);
    halves.barrier(17e3, [1460.0, 3000.0], FENCE, WALL).has(&[NoLap]);
}

#[test]
fn what_a_kart_passes_through_or_under_stops_no_lap() {
    Circuit::sound().barrier(17e3, [3000.0, 0.0], FENCE, WALL).is_quiet();
    Circuit::sound().barrier(17e3, ACROSS, [Y + 400.0, Y + 900.0], WALL).is_quiet();
    Circuit::sound().barrier(17e3, ACROSS, FENCE, 0x0E).is_quiet();
    for height in [-200.0, 180.0, 280.0] {
        Circuit::sound().strip([16e3, 18e3], [Y + height; 2], FALL_BOUNDARY).is_quiet();
    }
}

#[test]
fn out_of_bounds_across_the_road_is_an_error() {
    for height in [0.0, 30.0, 90.0] {
        let lava = Circuit::sound().strip([16e3, 16_500.0], [Y + height; 2], FALL_BOUNDARY | 2 << 5);
        assert!(lava.has(&[NoLap]).contains("fall boundary"));
    }
    assert!(gap(1000.0, Y).strip([16e3, 17e3], [Y; 2], 0x0A).has(&[NoLap]).contains("out-of-bounds floor"));
}

#[test]
fn a_wall_with_a_way_round_is_a_warning_and_moving_the_route_cures_it() {
    let chicane = Circuit::sound().barrier(18e3, [0.0, 2600.0], FENCE, WALL);
    assert_eq!(chicane.has(&[BlockedRoute]), "the enemy route from point 1 to 2 runs into this wall");
    let cured = chicane.with_kmp(|kmp| {
        kmp.enemy_route.insert(2, [18e3, Y, 2800.0]);
        kmp.item_route = kmp.enemy_route.clone();
    });
    cured.is_quiet();

    let cuts_a_corner = Circuit::sound().with_kmp(|kmp| _ = kmp.item_route.remove(3));
    assert!(cuts_a_corner.has(&[BlockedRoute]).starts_with("the item route from point 2 to 3"));
    // A driver steers round a wall that the line only clips.
    Circuit::sound().barrier(18e3, [0.0, 1600.0], FENCE, WALL).is_quiet();
}

#[test]
fn each_fault_on_a_leg_is_found_and_the_one_that_stops_the_lap_is_blamed() {
    for [pillar, wall] in [[16e3, 20e3], [20e3, 16e3]] {
        let circuit =
            Circuit::sound().barrier(pillar, [1000.0, 2000.0], FENCE, WALL).barrier(wall, ACROSS, FENCE, WALL);
        circuit.has(&[NoLap, BlockedRoute]);
        assert!(circuit.check().places.iter().map(|place| place.findings[0].position[0]).eq([wall, pillar]));
    }
}

#[test]
fn one_point_behind_a_fence_stops_no_lap() {
    let island = Circuit::sound().with(|track| {
        let track = track.wall([3e3, 3e3], [27e3, 3e3], FENCE, WALL);
        track.floor([4e3, 26e3], Y, [3e3, 6e3], 0x03)
    });
    island.with_kmp(|kmp| kmp.enemy_route[1][2] = 4e3).has(&[BlockedRoute]);
}

#[test]
fn a_gap_is_a_warning_until_no_kart_could_cross_it() {
    gap(400.0, Y).has(&[Gap]);
    gap(1200.0, Y).has(&[Gap]);
    assert!(gap(4000.0, Y).has(&[NoLap]).contains("no ramp, jump pad or cannon"));
    // A floor at the bottom of the pit does not help.
    assert_eq!(met(&gap(4000.0, Y).road([15e3, 21e3], 300.0).check())[0], NoLap);
    assert!(met(&gap(800.0, Y).road([15e3, 21e3], 300.0).check()).contains(&Gap));
}

#[test]
fn a_ramp_a_jump_pad_a_drop_or_a_cannon_takes_a_kart_across_a_gap() {
    for width in [600.0, 4000.0] {
        with_tall_fences(gap(width, Y).strip([15e3, 16e3], [Y, Y + 300.0], ROAD)).is_quiet();
        gap(width, Y).strip([15e3, 15_500.0], [Y + 1.0; 2], BOOST_RAMP).is_quiet();
        gap(width, Y).strip([14e3, 14_500.0], [Y + 1.0; 2], JUMP_PAD).is_quiet();
        let cannon = gap(width, Y).barrier(15e3, ACROSS, FENCE, CANNON);
        cannon.with_kmp(|kmp| kmp.cannon_targets.push(([23e3, Y, 1500.0], 90.0))).is_quiet();
    }
    let lower = gap(600.0, Y - 100.0).outer_fence([16e3, 22e3], [Y - 100.0, Y]);
    lower.with(|track| track.wall([22e3, 3e3], [16e3, 3e3], [Y - 100.0, Y], WALL)).is_quiet();
    // A ramp on the far side is of no use.
    with_tall_fences(gap(4000.0, Y).strip([20e3, 21e3], [Y + 300.0, Y], ROAD)).has(&[NoLap]);
}

#[test]
fn a_jump_clears_a_wall_or_lava_only_if_it_goes_high_and_far_enough() {
    let ramp = || with_tall_fences(Circuit::sound().strip([14e3, 15e3], [Y, Y + 400.0], ROAD));
    ramp().barrier(16_500.0, ACROSS, FENCE, WALL).is_quiet();
    ramp().strip([15_500.0, 18e3], [Y + 30.0; 2], FALL_BOUNDARY).is_quiet();
    ramp().barrier(16_500.0, ACROSS, TALL, WALL).has(&[NoLap]);
}

#[test]
fn a_far_cannon_gets_karts_past_a_wall_only_if_it_shoots_them_there() {
    let with_target = |x: f32| {
        let walled = Circuit::sound().barrier(20e3, ACROSS, FENCE, WALL).barrier(6e3, [0.0, 300.0], FENCE, CANNON);
        walled.with_kmp(|kmp| kmp.cannon_targets.push(([x, Y, 1500.0], 90.0)))
    };
    with_target(22e3).has(&[BlockedRoute]);
    with_target(12e3).has(&[NoLap]);
}

#[test]
fn an_object_nearby_may_carry_karts_but_an_item_box_or_a_far_one_does_not() {
    let with_object = |id, x| gap(4000.0, Y).with_kmp(|kmp| kmp.objects.push((id, [x, Y, 1500.0])));
    with_object(0x2BE, 18e3).has(&[Gap]);
    with_object(0x65, 18e3).has(&[NoLap]);
    with_object(0x2BE, 2e3).has(&[NoLap]);
}

#[test]
fn a_step_up_is_found_and_a_slope_cures_it() {
    let step = |height: f32| with_tall_fences(gap(0.0, Y + height));
    assert_eq!(step(70.0).has(&[Step]), "the enemy route from point 1 to 2 meets a step 70 high");
    step(250.0).has(&[Step]);
    step(20.0).is_quiet();
    step(250.0).strip([15_500.0, 16e3], [Y, Y + 250.0], ROAD).is_quiet();
    with_tall_fences(Circuit::unpaved().strip([14e3, 16e3], [Y, Y + 250.0], ROAD).road([16e3, 22e3], Y)).is_quiet();

    let plateau = Circuit::unpaved().road([14e3, 16e3], Y).road([16e3, 20e3], Y + 900.0);
    let cliff = with_tall_fences(plateau.strip([20e3, 22e3], [Y + 900.0, Y], ROAD));
    cliff.barrier(16e3, ACROSS, [Y, Y + 870.0], WALL).has(&[NoLap]);
}

#[test]
fn a_blocked_branch_stops_no_lap_while_another_is_open() {
    let forked = Circuit::sound().with(|track| track.wall([13e3, 1500.0], [23e3, 1500.0], FENCE, WALL));
    let forked = forked.with(|track| track.wall([23e3, 1500.0], [13e3, 1500.0], FENCE, WALL)).with_kmp(|kmp| {
        let lane = |z: f32| [[12e3, Y, z], [24e3, Y, z]];
        kmp.enemy_route.splice(1..3, [lane(700.0), lane(2300.0)].concat());
        kmp.enemy_groups = vec![(0, 1, vec![0, 1, 2]), (1, 2, vec![3]), (3, 2, vec![3]), (5, 9, vec![0])];
        kmp.item_route.clear();
    });
    forked.is_quiet();
    forked.clone().barrier(18e3, [0.0, 1500.0], FENCE, WALL).has(&[BlockedRoute]);
    forked.barrier(18e3, ACROSS, FENCE, WALL).has(&[NoLap]);
}

#[test]
fn copies_of_a_blocked_branch_do_not_use_up_the_search() {
    // A wide lawn before the wall makes each search long.
    let with_lawn = Circuit::unfenced().with(|track| track.floor([-20e3, 17e3], Y, [-20e3, 0.0], 0x03));
    let copied = with_lawn.with_kmp(|kmp| {
        // The start leads to six forks, and each of those to six copies of the straight.
        let [start, from, to] = [0, 1, 2].map(|index| kmp.enemy_route[index]);
        kmp.enemy_route.splice(1..3, [vec![start; 6], [from, to].repeat(36)].concat());
        let six_from = |first: u8| (first..first + 6).collect();
        kmp.enemy_groups = vec![(0, 1, six_from(1))];
        kmp.enemy_groups.extend((0..6).map(|fork| (1 + fork, 1, six_from(7 + 6 * fork))));
        kmp.enemy_groups.extend((0..36).map(|copy| (7 + 2 * copy, 2, vec![43])));
        kmp.enemy_groups.push((79, 9, vec![0]));
    });
    assert!(!met(&copied.check()).contains(&NoLap));
    let found = met(&copied.barrier(17e3, [-20e3, 3e3], FENCE, WALL).check());
    assert!(found[0] == NoLap && !found.contains(&Unchecked), "{found:?}");
}

#[test]
fn an_arena_has_no_lap_to_stop_and_no_wrong_way() {
    let arena = Circuit::sound().barrier(17e3, ACROSS, FENCE, WALL).with_kmp(|kmp| {
        kmp.checkpoints.clear();
        kmp.starts = vec![([8e3, Y, 1500.0], -90.0), ([1500.0, Y, 1500.0], 0.0)];
    });
    arena.has(&[BlockedRoute]);
    assert_eq!(arena.with_kmp(|kmp| kmp.starts[1].0[0] = -500.0).has(&[NoFloor, BlockedRoute]), "start 1 has no floor");
}

#[test]
fn a_start_or_a_respawn_that_faces_against_the_route_is_found() {
    let start = |turn| Circuit::sound().with_kmp(|kmp| kmp.starts[0].1 = turn);
    assert_eq!(start(270.0).has(&[WrongWay]), "the starting grid faces 180 degrees away from the route");
    start(95.0).is_quiet();
    let respawn = |turn| Circuit::sound().with_kmp(|kmp| kmp.respawns[1].1 = turn);
    assert_eq!(respawn(-135.0).has(&[WrongWay]), "respawn 1 faces 135 degrees away from the route");
    respawn(60.0).is_quiet();
}

#[test]
fn a_ramp_beside_a_fence_needs_a_higher_fence() {
    let ramp = Circuit::sound().strip([16e3, 17_500.0], [Y, Y + 500.0], BOOST_RAMP);
    ramp.has(&[LowFence]);
    assert!(LowFence.cure().starts_with("raise the fence"));
    with_tall_fences(ramp).is_quiet();
}

#[test]
fn a_vast_or_senseless_route_ends_soon_and_says_so() {
    let plain = Track::default().floor([-4e6, 4e6], Y, [-4e6, 4e6], ROAD);
    let mut kmp = Circuit::sound().kmp;
    kmp.enemy_route = (0..40).map(|index| [if index % 2 == 0 { -3e6 } else { 3e6 }, Y, 0.0]).collect();
    let report = plain.check_model(Some(&kmp));
    assert!(report.places[0].kind == Unchecked && report.places[0].findings[0].message.contains("enemy route"));
    // Without its far points, all of the route is checked.
    kmp.enemy_route.iter_mut().for_each(|point| point[0] /= 1000.0);
    assert!(!met(&plain.check_model(Some(&kmp))).contains(&Unchecked));

    let mut rng = fastrand::Rng::with_seed(5);
    let odd = [0.0, 1e-30, 1500.0, 9e3, -1e9, 3e38, -3e38];
    for _ in 0..30 {
        let mut circuit = Circuit::sound();
        let kmp = &mut circuit.kmp;
        let poses =
            kmp.starts.iter_mut().chain(&mut kmp.respawns).flat_map(|pose| pose.0.iter_mut().chain([&mut pose.1]));
        let points =
            kmp.enemy_route.iter_mut().flatten().chain(kmp.checkpoints.iter_mut().flat_map(|line| &mut line.0));
        for number in poses.chain(points) {
            *number = if rng.u8(..8) == 0 { rng.choice(odd).unwrap() } else { *number };
        }
        kmp.enemy_groups = (0..4).map(|group| (3 * group, 3, vec![rng.u8(..4), rng.u8(..4)])).collect();
        kmp.checkpoint_groups = kmp.enemy_groups.clone();
        let report = circuit.track.check_model(Some(&circuit.kmp));
        assert!(report.findings().all(|finding| finding.position.iter().all(|along| along.is_finite())), "{report:?}");
    }
}
