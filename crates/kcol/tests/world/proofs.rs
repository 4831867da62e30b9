//! Proved moves, against geometry in `f64` that shares no code with them. Also what must not change their bits.

use fastrand::Rng;
use kcol::reference::InstructionSet;
use kcol::world::{Body, BodyId, Event, Kind, Motion, Object, Shape, World};
use kcol::{Character, Mask, Sphere};
use kcol_core::{DVec3, Quat, Vec3};

use crate::setting::*;
use crate::walks::{crosses, random_level, rounds};
use crate::{MOTIONS, Results, results};

fn jitter(rng: &mut Rng) -> Vec3 {
    Vec3::new(rng.f32(), rng.f32(), rng.f32()) * 2.0 - 1.0
}

/// A ball, a kart, or a lopsided heap of hitboxes.
fn random_hitboxes(rng: &mut Rng) -> Vec<Sphere> {
    match rng.u8(..3) {
        0 => vec![Sphere::new([0.0; 3], 15.0 + 40.0 * rng.f32())],
        1 => {
            let corners = |[x, y, z]: [f32; 3]| [[x, y, z], [-x, y, z], [x, y, -z], [-x, y, -z]];
            let wheels = corners([50.0, -35.0, 60.0]).map(|center| Sphere::new(center, 20.0));
            let hull = [[25.0, -5.0, 60.0], [25.0, -5.0, 20.0], [25.0, 25.0, 60.0]].map(corners).concat();
            wheels.into_iter().chain(hull.into_iter().map(|center| Sphere::new(center, 45.0))).collect()
        }
        _ => (0..rng.usize(2..14)).map(|_| Sphere::new(jitter(rng) * 40.0, 15.0 + 25.0 * rng.f32())).collect(),
    }
}

/// Rolling ground with crests and creases, which has two sides in places, under a soup of loose triangles.
fn hills(rng: &mut Rng) -> Vec<Triangle> {
    let roughness = 60.0 * rng.f32() * rng.f32();
    let corner = |at: usize| Vec3::new((at / 9) as f32 - 4.0, 0.0, (at % 9) as f32 - 4.0) * 250.0;
    let points = Vec::from_iter((0..81).map(|at| corner(at) + jitter(rng) * roughness));
    let squares = (0..72).filter(|at| at % 9 < 8).flat_map(|at| [[at, at + 1, at + 9], [at + 9, at + 1, at + 10]]);
    let mut triangles = Vec::from_iter(squares.map(|corners| corners.map(|at| points[at])));
    triangles.extend(Vec::from_iter(triangles[..40].iter().map(|&[a, b, c]| [a, c, b])));
    for _ in 0..40 {
        let middle = jitter(rng) * Vec3::new(900.0, 100.0, 900.0);
        triangles.push([(); 3].map(|()| middle + jitter(rng) * 150.0));
    }
    triangles
}

/// How far a sphere is into a triangle. A centre that is not in front of it does not touch it.
fn depth([a, b, c]: [DVec3; 3], center: DVec3, radius: f64) -> f64 {
    let normal = (b - a).cross(c - a).normalize();
    let height = normal.dot(center - a);
    let edges = [(a, b), (b, c), (c, a)];
    let to_edge = |(from, to): (DVec3, DVec3)| {
        center.distance(from.lerp(to, ((center - from).dot(to - from) / from.distance_squared(to)).clamp(0.0, 1.0)))
    };
    if height < 0.01 * radius {
        0.0
    } else if edges.iter().all(|&(from, to)| (to - from).cross(center - from).dot(normal) >= 0.0) {
        radius - height
    } else {
        radius - edges.map(to_edge).into_iter().fold(f64::MAX, f64::min)
    }
}

fn centers(body: &Body) -> impl Iterator<Item = (Vec3, f32)> {
    let place =
        |hitbox: &Sphere| Vec3::from(body.position) + Quat::from_array(body.rotation) * Vec3::from(hitbox.center);
    body.shape.hitboxes().iter().map(move |hitbox| (place(hitbox), hitbox.radius))
}

/// Checks that no centre has crossed a face, and that no hitbox is in one at the end or, if it did not turn, on the way.
fn check_move(triangles: &[[[f32; 3]; 3]], before: &Body, after: &Body, at: &str) {
    let first_sample = if before.rotation == after.rotation { 1 } else { 12 };
    for ((from, radius), (to, _)) in centers(before).zip(centers(after)) {
        let tolerance = f64::from(radius / 128.0 + 4.0 * f32::EPSILON * to.abs().max_element());
        let reach = from.distance(to) + radius;
        for &triangle in triangles {
            let [a, b, c] = triangle.map(Vec3::from);
            if to.distance(to.clamp(a.min(b).min(c), a.max(b).max(c))) > reach {
                continue;
            }
            assert!(!crosses(triangle, from, to), "crossed {triangle:?}: {at}");
            for sample in first_sample..=12 {
                let center = from.as_dvec3().lerp(to.as_dvec3(), f64::from(sample) / 12.0);
                let depth = depth([a, b, c].map(|corner| corner.as_dvec3()), center, radius.into());
                assert!(depth <= tolerance, "{depth} into {triangle:?} at {center} with radius {radius}: {at}");
            }
        }
    }
}

#[test]
fn a_proved_move_stays_clear_of_every_triangle() {
    let settings = Vec::from_iter(settings());
    let (mut moves, mut proved, mut touching) = (0, 0, 0);
    for seed in 0..360 * rounds() {
        let rng = &mut Rng::with_seed(seed);
        let setting = settings[seed as usize % settings.len()];
        let level = if rng.bool() { hills(rng) } else { random_level(rng).concat() };
        let triangles = Vec::from_iter(level.iter().map(|corners| corners.map(|corner| setting.point(corner).into())));
        let (in_course, in_object) = level.split_at(if rng.u8(..4) == 0 { level.len() / 2 } else { level.len() });
        let mut stage = setting.stage(in_course);
        stage.add_object(in_object, 0, Vec3::ZERO);
        let id = stage.add_body(&random_hitboxes(rng), jitter(rng).with_y(0.5) * 400.0);
        let (mut heading, mut spin) = (Vec3::ZERO, Quat::IDENTITY);
        for frame in 0..150 {
            if frame % 15 == 0 {
                heading = (jitter(rng) * 90.0 - stage.position(id) * 0.06) * rng.f32();
                spin = Quat::from_scaled_axis(jitter(rng) * if rng.bool() { 0.0 } else { 0.04 });
            }
            let before = stage.world[id].clone();
            let velocity = setting.vector(heading.with_y(stage.velocity(id).y.clamp(-60.0, 5.0) - GRAVITY));
            let body = &mut stage.world[id];
            (body.position, body.velocity) = ((Vec3::from(body.position) + velocity).into(), velocity.into());
            body.rotation = (spin * Quat::from_array(body.rotation)).to_array();
            moves += 1;
            if stage.world.step().proved_moves == 1 {
                let after = &stage.world[id];
                let at = format!("seed {seed}, frame {frame}");
                check_move(&triangles, &before, after, &at);
                assert!(Vec3::from(after.velocity).length() <= velocity.length() * 1.00001, "faster: {at}");
                proved += 1;
                touching += usize::from(stage.world.contacts(id).next().is_some());
            }
        }
    }
    assert!(2 * proved > moves && 5 * touching > moves && 20 * proved < 19 * moves, "{moves} {proved} {touching}");
}

/// Adds bodies of every shape and motion above a level, each with a velocity.
fn scatter(stage: &mut Stage, rng: &mut Rng, count: usize) -> Vec<BodyId> {
    let add = |_| {
        let id = stage.add_body(&random_hitboxes(rng), jitter(rng) * Vec3::new(500.0, 150.0, 500.0) + Vec3::Y * 250.0);
        stage.set_velocity(id, jitter(rng) * 20.0);
        stage.world[id].motion = MOTIONS[rng.usize(..2)];
        stage.world[id].rotation = Quat::from_scaled_axis(jitter(rng) * rng.f32()).to_array();
        id
    };
    (0..count).map(add).collect()
}

fn state(world: &World, id: BodyId) -> ([[u32; 3]; 2], Results) {
    ([world[id].position, world[id].velocity].map(|vector| vector.map(f32::to_bits)), results(world, id))
}

#[test]
fn a_body_has_the_same_bits_whichever_others_share_its_vector() {
    for (seed, setting) in (0..4).zip(settings()) {
        let rng = &mut Rng::with_seed(seed);
        let mut stage = setting.stage(&hills(rng));
        stage.add_object(&block([0.0; 3], [300.0, 90.0, 300.0]), 0, Vec3::ZERO);
        let ids = scatter(&mut stage, rng, 70);
        stage.world.bodies_mut().for_each(|(_, body, _)| body.kind = Kind::Ghost);
        let start = stage.world.clone();
        (0..60).for_each(|_| stage.step(GRAVITY));
        for &id in &ids {
            let mut alone = Stage { setting, world: start.clone() };
            ids.iter().filter(|&&other| other != id).for_each(|&other| _ = alone.world.remove_body(other));
            (0..60).for_each(|_| alone.step(GRAVITY));
            assert_eq!(state(&alone.world, id), state(&stage.world, id), "seed {seed}");
        }
    }
}

#[test]
fn a_crowd_of_compounds_has_the_same_bits_on_every_instruction_set_and_number_of_threads() {
    let setting = settings().next().unwrap();
    let mesh = setting.mesh(&hills(&mut Rng::with_seed(1)));
    let threads = [1, 2, 5].into_iter().cycle();
    let sets = InstructionSet::all().into_iter().cycle().take(InstructionSet::all().len().max(3));
    let ends = Vec::from_iter(sets.zip(threads).map(|(set, threads)| {
        let mut stage = Stage { setting, world: World::new(set.mesh(mesh.clone())) };
        let ids = scatter(&mut stage, &mut Rng::with_seed(2), 1600);
        // Spread out in clumps, they form many islands.
        for (clump, &id) in (0..4).cycle().zip(&ids) {
            let position = stage.position(id) + Vec3::Y * 500.0 * clump as f32;
            stage.world.teleport(id, position);
        }
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| (0..2).for_each(|_| stage.step(GRAVITY)));
        let report = pool.install(|| stage.world.step().clone());
        assert!(report.contacts > 4500 && report.proved_moves > 1000, "too little work to be shared out: {report:?}");
        (report, Vec::from_iter(ids.iter().map(|&id| state(&stage.world, id))))
    }));
    assert!(ends.iter().all(|end| *end == ends[0]));
}

/// One frame of a game in which things mostly lie still. All its choices come from `frame`.
fn disturb(world: &mut World, frame: u64) {
    let rng = &mut Rng::with_seed(frame);
    let spot = jitter(rng).with_y(0.0) * 400.0;
    let (object, _) = world.objects().nth(rng.usize(..world.objects().len())).unwrap();
    let (body, _) = world.bodies().nth(rng.usize(..world.bodies().len())).unwrap();
    match rng.u8(..60) {
        0 => _ = world.teleport_object(object, spot),
        1 => world[object].position[1] += 10.0 * rng.f32() - 5.0,
        2 => world[object].velocity = [rng.f32().round(), 0.0, 0.0],
        3 => world[object].layers.on ^= u32::MAX,
        4 => {
            let removed = world.remove_object(object).unwrap();
            world.add_object(Object::new(removed.mesh, spot));
        }
        5 => _ = world.teleport(body, spot.with_y(200.0)),
        6 => world[body].shape = Shape::ball(10.0 + 20.0 * rng.f32()).unwrap(),
        7 => {
            world.remove_body(body);
            world.add_character(Character::new(20.0, 90.0, spot.with_y(150.0)).unwrap());
        }
        8 => world[body].rotation = Quat::from_rotation_y(rng.f32()).to_array(),
        _ => {}
    }
    for (_, body, outcome) in world.bodies_mut() {
        body.velocity = [0.0, if outcome.is_grounded() { 0.0 } else { body.velocity[1] } - GRAVITY, 0.0];
        body.position[1] += body.velocity[1];
    }
}

#[test]
fn sleeping_changes_no_result() {
    let mut stage = settings().next().unwrap().stage(&ground());
    let rng = &mut Rng::with_seed(3);
    for _ in 0..6 {
        stage.add_object(&block([0.0; 3], [250.0, 40.0, 250.0]), 0, jitter(rng).with_y(0.0) * 400.0);
    }
    scatter(&mut stage, rng, 40);
    let (mut sleepy, mut awake) = (stage.world.clone(), stage.world);
    let (mut sleepy_moves, mut awake_moves) = (0, 0);
    for frame in 0..900 {
        disturb(&mut sleepy, frame);
        disturb(&mut awake, frame);
        // No prism has this type, so the change only wakes them.
        awake.bodies_mut().for_each(|(_, body, _)| body.mask = Mask(body.mask.0 ^ 1 << 31));
        sleepy_moves += sleepy.step().moves;
        awake_moves += awake.step().moves;
        sleepy.bodies().for_each(|(id, _)| assert_eq!(state(&sleepy, id), state(&awake, id), "frame {frame}"));
    }
    assert!(4 * sleepy_moves < 3 * awake_moves, "{sleepy_moves} of {awake_moves}");
}

#[test]
fn a_ball_falls_past_the_tip_of_a_needle() {
    for setting in settings() {
        let needle = [Vec3::ZERO, Vec3::new(-900.0, 0.0, -2.0), Vec3::new(-900.0, 0.0, 2.0)];
        let mut stage = setting.stage(&[needle]);
        let ball = stage.add_ball(20.0, [21.0, 30.0, 0.0]);
        (0..10).for_each(|_| stage.step(GRAVITY));
        stage.assert_near(stage.position(ball), [21.0, 30.0 - 55.0 * GRAVITY, 0.0], 0.05);
    }
}

#[test]
fn a_ball_that_lands_and_slides_meets_what_is_on_both_legs() {
    for setting in settings().filter(|setting| setting.motion != Motion::Discrete) {
        let mut stage = setting.stage(&[ground(), block([40.0, -20.0, -99.0], [41.0, 10.0, 99.0])].concat());
        let [stopped, free] = [0.0, 500.0].map(|z| stage.add_ball(20.0, [0.0, 60.0, z]));
        let coin = stage.add_ball(2.0, [20.0, 0.0, 500.0]);
        stage.world[coin].kind = Kind::Trigger;
        stage.step(0.0);
        [stopped, free].into_iter().for_each(|ball| {
            stage.world[ball].position = setting.point(stage.position(ball) + Vec3::new(80.0, -160.0, 0.0)).into()
        });
        assert_eq!(stage.world.step().events, [Event::Enter { trigger: coin, body: free }]);
        assert!(stage.position(stopped).x < 40.0, "{} in {setting:?}", stage.position(stopped));
    }
}
