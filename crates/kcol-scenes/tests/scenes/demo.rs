use std::collections::HashSet;

use glam::Vec3;
use kcol::{Cast, Mask, Mesh};
use kcol_scenes::demo_course;

#[test]
fn its_bits_are_the_same_on_every_machine() {
    let course = demo_course();
    let numbers = course.triangles.as_flattened().as_flattened().iter().map(|number| number.to_bits());
    let words = numbers.chain(course.attributes.iter().map(|&attribute| attribute.into()));
    let hash = words.fold(0u64, |hash, word| (hash ^ u64::from(word)).wrapping_mul(0x100_0000_01B3));
    assert_eq!((course.triangles.len(), hash), (4454, 12784457013091305678));
}

#[test]
fn it_is_open_only_along_the_tops_of_its_walls() {
    let course = demo_course();
    let edges = |&[a, b, c]: &[[f32; 3]; 3]| [[a, b], [b, c], [c, a]].map(|edge| edge.map(|end| end.map(f32::to_bits)));
    let all: HashSet<_> = course.triangles.iter().flat_map(edges).collect();
    for (triangle, &attribute) in course.triangles.iter().zip(&course.attributes) {
        let is_joined = edges(triangle).iter().all(|&[from, to]| all.contains(&[to, from]));
        assert!(is_joined || Mask::WALL.contains(attribute), "{triangle:?} has an open edge");
    }
}

#[test]
fn its_route_is_on_the_road() {
    let course = demo_course();
    let mesh = Mesh::new(&course.source());
    assert!(course.route.len() > 50);
    for point in course.route.iter().map(|point| Vec3::from(point.position)) {
        let hit = mesh.cast(Cast::ray(point + Vec3::Y * 300.0, point - Vec3::Y * 300.0)).unwrap();
        assert!(Mask::FLOOR.contains(hit.attribute) && (hit.t - 0.5).abs() < 1e-3, "{point}: {hit:?}");
    }
}
