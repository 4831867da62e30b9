//! Bodies and sliding spheres that walk, jump and fall at random, on random levels and on real ones.
//!
//! `KCOL_WALK_ROUNDS` multiplies the number of walks, for a long run. `KCOL_WALK_FILES` names other real levels, each with
//! a radius, as in `a.kcl:50,b.obj:0.4`.

use fastrand::Rng;
use kcol::world::{Body, Motion, Object, Shape, Targets, World};
use kcol::{Cast, Mesh, Sphere};
use kcol_core::{DVec3, Quat, Vec3};

use crate::MOTIONS;
use crate::setting::*;

const FRAMES: usize = 300;

pub fn rounds() -> u64 {
    std::env::var("KCOL_WALK_ROUNDS").map_or(1, |rounds| rounds.parse().expect("KCOL_WALK_ROUNDS is a whole number"))
}

/// A walled yard of tiles, with boxes, ramps and wedges on a grid, so that many are flush, and others turned anyhow.
pub fn random_level(rng: &mut Rng) -> Vec<Vec<Triangle>> {
    let tile = |at: i32| Vec3::new((at / 4 - 2) as f32 * 300.0, -100.0, (at % 4 - 2) as f32 * 300.0);
    let mut parts =
        Vec::from_iter((0..16).map(|at| block(tile(at).into(), (tile(at) + Vec3::new(300.0, 100.0, 300.0)).into())));
    let wall = block([600.0, -100.0, -700.0], [700.0, 2000.0, 700.0]);
    parts.extend(
        [0.0, 90.0, 180.0, 270.0f32].map(|angle| turned(wall.clone(), Quat::from_rotation_y(angle.to_radians()))),
    );
    for _ in 0..14 {
        let [width, height, depth] = [(); 3].map(|()| 50.0 * rng.u32(1..7) as f32);
        let shape = match rng.u32(..4) {
            0 => block([0.0; 3], [width, height, depth]),
            1 => block([0.0; 3], [width, height / 25.0, depth]),
            2 => solid(&[[0.0, 0.0], [2.0 * width, 0.0], [2.0 * width, height / 2.0]], [0.0, depth]),
            _ => solid(&[[0.0, 0.0], [width, height], [-width, height]], [0.0, depth]),
        };
        let tumble = Quat::from_scaled_axis(Vec3::new(rng.f32(), 6.0 * rng.f32(), rng.f32()));
        let rotation = if rng.bool() { Quat::IDENTITY } else { tumble };
        let place = Vec3::new(rng.i32(-12..10) as f32, rng.i32(-4..3).max(0) as f32, rng.i32(-12..10) as f32) * 50.0;
        parts.push(turned(shape, rotation).iter().map(|corners| corners.map(|corner| corner + place)).collect());
    }
    parts
}

/// Whether a segment passes through a triangle from its front.
pub fn crosses(corners: [[f32; 3]; 3], from: Vec3, to: Vec3) -> bool {
    let [a, b, c] = corners.map(|corner| Vec3::from(corner).as_dvec3() - from.as_dvec3());
    let step: DVec3 = to.as_dvec3() - from.as_dvec3();
    let normal = (b - a).cross(c - a);
    let is_within = [(a, b), (b, c), (c, a)].iter().all(|(p, q)| p.cross(*q).dot(step) <= 0.0);
    a.dot(normal) <= 0.0 && (step - a).dot(normal) < 0.0 && is_within
}

/// One ball's walk. `level` has the same triangles as the world's course and objects together.
struct Walk<'a> {
    level: &'a Mesh,
    radius: f32,
    up: Vec3,
    start: Vec3,
    motion: Motion,
}

impl Walk<'_> {
    /// How deep a sphere at `center` is in the solid faces that it is in front of.
    fn depth(&self, center: Vec3) -> f32 {
        let mut buffer = kcol::Contacts::new();
        let query = kcol::Query::overlap(Sphere::new(center, self.radius)).mask(self.stoppers());
        let depths = self.level.contacts(query, &mut buffer).iter().filter_map(|contact| {
            let away = center - Vec3::from(self.level.nearest_on(contact.prism, center)?);
            (away.dot(contact.normal.into()) > 0.01 * self.radius).then(|| self.radius - away.length())
        });
        depths.fold(0.0, f32::max)
    }

    fn stoppers(&self) -> kcol::Mask {
        self.level.surfaces().solid() & !self.level.surfaces().one_way()
    }

    /// Checks that a sphere's centre has crossed no face, and that the sphere ends clear unless it is squeezed.
    fn check_move(&self, from: Vec3, to: Vec3, is_squeezed: bool, at: impl Fn() -> String) {
        let hit = self.level.cast(Cast::ray(from, to).mask(self.stoppers()));
        let has_crossed = hit.is_some_and(|hit| crosses(self.level.face(hit.prism).unwrap().corners, from, to));
        assert!(!has_crossed, "crossed: {}", at());
        let rounding = 2.0 * f32::EPSILON * to.abs().max_element();
        assert!(is_squeezed || self.depth(to) <= self.radius / 100.0 + rounding, "deep: {}", at());
    }

    /// A level direction, of a length up to 1.
    fn random_heading(&self, rng: &mut Rng) -> Vec3 {
        (Vec3::new(rng.f32(), rng.f32(), rng.f32()) - 0.5).reject_from(self.up).normalize() * rng.f32()
    }

    /// Walks a ball, a sliding sphere and a turning body, and returns how many of all their frames had a contact.
    fn run(&self, world: &mut World, rng: &mut Rng, name: &str) -> usize {
        self.run_ball(world, rng, name) + self.run_slide(world, rng, name) + self.run_turning(world, rng, name)
    }

    fn run_slide(&self, world: &World, rng: &mut Rng, name: &str) -> usize {
        let Self { radius, up, .. } = *self;
        let mut from = Vec3::from(world.push_out(Sphere::new(self.start, radius)).position);
        let mut heading = Vec3::ZERO;
        let mut fall = 0.0;
        let mut touching = 0;
        for frame in 0..FRAMES {
            if frame % 50 == 0 {
                heading = self.random_heading(rng);
                fall -= 0.5 * rng.f32();
            }
            fall += 0.026;
            let step = (heading - up * fall).clamp_length_max(1.0) * radius;
            let slide = world.slide(Cast::sweep(Sphere::new(from, radius), from + step).targets(Targets::MESHES));
            let at = || format!("{name}, frame {frame}, radius {radius}, sliding from {from} by {step}: {slide:#?}");
            self.check_move(from, slide.position.into(), slide.squeezed, at);
            from = slide.position.into();
            fall = if slide.grounded { 0.0 } else { fall };
            touching += usize::from(slide.grounded || slide.wall.is_some());
        }
        touching
    }

    /// A bouncing body of three hitboxes, which tumbles as it goes.
    fn run_turning(&self, world: &mut World, rng: &mut Rng, name: &str) -> usize {
        let Self { radius, up, .. } = *self;
        let offsets = [Vec3::X, Vec3::NEG_X, Vec3::Z].map(|offset| offset * 0.9 * radius);
        let mut body = Body::new(&Shape::new(&offsets.map(|offset| Sphere::new(offset, radius))).unwrap(), self.start);
        body.motion = self.motion;
        body.bounce = [0.0, rng.f32()][rng.usize(..2)];
        let id = world.add_body(body);
        world.step();
        let centers = |body: &Body| offsets.map(|at| Vec3::from(body.position) + Quat::from_array(body.rotation) * at);
        let mut heading = Vec3::ZERO;
        let mut spin = Quat::IDENTITY;
        let mut touching = 0;
        for frame in 0..FRAMES {
            if frame % 50 == 0 {
                heading = self.random_heading(rng) * radius;
                spin = Quat::from_scaled_axis((Vec3::new(rng.f32(), rng.f32(), rng.f32()) - 0.5) * 0.3 * rng.f32());
            }
            let before = world[id].clone();
            let velocity = heading + Vec3::from(before.velocity).project_onto(up) - up * 0.026 * radius;
            let velocity = velocity.clamp_length_max(0.7 * radius);
            world[id].velocity = velocity.into();
            world[id].position = (Vec3::from(before.position) + velocity).into();
            world[id].rotation = (spin * Quat::from_array(before.rotation)).normalize().to_array();
            world.step();

            let outcome = world.outcome(id).unwrap();
            let after = &world[id];
            let at =
                || format!("{name}, frame {frame}, turning from {before:?} at {velocity} to {after:?}: {outcome:?}");
            // A hitbox that comes through the back of a face is pushed out at the front, by no straight path.
            let is_coming_through = centers(&before).into_iter().any(|center| self.is_behind_a_face(center));
            for (from, to) in centers(&before).into_iter().zip(centers(after)) {
                let from = if is_coming_through { to } else { from };
                self.check_move(from, to, outcome.squeezed, at);
            }
            assert!(Vec3::from(after.velocity).length() <= velocity.length() * 1.00001, "faster: {}", at());
            touching += usize::from(world.contacts(id).next().is_some());
        }
        world.remove_body(id);
        touching
    }

    fn run_ball(&self, world: &mut World, rng: &mut Rng, name: &str) -> usize {
        let Self { level, radius, up, .. } = *self;
        let gravity = 0.026 * radius;
        let mut body = Body::new(&Shape::ball(radius).unwrap(), self.start);
        body.motion = self.motion;
        let id = world.add_body(body);
        world.step();
        let mut push = None;
        let mut last_moves = [Vec3::ZERO; 4];
        let mut touching = 0;
        for frame in 0..FRAMES {
            let from = Vec3::from(world[id].position);
            let mut velocity = Vec3::from(world[id].velocity);
            if frame % 50 == 0 {
                let heading = (Vec3::new(rng.f32(), rng.f32(), rng.f32()) - 0.5).reject_from(up).normalize();
                push = [None, Some(0.0), Some(rng.f32()), Some(rng.f32())][rng.usize(..4)].map(|speed| heading * speed);
                velocity += up * (radius * if rng.u32(..3) == 0 { 0.6 * rng.f32() } else { 0.0 });
            }
            velocity = push.map_or(velocity, |push| push * radius + velocity.project_onto(up)) - up * gravity;
            velocity = velocity.clamp_length_max(radius);
            let was_free = self.depth(from) < radius / 100.0;
            world[id].velocity = velocity.into();
            world[id].position = (from + velocity).into();
            world.step();

            let to = Vec3::from(world[id].position);
            let outcome = world.outcome(id).unwrap();
            let at =
                || format!("{name}, frame {frame}, radius {radius}, from {from} at {velocity} to {to}: {outcome:#?}");
            let rounding = 2.0 * f32::EPSILON * to.abs().max_element();
            self.check_move(from, to, outcome.squeezed, at);
            assert!(Vec3::from(world[id].velocity).length() <= velocity.length() * 1.00001, "faster: {}", at());
            // A ball that comes through the back of a face is pushed out at the front, which is a move of its own.
            let has_come_through = level.is_blocked(Cast::sweep(Sphere::new(from, 0.99 * radius), to).two_sided());
            if was_free && !outcome.squeezed && !has_come_through && !self.is_behind_a_face(from) {
                assert!(from.distance(to) <= velocity.length() + radius / 100.0 + rounding, "thrown: {}", at());
                // The step began with the velocity from before its gravity. A seam may lift the ball by a hundredth.
                let kinetic = |velocity: Vec3| 0.5 * velocity.length_squared();
                let gain =
                    kinetic(world[id].velocity.into()) - kinetic(velocity + up * gravity) + gravity * up.dot(to - from);
                assert!(gain <= gravity * (radius / 100.0 + rounding), "gains {gain} of energy: {}", at());
                last_moves.rotate_left(1);
                last_moves[3] = to - from;
                let reverses =
                    |pair: &[Vec3]| (pair[0] + pair[1]).length() < 0.1 * pair[0].length() - radius / 1e4 - rounding;
                assert!(!last_moves.windows(2).all(reverses), "trembles by {last_moves:?}: {}", at());
            }
            touching += usize::from(world.contacts(id).next().is_some());
        }
        world.remove_body(id);
        touching
    }

    fn is_behind_a_face(&self, center: Vec3) -> bool {
        self.level
            .nearest(center, self.level.surfaces().solid())
            .is_some_and(|near| near.distance() < 0.99 * self.radius)
    }
}

#[test]
fn walks_on_random_levels_stay_sound() {
    let settings = Vec::from_iter(settings());
    let mut touching = 0;
    // With the last seed, a ball comes to rest in a corner that it can graze.
    for seed in (0..48 * rounds()).chain([295]) {
        let mut rng = Rng::with_seed(seed);
        let setting = settings[seed as usize % settings.len()];
        let parts = random_level(&mut rng);
        let level = setting.mesh(&parts.concat());
        let (in_course, in_objects) = parts.split_at(rng.usize(..=parts.len()));
        let mut stage = setting.stage(&in_course.concat());
        in_objects.iter().for_each(|part| _ = stage.world.add_object(Object::new(setting.mesh(part), [0.0; 3])));
        for _ in 0..4 {
            let radius = [25.0, 50.0, 10.0 + 70.0 * rng.f32()][rng.usize(..3)] * setting.scale;
            let start = setting.point([1000.0 * rng.f32() - 500.0, 900.0, 1000.0 * rng.f32() - 500.0]);
            let walk = Walk { level: &level, radius, up: setting.rotation * Vec3::Y, start, motion: setting.motion };
            touching += walk.run(&mut stage.world, &mut rng, &format!("seed {seed}"));
        }
    }
    assert!(touching as u64 > 48 * rounds() * 6 * FRAMES as u64, "{touching}");
}

#[test]
fn balls_among_loose_triangles_and_spinning_objects_cross_no_face_of_the_course() {
    let settings = Vec::from_iter(settings().filter(|setting| setting.motion != Motion::Discrete));
    let mut touching = 0;
    for seed in 0..24 * rounds() {
        let rng = &mut Rng::with_seed(seed);
        let setting = settings[seed as usize % settings.len()];
        let mut point = |size: f32| (Vec3::new(rng.f32(), rng.f32(), rng.f32()) - 0.5) * size;
        let mut course = ground();
        for middle in [(); 30].map(|()| point(900.0) * Vec3::new(1.0, 0.3, 1.0)) {
            // Each has two sides, so that nothing comes through its back.
            let [a, b, c] = [(); 3].map(|()| middle + point(400.0));
            course.extend([[a, b, c], [a, c, b]]);
        }
        let level = setting.mesh(&course);
        let mut stage = setting.stage(&course);
        let bat = block([-200.0, 0.0, -15.0], [200.0, 60.0, 15.0]);
        let bats = [(); 4].map(|()| (stage.add_object(&bat, 0, point(700.0).with_y(0.0)), point(0.3).x));
        let balls = [(); 8].map(|()| stage.add_ball(30.0, point(700.0).with_y(500.0)));
        let (radius, up) = (30.0 * setting.scale, setting.rotation * Vec3::Y);
        let walk = Walk { level: &level, radius, up, start: Vec3::ZERO, motion: setting.motion };
        for frame in 0..FRAMES {
            bats.iter().for_each(|&(bat, rate)| stage.turn_object(bat, rate * frame as f32, rate));
            for ball in balls {
                let pull = -stage.position(ball).with_y(0.0) * 0.002;
                stage.set_velocity(ball, (stage.velocity(ball) + pull).clamp_length_max(20.0));
            }
            let starts = balls.map(|ball| Vec3::from(stage.world[ball].position));
            stage.step(GRAVITY);
            for (ball, from) in balls.into_iter().zip(starts) {
                let (to, outcome) = (Vec3::from(stage.world[ball].position), stage.world.outcome(ball).unwrap());
                // A bat can take a ball round an edge, so only a short move is near enough to a straight line.
                let from = if from.distance(to) < 1.5 * radius { from } else { to };
                walk.check_move(from, to, false, || format!("seed {seed}, frame {frame}, to {to}: {outcome:?}"));
                touching += usize::from(outcome.wall.is_some());
            }
        }
    }
    assert!(touching as u64 > 24 * rounds() * FRAMES as u64, "{touching}");
}

#[test]
fn balls_stay_in_a_level_that_moves_and_turns() {
    for (seed, setting) in (0..12 * rounds()).zip(Vec::from_iter(settings()).into_iter().cycle()) {
        let mut rng = Rng::with_seed(seed);
        let triangles = random_level(&mut rng).concat();
        let level = settings().next().unwrap().mesh(&triangles);
        let mut stage = setting.stage(&[]);
        let yard = stage.add_object(&triangles, 0, Vec3::ZERO);
        let ball = stage.add_ball(40.0, [0.0, 900.0, 0.0]);
        let walk = Walk { level: &level, radius: 40.0, up: Vec3::Y, start: Vec3::ZERO, motion: setting.motion };
        let sway = Vec3::new(rng.f32(), 0.05 * rng.f32(), rng.f32()) * 2000.0;
        let rate = 0.1 * rng.f32();
        let mut heading = Vec3::ZERO;
        for frame in 1..=FRAMES {
            if frame % 50 == 0 {
                heading = walk.random_heading(&mut rng) * 40.0;
            }
            let [before, place] = [frame - 1, frame].map(|frame| sway * (0.05 * frame as f32).sin());
            stage.move_object(yard, place, place - before);
            stage.turn_object(yard, rate * frame as f32, rate);
            stage.set_velocity(ball, heading.with_y(stage.velocity(ball).y.clamp(-38.0, 20.0)));
            stage.step(GRAVITY);

            let center = Quat::from_rotation_y(-rate * frame as f32) * (stage.position(ball) - place);
            let at = || format!("seed {seed}, frame {frame}, at {center}: {:?}", stage.world.outcome(ball));
            assert!(center.y > 39.0 && center.with_y(0.0).abs().max_element() < 561.0, "outside: {}", at());
            walk.check_move(center, center, stage.world.outcome(ball).unwrap().squeezed, at);
        }
    }
}

#[test]
fn walks_on_real_levels_stay_sound() {
    let Some(samples) = kcol_testkit::samples() else { return };
    let [first, second] = kcol_testkit::REAL_COURSES;
    let usual = format!("levels/dungeon.obj:0.4,levels/nav_test.obj:0.4,{first}:50,{second}:50");
    for file in std::env::var("KCOL_WALK_FILES").unwrap_or(usual).split(',') {
        let (name, radius) = file.rsplit_once(':').expect("each file has a radius");
        let radius: f32 = radius.parse().expect("a radius is a number");
        let level = Mesh::open(samples.join(name)).unwrap();
        let floors =
            Vec::from_iter(level.faces().filter(|face| level.surfaces().is_floor(face.attribute, face.normal)));
        let mut world = World::new(level.clone());
        let mut touching = 0;
        for seed in 0..45 * rounds() {
            let mut rng = Rng::with_seed(seed);
            let middle = floors[rng.usize(..floors.len())].corners.map(Vec3::from).iter().sum::<Vec3>() / 3.0;
            let start = middle + Vec3::Y * 2.0 * radius;
            let walk = Walk { level: &level, radius, up: Vec3::Y, start, motion: MOTIONS[seed as usize % 2] };
            touching += walk.run(&mut world, &mut rng, &format!("{name}, seed {seed}"));
        }
        assert!(touching as u64 > 45 * rounds() * FRAMES as u64 / 2, "{name}: {touching}");
    }
}
