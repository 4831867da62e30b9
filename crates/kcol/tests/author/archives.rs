//! Putting a built KCL into an archive.

use std::fs;

use kcol::author::{self, Archive, BuildOptions, DiffOptions};
use kcol::{Dialect, Source};
use kcol_format::archive::unpack;
use kcol_testkit::pack;

use crate::support::{FLOOR, build, in_dialect, source};

fn track(notes: &[u8]) -> Vec<u8> {
    pack::yaz0(&pack::u8_archive(".", &[("course.kcl", build(&FLOOR).bytes()), ("notes", notes)]))
}

#[test]
fn saving_takes_the_other_files_as_they_are_now() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("track.szs");
    fs::write(&path, track(b"first")).unwrap();
    let mut options = BuildOptions::default();
    options.scale = 2.0;
    let built = author::build(&Source::open(&path).unwrap(), &options).unwrap();
    fs::write(&path, track(b"second")).unwrap();
    built.save(&path).unwrap();
    let member = |name| unpack(&fs::read(&path).unwrap(), "", name).unwrap().file.data;
    assert_eq!([member("course.kcl"), member("notes")], [built.bytes(), b"second"]);
}

#[test]
fn only_a_valid_kcl_of_the_same_dialect_goes_in() {
    let archive = Archive::from_bytes(&track(b"notes")).unwrap();
    let smaller = build(&FLOOR[..1]);
    assert_eq!(Source::from_bytes(&archive.with_kcl(smaller.bytes()).unwrap()).unwrap().prism_count(), 1);
    let other_dialect = author::build(&source(&FLOOR, &[]), &in_dialect(Dialect::Ds)).unwrap();
    for kcl in [other_dialect.bytes(), &smaller.bytes()[..0x50], b""] {
        assert_eq!(archive.with_kcl(kcl).unwrap_err().kind(), kcol::ErrorKind::BadInput);
    }
}

#[test]
fn real_archives_are_rebuilt() {
    let Some(samples) = kcol_testkit::samples() else { return };
    for name in ["3ds/elemental-cave.szs", "ds/replacer-sample.carc", "gc/killer-ship.arc", "switch/spin-clock.szs"] {
        let path = samples.join("courses").join(name);
        let old = Source::open(&path).unwrap();
        let archive = Archive::open(&path).unwrap();
        let built = author::build(&old, &in_dialect(archive.dialect().unwrap())).unwrap();
        let new = Source::from_bytes(&archive.with_kcl(built.bytes()).unwrap()).unwrap();
        assert!(author::diff(&old, &new, &DiffOptions::default()).unwrap().is_empty(), "{name}");
    }
}
