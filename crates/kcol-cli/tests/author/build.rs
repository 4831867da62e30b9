//! `build` and `export`.

use std::fs;
use std::path::Path;

use kcol::Source;
use kcol::author::{self, BuildOptions};
use kcol_format::Kcl;
use kcol_testkit::pack;
use serde_json::json;

use crate::{COURSE, Folder};

fn attributes(folder: &Folder, name: &str) -> Vec<u16> {
    Kcl::read(&folder.read(name), None).unwrap().prisms().map(|prism| prism.attribute).collect()
}

#[test]
fn a_build_reports_what_each_name_became() {
    let folder = Folder::with(&[("a.obj", COURSE), ("a.flag", "fence_F000C = 0x2D\n")]);
    let run = folder.kcol("build a.obj -o a.kcl", 0);
    let lines: Vec<&str> = run.out.lines().collect();
    assert!(lines[0].starts_with("road_F0060.001") && lines[0].contains("0x0060 road"), "{}", run.out);
    assert!(lines[1].contains("0x002D invisible-wall (flag file"), "{}", run.out);
    assert!(lines[2].starts_with("a.kcl: wii, 4 prisms") && run.err.is_empty(), "{}{}", run.out, run.err);
    assert_eq!(attributes(&folder, "a.kcl"), [0x60, 0x60, 0x2D, 0x2D]);
}

#[test]
fn a_build_warns_of_missing_attributes_and_dropped_triangles() {
    let folder = Folder::with(&[("a.obj", "v 0 0 0\nv 0 0 700\nv 700 0 0\nv 0 0 350\nf 1 2 3\nf 1 2 4\n")]);
    let run = folder.kcol("build a.obj -o a.kcl --json", 0);
    assert!(run.err.contains("_Fxxxx") && run.err.contains("1 degenerate triangle (1)"), "{}", run.err);
    assert_eq!((&run.json()["degenerate"], &run.json()["prisms"]), (&json!([1]), &json!(1)));
}

#[test]
fn options_reach_the_file() {
    let folder = Folder::with(&[("a.obj", COURSE)]);
    folder.kcol("build a.obj -o a.kcl --dialect 3DS --scale 0.5 --up Z --thickness 12 --radius 34 --leaf-size 5", 0);
    let kcl = Kcl::read(&folder.read("a.kcl"), None).unwrap();
    let model = &kcl.models[0];
    assert_eq!((kcl.dialect.name(), model.thickness, model.sphere_radius), ("3ds", 12.0, Some(34.0)));
    assert_eq!(model.prism(0).normal.to_array(), [0.0, 0.0, -1.0]);
    assert!(model.positions.iter().all(|position| position.abs().max_element() <= 350.0));
}

#[test]
fn a_flag_file_remaps_attributes_on_the_way_to_another_game() {
    let folder = Folder::with(&[("a.obj", COURSE), ("ds.flag", "0x000C = 0x0800\n")]);
    folder.kcol("build a.obj -o a.kcl", 0);
    assert!(folder.kcol("build a.kcl -o ds.kcl --dialect ds --flags ds.flag", 0).out.contains("ds (from wii)"));
    assert_eq!(attributes(&folder, "ds.kcl"), [0x60, 0x60, 0x800, 0x800]);
}

#[test]
fn a_failed_build_leaves_the_old_file_and_no_other() {
    let bad_index = "v 0 0 0\nv 0 0 700\nv 700 0 0\nf 1 2 4\n";
    let folder = Folder::with(&[("a.obj", COURSE), ("bad.obj", bad_index), ("old.kcl", "precious")]);
    for (line, words) in [
        ("build bad.obj -o old.kcl", "line 4"),
        ("build bad.obj -o new.kcl", "line 4"),
        ("build a.obj -o old.kcl --dialect ds --scale 1000", "524288"),
        ("build a.obj -o old.kcl --scale -1", "scale"),
        ("build a.obj -o missing/new.kcl", "missing"),
        ("build a.obj -o a.obj", "a.obj"),
    ] {
        let run = folder.kcol(line, 2);
        assert!(run.err.contains(words) && run.out.is_empty(), "{line}: {}", run.err);
    }
    assert_eq!((folder.read("old.kcl"), folder.read("a.obj")), (b"precious".to_vec(), COURSE.into()));
    assert_eq!(fs::read_dir(&folder.0).unwrap().count(), 3);
}

#[test]
fn an_export_builds_again_and_a_kcl_can_be_repaired_in_place() {
    let folder = Folder::with(&[("a.obj", COURSE)]);
    folder.kcol("build a.obj -o a.kcl", 0);
    let first = folder.read("a.kcl");
    folder.kcol("build a.kcl -o a.kcl", 0);
    folder.kcol("export a.kcl -o a.kcl", 2);
    assert_eq!(folder.read("a.kcl"), first);

    folder.kcol("export a.kcl -o b.obj", 0);
    folder.kcol("build b.obj -o b.kcl", 0);
    assert_eq!(attributes(&folder, "b.kcl"), attributes(&folder, "a.kcl"));
    assert!(folder.path("b.mtl").is_file());
}

#[test]
fn the_data_folder_holds_the_current_demo_course() {
    let data = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../data");
    let folder = Folder::with(&[]);
    let course = kcol_scenes::demo_course();
    let source = Source::from_triangles(&course.triangles, &course.attributes).unwrap().with_wii_types();
    author::export(&source, folder.path("demo.obj")).unwrap();
    folder.kcol("build demo.obj -o demo.kcl", 0);
    assert_eq!(folder.read("demo.kcl"), author::build(&source, &BuildOptions::default()).unwrap().bytes());

    for name in ["demo.obj", "demo.mtl", "demo.kcl"] {
        if std::env::var_os("KCOL_UPDATE_DATA").is_some() {
            fs::copy(folder.path(name), data.join(name)).unwrap();
        }
        let is_current = fs::read(data.join(name)).unwrap() == folder.read(name);
        assert!(is_current, "data/{name} is out of date; run this test with KCOL_UPDATE_DATA=1");
    }
}

#[test]
fn options_choose_among_names_and_leave_out_faces_with_no_flag() {
    let model = "v 0 0 0\nv 0 0 700\nv 700 0 0\ng sky\nf 1 3 2\ng wall_F000C\nusemtl road_F0020\nf 1 2 3\n";
    let folder = Folder::with(&[("a.obj", model)]);
    assert!(folder.kcol("build a.obj -o a.kcl", 0).err.contains("(0x0020) wins over group `wall_F000C` (0x000C)"));
    assert_eq!(attributes(&folder, "a.kcl"), [0, 0x20]);
    assert!(!folder.kcol("build a.obj -o a.kcl --prefer group --skip-unflagged", 0).err.contains("wins"));
    assert_eq!(attributes(&folder, "a.kcl"), [0x0C]);
}

#[test]
fn every_dialect_can_be_named_for_writing_and_for_reading() {
    let folder = Folder::with(&[("a.obj", COURSE)]);
    for dialect in ["wii", "gc", "3ds", "ds", "gc-le", "sm64ds", "switch", "wiiu"] {
        let report = folder.kcol(&format!("build a.obj -o a.kcl --dialect {dialect} --radius 0 --json"), 0).json();
        assert_eq!(report["dialect"], dialect);
        assert_eq!(folder.kcol(&format!("info a.kcl --dialect {dialect} --json"), 0).json()["dialect"], dialect);
        folder.kcol(&format!("build a.kcl -o b.kcl --input-dialect {}", dialect.to_uppercase()), 0);
    }
}

#[test]
fn a_kcl_rebuilt_in_place_is_the_same_file_and_a_conversion_reports_its_header() {
    let folder = Folder::with(&[("a.obj", COURSE)]);
    for dialect in ["gc", "3ds", "gc-le", "sm64ds", "odyssey", "deluxe", "wiiu", "ds"] {
        folder.kcol(&format!("build a.obj -o a.kcl --dialect {dialect}"), 0);
        let first = folder.read("a.kcl");
        assert!(folder.kcol("build a.kcl -o a.kcl", 0).out.starts_with(&format!("a.kcl: {dialect}, ")));
        assert_eq!(folder.read("a.kcl"), first, "{dialect}");
    }
    let report = folder.kcol("build a.kcl -o a.kcl --dialect wii", 0).out;
    assert!(report.contains("from thickness 30, radius 25 to thickness 300, radius 250"), "{report}");
}

#[test]
fn a_build_takes_the_options_of_a_fix_and_warns_if_softening_is_lost() {
    // The wall hangs from the road's rim, which makes it a bean corner.
    let model = "v 0 900 0\nv 0 900 4000\nv 4000 900 4000\nv 4000 900 0\nv 0 400 0\nv 4000 400 0
usemtl road_F0000\nf 1 2 3 4\nusemtl wall_F000C\nf 1 4 6 5\n";
    let folder = Folder::with(&[("a.obj", model), ("a.txt", "0x0000 = 3")]);
    folder.kcol("build a.obj -o plain.kcl", 0);
    for (in_build, in_fix) in [
        ("--lower-bean-corners 40", " --lower-walls 40"),
        ("--keep-bean-corners --set trickable --types road", " --keep-bean-corners --set trickable --types road"),
        ("--move 0,-5,0 --drop-slivers", " --move 0,-5,0 --drop-slivers"),
        ("--fix", ""),
    ] {
        let built = folder.kcol(&format!("build a.obj -o built.kcl {in_build} --json"), 0).json();
        let fixed = folder.kcol(&format!("fix plain.kcl -o fixed.kcl{in_fix} --json"), 0).json();
        assert!(built["changes"] == fixed["changes"] && built["changes"][0]["prisms"].is_array(), "{in_build}");
        assert_eq!(folder.read("built.kcl"), folder.read("fixed.kcl"), "{in_build}");
    }
    assert!(folder.kcol("fix fixed.kcl -o b.kcl --flags a.txt", 0).out.contains("0x0003 by the flag file: 2 prisms"));

    fs::write(folder.path("a.arc"), pack::u8_archive(".", &[("course.kcl", &folder.read("fixed.kcl"))])).unwrap();
    let kept = folder.kcol("build a.obj --into a.arc --fix", 0);
    assert!(kept.out.contains("softened bean corners: 2 prisms (2, 3)") && kept.err.is_empty(), "{}", kept.err);
    assert!(folder.kcol("build a.obj --into a.arc", 0).err.contains("--fix"));
}
