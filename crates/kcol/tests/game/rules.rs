//! Each rule of the layer, on meshes that are small enough to work out by hand.

use kcol::game::{Check, Course, Log, LogEntry, Pose, PushBox};
use kcol::{Contacts, ErrorKind, GameMesh, Mask, Query, Source, Sphere};
use kcol_format::Kcl;

type Triangle = [[f32; 3]; 3];

/// At height 0, facing up.
pub const FLOOR: Triangle = [[-1000.0, 0.0, -1000.0], [-1000.0, 0.0, 3000.0], [3000.0, 0.0, -1000.0]];
pub const FACING_X: Triangle = [[0.0, -1000.0, -1000.0], [0.0, 3000.0, -1000.0], [0.0, -1000.0, 3000.0]];
pub const FACING_Z: Triangle = [[-1000.0, -1000.0, 0.0], [3000.0, -1000.0, 0.0], [-1000.0, 3000.0, 0.0]];

const ROAD: u16 = 0x00;
pub const WALL: u16 = 0x0C;
const SOFT: u16 = 0x8000;

/// It is 10 deep in each of the three triangles.
pub const BALL: Sphere = Sphere { center: [40.0; 3], radius: 50.0 };
pub const BOUND: Sphere = Sphere { radius: 250.0, ..BALL };

pub fn mesh(triangles: &[Triangle], attributes: &[u16]) -> GameMesh {
    GameMesh::new(&Source::from_triangles(triangles, attributes).unwrap().with_wii_types()).unwrap()
}

pub fn road() -> GameMesh {
    mesh(&[FLOOR], &[ROAD])
}

/// A course whose own mesh is far below everything else.
fn void() -> Course {
    Course::new(mesh(&[FLOOR.map(|[x, _, z]| [x, -9000.0, z])], &[ROAD]))
}

pub fn at([x, y, z]: [f32; 3], scale: f32) -> Pose {
    Pose::new([[1.0, 0.0, 0.0, x], [0.0, 1.0, 0.0, y], [0.0, 0.0, 1.0, z]], scale).unwrap()
}

/// The floor's depth, to the nearest unit, since the game's inverse of the identity is not exact.
fn floor_depth(course: &mut Course, check: Check) -> Option<f32> {
    Some(course.check(check)?.floor?.depth.round())
}

fn logged_attributes(course: &Course) -> Vec<u16> {
    course.log().entries().iter().map(|entry| entry.attribute).collect()
}

#[test]
fn an_empty_cache_gives_no_contact_wherever_the_sphere_is() {
    let mut course = Course::new(road());
    let cached = Check::full(BALL).cached();
    assert_eq!(course.check(cached), None);
    let elsewhere = Sphere::new([900.0, 40.0, 0.0], 250.0);
    for (bound, mask, expected) in [
        (BOUND, Mask::ALL, Some(10.0)),
        (BOUND, Mask::WALL, None),
        (elsewhere, Mask::ALL, Some(10.0)),
        (elsewhere, Mask::WALL, None),
        (Sphere { radius: 251.0, ..BALL }, Mask::ALL, None),
    ] {
        course.fill_caches(bound, mask);
        course.begin_frame();
        assert_eq!(floor_depth(&mut course, cached), expected, "{bound:?} {mask:?}");
        assert_eq!(floor_depth(&mut course, Check::full(BALL)), Some(10.0));
    }
}

#[test]
fn a_cache_holds_the_first_255_different_prisms() {
    let source = Source::from_triangles(&[FLOOR; 300], &[]).unwrap();
    let mut kcl = Kcl::read(kcol::author::build(&source, &Default::default()).unwrap().bytes(), None).unwrap();
    let mut course = Course::new(GameMesh::new(&source).unwrap());
    course.fill_caches(BOUND, Mask::ALL);
    assert!(course.cached_prisms().iter().copied().eq(0..255));

    // Each list now starts 0, 0, 0, 3.
    kcl.models[0].octree.entries.iter_mut().filter(|prism| **prism < 3).for_each(|prism| *prism = 0);
    let mut course = Course::new(GameMesh::new(&Source::from_bytes(&kcl.write().unwrap()).unwrap()).unwrap());
    course.fill_caches(BOUND, Mask::ALL);
    assert!(course.cached_prisms().iter().copied().eq([0].into_iter().chain(3..257)));
}

#[test]
fn a_radius_of_zero_gets_the_test_for_spheres() {
    let point = Sphere::new([40.0, -5.0, 40.0], 0.0);
    assert_eq!(Course::new(road()).check(Check::full(point)).unwrap().push, [0.0, 5.0, 0.0]);
}

#[test]
fn every_type_of_a_mesh_from_arrays_is_the_wiis() {
    const FALL_BOUNDARY: u16 = 0x10;
    let plain = Source::from_triangles(&[FLOOR; 2], &[WALL, FALL_BOUNDARY]).unwrap();
    let rising = Check::full(BALL).previous([40.0, 30.0, 40.0]);
    for source in [plain.clone().with_wii_types(), plain] {
        let collision = Course::new(GameMesh::new(&source).unwrap()).check(rising).unwrap();
        assert_eq!(collision.types, Mask::of(WALL));
        assert!(collision.wall.is_some() && collision.floor.is_none());
    }
}

#[test]
fn an_infinite_previous_centre_means_none() {
    assert_eq!(Check::full(BALL).previous([f32::INFINITY; 3]), Check::full(BALL));
}

#[test]
fn a_full_log_overwrites_its_last_entry_and_outlives_other_checks() {
    let attributes: Vec<u16> = (0..70).map(|variant| variant << 5).collect();
    let mut course = Course::new(mesh(&[FLOOR; 70], &attributes));
    course.check(Check::types_only(BALL).logged());
    course.check(Check::full(BALL).mask(Mask::WALL));
    assert_eq!(logged_attributes(&course), [&attributes[..Log::MAX_ENTRIES - 1], &attributes[69..]].concat());
    assert_eq!([Mask::FLOOR, Mask::WALL].map(|mask| course.log().deepest(mask)), [Some(0), None]);
    assert_eq!(course.check(Check::full(BALL).mask(Mask::WALL).logged()), None);
    assert_eq!(course.log().entries(), []);
}

#[test]
fn soft_walls_of_any_type_are_set_aside_only_on_request() {
    let mut course = Course::new(mesh(&[FLOOR, FACING_X], &[ROAD | SOFT, WALL]));
    let together = course.check(Check::full(BALL)).unwrap();
    assert_eq!((together.push, together.soft_wall), ([10.0, 10.0, 0.0], None));

    let apart = course.check(Check::full(BALL).separate_soft_walls().logged()).unwrap();
    assert_eq!((apart.types, apart.push, apart.floor), (Mask::of(WALL), [10.0, 0.0, 0.0], None));
    assert_eq!(apart.soft_wall.unwrap().push, [0.0, 10.0, 0.0]);
    assert_eq!(logged_attributes(&course), [WALL]);

    let dropped = course.check(Check::types_only(BALL).mask(Mask::FLOOR).separate_soft_walls()).unwrap();
    assert_eq!((dropped.types, dropped.soft_wall), (Mask::NONE, None));
}

#[test]
fn only_walls_of_one_mesh_make_a_crease() {
    let mut corner = Course::new(mesh(&[FACING_X, FACING_Z], &[WALL; 2]));
    assert_eq!(corner.check(Check::full(BALL)).unwrap().crease, 1.0);
    let partial = corner.check(Check::push_only(BALL)).unwrap();
    assert_eq!((partial.push, partial.wall, partial.crease), ([10.0, 0.0, 10.0], None, 0.0));

    let mut split = Course::new(mesh(&[FACING_X], &[WALL]));
    split.add_object(mesh(&[FACING_Z], &[WALL]), at([0.0; 3], 1.0), 0.0).unwrap();
    let collision = split.check(Check::full(BALL)).unwrap();
    assert_eq!((collision.push.map(f32::round), collision.crease), ([10.0, 0.0, 10.0], 0.0));
}

#[test]
fn an_object_carries_a_kart_that_stands_deeper_in_the_road() {
    let mut course = Course::new(road());
    let pose = at([0.0, -4.0, 0.0], 1.0);
    let belt = course.add_object(road(), pose, 0.0).unwrap();
    course.move_object(belt, pose, [1.0, 2.0, 3.0]);
    let collision = course.check(Check::full(BALL)).unwrap();
    let ride = collision.ride.unwrap();
    assert_eq!((collision.floor.unwrap().depth, ride.depth.round(), ride.velocity), (10.0, 6.0, [1.0, 2.0, 3.0]));
}

#[test]
fn a_pose_waits_until_a_check_reaches_the_object() {
    let mut course = void();
    let lift = course.add_object(road(), at([0.0, -2000.0, 0.0], 1.0), 0.0).unwrap();
    course.move_object(lift, at([0.0; 3], 1.0), [0.0; 3]);
    for expected in [None, Some(10.0)] {
        course.begin_frame();
        course.fill_caches(BOUND, Mask::ALL);
        assert_eq!(floor_depth(&mut course, Check::full(BALL).cached()), expected);
    }
}

#[test]
fn an_object_takes_one_pose_for_each_value_of_the_timer() {
    let mut course = void();
    let lift = course.add_object(road(), at([0.0; 3], 1.0), 0.0).unwrap();
    let depth_after_move = |course: &mut Course, y: f32| {
        course.move_object(lift, at([0.0, y, 0.0], 1.0), [0.0, y, 0.0]);
        let ride = course.check(Check::full(BALL)).unwrap().ride.unwrap();
        assert_eq!(ride.velocity[1], y);
        ride.depth.round()
    };
    assert_eq!([1.0, 2.0].map(|y| depth_after_move(&mut course, y)), [11.0, 11.0]);
    course.begin_paused_frame();
    assert_eq!(depth_after_move(&mut course, 3.0), 11.0);
    course.begin_frame();
    assert_eq!(floor_depth(&mut course, Check::full(BALL)), Some(13.0));
    // A check uses up the frame's pose even if the object has not moved.
    course.begin_frame();
    course.check(Check::full(BALL));
    assert_eq!(depth_after_move(&mut course, 4.0), 13.0);
}

#[test]
fn an_object_that_is_off_is_found_by_no_later_search() {
    let mut course = void();
    course.add_object(road(), at([0.0; 3], 1.0), 0.0).unwrap();
    course.fill_caches(BOUND, Mask::ALL);
    course.set_object_enabled(0, false);
    assert_eq!(floor_depth(&mut course, Check::full(BALL).cached()), Some(10.0));
    assert_eq!(course.check(Check::full(BALL)), None);
    course.set_object_enabled(0, true);
    assert_eq!(floor_depth(&mut course, Check::full(BALL)), Some(10.0));
}

#[test]
fn each_of_an_objects_meshes_has_its_own_cache_and_pose() {
    let mut course = void();
    let bridge = course.add_object(road(), at([0.0; 3], 1.0), 0.0).unwrap();
    let raised = course.add_object_mesh(bridge, mesh(&[FLOOR], &[1]), at([0.0, -2000.0, 0.0], 1.0));
    let cached = Check::full(BALL).cached().logged();
    course.fill_caches(BOUND, Mask::ALL);
    course.use_object_mesh(bridge, raised);
    // The first fill sees the mesh's own pose, far below. The check then gives it the object's.
    for expected in [None, Some(10.0)] {
        course.begin_frame();
        course.fill_caches(BOUND, Mask::ALL);
        assert_eq!(floor_depth(&mut course, cached), expected);
    }
    assert_eq!(logged_attributes(&course), [1]);
    course.fill_caches(BOUND, Mask::NONE);
    course.use_object_mesh(bridge, 0);
    assert_eq!(floor_depth(&mut course, cached), Some(10.0));
    assert_eq!(logged_attributes(&course), [ROAD]);
}

#[test]
fn only_lakitus_check_adds_to_the_log() {
    let mut course = Course::new(road());
    course.fill_caches(BOUND, Mask::ALL);
    let push = Check::push_only(BALL).logged();
    for (check, len) in [(push, 1), (push, 2), (push.cached(), 1), (push, 2), (Check::types_only(BALL).logged(), 1)] {
        course.check(check);
        assert_eq!(course.log().entries().len(), len);
    }
}

#[test]
fn the_log_knows_where_entries_came_from_and_can_be_edited() {
    let mut course = Course::new(mesh(&[FLOOR, FACING_X], &[ROAD, WALL]));
    course.add_object(road(), at([9000.0; 3], 1.0), 0.0).unwrap();
    course.add_object(road(), at([0.0; 3], 1.0), 0.0).unwrap();
    course.check(Check::full(BALL).logged());
    course.log_mut().entries_mut()[2].attribute |= 1 << 13;
    course.log_mut().push(LogEntry::new(3, 99.0));
    assert_eq!(logged_attributes(&course), [ROAD, WALL, ROAD | 1 << 13, 3]);
    assert_eq!(course.log().deepest(Mask::FLOOR), Some(3));
    let origins = [0, 1, 2, 3, 4].map(|index| course.log().origin(index).map(|origin| (origin.prism, origin.object)));
    assert_eq!(origins, [Some((0, None)), Some((1, None)), Some((0, Some(1))), None, None]);
}

/// What a simulator does to merge one push of its own into a check's.
pub fn merged_push(PushBox { min, max }: PushBox, normal: [f32; 3], depth: f32) -> [f32; 3] {
    let push = normal.map(|axis| axis * depth);
    [0, 1, 2].map(|axis| min[axis].min(push[axis]) + max[axis].max(push[axis]))
}

#[test]
fn a_simulators_own_wall_merges_as_if_it_were_in_the_mesh() {
    // Both walls push one way in x and the ramp the other, so the sum of kcol's pushes is not enough to merge with.
    let ramp = FLOOR.map(|[x, _, z]| [x, 0.25 * (x - 40.0), z]);
    let slanted = FACING_Z.map(|[x, y, _]| [x, y, -0.7 * (x - 40.0)]);
    for soft in [0, SOFT] {
        let check = Check::full(BALL).separate_soft_walls().logged();
        let mut both = Course::new(mesh(&[FACING_X, ramp, slanted], &[WALL | soft, ROAD | soft, WALL | soft]));
        let expected = both.check(check).unwrap();
        let own = Course::new(mesh(&[slanted], &[WALL])).check(check).unwrap().wall.unwrap();

        let mut course = Course::new(mesh(&[FACING_X, ramp], &[WALL | soft, ROAD | soft]));
        let found = course.check(check).unwrap();
        let (boxed, sum, expected_push) = match (found.soft_wall, expected.soft_wall) {
            (Some(part), Some(whole)) => (found.soft_push_box, part.push, whole.push),
            _ => (found.push_box, found.push, expected.push),
        };
        assert_eq!(merged_push(boxed, own.normal, own.depth), expected_push);
        let from_sum = PushBox { min: sum.map(|axis| axis.min(0.0)), max: sum.map(|axis| axis.max(0.0)) };
        assert_ne!(merged_push(from_sum, own.normal, own.depth), expected_push);
        if soft == 0 {
            course.log_mut().push(LogEntry::new(WALL, own.depth));
            assert_eq!(found.wall.filter(|wall| wall.depth >= own.depth).or(Some(own)), expected.wall);
        }
        assert_eq!(course.log().entries(), both.log().entries());
    }
}

#[test]
fn a_pose_is_accepted_only_if_it_has_an_inverse() {
    let mut rng = fastrand::Rng::with_seed(27);
    let mut accepted = 0;
    for _ in 0..20_000 {
        let size = [1e-7, 0.5, 16.0, 1e7][rng.usize(..4)];
        let [mut first, second] = [(); 2].map(|()| [(); 4].map(|()| (2.0 * rng.f32() - 1.0) * size));
        // The third row is nearly the first, so that rounding decides the determinant.
        let gap = [0.0, 1e-6, 1e-3, 1.0][rng.usize(..4)];
        let third = first.map(|number| number * (1.0 - gap * rng.f32()));
        first[3] = [1.0, 1e18, 1e38, f32::NAN][rng.usize(..4)];
        if let Ok(pose) = Pose::new([first, second, third], 1.0) {
            assert!(pose.inverse().as_flattened().iter().all(|number| number.is_finite()), "{pose:?}");
            accepted += 1;
        }
    }
    assert!((2000..18_000).contains(&accepted), "{accepted}");
}

#[test]
fn a_meshs_triangles_keep_their_numbers() {
    let mesh = mesh(&[FLOOR, [[0.0; 3]; 3], FACING_X], &[ROAD, ROAD, WALL]);
    let rounded = |prism| Some(mesh.corners(prism)?.map(|corner| corner.map(f32::round)));
    for (prism, [a, b, c]) in [(0, FLOOR), (2, FACING_X)] {
        // A build may start from any corner.
        assert!([[a, b, c], [b, c, a], [c, a, b]].contains(&rounded(prism).unwrap()));
    }
    assert_eq!([1, 3].map(rounded), [None; 2]);
    assert_eq!((mesh.prism_count(), mesh.attribute(2)), (3, Some(WALL)));
}

#[test]
fn a_shrunken_object_is_met_only_after_a_new_search() {
    let mut course = void();
    course.add_object(road(), at([0.0; 3], 0.5), 0.0).unwrap();
    course.fill_caches(BOUND, Mask::ALL);
    let cached = Check::full(BALL).cached();
    assert_eq!(course.check(cached), None);
    course.begin_frame();
    assert_eq!(floor_depth(&mut course, cached), Some(10.0));
    // That search is now the remembered one, so the same check meets the empty cache again.
    assert_eq!(course.check(cached), None);

    for (check, depth) in [(Check::full(BALL), 10.0), (Check::types_only(BALL), 20.0)] {
        course.check(check.logged());
        assert_eq!(course.log().entries()[0].depth.round(), depth);
    }
}

#[test]
fn an_objects_square_never_moves() {
    let far = Check::full(Sphere::new([5000.0, 40.0, 40.0], 50.0));
    for (margin, expected) in [(0.0, None), (2000.0, Some(10.0))] {
        let mut course = void();
        course.add_object(road(), at([0.0; 3], 1.0), margin).unwrap();
        course.move_object(0, at([5000.0, 0.0, 0.0], 1.0), [0.0; 3]);
        course.check(Check::full(BALL));
        assert_eq!(floor_depth(&mut course, far), expected);
    }
}

#[test]
fn objects_are_tried_by_descending_z_and_then_as_they_were_added() {
    let mut course = void();
    for (attribute, z) in [(1, 0.0), (2, 100.0), (3, 0.0), (4, -100.0), (5, 100.0)] {
        course.add_object(mesh(&[FLOOR], &[attribute]), at([0.0, 0.0, z], 1.0), 0.0).unwrap();
    }
    course.check(Check::full(BALL).logged());
    assert_eq!(logged_attributes(&course), [2, 5, 1, 3, 4]);
}

#[test]
fn a_fork_has_the_whole_state_and_then_goes_its_own_way() {
    let mut course = Course::new(mesh(&[FACING_X], &[WALL]));
    course.add_object(road(), at([0.0; 3], 1.0), 0.0).unwrap();
    course.fill_caches(BOUND, Mask::ALL);
    course.check(Check::full(BALL).logged());
    course.move_object(0, at([0.0, 5.0, 0.0], 1.0), [0.0, 5.0, 0.0]);
    let mut overwritten = void();
    overwritten.clone_from(&course);
    let before = format!("{course:?}");
    for mut fork in [course.clone(), overwritten] {
        assert_eq!(format!("{fork:?}"), before);
        assert_eq!(floor_depth(&mut fork, Check::full(BALL).cached().logged()), Some(10.0));
        fork.begin_frame();
        assert_eq!(floor_depth(&mut fork, Check::full(BALL).cached().logged()), Some(15.0));
        fork.add_object(road(), at([0.0; 3], 1.0), 0.0).unwrap();
        fork.fill_caches(BOUND, Mask::NONE);
    }
    assert_eq!(format!("{course:?}"), before);
}

#[test]
fn bad_numbers_are_refused_or_touch_nothing() {
    let identity = at([0.0; 3], 1.0).matrix();
    let mut course = Course::new(road());
    let bad_scales = [0.0, -1.0, f32::NAN, f32::INFINITY].map(|scale| Pose::new(identity, scale));
    let bad_matrices = [0.0, 1.0, f32::NAN].map(|number| Pose::new([[number; 4]; 3], 1.0));
    for pose in bad_scales.into_iter().chain(bad_matrices) {
        assert_eq!(pose.unwrap_err().kind(), ErrorKind::BadInput);
    }
    assert!(course.add_object(road(), at([0.0; 3], 1.0), f32::NAN).is_err());
    assert_eq!(course.add_object(road(), at([0.0; 3], 1.0), 0.0).unwrap(), 0);

    for bad in [f32::NAN, f32::NEG_INFINITY, -1e30] {
        course.fill_caches(BOUND, Mask::ALL);
        let spheres = [Sphere { radius: bad, ..BALL }, Sphere::new([40.0, bad, 40.0], 50.0)];
        for check in spheres.map(Check::full).into_iter().chain([Check::full(BALL).previous([bad; 3])]) {
            assert_eq!([check.cached(), check].map(|check| course.check(check)), [None; 2], "{check:?}");
        }
    }
}

#[test]
fn a_responses_zeros_have_the_games_signs() {
    let source = Source::from_triangles(&[FLOOR], &[]).unwrap();
    let mut kcl = Kcl::read(kcol::author::build(&source, &Default::default()).unwrap().bytes(), None).unwrap();
    let model = &mut kcl.models[0];
    model.normals[usize::from(model.prisms[0].normal)].x = -0.0;
    let mesh = GameMesh::new(&Source::from_bytes(&kcl.write().unwrap()).unwrap()).unwrap();
    let expected = [-0.0, 10.0, 0.0].map(f32::to_bits);
    assert_eq!(mesh.response(mesh.contacts(Query::still(BALL), &mut Contacts::new())).push.map(f32::to_bits), expected);
    assert_eq!(Course::new(mesh).check(Check::full(BALL)).unwrap().push.map(f32::to_bits), expected);
}
