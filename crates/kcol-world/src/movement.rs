//! Moves each body to its goal by its [`Motion`], colliding it with the meshes.

use kcol_math::Vec3;

use crate::body::BodyEntry;
use crate::mesh_collider::MeshCollider;
use crate::object::rotation_matrix;
use crate::static_geometry::StaticGeometry;
use crate::sweep::Sweeper;
use crate::{Kind, Motion, Part};

const MAX_SUBSTEPS: f32 = 1024.0;

/// Begins the bodies' step: carries them, and takes them towards where the caller has put them.
pub(crate) fn move_bodies(entries: &mut [BodyEntry], geometry: &StaticGeometry, collider: &mut MeshCollider) {
    move_to_goals(entries, geometry, collider, |entry| {
        if !entry.position.is_finite() || entry.hitboxes.len() != entry.body.shape.hitboxes().len() {
            entry.overlap_free_with = None;
            entry.place(if entry.position.is_finite() { entry.position } else { entry.body.position.into() });
        }
        let rotation = rotation_matrix(entry.body.rotation);
        entry.overlap_free_with.take_if(|_| rotation != entry.rotation || entry.body.kind == Kind::Trigger);
        entry.start = entry.position;
        entry.rotation = rotation;
        entry.velocity = entry.body.velocity.into();
        entry.was_grounded = entry.outcome.is_grounded();
        entry.last_floor = entry.outcome.floor.and_then(|floor| match floor.with {
            Part::Course { prism } => Some((prism, floor.hitbox)),
            _ => None,
        });
        entry.outcome.clear();
        entry.has_tested_objects = false;
        Some(Vec3::from(entry.body.position) + geometry.carry(entry.carrier.take(), entry.position))
    });
}

/// Ends the bodies' step: moves them by the solver's corrections, and hands the results to the caller.
pub(crate) fn apply_corrections(entries: &mut [BodyEntry], geometry: &StaticGeometry, collider: &mut MeshCollider) {
    move_to_goals(entries, geometry, collider, |entry| {
        (entry.correction != Vec3::ZERO).then(|| entry.position + entry.correction)
    });
    for BodyEntry { body, outcome, position, velocity, carrier, .. } in entries {
        outcome.push = (*position - Vec3::from(body.position)).into();
        outcome.velocity_change = (*velocity - Vec3::from(body.velocity)).into();
        outcome.floor_velocity = geometry.velocity_of(*carrier).into();
        body.position = (*position).into();
        body.velocity = (*velocity).into();
    }
}

/// Takes each body that has a goal towards it.
///
/// Most need just one test. Those are queued and tested in batches, which takes half as long as one by one.
fn move_to_goals(
    entries: &mut [BodyEntry],
    geometry: &StaticGeometry,
    collider: &mut MeshCollider,
    goal: impl Fn(&mut BodyEntry) -> Option<Vec3>,
) {
    let mut first_queued = 0;
    for index in 0..entries.len() {
        let entry = &mut entries[index];
        let Some(goal) = goal(entry) else { continue };
        let distance_in_radii = || goal.distance(entry.position) / entry.body.shape.largest_radius;
        match entry.body.motion {
            _ if entry.body.kind == Kind::Trigger || !goal.is_finite() => entry.place(goal),
            Motion::Swept => sweep(entry, geometry, collider, goal),
            Motion::Stepped if distance_in_radii() > 1.0 => substep(entry, geometry, collider, goal),
            Motion::Discrete | Motion::Stepped => {
                if !collider.can_enqueue(entry) {
                    collider.flush(&mut entries[first_queued..index], geometry);
                    first_queued = index;
                }
                collider.enqueue(&mut entries[index], goal);
            }
        }
    }
    collider.flush(&mut entries[first_queued..], geometry);
}

/// Moves a body in equal substeps, none longer than the radius of its largest hitbox.
fn substep(entry: &mut BodyEntry, geometry: &StaticGeometry, collider: &mut MeshCollider, mut goal: Vec3) {
    let count = (goal.distance(entry.position) / entry.body.shape.largest_radius).ceil().min(MAX_SUBSTEPS) as u32;
    for left in (1..=count).rev() {
        let stop = if left == 1 { goal } else { entry.position + (goal - entry.position) / left as f32 };
        let mut remaining = goal - stop;
        let push = collider.collide(entry, geometry, stop, &mut remaining);
        if push != Vec3::ZERO {
            entry.translate(push);
            goal = entry.position + remaining;
        }
    }
}

fn sweep(entry: &mut BodyEntry, geometry: &StaticGeometry, collider: &mut MeshCollider, goal: Vec3) {
    // A sweep does not report what the body overlaps at its start, so that needs a discrete test. The test can be
    // skipped if the body has only been swept since the last one, is near no object, and touches only solid types.
    geometry.find_objects(entry.bounds(entry.position, entry.position), entry.body.layers, &mut collider.near);
    let is_clear = matches!(&entry.overlap_free_with, Some((shape, mask)) if *shape == entry.body.shape && *mask == entry.body.mask);
    if !(is_clear && collider.near.is_empty()) {
        let push = collider.collide(entry, geometry, entry.position, &mut Vec3::default());
        let free = entry.position + push;
        Sweeper { entry, geometry, near: &mut collider.near }.sweep_to(free);
        let touches_only_solids = entry.body.mask.0 & !geometry.course.surfaces().solid().0 == 0;
        entry.overlap_free_with =
            (push == Vec3::ZERO && touches_only_solids).then(|| (entry.body.shape.clone(), entry.body.mask));
    }
    Sweeper { entry, geometry, near: &mut collider.near }.sweep_to(goal);
}
