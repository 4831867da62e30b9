//! Pairs in lanes and in trees, against trying every two hitboxes.

use fastrand::Rng;
use glam::Quat;
use kcol_core::{Sphere, Vec3};
use kcol_query::Mesh;

use super::{BodyContact, Crowd, NarrowPhase, exact};
use crate::{Body, Kind, Motion, Shape, World};

fn jitter(rng: &mut Rng) -> Vec3 {
    Vec3::new(rng.f32(), rng.f32(), rng.f32()) * 2.0 - 1.0
}

/// A ball or a compound, which is its own mirror image along any of the axes.
fn random_shape(rng: &mut Rng, most: usize) -> Shape {
    let count = rng.usize(1..=most);
    let mut hitboxes = Vec::from_iter((0..count).map(|_| Sphere::new(jitter(rng) * 2.0, 0.5 + rng.f32())));
    for axis in (0..3).filter(|_| rng.bool()) {
        for mut image in hitboxes.clone() {
            image.center[axis] = -image.center[axis];
            hitboxes.push(image);
        }
    }
    if rng.u8(..5) == 0 { Shape::ball(1.0).unwrap() } else { Shape::new(&hitboxes).unwrap() }
}

/// Two ghosts that have moved by up to `speed` along each axis, so that nothing has pushed them apart.
fn random_pair(rng: &mut Rng, most: usize, speed: f32) -> World {
    let mut world = World::new(Mesh::from_triangles(&[], &[]).unwrap());
    for _ in 0..2 {
        let (middle, step) = (jitter(rng) * 3.0, jitter(rng) * speed);
        let mut body = Body::new(&random_shape(rng, most), middle - step * 0.7);
        body.rotation = Quat::from_scaled_axis(jitter(rng) * 3.0).to_array();
        (body.kind, body.motion) = (Kind::Ghost, Motion::Swept);
        let id = world.add_body(body);
        world[id].position = (middle + step * 0.3).into();
    }
    world.step();
    world
}

/// The contact that a step would find, and the one from `exact`.
fn contacts(world: &World) -> [Option<BodyContact>; 2] {
    let crowd = Crowd::new(&world.bodies, &world.geometry, &world.state.logs);
    let mut narrow_phase = NarrowPhase::default();
    narrow_phase.run(&[[0, 1]], crowd);
    [narrow_phase.constraints.first().map(|constraint| constraint.contact), exact::collide([0, 1], crowd)]
        .map(|contact| contact.filter(|contact| contact.depth > 0.0))
}

/// The deepest overlap of any two hitboxes, at a time from 0 to 1.
fn overlap_at(world: &World, time: f64) -> f64 {
    let [first, second] = [0, 1].map(|index| {
        let entry = &world.bodies.values()[index];
        let back = (entry.state.start - entry.state.position).as_dvec3() * (1.0 - time);
        Vec::from_iter(entry.each_hitbox().map(|(_, hitbox)| (hitbox.middle + back, hitbox.radius)))
    });
    let overlaps = first.iter().flat_map(|a| second.iter().map(move |b| a.1 + b.1 - a.0.distance(b.0)));
    overlaps.fold(f64::MIN, f64::max)
}

#[test]
fn still_bodies_meet_at_their_deepest_hitboxes() {
    let mut touching = 0;
    for seed in 0..1500 {
        let world = random_pair(&mut Rng::with_seed(seed), if seed % 10 == 0 { 30 } else { 4 }, 0.0);
        let expected = overlap_at(&world, 1.0).max(0.0);
        for contact in contacts(&world) {
            let depth = contact.map_or(0.0, |contact| f64::from(contact.depth));
            assert!((depth - expected).abs() < 1e-4, "seed {seed}: {contact:?} is not {expected} deep");
        }
        touching += usize::from(expected > 0.0);
    }
    assert!((500..1400).contains(&touching), "{touching}");
}

#[test]
fn swept_bodies_meet_if_any_two_hitboxes_do_on_the_way() {
    let (mut hits, mut misses, mut alike) = (0, 0, 0);
    for seed in 0..1500 {
        let rng = &mut Rng::with_seed(seed);
        let speed = [2.0, 10.0, 40.0][rng.usize(..3)];
        let world = random_pair(rng, if seed % 20 == 0 { 12 } else { 3 }, speed);
        if overlap_at(&world, 0.0) > 0.0 {
            continue;
        }
        let deepest = (1..=200).map(|at| overlap_at(&world, f64::from(at) / 200.0)).fold(f64::MIN, f64::max);
        let found = contacts(&world);
        // The smallest radii add up to 3 at the most, and a graze of 1/32 of that may be missed.
        if deepest > 0.1 {
            let [Some(fast), Some(slow)] = found else { panic!("seed {seed}: {found:?} misses {deepest}") };
            let sign = if fast.bodies == slow.bodies { 1.0 } else { -1.0 };
            alike += usize::from((fast.normal * sign).distance(slow.normal) < 0.01);
            hits += 1;
        } else if deepest < -0.1 {
            assert!(found.iter().all(Option::is_none), "seed {seed}: {found:?} at a gap of {deepest}");
            misses += 1;
        }
    }
    // Where several hitboxes touch within one stride, the lanes may take another than the very first.
    assert!(hits > 300 && misses > 100 && 10 * alike > 8 * hits, "{hits} {misses} {alike}");
}
