//! Calls that were recorded from Kinoko.

use std::fs;
use std::path::Path;

use kcol::GameMesh;
use kcol::game::Course;

use crate::call::Call;
use crate::results;
use crate::rules::merged_push;

/// Each row that kcol gives for a file of calls, beside the recorded one.
fn rows(samples: &Path, name: &str) -> Vec<[String; 2]> {
    let read = |kind: &str| fs::read_to_string(samples.join(format!("game-calls/{name}.{kind}.csv"))).unwrap();
    let folders = ["courses/wii", "game-calls/objects"].map(|folder| samples.join(folder));
    let found = results(&read("calls"), &folders).unwrap();
    let recorded = read("results");
    assert_eq!(found.lines().count(), recorded.lines().count(), "{name}");
    found.lines().zip(recorded.lines()).map(|(found, recorded)| [found.to_owned(), recorded.to_owned()]).collect()
}

/// A row's fields, with each fraction in one form. Some files write a small number with an exponent, and some without.
fn fields(row: &str) -> Vec<String> {
    let is_fraction = |field: &str| field.contains('.') || field.contains("e-");
    let plain =
        |field: &str| if is_fraction(field) { field.parse::<f32>().unwrap().to_string() } else { field.to_owned() };
    row.split([',', ':', ' ']).map(plain).collect()
}

#[test]
fn the_recorded_calls_are_reproduced_to_the_bit() {
    let Some(samples) = kcol_testkit::samples() else { return };
    let made_up = ["desert", "full-log", "hellish-mario-circuit", "hover-small", "platforms", "stacked"];
    let real =
        ["race-desert", "race-hellish", "objects/one-pose-a-frame", "objects/disabled-object", "objects/lakitu-log"];
    for name in made_up.into_iter().chain(real) {
        for [found, recorded] in rows(&samples, name) {
            assert_eq!(fields(&found), fields(&recorded), "{name}");
        }
    }
}

/// The recorded row includes a wall of the simulator's own, and the course's contacts push both ways in x.
#[test]
fn a_real_simulators_own_wall_merges_to_the_bit() {
    let Some(samples) = kcol_testkit::samples() else { return };
    let read = |kind: &str| fs::read_to_string(samples.join(format!("game-calls/objects/no-box.{kind}.csv"))).unwrap();
    let mut course = Course::new(GameMesh::open(samples.join("courses/wii/desert.kcl")).unwrap());
    let mut found = None;
    for line in read("calls").lines() {
        match Call::parse(line).unwrap() {
            Some(Call::Fill { bound, mask }) => course.fill_caches(bound, mask),
            Some(Call::Check(call)) => found = course.check(call.check()),
            _ => {}
        }
    }
    let results = read("results");
    let row: Vec<&str> = results.lines().last().unwrap().split(',').collect();
    let [push_x, depth, x, y, z] = [3, 10, 11, 12, 13].map(|column| row[column].parse::<f32>().unwrap());
    assert_eq!(merged_push(found.unwrap().push_box, [x, y, z], depth)[0], push_x);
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
