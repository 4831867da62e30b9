//! One pair of bodies in `f64`: of any shape and size, and at any speed.

use kcol_core::{DVec3, Sphere};
use kcol_mover::{DCapsule, Gap};

use super::{BodyContact, Crowd, DEEP, arbitrary_normal};
use crate::body_entry::BodyEntry;
use crate::route::Route;
use crate::solver::Constraint;
use crate::visits::Meeting;
use kcol_core::wide;

/// Adds the constraint between two bodies, if they have a contact.
#[inline(never)]
pub fn add(bodies: [u32; 2], crowd: Crowd<'_>, constraints: &mut Vec<Constraint>) {
    let entries = bodies.map(|body| &crowd.entries[body as usize]);
    if let Some(contact) = collide(bodies, crowd) {
        Constraint::add(constraints, contact, entries);
    }
}

/// Where two bodies first touch on their routes.
#[derive(Clone, Copy)]
pub struct Impact {
    /// The fraction of the step.
    pub time: f64,
    pub hitboxes: [u32; 2],
    /// Where each of them is then.
    pub positions: [DVec3; 2],
    /// How fast each is going then, in lengths for the whole step.
    pub steps: [DVec3; 2],
}

/// The contact between two bodies: at their time of impact if either is swept, or else where they end nearest.
pub fn collide(bodies: [u32; 2], crowd: Crowd<'_>) -> Option<BodyContact> {
    let entries @ [a, b] = bodies.map(|body| &crowd.entries[body as usize]);
    // A character's walk has gone over the bodies that it can step on, where a straight line would go through them.
    let is_stepped_on = a.has_underfoot(bodies[1]) || b.has_underfoot(bodies[0]);
    let is_swept = (a.is_swept() || b.is_swept()) && !is_stepped_on;
    let impact =
        is_swept.then(|| first_impact(entries, entries.map(|entry| crowd.route_of(entry).straightened()))).flatten();
    impact.map_or_else(|| contact_at_end(bodies, crowd), |impact| Some(contact_at(bodies, &impact, crowd)))
}

/// The contact between two bodies where they are, if they are within their skin of each other.
pub fn contact_at_end(bodies: [u32; 2], crowd: Crowd<'_>) -> Option<BodyContact> {
    let entries @ [a, b] = bodies.map(|body| &crowd.entries[body as usize]);
    let hitboxes = Pair::new(a, b).nearest(a.state.collider.skin.max(b.state.collider.skin).into())?;
    let positions = entries.map(|entry| entry.state.position.as_dvec3());
    Some(contact_at(bodies, &Impact { time: 1.0, hitboxes, positions, steps: [DVec3::ZERO; 2] }, crowd))
}

/// The first time that two bodies close on each other and touch. The legs are those of the route that is bent.
pub fn first_impact([a, b]: [&BodyEntry; 2], routes: [Route<'_>; 2]) -> Option<Impact> {
    let ends = [a, b].map(|entry| entry.state.position.as_dvec3());
    let pair = Pair::new(a, b);
    let leader = usize::from(routes[0].bend() < routes[1].bend());
    routes[leader].legs().filter(|leg| leg.times[0] < leg.times[1]).find_map(|leg| {
        let mut paths = [leg.ends; 2];
        paths[1 - leader] = leg.times.map(|time| routes[1 - leader].at(time));
        let [from, to] = [0, 1].map(|end| (paths[0][end] - ends[0]) - (paths[1][end] - ends[1]));
        let (share, hitboxes) = pair.first_impact(from, to - from)?;
        let positions = paths.map(|[from, to]| from.lerp(to, share));
        let steps = paths.map(|[from, to]| (to - from) / (leg.times[1] - leg.times[0]));
        Some(Impact { time: leg.time_at(share), hitboxes, positions, steps })
    })
}

/// The contact of an impact. It is as deep as the bodies have gone on from there.
pub fn contact_at(bodies: [u32; 2], &Impact { hitboxes, positions, .. }: &Impact, crowd: Crowd<'_>) -> BodyContact {
    let [a, b] = bodies.map(|body| &crowd.entries[body as usize]);
    let [hitbox_a, hitbox_b] = [a.hitboxes()(hitboxes[0]), b.hitboxes()(hitboxes[1])];
    let origins = positions[0] - positions[1];
    let overshoot = a.state.position.as_dvec3() - b.state.position.as_dvec3() - origins;
    let Gap { width, normal: between, center } = hitbox_a.moved(-overshoot).gap(&hitbox_b);

    let is_deep = -width > f64::from(DEEP) * hitbox_a.radius.min(hitbox_b.radius);
    let has_character = a.character.is_some() || b.character.is_some();
    let points_inward = is_deep && between.dot(origins) <= 0.0 && !has_character;
    let direction = if points_inward { origins.normalize_or_zero() } else { between };
    let mut depth = -width - overshoot.dot(direction);
    let normal = if direction == DVec3::ZERO {
        let up =
            [a, b].iter().find_map(|entry| entry.character.as_ref()).map_or(crowd.up, |own| own.settings.up.as_vec3());
        wide(arbitrary_normal(bodies, up))
    } else {
        let push = a.push_direction(direction).or_else(|| Some(-b.push_direction(-direction)?)).unwrap_or(direction);
        depth /= push.dot(direction);
        push
    };
    let point = (center + normal * hitbox_b.radius).as_vec3a();
    BodyContact { normal: normal.as_vec3a(), depth: depth as f32, point, bodies, hitboxes }
}

/// How a body has met a trigger: where they end, or anywhere on their routes if either is swept.
pub fn meet_trigger(entries @ [body, trigger]: [&BodyEntry; 2], crowd: Crowd<'_>) -> Option<Meeting> {
    let pair = Pair::new(body, trigger);
    let ends_in = pair.nearest(0.0).is_some();
    if body.is_swept() || trigger.is_swept() {
        let [own, others] = entries.map(|entry| entry.state.start.as_dvec3() - entry.state.position.as_dvec3());
        if pair.overlap_at(own - others) {
            return Some(Meeting { time: 0.0, is_leaving: !ends_in });
        }
        if let Some(impact) = first_impact(entries, entries.map(|entry| crowd.route_of(entry))) {
            return Some(Meeting { time: impact.time as f32, is_leaving: false });
        }
    }
    ends_in.then_some(Meeting { time: 1.0, is_leaving: false })
}

/// Two bodies where they end. Each hitbox of the one with fewer searches the other's tree.
struct Pair<'a> {
    few: &'a BodyEntry,
    many: &'a BodyEntry,
    /// Whether `many` is the first of the two.
    is_reversed: bool,
}

impl<'a> Pair<'a> {
    fn new(a: &'a BodyEntry, b: &'a BodyEntry) -> Self {
        let is_reversed = a.given.shape.hitboxes().len() > b.given.shape.hitboxes().len();
        if is_reversed { Self { few: b, many: a, is_reversed } } else { Self { few: a, many: b, is_reversed } }
    }

    /// The two hitboxes that overlap most, unless every pair is at least `skin` apart.
    fn nearest(&self, skin: f64) -> Option<[u32; 2]> {
        let gap = |own: &DCapsule, other: &DCapsule| own.gap(other).width;
        self.least(skin, gap, gap).map(|(_, hitboxes)| hitboxes)
    }

    /// Whether they would overlap if the first body were moved by `offset`.
    fn overlap_at(&self, offset: DVec3) -> bool {
        let offset = if self.is_reversed { -offset } else { offset };
        let gap = |own: &DCapsule, other: &DCapsule| own.moved(offset).gap(other).width;
        self.least(0.0, gap, gap).is_some()
    }

    /// The time of impact, and the two hitboxes, if the first body starts `from` its end and moves by `step`.
    fn first_impact(&self, from: DVec3, step: DVec3) -> Option<(f64, [u32; 2])> {
        if step == DVec3::ZERO {
            return None;
        }
        let [from, step] = if self.is_reversed { [-from, -step] } else { [from, step] };
        let impact =
            |own: &DCapsule, other: &DCapsule| own.moved(from).impact(step, other).map_or(f64::INFINITY, |(t, _)| t);
        let bound = |own: &DCapsule, node: &DCapsule| {
            if own.moved(from).gap(node).width <= 0.0 { 0.0 } else { impact(own, node) }
        };
        self.least(f64::INFINITY, bound, impact)
    }

    /// The least `cost` of two hitboxes that is below `limit`. `bound` is no more than that of any inside a node.
    fn least(
        &self,
        mut limit: f64,
        bound: impl Fn(&DCapsule, &DCapsule) -> f64,
        cost: impl Fn(&DCapsule, &DCapsule) -> f64,
    ) -> Option<(f64, [u32; 2])> {
        let (origin, rotation, hitbox) = (wide(self.many.state.position), self.many.rotation(), self.many.hitboxes());
        let placed = |node: Sphere| DCapsule::sphere(origin + rotation * wide(node.center), node.radius.into());
        let tree = &self.many.given.shape.prepared().tree;
        let mut best = None;
        for (index, own) in self.few.each_hitbox() {
            let found = tree.least(&mut limit, |node| bound(&own, &placed(node)), |other| cost(&own, &hitbox(other)));
            best = found.map(|other| if self.is_reversed { [other, index] } else { [index, other] }).or(best);
        }
        best.map(|hitboxes| (limit, hitboxes))
    }
}
