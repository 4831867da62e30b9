//! Building into archives, and comparing courses.

use std::fs;

use kcol_format::archive::unpack;
use kcol_testkit::pack;
use tiny_skia::Pixmap;

use crate::{COURSE, Folder};

/// A model, and a Mario Kart 7 track whose course and door are that model at twice its size.
fn model_and_track() -> Folder {
    let folder = Folder::with(&[("a.obj", COURSE)]);
    folder.kcol("build a.obj -o old.kcl --dialect 3ds --scale 2", 0);
    let old = folder.read("old.kcl");
    let files: [(&str, &[u8]); 3] = [("door.kcl", &old), ("cave.kcl", &old), ("cave.kmp", b"DMDC")];
    fs::write(folder.path("track.szs"), pack::yaz0(&pack::sarc(&files, false, false))).unwrap();
    folder
}

fn members(folder: &Folder, archive: &str) -> [Vec<u8>; 3] {
    ["door.kcl", "cave.kcl", "cave.kmp"].map(|name| unpack(&folder.read(archive), "", name).unwrap().file.data)
}

#[test]
fn a_build_replaces_one_kcl_in_the_dialect_that_was_there() {
    let folder = model_and_track();
    folder.kcol("build a.obj -o new.kcl --dialect 3ds", 0);
    let [old, new] = ["old.kcl", "new.kcl"].map(|name| folder.read(name));
    let track = folder.read("track.szs");
    for (line, door, cave) in [
        ("build a.obj --into track.szs -o out.szs", &old, &new),
        ("build a.obj --into track.szs/door.kcl -o out.szs", &new, &old),
    ] {
        let report = folder.kcol(&format!("{line} --json"), 0).json();
        assert_eq!(report["archive"]["bytes"], folder.read("out.szs").len());
        assert_eq!(members(&folder, "out.szs"), [&door[..], cave, b"DMDC"], "{line}");
    }
    assert_eq!(folder.read("track.szs"), track);

    assert!(folder.kcol("build a.obj --into track.szs --thickness 7", 0).err.contains("had thickness 30"));
    folder.kcol("build track.szs/door.kcl -o track.szs --scale 0.5", 0);
    assert!(folder.kcol("diff track.szs/door.kcl track.szs", 0).out.contains("3ds (thickness 7"));
    assert_eq!(folder.kcol("build track.szs -o bare.kcl --json", 0).json()["dialect"], "3ds");
}

#[test]
fn a_model_takes_the_thickness_and_radius_that_were_there() {
    let folder = Folder::with(&[("a.obj", COURSE)]);
    folder.kcol("build a.obj -o deluxe.kcl --dialect switch --thickness 30 --radius 25", 0);
    fs::write(folder.path("track.szs"), pack::yaz0(&folder.read("deluxe.kcl"))).unwrap();
    folder.kcol("build a.obj -o own.kcl --dialect deluxe --thickness 7 --radius 8", 0);
    for (input, expected) in [("a.obj", [30.0, 25.0]), ("a.obj --radius 9", [30.0, 9.0]), ("own.kcl", [7.0, 8.0])] {
        folder.kcol(&format!("build {input} --into track.szs -o out.szs"), 0);
        let info = folder.kcol("info out.szs --json", 0).json();
        assert_eq!(["thickness", "sphere_radius"].map(|key| info[key].as_f64().unwrap()), expected, "{input}");
    }
}

#[test]
fn a_refused_build_changes_nothing() {
    let folder = model_and_track();
    fs::copy(folder.path("track.szs"), folder.path("other.szs")).unwrap();
    let files = || ["a.obj", "old.kcl", "track.szs", "other.szs"].map(|name| folder.read(name));
    let before = files();
    for (line, words) in [
        ("build a.obj -o track.szs", "--into"),
        ("build a.obj --into track.szs --dialect wii", "build in 3ds"),
        ("build a.obj --into track.szs/cave.kmp", "not a KCL"),
        ("build a.obj --into track.szs/roof.kcl", "no `roof.kcl`"),
        ("build a.obj --into old.kcl", "not an archive"),
        ("build a.obj --into track.szs -o old.kcl", ".szs"),
        ("build other.szs --into track.szs -o other.szs", "would be lost"),
        ("build track.szs", "--output"),
    ] {
        let run = folder.kcol(line, 2);
        assert!(run.err.contains(words) && files() == before, "{line}: {}", run.err);
    }
}

#[test]
fn a_damaged_or_lone_kcl_can_be_replaced() {
    let folder = model_and_track();
    let old = folder.read("old.kcl");
    fs::write(folder.path("cut.arc"), pack::rarc(&[("a.kcl", &old[..0x50])])).unwrap();
    fs::write(folder.path("lone.kcl"), [b"LZ77", &pack::lz10(&old)[..]].concat()).unwrap();
    for (name, magic) in [("cut.arc", b"RARC"), ("lone.kcl", b"LZ77")] {
        assert_eq!(folder.kcol(&format!("build a.obj --into {name} --json"), 0).json()["dialect"], "3ds");
        assert!(folder.read(name).starts_with(magic));
        folder.kcol(&format!("diff a.obj {name}"), 0);
    }
}

#[test]
fn a_diff_prints_and_draws_what_differs() {
    let edited = COURSE.replace("F0060", "F2063").replace(" 20 ", " -10 ").replace("-200", "-230");
    let folder = Folder::with(&[("a.obj", COURSE), ("b.obj", &edited)]);
    let text = folder.kcol("diff a.obj b.obj --picture map.png --size 200", 1).out;
    for words in ["by 0,-30,0", "0x0060 road to 0x2063 off-road", "0 added, 0 removed, 2 moved, 2 changed"] {
        assert!(text.contains(words), "{text}");
    }
    let changed_road = Pixmap::decode_png(&folder.read("map.png")).unwrap().pixel(150, 60).unwrap();
    assert!(changed_road.red() > changed_road.blue() + 50);
    assert_eq!(folder.kcol("diff a.obj b.obj --json", 1).json()["moved"][1]["distance"], 30.0);
    folder.kcol("diff a.obj missing.obj", 2);

    assert!(folder.kcol("info b.obj", 0).out.contains("variant 3 (2); 2 trickable"));
    assert_eq!(folder.kcol("info b.obj --json", 0).json()["types"][1]["variants"][0]["name"], "plain");
}

#[test]
fn a_model_in_metres_needs_a_scale_to_go_into_a_track() {
    let folder = model_and_track();
    fs::write(folder.path("a.obj"), COURSE.replace("00", "").replace(" 20 ", " 0.2 ").replace("_F", "_F00")).unwrap();
    let track = folder.read("track.szs");
    for options in ["", " --radius 5", " --fix"] {
        let error = folder.kcol(&format!("build a.obj --into track.szs{options}"), 2).err;
        assert!(error.contains("track.szs: ") && error.contains("--scale 1 ") && folder.read("track.szs") == track);
    }
    folder.kcol("build a.obj --into track.szs --scale 1", 0);
}

#[test]
fn mario_kart_8s_archive_is_written_from_nothing_but_never_over_other_files() {
    let folder = model_and_track();
    for game in ["deluxe", "wiiu"] {
        folder.kcol(&format!("build a.obj -o bare.kcl --dialect {game}"), 0);
        for line in [format!("build a.obj --dialect {game}"), "fix bare.kcl".to_owned()] {
            folder.kcol(&format!("{line} -o course_kcl.szs"), 0);
            assert!(folder.read("course_kcl.szs").starts_with(b"Yaz0"));
            let lone = unpack(&folder.read("course_kcl.szs"), "", "").unwrap().file;
            assert_eq!((lone.path, lone.data), (String::new(), folder.read("bare.kcl")));
        }
    }
    let converted = folder.kcol("build track.szs -o course_kcl.szs --dialect deluxe --json", 0).json();
    assert!(converted["dialect"] == "switch" && converted["game"] == "deluxe" && converted["sphere_radius"] == 25.0);
    assert!(folder.kcol("info course_kcl.szs", 0).out.contains("game           deluxe"));

    let track = folder.read("track.szs");
    for (line, words) in [
        ("build a.obj -o track.szs --dialect deluxe", "would be lost"),
        ("build a.obj -o new.szs --dialect odyssey", "--into"),
        ("build a.obj -o new.kcl --dialect switch", "odyssey or deluxe"),
        ("build a.obj --into course_kcl.szs --dialect odyssey", "build in deluxe"),
    ] {
        assert!(folder.kcol(line, 2).err.contains(words) && folder.read("track.szs") == track, "{line}");
    }
}
