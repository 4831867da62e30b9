//! Opening files: paths, archives, flag files and routes.

mod in_memory;
mod names;

use std::fs;
use std::path::PathBuf;

use kcol::author::{BuildOptions, build};
use kcol::author::{FileKind, Output};
use kcol::{Contacts, ErrorKind, GameMesh, Mesh, OpenOptions, Query, Source, Sphere};
use kcol_testkit::pack;
use tempfile::TempDir;

const VERTICES: &str = "v 0 0 0\nv 0 0 700\nv 700 0 0\n";

/// One triangle, whose vertices are in `a.bin`.
#[cfg(feature = "gltf")]
const GLTF: &str = r#"{"asset": {"version": "2.0"}, "nodes": [{"name": "a_F000C", "mesh": 0}],
    "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
    "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}],
    "bufferViews": [{"buffer": 0, "byteLength": 36}], "buffers": [{"byteLength": 36, "uri": "a.bin"}]}"#;

#[cfg(feature = "gltf")]
fn gltf_buffer() -> Vec<u8> {
    [0.0f32, 0.0, 0.0, 0.0, 0.0, 1.0, 1.0, 0.0, 0.0].map(f32::to_le_bytes).concat()
}

fn save(folder: &TempDir, name: &str, contents: impl AsRef<[u8]>) -> PathBuf {
    let path = folder.path().join(name);
    fs::write(&path, contents).unwrap();
    path
}

/// A Wii KCL with one floor for each attribute, 1,000 units apart.
fn kcl(attributes: &[u16]) -> Vec<u8> {
    let floor = |level: usize| [[0.0, 0.0], [0.0, 700.0], [700.0, 0.0]].map(|[x, z]| [x, level as f32 * 1000.0, z]);
    let source = Source::from_triangles(&(0..attributes.len()).map(floor).collect::<Vec<_>>(), attributes).unwrap();
    build(&source, &BuildOptions::default()).unwrap().bytes().to_vec()
}

fn attributes(source: &Source) -> Vec<u16> {
    let mesh = Mesh::new(source);
    (0..).map_while(|prism| mesh.attribute(prism)).collect()
}

#[test]
fn the_first_rule_that_applies_gives_the_attribute() {
    let folder = TempDir::new().unwrap();
    let names = [
        ("listed_F0001", "dirt road"),
        ("a_F0001", "dirt road"),
        ("a_F0001", "dirt wall"),
        ("a_F0001", "m_F0002.001"),
        ("a_F0001", "plain"),
        ("sky", "plain"),
        ("b", "plain"),
    ];
    let faces = names.map(|(group, material)| format!("g {group}\nusemtl {material}\nf 1 2 3\n"));
    save(&folder, "course.flag", "LISTED_F0001 = 9\ndirt road = 0x0003\ndirt wall = 0x000C\nsky = -1");
    let source = Source::open(save(&folder, "course.obj", VERTICES.to_owned() + &faces.concat())).unwrap();

    assert_eq!((attributes(&source), source.has_wii_types()), (vec![9, 3, 12, 2, 1, 0], true));
    let rules: Vec<&str> = source.names().iter().map(|name| &*name.rule).collect();
    let [by_group, by_material] = ["flag file, by group", "flag file, by material"];
    assert_eq!(rules, [by_group, by_material, by_material, "material's name", "group's name", by_group, "no match"]);
    assert!(source.warnings()[0].contains("material `plain` in group `b`"));
}

#[test]
fn only_the_flags_of_mario_kart_wii_give_its_types() {
    for (name, attribute) in [("grass", 0), ("COL_1F", 0x1F)] {
        let source = Source::from_bytes(format!("{VERTICES}usemtl {name}\nf 1 2 3").as_bytes()).unwrap();
        assert_eq!((attributes(&source), source.has_wii_types(), source.warnings().len()), (vec![attribute], false, 0));
    }
}

#[test]
fn a_flag_file_remaps_a_kcl_only_when_it_is_given() {
    let folder = TempDir::new().unwrap();
    let path = save(&folder, "course.kcl", kcl(&[1, 2, 3]));
    let mut options = OpenOptions::default();
    options.flags = Some(save(&folder, "course.flag", "1 = -1\n0x0002 = 0x0C"));
    assert_eq!(attributes(&Source::open(&path).unwrap()), [1, 2, 3]);

    let source = Source::open_with(&path, &options).unwrap();
    assert_eq!(attributes(&source), [12, 3]);
    let on_top = Query::still(Sphere::new([100.0, 2040.0, 100.0], 50.0));
    assert_eq!(GameMesh::new(&source).unwrap().contacts(on_top, &mut Contacts::new())[0].prism, 1);
}

#[test]
fn a_path_may_lead_into_an_archive_and_the_route_comes_along() {
    let folder = TempDir::new().unwrap();
    let route = |x| kcol_testkit::kmp::with_route([x, 0.0, 0.0], &[[0.0; 3]], &[[0, 1, 0]]);
    let files =
        [("door.kcl", &kcl(&[7])[..]), ("course.kcl", &kcl(&[1, 2])), ("course.kmp", &route(1.0)), ("bad.kcl", b"?")];
    let archive = save(&folder, "track.szs", pack::yaz0(&pack::u8_archive(".", &files)));

    let course = Source::open(&archive).unwrap();
    assert_eq!((attributes(&course), course.path()), (vec![1, 2], Some(&*archive.join("course.kcl"))));
    assert_eq!(course.kmp().unwrap().unwrap().starts()[0].position, [1.0, 0.0, 0.0]);
    assert_eq!(attributes(&Source::open(archive.join("door.kcl")).unwrap()), [7]);
    assert_eq!(attributes(&Source::from_bytes(&fs::read(&archive).unwrap()).unwrap()), [1, 2]);
    assert_eq!(Source::open(archive.join("bad.kcl")).unwrap_err().path(), Some(&*archive.join("bad.kcl")));

    let bare = Source::open(save(&folder, "bare.kcl", kcl(&[1]))).unwrap();
    assert_eq!(bare.kmp().unwrap(), None);
    save(&folder, "bare.kmp", route(2.0));
    assert_eq!(bare.kmp().unwrap().unwrap().starts()[0].position, [2.0, 0.0, 0.0]);
}

#[test]
#[cfg(feature = "gltf")]
fn a_gltf_finds_its_buffer_beside_it() {
    let folder = TempDir::new().unwrap();
    let path = save(&folder, "a.gltf", GLTF);
    assert!(Source::open(&path).unwrap_err().to_string().contains("`a.bin` cannot be read"));
    save(&folder, "a.bin", gltf_buffer());
    assert_eq!(attributes(&Source::open(&path).unwrap()), [12]);
}

#[test]
fn an_error_names_the_file_and_the_place() {
    let folder = TempDir::new().unwrap();
    let cases: [(&str, &[u8], &str); 5] = [
        ("empty.kcl", b"", "byte 0x0: the file is empty"),
        ("notes.kcl", b"hello", "byte 0x0: this is not the start of a KCL"),
        ("short.kcl", &kcl(&[0])[..0x50], "byte 0x"),
        ("course.kmp", b"RKMD", "byte 0x0: this is a KMP"),
        ("model.obj", b"\nf 0 1 2", "line 2: "),
    ];
    for (name, contents, start) in cases {
        let path = save(&folder, name, contents);
        let error = Source::open(&path).unwrap_err();
        assert!(error.to_string().starts_with(&format!("{}: {start}", path.display())), "{error}");
        assert_eq!(error.kind(), ErrorKind::BadFile);
    }
    let absent = Source::open(folder.path().join("absent.kcl")).unwrap_err();
    assert_eq!((absent.kind(), absent.io_error().unwrap().kind()), (ErrorKind::Io, std::io::ErrorKind::NotFound));
    assert_eq!(Source::from_indexed(&[[0.0; 3]], &[[0, 0, 1]], &[]).unwrap_err().kind(), ErrorKind::BadInput);
    assert_eq!(Source::from_triangles(&[[[0.0; 3]; 3]], &[1, 2]).unwrap_err().kind(), ErrorKind::BadInput);
}

#[test]
fn saving_over_an_open_file_does_no_harm_and_leaves_nothing_behind() {
    let folder = TempDir::new().unwrap();
    let path = save(&folder, "course.kcl", kcl(&[1, 2]));
    let source = Source::open(&path).unwrap();
    fs::write(&path, b"").unwrap();
    Output::new(&path, FileKind::Kcl, &[]).unwrap().write(&kcl(&[3])).unwrap();
    assert_eq!([attributes(&source), attributes(&Source::open(&path).unwrap())], [&[1, 2][..], &[3]]);
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
}

#[test]
fn a_mapped_file_reads_as_any_other_and_one_too_large_to_read_is_refused() {
    let folder = TempDir::new().unwrap();
    let path = save(&folder, "course.kcl", kcl(&[1, 2]));
    // SAFETY: nothing else knows of the file.
    let mapped = unsafe { Source::open_mapped(&path, &OpenOptions::default()) }.unwrap();
    assert_eq!((attributes(&mapped), mapped.files()), (vec![1, 2], Source::open(&path).unwrap().files()));

    fs::File::create(&path).unwrap().set_len((1 << 30) + 1).unwrap();
    assert_eq!(Source::open(&path).unwrap_err().kind(), ErrorKind::Limit);
}

#[test]
fn a_source_gives_back_its_triangles_or_its_kcl() {
    let triangles = [[[0.0, 0.0, 0.0], [0.0, 0.0, 700.0], [700.0, 0.0, 0.0]], [[1.0; 3]; 3]];
    let model = Source::from_triangles(&triangles, &[]).unwrap();
    assert_eq!((model.triangles(), model.to_kcl().unwrap()), (Some(&triangles[..]), None));
    let bytes = kcl(&[3, 12]);
    let course = Source::from_bytes(&bytes).unwrap();
    assert_eq!((course.triangles(), course.to_kcl().unwrap()), (None, Some(bytes)));
}

#[test]
fn a_file_that_is_cut_short_while_it_is_read_never_ends_the_process() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("course.obj");
    let model = "v 0 0 0\nv 0 0 700\nv 700 0 0\n".to_owned() + &"f 1 2 3\n".repeat(50_000);
    std::thread::scope(|scope| {
        let exporter = scope.spawn(|| (0..100).for_each(|_| fs::write(&path, &model).unwrap()));
        while !exporter.is_finished() {
            assert!(Source::open(&path).map_or(0, |source| source.prism_count()) <= 50_000);
        }
    });
    assert_eq!(Source::open(&path).unwrap().prism_count(), 50_000);
}
