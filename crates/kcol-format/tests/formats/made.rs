//! Small KCLs for the tests.

use fastrand::Rng;
use kcol_core::Vec3;
use kcol_format::{Dialect, Grid, Kcl, Layout, Model, Octree, OctreeNode, Partition, PartitionCell, PrismRecord};

/// Three prisms under two roots, one of them a branch. Every dialect holds its numbers exactly.
pub fn model(dialect: Dialect) -> Model {
    let layout = Layout::of(dialect);
    let prism =
        |position| PrismRecord { height: 8.5, position, normal: 0, edge_normals: [1, 2, 3], attribute: position + 10 };
    let mut nodes = vec![OctreeNode::Branch { first: 2 }, OctreeNode::Leaf { start: 0, len: 3 }];
    nodes.extend([OctreeNode::Leaf { start: 1, len: 2 }, OctreeNode::Leaf { start: 0, len: 1 }]);
    nodes.extend([OctreeNode::EMPTY; 6]);
    let grid = Grid { origin: Vec3::splat(-16.0), size_log2: [7, 6, 6], root_log2: 6 };
    Model {
        thickness: layout.usual_thickness,
        sphere_radius: layout.usual_radius,
        positions: vec![Vec3::ZERO, Vec3::new(20.0, -1.5, 0.0), Vec3::new(60.25, 0.0, 0.0)],
        // An odd count, which fixed point has to pad.
        normals: vec![Vec3::Y, Vec3::NEG_Z, Vec3::NEG_X, Vec3::new(0.75, 0.0, 0.625), Vec3::X],
        prisms: vec![prism(0), prism(1), prism(2)],
        octree: Octree { grid, nodes, entries: vec![0, 1, 2] },
    }
}

/// A file of [`model`], twice over in version 2.
pub fn kcl(dialect: Dialect) -> Kcl {
    let model = model(dialect);
    if !Layout::of(dialect).version_2 {
        return Kcl { dialect, models: vec![model], partition: None };
    }
    let mut partition = Partition::whole(model.octree.grid.bounds_of(model.octree.grid.root_cube(0)));
    partition.cells[3] = PartitionCell::Split { first: 8 };
    partition.cells.extend([PartitionCell::Model(1), PartitionCell::Empty].repeat(4));
    Kcl { dialect, models: vec![model.clone(), model], partition: Some(partition) }
}

pub fn bytes(dialect: Dialect) -> Vec<u8> {
    kcl(dialect).write().unwrap()
}

/// [`kcl`] with another octree.
pub fn with_octree(dialect: Dialect, octree: Octree) -> Kcl {
    let mut kcl = kcl(dialect);
    kcl.models[0].octree = octree;
    kcl
}

/// An octree over three prisms, with shared blocks and overlapping lists.
pub fn random_octree(rng: &mut Rng) -> Octree {
    let root_log2 = rng.u32(0..=3);
    let grid = Grid { origin: Vec3::splat(-4.5), size_log2: [(); 3].map(|()| root_log2 + rng.u32(0..2)), root_log2 };
    let entries: Vec<u16> = (0..12).map(|_| rng.u16(0..3)).collect();
    // Each level has two blocks, and a branch may lead to any on a deeper level.
    let block_count = 2 * root_log2;
    let mut node = |first_block: u32| {
        if first_block < block_count && rng.bool() {
            return OctreeNode::Branch { first: grid.root_count() as u32 + 8 * rng.u32(first_block..block_count) };
        }
        let start = rng.u32(0..=12);
        OctreeNode::Leaf { start, len: rng.u32(0..=12 - start) }
    };
    let mut nodes: Vec<OctreeNode> = (0..grid.root_count()).map(|_| node(0)).collect();
    nodes.extend((0..8 * block_count).map(|index| node(index / 16 * 2 + 2)));
    Octree { grid, nodes, entries }
}

/// A chain of `levels` blocks whose keys all lead to the next: 8 to the power of `levels` leaves.
pub fn shared_chain(levels: u32) -> Octree {
    let mut nodes = vec![OctreeNode::Branch { first: 1 }];
    nodes.extend((1..levels).flat_map(|level| [OctreeNode::Branch { first: 1 + 8 * level }; 8]));
    nodes.extend([OctreeNode::Leaf { start: 0, len: 1 }; 8]);
    Octree { grid: Grid { origin: Vec3::ZERO, size_log2: [levels; 3], root_log2: levels }, nodes, entries: vec![2] }
}
