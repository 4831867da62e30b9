//! From where the mover or the walker has ended to a body's state and its log.

use kcol_core::{DVec3, Mask, Vec3A};
use kcol_mover::{ContactPlane, Mover, Priority, Walker};
use kcol_query::scene::{is_floor, is_wall};

use crate::body_entry::BodyEntry;
use crate::body_obstacles::BodyObstacles;
use crate::log::{Hitboxes, Index, Log, Record};

/// Where a move has left a body.
pub struct Ending<'a> {
    position: DVec3,
    velocity: DVec3,
    mover: &'a Mover,
    floor: Option<ContactPlane>,
    wall: Option<ContactPlane>,
}

pub fn walked(walker: &mut Walker, velocity: DVec3) -> Ending<'_> {
    Ending {
        position: walker.feet(),
        velocity: walker.clip_velocity(velocity),
        mover: walker.mover(),
        floor: walker.floor(),
        wall: deepest(walker.walls()),
    }
}

pub fn slid<'a>(mover: &'a Mover, velocity: DVec3, scene: &BodyObstacles<'_>) -> Ending<'a> {
    let touched = mover.touched();
    let floors = || touched.iter().filter(|contact| is_floor(&scene.surfaces_of(contact), contact));
    // The floor that it ends on is the one to report, and to be carried by, even if one on the way was deeper.
    let floor = deepest(floors().filter(|contact| contact.is_final)).or_else(|| deepest(floors()));
    let wall = deepest(touched.iter().filter(|contact| is_wall(&scene.surfaces_of(contact), contact)));
    Ending { position: mover.position(), velocity, mover, floor, wall }
}

/// The first wins a tie.
fn deepest<'a>(contacts: impl Iterator<Item = &'a ContactPlane>) -> Option<ContactPlane> {
    contacts
        .reduce(|deepest, contact| if contact.depth as f32 > deepest.depth as f32 { contact } else { deepest })
        .copied()
}

/// Places a body where its move has left it, and logs what it touched.
pub fn report(entry: &mut BodyEntry, ending: &Ending<'_>, scene: &BodyObstacles<'_>, log: &mut Log) {
    let state = &mut entry.state;
    state.position = ending.position.as_vec3a();
    state.velocity = ending.velocity.as_vec3a();
    state.is_squeezed = ending.mover.is_squeezed();
    log.stopped_short.extend(ending.mover.has_stopped_short().then_some(state.slot));
    let first_record = log.mark();
    // The solver has a character's contacts with bodies.
    for contact in ending.mover.touched().iter().filter(|contact| contact.id.priority != Priority::Body) {
        log.add(Record::of(contact, scene.part(contact.id)));
        state.types |= Mask::of(contact.id.attribute);
    }
    if let Some(exit) = &scene.exit {
        let (normal, point, with) = (exit.normal.as_vec3a(), exit.point.as_vec3a(), scene.part(exit.id));
        log.add(Record { normal, point, with, hitboxes: Hitboxes::One(0), depth: exit.depth.max(0.0) as f32 });
        log.engulfed.extend(with.object().map(|object| (state.slot, object, exit.id.index)));
        (state.velocity, state.is_squeezed) = (exit.clip(ending.velocity).as_vec3a(), true);
        state.types |= Mask::of(exit.id.attribute);
    }
    state.records = log.join(state.records, first_record);
    if entry.character.is_some() {
        (state.floor, state.floor_normal, state.carrier) = (Index::NONE, Vec3A::ZERO, None);
    }
    // A character's floor has the normal of the surface, and so is not among its contacts.
    let [floor, wall] = [ending.floor, ending.wall].map(|contact| {
        let record = contact.map(|contact| Record::of(&contact, scene.part(contact.id)))?;
        Some(log.find(state.records, |other| *other == record).unwrap_or_else(|| log.push(record)))
    });
    if let Some(floor) = floor {
        state.stand_on(log, floor);
    }
    if let Some(wall) = wall {
        log.keep_deepest(&mut state.wall, wall);
    }
}
