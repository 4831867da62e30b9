//! KCLs whose sections are not packed end to end, and the compression around them.

use kcol_format::{Dialect, Kcl, Layout, archive};
use kcol_testkit::pack;

use crate::{assert_says, made};

/// A version 1 file with its four sections in `order`, and `gap` before each.
fn rearranged(dialect: Dialect, order: [usize; 4], gap: &[u8]) -> Vec<u8> {
    let bytes = made::bytes(dialect);
    let swap = |word: u32| if Layout::of(dialect).big_endian { word.swap_bytes() } else { word };
    let bias = [0, 0, 16, 0];
    let start = |section: usize| match section {
        4 => bytes.len(),
        _ => swap(u32::from_le_bytes(bytes.as_chunks().0[section])) as usize + bias[section],
    };
    let mut file = bytes[..start(0)].to_vec();
    for section in order {
        file.extend(gap);
        let offset = swap((file.len() - bias[section]) as u32);
        file[section * 4..][..4].copy_from_slice(&offset.to_le_bytes());
        file.extend(&bytes[start(section)..start(section + 1)]);
    }
    file
}

#[test]
fn sections_are_found_by_their_offsets() {
    for &dialect in Dialect::ALL.iter().filter(|&&dialect| !Layout::of(dialect).version_2) {
        let plain = Kcl::read(&made::bytes(dialect), None).unwrap();
        for gap in [&b"Utils\x01\x13\x06"[..], &[0; 64], &[0xFF; 212]] {
            for order in [[0, 1, 2, 3], [2, 1, 0, 3], [3, 0, 2, 1]] {
                let file = rearranged(dialect, order, gap);
                let archive = pack::yaz0(&pack::u8_archive(".", &[("course.kcl", &file)]));
                assert_eq!(archive::unpack(&archive, "", "").unwrap().file.data, file);
                let kcl = Kcl::read(&file, None).unwrap();
                assert_eq!((kcl.dialect, &kcl.models[0].octree), (dialect, &plain.models[0].octree));
                assert!(kcl.prisms().eq(plain.prisms()), "{dialect}, {order:?}, {gap:?}");
            }
        }
    }
}

#[test]
fn a_radius_of_zero_is_told_from_padding_by_what_follows_it() {
    for (gap, asked) in [(&b"Utils\x01\x13\x06"[..], None), (&[0; 8], Some(Dialect::Wii))] {
        let mut file = rearranged(Dialect::Wii, [0, 1, 2, 3], gap);
        file[0x38..0x3C].fill(0);
        let kcl = Kcl::read(&file, asked).unwrap();
        assert_eq!((kcl.dialect, kcl.models[0].sphere_radius), (Dialect::Wii, Some(0.0)));
    }
}

#[test]
fn yaz1_is_read_and_other_compression_is_refused_by_name() {
    let kcl = made::bytes(Dialect::Wii);
    let yaz1 = [b"Yaz1", &pack::yaz0(&kcl)[4..]].concat();
    assert_eq!(archive::unpack(&yaz1, "", "").unwrap().file.data, kcl);

    let cases: [(&[u8], _, _); 4] = [
        (b"WBZa", "WBZ", "wszst compress --szs"),
        (b"WLZa", "WLZ", "wszst compress --szs"),
        (b"Yaz0\0\0\x01\0\0\0\0\0\0\0\0\0BZh1", "bzip2", "wszst compress --szs"),
        (b"\x28\xB5\x2F\xFD", "zstd", "zstd -d"),
    ];
    for (bytes, format, cure) in cases {
        assert!(archive::is_packed(bytes));
        assert_says(archive::unpack(bytes, "", ""), &[format, cure]);
        assert_says(archive::unpack(&pack::u8_archive(".", &[("inner", bytes)]), "", ""), &[format, cure]);
    }
}
