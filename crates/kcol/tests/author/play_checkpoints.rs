//! Faults planted in a circuit's checkpoints, their sound twins, and their cures.

use kcol::author::FindingKind::{
    MissingKeyCheckpoint, MissingTarget, OutsideCheckpoints, RespawnAhead, TwistedCheckpoint,
};
use kcol::author::Severity;
use kcol_testkit::kmp::KmpFile;

use crate::circuit::{Circuit, FENCE};
use crate::support::ROAD;
use crate::track::Y;

fn changed(change: impl FnOnce(&mut KmpFile)) -> Circuit {
    Circuit::sound().with_kmp(change)
}

#[test]
fn road_outside_the_checkpoints_is_found_if_a_kart_can_reach_it() {
    changed(|kmp| kmp.checkpoints[1].0[1] = 600.0).has(&[OutsideCheckpoints]);
    changed(|kmp| kmp.checkpoints[1].0[1] = 0.0).is_quiet();

    let with_bay = |attribute| Circuit::unfenced().with(|track| track.floor([14e3, 22e3], Y, [-2e3, 0.0], attribute));
    with_bay(ROAD).has(&[OutsideCheckpoints]);
    with_bay(0x03).is_quiet();
    with_bay(ROAD).outer_fence([14e3, 22e3], FENCE).is_quiet();
    with_bay(ROAD).with_kmp(|kmp| kmp.checkpoints[1..3].iter_mut().for_each(|line| line.0[1] = -2500.0)).is_quiet();
}

#[test]
fn a_sector_must_be_convex_with_left_on_the_left() {
    let swap = |line: &mut ([f32; 4], u8)| line.0.rotate_left(2);
    let twisted = changed(|kmp| swap(&mut kmp.checkpoints[7]));
    assert_eq!(twisted.has(&[TwistedCheckpoint]), "the sector from checkpoint 6 to 7 crosses itself");
    twisted.with_kmp(|kmp| swap(&mut kmp.checkpoints[7])).is_quiet();
    assert!(changed(|kmp| kmp.checkpoints.iter_mut().for_each(swap)).has(&[TwistedCheckpoint]).contains("inside out"));

    // Checkpoint 3 runs on into the infield, where the line of checkpoint 2 meets it at z = 6,000.
    let reaching = |z: f32| changed(|kmp| kmp.checkpoints[3].0[2..].copy_from_slice(&[30e3 - z, z]));
    assert_eq!(reaching(7000.0).has(&[TwistedCheckpoint]), "the sector from checkpoint 2 to 3 is concave");
    reaching(5000.0).is_quiet();
}

#[test]
fn every_way_round_needs_the_lap_line_and_each_key_in_order() {
    let message = |keys: &[(usize, u8)]| changed(|kmp| kmp.keys = keys.to_vec()).has(&[MissingKeyCheckpoint]);
    assert!(message(&[(4, 1), (8, 2)]).starts_with("no checkpoint is the lap line"));
    assert!(message(&[(0, 0)]).starts_with("there is no key checkpoint"));
    assert_eq!(
        message(&[(0, 0), (4, 1), (8, 3)]),
        "a way from key 1 (checkpoint 4) comes to key 3 (checkpoint 8) before key 2"
    );
    message(&[(0, 0), (4, 2), (8, 1)]);

    // A second branch takes the place of checkpoint 7.
    let forked = |keys: &[(usize, u8)]| {
        changed(|kmp| {
            kmp.checkpoints.push(kmp.checkpoints[7]);
            kmp.checkpoint_groups = vec![(0, 7, vec![1, 3]), (7, 1, vec![2]), (8, 4, vec![0]), (12, 1, vec![2])];
            kmp.keys = keys.to_vec();
        })
    };
    forked(&[(0, 0), (7, 1), (9, 2)]).has(&[MissingKeyCheckpoint]);
    forked(&[(0, 0), (7, 1), (12, 1), (9, 2)]).is_quiet();
    forked(&[(0, 0), (6, 1), (9, 2)]).is_quiet();
}

#[test]
fn a_respawn_well_ahead_of_its_checkpoint_gains_ground() {
    let naming = |checkpoint: usize, respawn: u8| changed(|kmp| kmp.checkpoints[checkpoint].1 = respawn);
    assert_eq!(naming(1, 1).has(&[RespawnAhead]), "checkpoint 1 names respawn 1, which is 12000 further round the lap");
    naming(0, 1).has(&[RespawnAhead]);
    naming(1, 2).has(&[RespawnAhead]);
    naming(10, 0).has(&[RespawnAhead]);
    // These are in the checkpoint's own sector, and behind it.
    naming(3, 1).is_quiet();
    naming(5, 0).is_quiet();
    changed(|kmp| kmp.checkpoints.iter_mut().for_each(|line| line.1 = 0)).is_quiet();
}

#[test]
fn a_missing_respawn_is_an_error_but_a_negative_one_keeps_the_last() {
    let missing = changed(|kmp| kmp.checkpoints[9].1 = 3);
    assert_eq!(missing.has(&[MissingTarget]), "checkpoint 9 names respawn 3, but the KMP has 3");
    assert_eq!(missing.check().places[0].severity, Severity::Error);
    missing.with_kmp(|kmp| kmp.respawns.push(kmp.respawns[2])).is_quiet();
    changed(|kmp| kmp.checkpoints[9].1 = 0xFF).is_quiet();
}
