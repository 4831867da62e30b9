//! Every fault of a KCL, and the byte that its error names.

use kcol_format::kcl::KclFault;
use kcol_format::{Dialect, Kcl};

use crate::made;

/// Where things are in the small Wii file.
const PRISMS: usize = 0x3C + 8 * 12;
const OCTREE: usize = PRISMS + 3 * 16;
const BLOCK: usize = OCTREE + 2 * 4;
const LISTS: usize = BLOCK + 8 * 4;

fn patched(mut bytes: Vec<u8>, patches: &[(usize, u32)]) -> Vec<u8> {
    for &(at, word) in patches {
        bytes[at..at + 4].copy_from_slice(&word.to_be_bytes());
    }
    bytes
}

#[track_caller]
fn assert_fault(bytes: &[u8], offset: usize, text: &str) {
    let message = Kcl::read(bytes, None).unwrap_err().to_string();
    assert!(message.starts_with(&format!("byte {offset:#x}: ")) && message.contains(text), "{message}");
}

#[test]
fn a_bad_field_is_named_with_its_byte() {
    let cases = [
        (0x00, 0x1234_5678, "not the start of a KCL"),
        (0x04, 0x10, "the normals would be at 0x10"),
        (0x04, 0xFFFF_FFFF, "but the data ends at"),
        (0x08, 0x20, "the prisms would be at 0x30"),
        (0x0C, 0x1_0000, "the octree would be at 0x10000"),
        (0x10, f32::NAN.to_bits(), "the thickness is NaN"),
        (0x14, f32::INFINITY.to_bits(), "origin is inf"),
        (0x24, 0xFFFF_FF0F, "not that of a power of two"),
        (0x20, 0x8000_0000, "2^25 root cubes"),
        (0x2C, 32, "shift 32"),
        (0x38, (-1f32).to_bits(), "sphere radius is -1"),
        (PRISMS + 16 + 4, 3 << 16, "prism 1 uses position 3, but there are only 3"),
        (PRISMS + 12, 9001 << 16, "prism 0 uses normal 9001, but there are only 5"),
        (OCTREE, 0, "loops"),
        (BLOCK + 4, 0, "loops"),
        (OCTREE, 0x7FFF_FFF0, "this key's block"),
        (OCTREE + 4, 0xFFFF_FFF0, "this key's list"),
        (OCTREE + 4, 0x8000_0029, "odd offset"),
        (LISTS, 4 << 16, "a list names prism 3, but there are only 3"),
    ];
    for (at, word, text) in cases {
        assert_fault(&patched(made::bytes(Dialect::Wii), &[(at, word)]), at, text);
    }
}

#[test]
fn a_bad_table_of_models_is_named_with_its_byte() {
    let table = 0x38 + 16 * 4;
    let cases = [
        (0x08, 0x10, "table of models would be at 0x10"),
        (0x0C, 0, "no models"),
        (0x0C, 0x4000_0000, "the end of the table"),
        (table, 0, "a model would be at 0x0"),
        (table + 4, 0x10_0000, "but the data ends at"),
    ];
    for (at, word, text) in cases {
        assert_fault(&patched(made::bytes(Dialect::WiiU), &[(at, word)]), at, text);
    }
    let same_model_twice = patched(made::bytes(Dialect::WiiU), &[(table + 4, table as u32 + 8)]);
    assert_fault(&same_model_twice, table + 8, "ends inside a header");
}

#[test]
fn a_file_cut_anywhere_is_refused() {
    assert_fault(&[], 0, "empty");
    assert_fault(&made::bytes(Dialect::Wii)[..0x20], 0x20, "ends inside a header");
    assert_fault(&patched(made::bytes(Dialect::Wii), &[(LISTS + 8, 0x0001_0002)]), LISTS + 8, "has no end");
    for &dialect in Dialect::ALL {
        let bytes = made::bytes(dialect);
        assert!((0..bytes.len()).all(|length| Kcl::read(&bytes[..length], None).is_err()), "{dialect}");
    }
}

#[test]
fn a_root_grid_of_a_billion_cells_is_refused_before_it_is_made() {
    let masks = [0x20, 0x24, 0x28].map(|at| (at, u32::MAX << 16));
    assert_fault(&patched(made::bytes(Dialect::Wii), &masks), 0x20, "2^30 root cubes");
    assert_fault(&patched(made::bytes(Dialect::Wii), &[(0x24, u32::MAX << 7), (0x30, 20)]), 0x30, "shift 20");
}

#[test]
fn an_octree_may_not_go_below_one_unit() {
    let chain = made::with_octree(Dialect::Wii, made::shared_chain(4)).write().unwrap();
    let smaller = [(0x20, !7), (0x24, !7), (0x28, !7), (0x2C, 3)];
    assert_fault(&patched(chain.clone(), &smaller), OCTREE + 4 + 2 * 32, "descends too far");
    // The first key skips a level, so the shared blocks are valid when first met and too deep only from the second.
    let shortcut = patched(patched(chain, &smaller), &[(OCTREE + 4, 2 * 32)]);
    assert_fault(&shortcut, OCTREE + 4 + 32, "descends too far");
}

#[test]
fn overlapping_blocks_cannot_multiply_the_nodes() {
    let mut bytes = made::with_octree(Dialect::Wii, made::shared_chain(31)).write().unwrap();
    bytes.truncate(OCTREE);
    bytes.extend(4u32.to_be_bytes().repeat(40));
    assert_eq!(Kcl::read(&bytes, None).unwrap_err().fault, KclFault::OverlappingBlocks);
}

#[test]
fn tails_of_one_long_list_are_read_once_and_limited() {
    let file = |roots_log2: u32| {
        let roots = 1 << roots_log2;
        let mut bytes = patched(made::bytes(Dialect::Wii), &[(0x20, u32::MAX << (6 + roots_log2))]);
        bytes.truncate(OCTREE);
        bytes.extend((0..roots).flat_map(|root: u32| (0x8000_0000 + roots * 4 + root * 2 - 2).to_be_bytes()));
        bytes.extend([0, 1].repeat(roots as usize));
        bytes.extend([0, 0]);
        bytes
    };
    assert_eq!(Kcl::read(&file(14), None).unwrap().models[0].octree.entries.len(), 1 << 14);
    assert_fault(&file(15), OCTREE, "268435456 list entries");
}

#[test]
fn more_prisms_than_a_list_can_name_are_refused() {
    let mut bytes = patched(made::bytes(Dialect::Wii), &[(0x0C, (PRISMS + 65_536 * 16) as u32)]);
    bytes.splice(PRISMS..OCTREE, vec![0; 65_536 * 16]);
    assert_fault(&bytes, PRISMS + 65_535 * 16, "65536 prisms");
}
