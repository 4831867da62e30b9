//! What a query does when it is told nothing else, and what a mask then changes.

use fastrand::Rng;
use kcol::{Batch, Capsule, Cast, Contacts, Filter, GameCache, GameMesh, Mask, Mesh, Query, Source, Sphere};
use kcol_core::{Quat, Vec3};

use crate::meshes::{FLOOR, assert_near, both_forms, jitter};

const SOUND_TRIGGER: u16 = 0x18;
const FALL_BOUNDARY: u16 = 0x10;

/// A road, under a sound trigger at a height of 200.
fn road_under_trigger() -> Mesh {
    let trigger = FLOOR.map(|corners| corners.map(|[x, _, z]| [x, 200.0, z]));
    let source = Source::from_triangles(&[FLOOR, trigger].concat(), &[0, 0, SOUND_TRIGGER, SOUND_TRIGGER]).unwrap();
    Mesh::new(&source.with_wii_types())
}

fn shapes(center: Vec3) -> [Capsule; 3] {
    [
        center.into(),
        Sphere::new(center, 20.0).into(),
        Capsule::new(center - Vec3::X * 30.0, center + Vec3::X * 30.0, 20.0),
    ]
}

#[test]
fn with_no_mask_every_query_meets_the_solid_types() {
    let mesh = road_under_trigger();
    let (mut hits, mut firsts, mut touches) = (Vec::new(), Vec::new(), Vec::new());
    for shape in shapes(Vec3::new(100.0, 400.0, 200.0)) {
        for (filter, attribute) in [(Filter::SOLID, 0), (Mask::ALL.into(), SOUND_TRIGGER)] {
            let down = Cast::sweep_along(shape, Vec3::NEG_Y, f32::INFINITY).filter(filter);
            mesh.cast_all(down, &mut hits);
            mesh.cast_batch(&[down; 64], &mut firsts);
            let first = Some(hits[0]);
            assert_eq!([mesh.cast(down), mesh.cast_where(down, |_| true), firsts[63]], [first; 3]);
            assert_eq!([hits[0].attribute, mesh.nearest(shape, filter).unwrap().attribute], [attribute; 2]);
            assert_eq!(mesh.is_blocked(Cast::sweep_along(shape, Vec3::NEG_Y, 300.0).filter(filter)), attribute != 0);
            mesh.overlaps(Capsule { radius: 250.0, ..shape }, filter, &mut touches);
            assert_eq!(touches.is_empty(), attribute == 0);
        }
    }
    let ball = Sphere::new([100.0, 210.0, 200.0], 20.0);
    assert_eq!(mesh.contacts(Query::overlap(ball), &mut Contacts::new())[0].attribute, SOUND_TRIGGER);
}

#[test]
fn a_mask_has_a_move_report_a_trigger_and_never_stop_at_it() {
    let mesh = road_under_trigger();
    for shape in shapes(Vec3::new(100.0, 400.0, 200.0)) {
        let fall = Cast::sweep(shape, [100.0, -400.0, 200.0]);
        let [plain, masked] = [fall, fall.mask(Mask::ALL)].map(|cast| mesh.slide(cast));
        assert_near(plain.position, [100.0, shape.radius, 200.0], 0.01);
        assert_eq!((masked.position, masked.grounded), (plain.position, true));
        assert_eq!([plain.types, masked.types], [Mask::of(0), Mask::of(0) | Mask::of(SOUND_TRIGGER)]);
        assert_eq!(mesh.slide(fall.mask(Mask::of(SOUND_TRIGGER))).position[1], -400.0);
    }
}

#[test]
fn a_place_behind_a_thick_face_is_free() {
    let [_, kcl] = both_forms(&FLOOR);
    let under = Sphere::new([100.0, -100.0, 200.0], 20.0);
    assert_eq!(kcl.contacts(Query::overlap(under), &mut Contacts::new()).len(), 1);
    let mut touches = Vec::new();
    kcl.overlaps(under, Filter::SOLID, &mut touches);
    assert_eq!(touches, []);
    kcl.overlaps(Sphere { radius: 110.0, ..under }, Filter::SOLID, &mut touches);
    assert_eq!((touches[0].depth, touches[0].normal), (10.0, [0.0, -1.0, 0.0]));
}

#[test]
fn a_response_frees_a_sphere_from_a_corner_of_any_angle() {
    let rng = &mut Rng::with_seed(4);
    let mut buffer = Contacts::new();
    for degrees in [10.0f32, 30.0, 60.0, 90.0, 150.0] {
        let turn = Quat::from_scaled_axis(jitter(rng) * 3.0);
        let (sin, cos) = (0.5 * degrees).to_radians().sin_cos();
        let side = |x: f32| [[0.0, 0.0, -90.0 * x], [0.0, 0.0, 90.0 * x], [90.0 * sin * x, 90.0 * cos, 0.0]];
        let groove = [side(1.0), side(-1.0)].map(|corners| corners.map(|corner| (turn * Vec3::from(corner)).into()));
        let mesh = Mesh::from_triangles(&groove, &[]).unwrap();
        let sphere = Sphere::new(turn * Vec3::Y * (0.9 / sin), 1.0);
        let contacts = mesh.contacts(Query::overlap(sphere), &mut buffer);
        assert_eq!(contacts.len(), 2);
        let free = Vec3::from(sphere.center) + Vec3::from(mesh.response(contacts).push);
        assert_near(free.into(), (turn * Vec3::Y / sin).into(), 1e-3);
        assert_near(mesh.push_out(sphere).position, free.into(), 1e-2);
    }
}

#[test]
fn a_response_between_opposing_faces_ends_midway() {
    let ceiling = FLOOR.map(|[a, b, c]| [a, c, b].map(|[x, _, z]| [x, 60.0, z]));
    let mesh = Mesh::from_triangles(&[FLOOR, ceiling].concat(), &[]).unwrap();
    let contacts = &mut Contacts::new();
    let push = mesh.response(mesh.contacts(Query::still(Sphere::new([100.0, 20.0, 200.0], 50.0)), contacts)).push;
    assert_near(push, [0.0, 10.0, 0.0], 0.05);
}

#[test]
fn a_slide_that_runs_out_of_sweeps_says_so() {
    // The sphere is led a quarter of the way round the inside of a pipe with 2,000 sides.
    let at = |side: u16, y: f32| {
        let (sin, cos) = (f32::from(side) / 2000.0 * std::f32::consts::TAU).sin_cos();
        [100.0 * cos, y, 100.0 * sin]
    };
    let inward = |side: u16| [at(side, -500.0), at(side + 1, -500.0), at(side, 500.0)];
    let walls = |side: u16| [inward(side), [at(side + 1, -500.0), at(side + 1, 500.0), at(side, 500.0)]];
    let pipe = Mesh::from_triangles(&(0..2000).flat_map(walls).collect::<Vec<_>>(), &[]).unwrap();
    let ball = Sphere::new([99.0, 0.0, 0.0], 0.01);
    assert!(!pipe.slide(Cast::sweep(ball, [0.0; 3])).stopped_short);
    assert!(pipe.slide(Cast::sweep_along(ball, [0.0, -1.0, 0.0], f32::INFINITY)).stopped_short);
    assert!(pipe.slide(Cast::sweep(ball, [0.0, 0.0, 1e4])).stopped_short);
}

#[test]
fn a_game_mesh_from_arrays_has_the_wiis_one_way_types() {
    let mesh = GameMesh::new(&Source::from_triangles(&FLOOR, &[FALL_BOUNDARY; 2]).unwrap()).unwrap();
    let sphere = Sphere::new([100.0, 40.0, 200.0], 50.0);
    let count = |from_y| mesh.contacts(Query::moving(sphere, [100.0, from_y, 200.0]), &mut Contacts::new()).len();
    assert_eq!([count(45.0), count(35.0)], [1, 0]);
    assert_eq!(mesh.response(mesh.contacts(Query::still(sphere), &mut Contacts::new())).push, [0.0; 3]);
}

#[test]
fn an_empty_cache_finds_nothing_as_in_the_game() {
    let mesh = GameMesh::new(&Source::from_triangles(&FLOOR, &[]).unwrap()).unwrap();
    let spheres = [Sphere::new([100.0, 40.0, 200.0], 50.0); 2];
    let (mut cache, mut contacts) = (GameCache::new(), Contacts::new());
    for (height, expected) in [(900.0, 0), (100.0, 1)] {
        mesh.fill_cache(&mut cache, Sphere::new([500.0, height, 500.0], 200.0), Mask::ALL);
        for count in [1, 2] {
            mesh.group(Batch::still(&spheres[..count]), &cache, &mut contacts);
            assert_eq!(contacts.all().len(), expected * count);
        }
    }
}
