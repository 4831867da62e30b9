//! `check` and `view`.

use std::fs;

use kcol::author;
use kcol_format::Kcl;
use tiny_skia::Pixmap;

use crate::{COURSE, Folder};

/// A folder with `good.kcl`, and `broken.kcl` whose lists lack prism 1.
fn good_and_broken() -> Folder {
    let folder = Folder::with(&[("a.obj", COURSE)]);
    folder.kcol("build a.obj -o good.kcl --lower-walls 30", 0);
    let mut kcl = Kcl::read(&folder.read("good.kcl"), None).unwrap();
    kcl.models[0].octree.entries.iter_mut().filter(|entry| **entry == 1).for_each(|entry| *entry = 0);
    fs::write(folder.path("broken.kcl"), kcl.write().unwrap()).unwrap();
    folder
}

/// How many pixels of the picture are within a shade of `color`.
pub fn pixels_of(picture: &Pixmap, color: [u8; 3]) -> usize {
    let (pixels, _) = picture.data().as_chunks::<4>();
    pixels.iter().filter(|pixel| (0..3).all(|channel| pixel[channel].abs_diff(color[channel]) < 4)).count()
}

#[test]
fn only_an_error_fails_the_check() {
    let folder = good_and_broken();
    assert!(folder.kcol("check good.kcl", 0).out.contains("good.kcl: 0 errors, "));
    let warned = folder.kcol("check a.obj", 0).out;
    assert!(warned.contains("low_fence: ") && warned.contains("raise the fence"), "{warned}");
    let failed = folder.kcol("check broken.kcl", 1).out;
    assert!(failed.starts_with("hole: 1 error\n  prism 1 at ") && failed.contains("kcol build"), "{failed}");
}

#[test]
fn a_hole_as_json_has_a_sphere_that_only_the_repaired_file_stops() {
    let folder = good_and_broken();
    let report = folder.kcol("check broken.kcl --json", 1).json();
    let hole = &report["findings"][0];
    assert!(hole["kind"] == "hole" && hole["severity"] == "error" && hole["prism"] == 1 && hole["message"].is_string());

    folder.kcol("build broken.kcl -o repaired.kcl", 0);
    let number = |value: &serde_json::Value| value.as_f64().unwrap() as f32;
    let sphere = kcol::Sphere::new([0, 1, 2].map(|axis| number(&hole["position"][axis])), number(&hole["radius"]));
    let stops = |name: &str| {
        let mesh = kcol::GameMesh::open(folder.path(name)).unwrap();
        let mut contacts = kcol::Contacts::new();
        mesh.contacts(kcol::Query::still(sphere), &mut contacts).iter().any(|contact| contact.prism == 1)
    };
    assert_eq!((stops("broken.kcl"), stops("repaired.kcl")), (false, true));
}

#[test]
fn a_map_shows_types_and_findings() {
    let folder = good_and_broken();
    let view = |name: &str| {
        folder.kcol(&format!("view {name} -o map.png --size 200"), 0);
        Pixmap::decode_png(&folder.read("map.png")).unwrap()
    };
    let good = view("good.kcl");
    let broken = view("broken.kcl");
    assert!(good.width() > 350, "a legend is beside the map");
    assert!(pixels_of(&good, author::color(0x00)) > 160 * 160 && pixels_of(&good, author::color(0x0C)) > 50);
    let hole_color = [0xFF, 0x3D, 0xF2];
    assert!(pixels_of(&good, hole_color) == 0 && pixels_of(&broken, hole_color) > 40);
}

#[test]
fn odd_shapes_still_give_a_map() {
    let triangle =
        |corners: &str| format!("{}f 1 2 3\n", corners.split(';').map(|v| format!("v {v}\n")).collect::<String>());
    let shapes = ["0 0 0;0 9 0;0 0 9", "1 1 1;1 1 1;1 1 1", "0 0 0;0 0 1e-9;1e-9 0 0", "-3e38 0 0;0 0 3e38;3e38 0 0"];
    for corners in shapes {
        let folder = Folder::with(&[("odd.obj", &triangle(corners))]);
        folder.kcol("view odd.obj -o map.png --size 64", 0);
        assert!(Pixmap::decode_png(&folder.read("map.png")).unwrap().height() < 300, "{corners}");
    }
}

#[test]
fn every_real_file_has_a_map() {
    let Some(samples) = kcol_testkit::samples() else { return };
    let folder = Folder::with(&[]);
    for row in fs::read_to_string(samples.join("courses/expected.tsv")).unwrap().lines().skip(1) {
        let path = samples.join("courses").join(row.split('\t').next().unwrap());
        let run = folder.run(["view", path.to_str().unwrap(), "-o", "map.png", "--size", "64", "--no-findings"]);
        assert_eq!(run.status, Some(0), "{row}: {}", run.err);
        assert!(Pixmap::decode_png(&folder.read("map.png")).is_ok(), "{row}");
    }
}

#[test]
fn a_hole_that_only_a_moving_sphere_meets_has_its_previous_centre() {
    let folder = good_and_broken();
    // Moving the octree's origin along x leaves part of the road outside it.
    let mut kcl = Kcl::read(&folder.read("good.kcl"), None).unwrap();
    kcl.models[0].octree.grid.origin.x += 200.0;
    fs::write(folder.path("holed.kcl"), kcl.write().unwrap()).unwrap();
    let report = folder.kcol("check holed.kcl --json", 1).json();
    let hole = report["findings"].as_array().unwrap().iter().find(|finding| finding["previous"].is_array()).unwrap();
    assert!(hole["kind"] == "hole" && hole["radius"].is_number(), "{hole}");
}
