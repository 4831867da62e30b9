//! Reading and writing valid KCLs.

use fastrand::Rng;
use kcol_core::Vec3;
use kcol_format::{Cube, Dialect, Kcl, Layout, Octree, OctreeNode, PrismRecord};
use proptest::prelude::*;

use crate::{assert_says, made};

fn leaves(octree: &Octree) -> Vec<(Cube, Vec<u16>)> {
    let mut leaves = Vec::new();
    octree.for_each_leaf(|cube, list| leaves.push((cube, list.to_vec())));
    leaves
}

/// Equal in everything but the order of nodes and entries.
#[track_caller]
fn assert_same(a: &Kcl, b: &Kcl) {
    assert_eq!((a.dialect, a.models.len(), &a.partition), (b.dialect, b.models.len(), &b.partition));
    assert!(a.prisms().eq(b.prisms()));
    for (a, b) in a.models.iter().zip(&b.models) {
        assert_eq!((a.thickness, a.sphere_radius, a.octree.grid), (b.thickness, b.sphere_radius, b.octree.grid));
        assert!(leaves(&a.octree) == leaves(&b.octree));
    }
}

proptest! {
    #![proptest_config(kcol_testkit::seeded(64))]

    #[test]
    fn every_dialect_reads_back_what_was_written(seed: u64) {
        for &dialect in Dialect::ALL {
            let kcl = made::with_octree(dialect, made::random_octree(&mut Rng::with_seed(seed)));
            assert_same(&Kcl::read(&kcl.write().unwrap(), None).unwrap(), &kcl);
        }
    }
}

#[test]
fn real_files_survive_writing_and_do_not_grow() {
    let Some(samples) = kcol_testkit::samples() else { return };
    let table = std::fs::read_to_string(samples.join("courses/expected.tsv")).unwrap();
    for name in table.lines().filter_map(|row| row.split('\t').next()).filter(|name| name.ends_with(".kcl")) {
        let original = std::fs::read(samples.join("courses").join(name)).unwrap();
        let kcl = Kcl::read(&original, None).unwrap();
        let written = kcl.write().unwrap();
        assert_same(&Kcl::read(&written, None).unwrap(), &kcl);
        assert!(written.len() <= original.len(), "{name} grew to {}", written.len());
    }
}

#[test]
fn each_dialect_starts_with_its_own_bytes() {
    let starts: [(&str, &[u8]); 8] = [
        ("wii", b"\0\0\0\x3C"),
        ("gc", b"\0\0\0\x38"),
        ("3ds", b"\x3C\0\0\0"),
        ("ds", b"\x3C\0\0\0"),
        ("gc-le", b"\x38\0\0\0"),
        ("sm64ds", b"\x38\0\0\0"),
        ("switch", b"\x02\x02\0\0\x38\0\0\0"),
        ("wiiu", b"\x02\x02\0\0\0\0\0\x38"),
    ];
    for (name, start) in starts {
        assert!(made::bytes(name.parse().unwrap()).starts_with(start), "{name}");
    }
    assert_says("n64".parse::<Dialect>(), &["`n64`", "wii, gc, 3ds"]);
}

#[test]
fn a_wii_file_counts_its_prisms_from_one() {
    let bytes = made::bytes(Dialect::Wii);
    let word = |at: usize| u32::from_be_bytes(bytes[at..at + 4].try_into().unwrap()) as usize;
    assert_eq!(bytes[word(8) + 16..][..4], 8.5f32.to_be_bytes());
    // The list of prisms 1 and 2 is the tail of the first, and the empty leaves use its end.
    assert_eq!(bytes[word(12) + 10 * 4..], [0, 1, 0, 2, 0, 3, 0, 0, 0, 1, 0, 0]);
    let attributes: Vec<u16> = Kcl::read(&bytes, None).unwrap().prisms().map(|prism| prism.attribute).collect();
    assert_eq!(attributes, [10, 11, 12]);
}

#[test]
fn a_single_root_may_store_any_shifts() {
    let mut bytes = made::with_octree(Dialect::Gc, made::shared_chain(2)).write().unwrap();
    bytes[0x30..0x38].fill(0xFF);
    assert_eq!(Kcl::read(&bytes, None).unwrap().models[0].octree.leaf_at(Vec3::ONE), [2]);
}

#[test]
fn normals_settle_the_dialect_where_the_thickness_cannot() {
    for dialect in [Dialect::Ds, Dialect::ThreeDs, Dialect::Sm64ds, Dialect::GcLe] {
        let mut bytes = made::bytes(dialect);
        bytes[0x10..0x14].fill(0);
        assert_eq!(Kcl::read(&bytes, None).unwrap().dialect, dialect);

        let normals = usize::from(bytes[4]);
        bytes[normals..normals + 12].fill(0);
        assert_says(Kcl::read(&bytes, None), &["byte 0x10", dialect.name(), "--dialect"]);
        assert_eq!(Kcl::read(&bytes, Some(dialect)).unwrap().prisms().last().unwrap().height, 8.5);
    }
    assert_says(Kcl::read(&made::bytes(Dialect::Wii), Some(Dialect::Ds)), &["in the wii dialect, not ds"]);
}

#[test]
fn fixed_point_refuses_what_it_cannot_hold() {
    let write = |dialect, change: fn(&mut kcol_format::Model)| {
        let mut kcl = made::kcl(dialect);
        change(&mut kcl.models[0]);
        kcl.write()
    };
    assert!(write(Dialect::Ds, |model| model.positions[0].x = -524_288.0).is_ok());
    assert_says(write(Dialect::Ds, |model| model.positions[0].x = 524_288.0), &["a position is 524288", "scale"]);
    assert_says(write(Dialect::Ds, |model| model.normals[0].x = f32::NAN), &["a normal is NaN"]);
    assert_says(write(Dialect::Sm64ds, |model| model.prisms[0].height = 32_768.0), &["height is 32768"]);
    assert_says(write(Dialect::Sm64ds, |model| model.thickness = 300.0), &["read as gc-le"]);
    assert_says(write(Dialect::Ds, |model| model.thickness = 0.0), &["read as 3ds"]);
    assert_says(write(Dialect::ThreeDs, |model| model.thickness = 1e-40), &["read as ds"]);
    assert_eq!(Layout::of(Dialect::Sm64ds).position.round(1.01), Some(1.015625));
}

#[test]
fn the_writer_refuses_what_indices_cannot_name() {
    let mut kcl = made::kcl(Dialect::Wii);
    let prism = kcl.models[0].prisms[0];
    kcl.models[0].prisms = vec![prism; 65_535];
    kcl.models[0].octree.entries[2] = 65_534;
    assert_same(&Kcl::read(&kcl.write().unwrap(), None).unwrap(), &kcl);
    kcl.models[0].prisms.push(prism);
    assert_says(kcl.write(), &["65536 prisms", "only 65535"]);

    kcl = made::kcl(Dialect::Wii);
    kcl.models[0].prisms[0] = PrismRecord { normal: 5, ..prism };
    assert_says(kcl.write(), &["normal 5"]);
    assert_says(Kcl { dialect: Dialect::Wii, ..made::kcl(Dialect::Switch) }.write(), &["2 models"]);

    kcl = made::kcl(Dialect::Wii);
    kcl.models[0].octree.nodes[9] = OctreeNode::Branch { first: 2 };
    assert_says(kcl.write(), &["loops"]);
}

#[test]
fn removing_prisms_renumbers_the_lists() {
    let mut model = made::model(Dialect::Wii);
    model.retain_prisms(|prism| prism.attribute != 11);
    assert_eq!(model.prisms.iter().map(|prism| prism.attribute).collect::<Vec<_>>(), [10, 12]);
    let lists = [Vec3::ZERO, Vec3::X * 20.0, Vec3::X * 60.0].map(|point| model.octree.leaf_at(point));
    assert_eq!(lists, [&[1][..], &[0], &[0, 1]]);
}
