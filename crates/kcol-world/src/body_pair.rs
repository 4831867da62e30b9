//! The narrow phase between two bodies: the one contact that stands for the pair.

use kcol_math::{Sphere, Vec3};
use kcol_query::Cast;

use crate::body_entry::BodyEntry;
use crate::character::collide_character;
use crate::hitbox_search::{HitboxOverlap, HitboxSearch, PlacedShape};

/// The contact between two bodies that overlap or are within their skin of each other.
#[derive(Clone, Copy, Debug)]
pub(crate) struct BodyPair {
    /// The two bodies' indices in the world's list.
    pub bodies: [u32; 2],
    /// The hitbox of each that is in contact.
    pub hitboxes: [u32; 2],
    /// The unit direction in which the first body is pushed. The second is pushed the opposite way.
    pub normal: Vec3,
    /// How far they overlap along the normal. It is negative if they are apart.
    pub depth: f32,
}

impl BodyPair {
    /// The point of contact on each body's surface.
    pub fn points(&self, entries: &[BodyEntry]) -> [Vec3; 2] {
        let hitbox = |side: usize| entries[self.bodies[side] as usize].hitboxes[self.hitboxes[side] as usize];
        [(0, -self.normal), (1, self.normal)].map(|(side, outward)| {
            let entry = &entries[self.bodies[side] as usize];
            let mut center = Vec3::from(hitbox(side).center);
            // A character's hitboxes lie along its capsule's axis, and it can be touched at any height.
            if let (Some(_), [first, .., last]) = (&entry.character, &entry.hitboxes[..]) {
                let start = Vec3::from(first.center);
                let axis = Vec3::from(last.center) - start;
                let along = (Vec3::from(hitbox(1 - side).center) - start).dot(axis);
                center = start + axis * (along / axis.length_squared().max(f32::MIN_POSITIVE)).clamp(0.0, 1.0);
            }
            center + outward * hitbox(side).radius
        })
    }
}

/// The contact between two bodies: at their time of impact if either is continuous, or else at their deepest overlap.
pub(crate) fn collide_bodies(
    entries: &[BodyEntry],
    bodies: [u32; 2],
    up: Vec3,
    search: &mut HitboxSearch,
) -> Option<BodyPair> {
    let [a, b] = bodies.map(|body| &entries[body as usize]);
    if a.character.is_some() || b.character.is_some() {
        return collide_character(entries, bodies);
    }
    if (a.is_continuous() || b.is_continuous())
        && let Some(pair) = first_impact(a, b, bodies)
    {
        return Some(pair);
    }
    let skin = a.skin().max(b.skin());
    let overlap = search.deepest(placed_shape(a), placed_shape(b), skin)?;
    let normal = separating_normal(a, b, overlap).unwrap_or_else(|| arbitrary_normal(bodies, up));
    Some(BodyPair { bodies, hitboxes: overlap.hitboxes, normal, depth: overlap.depth })
}

/// Whether a body overlaps a trigger, or, if either is continuous, has met it anywhere on its path.
pub(crate) fn meets_trigger(body: &BodyEntry, trigger: &BodyEntry, search: &mut HitboxSearch) -> bool {
    if search.deepest(placed_shape(body), placed_shape(trigger), 0.0).is_some() {
        return true;
    }
    if !(body.is_continuous() || trigger.is_continuous()) {
        return false;
    }
    // The trigger's own move is shared evenly among the legs.
    let ends = if body.path.is_empty() { std::slice::from_ref(&body.state.position) } else { &body.path };
    let drift = (trigger.state.position - trigger.state.start) / ends.len() as f32;
    let mut from = body.state.start - body.state.position + drift * ends.len() as f32;
    ends.iter().zip((0..ends.len()).rev()).any(|(&end, legs_left)| {
        let to = end - body.state.position + drift * legs_left as f32;
        let from = std::mem::replace(&mut from, to);
        let meets = |hitbox: &Sphere, other: &Sphere| {
            let [start, end] = [from, to].map(|offset| Vec3::from(hitbox.center) + offset);
            may_have_hit(Sphere::new(end, hitbox.radius), end - start, *other)
                && Cast::sweep(Sphere::new(start, hitbox.radius), end)
                    .meets(Cast::sweep(*other, other.center))
                    .is_some()
        };
        body.hitboxes.iter().any(|hitbox| trigger.hitboxes.iter().any(|other| meets(hitbox, other)))
    })
}

fn placed_shape(entry: &BodyEntry) -> PlacedShape<'_> {
    PlacedShape { bounding_sphere: entry.bounding_sphere(), hitboxes: &entry.hitboxes }
}

/// The direction in which to push `a` out of `b`, or `None` if the two are at the very same point.
fn separating_normal(a: &BodyEntry, b: &BodyEntry, overlap: HitboxOverlap) -> Option<Vec3> {
    let hitbox_a = a.hitboxes[overlap.hitboxes[0] as usize];
    let hitbox_b = b.hitboxes[overlap.hitboxes[1] as usize];
    let between_hitboxes = Vec3::from(hitbox_a.center) - Vec3::from(hitbox_b.center);
    let between_origins = a.state.position - b.state.position;
    // When bodies are deep in each other, pushing two hitboxes apart can push the bodies further together.
    let is_deep = overlap.depth > 0.5 * hitbox_a.radius.min(hitbox_b.radius);
    let points_inward = between_hitboxes.dot(between_origins) <= 0.0;
    let direction = if is_deep && points_inward { between_origins } else { between_hitboxes };
    direction.try_normalize()
}

/// A horizontal direction that differs from pair to pair, so that bodies at one point scatter and do not form a line.
pub(crate) fn arbitrary_normal([first, second]: [u32; 2], up: Vec3) -> Vec3 {
    let hash = (u64::from(first) << 32 | u64::from(second)).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    let [.., x, z] = hash.to_le_bytes();
    let (across, along) = up.any_orthonormal_pair();
    (across * (f32::from(x) - 127.5) + along * (f32::from(z) - 127.5)).normalize()
}

/// The contact between the two hitboxes that touch first, as both bodies move straight from their starts.
///
/// The normal is the one at the time of impact. The depth is how far the bodies went on along it afterwards.
fn first_impact(a: &BodyEntry, b: &BodyEntry, bodies: [u32; 2]) -> Option<BodyPair> {
    // The move of `a` relative to `b`, which can then be taken to stand still.
    let displacement = (a.state.position - a.state.start) - (b.state.position - b.state.start);
    let time_of_impact = |moved: Sphere, still: Sphere| {
        let start = Sphere::new(Vec3::from(moved.center) - displacement, moved.radius);
        Cast::sweep(start, moved.center).meets(Cast::sweep(still, still.center)).map(|impact| impact.t)
    };
    let around_b = b.bounding_sphere();
    if !may_have_hit(a.bounding_sphere(), displacement, around_b) {
        return None;
    }
    let mut first: Option<(f32, [u32; 2])> = None;
    for (index_a, &hitbox_a) in (0..).zip(&a.hitboxes) {
        if !may_have_hit(hitbox_a, displacement, around_b) {
            continue;
        }
        for (index_b, &hitbox_b) in (0..).zip(&b.hitboxes) {
            if may_have_hit(hitbox_a, displacement, hitbox_b)
                && let Some(t) = time_of_impact(hitbox_a, hitbox_b)
                && first.is_none_or(|(earliest, _)| t < earliest)
            {
                first = Some((t, [index_a, index_b]));
            }
        }
    }
    let (t, hitboxes) = first?;
    let hitbox_a = a.hitboxes[hitboxes[0] as usize];
    let hitbox_b = b.hitboxes[hitboxes[1] as usize];
    let overshoot = displacement * (1.0 - t);
    let offset_at_impact = Vec3::from(hitbox_a.center) - overshoot - Vec3::from(hitbox_b.center);
    let normal = offset_at_impact.try_normalize()?;
    let depth = hitbox_a.radius + hitbox_b.radius - offset_at_impact.length() - overshoot.dot(normal);
    Some(BodyPair { bodies, hitboxes, normal, depth })
}

/// A conservative test of whether `moved`, which has just moved by `displacement`, touched `still` on the way.
fn may_have_hit(moved: Sphere, displacement: Vec3, still: Sphere) -> bool {
    let offset = Vec3::from(moved.center) - Vec3::from(still.center);
    // The closest approach, as a fraction of the move counted back from its end.
    let closest = (offset.dot(displacement) / displacement.length_squared().max(f32::MIN_POSITIVE)).clamp(0.0, 1.0);
    // The extra 1% covers rounding.
    let max_distance = 1.01 * (moved.radius + still.radius);
    (offset - displacement * closest).length_squared() <= max_distance * max_distance
}
