//! Building Wii files.

use kcol::author::{self, BuildOptions, FindingKind, Up};
use kcol::{Contacts, ErrorKind, Mesh, Query, Source, Sphere};
use kcol_core::{DVec3, Prism, Vec3};
use kcol_format::{Kcl, OctreeNode};
use kcol_narrow::{ContactMode, game};
use proptest::prelude::*;

use crate::support::*;

/// Checks the look-up at each sphere against the default rules' geometry, and returns how many contacts that covered.
pub fn assert_look_up_is_complete(built: &author::Built, spheres: impl IntoIterator<Item = Sphere>) -> usize {
    let kcl = decode(built);
    let mesh = Mesh::new(&reopen(built));
    let model = &kcl.models[0];
    let mut contacts = Contacts::new();
    let mut count = 0;
    for sphere in spheres {
        let listed = model.octree.leaf_at(sphere.center.into());
        // Whatever another rule hits, overlap hits too.
        for contact in mesh.contacts(Query::overlap(sphere), &mut contacts) {
            if game::contact(&model.prism(contact.prism as usize), model.thickness, sphere, ContactMode::Overlap)
                .is_some()
            {
                assert!(listed.contains(&(contact.prism as u16)), "{sphere:?} misses prism {}", contact.prism);
                count += 1;
            }
        }
    }
    count
}

proptest! {
    #![proptest_config(kcol_testkit::seeded(32))]

    #[test]
    fn the_look_up_finds_every_contact(
        seed: u64,
        distance in prop_oneof![Just(0.0f32), Just(1e6)],
        (thickness, radius) in prop_oneof![Just((300.0, 250.0)), (10.0..400.0f32, 10.0..400.0f32)],
    ) {
        let mut rng = fastrand::Rng::with_seed(seed);
        let triangles = soup(&mut rng, 60, Vec3::splat(distance));
        let options = options(|o| (o.thickness, o.radius, o.leaf_size) = (Some(thickness), Some(radius), 2));
        let built = author::build(&source(&triangles, &[]), &options).unwrap();
        let model = &decode(&built).models[0];
        let spheres = (0..6000).map(|at| sphere_near(&mut rng, &model.prism(at % model.prisms.len()), model));
        prop_assert!(assert_look_up_is_complete(&built, spheres) > 2000);
    }
}

#[test]
fn a_huge_triangle_is_listed_among_many_small_ones() {
    let mut triangles = vec![[[-2e4, 0.0, -2e4], [-2e4, 0.0, 2e4], [2e4, 0.0, -2e4]]];
    let small = terrain(71, 50.0, |_, _| 5.0).into_iter().take(10_000);
    triangles.extend(small.map(|corners| corners.map(|[x, y, z]| [x - 2e4, y, z - 2e4])));
    let places = (0..81 * 81).map(|at| [at % 81, at / 81].map(|step| step as f32 * 500.0 - 2e4));
    let spheres = places.map(|[x, z]| Sphere::new([x, 240.0, z], 250.0));
    assert!(assert_look_up_is_complete(&build(&triangles), spheres) > 81 * 40);
}

#[test]
fn a_stack_of_slivers_gives_a_small_file_with_all_of_them() {
    let sliver = |y: f32| [[0.0, y, 0.0], [0.0, y, 1.0], [50_000.0, y, 0.0]];
    let triangles: Vec<_> = (0..2000).map(|index| sliver(0.01 * index as f32)).collect();
    let built = build(&triangles);
    assert!(built.bytes().len() < 200_000 && built.warnings.is_empty(), "{built:?}");
    assert!(worst_error(&triangles, &decode(&built)) < 0.01);
    assert!(!findings(&reopen(&built), FindingKind::CrowdedLeaf).is_empty());
}

#[test]
fn too_many_triangles_or_normals_give_the_count_the_limit_and_the_cure() {
    let mut rng = fastrand::Rng::with_seed(1);
    let rough = terrain(100, 500.0, |_, _| rng.f32() * 500.0);
    let flat = &terrain(188, 100.0, |_, _| 0.0)[..70_000];
    let strict = options(|options| options.tolerance = Some(0.0));
    for (triangles, count, limit) in [(&rough[..], " normals", "65536"), (flat, "70000 triangles", "65535")] {
        let error = author::build(&source(triangles, &[]), &strict).unwrap_err();
        let text = error.to_string();
        assert_eq!(error.kind(), ErrorKind::Limit);
        assert!(text.contains(count) && text.contains(limit) && text.contains("simplify"), "{text}");
    }
}

#[test]
fn the_tolerance_rises_only_until_the_normals_fit_and_says_so() {
    let small = hills(40, 200.0);
    let built = build(&small);
    assert!(built.warnings.is_empty() && worst_error(&small, &decode(&built)) <= 0.002);

    let large = hills(112, 200.0);
    let built = build(&large);
    assert!(built.tolerance > 0.002 && built.warnings[0].contains(&built.tolerance.to_string()));
    assert!(worst_error(&large, &decode(&built)) <= f64::from(built.tolerance));
}

#[test]
fn merging_keeps_a_level_floor_level() {
    let tilted = [[0.0, 0.0, 0.0], [0.0, 0.01, 9000.0], [9000.0, 0.0, 0.0]];
    assert_eq!(decode(&build(&[tilted, FLOOR[0]])).models[0].prism(1).normal, Vec3::Y);
}

#[test]
fn the_first_corner_is_the_one_that_rebuilds_best() {
    let needle = [[31_000.0, 917.0, 24_000.0], [3.0, 1.0, 7.0], [3.6, 1.2, 6.3]];
    let naive = Prism::from_triangle(needle.map(Vec3::from), 0).unwrap();
    let from_the_side = Prism::from_triangle([1, 2, 0].map(|at| needle[at].into()), 0).unwrap();
    let worst = [naive, from_the_side].map(|prism| corner_error(widen(&needle), prism.corners()));
    assert!(worst[0].max(worst[1]) > 1.0, "{worst:?}");
    for first in 0..3 {
        let turned = [0, 1, 2].map(|at| needle[(first + at) % 3]);
        assert!(worst_error(&[turned], &decode(&build(&[turned]))) < 0.01);
    }
}

#[test]
fn degenerate_triangles_are_dropped_and_named() {
    let line = [[100.0, 0.0, 100.0], [200.0, 0.0, 200.0], [200.0, 0.0, 200.0]];
    let built = build(&[FLOOR[0], line, [[f32::NAN; 3]; 3], FLOOR[1]]);
    assert_eq!(built.degenerate, [1, 2]);
    assert!(built.warnings[0].contains("(1, 2)"), "{built:?}");
    assert_eq!(built.bytes(), build(&FLOOR).bytes());
    assert!(author::build(&source(&[line], &[]), &BuildOptions::default()).is_err());
}

#[test]
fn the_bytes_do_not_depend_on_the_thread_count() {
    let triangles = hills(50, 150.0);
    let on =
        |threads| rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| build(&triangles));
    assert!([2, 7].into_iter().all(|threads| on(threads).bytes() == on(1).bytes()));
}

#[test]
fn smaller_leaves_make_a_larger_file() {
    let source = source(&hills(30, 600.0), &[]);
    let size = |leaf_size| author::build(&source, &options(|o| o.leaf_size = leaf_size)).unwrap().bytes().len();
    assert!(size(10) > size(40) && size(40) > size(160));
}

#[test]
fn models_and_kcls_are_scaled_turned_and_lowered_alike() {
    let ground = [[0.0, 0.0, 1.0], [7.0, 0.0, 1.0], [0.0, 7.0, 1.0]];
    let wall = [[0.0, 0.0, 1.0], [0.0, 7.0, 1.0], [0.0, 0.0, 3.0]];
    let expected = [
        [[0.0, 100.0, 0.0], [700.0, 100.0, 0.0], [0.0, 100.0, -700.0]],
        [[0.0, 70.0, 0.0], [0.0, 70.0, -700.0], [0.0, 270.0, 0.0]],
    ];
    let model = source(&[ground, wall], &[ROAD, WALL]);
    let kcl = reopen(&author::build(&model, &BuildOptions::default()).unwrap());
    for source in [model, kcl] {
        let built =
            author::build(&source, &options(|o| (o.scale, o.up, o.lower_walls) = (100.0, Up::Z, 30.0))).unwrap();
        assert!(worst_error(&expected, &decode(&built)) < 1e-3);
        assert_eq!(decode(&built).models[0].prism(0).normal.as_dvec3(), DVec3::Y);
    }
}

#[test]
fn rebuilding_repairs_the_octree_and_keeps_every_prism() {
    let mut broken = decode(&build(&hills(10, 400.0)));
    let model = &mut broken.models[0];
    model.thickness = 120.0;
    model.prisms[7].height = 0.0;
    model.octree.nodes.truncate(model.octree.grid.root_count());
    model.octree.nodes.fill(OctreeNode::EMPTY);
    let source = Source::from_bytes(&broken.write().unwrap()).unwrap();
    assert_eq!(findings(&source, FindingKind::Hole).len(), 199);

    let built = author::build(&source, &BuildOptions::default()).unwrap();
    let repaired = decode(&built);
    assert_eq!((&built.degenerate, built.warnings.len()), (&vec![7], 1));
    assert!(!repaired.models[0].octree.entries.contains(&7));
    assert_eq!(findings(&reopen(&built), FindingKind::Hole), []);
    broken.models[0].octree = repaired.models[0].octree.clone();
    assert_eq!(Kcl::write(&broken).unwrap(), built.bytes());
}

#[test]
fn bad_options_are_refused_by_name() {
    let cases = [
        ("scale", options(|options| options.scale = -1.0)),
        ("thickness", options(|options| options.thickness = Some(0.0))),
        ("radius", options(|options| options.radius = Some(f32::NAN))),
        ("radius", options(|options| options.radius = Some(1e30))),
        ("tolerance", options(|options| options.tolerance = Some(f32::INFINITY))),
        ("leaf size", options(|options| options.leaf_size = 0)),
        ("walls", options(|options| options.lower_walls = -5.0)),
    ];
    for (name, options) in cases {
        let text = author::build(&source(&FLOOR, &[]), &options).unwrap_err().to_string();
        assert!(text.contains(name), "{text}");
    }
}
