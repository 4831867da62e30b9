//! Calls on the demo course, whose results are pinned, so that a checkout with no recorded calls is covered too.
//!
//! `data/demo.calls.csv` holds the first of them, for the manual and for the tests of the C API and the Python package.

use std::fs;
use std::path::{Path, PathBuf};

use fastrand::Rng;
use kcol::Mesh;
use kcol_core::{Mat3, Quat, Vec3};

use crate::results;

const OBJECTS: usize = 4;
const PINNED_FRAMES: usize = 1000;
const STORED_FRAMES: usize = 30;

/// The letters and the mask of each check in a frame. A kart makes all but the last two kinds.
const CHECKS: [(&str, &str); 10] = [
    ("cfl", "eafabdff"),
    ("cfls", "4a109000"),
    ("cp", "c010b000"),
    ("ctl", "e0f8bdff"),
    ("ctl", "05070000"),
    ("cfls", "eaf8bdff"),
    ("fl", "b0e82dff"),
    ("f", "00400800"),
    ("cps", "ffffffff"),
    ("cts", "ffffffff"),
];

pub fn data() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../data")
}

/// A point in the cube of side `size` around `center`.
fn near(rng: &mut Rng, center: Vec3, size: f32) -> Vec3 {
    center + (Vec3::new(rng.f32(), rng.f32(), rng.f32()) - 0.5) * size
}

fn fields(point: Vec3) -> String {
    format!("{:.1},{:.1},{:.1}", point.x, point.y, point.z)
}

/// The fields of a scale and a matrix that tilt a platform a little and turn it a lot.
fn pose(rng: &mut Rng, position: Vec3) -> String {
    let axis = near(rng, Vec3::ZERO, 1.0) * Vec3::new(0.2, 2.0, 0.2);
    let turn = Quat::from_vec4((axis.extend(1.0)) / (axis.length_squared() + 1.0).sqrt());
    let rows = Mat3::from_quat(turn).transpose().to_cols_array_2d();
    let rows = rows.iter().zip(position.to_array()).map(|([a, b, c], t)| format!("{a:.4},{b:.4},{c:.4},{t:.1}"));
    format!("{:.2},{}", 0.9 + rng.f32() * 0.6, rows.collect::<Vec<_>>().join(","))
}

/// Frames that are spent, in turn, at a corner of the course and among platforms that overlap it and each other.
fn calls(frames: usize) -> String {
    let rng = &mut Rng::with_seed(14);
    let mesh = Mesh::open(data().join("demo.kcl")).unwrap();
    let corner = |rng: &mut Rng| Vec3::from(mesh.face(rng.u32(..mesh.prism_count() as u32)).unwrap().corners[0]);
    let dock = corner(rng);
    let mut lines = vec!["course,demo.kcl".to_owned()];
    for object in 0..OBJECTS {
        lines.push(format!("add,platform.obj,{},{}", 150 * object, pose(rng, dock)));
    }
    for frame in 0..frames {
        lines.push("frame".to_owned());
        let position = near(rng, dock, 200.0);
        let velocity = near(rng, Vec3::ZERO, 50.0);
        lines.push(format!("move,{},{},{}", rng.u32(..OBJECTS as u32), pose(rng, position), fields(velocity)));
        let on_a_platform = dock + near(rng, Vec3::Y * 0.4, 1.0) * Vec3::new(1200.0, 200.0, 1200.0);
        let kart = if frame % 3 == 0 { corner(rng) } else { on_a_platform };
        lines.push(format!("fill,{},250,efffbdff", fields(kart)));
        for (letters, mask) in CHECKS {
            let center = near(rng, kart, 200.0);
            let previous = if rng.u32(..4) == 0 { ",,".to_owned() } else { fields(near(rng, center, 100.0)) };
            lines.push(format!("check,{letters},{},{},{previous},{mask}", fields(center), rng.u32(20..160)));
        }
        lines.push("deepest,20e80fff".to_owned());
    }
    lines.join("\n") + "\n"
}

#[test]
fn the_layer_is_pinned() {
    let text = results(&calls(PINNED_FRAMES), &[data()]).unwrap();
    let hits: Vec<Vec<&str>> =
        text.lines().map(|row| row.split(',').collect::<Vec<_>>()).filter(|row| row.len() == 27).collect();
    for (name, column) in [("floor", 6), ("wall", 10), ("crease", 14), ("ride", 15), ("soft wall", 19), ("log", 26)] {
        let count = hits.iter().filter(|row| !["", "0"].contains(&row[column])).count();
        assert!(count > 20, "only {count} checks have a {name}");
    }
    let fnv1a = text.bytes().fold(0x811C_9DC5, |hash: u32, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193));
    let table = fs::read_to_string(data().join("pinned.tsv")).unwrap();
    let pinned = table.lines().find_map(|line| line.strip_prefix("game-layer/replay\t"));
    assert_eq!(Some(format!("{fnv1a:08x}\t{}\t0\t0\t0", hits.len()).as_str()), pinned);
}

/// With `KCOL_UPDATE_DATA` set, this writes the files first.
#[test]
fn the_stored_calls_and_results_are_current() {
    let calls = calls(STORED_FRAMES);
    for (file, text) in [("demo.results.csv", results(&calls, &[data()]).unwrap()), ("demo.calls.csv", calls)] {
        if std::env::var_os("KCOL_UPDATE_DATA").is_some() {
            fs::write(data().join(file), &text).unwrap();
        }
        assert!(fs::read_to_string(data().join(file)).unwrap() == text, "{file} differs");
    }
}

#[test]
fn calls_from_a_spreadsheet_read_like_clean_ones() {
    let clean = calls(3);
    let saved = clean.replace("check,cfl", "Check, CFL").replace('\n', ",,\r\n") + ",,,\r\n\r\n";
    assert_eq!(results(&saved, &[data()]).unwrap(), results(&clean, &[data()]).unwrap());
}

#[test]
fn a_bad_call_is_named_with_its_line() {
    for (call, expected) in [
        ("jump", "`jump` is no call"),
        ("frame,1", "`1` belongs to no call"),
        ("fill,0,0,zero,250,1", "the centre has `zero`"),
        ("fill,0,0,0,250", "the mask is ``"),
        ("check,fp,0,0,0,1,,,,1", "`fp` is no kind of check"),
        ("check,f,0,0,0,1,5,,,1", "the previous centre has ``"),
        ("move,0,1,1,0,0,0,0,1,0,0,0,0,1,0,0,0,0", "there is no object 0"),
        ("enable,0,1", "there is no object 0"),
        ("enable,0,on", "the switch is `on`"),
        ("add,platform.obj,0,1,0,0,0,0,0,0,0,0,0,0,0,0", "has no inverse"),
        ("course,absent.kcl", "absent.kcl"),
    ] {
        let error = results(&format!("course,platform.obj\n\n{call}"), &[data()]).unwrap_err();
        assert!(error.starts_with("line 3: ") && error.contains(expected), "{error}");
    }
    assert!(results("frame", &[data()]).unwrap_err().contains("no course yet"));
}
