//! Calls that were recorded from Kinoko.

use std::fs;
use std::path::Path;

use crate::results;

/// Each row that kcol gives for a file of calls, beside the recorded one.
fn rows(samples: &Path, name: &str) -> Vec<[String; 2]> {
    let read = |kind: &str| fs::read_to_string(samples.join(format!("game-calls/{name}.{kind}.csv"))).unwrap();
    let folders = ["courses/wii", "game-calls/objects"].map(|folder| samples.join(folder));
    let found = results(&read("calls"), &folders).unwrap();
    let recorded = read("results");
    assert_eq!(found.lines().count(), recorded.lines().count(), "{name}");
    found.lines().zip(recorded.lines()).map(|(found, recorded)| [found.to_owned(), recorded.to_owned()]).collect()
}

#[test]
fn the_recorded_calls_are_reproduced_to_the_bit() {
    let Some(samples) = kcol_testkit::samples() else { return };
    let made_up = ["desert", "full-log", "hellish-mario-circuit", "hover-small", "platforms", "stacked"];
    let real = ["race-desert", "race-hellish", "objects/one-pose-a-frame", "objects/disabled-object", "objects/lakitu-log"];
    for name in made_up.into_iter().chain(real) {
        for [found, recorded] in rows(&samples, name) {
            assert_eq!(found, recorded, "{name}");
        }
    }
}

/// These calls were chosen because Kinoko's multiply-add, which rounds twice, differs from a fused one on them.
#[test]
fn rounding_twice_changes_only_the_last_digits() {
    let Some(samples) = kcol_testkit::samples() else { return };
    let numbers = |row: &str| row.split([',', ':', ' ']).filter_map(|field| field.parse().ok()).collect::<Vec<f32>>();
    let rows = rows(&samples, "rounding");
    assert!(rows.iter().any(|[found, recorded]| found != recorded));
    for [found, recorded] in rows.iter().map(|pair| pair.each_ref().map(|row| numbers(row))) {
        assert_eq!(found.len(), recorded.len());
        assert!(found.iter().zip(&recorded).all(|(a, b)| (a - b).abs() < 0.01), "{found:?} and {recorded:?}");
    }
}
