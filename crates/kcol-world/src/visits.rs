//! Who is in which trigger or zone, and the events that say how that changes.

use kcol_core::{DVec3, Mask};
use kcol_mover::DCapsule;

use crate::body_entry::BodyEntry;
use crate::log::Log;
use crate::route::Route;
use crate::static_geometry::StaticGeometry;
use crate::{BodyId, Kind, ObjectId};

/// A body enters a zone once it is this many radii deep, and leaves once it is clear. Otherwise rounding would have it
/// come and go as it slid along a wall that is flush with the zone.
const ENTRY_DEPTH: f64 = 1.0 / 64.0;

/// A body has entered or left a trigger or a zone. Each entry is followed by exactly one exit.
///
/// ```
/// use kcol::Mesh;
/// use kcol::world::{Body, Event, Kind, Shape, World};
///
/// let mut world = World::new(Mesh::from_triangles(&[], &[])?);
/// let ball = Shape::ball(10.0)?;
/// let trigger = world.add_body(Body::new(&ball, [0.0; 3]));
/// let body = world.add_body(Body::new(&ball, [5.0; 3]));
/// world[trigger].kind = Kind::Trigger;
///
/// assert_eq!(world.step().events, [Event::Enter { trigger, body }]);
/// assert_eq!(world.step().events, []);
/// world.remove_body(body);
/// assert_eq!(world.step().events, [Event::Exit { trigger, body }]);
/// # Ok::<(), kcol::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Event {
    /// The body touches the trigger, and did not in the step before.
    Enter {
        /// The trigger.
        trigger: BodyId,
        /// The body.
        body: BodyId,
    },
    /// The body no longer touches the trigger, or one of them has been removed.
    Exit {
        /// The trigger.
        trigger: BodyId,
        /// The body.
        body: BodyId,
    },
    /// The body is in the zone, or partly so, and was not in the step before.
    EnterZone {
        /// The zone, which is a closed object that is not solid.
        zone: ObjectId,
        /// The body.
        body: BodyId,
    },
    /// The body is no longer in the zone, or one of them has been removed.
    ExitZone {
        /// The zone.
        zone: ObjectId,
        /// The body.
        body: BodyId,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Sensor {
    Trigger(BodyId),
    Zone(ObjectId),
}

/// How a body has met a trigger or a zone in a step.
#[derive(Clone, Copy)]
pub(crate) struct Meeting {
    /// The fraction of the step at which they first touch.
    pub time: f32,
    /// Whether it began there, and has only left. That is a visit of its own only if the last step did not see it.
    pub is_leaving: bool,
}

/// A body that is in a trigger or a zone, and the fraction of the step at which it came.
#[derive(Clone, Copy)]
struct Visit {
    pair: (Sensor, BodyId),
    time: f32,
}

/// The visits of this step and the last, each in order of sensor and body.
#[derive(Default)]
pub(crate) struct Visits {
    current: Vec<Visit>,
    last: Vec<Visit>,
    entries: Vec<Visit>,
    near: Vec<u32>,
}

impl Visits {
    pub fn begin_step(&mut self) {
        std::mem::swap(&mut self.current, &mut self.last);
        self.current.clear();
    }

    pub fn add(&mut self, sensor: Sensor, body: BodyId, Meeting { time, is_leaving }: Meeting) {
        if !(is_leaving && has(&self.last, (sensor, body))) {
            self.current.push(Visit { pair: (sensor, body), time });
        }
    }

    /// Adds the zones that a body has met on its way.
    pub fn add_zones(&mut self, id: BodyId, entry: &BodyEntry, geometry: &StaticGeometry, log: &Log) {
        if entry.given.kind == Kind::Trigger {
            return;
        }
        let mut near = std::mem::take(&mut self.near);
        geometry.find_objects(entry.bounds(log.path(entry.state.path)), entry.given.layers, &mut near);
        for &index in &near {
            let zone = Sensor::Zone(geometry.objects.as_slices().0[index as usize]);
            let depth = if has(&self.last, (zone, id)) { 0.0 } else { ENTRY_DEPTH };
            if let Some(meeting) = meet_zone(entry, Route::of(entry, log), geometry, index, depth) {
                self.add(zone, id, meeting);
            }
        }
        self.near = near;
    }

    /// Reports how this step's visits differ from the last's.
    pub fn list_events(&mut self, events: &mut Vec<Event>) {
        let Self { current, last, entries, .. } = self;
        current.sort_unstable_by_key(|visit| visit.pair);
        debug_assert!(current.array_windows().all(|[a, b]| a.pair != b.pair), "a body would enter twice");
        events.clear();
        events.extend(last.iter().filter(|visit| !has(current, visit.pair)).map(|visit| match visit.pair {
            (Sensor::Trigger(trigger), body) => Event::Exit { trigger, body },
            (Sensor::Zone(zone), body) => Event::ExitZone { zone, body },
        }));
        entries.clear();
        entries.extend(current.iter().filter(|visit| !has(last, visit.pair)));
        entries.sort_unstable_by(|a, b| a.time.total_cmp(&b.time).then(a.pair.cmp(&b.pair)));
        events.extend(entries.iter().map(|visit| match visit.pair {
            (Sensor::Trigger(trigger), body) => Event::Enter { trigger, body },
            (Sensor::Zone(zone), body) => Event::EnterZone { zone, body },
        }));
    }
}

kcol_core::impl_clone!(Visits { current; ..Self::default() });

fn has(visits: &[Visit], pair: (Sensor, BodyId)) -> bool {
    visits.binary_search_by_key(&pair, |visit| visit.pair).is_ok()
}

/// How a body has met the object with this index, if that is a zone and the body has been `depth` radii into it. Its route
/// is taken as the object sees it.
fn meet_zone(
    entry: &BodyEntry,
    route: Route<'_>,
    geometry: &StaticGeometry,
    index: u32,
    depth: f64,
) -> Option<Meeting> {
    let object = &geometry.objects.values()[index as usize];
    let zone = Some(object.instance(index, &object.placement)).filter(|zone| zone.has_zone())?;
    let mask = entry.given.mask & entry.character.as_ref().map_or(Mask::ALL, |own| own.character.mask);
    let end = entry.state.position.as_dvec3();
    let offset_at = |point: DVec3, time: f64| point + geometry.carry(Some(index), point, [time, 1.0]) - end;
    let hitboxes_at = |offset: DVec3| {
        entry.each_hitbox().map(move |(_, own)| DCapsule { radius: own.radius * (1.0 - depth), ..own.moved(offset) })
    };
    let is_in_at = |offset: DVec3| hitboxes_at(offset).any(|hitbox| zone.is_in_zone(&hitbox, mask));

    let ends_in = is_in_at(DVec3::ZERO);
    let start = offset_at(route.at(0.0), 0.0);
    if !entry.is_swept() || (start == DVec3::ZERO && route.is_straight()) {
        return ends_in.then_some(Meeting { time: 0.0, is_leaving: false });
    }
    if is_in_at(start) {
        return Some(Meeting { time: 0.0, is_leaving: !ends_in });
    }
    let time = route.legs().find_map(|leg| {
        let [from, to] = [0, 1].map(|side| offset_at(leg.ends[side], leg.times[side]));
        let times = hitboxes_at(from).filter_map(|hitbox| zone.time_to_zone(&hitbox, to - from, mask));
        Some(leg.time_at(times.reduce(f32::min)?.into()) as f32)
    });
    time.or(ends_in.then_some(1.0)).map(|time| Meeting { time, is_leaving: false })
}
