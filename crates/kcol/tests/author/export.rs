//! Exporting, and building the export.

use std::collections::BTreeSet;
use std::fs;

use kcol::author::{self, BuildOptions};
use kcol::{Dialect, Source};

use crate::support::*;

#[test]
fn an_export_builds_into_the_same_course() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("my course.obj");
    let triangles = hills(8, 300.0);
    let attributes: Vec<u16> = (0..triangles.len() as u16).map(|index| index / 3 * 1499).collect();
    for dialect in [Dialect::Wii, Dialect::ThreeDs] {
        let kcl = reopen(&author::build(&source(&triangles, &attributes), &in_dialect(dialect)).unwrap());
        assert_eq!(author::export(&kcl, &path).unwrap().triangles, triangles.len());

        let model = Source::open(&path).unwrap();
        assert_eq!((model.has_wii_types(), model.warnings()), (dialect == Dialect::Wii, &[][..]));
        let rebuilt = decode(&author::build(&model, &BuildOptions::default()).unwrap());
        assert!(worst_error(&triangles, &rebuilt) < 0.01);
        assert!(rebuilt.prisms().map(|prism| prism.attribute).eq(attributes.iter().copied()));

        let obj = fs::read_to_string(&path).unwrap();
        let mtl = fs::read_to_string(path.with_extension("mtl")).unwrap();
        assert_eq!(obj.lines().filter(|line| line.starts_with("v ")).count(), 9 * 9, "neighbours share vertices");
        let mut used = obj.lines().filter_map(|line| line.strip_prefix("usemtl "));
        assert!(obj.contains("mtllib my course.mtl") && used.all(|name| mtl.contains(&format!("newmtl {name}\nKd "))));
    }
}

#[test]
fn attributes_that_spell_words_survive_an_export() {
    let attributes = [0xADED, 0xACED, 0xACE1, 0xEEDB, 0xAB01, 0xFACE, 0xBEEF, 0x0BAD];
    let triangles = &hills(2, 300.0)[..attributes.len()];
    for dialect in [Dialect::Wii, Dialect::Gc] {
        let kcl = reopen(&author::build(&source(triangles, &attributes), &in_dialect(dialect)).unwrap());
        let model = Source::from_bytes(author::export_text(&kcl, "m.mtl").obj.as_bytes()).unwrap();
        assert!(
            decode(&author::build(&model, &in_dialect(dialect)).unwrap())
                .prisms()
                .map(|prism| prism.attribute)
                .eq(attributes)
        );
    }
}

#[test]
fn the_first_and_the_last_prism_are_exported_and_a_degenerate_one_is_listed() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("three.obj");
    let triangles = &hills(2, 300.0)[..3];
    let mut kcl = decode(&build(triangles));
    author::export(&Source::from_bytes(&kcl.write().unwrap()).unwrap(), &path).unwrap();
    let rebuilt = author::build(&Source::open(&path).unwrap(), &BuildOptions::default()).unwrap();
    assert!(worst_error(triangles, &decode(&rebuilt)) < 0.01);

    kcl.models[0].prisms[1].height = f32::NAN;
    let exported = author::export(&Source::from_bytes(&kcl.write().unwrap()).unwrap(), &path).unwrap();
    assert_eq!((exported.triangles, exported.degenerate, exported.warnings.len()), (2, vec![1], 1));
}

#[test]
fn a_model_is_not_written_where_its_materials_would_replace_it() {
    let folder = tempfile::tempdir().unwrap();
    assert!(author::export(&source(&FLOOR, &[]), folder.path().join("floor.MTL")).is_err());
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 0);
}

#[test]
fn the_text_of_an_export_is_what_its_files_hold() {
    let folder = tempfile::tempdir().unwrap();
    let course = reopen(&build(&hills(3, 300.0)));
    let report = author::export(&course, folder.path().join("hills.obj")).unwrap();
    let text = author::export_text(&course, "hills.mtl");
    assert_eq!(text.report, report);
    assert_eq!(text.obj, fs::read_to_string(folder.path().join("hills.obj")).unwrap());
    assert_eq!(text.mtl, fs::read_to_string(folder.path().join("hills.mtl")).unwrap());
}

#[test]
fn a_material_file_name_cannot_add_statements_to_the_obj() {
    let text = author::export_text(&source(&FLOOR, &[]), "a.mtl\nf 1 2 3");
    assert_eq!(Source::from_bytes(text.obj.as_bytes()).unwrap().prism_count(), FLOOR.len());
}

#[test]
fn no_two_faces_of_an_export_are_on_the_same_three_vertices() {
    let back = FLOOR.map(|[a, b, c]| [b, a, c]);
    let triangles = [FLOOR, back, FLOOR].concat();
    for course in [source(&triangles, &[]), reopen(&build(&triangles))] {
        let obj = author::export_text(&course, "wall.mtl").obj;
        let faces = obj.lines().filter_map(|line| line.strip_prefix("f "));
        let distinct: BTreeSet<BTreeSet<&str>> = faces.map(|face| face.split(' ').collect()).collect();
        assert_eq!((distinct.len(), obj.matches("\nv ").count()), (6, 3 * 4), "each side is one piece");
        let rebuilt = author::build(&Source::from_bytes(obj.as_bytes()).unwrap(), &BuildOptions::default()).unwrap();
        assert!(worst_error(&triangles, &decode(&rebuilt)) < 0.01);
    }
}
