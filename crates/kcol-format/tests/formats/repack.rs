//! Compressing, and replacing a file in an archive.

use kcol_format::archive::{ArchiveError, Scheme, replace, unpack};
use kcol_testkit::pack;
use proptest::prelude::*;

use crate::archives::in_every_archive;

fn read(archive: &[u8], wanted: &str) -> Vec<u8> {
    unpack(archive, "", wanted).unwrap().file.data
}

fn replaced(archive: &[u8], wanted: &str, contents: &[u8]) -> Vec<u8> {
    replace(archive, &unpack(archive, "", wanted).unwrap().location, contents).unwrap()
}

fn position(archive: &[u8], contents: &[u8]) -> usize {
    archive.windows(contents.len()).position(|window| window == contents).unwrap()
}

/// Noise, runs, and repeats from near and from the edge of the window. It never starts as a packed file does.
fn contents(rng: &mut fastrand::Rng, size: usize) -> Vec<u8> {
    let mut data = rng.u64(..).to_le_bytes().map(|byte| byte | 0x80).to_vec();
    while data.len() < size {
        let distance = [1, rng.usize(1..300), rng.usize(4094..4099)][rng.usize(..3)].min(data.len());
        for _ in 0..[2, 3, 17, 18, 19, 273, 274, rng.usize(..40)][rng.usize(..8)] {
            data.push(data[data.len() - distance]);
        }
        data.extend((0..rng.usize(..30)).map(|_| rng.u8(..)));
    }
    data.truncate(size);
    data
}

/// The size in bits of the items of a plain greedy compressor that tries every distance.
fn reference_bits(data: &[u8], scheme: Scheme) -> usize {
    let max_length = if scheme == Scheme::Yaz0 { 273 } else { 18 };
    let mut bits = 0;
    let mut at = 0;
    while at < data.len() {
        let length = |from: usize| data[at..].iter().zip(&data[from..]).take(max_length).take_while(|(a, b)| a == b);
        let longest = (at.saturating_sub(4096)..at).map(|from| length(from).count()).max().unwrap_or(0);
        let (taken, cost) = match longest {
            ..3 => (1, 9),
            18.. if scheme == Scheme::Yaz0 => (longest, 25),
            _ => (longest, 17),
        };
        at += taken;
        bits += cost;
    }
    bits
}

/// Asserts that each size in the headers of a bare archive still reaches its end.
fn assert_sizes_are_true(archive: &[u8]) {
    let word = |at: usize, big_endian: bool| {
        let bytes = archive[at..at + 4].try_into().unwrap();
        (if big_endian { u32::from_be_bytes(bytes) } else { u32::from_le_bytes(bytes) }) as usize
    };
    let ends = match &archive[..4] {
        b"SARC" => vec![word(8, archive[6] == 0xFE)],
        b"NARC" => vec![word(8, false), position(archive, b"GMIF") + word(position(archive, b"GMIF") + 4, false)],
        b"RARC" => {
            [0x10, 0x14].map(|at| 0x20 + word(0x0C, true) + word(at, true)).into_iter().chain([word(4, true)]).collect()
        }
        _ => Vec::new(),
    };
    assert!(ends.iter().all(|&end| end == archive.len()), "{ends:?} in {} bytes", archive.len());
}

proptest! {
    #![proptest_config(kcol_testkit::seeded(40))]

    #[test]
    fn compression_round_trips_and_is_as_small_as_trying_every_distance(seed: u64, size in 1..9000usize) {
        let data = contents(&mut fastrand::Rng::with_seed(seed), size);
        for scheme in [Scheme::Yaz0, Scheme::Lz10] {
            let packed = scheme.compress(&data);
            prop_assert_eq!(&read(&packed, ""), &data);
            prop_assert!(packed.len() <= 18 + reference_bits(&data, scheme) / 8 * 102 / 100);
        }
    }

    #[test]
    fn replacing_a_file_changes_no_other(seed: u64, count in 1..6usize) {
        const NAMES: [&str; 5] = ["a.bin", "b.kcl", "c.kcl", "d.kmp", "e"];
        let mut rng = fastrand::Rng::with_seed(seed);
        let mut file = || {
            let size = [0, 64, rng.usize(8..100), rng.usize(8..3000)][rng.usize(..4)];
            contents(&mut rng, size)
        };
        let old: Vec<Vec<u8>> = (0..count).map(|_| file()).collect();
        let new: Vec<Vec<u8>> = (0..count).map(|_| file()).collect();
        let files: Vec<(&str, &[u8])> = NAMES.into_iter().zip(old.iter().map(Vec::as_slice)).collect();
        for mut archive in in_every_archive(&files) {
            let mut expected = old.clone();
            for index in (0..count).map(|step| (step + seed as usize % count) % count) {
                let before = archive;
                archive = replaced(&before, NAMES[index], &new[index]);
                expected[index].clone_from(&new[index]);
                prop_assert_eq!(archive[0], before[0]);
                assert_sizes_are_true(&archive);
                for (name, contents) in NAMES.iter().zip(&expected) {
                    prop_assert_eq!(&read(&archive, name), contents);
                    if !contents.is_empty() && matches!(&archive[..4], b"SARC" | b"RARC" | b"NARC") && *name != NAMES[index] {
                        let alignment = |archive| position(archive, contents).trailing_zeros();
                        prop_assert!(alignment(&archive) >= alignment(&before));
                    }
                }
            }
        }
    }
}

#[test]
fn files_that_share_data_keep_it() {
    let files: [(&str, &[u8]); 4] = [("a", b"shared"), ("b", b"second"), ("c", b"third!"), ("d", b"last")];
    let mut archive = pack::u8_archive(".", &files);
    // `b` becomes the same bytes as `a`, and `c` becomes their second half.
    let start = position(&archive, b"shared") as u32;
    for (entry, words) in [(0x48, [start, 6]), (0x54, [start + 3, 3])] {
        archive[entry..entry + 8].copy_from_slice(words.map(u32::to_be_bytes).as_flattened());
    }
    let old: [&[u8]; 4] = [b"shared", b"shared", b"red", b"last"];
    for (target, new) in files.iter().flat_map(|file| [(file.0, &[7; 100][..]), (file.0, b"x")]) {
        let archive = replaced(&archive, target, new);
        for ((name, _), old) in files.iter().zip(old) {
            assert_eq!(read(&archive, name), if *name == target { new } else { old });
        }
    }
}

#[test]
fn every_layer_keeps_its_format_and_its_header() {
    let inner = [b"LZ77", &pack::lz10(&pack::narc("map", &[("planet.kcl", &pack::yaz0(b"old"))]))[..]].concat();
    let mut outer = pack::yaz0(&pack::sarc(&[("planet.carc", &inner), ("after", b"kept")], true, false));
    outer[10] = 0x20;
    let new = replaced(&outer, "planet.carc/planet.kcl", &[9; 500]);
    assert_eq!(new[8..16], outer[8..16]);
    assert_eq!([read(&new, "planet.carc/planet.kcl"), read(&new, "after")], [&[9; 500][..], b"kept"]);
    assert_eq!(replaced(&outer, "planet.carc/planet.kcl", b"old"), outer);
    assert!(replaced(&inner, "planet.kcl", b"new").starts_with(b"LZ77\x10"));

    outer[3] = b'1';
    assert_eq!(replaced(&outer, "planet.carc/planet.kcl", &[9; 500]), [b"Yaz1", &new[4..]].concat());
}

#[test]
fn padding_does_not_pile_up_and_a_trailer_is_kept() {
    let bare = pack::u8_archive(".", &[("a", &[1; 40]), ("b", b"next")]);
    let first = replaced(&[&bare[..], b"made by a tool"].concat(), "a", &[2; 40]);
    let last = (1..200).chain([40]).fold(first.clone(), |archive, size| replaced(&archive, "a", &vec![2; size]));
    assert_eq!(last, first);
    assert!(replaced(&last, "b", &[3; 99]).ends_with(b"made by a tool"));
}

#[test]
fn what_cannot_be_written_is_refused() {
    let refusal =
        |archive: &[u8], contents: &[u8]| replace(archive, &unpack(archive, "", "a").unwrap().location, contents);
    let lz10 = pack::lz10(&pack::narc("map", &[("a", b"old")]));
    assert_eq!(refusal(&lz10, &vec![0; 16 << 20]), Err(ArchiveError::TooLargeForLz10));

    // The file's data is its own entry.
    let mut archive = pack::u8_archive(".", &[("a", b"12345678")]);
    archive[0x3C..0x40].copy_from_slice(&0x3Cu32.to_be_bytes());
    assert_eq!(refusal(&archive, b"new"), Err(ArchiveError::NotRepacked));
}
