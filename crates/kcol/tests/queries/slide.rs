//! Move and slide.

use fastrand::Rng;
use kcol::reference::{self, InstructionSet};
use kcol::{Cast, Mask, Mesh, Slide, Source, Sphere};
use kcol_core::Vec3;

use crate::meshes::{
    FLOOR, Triangle, assert_near, both_forms, heap, jitter, on_surface, quad, room_corner, wii_samples,
};

fn slide(mesh: &Mesh, from: [f32; 3], to: [f32; 3]) -> Slide {
    mesh.slide(Cast::sweep(Sphere::new(from, 50.0), to))
}

/// A floor along x that is 1000 wide, through these `[x, y]`.
fn strip(profile: &[[f32; 2]]) -> Vec<Triangle> {
    let panel = |pair: &[[f32; 2]]| {
        let [[x, y], [next_x, next_y]] = [pair[0], pair[1]];
        quad([[x, y, -500.0], [x, y, 500.0], [next_x, next_y, 500.0], [next_x, next_y, -500.0]])
    };
    profile.windows(2).flat_map(panel).collect()
}

/// Compares slides with the reference on every instruction set, and returns how many ended touching something.
fn check_against_reference(mesh: &Mesh, rng: &mut Rng, scale: f32, count: usize) -> usize {
    let mut random_cast = || {
        let radius = scale * [0.0, 1e-4, 0.2, 1.0, 6.0][rng.usize(..5)];
        let start = on_surface(mesh, rng) + jitter(rng) * 2.0 * scale;
        let cast = Cast::sweep(Sphere::new(start, radius), start + jitter(rng) * scale * [1.0, 20.0][rng.usize(..2)]);
        if rng.bool() { cast.two_sided() } else { cast }
    };
    let casts = Vec::from_iter((0..count).map(|_| random_cast()));
    let expected = Vec::from_iter(casts.iter().map(|&cast| reference::slide(mesh, cast)));
    for set in InstructionSet::all() {
        let mesh = set.mesh(mesh.clone());
        for (&cast, &expected) in casts.iter().zip(&expected) {
            assert_eq!(mesh.slide(cast), expected, "{cast:?} on {set:?}");
        }
    }
    expected.iter().filter(|slide| slide.grounded || slide.wall.is_some()).count()
}

#[test]
fn it_ends_where_a_mover_that_is_handed_every_triangle_does() {
    let mut rng = Rng::with_seed(4);
    for scale in [0.01, 1.0, 125.0] {
        let mesh = Mesh::new(&heap(&mut rng, scale));
        assert!(check_against_reference(&mesh, &mut rng, scale / 10.0, 200) > 10);
    }
    for (name, source) in wii_samples() {
        assert!(check_against_reference(&Mesh::new(&source), &mut rng, 50.0, 30) > 0, "{name}");
    }
}

#[test]
fn a_free_move_ends_exactly_at_its_goal() {
    let [mesh, _] = both_forms(&FLOOR);
    let jump = slide(&mesh, [100.0, 50.0, 100.0], [123.4, 90.1, 567.8]);
    assert_eq!((jump.position, jump.grounded, jump.floor, jump.wall), ([123.4, 90.1, 567.8], false, None, None));
    let along = slide(&mesh, [100.0, 50.0, 100.0], [600.0, 50.0, 600.0]);
    assert_eq!((along.position, along.grounded), ([600.0, 50.0, 600.0], true));
}

#[test]
fn it_slides_along_a_face_follows_a_crease_and_stops_in_a_corner() {
    for mesh in both_forms(&room_corner()) {
        for (to, end, has_wall) in [
            ([600.0, -200.0, 500.0], [600.0, 50.0, 500.0], false),
            ([-300.0, -200.0, 600.0], [50.0, 50.0, 600.0], true),
            ([-300.0, -200.0, -100.0], [50.0; 3], true),
        ] {
            let slide = slide(&mesh, [200.0, 100.0, 200.0], to);
            assert_near(slide.position, end, 0.02);
            assert_eq!((slide.floor.unwrap().normal, slide.wall.is_some()), ([0.0, 1.0, 0.0], has_wall));
            assert!(slide.grounded);
        }
    }
}

#[test]
fn it_rests_without_jitter_in_a_sharp_trough() {
    for mesh in both_forms(&strip(&[[-200.0, 1000.0], [0.0, 0.0], [200.0, 1000.0]])) {
        let bottom = 50.0 * 26f32.sqrt();
        let mut center = [60.0, 900.0, 0.0];
        for step in 1..=100 {
            center = slide(&mesh, center, [center[0], center[1] - 1000.0, center[2] + 3.0]).position;
            assert_near(center, [0.0, bottom, 3.0 * step as f32], 0.1);
        }
    }
}

#[test]
fn seams_give_no_bump_on_flat_or_gently_curved_floors() {
    for (offset, bend) in [(0.0, 0.0), (100_000.0, 0.0), (0.0, 1e-5), (0.0, -1e-5), (100_000.0, -1e-5)] {
        let profile: Vec<_> = (-30..=30).map(|step| step as f32 * 100.0).map(|x| [offset + x, bend * x * x]).collect();
        for mesh in both_forms(&strip(&profile)) {
            let mut center =
                Vec3::from(slide(&mesh, [offset - 2500.0, 200.0, 0.0], [offset - 2500.0, -200.0, 0.0]).position);
            for _ in 0..130 {
                let slide = slide(&mesh, center.into(), (center + Vec3::new(37.0, -5.0, 1.0)).into());
                let step = Vec3::from(slide.position) - center;
                center += step;
                assert!(slide.grounded && slide.wall.is_none(), "{slide:?}");
                assert!((step.x - 37.0).abs() < 0.5 && (step.z - 1.0).abs() < 0.02, "{step} at {center}");
                assert!((mesh.nearest(center, Mask::ALL).unwrap().distance() - 50.0).abs() < 0.1, "at {center}");
            }
        }
    }
}

#[test]
fn it_is_not_grounded_after_sliding_off_a_ledge() {
    let [mesh, _] = both_forms(&FLOOR);
    let slide = slide(&mesh, [600.0, 50.0, 300.0], [1000.0, 20.0, 300.0]);
    assert_eq!((slide.position, slide.grounded), ([1000.0, 20.0, 300.0], false));
}

#[test]
fn it_first_leaves_what_it_overlaps() {
    for mesh in both_forms(&room_corner()) {
        for (start, end) in [
            ([340.0, 10.0, 340.0], [340.0, 50.0, 340.0]),
            ([350.0, 0.0, 350.0], [350.0, 50.0, 350.0]),
            ([300.0, -20.0, 300.0], [300.0, 50.0, 300.0]),
            ([40.0, 30.0, 20.0], [50.0; 3]),
        ] {
            let slide = slide(&mesh, start, start);
            assert_near(slide.position, end, 0.02);
            assert!(slide.grounded);
        }
    }
}

#[test]
fn it_leaves_a_thin_wall_on_its_own_side() {
    for gap in [0.0, 10.0] {
        let near = [[0.0, 0.0, 0.0], [0.0, 0.0, 700.0], [0.0, 700.0, 0.0]];
        let far = [[gap, 0.0, 0.0], [gap, 700.0, 0.0], [gap, 0.0, 700.0]];
        let [mesh, _] = both_forms(&[far, near]);
        assert_near(slide(&mesh, [-20.0, 200.0, 200.0], [90.0, 210.0, 200.0]).position, [-50.0, 210.0, 200.0], 0.02);
    }
}

#[test]
fn it_passes_along_a_gap_that_just_fits() {
    let ceiling = FLOOR.map(|[a, b, c]| [a, c, b].map(|[x, _, z]| [x, 100.0, z]));
    for mesh in both_forms(&[FLOOR, ceiling].concat()) {
        assert_near(slide(&mesh, [100.0, 50.0, 100.0], [600.0, 20.0, 500.0]).position, [600.0, 50.0, 500.0], 0.02);
    }
}

#[test]
fn only_solid_types_stop_it() {
    let trigger = Mesh::new(&Source::from_triangles(&FLOOR, &[0x18; 2]).unwrap().with_wii_types());
    let fall = Cast::sweep(Sphere::new([100.0; 3], 50.0), [100.0, -100.0, 100.0]);
    let mut slides = Vec::new();
    trigger.slide_batch(&[fall, fall.mask(Mask::ALL), Cast::ray([100.0; 3], [f32::NAN; 3])], &mut slides);
    assert_eq!(slides.iter().map(|slide| slide.position[1].round()).collect::<Vec<_>>(), [-100.0, -100.0, 100.0]);
}
