//! Makes archives from nothing, which kcol itself never does.

use kcol_format::archive::Scheme;

/// Files to pack: each one's name and contents.
pub type Files<'a> = &'a [(&'a str, &'a [u8])];

fn big(words: impl IntoIterator<Item = usize>) -> impl Iterator<Item = u8> {
    words.into_iter().flat_map(|word| (word as u32).to_be_bytes())
}

fn little(words: impl IntoIterator<Item = usize>) -> impl Iterator<Item = u8> {
    words.into_iter().flat_map(|word| (word as u32).to_le_bytes())
}

/// Appends `bytes` to `pool`, padded to a multiple of 4, and returns where they start.
fn append(pool: &mut Vec<u8>, bytes: &[u8]) -> usize {
    let start = pool.len();
    pool.extend(bytes);
    pool.resize(pool.len().next_multiple_of(4), 0);
    start
}

fn append_name(pool: &mut Vec<u8>, name: &str) -> usize {
    append(pool, &[name.as_bytes(), b"\0"].concat())
}

/// `data` under Yaz0.
pub fn yaz0(data: &[u8]) -> Vec<u8> {
    Scheme::Yaz0.compress(data)
}

/// `data` under LZ10.
pub fn lz10(data: &[u8]) -> Vec<u8> {
    Scheme::Lz10.compress(data)
}

/// A U8 archive with `files` in `folder`.
pub fn u8_archive(folder: &str, files: Files<'_>) -> Vec<u8> {
    let count = files.len() + 2;
    let mut names = vec![0; 4];
    let mut nodes = vec![1 << 24, 0, count, 1 << 24 | append_name(&mut names, folder), 0, count];
    let name_offsets: Vec<usize> = files.iter().map(|(name, _)| append_name(&mut names, name)).collect();
    let (data_at, mut data) = (0x20 + count * 12 + names.len(), Vec::new());
    for (name, (_, contents)) in name_offsets.into_iter().zip(files) {
        nodes.extend([name, data_at + append(&mut data, contents), contents.len()]);
    }
    big([0x55AA_382D, 0x20, data_at - 0x20, data_at, 0, 0, 0, 0]).chain(big(nodes)).chain(names).chain(data).collect()
}

/// A RARC archive.
pub fn rarc(files: Files<'_>) -> Vec<u8> {
    let (mut names, mut data) = (Vec::new(), Vec::new());
    let mut entries = vec![0, 0x02 << 24 | append_name(&mut names, "."), 0, 0x10, 0];
    for (name, contents) in files {
        entries.extend([0, 0x11 << 24 | append_name(&mut names, name), append(&mut data, contents), contents.len(), 0]);
    }
    let names_at = 0x20 + entries.len() * 4;
    let data_at = names_at + names.len();
    let sizes = [0x20 + data_at + data.len(), 0x20, data_at, data.len(), data.len(), 0, 0];
    let header = sizes.into_iter().chain([0, 0, files.len() + 1, 0x20, 0, names_at, 0, 0]);
    b"RARC".iter().copied().chain(big(header)).chain(big(entries)).chain(names).chain(data).collect()
}

/// A SARC archive. Without `named` it keeps only hashes, as Mario Kart 7's do.
pub fn sarc(files: Files<'_>, named: bool, big_endian: bool) -> Vec<u8> {
    let (mut names, mut data, mut nodes) = (Vec::new(), Vec::new(), Vec::new());
    for (name, contents) in files {
        let hash = name.bytes().fold(0u32, |hash, byte| hash.wrapping_mul(101).wrapping_add(byte.into()));
        let name_word = if named { (1 << 24) | (append_name(&mut names, name) / 4) } else { 0 };
        let start = append(&mut data, contents);
        nodes.extend([hash as usize, name_word, start, start + contents.len()]);
    }
    let words = |words: &[usize]| -> Vec<u8> {
        if big_endian { big(words.to_vec()).collect() } else { little(words.to_vec()).collect() }
    };
    let halves = |first: usize, second: usize| if big_endian { first << 16 | second } else { second << 16 | first };
    let data_at = 0x28 + nodes.len() * 4 + names.len();
    let header = words(&[halves(0x14, 0xFEFF), data_at + data.len(), data_at, 0]);
    let table = words(&[&[halves(0x0C, files.len()), 101], &nodes[..]].concat());
    [b"SARC", &header[..], b"SFAT", &table, b"SFNT\0\0\0\0", &names, &data].concat()
}

/// A NARC archive with `files` in `folder`.
pub fn narc(folder: &str, files: Files<'_>) -> Vec<u8> {
    let root = [&[0x80 | folder.len() as u8], folder.as_bytes(), &[0x01, 0xF0, 0]].concat();
    let mut names: Vec<u8> = little([16, 2 << 16, 16 + root.len(), 0xF000 << 16]).chain(root).collect();
    let (mut spans, mut data) = (vec![files.len()], Vec::new());
    for (name, contents) in files {
        names.extend([&[name.len() as u8], name.as_bytes()].concat());
        let start = append(&mut data, contents);
        spans.extend([start, start + contents.len()]);
    }
    append(&mut names, &[0]);
    let chunk = |tag: &[u8], body: Vec<u8>| tag.iter().copied().chain(little([body.len() + 8])).chain(body).collect();
    let chunks: [Vec<u8>; 3] = [chunk(b"BTAF", little(spans).collect()), chunk(b"BTNF", names), chunk(b"GMIF", data)];
    let body = chunks.concat();
    b"NARC".iter().copied().chain(little([0x0100_FFFE, 0x10 + body.len(), 0x0003_0010])).chain(body).collect()
}
