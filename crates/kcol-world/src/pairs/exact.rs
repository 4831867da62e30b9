//! One pair of bodies in `f64`: of any shape and size, and at any speed.

use kcol_core::{DVec3, Sphere, Vec3};
use kcol_mover::{DCapsule, Gap};

use super::{BodyContact, Crowd, DEEP, arbitrary_normal, passes_within};
use crate::body_entry::BodyEntry;
use crate::solver::Constraint;
use kcol_core::wide;

/// Adds the constraint between two bodies, if they have a contact.
#[inline(never)]
pub fn add(bodies: [u32; 2], crowd: Crowd<'_>, constraints: &mut Vec<Constraint>) {
    let entries = bodies.map(|body| &crowd.entries[body as usize]);
    if let Some(contact) = collide(bodies, crowd) {
        Constraint::add(constraints, contact, entries);
    }
}

/// The contact between two bodies: at their time of impact if either is swept, or else where they end nearest.
pub fn collide(bodies: [u32; 2], crowd: Crowd<'_>) -> Option<BodyContact> {
    let [a, b] = bodies.map(|body| &crowd.entries[body as usize]);
    let step = if a.is_swept() || b.is_swept() { own_step(a) - own_step(b) } else { DVec3::ZERO };
    let skin = f64::from(a.state.collider.skin.max(b.state.collider.skin));
    let pair = Pair::new(a, b);
    let (time, hitboxes) = pair.first_impact(-step, step).or_else(|| Some((1.0, pair.nearest(skin)?)))?;
    let [hitbox_a, hitbox_b] = [a.hitboxes()(hitboxes[0]), b.hitboxes()(hitboxes[1])];
    let overshoot = step * (1.0 - time);
    let Gap { width, normal: between, center } = hitbox_a.moved(-overshoot).gap(&hitbox_b);

    let origins = wide(a.state.position) - overshoot - wide(b.state.position);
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
    Some(BodyContact { normal: normal.as_vec3a(), depth: depth as f32, point, bodies, hitboxes })
}

/// Whether a body overlaps a trigger, or, if either is swept, has met it anywhere on its path through `corners`.
pub fn meets_trigger(body: &BodyEntry, corners: &[Vec3], trigger: &BodyEntry) -> bool {
    let is_swept = body.is_swept() || trigger.is_swept();
    let end = Vec3::from(body.state.position);
    let corners = if corners.is_empty() { std::slice::from_ref(&end) } else { corners };
    // The trigger's own move is shared evenly among the legs.
    let drift = own_step(trigger).as_vec3() / corners.len() as f32;
    let mut from = if is_swept { (own_step(trigger) - own_step(body)).as_vec3() } else { Vec3::ZERO };
    corners.iter().zip((0..corners.len()).rev()).any(|(&corner, legs_left)| {
        let to = corner - end + drift * legs_left as f32;
        let from = std::mem::replace(&mut from, to);
        let offset = end + to - Vec3::from(trigger.state.position);
        passes_within(
            offset.to_array().into(),
            (to - from).to_array().into(),
            body.state.collider.radius + trigger.state.collider.radius,
        ) && {
            let pair = Pair::new(body, trigger);
            legs_left == 0 && pair.nearest(0.0).is_some() || pair.first_impact(wide(from), wide(to - from)).is_some()
        }
    })
}

fn own_step(entry: &BodyEntry) -> DVec3 {
    entry.state.position.as_dvec3() - entry.state.start.as_dvec3()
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
