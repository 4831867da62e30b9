//! Random worlds against slow references that try every object and every pair of hitboxes.

use fastrand::Rng;
use kcol::world::{Body, BodyId, Event, Kind, Object, ObjectId, Part, Shape, World};
use kcol::{Cast, Mask, Sphere};
use kcol_core::{Quat, Vec3};
use proptest::prelude::*;

use crate::*;

fn point(rng: &mut Rng, half_extent: f32) -> Vec3 {
    (Vec3::new(rng.f32(), rng.f32(), rng.f32()) * 2.0 - 1.0) * half_extent
}

/// Bodies and objects in a cube, after some of each have been removed.
fn random_world(rng: &mut Rng, bodies: usize, half_extent: f32) -> (World, Vec<ObjectId>) {
    let mut world = World::new(squares(5000.0, &[(Vec3::Y * -half_extent, Vec3::Y, ROAD)]));
    let cube = squares(
        30.0,
        &[Vec3::AXES, Vec3::AXES.map(|a| -a)].concat().iter().map(|&n| (n * 30.0, n, WALL)).collect::<Vec<_>>(),
    );
    let mut objects = Vec::new();
    // Few objects are tried one by one, and many go through the broad phase.
    for _ in 0..rng.u32(6..20) {
        let mut object = Object::new(cube.clone(), point(rng, half_extent));
        object.rotation = Quat::from_scaled_axis(point(rng, 3.0)).to_array();
        object.scale = 0.5 + 2.0 * rng.f32();
        objects.push(world.add_object(object));
    }
    let mut ids = Vec::new();
    for _ in 0..bodies {
        let hitboxes: Vec<_> =
            (0..rng.u32(1..24)).map(|_| Sphere::new(point(rng, 30.0), 3.0 + 12.0 * rng.f32())).collect();
        let mut body = Body::new(&Shape::new(&hitboxes).unwrap(), point(rng, half_extent));
        body.rotation = Quat::from_scaled_axis(point(rng, 3.0)).to_array();
        ids.push(world.add_body(body));
    }
    for _ in 0..4 {
        world.remove_object(objects.swap_remove(rng.usize(..objects.len()))).unwrap();
        world.remove_body(ids.swap_remove(rng.usize(..ids.len()))).unwrap();
    }
    (world, objects)
}

fn hitboxes(body: &Body) -> impl Iterator<Item = Sphere> {
    let place = |center: [f32; 3]| Vec3::from(body.position) + Quat::from_array(body.rotation) * Vec3::from(center);
    body.shape.hitboxes().iter().map(move |hitbox| Sphere::new(place(hitbox.center), hitbox.radius))
}

fn overlap(a: &Body, b: &Body) -> f32 {
    let depth = |p: Sphere, q: Sphere| p.radius + q.radius - Vec3::from(p.center).distance(q.center.into());
    hitboxes(a).flat_map(|p| hitboxes(b).map(move |q| depth(p, q))).fold(f32::MIN, f32::max)
}

fn reference_cast(world: &World, objects: &[ObjectId], sphere: Sphere, to: Vec3) -> Option<(f32, Part)> {
    let cast = Cast::sweep(sphere, to);
    let on_course = world.course().cast(cast).map(|hit| (hit.t, hit.with.into()));
    let on_objects = objects.iter().filter_map(|&id| {
        let Object { mesh, position, rotation, scale, .. } = &world[id];
        let local = |point: Vec3| Quat::from_array(*rotation).inverse() * (point - Vec3::from(*position)) / *scale;
        let hit = mesh.cast(Cast::sweep(Sphere::new(local(sphere.center.into()), sphere.radius / scale), local(to)))?;
        // A sweep can meet two prisms at once, on their shared edge.
        Some((hit.t, Part::Object { id, prism: 0, attribute: WALL }))
    });
    let on_bodies = world.bodies().flat_map(|(id, body)| {
        let hit = move |(hitbox, s): (u32, Sphere)| {
            Some((cast.meets(Cast::sweep(s, s.center))?.t, Part::Body { id, hitbox }))
        };
        (0..).zip(hitboxes(body)).filter_map(hit)
    });
    on_course.into_iter().chain(on_objects).chain(on_bodies).min_by(|a, b| a.0.total_cmp(&b.0))
}

proptest! {
    #![proptest_config(kcol_testkit::seeded(8))]

    #[test]
    fn casts_hit_what_trying_everything_hits(seed: u64) {
        let mut rng = Rng::with_seed(seed);
        let (world, objects) = random_world(&mut rng, 30, 300.0);
        let mut random = || (Sphere::new(point(&mut rng, 400.0), [0.0, 9.0][rng.usize(..2)]), point(&mut rng, 400.0));
        let paths: Vec<_> = (0..600).map(|_| random()).collect();
        let casts: Vec<_> = paths.iter().map(|&(sphere, to)| Cast::sweep(sphere, to)).collect();
        let mut hits = Vec::new();
        let mut blocked = Vec::new();
        let mut slides = Vec::new();
        world.cast_batch(&casts, &mut hits);
        world.is_blocked_batch(&casts, &mut blocked);
        world.slide_batch(&casts[..50], &mut slides);
        prop_assert_eq!(slides, Vec::from_iter(casts[..50].iter().map(|&cast| world.slide(cast))));
        prop_assert!(hits.iter().flatten().count() > 100);
        for (at, &(sphere, to)) in paths.iter().enumerate() {
            let slow = reference_cast(&world, &objects, sphere, to);
            prop_assert_eq!((hits[at].is_some(), blocked[at]), (slow.is_some(), slow.is_some()));
            if let Some((hit, (t, part))) = hits[at].zip(slow) {
                let with =
                    if let Part::Object { id, .. } = hit.with { Part::Object { id, prism: 0, attribute: WALL } } else { hit.with };
                prop_assert!((hit.t - t).abs() < 1e-4 && with == part, "{hit:?} is not {part:?} at {t}");
            }
        }
    }

    #[test]
    fn triggers_find_what_trying_every_pair_of_hitboxes_finds(seed: u64) {
        let mut rng = Rng::with_seed(seed);
        let (mut world, _) = random_world(&mut rng, 80, 120.0);
        for (_, body, _) in world.bodies_mut() {
            body.kind = if rng.bool() { Kind::Trigger } else { Kind::Ghost };
            body.mask = Mask::NONE;
        }
        let events = world.step().events.clone();
        let of_kind = |kind: Kind| world.bodies().filter(move |(_, body)| body.kind == kind);
        let pairs = of_kind(Kind::Trigger).flat_map(|a| of_kind(Kind::Ghost).map(move |b| (a, b)));
        let mut slow: Vec<(BodyId, BodyId)> =
            pairs.filter(|(a, b)| overlap(a.1, b.1) > 0.0).map(|(a, b)| (a.0, b.0)).collect();
        slow.sort_unstable();
        prop_assert!(slow.len() > 20);
        prop_assert_eq!(events, Vec::from_iter(slow.into_iter().map(|(trigger, body)| Event::Enter { trigger, body })));
    }

    #[test]
    fn two_bodies_bump_at_their_deepest_hitboxes(seed: u64) {
        let mut rng = Rng::with_seed(seed);
        let (crowd, _) = random_world(&mut rng, 24, 25.0);
        let bodies: Vec<_> = crowd.bodies().map(|(_, body)| body).collect();
        for pair in bodies.windows(2) {
            let mut world = empty_world();
            let [first, _] = [pair[0], pair[1]].map(|body| world.add_body(body.clone()));
            world.step();
            let depth = world.contacts(first).next().map_or(0.0, |touch| touch.depth);
            prop_assert!((depth - overlap(pair[0], pair[1]).max(0.0)).abs() < 1e-3);
        }
    }
}

#[test]
fn a_crowd_has_the_same_bits_on_any_number_of_threads() {
    let [one, two, five] = [1, 2, 5].map(|threads| {
        let mut rng = Rng::with_seed(7);
        let (mut world, _) = random_world(&mut rng, 600, 330.0);
        for (_, body, _) in world.bodies_mut() {
            body.motion = MOTIONS[rng.usize(..2)];
            body.velocity = point(&mut rng, 9.0).into();
        }
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| run(&mut world, 4, 1.0));
        let report = pool.install(|| world.step().clone());
        assert!(report.pairs > 1000, "too few pairs to be shared out: {report:?}");
        let bodies = world.bodies().map(|(id, body)| (body.clone(), results(&world, id)));
        (report, bodies.collect::<Vec<_>>())
    });
    assert!(one == two && one == five);
}
