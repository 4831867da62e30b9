//! A nearest point comes from the grid if it is within the grid's radius, and otherwise from the BVH.

use std::sync::Arc;

use fastrand::Rng;
use kcol::world::{Object, World};
use kcol::{Capsule, Mask, Mesh, Source, reference};
use kcol_core::{Quat, Vec3};

use crate::meshes::{heap, jitter, on_surface, wii_samples};

/// The radius that the grid of a Wii course serves.
const GRID_RADIUS: f32 = 250.0;

/// A point or a capsule on either side of a mesh's surface, often about a grid's radius from it, and a mask.
fn probe(mesh: &Mesh, rng: &mut Rng) -> (Capsule, Mask) {
    let distance = GRID_RADIUS * [rng.f32(), 0.97 + 0.06 * rng.f32(), 1.0 + rng.f32()][rng.usize(..3)];
    let middle = on_surface(mesh, rng) + jitter(rng).normalize() * distance;
    let half_axis = jitter(rng) * [0.0, 0.0, 20.0, 150.0][rng.usize(..4)];
    let shape = Capsule::new(middle - half_axis, middle + half_axis, [0.0, 30.0][rng.usize(..2)]);
    (shape, [Mask::ALL, Mask(rng.u32(..))][rng.usize(..2)])
}

/// The least gap to any triangle of the types in `mask`.
fn least_gap(mesh: &Mesh, shape: Capsule, mask: Mask) -> Option<f32> {
    let touches = reference::touches(mesh, shape).into_iter().filter(|touch| mask.contains(touch.attribute));
    touches.map(|touch| -touch.depth).reduce(f32::min)
}

/// Returns how many answers were well within the grid's radius, and how many beyond it.
fn check(mesh: &Mesh, rng: &mut Rng, count: usize) -> [usize; 2] {
    let mut counts = [0; 2];
    for _ in 0..count {
        let (shape, mask) = probe(mesh, rng);
        let least = least_gap(mesh, shape, mask);
        for limit in [f32::INFINITY, 2.0 * GRID_RADIUS * rng.f32()] {
            let found = mesh.nearest_within(shape, limit, mask).map(|touch| -touch.depth);
            assert_eq!(found, least.filter(|&gap| gap < limit), "{shape:?} within {limit}, {mask:?}");
        }
        counts[0] += usize::from(least.is_some_and(|gap| gap < 0.5 * GRID_RADIUS));
        counts[1] += usize::from(least.is_some_and(|gap| gap > GRID_RADIUS));
    }
    counts
}

#[test]
fn it_equals_trying_every_triangle_within_the_grids_radius_and_beyond() {
    let rng = &mut Rng::with_seed(1);
    let counts = Vec::from_iter((0..30).map(|_| check(&Mesh::new(&heap(rng, 700.0)), rng, 60)));
    assert!([0, 1].iter().all(|&side| counts.iter().map(|own| own[side]).sum::<usize>() > 200), "{counts:?}");
}

#[test]
fn it_equals_trying_every_triangle_of_a_real_course() {
    let rng = &mut Rng::with_seed(2);
    for (name, source) in wii_samples() {
        assert!(check(&Mesh::new(&source), rng, 20)[0] > 0, "{name}");
    }
}

#[test]
fn it_is_the_same_on_a_stretched_object_as_on_its_triangles() {
    let rng = &mut Rng::with_seed(3);
    for _ in 0..30 {
        let mesh = Arc::new(Mesh::new(&heap(rng, 700.0)));
        let stretch = jitter(rng).map(|part| 3f32.powf(part));
        let rotation = Quat::from_scaled_axis(jitter(rng) * 3.0);
        let place = |corner: [f32; 3]| (rotation * (Vec3::from(corner) * stretch)).to_array();
        let (triangles, attributes): (Vec<_>, Vec<_>) =
            mesh.faces().map(|face| (face.corners.map(place), face.attribute)).unzip();
        let baked = Mesh::new(&Source::from_triangles(&triangles, &attributes).unwrap().with_wii_types());
        let mut object = Object::new(mesh, [0.0; 3]);
        (object.rotation, object.stretch) = (rotation.to_array(), stretch.into());
        let mut world = World::new(Mesh::from_triangles(&[], &[]).unwrap());
        world.add_object(object);
        for _ in 0..40 {
            let (shape, mask) = probe(&baked, rng);
            let gaps = [world.nearest(shape, mask).map(|touch| -touch.depth), least_gap(&baked, shape, mask)];
            // How deep an axis is in a face that it pierces depends on the side that it is measured from.
            let [found, least] = gaps.map(|gap| gap.map_or(-1.0, |gap| gap.max(0.0)));
            assert!((found - least).abs() < 0.5, "{gaps:?} for {shape:?}");
        }
    }
}
