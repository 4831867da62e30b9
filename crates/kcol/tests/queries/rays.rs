//! The searches that only rays take, against trying every triangle: where `f32` is in doubt, in fans, and in crowds.

use fastrand::Rng;
use kcol::{Cast, Mask, Mesh};
use kcol_core::Vec3;
use proptest::prelude::*;

use crate::meshes::{both_forms, heap, jitter, on_surface, quad};
use crate::references::compare_casts;

/// A point at any distance from an edge or a corner, from none to about `scale`.
fn near_rim(mesh: &Mesh, rng: &mut Rng, scale: f32) -> Vec3 {
    let Some([a, b, _]) = mesh.face(rng.u32(..mesh.prism_count() as u32)).map(|face| face.corners) else {
        return on_surface(mesh, rng);
    };
    Vec3::from(a).lerp(b.into(), [0.0, rng.f32()][rng.usize(..2)]) + jitter(rng) * scale * 10f32.powf(-9.0 * rng.f32())
}

/// A ray that ends at `target` or goes on past it.
fn ray_to(from: Vec3, target: Vec3, rng: &mut Rng) -> Cast {
    let cast = match rng.usize(..4) {
        0 => Cast::ray(from, target),
        1 => Cast::ray_along(from, target - from, f32::INFINITY),
        _ => Cast::ray(from, from.lerp(target, 3.0)),
    };
    if rng.bool() { cast.two_sided() } else { cast }
}

fn any_mask(rng: &mut Rng) -> Mask {
    [Mask::ALL, Mask(rng.u32(..) | rng.u32(..))][rng.usize(..2)]
}

/// Rays from near and far, head on and glancing.
fn rays(mesh: &Mesh, rng: &mut Rng, scale: f32, count: usize) -> Vec<Cast> {
    let ray = |_| {
        let target = if rng.bool() { near_rim(mesh, rng, scale) } else { on_surface(mesh, rng) };
        let axis = Vec3::AXES[rng.usize(..3)];
        let way = [jitter(rng), axis, axis + jitter(rng) * 1e-5][rng.usize(..3)] * scale * 10f32.powi(rng.i32(-3..4));
        let from = if rng.u8(..4) == 0 { near_rim(mesh, rng, scale) } else { target + way };
        ray_to(from, target, rng).mask(any_mask(rng))
    };
    (0..count).map(ray).collect()
}

/// Fans of any number of rays and any width, a few of them with a ray that is not valid.
fn fans(mesh: &Mesh, rng: &mut Rng, scale: f32, count: usize) -> Vec<Cast> {
    let mut casts = Vec::new();
    for _ in 0..count {
        let middle = near_rim(mesh, rng, scale);
        let way = [jitter(rng), Vec3::AXES[rng.usize(..3)]][rng.usize(..2)] * scale * 10f32.powi(rng.i32(-1..3));
        let width = way.length() * [0.0, 1e-6, 0.02, 0.2, 1.0][rng.usize(..5)];
        let mask = any_mask(rng);
        for _ in 0..[64, 64, rng.usize(1..100)][rng.usize(..3)] {
            let target = if rng.u32(..500) == 0 { Vec3::NAN } else { middle + jitter(rng) * width };
            casts.push(ray_to(middle + way, target, rng).mask(mask));
        }
    }
    casts
}

proptest! {
    #![proptest_config(kcol_testkit::seeded(32))]

    #[test]
    fn rays_and_fans_equal_trying_every_triangle(seed: u64, power in -12..=12) {
        let rng = &mut Rng::with_seed(seed);
        let scale = 10f32.powi(power);
        let mesh = Mesh::new(&heap(rng, scale));
        let casts = [fans(&mesh, rng, scale, 8), rays(&mesh, rng, scale, 256)].concat();
        prop_assume!(compare_casts(&mesh, &casts) > 0);
    }
}

#[test]
fn rays_agree_on_the_seams_of_floors_that_coincide() {
    let at = |x: i32, z: i32| [40_000.0 + 300.0 * x as f32, 0.0, 300.0 * z as f32];
    let cells = (0..72).map(|cell| (cell / 6 % 6, cell % 6));
    let tiles: Vec<_> =
        cells.flat_map(|(x, z)| quad([at(x, z), at(x, z + 1), at(x + 1, z + 1), at(x + 1, z)])).collect();
    let rng = &mut Rng::with_seed(1);
    for mesh in both_forms(&tiles) {
        let casts = [fans(&mesh, rng, 300.0, 20), rays(&mesh, rng, 300.0, 1000)].concat();
        assert!(compare_casts(&mesh, &casts) > 500);
    }
}

#[test]
fn rays_agree_where_they_cross_much_of_the_tree() {
    let rng = &mut Rng::with_seed(2);
    let mut triangle = || {
        let middle = jitter(rng) * 1000.0;
        [(); 3].map(|()| (middle + jitter(rng) * 300.0).to_array())
    };
    let thicket: Vec<_> = (0..3000).map(|_| triangle()).collect();
    let attributes: Vec<_> = (0..3000).map(|prism| prism % 32).collect();
    let mesh = Mesh::from_triangles(&thicket, &attributes).unwrap();
    let mut casts = [fans(&mesh, rng, 300.0, 3), rays(&mesh, rng, 300.0, 200)].concat();
    // Few triangles have this type, so these rays go a long way.
    casts.extend(casts.clone().into_iter().map(|cast| cast.mask(Mask::of(7))));
    assert!(compare_casts(&mesh, &casts) > 200);
}

#[test]
fn fans_agree_where_the_triangles_are_smaller_than_the_gaps_between_rays() {
    let at = |x: i32, z: i32| [x as f32, ((x * z) % 3) as f32 * 0.1, z as f32];
    let cells = (0..1600).map(|cell| (cell / 40, cell % 40));
    let tiles: Vec<_> =
        cells.flat_map(|(x, z)| quad([at(x, z), at(x, z + 1), at(x + 1, z + 1), at(x + 1, z)])).collect();
    let mesh = Mesh::from_triangles(&tiles, &[]).unwrap();
    let rng = &mut Rng::with_seed(4);
    // There are enough for a fan to be tried again after the first is abandoned.
    let targets = (0..640).map(|_| Vec3::new(20.0, -1.0, 20.0) + jitter(rng) * Vec3::new(22.0, 0.0, 22.0));
    let casts: Vec<_> = targets.map(|target| Cast::ray([20.0, 150.0, 20.0], target)).collect();
    assert!(compare_casts(&mesh, &casts) > 400);
}

#[test]
fn rays_agree_in_a_tree_that_is_deep_and_narrow() {
    // Each triangle dwarfs all the smaller ones, so the tree peels them off a few at a time.
    let sizes = (0..400).map(|index| 1e-12 * 1.17f32.powi(index));
    let nested: Vec<_> = sizes.map(|size| [[size, 0.0, 0.0], [size, size, 0.0], [size, 0.0, size]]).collect();
    let mesh = Mesh::from_triangles(&nested, &[]).unwrap();
    let through = |[[size, ..], ..]: [[f32; 3]; 3]| [1.1, 0.9].map(|x| [x * size, 0.2 * size, 0.2 * size]);
    let casts: Vec<_> = nested.into_iter().map(through).map(|[from, to]| Cast::ray(from, to)).collect();
    assert_eq!(compare_casts(&mesh, &casts), 400);
}

#[test]
fn rays_agree_on_the_real_courses() {
    let Some(samples) = kcol_testkit::samples() else { return };
    for course in kcol_testkit::REAL_COURSES {
        let mesh = Mesh::open(samples.join(course)).unwrap();
        let rng = &mut Rng::with_seed(3);
        let casts = [fans(&mesh, rng, 1000.0, 6), rays(&mesh, rng, 1000.0, 600)].concat();
        assert!(compare_casts(&mesh, &casts) > 300, "{course}");
    }
}
