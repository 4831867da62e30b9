//! `check`'s report on play, and `fix`.

use std::fs;

use kcol_testkit::kmp::KmpFile;
use kcol_testkit::pack;
use tiny_skia::Pixmap;

use crate::Folder;
use crate::inspect::pixels_of;

/// A road with open rims and a bean corner, and high above it a wall that faces up.
const TRACK: &str = "\
v 0 1000 0\nv 0 1000 9000\nv 4000 1000 9000\nv 4000 1000 0\nv 0 0 0\nv 4000 0 0\nv 0 5000 0\nv 0 5000 900\nv 900 5000 0
usemtl road_F0000\nf 1 2 3 4\nusemtl cliff_F000C\nf 1 4 6 5\nusemtl roof_F000C\nf 7 8 9\n";

fn built() -> Folder {
    let folder = Folder::with(&[("a.obj", TRACK)]);
    folder.kcol("build a.obj -o a.kcl", 0);
    folder
}

fn kmp_without_respawns() -> Vec<u8> {
    let starts = vec![([2000.0, 1000.0, 8000.0], 0.0)];
    KmpFile { starts, checkpoints: vec![([0.0, 500.0, 4000.0, 500.0], 0)], ..KmpFile::default() }.bytes()
}

#[test]
fn what_a_kart_meets_is_printed_with_a_command_that_shows_it_and_the_rest_is_counted() {
    let folder = built();
    let report = folder.kcol("check a.obj", 0).out;
    assert!(report.starts_with("bean_corner: 2 warnings in 1 place\n  prism 2 (cliff_F000C) at "), "{report}");
    assert!(report.contains("1 horizontal_wall") && !report.contains("roof"), "{report}");
    assert!(folder.kcol("check a.obj --all", 0).out.contains("roof"));

    let command = report.lines().nth(2).unwrap().trim().strip_prefix("kcol ").unwrap();
    assert!(folder.kcol(&format!("{command} --format csv"), 0).out.contains("\n0,2,60"), "{command}");

    let json = folder.kcol("check a.obj --json", 0).json();
    let roof =
        json["findings"].as_array().unwrap().iter().find(|finding| finding["kind"] == "horizontal_wall").unwrap();
    assert!(roof["reachable"] == false && roof["name"] == "roof_F000C" && roof["place"].is_u64());
}

#[test]
fn a_finding_is_safe_to_print_and_its_command_opens_the_model_in_the_same_way() {
    let model = TRACK.replace("usemtl road", "usemtl tree\nf 7 9 8\nusemtl road").replace("cliff", "cli\x1Bff");
    let folder = Folder::with(&[("a.obj", &model)]);
    let report = folder.kcol("check a.obj --skip-unflagged --prefer material", 0).out;
    assert!(report.contains("prism 2 (cli?ff_F000C)"), "{report}");
    let command = report.lines().nth(2).unwrap().trim().strip_prefix("kcol ").unwrap();
    assert!(command.starts_with("query a.obj --prefer material --skip-unflagged --game"), "{command}");
    assert!(folder.kcol(&format!("{command} --format csv"), 0).out.contains("\n0,2,60"), "{command}");
}

#[test]
fn a_map_marks_what_check_prints() {
    let folder = built();
    let marks = |option: &str| {
        folder.kcol(&format!("view a.kcl -o map.png --size 200{option}"), 0);
        let map = Pixmap::decode_png(&folder.read("map.png")).unwrap();
        let [bean_corner, horizontal_wall] = [[0xFF, 0x4D, 0x4D], [0xB9, 0x8C, 0xFF]];
        [bean_corner, horizontal_wall].map(|color| pixels_of(&map, color) > 0)
    };
    assert_eq!([marks(""), marks(" --all"), marks(" --no-findings")], [[true, false], [true, true], [false, false]]);
}

#[test]
fn a_map_takes_the_kmp_and_the_marks_that_check_does() {
    let folder = built();
    fs::write(folder.path("other.kmp"), kmp_without_respawns()).unwrap();
    fs::write(folder.path("marks.csv"), "bean_corner,2000,1000,0\ngap,0,0,0").unwrap();
    let view = |options: &str| {
        let warnings = folder.kcol(&format!("view a.obj -o map.png --size 200 {options}"), 0).err;
        let map = Pixmap::decode_png(&folder.read("map.png")).unwrap();
        let [bean_corner, missing_target] = [[0xFF, 0x4D, 0x4D], [0xC6, 0xFF, 0x00]];
        (pixels_of(&map, bean_corner) > 0, pixels_of(&map, missing_target) > 0, warnings.contains("the mark gap"))
    };
    assert_eq!(view("--kmp other.kmp"), (true, true, false));
    assert_eq!(view("--intended marks.csv"), (false, false, true));
}

#[test]
fn only_a_denied_kind_that_is_found_fails() {
    let folder = built();
    folder.kcol("check a.kcl --deny below_zero --deny sliver", 0);
    assert!(folder.kcol("check a.kcl --deny sliver,horizontal-wall", 1).out.contains("horizontal_wall: 1 warning"));
    assert!(folder.kcol("check a.kcl --deny beans", 2).err.contains("bean_corner"));
}

#[test]
fn a_kmp_is_named_or_beside_the_course_and_only_a_named_one_must_be_sound() {
    let folder = built();
    fs::write(folder.path("other.kmp"), kmp_without_respawns()).unwrap();
    folder.kcol("check a.kcl", 0);
    folder.kcol("check a.kcl --kmp other.kmp", 1);
    fs::rename(folder.path("other.kmp"), folder.path("a.kmp")).unwrap();
    folder.kcol("check a.kcl", 1);
    fs::write(folder.path("a.kmp"), KmpFile::default().bytes()).unwrap();
    assert!(folder.kcol("check a.kcl", 0).out.contains("with no checkpoints, it is an arena"));
    fs::write(folder.path("a.kmp"), "RKMD").unwrap();
    assert!(folder.kcol("check a.kcl", 0).err.contains("the KMP was not used"));
    folder.kcol("check a.kcl --kmp a.kmp", 2);
}

#[test]
fn the_row_that_a_report_suggests_marks_a_place_for_the_model_and_its_build() {
    let folder = built();
    let report = folder.kcol("check a.obj --deny open_rim", 1).out;
    let row = report.split_whitespace().find(|word| word.starts_with("open_rim,")).unwrap();
    fs::write(folder.path("other.csv"), row).unwrap();
    folder.kcol("check a.obj --deny open_rim --intended other.csv", 0);
    fs::rename(folder.path("other.csv"), folder.path("a.intended.csv")).unwrap();
    let quiet = folder.kcol("check a.kcl --deny open_rim", 0).out;
    assert!(!quiet.contains("open_rim") && quiet.contains("; 1 place marked as intended"), "{quiet}");
    assert!(folder.kcol("check a.kcl --all", 0).out.contains("open_rim: 2 warnings in 1 place, marked as intended"));
    let json = folder.kcol("check a.kcl --json", 0).json();
    assert!(
        json["findings"].as_array().unwrap().iter().all(|found| found["intended"] == (found["kind"] == "open_rim"))
    );

    fs::write(folder.path("bad.csv"), "open_rim,1,2").unwrap();
    assert!(folder.kcol("check a.kcl --intended bad.csv", 2).err.contains("bad.csv: line 1: z is"));
}

#[test]
fn a_model_is_checked_at_its_scale_and_with_its_up_axis() {
    let lying = "v 0 0 10\nv 0 -90 10\nv 40 -90 10\nv 40 0 10\nv 0 0 0\nv 40 0 0\n\
                 usemtl road_F0000\nf 1 2 3 4\nusemtl cliff_F000C\nf 1 4 6 5\n";
    let folder = Folder::with(&[("a.obj", lying)]);
    assert!(folder.kcol("check a.obj --scale 100 --up z", 0).out.starts_with("bean_corner: 2 warnings"));

    let folder = Folder::with(&[("a.obj", TRACK)]);
    let report = folder.kcol("check a.obj --scale 2", 0).out;
    let command = report.lines().nth(2).unwrap().trim().strip_prefix("kcol ").unwrap();
    assert!(folder.kcol(&format!("{command} --format csv"), 0).out.contains("\n0,2,60"), "{command}");
}

#[test]
fn a_real_course_with_many_findings_prints_one_screen() {
    let Some(samples) = kcol_testkit::samples() else { return };
    let folder = Folder::with(&[]);
    fs::copy(samples.join("courses/wii/custom-construction.szs"), folder.path("a.szs")).unwrap();
    assert!(folder.kcol("check a.szs", 1).out.lines().count() <= 40);
    for extension in ["kcl", "kmp"] {
        fs::copy(
            samples.join("tracks/orange-loop").with_extension(extension),
            folder.path("a").with_extension(extension),
        )
        .unwrap();
    }
    assert!(folder.kcol("check a.kcl", 0).out.lines().count() <= 40);
}

#[test]
fn fix_says_what_it_changed_and_what_it_added() {
    let folder = built();
    let run = folder.kcol("fix a.kcl -o b.kcl --lower-walls --horizontal-walls drop --move -5,-1200,0", 0);
    assert!(run.out.contains("lowered bean corners by 30: 2 prisms (2, 3)"), "{}", run.out);
    assert!(run.out.contains("added 2 below_zero warnings") && run.err.contains("model and its KMP"), "{}", run.out);
    folder.kcol("check b.kcl --deny bean_corner,horizontal_wall", 0);

    let line =
        "fix a.kcl -o a.kcl --json --set trickable,0x20 --clear reject --types road --region -1,0,0,2000,2000,9000";
    let changes = &folder.kcol(line, 0).json()["changes"];
    assert!(changes[0]["action"] == "cleared 0x4000 and set 0x2020" && changes[0]["prisms"] == serde_json::json!([0]));
    folder.kcol("fix a.kcl -o c.kcl --types road", 2);
    assert!(folder.kcol("fix a.obj -o c.kcl", 2).err.contains("kcol build") && !folder.path("c.kcl").exists());
}

#[test]
fn fix_writes_an_archive_but_does_not_move_one() {
    let folder = built();
    let files = [("course.kcl", &folder.read("a.kcl")[..]), ("course.kmp", &kmp_without_respawns())];
    fs::write(folder.path("track.szs"), pack::yaz0(&pack::u8_archive(".", &files))).unwrap();
    folder.kcol("check a.obj --kmp track.szs --deny missing_target", 1);
    folder.kcol("fix track.szs -o fixed.szs", 0);
    assert!(folder.read("fixed.szs").starts_with(b"Yaz0"));
    assert!(folder.kcol("check fixed.szs", 1).out.starts_with("missing_target"));
    assert!(folder.kcol("fix track.szs -o moved.szs --move 0,5,0", 2).err.contains("bare KCL"));
}
