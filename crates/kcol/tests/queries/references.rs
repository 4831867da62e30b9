//! Every fast path gives exactly what its slow reference gives.

use fastrand::Rng;
use kcol::game::{Check, Course, Log};
use kcol::reference::{self, InstructionSet};
use kcol::{
    AnyMesh, Batch, Cast, Contact, Contacts, GameCache, GameMesh, Mask, Mesh, PrismCache, Query, Source, Sphere,
};
use kcol_core::Vec3;
use kcol_format::Kcl;
use proptest::prelude::*;

use crate::exact::wide;
use crate::meshes::{FLOOR, Probes, built, heap, jitter, on_surface, thick, wii_samples};

type Bits = Vec<Vec<(u32, u32, [u32; 3], u16, kcol::Feature)>>;

fn bits<C: AsRef<[Contact]>>(spheres: impl IntoIterator<Item = C>) -> Bits {
    let one = |contact: &Contact| {
        (contact.prism, contact.depth.to_bits(), contact.normal.map(f32::to_bits), contact.attribute, contact.feature)
    };
    spheres.into_iter().map(|contacts| contacts.as_ref().iter().map(one).collect()).collect()
}

fn queries(probes: &Probes, index: usize) -> [Query; 3] {
    let sphere = probes.spheres[index];
    [Query::overlap(sphere), Query::still(sphere), Query::moving(sphere, probes.previous[index])]
        .map(|query| query.mask(probes.mask))
}

/// Checks single, batched, grouped and cached queries on every instruction set, and returns the number of contacts.
fn check_default(mesh: &Mesh, probes: &Probes, clump: usize) -> usize {
    let expected = probes.all().map(|batch| bits(reference::contacts(mesh, batch)));
    // One buffer and one cache throughout, so that anything left over from another query would show.
    let mut contacts = Contacts::new();
    let mut cache = PrismCache::new();
    for set in InstructionSet::all() {
        let mesh = set.mesh(mesh.clone());
        for (rule, expected) in expected.iter().enumerate() {
            for size in [1, clump, 7, 1000] {
                mesh.batch(probes.all()[rule].groups_of(size), &mut contacts);
                assert_eq!(&bits(contacts.iter()), expected, "{set:?}, rule {rule}, groups of {size}");
            }
            for (index, expected) in expected.chunks(1).enumerate() {
                assert_eq!(bits([mesh.contacts(queries(probes, index)[rule], &mut contacts)]), expected);
            }
            for clump_start in (0..expected.len()).step_by(clump) {
                // A part of a clump lies within the cache that the whole clump fills.
                for range in [clump_start..clump_start + clump, clump_start + clump / 2..clump_start + clump] {
                    mesh.group(probes.batches(range.clone())[rule], &mut cache, &mut contacts);
                    assert_eq!(bits(contacts.iter()), &expected[range.clone()], "{set:?}, rule {rule}, cached");

                    // Asked again, a group that went through the cache must hit it.
                    let misses = cache.misses();
                    mesh.group(probes.batches(range.clone())[rule], &mut cache, &mut contacts);
                    assert_eq!(cache.misses(), misses);
                    assert_eq!(bits(contacts.iter()), &expected[range], "{set:?}, rule {rule}, cached again");
                }
            }
        }
    }
    check_mixed(mesh, probes, &expected);
    let mixed = mixed_queries(probes);
    mesh.batch(Batch::each(&mixed).groups_of(clump), &mut contacts);
    assert_eq!(bits(contacts.iter()), bits(reference::contacts(mesh, Batch::each(&mixed))));
    expected.iter().flatten().map(Vec::len).sum()
}

/// Queries whose rules and masks change within each group.
fn mixed_queries(probes: &Probes) -> Vec<Query> {
    let query = |index: usize| queries(probes, index)[index / 3 % 3].mask([probes.mask, !probes.mask][index / 5 % 2]);
    (0..probes.spheres.len()).map(query).collect()
}

/// Checks a batch whose rule changes in runs of every length, given each rule's answers.
fn check_mixed(mesh: &dyn AnyMesh, probes: &Probes, expected: &[Bits; 3]) {
    let rule_of = |index: usize| index.isqrt() % 3;
    let mixed: Vec<Query> = (0..probes.spheres.len()).map(|index| queries(probes, index)[rule_of(index)]).collect();
    let mut contacts = Contacts::new();
    mesh.batch(Batch::each(&mixed), &mut contacts);
    let expected: Bits = (0..mixed.len()).map(|index| expected[rule_of(index)][index].clone()).collect();
    assert_eq!(bits(contacts.iter()), expected);
    mesh.batch(Batch::each(&mixed).mask(!probes.mask), &mut contacts);
    assert_eq!(contacts.all(), []);
}

fn check_game(source: &Source, probes: &Probes, clump: usize) -> usize {
    let mesh = GameMesh::new(source).unwrap();
    let mut contacts = Contacts::new();
    let mut count = 0;
    for (rule, batch) in probes.all().into_iter().enumerate() {
        for size in [1, clump, 7] {
            let expected = bits(reference::game_contacts(&mesh, batch.groups_of(size)));
            for set in InstructionSet::all() {
                let mesh = set.mesh(mesh.clone());
                mesh.batch(batch.groups_of(size), &mut contacts);
                assert_eq!(bits(contacts.iter()), expected, "{set:?}, rule {rule}, groups of {size}");
                for (first, expected) in (0..).step_by(size).zip(expected.chunks(size)).filter(|_| size > 1) {
                    mesh.batch(probes.batches(first..first + expected.len())[rule].groups_of(size), &mut contacts);
                    assert_eq!(bits(contacts.iter()), expected, "{set:?}, rule {rule}, one group of {size}");
                }
                for (index, expected) in expected.chunks(1).enumerate().filter(|_| size == 1) {
                    assert_eq!(bits([mesh.contacts(queries(probes, index)[rule], &mut contacts)]), expected, "{set:?}");
                }
            }
            count += if size == 1 { expected.iter().flatten().count() } else { 0 };
        }
    }
    let mixed = mixed_queries(probes);
    let groups = Batch::each(&mixed).groups_of(clump);
    mesh.batch(groups, &mut contacts);
    assert_eq!(bits(contacts.iter()), bits(reference::game_contacts(&mesh, groups)));
    check_game_cache(&mesh, probes, clump);
    for set in InstructionSet::all() {
        check_the_layer(&set.mesh(mesh.clone()), probes, clump);
    }
    check_mixed(&mesh, probes, &probes.all().map(|batch| bits(reference::game_contacts(&mesh, batch))));
    count
}

/// Checks fills, and then whole clumps and single spheres through the cache, on every instruction set.
fn check_game_cache(mesh: &GameMesh, probes: &Probes, clump: usize) {
    let mut cache = GameCache::new();
    let mut contacts = Contacts::new();
    for set in InstructionSet::all() {
        let mesh = set.mesh(mesh.clone());
        for first in (0..probes.spheres.len()).step_by(clump) {
            let bound = Sphere::new(probes.spheres[first].center, [250.0, 250.0, 140.0, 251.0, 0.0][first / clump % 5]);
            mesh.fill_cache(&mut cache, bound, probes.mask);
            assert_eq!(cache.prisms(), reference::game_cache(&mesh, bound, probes.mask), "{set:?}");
            let singles = (first..first + clump).map(|index| index..index + 1);
            for batch in singles.chain(std::iter::once(first..first + clump)).flat_map(|range| probes.batches(range)) {
                mesh.group(batch, &cache, &mut contacts);
                assert_eq!(
                    bits(contacts.iter()),
                    bits(reference::game_group(&mesh, batch, bound, probes.mask)),
                    "{set:?}"
                );
            }
        }
    }
}

/// Checks that a check of the game's layer, cached or not, logs the reference's contacts.
fn check_the_layer(mesh: &GameMesh, probes: &Probes, clump: usize) {
    let mut course = Course::new(mesh.clone());
    for first in (0..probes.spheres.len()).step_by(clump) {
        let bound = Sphere::new(probes.spheres[first].center, [250.0, 140.0][first / clump % 2]);
        // A check has no test for points, and takes an infinite previous centre for none.
        let is_alike =
            |&index: &usize| probes.spheres[index].radius > 0.0 && probes.previous[index][1] != f32::INFINITY;
        for index in (first..first + clump).filter(is_alike) {
            let still = Check::full(probes.spheres[index]).mask(probes.mask).logged();
            let [_, still_batch, moving_batch] = probes.batches(index..index + 1);
            let checks = [(still, still_batch), (still.previous(probes.previous[index]), moving_batch)];
            let cached =
                checks.map(|(check, batch)| (check.cached(), reference::game_group(mesh, batch, bound, probes.mask)));
            let uncached = checks.map(|(check, batch)| (check, reference::game_contacts(mesh, batch)));
            // An uncached check replaces the fill's search, which would keep later ones off the quickest path.
            course.fill_caches(bound, probes.mask);
            for (check, expected) in cached.into_iter().chain(uncached) {
                let expected = expected.concat();
                assert_eq!(course.check(check).is_some(), !expected.is_empty());
                let logged: Vec<_> = course.log().entries().iter().map(|it| (it.attribute, it.depth)).collect();
                let expected: Vec<_> = expected.iter().map(|it| (it.attribute, it.depth)).collect();
                // A full log overwrites its last entry.
                let kept = expected.len().min(Log::MAX_ENTRIES - 1);
                assert_eq!((&logged[..kept], logged.last()), (&expected[..kept], expected.last()));
            }
        }
    }
}

/// The sphere, or at times a capsule around it, which may lie along an axis.
fn capsule_at(sphere: Sphere, length: f32, rng: &mut Rng) -> kcol::Capsule {
    let half_axis = [Vec3::ZERO, Vec3::ZERO, jitter(rng), Vec3::AXES[rng.usize(..3)]][rng.usize(..4)] * length;
    kcol::Capsule::new(Vec3::from(sphere.center) - half_axis, Vec3::from(sphere.center) + half_axis, sphere.radius)
}

/// Checks overlaps and nearest points against trying every triangle.
fn check_touches(mesh: &Mesh, rng: &mut Rng, length: f32) {
    let meshes = Vec::from_iter(InstructionSet::all().into_iter().map(|set| set.mesh(mesh.clone())));
    let mut touches = Vec::new();
    for _ in 0..30 {
        let center = on_surface(mesh, rng) + jitter(rng) * length * [0.0, 1.0, 100.0][rng.usize(..3)];
        let shape = capsule_at(Sphere::new(center, [0.0, 0.03, 0.6][rng.usize(..3)] * length), length, rng);
        let (mask, limit) = (Mask(rng.u32(..) | rng.u32(..)), [f32::INFINITY, 0.3 * length][rng.usize(..2)]);
        let mut all = reference::touches(mesh, shape);
        all.retain(|touch| mask.contains(touch.attribute));
        let off_face = |touch: &kcol::Touch| {
            Vec3::from(mesh.nearest_on(touch.prism, touch.point).unwrap()).distance(touch.point.into())
        };
        for touch in &all {
            assert!(off_face(touch) < 0.01 * length, "{shape:?}: {touch:?} is off {:?}", mesh.face(touch.prism));
        }
        let deepest = all.iter().map(|touch| touch.depth).filter(|&depth| -depth < limit).reduce(f32::max);
        for mesh in &meshes {
            let nearest = mesh.nearest_within(shape, limit, mask);
            assert_eq!(nearest.map(|touch| touch.depth), deepest, "{shape:?}");
            assert!(nearest.is_none_or(|touch| all.contains(&touch)));
            mesh.overlaps(shape, mask, &mut touches);
            assert!(touches.iter().eq(all.iter().filter(|touch| touch.depth > 0.0)), "{shape:?}");
        }
    }
}

#[test]
fn the_nearest_is_the_deepest_overlap_even_if_the_axis_only_grazes_it() {
    let floor = [[-1.0, 0.0, -1.0], [0.0, 0.0, 1.0], [1.0, 0.0, -1.0]];
    let wall = [[0.001, -1.0, 5.0], [1.0, 0.5, 5.0], [0.001, 2.0, 5.0]];
    let mesh = Mesh::from_triangles(&[floor, wall], &[]).unwrap();
    let capsule = kcol::Capsule::new([0.0, -1.0, -10.0], [0.0, 1.0, 10.0], 4.0);
    let mut touches = Vec::new();
    mesh.overlaps(capsule, Mask::ALL, &mut touches);
    assert!(touches[1].depth > touches[0].depth);
    assert_eq!(mesh.nearest(capsule, Mask::ALL), Some(touches[1]));
}

fn check_casts(mesh: &Mesh, rng: &mut Rng, length: f32, count: usize) -> usize {
    let cast = |_| {
        let target = on_surface(mesh, rng);
        let axis = Vec3::AXES[rng.usize(..3)];
        let way = [jitter(rng), jitter(rng) * 100.0, axis, -axis, Vec3::ZERO][rng.usize(..5)] * length;
        let sphere = Sphere::new(target - way, [0.0, 0.0, 1e-6, 0.03, 0.3][rng.usize(..5)] * length);
        let shape = capsule_at(sphere, length, rng);
        let cast = match rng.usize(..3) {
            0 => Cast::sweep_along(shape, way, [length, 1e30, f32::INFINITY][rng.usize(..3)]),
            _ => Cast::sweep(shape, target + way * [0.0, 1.0][rng.usize(..2)]),
        };
        let cast = cast.mask(Mask(rng.u32(..) | rng.u32(..)));
        if rng.bool() { cast.two_sided() } else { cast }
    };
    compare_casts(mesh, &(0..count).map(cast).collect::<Vec<_>>())
}

/// Checks every way to ask about these casts against trying every triangle, and returns how many hit.
pub fn compare_casts(mesh: &Mesh, casts: &[Cast]) -> usize {
    let every_hit: Vec<_> = casts.iter().map(|&cast| reference::cast_all(mesh, cast)).collect();
    let expected: Vec<_> = every_hit.iter().map(|hits| hits.first().copied()).collect();
    let filter = |hit: &kcol::Hit| hit.prism % 3 != 1 && hit.normal[0] < 0.8;
    let mut all = Vec::new();
    let mut hits = Vec::new();
    let mut blocked = Vec::new();
    for set in InstructionSet::all() {
        let mesh = set.mesh(mesh.clone());
        mesh.cast_batch(casts, &mut hits);
        mesh.is_blocked_batch(casts, &mut blocked);
        for (index, &cast) in casts.iter().enumerate() {
            assert_eq!(mesh.cast(cast), expected[index], "{set:?}, {cast:?}");
            assert_eq!(hits[index], expected[index], "{set:?}, {cast:?} in a batch");
            assert_eq!([blocked[index], mesh.is_blocked(cast)], [expected[index].is_some(); 2], "{set:?}, {cast:?}");
            mesh.cast_all(cast, &mut all);
            assert_eq!(all, every_hit[index], "{set:?}, {cast:?}");
            assert_eq!(mesh.cast_where(cast, filter), all.iter().copied().find(filter), "{set:?}, {cast:?}");
        }
    }
    expected.iter().flatten().count()
}

proptest! {
    #![proptest_config(kcol_testkit::seeded(48))]

    #[test]
    fn default_rules_equal_trying_every_prism(seed: u64, power in -3..=5, thickness in 0..3usize, clump in 1..60usize) {
        let rng = &mut Rng::with_seed(seed);
        let scale = 10f32.powi(power);
        let mesh = thick(&heap(rng, scale), [0.0, 0.1, 2.0][thickness] * scale);
        let probes = Probes::new(&mesh, rng, scale / 2.0, [200 / clump, clump]).spoil(rng);
        prop_assume!(check_default(&mesh, &probes, clump) > 0);
    }

    #[test]
    fn overlaps_and_nearest_points_equal_trying_every_triangle(seed: u64, power in -3..=5) {
        let rng = &mut Rng::with_seed(seed);
        let scale = 10f32.powi(power);
        let mesh = Mesh::new(&heap(rng, scale));
        prop_assume!(mesh.faces().next().is_some());
        check_touches(&mesh, rng, scale / 2.0);
    }

    #[test]
    fn game_rules_equal_their_plain_loop(seed: u64, clump in 1..60usize) {
        let rng = &mut Rng::with_seed(seed);
        let model = Mesh::new(&heap(rng, 400.0));
        let prisms = 0..model.prism_count() as u32;
        let (triangles, attributes): (Vec<_>, Vec<_>) =
            prisms.filter_map(|prism| model.face(prism).map(|face| face.corners).zip(model.attribute(prism))).unzip();
        prop_assume!(triangles.len() > 5);
        let probes = Probes::new(&model, rng, 90.0, [200 / clump, clump]).spoil(rng);
        prop_assume!(check_game(&built(&triangles, &attributes), &probes, clump) > 0);
    }

    #[test]
    fn packets_of_groups_equal_trying_every_prism(seed: u64, size in 2..=24usize, radius in 0..3usize) {
        let rng = &mut Rng::with_seed(seed);
        let model = heap(rng, 400.0);
        prop_assume!(model.prism_count() > 3);
        let source = Source::from_bytes(kcol::author::build(&model, &Default::default()).unwrap().bytes()).unwrap();
        let mesh = Mesh::new(&source);
        let game = GameMesh::new(&source).unwrap();
        // The grid serves the smallest groups, and the BVH the next. The largest have too many candidates to share them.
        let mut probes = Probes::new(&mesh, rng, [25.0, 100.0, 1500.0][radius], [70, size]);
        // One invalid member makes a whole packet go group by group, so only the second has one.
        probes.previous[40 * size][0] = f32::NAN;
        let mut contacts = Contacts::new();
        for batch in probes.batches(0..70 * size - rng.usize(..size)).map(|batch| batch.groups_of(size)) {
            let expected = [reference::contacts(&mesh, batch), reference::game_contacts(&game, batch)].map(bits);
            for set in InstructionSet::all() {
                set.mesh(mesh.clone()).batch(batch, &mut contacts);
                assert_eq!(bits(contacts.iter()), expected[0], "{set:?}");
                set.mesh(game.clone()).batch(batch, &mut contacts);
                assert_eq!(bits(contacts.iter()), expected[1], "{set:?}, the game's rules");
            }
        }
    }

    #[test]
    fn every_path_agrees_on_a_file_with_unsound_numbers(seed: u64, clump in 1..30usize) {
        let rng = &mut Rng::with_seed(seed);
        let model = heap(rng, 400.0);
        prop_assume!(model.prism_count() > 20);
        let mut kcl = Kcl::read(kcol::author::build(&model, &Default::default()).unwrap().bytes(), None).unwrap();
        let stored = &mut kcl.models[0];
        stored.thickness = [300.0, 1.0, 1e5][rng.usize(..3)];
        stored.sphere_radius = Some([250.0, 250.0, 30.0, 5000.0][rng.usize(..4)]);
        for factor in [0.0, 0.05, 0.9, 1.004, 1.02, 3.0, -1.0, 1e20] {
            let normal = rng.usize(..stored.normals.len());
            stored.normals[normal] *= factor;
            let prism = rng.usize(..stored.prisms.len());
            stored.prisms[prism].height *= factor;
        }
        let source = Source::from_bytes(&kcl.write().unwrap()).unwrap();
        let probes = Probes::new(&Mesh::new(&model), rng, 90.0, [150 / clump, clump]);
        prop_assume!(check_game(&source, &probes, clump) + check_default(&Mesh::new(&source), &probes, clump) > 0);
    }

    #[test]
    fn casts_equal_trying_every_triangle(seed: u64, power in -3..=5) {
        let rng = &mut Rng::with_seed(seed);
        let scale = 10f32.powi(power);
        prop_assume!(check_casts(&Mesh::new(&heap(rng, scale)), rng, scale, 200) > 0);
    }

    #[test]
    fn the_nearest_point_is_the_nearest_of_every_triangles(seed: u64, power in -3..=5) {
        let rng = &mut Rng::with_seed(seed);
        let scale = 10f32.powi(power);
        let mesh = Mesh::new(&heap(rng, scale));
        for _ in 0..20 {
            let position = on_surface(&mesh, rng) + jitter(rng) * scale * 3.0;
            let mask = Mask(rng.u32(..));
            let wanted = (0..mesh.prism_count() as u32).filter(|&prism| mask.contains(mesh.attribute(prism).unwrap()));
            let distances = wanted.filter_map(|prism| Some(wide(mesh.nearest_on(prism, position)?).distance(wide(position))));
            let least = distances.min_by(f64::total_cmp);
            let nearest = mesh.nearest(position, mask);
            prop_assert_eq!(least.is_some(), nearest.is_some());
            if let Some((least, nearest)) = least.zip(nearest) {
                prop_assert_eq!(mesh.nearest_on(nearest.prism, position), Some(nearest.point));
                prop_assert!((f64::from(nearest.distance()) - least).abs() < 1e-5 * f64::from(scale));
            }
        }
    }
}

#[test]
fn every_path_agrees_on_a_fan_of_needles() {
    let rng = &mut Rng::with_seed(11);
    let hub = Vec3::splat(5000.0);
    let [u, v] = [Vec3::new(0.8, 0.0, 0.6), Vec3::new(-0.36, 0.8, 0.48)];
    let rim = |step: usize| hub + (u * (step as f32 / 100.0).cos() + v * (step as f32 / 100.0).sin()) * 3000.0;
    let fan: Vec<_> = (0..600).map(|step| [hub, rim(step), rim(step + 1)].map(Into::into)).collect();
    let mesh = thick(&Source::from_triangles(&fan, &[]).unwrap(), 50.0);
    assert!(mesh.size_in_bytes() > 600 * 1000, "the needles are sliced");
    assert!(check_default(&mesh, &Probes::new(&mesh, rng, 30.0, [40, 5]), 5) > 500);
    assert!(check_casts(&mesh, rng, 1000.0, 600) > 100);
}

#[test]
fn a_group_misses_the_phantom_contacts_that_its_bound_misses() {
    let rng = &mut Rng::with_seed(13);
    let needle = |index: u8| {
        let base = Vec3::X * 5000.0 * f32::from(index);
        let middle = base.lerp(base + Vec3::Z * 600.0, [0.5, 1.0][usize::from(index % 2)]);
        [base, base + Vec3::Z * 600.0, middle + Vec3::X * 2f32.powi(i32::from(index / 2) - 3)].map(Into::into)
    };
    let source = built(&(0..16).map(needle).collect::<Vec<_>>(), &[]);
    let mut probes = Probes::new(&Mesh::new(&source), rng, 35.0, [1500, 2]);
    for (spheres, previous) in probes.spheres.chunks_mut(2).zip(probes.previous.chunks_mut(2)) {
        let past_the_tip = Vec3::Z * 400.0 * jitter(rng).z;
        for (sphere, previous) in spheres.iter_mut().zip(previous) {
            sphere.center = (Vec3::from(sphere.center) + past_the_tip).into();
            *previous = (Vec3::from(*previous) + past_the_tip).into();
        }
    }
    probes.mask = Mask::ALL;
    let mesh = GameMesh::new(&source).unwrap();
    let [alone, grouped] = [1, 2].map(|size| reference::game_contacts(&mesh, probes.all()[0].groups_of(size)));
    assert!(alone.iter().zip(&grouped).filter(|(alone, grouped)| alone.len() > grouped.len()).count() > 5);
    check_game(&source, &probes, 2);
}

#[test]
fn a_group_keeps_a_face_that_one_member_has_stepped_far_behind() {
    let source = built(&FLOOR, &[]);
    let rng = &mut Rng::with_seed(14);
    let mut probes = Probes { spheres: Vec::new(), previous: Vec::new(), mask: Mask::ALL };
    for _ in 0..500 {
        // The first has only just crossed the face, and the others draw the bound's centre farther behind it.
        let first = Vec3::new(350.0, -280.0 * rng.f32().powi(3), 350.0) + jitter(rng).with_y(0.0) * 350.0;
        let below = first - Vec3::Y * 400.0 * rng.f32();
        let radii = [5.0, [0.0, 5.0][rng.usize(..2)]];
        probes.spheres.extend([Sphere::new(first, radii[0]), Sphere::new(below, radii[1])]);
        probes.previous.extend([first.with_y(1e-3).to_array(), below.to_array()]);
    }
    assert!(check_game(&source, &probes, 2) > 500);
}

#[test]
fn a_cache_gives_the_same_answers_however_many_prisms_are_nearby() {
    let rng = &mut Rng::with_seed(15);
    for layers in [1, 4, 5, 8, 9, 63, 64, 65, 255, 256] {
        let layer = |index| FLOOR[0].map(|[x, _, z]| [x, 100.0 * index as f32 / layers as f32, z]);
        let source = built(&(0..layers).map(layer).collect::<Vec<_>>(), &(0..layers).collect::<Vec<u16>>());
        let probes = Probes::new(&Mesh::new(&source), rng, 60.0, [10, 6]).spoil(rng);
        assert!(check_game(&source, &probes, 6) > 0, "{layers} layers");
    }
}

#[test]
fn every_path_agrees_where_a_step_is_shorter_than_the_rounding_of_a_height() {
    // The origin is in the middle of the slope, so positions there are far finer than their offsets from its corners.
    let slope = [[5000.0, -3000.0, 4500.0], [-700.0, 4000.0, -9000.0], [-4300.0, -1000.0, 4500.0]];
    let mesh = thick(&Source::from_triangles(&[slope; 9], &[]).unwrap(), 300.0);
    let step = Vec3::from(mesh.face(0).unwrap().normal) * -3e-5;
    let rng = &mut Rng::with_seed(12);
    let starts: Vec<Vec3> = (0..1500).flat_map(|_| [jitter(rng) * 1e-3; 2]).collect();
    let probes = Probes {
        spheres: starts.iter().map(|&start| Sphere::new(start + step, 0.0)).collect(),
        previous: starts.iter().map(|start| start.to_array()).collect(),
        mask: Mask::ALL,
    };
    let moving = reference::contacts(&mesh, probes.all()[2]);
    assert!(moving.iter().flatten().any(|contact| contact.depth > 2.0 * step.length()));
    check_default(&mesh, &probes, 2);
}

#[test]
fn a_group_that_covers_a_large_mesh_touches_all_of_it() {
    let tile = |x: f32, z: f32| [[x, 0.0, z], [x, 0.0, z + 1.0], [x + 1.0, 0.0, z]];
    let tiles: Vec<_> = (0..36_000u16).map(|index| tile((index % 200).into(), (index / 200).into())).collect();
    let mesh = Mesh::from_triangles(&tiles, &[]).unwrap();
    let spheres = [10.0, 20.0].map(|y| Sphere::new([100.0, y, 100.0], 500.0));
    let mut contacts = Contacts::new();
    mesh.group(Batch::overlap(&spheres), &mut PrismCache::new(), &mut contacts);
    assert_eq!(contacts.offsets(), [0, 36_000, 72_000]);
    assert!(bits(contacts.iter()) == bits(reference::contacts(&mesh, Batch::overlap(&spheres))));
}

#[test]
fn every_path_agrees_on_the_real_courses() {
    for (name, source) in wii_samples() {
        let mesh = Mesh::new(&source);
        let rng = &mut Rng::with_seed(2);
        let probes = Probes::new(&mesh, rng, 90.0, [40, 5]);
        assert!(check_default(&mesh, &probes, 5) > 10, "{name}");
        assert!(check_game(&source, &Probes::new(&mesh, rng, 90.0, [100, 20]), 20) > 100, "{name}");
        assert!(check_casts(&mesh, rng, 1000.0, 300) > 10, "{name}");
    }
}

#[test]
fn a_cache_serves_most_frames_of_a_body_that_moves_steadily() {
    let floor = Mesh::from_triangles(&[[[0.0, 0.0, 0.0], [0.0, 0.0, 9000.0], [9000.0, 0.0, 0.0]]], &[]).unwrap();
    let mut cache = PrismCache::new();
    let mut contacts = Contacts::new();
    for frame in 0..100u8 {
        let wheels = [100.0, 160.0].map(|z| Sphere::new([100.0 + 10.0 * f32::from(frame), 15.0, z], 20.0));
        floor.group(Batch::still(&wheels), &mut cache, &mut contacts);
        assert_eq!(contacts.all().len(), 2);
    }
    assert!(cache.hits() >= 80 && cache.hits() + cache.misses() == 100, "{cache:?}");
}

#[test]
fn the_number_of_threads_changes_nothing() {
    let rng = &mut Rng::with_seed(3);
    let source = heap(rng, 400.0);
    let mesh = thick(&source, 100.0);
    let game = GameMesh::new(&source).unwrap();
    let probes = Probes::new(&mesh, rng, 60.0, [3001, 20]);
    let casts: Vec<_> =
        probes.spheres.iter().zip(&probes.previous).map(|(&sphere, &to)| Cast::sweep(sphere, to)).collect();
    let answers = |threads| {
        let mut contacts = Contacts::new();
        let mut hits = Vec::new();
        let mut all = Vec::new();
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| {
            for batch in [probes.all()[2], probes.all()[1].groups_of(20), Batch::still(&[])] {
                mesh.batch(batch, &mut contacts);
                all.push(bits(contacts.iter()));
                game.batch(batch, &mut contacts);
                all.push(bits(contacts.iter()));
            }
            let mixed: Vec<Query> = (0..10_000).map(|index| queries(&probes, index)[index / 5 % 3]).collect();
            mesh.batch(Batch::each(&mixed), &mut contacts);
            all.push(bits(contacts.iter()));
            mesh.cast_batch(&casts[..5000], &mut hits);
        });
        (all, hits)
    };
    let alone = answers(1);
    assert!(alone.0[0].iter().flatten().count() > 1000 && alone.1.iter().flatten().count() > 100);
    assert!(answers(2) == alone && answers(5) == alone);
}
