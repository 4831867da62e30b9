//! `kcol::world`, apart from its bodies and objects.

use std::fmt::Debug;
use std::hash::Hash;
use std::ops::{Index, IndexMut};
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::sync::Arc;

use kcol::world::{
    Body, BodyId, Event, Hit, Kind, Object, ObjectId, Outcome, Part, Phase, Report, Shape, Slide, Targets, Touch, World,
};
use kcol::{Cast, Mask, Mesh, Result, Sphere};

// Event

implements!(Event: Clone, Copy, Debug, Eq, Hash, PartialEq);
implements!(Event: Send, Sync, Unpin, UnwindSafe, RefUnwindSafe);
const _: fn(BodyId, BodyId) -> Event = |trigger, body| Event::Enter { trigger, body };
const _: fn(BodyId, BodyId) -> Event = |trigger, body| Event::Exit { trigger, body };

// Hit

implements!(Hit: Clone, Copy, Debug, PartialEq);
implements!(Hit: Send, Sync, Unpin, UnwindSafe, RefUnwindSafe);
const _: fn(Hit) -> Part = |hit| hit.with;
const _: fn(Hit) -> f32 = |hit| hit.t;
const _: fn(Hit) -> [f32; 3] = |hit| hit.point;
const _: fn(Hit) -> [f32; 3] = |hit| hit.normal;
const _: fn(Hit) -> u16 = |hit| hit.attribute;

// Kind

implements!(Kind: Clone, Copy, Debug, Default, Eq, Hash, PartialEq);
implements!(Kind: Send, Sync, Unpin, UnwindSafe, RefUnwindSafe);
const _: () = assert!(Kind::Solid as u8 == 0);
const _: () = assert!(Kind::Ghost as u8 == 1);
const _: () = assert!(Kind::Trigger as u8 == 2);

// Outcome

implements!(Outcome: Clone, Debug, Default, PartialEq);
implements!(Outcome: Send, Sync, Unpin, UnwindSafe, RefUnwindSafe);
const _: fn(Outcome) -> [f32; 3] = |outcome| outcome.push;
const _: fn(Outcome) -> [f32; 3] = |outcome| outcome.velocity_change;
const _: fn(Outcome) -> Mask = |outcome| outcome.types;
const _: fn(Outcome) -> Option<Touch> = |outcome| outcome.floor;
const _: fn(Outcome) -> Option<Touch> = |outcome| outcome.wall;
const _: fn(Outcome) -> [f32; 3] = |outcome| outcome.floor_velocity;
const _: fn(Outcome) -> Vec<Touch> = |outcome| outcome.contacts;
const _: fn(&Outcome) -> bool = Outcome::is_grounded;

// Part

implements!(Part: Clone, Copy, Debug, Eq, Hash, PartialEq);
implements!(Part: Send, Sync, Unpin, UnwindSafe, RefUnwindSafe);
const _: fn(u32) -> Part = |prism| Part::Course { prism };
const _: fn(ObjectId, u32) -> Part = |id, prism| Part::Object { id, prism };
const _: fn(BodyId, u32) -> Part = |id, hitbox| Part::Body { id, hitbox };

// Phase

implements!(Phase: Clone, Copy, Debug, Eq, Hash, PartialEq);
implements!(Phase: Send, Sync, Unpin, UnwindSafe, RefUnwindSafe);
const _: () = assert!(Phase::Meshes as u8 == 0);
const _: () = assert!(Phase::Broad as u8 == 1);
const _: () = assert!(Phase::Bodies as u8 == 2);

// Report

implements!(Report: Clone, Debug, Default, Eq, PartialEq);
implements!(Report: Send, Sync, Unpin, UnwindSafe, RefUnwindSafe);
const _: fn(Report) -> Vec<Event> = |report| report.events;
const _: fn(Report) -> usize = |report| report.contacts;
const _: fn(Report) -> usize = |report| report.pairs;
const _: fn(Report) -> u64 = |report| report.cache_hits;
const _: fn(Report) -> u64 = |report| report.cache_misses;

// Shape

implements!(Shape: Clone, Debug, PartialEq);
implements!(Shape: Send, Sync, Unpin, UnwindSafe, RefUnwindSafe);
const _: fn(&[Sphere]) -> Result<Shape> = Shape::new;
const _: fn(f32) -> Result<Shape> = Shape::ball;
const _: fn(&Shape) -> &[Sphere] = Shape::hitboxes;

// Slide

implements!(Slide: Clone, Copy, Debug, PartialEq);
implements!(Slide: Send, Sync, Unpin, UnwindSafe, RefUnwindSafe);
const _: fn(Slide) -> [f32; 3] = |slide| slide.position;
const _: fn(Slide) -> bool = |slide| slide.grounded;
const _: fn(Slide) -> Option<Hit> = |slide| slide.floor;
const _: fn(Slide) -> Option<Hit> = |slide| slide.wall;

// Targets

implements!(Targets: Clone, Copy, Debug, Eq, PartialEq);
implements!(Targets: Send, Sync, Unpin, UnwindSafe, RefUnwindSafe);
const _: Targets = Targets::ALL;
const _: Targets = Targets::MESHES;

const fn targets_on_layers(objects: u32, bodies: u32) -> Targets {
    Targets::on_layers(objects, bodies)
}

const fn targets_except(this: Targets, body: BodyId) -> Targets {
    Targets::except(this, body)
}

// Touch

implements!(Touch: Clone, Copy, Debug, PartialEq);
implements!(Touch: Send, Sync, Unpin, UnwindSafe, RefUnwindSafe);
const _: fn(Touch) -> Part = |touch| touch.with;
const _: fn(Touch) -> u32 = |touch| touch.hitbox;
const _: fn(Touch) -> f32 = |touch| touch.depth;
const _: fn(Touch) -> [f32; 3] = |touch| touch.normal;
const _: fn(Touch) -> u16 = |touch| touch.attribute;

// World

implements!(World: Debug, Index<BodyId, Output = Body>, Index<ObjectId, Output = Object>, IndexMut<BodyId>);
implements!(World: IndexMut<ObjectId>);
implements!(World: Send, Sync, Unpin, UnwindSafe, RefUnwindSafe);
const _: fn(&World, Cast, Targets) -> Option<Hit> = World::cast;
const _: fn(&World, Cast, Targets) -> bool = World::is_blocked;
const _: fn(&World, Cast, Targets) -> Slide = World::slide;
const _: fn(&World, &[Cast], Targets, &mut Vec<Option<Hit>>) = World::cast_batch;
const _: fn(&World, &[Cast], Targets, &mut Vec<bool>) = World::is_blocked_batch;
const _: fn(&World, &[Cast], Targets, &mut Vec<Slide>) = World::slide_batch;
const _: fn(&mut World) -> &Report = World::step;
const _: fn(&World) -> &Mesh = World::course;
const _: fn(&mut World, Body) -> BodyId = World::add_body;
const _: fn(&mut World, BodyId) -> Option<Body> = World::remove_body;
const _: fn(&World, BodyId) -> Option<&Body> = World::body;
const _: fn(&mut World, BodyId) -> Option<&mut Body> = World::body_mut;
const _: fn(&World, BodyId) -> Option<&Outcome> = World::outcome;
const _: fn(&mut World, Object) -> ObjectId = World::add_object;
const _: fn(&mut World, ObjectId) -> Option<Object> = World::remove_object;
const _: fn(&World, ObjectId) -> Option<&Object> = World::object;
const _: fn(&mut World, ObjectId) -> Option<&mut Object> = World::object_mut;

fn world_step_with(this: &mut World, on_end: impl FnMut(Phase)) -> &Report {
    World::step_with(this, on_end)
}

fn world_new(course: impl Into<Arc<Mesh>>) -> World {
    World::new(course)
}

fn world_bodies(this: &World) -> impl ExactSizeIterator<Item = (BodyId, &Body)> {
    World::bodies(this)
}

fn world_bodies_mut(this: &mut World) -> impl ExactSizeIterator<Item = (BodyId, &mut Body, &Outcome)> {
    World::bodies_mut(this)
}

fn world_teleport(this: &mut World, id: BodyId, position: impl Into<[f32; 3]>) -> bool {
    World::teleport(this, id, position)
}
