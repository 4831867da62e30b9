//! Seeded damage to valid files. No parser may panic, hang or break its promises.

use fastrand::Rng;
use kcol_format::Dialect;

use crate::{made, promises, table};

const ROUNDS: usize = 5000;

fn mutate(rng: &mut Rng, bytes: &mut Vec<u8>) {
    const WORDS: [u32; 7] = [0, 1, 4, 0xFFFF, 0x7FFF_FFFF, 0x8000_0000, u32::MAX];
    let at = rng.usize(..bytes.len());
    let span = at..rng.usize(at..bytes.len().min(at + 24));
    match rng.u8(..7) {
        0 => bytes[at] ^= 1 << rng.u8(..8),
        1 => bytes[at] = bytes[rng.usize(..bytes.len())],
        2 => bytes[at] = bytes[at].wrapping_add_signed(rng.i8(-4..=4)),
        3 => bytes[at / 4 * 4..]
            .iter_mut()
            .zip(WORDS[rng.usize(..WORDS.len())].to_be_bytes())
            .for_each(|(old, new)| *old = new),
        4 => drop(bytes.drain(span)),
        5 => drop(bytes.splice(at..at, bytes[span].to_vec())),
        _ => bytes.truncate(at + 1),
    }
}

fn survives(seeds: &[impl AsRef<[u8]>], promise: fn(&[u8]) -> bool) {
    assert!(seeds.iter().all(|seed| promise(seed.as_ref())));
    let mut rng = Rng::with_seed(8);
    let accepted = seeds.iter().cycle().take(ROUNDS).filter(|seed| {
        let mut bytes = seed.as_ref().to_vec();
        (0..rng.u8(1..=3)).for_each(|_| mutate(&mut rng, &mut bytes));
        promise(&bytes)
    });
    // Damage that was always refused, or never noticed, would be testing little.
    let accepted = accepted.count();
    assert!((ROUNDS / 50..ROUNDS * 49 / 50).contains(&accepted), "{accepted} of {ROUNDS} were accepted");
}

#[test]
fn kcl() {
    survives(&Dialect::ALL.iter().map(|&dialect| made::bytes(dialect)).collect::<Vec<_>>(), promises::kcl);
}

#[test]
fn archives() {
    let kcl = made::bytes(Dialect::Wii);
    let mut seeds = crate::archives::in_every_archive(&[("a.kcl", &kcl[..0x70]), ("a.kmp", b"RKMD"), ("b.kcl", b"")]);
    seeds.push(kcol_testkit::pack::rarc(&[("inner.szs", &seeds[6])]));
    survives(&seeds, promises::archive);
}

#[test]
fn tables() {
    survives(&[table::BCSV, table::LITTLE_BYML, table::BIG_BYML], promises::table);
}

#[test]
fn obj() {
    survives(&[crate::obj::SAMPLE], promises::obj);
}

#[test]
fn flags() {
    survives(&[crate::flags::SAMPLE], promises::flags);
}

#[test]
fn kmp() {
    let [old, oldest] = crate::kmp::old_files();
    survives(&[crate::kmp::with_groups(&[[0, 2, 1], [2, 3, 0]]), crate::kmp::full(), old, oldest], promises::kmp);
}

#[test]
#[cfg(feature = "gltf")]
fn gltf() {
    survives(&[crate::gltf::glb()], promises::gltf);
}
