//! Queries, casts, checks and world steps allocate nothing once their buffers are warm, and objects share meshes.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use kcol::game::{Check, Course, Pose};
use kcol::world::{Body, Kind, Motion, Object, Shape, World};
use kcol::{Batch, Cast, Contacts, GameCache, GameMesh, Mask, Mesh, PrismCache, Query, Source, Sphere};

thread_local! {
    static ALLOCATIONS: Cell<usize> = const { Cell::new(0) };
    static BYTES: Cell<isize> = const { Cell::new(0) };
}

struct Counting;

// SAFETY: every call goes to the system's allocator unchanged, and the counter itself never allocates.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        BYTES.set(BYTES.get() + layout.size() as isize);
        // SAFETY: the caller's promises are the same as the system's allocator needs.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        BYTES.set(BYTES.get() - layout.size() as isize);
        // SAFETY: the pointer came from `System.alloc` with this layout.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

/// Runs `work` on this thread, where the allocator counts, and returns its result and its number of allocations.
fn count_allocations<R>(work: impl FnOnce() -> R) -> (R, usize) {
    let before = ALLOCATIONS.get();
    let result = kcol::on_this_thread(work);
    (result, ALLOCATIONS.get() - before)
}

/// 400 triangles at height 0, with x and z from 0 to 2,000.
fn tiles() -> Source {
    let tile = |index: usize| {
        let x = (index / 20) as f32 * 100.0;
        let z = (index % 20) as f32 * 100.0;
        [[x, 0.0, z], [x, 0.0, z + 100.0], [x + 100.0, 0.0, z]]
    };
    Source::from_triangles(&(0..400).map(tile).collect::<Vec<_>>(), &[]).unwrap()
}

/// Overlapping bodies of every kind and motion, and enough objects that they go through the broad phase.
fn crowded_world() -> World {
    let mut world = World::new(Mesh::new(&tiles()));
    let deck = [[[-90.0, 0.0, -90.0], [0.0, 0.0, 90.0], [90.0, 0.0, -90.0]]];
    for index in 0..12 {
        world.add_object(Object::new(Mesh::from_triangles(&deck, &[]).unwrap(), [150.0 * index as f32, 5.0, 900.0]));
    }
    let shape = Shape::new(&[-20.0, 0.0, 20.0].map(|z| Sphere::new([0.0, 0.0, z], 30.0))).unwrap();
    for index in 0..60 {
        let mut body = Body::new(&shape, [30.0 * index as f32, 40.0, 900.0]);
        body.motion = [Motion::Discrete, Motion::Swept][index % 2];
        body.kind = [Kind::Solid, Kind::Solid, Kind::Solid, Kind::Ghost, Kind::Trigger][index % 5];
        world.add_body(body);
    }
    world
}

#[test]
fn warm_queries_allocate_nothing() {
    let source = tiles();
    let mesh = Mesh::new(&source);
    let game = GameMesh::new(&source).unwrap();
    let spheres: Vec<_> = (0..400).map(|index| Sphere::new([5.0 * index as f32, 30.0, 900.0], 60.0)).collect();
    let mut contacts = Contacts::new();
    let mut cache = PrismCache::new();
    let mut game_cache = GameCache::new();
    let mut frame = || {
        let mut found = 0;
        for batch in [Batch::still(&spheres), Batch::overlap(&spheres).groups_of(20)] {
            mesh.batch(batch, &mut contacts);
            game.batch(batch, &mut contacts);
        }
        for kart in spheres.chunks(20) {
            mesh.group(Batch::still(kart), &mut cache, &mut contacts);
            game.fill_cache(&mut game_cache, Sphere { radius: 200.0, ..kart[10] }, Mask::ALL);
            game.group(Batch::still(kart), &game_cache, &mut contacts);
            found += game.contacts(Query::still(kart[0]), &mut contacts).len();
            found += mesh.contacts(Query::still(kart[0]), &mut contacts).len();
            let down = Cast::sweep(kart[0], [1000.0, -100.0, 1000.0]);
            found += usize::from(mesh.cast(down).is_some() && mesh.slide(down).grounded);
        }
        found
    };
    let cold = frame();
    assert_eq!(count_allocations(frame), (cold, 0));
    assert!(cold > 40);
}

#[test]
fn warm_steps_allocate_nothing() {
    let mut world = crowded_world();
    let starts: Vec<_> = world.bodies().map(|(id, body)| (id, body.position)).collect();
    // Every run replays the same frames, so a later run needs no larger buffer than the earlier ones.
    let mut run = || {
        for &(id, start) in &starts {
            world.teleport(id, start);
            world[id].velocity = [0.0; 3];
        }
        let mut totals = [0; 3];
        for _ in 0..10 {
            for (_, body, _) in world.bodies_mut() {
                body.position[1] -= 8.0;
                body.position[2] += 35.0;
            }
            let report = world.step();
            totals[0] += report.contacts;
            totals[1] += report.pairs;
            totals[2] += report.events.len();
        }
        totals
    };
    let (_, cold_allocations) = count_allocations(|| [run(), run()]);
    let ([contacts, pairs, events], warm_allocations) = count_allocations(run);
    assert!(cold_allocations > 0 && contacts > 100 && pairs > 100 && events > 0, "{contacts} {pairs} {events}");
    assert_eq!(warm_allocations, 0);
}

#[test]
fn warm_cast_batches_allocate_nothing() {
    let world = crowded_world();
    let cast = |index: usize| {
        let x = 2.0 * index as f32;
        Cast::sweep(Sphere::new([x, 200.0, 880.0], [0.0, 15.0][index % 2]), [x + 40.0, -100.0, 930.0])
    };
    let casts: Vec<_> = (0..1000).map(cast).collect();
    let mut course_hits = Vec::new();
    let mut hits = Vec::new();
    let mut blocked = Vec::new();
    let mut slides = Vec::new();
    let mut frame = || {
        world.course().cast_batch(&casts, &mut course_hits);
        world.cast_batch(&casts, &mut hits);
        world.is_blocked_batch(&casts, &mut blocked);
        world.slide_batch(&casts[..100], &mut slides);
        [course_hits.iter().flatten().count(), hits.iter().flatten().count()]
    };
    let (cold, _) = count_allocations(&mut frame);
    assert_eq!(count_allocations(frame), (cold, 0));
    assert!(cold.iter().all(|&hits| hits > 100), "{cold:?}");
}

#[test]
fn a_warm_rollback_allocates_nothing() {
    let mut world = crowded_world();
    world.step();
    let full = world.clone();
    for (id, _) in full.bodies().step_by(3) {
        world.remove_body(id);
    }
    world.step();
    let thinned = world.clone();
    let mut roll_back = || {
        [&full, &thinned].map(|saved| {
            world.clone_from(saved);
            world.bodies().len()
        })
    };
    roll_back();
    roll_back();
    assert_eq!(count_allocations(roll_back), ([60, 40], 0));
}

#[test]
fn a_warm_body_crosses_from_few_triangles_to_many_and_rolls_back_without_allocating() {
    let mut world = World::new(Mesh::new(&tiles()));
    let id = world.add_body(Body::new(&Shape::ball(300.0).unwrap(), [-600.0, 300.0, 900.0]));
    world.step();
    let saved = world.clone();
    let mut play = || {
        world.clone_from(&saved);
        for frame in 0..40 {
            world[id].position[0] += if frame < 20 { 60.0 } else { -60.0 };
            world.step();
        }
    };
    play();
    assert_eq!(count_allocations(play).1, 0);
}

#[test]
fn a_warm_character_walks_and_rolls_back_without_allocating() {
    let mut world = World::new(Mesh::new(&tiles()));
    let mut alone = kcol::Character::new(100.0, 400.0, [100.0, 10.0, 900.0]).unwrap();
    let id = world.add_character(alone.clone());
    world.step();
    let saved = world.clone();
    let mut play = || {
        world.clone_from(&saved);
        alone.position = world[id].position;
        for _ in 0..20 {
            alone.walk(world.course(), [30.0, -30.0, 0.0]);
            world[id].position[0] += 30.0;
            world[id].position[1] -= 30.0;
            world.step();
        }
        [alone.is_grounded(), world.character(id).unwrap().is_grounded()]
    };
    play();
    assert_eq!(count_allocations(play), ([true; 2], 0));
}

#[test]
fn warm_checks_and_forks_allocate_nothing() {
    let mesh = std::sync::Arc::new(GameMesh::new(&tiles()).unwrap());
    let lifted = |y: f32| Pose::new([[1.0, 0.0, 0.0, 0.0], [0.0, 1.0, 0.0, y], [0.0, 0.0, 1.0, 0.0]], 1.0).unwrap();
    let mut start = Course::new(mesh.clone());
    for _ in 0..3 {
        start.add_object(mesh.clone(), lifted(0.0), 0.0).unwrap();
    }
    start.fill_caches(Sphere::new([900.0, 30.0, 900.0], 250.0), Mask::ALL);
    let wheel = |x: f32| Check::full(Sphere::new([x, 30.0, 900.0], 60.0)).logged();
    let mut fork = start.clone();
    let mut state = vec![0; start.state_size()];
    let mut search = || {
        let mut rides = 0;
        for x in (0..20).map(|step| 90.0 * step as f32) {
            start.save_state(&mut state).and_then(|()| fork.load_state(&state)).unwrap();
            fork.clone_from(&start);
            fork.begin_frame();
            fork.move_object(1, lifted(5.0), [0.0, 5.0, 0.0]);
            fork.fill_caches(Sphere::new([x, 30.0, 900.0], 250.0), Mask::ALL);
            rides += [wheel(x).cached(), wheel(x)].iter().filter_map(|&check| fork.check(check)?.ride).count();
        }
        rides
    };
    assert_eq!(search(), 40);
    assert_eq!(count_allocations(search), (40, 0));

    let mut fresh = start.clone();
    assert_eq!(count_allocations(|| fresh.check(wheel(900.0)).is_some()), (true, 0));
}

#[test]
fn stretched_copies_of_a_prefab_share_its_mesh() {
    let prefab = std::sync::Arc::new(Mesh::new(&tiles()));
    let mut world = World::new(Mesh::from_triangles(&[], &[]).unwrap());
    let before = BYTES.get();
    kcol::on_this_thread(|| {
        for index in 0..2500u16 {
            let mut copy =
                Object::new(prefab.clone(), [9000.0 * f32::from(index % 50), 0.0, 9000.0 * f32::from(index / 50)]);
            copy.stretch = [1.0 + f32::from(index) / 1000.0, 2.0, -1.0];
            world.add_object(copy);
        }
        world.step();
    });
    assert!(world.is_blocked(Cast::ray([9010.0, 5.0, 8990.0], [9010.0, -5.0, 8990.0])));
    assert!(BYTES.get() - before < 2_000_000, "{}", BYTES.get() - before);
}
