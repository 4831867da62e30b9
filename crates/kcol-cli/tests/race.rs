//! `kcol race`, run as a user runs it.

use std::fs;
use std::path::Path;

use kcol::author::{self, BuildOptions};
use kcol_scenes::race::{Race, Track};
use kcol_testkit::pack;
use serde_json::Value;

/// The exit status, the JSON if it printed any, and standard error.
fn race(folder: &Path, args: &str) -> (i32, Value, String) {
    let mut command = kcol_testkit::command(env!("CARGO_BIN_EXE_kcol"));
    let output = command.args(["race", "--json"]).args(args.split(' ')).current_dir(folder).output().unwrap();
    let json = serde_json::from_slice(&output.stdout).unwrap_or_default();
    (output.status.code().unwrap(), json, String::from_utf8(output.stderr).unwrap())
}

/// A square field as a KCL, and a KMP with a lap on it, or `aside` from it.
fn field(aside: f32) -> (Vec<u8>, Vec<u8>) {
    let [a, b, c, d] = [[-1.0, -1.0], [-1.0, 1.0], [1.0, 1.0], [1.0, -1.0]].map(|[x, z]| [9000.0 * x, 0.0, 9000.0 * z]);
    let source = kcol::Source::from_triangles(&[[a, b, c], [a, c, d]], &[]).unwrap();
    let lap = [a, b, c, d].map(|[x, y, z]| [x / 3.0 + aside, y, z / 3.0]);
    (
        author::build(&source, &BuildOptions::default()).unwrap().bytes().to_vec(),
        kcol_testkit::kmp::with_route(lap[0], &lap, &[[0, 4, 0]]),
    )
}

#[test]
fn the_demo_gives_its_figures_and_a_picture_and_its_hash_follows_the_seed() {
    let folder = tempfile::tempdir().unwrap();
    let [one, two, other] = ["--threads 1 --picture race.png", "--threads 2", "--seed 2"]
        .map(|args| race(folder.path(), &format!("--frames 60 {args}")).1);
    assert!(one["us_per_frame"].as_f64().unwrap() > 0.0 && one["contacts"].as_u64().unwrap() > 60);
    assert!(one["pairs"].is_u64() && one["fell_through"] == 0);
    assert!(one["hash"] == two["hash"] && one["hash"] != other["hash"]);
    assert!(fs::read(folder.path().join("race.png")).unwrap().starts_with(b"\x89PNG"));
}

/// The tests of `kcol-scenes` pin the hash of this race.
#[test]
fn the_default_race_has_the_hash_that_the_library_gives() {
    let mut expected = Race::new(Track::demo(), 12, 50, 1);
    (0..3600).for_each(|_| expected.frame());
    assert_eq!(race(Path::new("."), "--threads 2").1["hash"], format!("{:016x}", expected.totals().hash));
}

#[test]
fn the_route_comes_from_the_archive_from_beside_the_file_or_from_the_flag() {
    let folder = tempfile::tempdir().unwrap();
    let (kcl, kmp) = field(0.0);
    let archive = pack::yaz0(&pack::u8_archive(".", &[("course.kcl", &kcl), ("course.kmp", &kmp)]));
    for (name, bytes) in [("track.szs", &archive), ("a.kcl", &kcl), ("a.kmp", &kmp), ("b.kcl", &kcl)] {
        fs::write(folder.path().join(name), bytes).unwrap();
    }
    let [packed, beside, named, none] = ["track.szs", "a.kcl", "b.kcl --route a.kmp", "b.kcl"]
        .map(|args| race(folder.path(), &format!("{args} --frames 600 --karts 2 --items 3")).1);
    assert!(packed["laps"][0].as_f64().unwrap() >= 1.0, "{packed}");
    assert!(packed["hash"] == beside["hash"] && packed["hash"] == named["hash"]);
    assert!(none["laps"].is_null() && none["contacts"].as_u64().unwrap() > 600);
}

#[test]
fn a_bad_route_is_a_warning_unless_it_was_asked_for_and_cannot_be_read() {
    let folder = tempfile::tempdir().unwrap();
    let (kcl, elsewhere) = field(1e5);
    fs::write(folder.path().join("a.kcl"), kcl).unwrap();
    for (kmp, warning) in [(&elsewhere[..], "off the road"), (b"RKMD", "a.kmp")] {
        fs::write(folder.path().join("a.kmp"), kmp).unwrap();
        let (status, json, errors) = race(folder.path(), "a.kcl --frames 5");
        assert!(status == 0 && json["laps"].is_null() && errors.contains(warning), "{errors}");
    }
    assert_eq!(race(folder.path(), "a.kcl --route a.kmp").0, 2);
}

#[test]
fn a_race_that_does_not_fit_is_refused() {
    // A thousand small tiles have room for few karts, and can be copied only 8,000 times.
    let tile = |x: f32| [[x, 0.0, 0.0], [x, 0.0, 9.0], [x + 9.0, 0.0, 0.0]];
    let tiles = Vec::from_iter((0..1000u16).map(|at| tile(10.0 * f32::from(at))));
    let built = author::build(&kcol::Source::from_triangles(&tiles, &[]).unwrap(), &BuildOptions::default()).unwrap();
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("tiles.kcl"), built.bytes()).unwrap();
    let (status, _, errors) = race(folder.path(), "tiles.kcl --karts 1000000 --items 1000000 --frames 1");
    assert!(status == 2 && errors.contains("there is room for") && errors.contains("lower --karts"), "{errors}");
}
