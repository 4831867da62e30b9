//! Bodies' moves among the meshes.

use kcol_math::Vec3;

use crate::body::Entry;
use crate::object::rotation_matrix;
use crate::scenery::Scenery;
use crate::sweep::Sweeper;
use crate::tester::Tester;
use crate::{Kind, Motion, Part};

const MOST_STEPS: f32 = 1024.0;

/// Begins the bodies' step: carries them, and takes them towards where the caller has put them.
pub(crate) fn make_moves(entries: &mut [Entry], scenery: &Scenery, tester: &mut Tester) {
    travel(entries, scenery, tester, |entry| {
        if !entry.position.is_finite() || entry.hitboxes.len() != entry.body.shape.hitboxes().len() {
            entry.clear_as = None;
            entry.place(if entry.position.is_finite() { entry.position } else { entry.body.position.into() });
        }
        let rotation = rotation_matrix(entry.body.rotation);
        entry.clear_as.take_if(|_| rotation != entry.rotation || entry.body.kind == Kind::Trigger);
        (entry.start, entry.rotation, entry.velocity) = (entry.position, rotation, entry.body.velocity.into());
        entry.was_grounded = entry.outcome.is_grounded();
        entry.last_floor = entry.outcome.floor.and_then(|floor| match floor.with {
            Part::Course { prism } => Some((prism, floor.hitbox)),
            _ => None,
        });
        entry.outcome.clear();
        entry.has_met_objects = false;
        Some(Vec3::from(entry.body.position) + scenery.carry(entry.carrier.take(), entry.position))
    });
}

/// Ends the bodies' step: moves them by each other's shoves, and hands the results to the caller.
pub(crate) fn take_shoves(entries: &mut [Entry], scenery: &Scenery, tester: &mut Tester) {
    travel(entries, scenery, tester, |entry| (entry.shove != Vec3::ZERO).then(|| entry.position + entry.shove));
    for Entry { body, outcome, position, velocity, carrier, .. } in entries {
        outcome.push = (*position - Vec3::from(body.position)).into();
        outcome.velocity_change = (*velocity - Vec3::from(body.velocity)).into();
        outcome.floor_velocity = scenery.velocity_of(*carrier).into();
        (body.position, body.velocity) = ((*position).into(), (*velocity).into());
    }
}

/// Takes each body that has a goal towards it.
///
/// Most need just one test. Those wait, to be tested together, which takes half as long as one by one.
fn travel(entries: &mut [Entry], scenery: &Scenery, tester: &mut Tester, goal: impl Fn(&mut Entry) -> Option<Vec3>) {
    let mut first_waiting = 0;
    for at in 0..entries.len() {
        let entry = &mut entries[at];
        let Some(goal) = goal(entry) else { continue };
        let radii = || goal.distance(entry.position) / entry.body.shape.largest_radius;
        match entry.body.motion {
            _ if entry.body.kind == Kind::Trigger || !goal.is_finite() => entry.place(goal),
            Motion::Swept => sweep(entry, scenery, tester, goal),
            Motion::Stepped if radii() > 1.0 => step(entry, scenery, tester, goal),
            Motion::Discrete | Motion::Stepped => {
                if !tester.has_room_for(entry) {
                    tester.test_waiting(&mut entries[first_waiting..at], scenery);
                    first_waiting = at;
                }
                tester.add(&mut entries[at], goal);
            }
        }
    }
    tester.test_waiting(&mut entries[first_waiting..], scenery);
}

fn step(entry: &mut Entry, scenery: &Scenery, tester: &mut Tester, mut goal: Vec3) {
    let steps = (goal.distance(entry.position) / entry.body.shape.largest_radius).ceil().min(MOST_STEPS) as u32;
    for left in (1..=steps).rev() {
        let stop = if left == 1 { goal } else { entry.position + (goal - entry.position) / left as f32 };
        let mut onward = goal - stop;
        let push = tester.test(entry, scenery, stop, &mut onward);
        if push != Vec3::ZERO {
            entry.shift(push);
            goal = entry.position + onward;
        }
    }
}

fn sweep(entry: &mut Entry, scenery: &Scenery, tester: &mut Tester, goal: Vec3) {
    // A sweep sees only what lies ahead, not what the body is in already. After a sweep of its own, that can only be
    // an object that has moved, or a type that is not solid.
    scenery.find_objects(entry.bounds(entry.position, entry.position), entry.body.layers, &mut tester.near);
    let is_clear =
        matches!(&entry.clear_as, Some((shape, mask)) if *shape == entry.body.shape && *mask == entry.body.mask);
    if !(is_clear && tester.near.is_empty()) {
        let push = tester.test(entry, scenery, entry.position, &mut Vec3::default());
        let free = entry.position + push;
        Sweeper { entry, scenery, near: &mut tester.near }.sweep_to(free);
        let meets_only_solids = entry.body.mask.0 & !scenery.course.surfaces().solid().0 == 0;
        entry.clear_as = (push == Vec3::ZERO && meets_only_solids).then(|| (entry.body.shape.clone(), entry.body.mask));
    }
    Sweeper { entry, scenery, near: &mut tester.near }.sweep_to(goal);
}
