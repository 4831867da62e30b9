//! The grid against the planes that it stands for.

use fastrand::Rng;
use fearless_simd::{Level, SimdFrom, dispatch, f32x8};
use kcol_core::{Aabb, Plane, Prism, Vec3};
use kcol_format::{Grid, Octree, OctreeNode};

use crate::{PlaneGrid, PlaneMargins};

const MARGINS: PlaneMargins = PlaneMargins { front: 250.0, behind: 550.0 };

fn jitter(rng: &mut Rng) -> Vec3 {
    Vec3::new(rng.f32(), rng.f32(), rng.f32()) * 2.0 - 1.0
}

/// Triangles of every size and direction, most of them crowded towards the middle.
fn triangles(rng: &mut Rng, count: usize) -> Vec<Prism> {
    let triangle = |_| {
        let center = jitter(rng) * 7000.0 * rng.f32().powi(2);
        let size = 30.0 * 100f32.powf(rng.f32());
        Prism::from_triangle([0; 3].map(|_| center + jitter(rng) * size), 0)
    };
    (0..count).filter_map(triangle).collect()
}

fn is_within(planes: &[Plane; 4], center: Vec3, margins: PlaneMargins) -> bool {
    let distances = planes.map(|plane| plane.normal.dot(center.as_dvec3() - plane.point) - plane.offset);
    distances.iter().all(|&distance| distance <= margins.front.into()) && -distances[0] <= margins.behind.into()
}

fn survivors(grid: &PlaneGrid, center: Vec3, margins: PlaneMargins) -> Option<Vec<u32>> {
    dispatch!(Level::new(), simd => {
        let mut survivors = grid.cull(simd, &grid.locate(simd, center.into()), margins)?;
        let mut all = Vec::new();
        while survivors.any() {
            let (prisms, len) = survivors.take();
            all.extend(&prisms[..len]);
        }
        Some(all)
    })
}

/// The same through the lanes, with the sphere in one of them and others around it.
fn survivors_in_lane(grid: &PlaneGrid, center: Vec3, radius: f32, rng: &mut Rng) -> Option<Vec<u32>> {
    let lane = rng.usize(..8);
    let mut centers = [(); 8].map(|()| jitter(rng) * 12_000.0);
    centers[lane] = center;
    dispatch!(Level::new(), simd => {
        let centers = [0, 1, 2].map(|axis| f32x8::simd_from(simd, centers.map(|center| center[axis])));
        let located = grid.locate_eight(simd, centers, f32x8::simd_from(simd, radius));
        let mut survivors = (located.served >> lane & 1 != 0).then(|| grid.cull_lane(simd, &located, lane))?;
        Some(std::iter::from_fn(|| survivors.pop()).collect())
    })
}

/// Checks that `expected` prisms survive in their order, and that few others do.
fn check(grid: &PlaneGrid, prisms: &[Prism], rng: &mut Rng, expected: impl Fn(Vec3, PlaneMargins) -> Vec<u32>) {
    let mut needed = 0;
    let mut kept = 0;
    for _ in 0..3000 {
        let center = prisms[rng.usize(..prisms.len())].corner + jitter(rng) * 400.0;
        let margins = PlaneMargins { front: MARGINS.front * rng.f32(), behind: MARGINS.behind * rng.f32() };
        let Some(found) = survivors(grid, center, margins) else { continue };
        let in_lane = survivors_in_lane(grid, center, margins.front, rng).unwrap();
        let even = PlaneMargins { behind: margins.front, ..margins };
        assert!(survivors(grid, center, even).unwrap().iter().all(|prism| in_lane.contains(prism)));
        let expected = expected(center, margins);
        assert_eq!(found.iter().copied().filter(|prism| expected.contains(prism)).collect::<Vec<_>>(), expected);
        needed += expected.len();
        kept += found.len();
    }
    assert!(needed > 1000 && kept < 4 * needed, "{kept} kept for {needed}");
}

#[test]
fn culling_never_drops_a_prism_whose_planes_and_box_are_near() {
    let rng = &mut Rng::with_seed(1);
    let prisms = triangles(rng, 600);
    let bounds = |prism: &Prism| Aabb::of_points(prism.corners().map(|corner| corner.as_vec3()));
    let boxed: Vec<_> = prisms.iter().map(|prism| (prism.planes(), bounds(prism))).collect();
    let boxes: Vec<_> = prisms.iter().map(bounds).collect();
    let grid = PlaneGrid::from_boxes(&boxes, prisms.iter().map(Prism::planes), MARGINS).unwrap();
    check(&grid, &prisms, rng, |center, margins| {
        let is_near = |(planes, bounds): &([Plane; 4], Aabb)| {
            bounds.overlaps(Aabb::around(center, margins.front)) && is_within(planes, center, margins)
        };
        (0..).zip(&boxed).filter(|(_, prism)| is_near(prism)).map(|(index, _)| index).collect()
    });
}

/// Lists are random, so that most prisms are missing from most of them. A few are shuffled, and repeat a prism.
fn random_octree(rng: &mut Rng, prisms: u16) -> Octree {
    let grid = Grid { origin: Vec3::splat(-8192.0), size_log2: [14, 14, 14], root_log2: 13 };
    let mut octree = Octree { grid, nodes: vec![OctreeNode::EMPTY; 8], entries: Vec::new() };
    let mut waiting: Vec<(usize, u32)> = (0..8).map(|root| (root, 13)).collect();
    while let Some((index, size_log2)) = waiting.pop() {
        if size_log2 > 6 && rng.f32() < if size_log2 > 11 { 0.9 } else { 0.15 } {
            octree.nodes[index] = OctreeNode::Branch { first: octree.nodes.len() as u32 };
            waiting.extend((0..8).map(|octant| (octree.nodes.len() + octant, size_log2 - 1)));
            octree.nodes.extend([OctreeNode::EMPTY; 8]);
            continue;
        }
        let mut list: Vec<u16> = (0..prisms).filter(|_| rng.u8(..4) > 0).collect();
        if rng.u8(..30) == 0 {
            list.extend_from_within(..20);
            rng.shuffle(&mut list);
        }
        octree.nodes[index] = OctreeNode::Leaf { start: octree.entries.len() as u32, len: list.len() as u32 };
        octree.entries.extend(list);
    }
    octree
}

#[test]
fn an_octrees_grid_yields_only_its_lists_in_their_order() {
    let rng = &mut Rng::with_seed(2);
    let prisms = triangles(rng, 110);
    let planes: Vec<_> = prisms.iter().map(Prism::planes).collect();
    let octree = random_octree(rng, prisms.len() as u16);
    let grid = PlaneGrid::from_octree(&octree, planes.iter().copied(), MARGINS).unwrap();
    check(&grid, &prisms, rng, |center, margins| {
        let listed = octree.leaf_at(center);
        assert!(survivors(&grid, center, margins).unwrap().iter().all(|&prism| listed.contains(&(prism as u16))));
        listed
            .iter()
            .filter(|&&prism| is_within(&planes[usize::from(prism)], center, margins))
            .map(|&prism| prism.into())
            .collect()
    });
}
