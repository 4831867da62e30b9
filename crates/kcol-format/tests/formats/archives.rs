//! Compression, archives, the choice among KCLs, and the limits.

use kcol_format::Dialect;
use kcol_format::archive::{ArchiveError, MAX_UNPACKED, unpack};
use kcol_testkit::pack::{self, Files};

use crate::{assert_says, made};

/// `files` in every kind of archive, bare and compressed.
pub fn in_every_archive(files: Files<'_>) -> Vec<Vec<u8>> {
    let mut archives = vec![pack::u8_archive(".", files), pack::rarc(files), pack::narc("map", files)];
    archives.extend([(true, false), (true, true), (false, false)].map(|(named, big)| pack::sarc(files, named, big)));
    let lz10 = pack::lz10(&archives[2]);
    archives.extend([pack::yaz0(&archives[0]), [b"LZ77", &lz10[..]].concat(), lz10]);
    archives
}

fn chosen(archive: &[u8], name: &str, wanted: &str) -> Vec<u8> {
    unpack(archive, name, wanted).unwrap().file.data
}

#[test]
fn compression_gives_back_the_bytes() {
    let mut rng = fastrand::Rng::with_seed(6);
    for _ in 0..50 {
        let mut run = || vec![rng.u8(1..4); if rng.u8(..8) == 0 { rng.usize(..600) } else { 1 }];
        let data: Vec<u8> = (0..40).flat_map(|_| run()).collect();
        for packed in [pack::yaz0(&data), pack::lz10(&data)] {
            assert_eq!(chosen(&packed, "", ""), data);
            assert_says(
                unpack(&packed[..packed.len() - 1], "", ""),
                &[&format!("byte {:#x}", packed.len() - 1), "too soon"],
            );
        }
    }
    assert_says(unpack(b"Yaz0\0\0\0\x09\0\0\0\0\0\0\0\0\x80a\x10\x01", "", ""), &["byte 0x12", "before the output"]);
}

#[test]
fn the_only_kcl_is_found_with_its_route() {
    let kcl = made::bytes(Dialect::Wii);
    let kmp = kcol_testkit::kmp::with_route([0.0; 3], &[], &[]);
    for archive in
        in_every_archive(&[("sky.bin", b"\0\0\0\x3Csky!"), ("empty", b""), ("Hill.KCL", &kcl), ("a.kmp", &kmp)])
    {
        let found = unpack(&archive, "", "").unwrap();
        assert_eq!((&found.file.data, &found.route.unwrap().data), (&kcl, &kmp));
        assert_eq!(chosen(&archive, "", &found.file.path), kcl);
    }
}

#[test]
fn among_several_the_course_is_taken_or_the_choices_are_listed() {
    let course = made::bytes(Dialect::ThreeDs);
    let object = made::bytes(Dialect::Switch);
    let with = |name, other| in_every_archive(&[("door.kcl", &object), (name, &course), (other, b"DMDC")]);
    for archive in with("Cave.kcl", "Cave.kmp") {
        assert_eq!(chosen(&archive, "track.szs", ""), course);
        assert_eq!(chosen(&archive, "track.szs", "door.kcl"), object);
        assert_says(unpack(&archive, "", "roof.kcl"), &["no `roof.kcl`", ".kcl, "]);
    }
    for archive in with("Cave.kcl", "notes") {
        assert_eq!(chosen(&archive, "Cave.szs", ""), course);
        let Err(ArchiveError::Several(choices)) = unpack(&archive, "track.szs", "") else { panic!("one was chosen") };
        assert_eq!(choices.iter().map(|path| chosen(&archive, "", path)).collect::<Vec<_>>(), [&object[..], &course]);
    }
    for name in ["course.kcl", "course_collision.kcl"] {
        with(name, "door.kmp").iter().take(5).for_each(|archive| assert_eq!(chosen(archive, "door.szs", ""), course));
    }
    assert_says(unpack(&pack::rarc(&[("model.bdl", b"J3D2")]), "", ""), &["holds no KCL"]);
}

#[test]
fn files_of_the_same_name_can_be_told_apart() {
    let archive = pack::rarc(&[("a.kcl", b"first"), ("a.kcl", b"second")]);
    assert_says(unpack(&archive, "", ""), &["a.kcl, 1/a.kcl"]);
    assert_eq!([chosen(&archive, "", "a.kcl"), chosen(&archive, "", "1/a.kcl")], [&b"first"[..], b"second"]);
}

#[test]
fn archives_inside_archives_are_searched() {
    let kcl = made::bytes(Dialect::Gc);
    let inner = pack::yaz0(&pack::rarc(&[("planet.kcl", &pack::yaz0(&kcl))]));
    let outer = pack::u8_archive("stage", &[("texture", b"\x10\xFF\0\0\0"), ("planet.arc", &inner)]);
    for wanted in ["", "planet.arc", "STAGE/planet.arc/planet.kcl"] {
        let file = unpack(&outer, "", wanted).unwrap().file;
        assert_eq!((file.path.as_str(), &file.data), ("stage/planet.arc/planet.kcl", &kcl));
    }
    assert_says(unpack(&pack::rarc(&[("a", &inner), ("b", &inner)]), "", ""), &["a/planet.kcl, b/planet.kcl"]);
    assert_says(unpack(&outer, "", "planet.arc/planet.kcl/more"), &["not an archive", "`more`"]);
}

#[test]
fn an_archive_that_contains_itself_is_refused() {
    for name in ["course.kcl", "inner.arc"] {
        let mut archive = pack::u8_archive(".", &[(name, b"")]);
        let whole = (archive.len() as u64).to_be_bytes();
        archive[0x3C..0x44].copy_from_slice(&whole);
        assert_eq!(unpack(&archive, "", ""), Err(ArchiveError::TooDeep));
    }
    for (name, cause) in [("a long folder name".repeat(5).as_str(), "too long"), ("folder", "loop"), ("", "loop")] {
        let mut narc = pack::narc(name, &[]);
        let folder = narc.windows(2).position(|pair| pair == [0x01, 0xF0]).unwrap();
        narc[folder] = 0;
        assert_says(unpack(&narc, "", ""), &["NARC", cause]);
    }
}

#[test]
fn a_bomb_is_refused_before_it_is_unpacked() {
    let claiming = |size: usize| [b"Yaz0", &(size as u32).to_be_bytes()[..], &[0; 8], b"\xFFabc"].concat();
    assert_says(unpack(&claiming(MAX_UNPACKED + 1), "", ""), &["512 MiB"]);
    assert_says(unpack(&claiming(MAX_UNPACKED), "", ""), &["ends too soon"]);
    let half = claiming(MAX_UNPACKED / 2 + 1);
    assert_eq!(unpack(&pack::rarc(&[("a", &half), ("b", &half)]), "", ""), Err(ArchiveError::TooLarge));
}

#[test]
fn an_archive_cut_short_names_a_byte() {
    for archive in in_every_archive(&[("course.kcl", &made::bytes(Dialect::Wii))]) {
        (8..archive.len()).for_each(|length| assert_says(unpack(&archive[..length], "", ""), &["byte 0x"]));
    }
}
