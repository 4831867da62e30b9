//! What would put wrong collision into an archive, or undo another job's work, is refused.

use std::fs;
use std::sync::Barrier;

use kcol::author::{self, Archive, BuildOptions};
use kcol::{Dialect, OpenOptions, Source};
use kcol_testkit::pack;

use crate::support::*;

fn plain(triangles: &[Triangle], attributes: &[u16]) -> Source {
    Source::from_triangles(triangles, attributes).unwrap()
}

fn kcl(triangles: &[Triangle], dialect: Dialect) -> Vec<u8> {
    author::build(&plain(triangles, &[]), &in_dialect(dialect)).unwrap().bytes().to_vec()
}

/// The error of building `source` into `archive`, or an empty string.
fn refusal(source: &Source, archive: &[u8]) -> String {
    let archive = Archive::from_bytes(archive).unwrap();
    let mut options = BuildOptions::default();
    options.match_archive(&archive, source);
    author::build(source, &options)
        .unwrap()
        .pack_into(&archive)
        .err()
        .map(|error| error.to_string())
        .unwrap_or_default()
}

#[test]
fn a_model_in_metres_is_refused_until_it_has_a_scale() {
    for (dialect, name, square, scale) in [
        (Dialect::Wii, "course.kcl", 900.0, 100.0),
        (Dialect::Wii, "door.kcl", 30.0, 100.0),
        (Dialect::Gc, "planet.kcl", 200.0, 100.0),
        (Dialect::ThreeDs, "track.kcl", 90.0, 10.0),
        (Dialect::Ds, "course_collision.kcl", 90.0, 10.0),
    ] {
        let archive = pack::u8_archive(".", &[(name, &kcl(&hills(10, square), dialect))]);
        let in_metres = plain(&hills(12, square / scale), &[]);
        assert!(refusal(&in_metres, &archive).contains(&format!("such as --scale {scale},")), "{dialect} {name}");
        // The last is a smaller course than the old one, but in the game's units.
        for accepted in [in_metres.scaled(scale), in_metres.scaled(1.0), Ok(plain(&hills(4, square), &[]))] {
            assert_eq!(refusal(&accepted.unwrap(), &archive), "", "{dialect} {name}");
        }
    }
}

#[test]
fn a_kcl_that_was_built_in_metres_is_refused_too() {
    for (dialect, square, scale) in [(Dialect::Wii, 900.0, 100.0), (Dialect::ThreeDs, 90.0, 10.0)] {
        let packed = pack::u8_archive(".", &[("course.kcl", &kcl(&hills(10, square), dialect))]);
        let archive = Archive::from_bytes(&packed).unwrap();
        let in_metres = kcl(&hills(12, square / scale), dialect);
        let error = archive.with_kcl(&in_metres).unwrap_err().to_string();
        assert!(error.contains(&format!("such as --scale {scale},")), "{error}");
        archive.with_kcl(&kcl(&hills(4, square), dialect)).unwrap();

        let bare = Source::from_bytes(&in_metres).unwrap();
        assert_eq!(refusal(&bare, &packed), error);
        assert_eq!(refusal(&bare.scaled(1.0).unwrap(), &packed), "");
    }
}

#[test]
fn a_wii_course_in_metres_is_refused_whatever_it_replaces() {
    let in_metres = hills(10, 9.0);
    let old = kcl(&in_metres, Dialect::Wii);
    for old in [&old[..], &old[..0x50]] {
        assert!(refusal(&plain(&in_metres, &[]), &pack::u8_archive(".", &[("course.kcl", old)])).contains("metres"));
    }
}

/// An archive of each game whose attributes are rows, with a table of two rows.
fn archives_with_tables() -> [Vec<u8>; 2] {
    let bcsv = [[2, 0, 16, 4].map(u32::to_be_bytes).concat(), vec![0; 8]].concat();
    let byml = b"YB\x03\0\0\0\0\0\0\0\0\0\x10\0\0\0\xC0\x02\0\0";
    let [galaxy, odyssey] = [Dialect::Gc, Dialect::Odyssey].map(|dialect| kcl(&FLOOR, dialect));
    [
        pack::rarc(&[("other.pa", b""), ("a.kcl", &galaxy), ("a.pa", &bcsv)]),
        pack::yaz0(&pack::sarc(&[("A.kcl", &odyssey), ("AAttribute.byml", byml)], true, false)),
    ]
}

#[test]
fn an_attribute_must_be_a_row_of_the_archives_table() {
    for archive in archives_with_tables() {
        assert_eq!(refusal(&plain(&FLOOR, &[0, 1]), &archive), "");
        let beyond = plain(&FLOOR, &[1, 2]);
        let error = refusal(&beyond, &archive);
        assert!(error.contains("prism 1 ") && error.contains("0x0002") && error.contains("only 2;"), "{error}");

        let archive = Archive::from_bytes(&archive).unwrap();
        let bare = author::build(&beyond, &in_dialect(archive.dialect().unwrap())).unwrap();
        assert_eq!(archive.with_kcl(bare.bytes()).unwrap_err().to_string(), error);
    }
    let damaged = pack::rarc(&[("a.kcl", &kcl(&FLOOR, Dialect::Gc)), ("a.pa", &[0xFF; 16])]);
    assert!(refusal(&plain(&FLOOR, &[]), &damaged).contains("`a.pa`: byte 0x0"));
}

#[test]
fn wii_types_are_no_rows_until_a_flag_file_has_replaced_them_all() {
    let model = source(&FLOOR, &[0, 1]);
    let wii = author::build(&model, &BuildOptions::default()).unwrap();
    let remapped = |flags: &str| {
        let mut options = OpenOptions::default();
        options.flags = Some("a.flag".into());
        Source::from_files("a.kcl", &[("a.kcl", wii.bytes()), ("a.flag", flags.as_bytes())], &options).unwrap()
    };
    for archive in archives_with_tables() {
        for source in [&model, &reopen(&wii), &remapped("0x0001 = 0")] {
            assert!(refusal(source, &archive).contains("Mario Kart Wii's types"));
        }
        assert_eq!(refusal(&remapped("0x0000 = 1\n0x0001 = 0"), &archive), "");
    }
}

#[test]
fn wii_types_in_a_bare_kcl_for_a_game_with_a_table_get_a_warning() {
    let warns = |source: &Source, dialect| {
        let built = author::build(source, &in_dialect(dialect)).unwrap();
        built.warnings.iter().any(|warning| warning.contains("Mario Kart Wii's types"))
    };
    let [typed, rows] = [source(&FLOOR, &[0, 1]), plain(&FLOOR, &[0, 1])];
    for dialect in [Dialect::Gc, Dialect::Odyssey] {
        assert!(warns(&typed, dialect) && !warns(&rows, dialect), "{dialect}");
    }
    assert!(!warns(&typed, Dialect::Wii) && !warns(&typed, Dialect::Deluxe));
}

#[test]
fn real_tables_are_counted() {
    let Some(samples) = kcol_testkit::samples() else { return };
    for (name, rows) in [("gc/killer-ship.arc", 830), ("switch/cube.szs", 1)] {
        let archive = fs::read(samples.join("courses").join(name)).unwrap();
        assert_eq!(refusal(&plain(&FLOOR, &[0, rows - 1]), &archive), "");
        assert!(refusal(&plain(&FLOOR, &[0, rows]), &archive).contains(&format!("only {rows};")));
    }
}

#[test]
fn of_jobs_that_write_one_archive_at_once_each_is_kept_or_refused() {
    const NAMES: [&str; 4] = ["a.kcl", "b.kcl", "c.kcl", "d.kcl"];
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("track.arc");
    let old = kcl(&FLOOR, Dialect::Wii);
    let new = build(&FLOOR[..1]);
    for _ in 0..20 {
        fs::write(&path, pack::u8_archive(".", &NAMES.map(|name| (name, &old[..])))).unwrap();
        let all_have_read = Barrier::new(NAMES.len());
        let job = |name: &str| {
            let archive = Archive::open(path.join(name)).unwrap();
            all_have_read.wait();
            new.save_into(&archive, &path).is_ok()
        };
        let succeeded =
            std::thread::scope(|scope| NAMES.map(|name| scope.spawn(|| job(name))).map(|job| job.join().unwrap()));
        assert_eq!(NAMES.map(|name| Source::open(path.join(name)).unwrap().prism_count() == 1), succeeded);
        assert!(succeeded.contains(&true) && fs::read_dir(&folder).unwrap().count() == 1);
    }
}

#[test]
fn a_kcl_that_has_changed_since_it_was_read_is_not_replaced_by_its_old_self() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("track.arc");
    let track = |triangles| pack::u8_archive(".", &[("course.kcl", &kcl(triangles, Dialect::Wii))]);
    fs::write(&path, track(&FLOOR)).unwrap();
    let rebuilt = author::build(&Source::open(&path).unwrap(), &BuildOptions::default()).unwrap();
    fs::write(&path, track(&FLOOR[..1])).unwrap();
    assert!(rebuilt.save(&path).unwrap_err().to_string().contains("changed since it was read"));
    rebuilt.save(folder.path().join("copy.arc")).unwrap();

    fs::write(folder.path().join(".kcol-track.arc.lock"), "").unwrap();
    let error = build(&FLOOR).save_into(&Archive::open(&path).unwrap(), &path).unwrap_err();
    assert!(error.to_string().contains("remove .kcol-track.arc.lock"), "{error}");
    assert_eq!(fs::read(&path).unwrap(), track(&FLOOR[..1]));
}
