//! Attributes from the names that exporters write, and from flag files as wkclt reads them.

use kcol::{OpenOptions, Prefer, Result, Source};

use crate::{VERTICES, attributes};

/// A model with a face after each of `faces`, whose statements are separated by `;`.
fn open_with(faces: &[&str], flags: &str, options: &OpenOptions) -> Result<Source> {
    let faces: String = faces.iter().map(|names| names.replace(';', "\n") + "\nf 1 2 3\n").collect();
    let files = [("m.obj", faces + VERTICES), ("m.obj.flag", flags.to_owned())];
    Source::from_files("m.obj", &files[..if flags.is_empty() { 1 } else { 2 }], options)
}

/// Checks the attributes, and that the warnings hold each of `warned`, or that there are none.
#[track_caller]
fn check(faces: &[&str], flags: &str, expected: &[u16], warned: &[&str]) {
    let source = open_with(faces, flags, &OpenOptions::default()).unwrap();
    let warnings = source.warnings().concat();
    assert_eq!(attributes(&source), expected);
    assert!(
        warned.is_empty() == warnings.is_empty() && warned.iter().all(|text| warnings.contains(text)),
        "{warnings}"
    );
}

#[test]
fn a_flag_is_found_in_any_name() {
    check(&["g wall_F000C Model", "g Mesh1 sand_F0003 Model", "g ramp_07_F0007.001_Mesh"], "", &[12, 3, 7], &[]);
    check(&["o wall_F000C;g top"], "", &[12], &[]);
    check(&["g WALL_0C_F000C.007_ROAD_00_F0000.001"], "", &[12], &["0x000C", "0x0000"]);
    check(&["g road;o thing", "g Mesh2 wall Model"], "road = 1\nwall = 12\n* = 0", &[1, 12], &[]);
}

#[test]
fn ordinary_words_are_not_flags() {
    let faces = ["usemtl Paint_Faded", "usemtl Stone_Faced", "usemtl Cube_Face1"];
    let source = open_with(&faces, "", &OpenOptions::default()).unwrap();
    assert_eq!((attributes(&source), source.has_wii_types()), (vec![0; 3], false));
    check(&["g WALL_0D_FADED"], "", &[0xADED], &[]);
}

#[test]
fn a_colour_material_yields_to_its_object() {
    check(&["o hump_00_F2000;usemtl _00_F0000", "o plain;usemtl _03_F0003.001"], "", &[0x2000, 3], &["0x2000) wins"]);
}

#[test]
fn names_that_disagree_are_reported_unless_an_option_chooses() {
    let faces = ["g wall_F000C;usemtl road_F0020"];
    check(&faces, "", &[0x20], &["material `road_F0020` (0x0020) wins over group `wall_F000C` (0x000C)"]);
    for (prefer, attribute) in [(Prefer::Group, 0x0C), (Prefer::Material, 0x20)] {
        let mut options = OpenOptions::default();
        options.prefer = Some(prefer);
        let source = open_with(&faces, "", &options).unwrap();
        assert_eq!((attributes(&source), source.warnings().len()), (vec![attribute], 0));
    }
}

#[test]
fn faces_with_no_flag_can_be_left_out() {
    let mut options = OpenOptions::default();
    options.skip_unflagged = true;
    let source = open_with(&["o Skybox", "o wall_F000C"], "", &options).unwrap();
    assert_eq!((attributes(&source), source.names()[0].attribute, source.warnings().len()), (vec![12], None, 0));
    assert_eq!((source.name_of(0).unwrap().group.as_str(), source.name_of(1)), ("wall_F000C", None));
    assert!(open_with(&["o Skybox"], "", &options).unwrap_err().to_string().contains("leaves nothing"));
}

#[test]
fn a_pattern_never_beats_a_whole_name() {
    let faces = ["g Mesh1 Model;usemtl road", "g Mesh2;usemtl wall(1)", "o wall;g Mesh3;usemtl x"];
    check(
        &faces,
        "mesh* = 5\nROAD = 0x20\nWALL = 12\n* = 0",
        &[0x20, 12, 12],
        &["`Mesh1 Model`", "`Mesh2`", "`Mesh3`"],
    );
    check(&["g Mesh3 Model;usemtl sand_F0003"], "* = 0", &[0], &["0x0003"]);
    check(&["g Mesh1;usemtl wall2"], "WALL* = 12\n* = 0", &[12], &[]);
}

#[test]
fn a_pattern_gives_way_in_silence_only_where_it_would_in_wkclt() {
    let flags = "wall* = 12\nstone = 0";
    check(&["g wall_1;usemtl stone"], flags, &[0], &["names disagree", "`wall_1` (0x000C"]);
    check(&["g wall_1;o Cube;usemtl stone"], flags, &[0], &["names disagree"]);
    check(&["g stone;usemtl wall_1", "o wall_1;g stone"], flags, &[0, 0], &[]);
    check(&["# Alias OBJ Model File;g stone;usemtl wall_1"], flags, &[0], &["names disagree"]);
    check(&["# Alias OBJ Model File;g wall_1;usemtl stone"], flags, &[0], &[]);
}

#[test]
fn sketchup_models_try_patterns_on_the_material_first() {
    let flags = "mesh* = 1\nwall* = 12";
    check(&["# Alias OBJ Model File;g Mesh1;usemtl wall2"], flags, &[12], &["wins over"]);
    check(&["# Alias Wavefront OBJ File;g Mesh1;usemtl wall2"], flags, &[1], &["wins over"]);
}

#[test]
fn a_pattern_matches_inside_a_name_with_a_warning() {
    let flags = "^WALL2* = 0x0d\nWALL* = 0x0c\nROAD* = 0x20\nOFFROAD* = 3";
    check(&["g Cube_wall_01", "g offroad1", "g wall2"], flags, &[12, 0x20, 13], &["inside", "`offroad1`"]);
    check(&["g wall2", "g road 1"], flags, &[13, 0x20], &[]);
}

#[test]
fn a_name_is_tried_whole_and_then_cut() {
    let faces = ["g Main Road", "g wall(1)", "g sand#2", "g caf\u{e9}", "g Main Gate"];
    check(&faces, "MAIN = 1\nWALL = 12\nSAND = 3\nCAF = 4\nMain Gate = 5", &[1, 12, 3, 4, 5], &[]);
}

#[test]
fn a_flag_file_can_turn_on_other_endings() {
    let faces = ["g road_0020", "g wall_0c_001"];
    check(&faces, "@def HEX4 = 1\n@def HEX23 = 1", &[0x20, 0x2C], &[]);
    check(&faces, "@def HEX4 = 0", &[0, 0], &["nothing gives an attribute"]);
}

#[test]
fn a_pattern_for_a_parent_beats_the_entry_for_everything() {
    check(&["g wall1;o Cube", "o wall2;g top", "o sky;g top"], "wall* = 12\n* = 3", &[12, 12, 3], &[]);
}

#[test]
fn parents_that_disagree_are_reported() {
    check(&["o wall_F000C_road_F0020;g top"], "", &[12], &["0x000C", "0x0020"]);
}

#[test]
fn a_flag_file_with_no_entries_is_reported() {
    check(&["g wall_F000C"], "# table", &[12], &["m.obj.flag: there are no entries"]);
}
