//! Overlaps, every hit along a cast, and filters, against plain loops over a world that is baked into one mesh.

use std::collections::HashMap;

use fastrand::Rng;
use kcol::broad::Layers;
use kcol::world::{Kind, Object, Part, Targets};
use kcol::{Cast, Hit, Mask, Sphere, reference};
use kcol_core::Quat;
use proptest::prelude::*;

use crate::*;

/// What a transform in `f32` may change a length by, with room for a glancing hit.
const TOLERANCE: f32 = 0.05;

/// A random world, and what [`Sample::targets`] can find in it, in world space.
struct Sample {
    world: World,
    targets: Targets,
    baked: Mesh,
    /// By prism of `baked`.
    parts: Vec<Part>,
    hitboxes: Vec<(Part, Sphere)>,
}

fn point(rng: &mut Rng, size: f32) -> Vec3 {
    (Vec3::new(rng.f32(), rng.f32(), rng.f32()) * 2.0 - 1.0) * size
}

fn random_mesh(rng: &mut Rng, size: f32) -> Arc<Mesh> {
    let square = |index: usize| (point(rng, size), point(rng, 1.0).normalize(), [ROAD, WALL][index % 2]);
    squares(size / 2.0, &(0..4).map(square).collect::<Vec<_>>())
}

impl Sample {
    fn new(rng: &mut Rng) -> Self {
        let mut world = World::new(random_mesh(rng, 300.0));
        let mut faces: Vec<_> = world
            .course()
            .faces()
            .map(|face| (Part::Course { prism: face.prism, attribute: face.attribute }, face.corners, face.attribute))
            .collect();
        for index in 0..rng.u32(..16) {
            let position = point(rng, 300.0);
            let rotation = Quat::from_scaled_axis(point(rng, 2.0));
            let mut object = Object::new(random_mesh(rng, 40.0), position);
            object.rotation = rotation.to_array();
            object.scale = 0.5 + 2.0 * rng.f32();
            object.layers = Layers::new(1 << (index % 3), 0);
            let id = world.add_object(object.clone());
            let place = |corner: [f32; 3]| (rotation * Vec3::from(corner) * object.scale + position).into();
            for face in object.mesh.faces().filter(|_| index % 3 != 2) {
                faces.push((
                    Part::Object { id, prism: face.prism, attribute: face.attribute },
                    face.corners.map(place),
                    face.attribute,
                ));
            }
        }

        let mut targets = Targets::on_layers(0b011, u32::MAX);
        let mut hitboxes = Vec::new();
        for index in 0..20 {
            let spheres = [(); 3].map(|()| Sphere::new(point(rng, 30.0), 10.0 + 30.0 * rng.f32()));
            let position = point(rng, 300.0);
            let mut body = Body::new(&Shape::new(&spheres).unwrap(), position);
            body.kind = [Kind::Solid, Kind::Ghost, Kind::Trigger][index % 3];
            let id = world.add_body(body);
            if index == 0 {
                targets = targets.except(id);
            } else if index % 3 != 2 {
                let place = |sphere: Sphere| Sphere::new(position + Vec3::from(sphere.center), sphere.radius);
                hitboxes.extend((0..).map(|hitbox| Part::Body { id, hitbox }).zip(spheres.map(place)));
            }
        }
        let (triangles, attributes): (Vec<_>, Vec<_>) = faces.iter().map(|face| (face.1, face.2)).unzip();
        let baked = Mesh::from_triangles(&triangles, &attributes).unwrap();
        Self { world, targets, baked, parts: faces.iter().map(|face| face.0).collect(), hitboxes }
    }

    /// The distance to everything that a sphere hits on its way.
    fn distances(&self, sphere: Sphere, to: Vec3) -> HashMap<Part, f32> {
        let cast = Cast::sweep(sphere, to);
        let length = to.distance(sphere.center.into());
        let on_meshes =
            reference::cast_all(&self.baked, cast).into_iter().map(|hit| (self.parts[hit.prism as usize], hit.t));
        let on_bodies = self
            .hitboxes
            .iter()
            .filter_map(|&(part, other)| Some((part, cast.meets(Cast::sweep(other, other.center))?.t)));
        on_meshes.chain(on_bodies).map(|(part, t)| (part, t * length)).collect()
    }
}

proptest! {
    #![proptest_config(kcol_testkit::seeded(20))]

    #[test]
    fn casts_find_what_trying_everything_finds(seed: u64) {
        let rng = &mut Rng::with_seed(seed);
        let scene = Sample::new(rng);
        let Sample { world, targets, .. } = &scene;
        let mut hits = Vec::new();
        let mut count = 0;
        let mut batch = Vec::new();
        for _ in 0..40 {
            let sphere = Sphere::new(point(rng, 400.0), [0.0, 15.0][rng.usize(..2)]);
            let direction = point(rng, 200.0) - Vec3::from(sphere.center);
            let to = Vec3::from(sphere.center) + direction.normalize() * 2000.0;
            let expected = scene.distances(sphere, to);
            let along = |length| Cast::sweep_along(sphere, direction, length);
            for cast in [Cast::sweep(sphere, to), along(2000.0), along(f32::INFINITY)] {
                world.cast_all(cast.targets(*targets), &mut hits);
                prop_assert_eq!(hits.len(), expected.len());
                prop_assert!(hits.iter().all(|hit| (hit.distance - expected[&hit.with]).abs() < TOLERANCE), "{hits:?}");
                prop_assert!(hits.is_sorted_by(|a, b| a.distance < b.distance + TOLERANCE));
                prop_assert_eq!(world.cast(cast.targets(*targets)), hits.first().copied());
                prop_assert_eq!(world.is_blocked(cast.targets(*targets)), !hits.is_empty());
                let filter = |hit: &Hit<Part>| hit.attribute() != Some(WALL) && hit.normal[1] < 0.3;
                prop_assert_eq!(world.cast_where(cast.targets(*targets), filter), hits.iter().copied().find(filter));
                count += hits.len();
                batch.push(cast.targets(*targets));
            }
            let capsule = kcol::Capsule::new(sphere.center, Vec3::from(sphere.center) + point(rng, 40.0), 15.0);
            let cast = Cast::sweep_along(capsule, direction, f32::INFINITY).targets(*targets);
            world.cast_all(cast, &mut hits);
            prop_assert_eq!(world.cast(cast), hits.first().copied());
            prop_assert_eq!(world.is_blocked(cast), !hits.is_empty());
            for hit in hits.iter().filter(|hit| hit.distance > 0.0) {
                let moved = capsule.ends.map(|end| Vec3::from(end) + direction.normalize() * hit.distance);
                let mut touches = Vec::new();
                world.overlaps(kcol::Capsule::new(moved[0], moved[1], 16.0), *targets, &mut touches);
                prop_assert!(touches.iter().any(|touch| touch.with == hit.with && (touch.depth - 1.0).abs() < TOLERANCE));
            }
            world.cast_all(along(300.0).targets(*targets), &mut hits);
            prop_assert_eq!(hits.len(), expected.values().filter(|&&distance| distance <= 300.0).count());
            prop_assert!(hits.iter().all(|hit| (hit.t * 300.0 - hit.distance).abs() < TOLERANCE));
        }
        prop_assert!(count > 30);
        let (mut firsts, mut blocked) = (Vec::new(), Vec::new());
        world.cast_batch(&batch, &mut firsts);
        world.is_blocked_batch(&batch, &mut blocked);
        prop_assert_eq!(blocked, Vec::from_iter(firsts.iter().map(Option::is_some)));
        prop_assert_eq!(firsts, Vec::from_iter(batch.iter().map(|&cast| world.cast(cast))));
    }

    #[test]
    fn overlaps_find_what_trying_everything_finds(seed: u64) {
        let rng = &mut Rng::with_seed(seed);
        let Sample { world, targets, baked, parts, hitboxes } = Sample::new(rng);
        let mut overlaps = Vec::new();
        let mut count = 0;
        for _ in 0..60 {
            let center = point(rng, 300.0);
            let sphere = Sphere::new(center, 150.0 * rng.f32());
            let mask = [Mask::ALL, Mask::WALL, Mask::NONE][rng.usize(..3)];
            let mut expected = Vec::new();
            for face in baked.faces().filter(|face| mask.contains(face.attribute)) {
                let point = Vec3::from(baked.nearest_on(face.prism, center).unwrap());
                let (normal, distance) = (center - point).normalize_and_length();
                let depth = sphere.radius - distance;
                expected.extend((depth > 0.0).then_some((parts[face.prism as usize], depth, point, normal)));
            }
            for &(part, hitbox) in &hitboxes {
                let (normal, distance) = (center - Vec3::from(hitbox.center)).normalize_and_length();
                let depth = sphere.radius + hitbox.radius - distance;
                let point = Vec3::from(hitbox.center) + normal * hitbox.radius;
                expected.extend((depth > 0.0).then_some((part, depth, point, normal)));
            }

            world.overlaps(sphere, kcol::Filter::from(mask).targets(targets), &mut overlaps);
            prop_assert_eq!(overlaps.len(), expected.len());
            for (found, (part, depth, point, normal)) in overlaps.iter().zip(expected) {
                prop_assert_eq!(found.with, part);
                prop_assert!((found.depth - depth).abs() < TOLERANCE);
                assert_near(found.point, point);
                assert_near(found.normal, normal);
            }
            count += overlaps.len();

            let filter = kcol::Filter::from(mask).targets(targets);
            for shape in [sphere.into(), kcol::Capsule::new(center, center + point(rng, 80.0), 5.0)] {
                let nearest = world.nearest(shape, filter).unwrap();
                let growth = nearest.distance() + 10.0;
                world.overlaps(kcol::Capsule { radius: shape.radius + growth, ..shape }, filter, &mut overlaps);
                let deepest = overlaps.iter().map(|touch| touch.depth - growth).fold(f32::MIN, f32::max);
                prop_assert!((nearest.depth - deepest).abs() < TOLERANCE, "{nearest:?} is not {deepest} deep");
            }
        }
        prop_assert!(count > 10);
        world.overlaps(Sphere::new([0.0; 3], f32::INFINITY), kcol::Filter::from(Mask::ALL).targets(targets), &mut overlaps);
        prop_assert_eq!(overlaps, []);
    }
}
