//! A course's state as plain bytes.

use kcol::game::{Check, Course, LogEntry};
use kcol::{ErrorKind, Mask};

use crate::rules::{BALL, BOUND, FACING_X, FACING_Z, FLOOR, WALL, at, mesh, road};

/// A wall, a lift that has a second mesh, and a further object. The objects start at `x`.
fn course(x: f32) -> Course {
    let mut course = Course::new(mesh(&[FACING_X], &[WALL]));
    course.add_object(road(), at([x, 0.0, 0.0], 1.0), 0.0).unwrap();
    course.add_object_mesh(0, mesh(&[FLOOR; 2], &[1, 2]), at([x, 0.0, 0.0], 1.0));
    course.add_object(mesh(&[FACING_Z], &[WALL]), at([x, 0.0, 0.0], 2.0), 10.0).unwrap();
    course
}

fn saved(course: &Course) -> Vec<u8> {
    let mut bytes = vec![0xAA; course.state_size()];
    course.save_state(&mut bytes).unwrap();
    bytes
}

/// Every part of its state differs from a fresh course's.
fn busy_course() -> Course {
    let mut course = course(0.0);
    course.use_object_mesh(0, 1);
    course.fill_caches(BOUND, Mask::ALL);
    course.check(Check::types_only(BALL).mask(Mask::WALL).cached().logged());
    course.log_mut().entries_mut()[1].depth = 2.0;
    course.log_mut().push(LogEntry::new(0x2040, 4.0));
    course.move_object(0, at([0.0, 5.0, 0.0], 1.5), [0.0, 5.0, 0.0]);
    course.set_object_enabled(1, false);
    course
}

/// Makes the call that `seed` chooses, and describes its outcome.
fn call(course: &mut Course, seed: u64) -> String {
    let mut rng = fastrand::Rng::with_seed(seed);
    let (object, offset) = (rng.usize(..2), [(); 3].map(|()| rng.f32() * 30.0));
    let mut collision = None;
    match rng.u32(..10) {
        0 => course.begin_frame(),
        1 => course.begin_paused_frame(),
        2 => course.move_object(object, at(offset, 0.9 + rng.f32()), offset),
        3 => course.set_object_enabled(object, rng.u32(..4) > 0),
        4 => course.use_object_mesh(0, rng.usize(..2)),
        5 => course.fill_caches(BOUND, Mask(rng.u32(..) | rng.u32(..))),
        6 => collision = course.check(Check::push_only(BALL).logged()),
        _ => collision = course.check(Check::full(BALL).cached().logged()),
    }
    let origins: Vec<_> = (0..8).map(|index| course.log().origin(index)).collect();
    format!("{collision:?} {:?} {origins:?}", course.log())
}

#[test]
fn a_loaded_state_goes_on_as_the_saved_one_does() {
    let mut original = course(0.0);
    let mut others = [course(9000.0), busy_course()];
    for seed in 0..2000 {
        let other = &mut others[seed as usize % 2];
        call(other, !seed);
        other.load_state(&saved(&original)).unwrap();
        assert_eq!(call(other, seed), call(&mut original, seed), "{seed}");
        assert_eq!(saved(other), saved(&original), "{seed}");
    }
}

/// The words are those that `docs/simulators.md` describes. Never change them: a later version must load them too.
#[test]
fn the_first_version_of_the_format_is_pinned() {
    let floats = |numbers: &[f32]| numbers.iter().map(|number| number.to_bits()).collect::<Vec<u32>>();
    let pose = |y: f32, scale: f32| floats(&[1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, y, 0.0, 0.0, 1.0, 0.0, scale]);
    let cache = |prisms: u32, bound: &[f32]| [vec![prisms, 1], floats(bound), vec![u32::MAX]].concat();
    let entry = |attribute: u32, depth: f32, prism: u32, object: u32| vec![attribute, depth.to_bits(), prism, object];
    let bound = [40.0, 40.0, 40.0, 250.0];
    // The game's inverse of the identity is not exact.
    let local = |scale: f32| {
        let axis = 40.0 * at([0.0; 3], 1.0).inverse()[0][0] / scale;
        [axis, axis, axis, 250.0 / scale]
    };
    let words = [
        vec![u32::from_le_bytes(*b"KCGS"), 1],
        cache(1, &bound),
        [vec![1], floats(&bound), vec![2]].concat(),
        [vec![3], entry(0x0C, 10.0, 0, !0), entry(0x0C, 2.0, 0, 1), entry(0x2040, 4.0, !0, !0), vec![0; 4 * 61]]
            .concat(),
        vec![0, 1],
        [floats(&[1000.0, 1000.0, 2000.0]), pose(5.0, 1.5), floats(&[0.0, 5.0, 0.0]), vec![1, 1, 2, 1]].concat(),
        [floats(&[2000.0, 0.0, 4010.0]), pose(0.0, 2.0), floats(&[0.0; 3]), vec![0, 1, 1, 0]].concat(),
        [pose(0.0, 1.0), vec![1, 0, 0, 0, 0, 0, 0]].concat(),
        [pose(0.0, 1.0), cache(2, &local(1.0))].concat(),
        [pose(0.0, 2.0), cache(1, &local(2.0))].concat(),
    ];
    let bytes: Vec<u8> = words.concat().into_iter().flat_map(u32::to_le_bytes).collect();
    let mut loaded = course(9000.0);
    loaded.load_state(&bytes).unwrap();
    let differences = |a: &[u8]| {
        a.chunks(4)
            .zip(bytes.chunks(4))
            .enumerate()
            .filter(|(_, (a, b))| a != b)
            .map(|it| format!("{it:?}"))
            .collect::<Vec<_>>()
    };
    assert_eq!(differences(&saved(&busy_course())), [""; 0]);
    assert_eq!(saved(&loaded), bytes);
}

#[test]
fn a_damaged_state_is_refused_and_changes_nothing_or_is_safe_to_use() {
    let good = saved(&busy_course());
    let fresh = course(0.0);
    let mut refused = 0;
    for at in (0..good.len()).step_by(4) {
        for word in [0, 2, 65, 1 << 16, f32::NAN.to_bits(), f32::MAX.to_bits(), u32::MAX] {
            let mut bytes = good.clone();
            bytes[at..at + 4].copy_from_slice(&word.to_le_bytes());
            let mut course = fresh.clone();
            if let Err(error) = course.load_state(&bytes) {
                assert_eq!((error.kind(), saved(&course)), (ErrorKind::BadInput, saved(&fresh)));
                refused += 1;
            }
            course.check(Check::full(BALL).cached().logged());
            course.begin_frame();
            course.fill_caches(BOUND, Mask::ALL);
            course.check(Check::full(BALL));
        }
        assert!(fresh.clone().load_state(&good[..at + 1]).is_err());
    }
    assert!(refused > 100, "{refused}");
}

#[test]
fn what_no_course_could_have_saved_is_refused() {
    let good = saved(&busy_course());
    let (log, found, object) = (16, 272, 274);
    let damages = [
        (3, 2, "a flag is 2"),
        (9, 2, "a flag is 2"),
        (object + 19, 7, "a flag is 7"),
        (object + 20, 7, "a flag is 7"),
        (found + 1, 0, "an object twice"),
        // The first entry is the course's and the second an object's. Each of those meshes has one prism.
        (log + 2, 1, "impossible entry"),
        (log + 6, 1, "impossible entry"),
        (log + 6, u32::MAX, "impossible entry"),
    ];
    for (word, value, message) in damages {
        let mut bytes = good.clone();
        bytes[4 * word..][..4].copy_from_slice(&u32::to_le_bytes(value));
        let error = course(0.0).load_state(&bytes).unwrap_err().to_string();
        assert!(error.contains(message), "{word}: {error}");
    }
}

#[test]
fn a_state_that_does_not_fit_is_named() {
    let error = |mut course: Course, bytes: &[u8]| course.load_state(bytes).unwrap_err().to_string();
    let mut bytes = saved(&Course::new(road()));
    assert!(error(course(0.0), &bytes).contains("add the same meshes"));
    assert!(error(Course::new(mesh(&[FLOOR; 2], &[])), &bytes).contains("a mesh of 1 prisms in place of one of 2"));
    assert!(error(course(0.0), b"").contains("not a course's state"));
    bytes[4] = 2;
    assert!(error(Course::new(road()), &bytes).contains("upgrade"));
    assert!(course(0.0).save_state(&mut bytes).unwrap_err().to_string().contains("give that many"));
}
