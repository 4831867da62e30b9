//! Opening from named files in memory.

use std::path::Path;

use kcol::{ErrorKind, OpenOptions, Result, Source};
use kcol_testkit::pack;
use tempfile::TempDir;

use crate::*;

fn open(path: impl AsRef<Path>, files: &[(impl AsRef<Path>, impl AsRef<[u8]>)]) -> Result<Source> {
    Source::from_files(path, files, &OpenOptions::default())
}

fn grass_obj() -> Vec<u8> {
    format!("{VERTICES}usemtl grass\nf 1 2 3").into_bytes()
}

fn kmp(start_x: f32) -> Vec<u8> {
    kcol_testkit::kmp::with_route([start_x, 0.0, 0.0], &[[0.0; 3]], &[[0, 1, 0]])
}

#[test]
fn files_in_memory_open_as_they_do_on_disk() {
    let members = [("door.kcl", &kcl(&[7])[..]), ("course.kcl", &kcl(&[1, 2])), ("course.kmp", &kmp(1.0))];
    let files = [
        ("track.szs", pack::yaz0(&pack::u8_archive(".", &members))),
        ("model.obj", grass_obj()),
        ("model.FLAG", b"grass = 3".to_vec()),
        ("model.kmp", kmp(2.0)),
        ("other.flag", b"grass = 4\n1 = 9".to_vec()),
        ("bare.kcl", kcl(&[1])),
        ("bare.kmp", b"RKMD".to_vec()),
        ("bad.obj", b"\nf 0 1 2".to_vec()),
    ];
    let folder = TempDir::new().unwrap();
    let files = files.map(|(name, bytes)| (save(&folder, name, &bytes), bytes));
    let describe = |opened: Result<Source>| {
        let source = opened.map_err(|error| error.to_string())?;
        let details = format!(
            "{:?}",
            (
                source.path(),
                source.names(),
                source.warnings(),
                source.kmp().map(|kmp| kmp.map(|kmp| kmp.enemy_route().to_vec()))
            )
        );
        Ok::<_, String>((attributes(&source), details))
    };
    let cases = [
        ("track.szs", None, Some(&[1, 2][..])),
        ("track.szs/door.kcl", None, Some(&[7])),
        ("track.szs/absent.kcl", None, None),
        ("model.obj", None, Some(&[3])),
        ("model.obj", Some("other.flag"), Some(&[4])),
        ("bare.kcl", None, Some(&[1])),
        ("bare.kcl", Some("other.flag"), Some(&[9])),
        ("bad.obj", None, None),
    ];
    for (name, flags, expected) in cases {
        let path = folder.path().join(name);
        let mut options = OpenOptions::default();
        options.flags = flags.map(|name| folder.path().join(name));
        let in_memory = describe(Source::from_files(&path, &files, &options));
        assert_eq!(in_memory, describe(Source::open_with(&path, &options)));
        assert_eq!(in_memory.ok().map(|(attributes, _)| attributes).as_deref(), expected, "{name} with {flags:?}");
    }
}

#[test]
fn nothing_is_read_from_disk() {
    let folder = TempDir::new().unwrap();
    let path = save(&folder, "course.obj", grass_obj());
    let flags = save(&folder, "course.flag", "grass = 3");
    save(&folder, "course.kmp", kmp(1.0));

    let source = open(&path, &[(&path, grass_obj())]).unwrap();
    assert_eq!(attributes(&source), [0]);
    assert_eq!(source.kmp().unwrap(), None);

    let absent = open(&path, &[("other.obj", grass_obj())]).unwrap_err();
    assert_eq!((absent.kind(), absent.path()), (ErrorKind::Io, Some(&*path)));
    assert!(absent.to_string().contains("no file of this name was given"), "{absent}");

    let mut options = OpenOptions::default();
    options.flags = Some(flags.clone());
    assert_eq!(Source::from_files(&path, &[(&path, grass_obj())], &options).unwrap_err().path(), Some(&*flags));
}

#[test]
fn an_exact_name_is_preferred_to_one_in_another_case() {
    let obj = grass_obj();
    let files = [("Course.obj", &obj[..]), ("course.flag", b"grass = 3"), ("Course.flag", b"grass = 4")];
    assert_eq!(attributes(&open("Course.obj", &files).unwrap()), [4]);
    assert_eq!(attributes(&open("Course.obj", &files[..2]).unwrap()), [3]);
}

#[test]
#[cfg(feature = "gltf")]
fn a_gltf_finds_its_buffer_by_a_relative_name() {
    for (uri, name) in [("a.bin", "scene/a.bin"), ("./a%20b.bin", "scene/a b.bin"), ("../data/a.bin", "data/a.bin")] {
        let files = [("scene/a.gltf", GLTF.replace("a.bin", uri).into_bytes()), (name, gltf_buffer())];
        assert_eq!(attributes(&open("scene/a.gltf", &files).unwrap()), [12]);
        let error = open("scene/a.gltf", &files[..1]).unwrap_err().to_string();
        assert!(error.contains(&format!("`{uri}` cannot be read")), "{error}");
    }

    let folder = TempDir::new().unwrap();
    save(&folder, "a.bin", gltf_buffer());
    let path = folder.path().join("a.gltf");
    assert!(open(&path, &[(&path, GLTF)]).is_err(), "the buffer on disk must not be used");
}
