//! Checks.

use std::mem::MaybeUninit;

use kcol::game::{Check, Collision, PushBox};
use kcol::{Error, Mask, Result};

use crate::course::KcolCourse;
use crate::geometry::{KcolSphere, KcolVec3};
use crate::pointers::required;
use crate::status::{KcolStatus, guard};

/// The check has a previous centre. One whose y is positive infinity means that there is none, as in the game.
pub const KCOL_CHECK_MOVING: u32 = 1 << 0;
/// It goes through the caches. A mesh whose cache is empty then gives no contact, wherever the sphere is.
pub const KCOL_CHECK_CACHED: u32 = 1 << 1;
/// It empties the log, and then writes each contact to it. An uncached check of the push only does not empty it.
pub const KCOL_CHECK_LOGGED: u32 = 1 << 2;
/// Contacts whose attribute has bit 15 add up to the soft wall, and count towards nothing else.
pub const KCOL_CHECK_SEPARATE_SOFT_WALLS: u32 = 1 << 3;
/// It asks for the types, the push and any soft wall, but for no floor, wall, crease or ride.
pub const KCOL_CHECK_PUSH_ONLY: u32 = 1 << 4;
/// It asks for the types alone. This cannot be combined with KCOL_CHECK_PUSH_ONLY.
pub const KCOL_CHECK_TYPES_ONLY: u32 = 1 << 5;

/// What a kart asks of a course.
#[repr(C)]
pub struct KcolCheck {
    pub sphere: KcolSphere,
    /// The previous centre, for KCOL_CHECK_MOVING.
    pub previous: KcolVec3,
    /// The types that it meets. UINT32_MAX is all of them.
    pub mask: u32,
    /// Any of the KCOL_CHECK constants, joined with `|`.
    pub flags: u32,
}

/// The deepest of some contacts.
#[derive(Default)]
#[repr(C)]
pub struct KcolDeepest {
    /// Whether there was any.
    pub found: bool,
    pub depth: f32,
    /// The face's normal, in the course's frame.
    pub normal: KcolVec3,
}

/// The object that a sphere stands on.
#[derive(Default)]
#[repr(C)]
pub struct KcolRide {
    /// Whether there is one.
    pub found: bool,
    /// The depth of its floor.
    pub depth: f32,
    pub velocity: KcolVec3,
}

/// What a check met. Whatever is absent, or was not asked for, is zero.
#[derive(Default)]
#[repr(C)]
pub struct KcolCollision {
    /// Whether there was any contact, even a soft or a non-solid one.
    pub found: bool,
    /// The mask of every type touched.
    pub types: u32,
    /// How to move the sphere to free it.
    pub push: KcolVec3,
    pub floor: KcolDeepest,
    pub wall: KcolDeepest,
    /// How sharply two walls of one mesh meet: from 0 for one wall, to 1 for a right angle or more.
    pub crease: f32,
    /// The object with the deepest floor, even if the course's own floor is deeper.
    pub ride: KcolRide,
    /// The deepest of the contacts that KCOL_CHECK_SEPARATE_SOFT_WALLS set aside.
    pub soft_wall: KcolDeepest,
    /// Their push, which is no part of `push`.
    pub soft_push: KcolVec3,
}

/// The least and the greatest of some pushes on each axis, both starting from 0. Their sum is the game's push.
#[repr(C)]
pub struct KcolPushBox {
    pub min: KcolVec3,
    pub max: KcolVec3,
}

/// Tries a sphere against the course and then the nearby objects, as the game does.
#[unsafe(no_mangle)]
pub extern "C" fn kcol_course_check(
    course: Option<&mut KcolCourse>,
    check: Option<&KcolCheck>,
    collision: Option<&mut MaybeUninit<KcolCollision>>,
) -> KcolStatus {
    guard(|| run_check(course, check, collision).map(drop))
}

/// As kcol_course_check, and gives the two parts of the push and of the soft push. A simulator needs them to merge an
/// object of its own into the check.
#[unsafe(no_mangle)]
pub extern "C" fn kcol_course_check_with_boxes(
    course: Option<&mut KcolCourse>,
    check: Option<&KcolCheck>,
    collision: Option<&mut MaybeUninit<KcolCollision>>,
    push_box: Option<&mut MaybeUninit<KcolPushBox>>,
    soft_push_box: Option<&mut MaybeUninit<KcolPushBox>>,
) -> KcolStatus {
    guard(|| {
        let boxes = [required(push_box, "push_box")?, required(soft_push_box, "soft_push_box")?];
        let found = run_check(course, check, collision)?;
        for (output, PushBox { min, max }) in boxes.into_iter().zip(found) {
            output.write(KcolPushBox { min: min.into(), max: max.into() });
        }
        Ok(())
    })
}

/// Writes the collision, and returns its boxes.
#[inline(always)]
fn run_check(
    course: Option<&mut KcolCourse>,
    check: Option<&KcolCheck>,
    collision: Option<&mut MaybeUninit<KcolCollision>>,
) -> Result<[PushBox; 2]> {
    let course = &mut required(course, "course")?.0;
    let check = convert_check(required(check, "check")?)?;
    let output = required(collision, "collision")?;
    let found = course.check(check);
    output.write(found.map_or_else(KcolCollision::default, convert_collision));
    Ok(found.map(|found| [found.push_box, found.soft_push_box]).unwrap_or_default())
}

#[inline(always)]
fn convert_check(given: &KcolCheck) -> Result<Check> {
    let options = KCOL_CHECK_MOVING | KCOL_CHECK_CACHED | KCOL_CHECK_LOGGED | KCOL_CHECK_SEPARATE_SOFT_WALLS;
    let sphere = given.sphere.into();
    let mut check = match given.flags & !options {
        0 => Check::full(sphere),
        KCOL_CHECK_PUSH_ONLY => Check::push_only(sphere),
        KCOL_CHECK_TYPES_ONLY => Check::types_only(sphere),
        _ => return Err(flags_error(given.flags)),
    };
    if given.flags & KCOL_CHECK_MOVING != 0 {
        check = check.previous(given.previous);
    }
    if given.flags & KCOL_CHECK_CACHED != 0 {
        check = check.cached();
    }
    if given.flags & KCOL_CHECK_LOGGED != 0 {
        check = check.logged();
    }
    if given.flags & KCOL_CHECK_SEPARATE_SOFT_WALLS != 0 {
        check = check.separate_soft_walls();
    }
    Ok(check.mask(Mask(given.mask)))
}

#[cold]
fn flags_error(flags: u32) -> Error {
    Error::bad_input(format!(
        "a check has the flags {flags:#x}; give KCOL_CHECK constants, with at most one of PUSH_ONLY and TYPES_ONLY"
    ))
}

#[inline(always)]
fn convert_collision(collision: Collision) -> KcolCollision {
    let deepest = |depth: f32, normal: [f32; 3]| KcolDeepest { found: true, depth, normal: normal.into() };
    let ride = collision.ride.map(|ride| KcolRide { found: true, depth: ride.depth, velocity: ride.velocity.into() });
    KcolCollision {
        found: true,
        types: collision.types.0,
        push: collision.push.into(),
        floor: collision.floor.map(|floor| deepest(floor.depth, floor.normal)).unwrap_or_default(),
        wall: collision.wall.map(|wall| deepest(wall.depth, wall.normal)).unwrap_or_default(),
        crease: collision.crease,
        ride: ride.unwrap_or_default(),
        soft_wall: collision.soft_wall.map(|soft| deepest(soft.depth, soft.normal)).unwrap_or_default(),
        soft_push: collision.soft_wall.map(|soft| soft.push.into()).unwrap_or_default(),
    }
}
