//! Checking.

use kcol::author::{self, FindingKind, Severity};
use kcol::{Dialect, ErrorKind, Source};
use kcol_core::Vec3;
use kcol_format::{Grid, Kcl, Octree, OctreeNode};
use kcol_narrow::{ContactMode, game};
use proptest::prelude::*;

use crate::support::*;

/// The file without `prism` in the one leaf that holds `point`.
pub fn without_entry(kcl: &Kcl, point: Vec3, prism: u16) -> Kcl {
    let mut kcl = kcl.clone();
    let octree = &mut kcl.models[0].octree;
    let cell = octree.grid.cell_of(point).unwrap();
    let mut index = octree.grid.root_index(cell);
    let mut size_log2 = octree.grid.root_log2;
    while let OctreeNode::Branch { first } = octree.nodes[index] {
        size_log2 -= 1;
        index = (first + ((cell >> size_log2) & 1u32).dot([1, 2, 4].into())) as usize;
    }
    let kept: Vec<u16> = octree.leaf_at(point).iter().copied().filter(|&entry| entry != prism).collect();
    octree.nodes[index] = OctreeNode::Leaf { start: octree.entries.len() as u32, len: kept.len() as u32 };
    octree.entries.extend(kept);
    kcl
}

fn holes(kcl: &Kcl) -> Vec<author::Finding> {
    findings(&Source::from_bytes(&kcl.write().unwrap()).unwrap(), FindingKind::Hole)
}

proptest! {
    #![proptest_config(kcol_testkit::seeded(12))]

    // Sampling is the slow reference: any entry that a random sphere shows to matter must be missed by the check.
    #[test]
    fn one_missing_entry_is_found_with_a_real_witness(seed: u64) {
        let mut rng = fastrand::Rng::with_seed(seed);
        let triangles = soup(&mut rng, 24, Vec3::ZERO);
        let good = decode(&author::build(&source(&triangles, &[]), &options(|o| o.leaf_size = 1)).unwrap());
        prop_assert_eq!(holes(&good), []);

        let model = &good.models[0];
        let mut tried = 0;
        for (index, prism) in (0..2).flat_map(|_| (0..).zip(model.iter_prisms())) {
            let sphere = sphere_near(&mut rng, &prism, model);
            let center = Vec3::from(sphere.center);
            let from_in_front = ContactMode::Moving(center + prism.normal * 1000.0);
            if game::contact(&prism, model.thickness, sphere, from_in_front).is_some() {
                let broken = without_entry(&good, center, index);
                let holes = holes(&broken);
                prop_assert_eq!(holes.iter().map(|hole| hole.prism).collect::<Vec<_>>(), [u32::from(index)]);
                assert_real_hole(&broken, &holes[0]);
                tried += 1;
            }
        }
        prop_assert!(tried > 10);
    }
}

#[test]
fn a_hole_in_the_road_is_an_error_in_every_dialect() {
    for &dialect in Dialect::ALL {
        let good = decode(&author::build(&source(&FLOOR, &[]), &in_dialect(dialect)).unwrap());
        let broken = without_entry(&good, Vec3::new(467.0, 0.0, 467.0), 1);
        let [hole] = &holes(&broken)[..] else { panic!("{dialect}: {:?}", holes(&broken)) };
        assert_eq!((hole.prism, hole.severity), (1, Severity::Error), "{dialect}");
        assert_real_hole(&broken, hole);
    }
}

#[test]
fn a_grid_that_ends_too_soon_is_a_hole() {
    let mut kcl = decode(&build(&FLOOR));
    let grid = Grid { origin: Vec3::new(-300.0, -1900.0, -300.0), size_log2: [11; 3], root_log2: 11 };
    kcl.models[0].octree = Octree { grid, nodes: vec![OctreeNode::Leaf { start: 0, len: 2 }], entries: vec![1, 0] };
    let holes = holes(&kcl);
    assert_eq!(holes.len(), 2);
    for hole in &holes {
        assert!(hole.severity == Severity::Error && hole.message.contains("grid"), "{hole}");
        assert_real_hole(&kcl, hole);
    }
}

#[test]
fn an_octree_whose_shared_nodes_make_billions_of_leaves_is_refused() {
    let mut kcl = decode(&build(&FLOOR));
    let mut nodes = vec![OctreeNode::Branch { first: 1 }];
    nodes.extend((1..12).flat_map(|level| [OctreeNode::Branch { first: 1 + 8 * level }; 8]));
    nodes.extend([OctreeNode::Leaf { start: 0, len: 2 }; 8]);
    let grid = Grid { origin: Vec3::splat(-1000.0), size_log2: [12; 3], root_log2: 12 };
    kcl.models[0].octree = Octree { grid, nodes, entries: vec![0, 1] };
    let source = Source::from_bytes(&kcl.write().unwrap()).unwrap();
    assert_eq!(author::check(&source, &Default::default()).unwrap_err().kind(), ErrorKind::Limit);
}

#[test]
fn a_plain_floor_has_no_findings() {
    assert_eq!(file_findings(&reopen(&build(&FLOOR))), []);
}

#[test]
fn a_flat_needle_has_a_phantom() {
    let built = build(&[[[0.0, 0.0, 0.0], [300.0, 0.0, 4.0], [600.0, 0.0, 0.0]], FLOOR[1]]);
    let [phantom] = &findings(&reopen(&built), FindingKind::Phantom)[..] else { panic!() };
    assert_eq!((phantom.prism, replay(&decode(&built), phantom)), (0, (true, true)));
    assert!(!(-250.0..850.0).contains(&phantom.position[0]), "{phantom}");
}

#[test]
fn a_model_is_checked_for_degenerate_and_upturned_triangles() {
    let [a, b, c] = FLOOR[0];
    let triangles = [[a, b, c], [a, c, b], [a, c, b], [b, b, c]];
    let attributes = [ROAD, ROAD, WALL, ROAD];
    let found = |source: &Source| -> Vec<_> {
        file_findings(source).iter().map(|finding| (finding.kind, finding.prism, finding.severity)).collect()
    };
    let expected = [(FindingKind::FaceDownRoad, 1, Severity::Warning), (FindingKind::Degenerate, 3, Severity::Warning)];
    assert_eq!(found(&source(&triangles, &attributes)), expected);
    assert_eq!(found(&Source::from_triangles(&triangles, &attributes).unwrap()), expected[1..]);
}

#[test]
fn a_wall_edge_is_exposed_only_where_it_pokes_through_a_road() {
    let is_exposed = |x: f32, [near, far]: [f32; 2], [bottom, top]: [f32; 2], lower_walls: f32| {
        let [a, b, c, d] = [[x, bottom, near], [x, top, near], [x, top, far], [x, bottom, far]];
        // The floor is wide enough that no fall is near, which would make a lip a low fence.
        let floor = FLOOR.map(|face| face.map(|[x, y, z]| [x * 10.0, y, z]));
        let model = source(&[floor[0], floor[1], [a, b, c], [a, c, d]], &[ROAD, ROAD, WALL, WALL]);
        let built = author::build(&model, &options(|options| options.lower_walls = lower_walls)).unwrap();
        !findings(&reopen(&built), FindingKind::ExposedWallEdge).is_empty()
    };
    let across = [0.0, 700.0];
    let within = [200.0, 500.0];
    assert!(is_exposed(3000.0, across, [-200.0, 20.0], 0.0), "a lip");
    assert!(!is_exposed(0.0, across, [-200.0, 20.0], 0.0), "a low fence");
    assert!(!is_exposed(3000.0, within, [-200.0, 400.0], 0.0), "the end of a barrier");
    assert!(!is_exposed(3000.0, across, [-200.0, 20.0], 30.0), "a lowered lip");
    assert!(!is_exposed(0.0, across, [-200.0, 0.0], 0.0), "a cliff");
    assert!(!is_exposed(3000.0, within, [0.0, 50.0], 0.0), "a kerb");
    assert!(!is_exposed(0.0, across, [0.0, 400.0], 30.0), "a lowered barrier");
}

#[test]
fn a_search_for_wall_edges_that_meets_its_limit_says_so() {
    // Each wall's top edge is near every face, so the walls make about 36 million tests.
    let wall = |index: u16| {
        let x = f32::from(index);
        [[x, -100.0, 0.0], [x, 500.0, -9000.0], [x, 500.0, 9000.0]]
    };
    let found = |count: u16| {
        let walls: Vec<_> = (0..count).map(wall).collect();
        findings(&source(&walls, &vec![WALL; walls.len()]), FindingKind::Unchecked)
    };
    assert!(found(100).is_empty() && found(6000)[0].message.contains("stopped looking"));
}

#[test]
fn a_damaged_file_that_opens_can_be_checked_and_is_repaired_or_refused() {
    let mut rng = fastrand::Rng::with_seed(3);
    let odd_numbers = [0.0, -1.0, 1e-30, 1e-3, 3.0, 1e6, 1e9, 1e30, f32::MAX, f32::INFINITY, f32::NAN];
    let model = source(&soup(&mut rng, 8, Vec3::ZERO), &[ROAD, WALL].repeat(4));
    let mut repaired = 0;
    for dialect in [Dialect::Wii, Dialect::Gc, Dialect::Ds, Dialect::WiiU] {
        let good = author::build(&model, &options(|o| (o.dialect, o.leaf_size) = (Some(dialect), 8))).unwrap();
        for _ in 0..250 {
            let mut bytes = good.bytes().to_vec();
            for _ in 0..rng.usize(1..4) {
                // The header, the vectors and the prisms come first.
                let at = rng.usize(..bytes.len().min(700) / 4) * 4;
                let word = if rng.bool() { rng.choice(odd_numbers).unwrap().to_bits() } else { rng.u32(..) };
                bytes[at..at + 4].copy_from_slice(&word.to_be_bytes());
            }
            let Ok(damaged) = Source::from_bytes(&bytes) else { continue };
            let findings = file_findings(&damaged);
            assert!(findings.iter().all(|finding| Vec3::from(finding.position).is_finite()), "{findings:?}");
            match author::build(&damaged, &in_dialect(dialect)) {
                Ok(_) => repaired += 1,
                Err(error) => assert!(!error.to_string().contains("fault in kcol"), "{error}"),
            }
        }
    }
    assert!(repaired > 300, "{repaired}");
}
