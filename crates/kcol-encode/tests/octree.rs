//! The builder and the partition, against testing every prism in every cube.

use kcol_core::{Prism, UVec3, Vec3};
use kcol_encode::octree::{
    Aabb64, ContactVolume, MODEL_PRISMS, Margins, build, partition, validate_octree, validate_partition,
};
use kcol_format::{Cube, Grid, OctreeNode, PartitionCell};
use proptest::prelude::*;

const WII: Margins = Margins { thickness: 300.0, radius: 250.0 };

fn soup(seed: u64, count: usize, extent: f32, size: f32) -> Vec<Prism> {
    let mut rng = fastrand::Rng::with_seed(seed);
    let mut point = |scale: f32| (Vec3::new(rng.f32(), rng.f32(), rng.f32()) - 0.5) * scale;
    let mut triangle = || {
        let center = point(extent);
        [0; 3].map(|_| center + point(size))
    };
    (0..count).map(|_| Prism::from_triangle(triangle(), 0).unwrap()).collect()
}

fn volumes(prisms: &[Prism], margins: Margins) -> Vec<ContactVolume> {
    prisms.iter().map(|prism| ContactVolume::new(prism, margins).unwrap()).collect()
}

fn touching(volumes: &[ContactVolume], grid: &Grid, cube: Cube) -> Vec<u32> {
    let region = Aabb64::of_cube(grid, cube);
    (0..).zip(volumes).filter(|(_, volume)| volume.touches(&region)).map(|(index, _)| index).collect()
}

proptest! {
    #![proptest_config(kcol_testkit::seeded(24))]

    #[test]
    fn each_leaf_lists_exactly_the_prisms_that_can_be_touched_from_it(
        seed: u64,
        count in 1..120usize,
        leaf_size in 1..40usize,
        radius in prop_oneof![Just(0.0f32), Just(250.0)],
    ) {
        let prisms = soup(seed, count, 6000.0, 1500.0);
        let margins = Margins { radius, ..WII };
        let octree = build(&prisms, margins, leaf_size).unwrap();
        prop_assert_eq!(validate_octree(&octree, count), Ok(()));
        let volumes = volumes(&prisms, margins);
        octree.for_each_leaf(|cube, list| {
            let listed: Vec<u32> = list.iter().map(|&entry| entry.into()).collect();
            assert_eq!(listed, touching(&volumes, &octree.grid, cube));
        });
    }
}

#[test]
fn a_cube_takes_in_every_point_that_the_look_up_places_in_it() {
    let grid = Grid { origin: Vec3::splat(-9_999_999.0), size_log2: [25; 3], root_log2: 25 };
    let origin_and_fine_steps = (0..4000).map(|step| step as f32 * 0.01).chain([grid.origin.x]);
    for point in origin_and_fine_steps.map(Vec3::splat) {
        let region = Aabb64::of_cube(&grid, Cube { min: grid.cell_of(point).unwrap(), size_log2: 0 });
        assert!((region.min().x..=region.max().x).contains(&point.x.into()), "{point} is outside {region:?}");
    }
}

#[test]
fn each_cell_of_a_partition_has_every_prism_that_can_be_touched_from_it() {
    let margins = Margins { thickness: 30.0, radius: 25.0 };
    let mut prisms = soup(1, 40_000, 2000.0, 60.0);
    prisms.extend(soup(2, 100, 12_000.0, 3000.0));
    let (cells, models) = partition(&prisms, margins).unwrap();
    assert_eq!(validate_partition(&cells, &models), Ok(()));
    let volumes = volumes(&prisms, margins);
    let size_log2 = cells.size_log2[0];
    let grid = Grid { origin: cells.bounds.min, size_log2: cells.size_log2, root_log2: size_log2 };

    let mut blocks = vec![(Cube { min: UVec3::ZERO, size_log2 }, 0)];
    while let Some((parent, first)) = blocks.pop() {
        for (cube, cell) in (0..8).map(|octant| (parent.child(octant), cells.cells[(first + octant) as usize])) {
            match cell {
                PartitionCell::Split { first } => blocks.push((cube, first)),
                PartitionCell::Empty => assert!(touching(&volumes, &grid, cube).is_empty()),
                PartitionCell::Model(model) => assert_eq!(touching(&volumes, &grid, cube), models[model as usize]),
            }
        }
    }
    assert!(cells.cells.len() > 8 && models.iter().all(|model| model.len() <= MODEL_PRISMS));
}

#[test]
fn the_validators_reject_what_the_builders_never_make() {
    let prisms = soup(5, 100, 6000.0, 1500.0);
    let octree = build(&prisms, WII, 4).unwrap();
    let mut unsorted = octree.clone();
    unsorted.entries.reverse();
    assert!(validate_octree(&unsorted, 100).unwrap_err().contains("ascending"));
    let mut orphaned = octree.clone();
    *orphaned.nodes.iter_mut().find(|node| matches!(node, OctreeNode::Branch { .. })).unwrap() = OctreeNode::EMPTY;
    assert!(validate_octree(&orphaned, 100).unwrap_err().contains("breadth first"));

    let (mut cells, models) = partition(&prisms, WII).unwrap();
    assert_eq!(validate_partition(&cells, &models), Ok(()));
    for cell in [PartitionCell::Model(1), PartitionCell::Split { first: 0 }] {
        cells.cells[3] = cell;
        assert!(validate_partition(&cells, &models).unwrap_err().contains("cell 3"));
    }
}

#[test]
fn what_no_octree_can_hold_is_an_error() {
    let heap = soup(3, MODEL_PRISMS + 1, 10.0, 10.0);
    let too_dense = partition(&heap, WII).unwrap_err().to_string();
    assert!(too_dense.starts_with(&format!("{} triangles are within reach", heap.len())), "{too_dense}");
    assert!(build(&soup(4, 10, 1e10, 1e8), WII, 40).unwrap_err().to_string().contains("a grid can span only"));
}
