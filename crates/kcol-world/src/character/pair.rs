//! The contact between a character's capsule and another body.

use kcol_math::{DVec3, Sphere};

use crate::body_entry::BodyEntry;
use crate::body_pair::{BodyPair, arbitrary_normal};
use crate::placement::wide;

/// Only a path that barely grazes a capsule needs more than a few iterations.
const MAX_ITERATIONS: usize = 24;

/// A gap below this fraction of the two radii is contact.
const CONTACT: f64 = 1e-4;

/// The capsule that a character's middle has to stay out of: a hitbox, extruded along the character's axis and grown
/// by its radius.
struct MinkowskiSum {
    middle: DVec3,
    half_axis: DVec3,
    radius: f64,
}

/// A contact with a [`MinkowskiSum`].
struct Impact {
    /// The time of impact, or infinity if they are only near at the end.
    t: f64,
    normal: DVec3,
    depth: f64,
}

/// The contact between two bodies, of which at least one is a character, or `None` if they are apart.
pub(crate) fn collide_character(entries: &[BodyEntry], mut bodies: [u32; 2]) -> Option<BodyPair> {
    if entries[bodies[0] as usize].character.is_none() {
        bodies.reverse();
    }
    let [a, b] = bodies.map(|body| &entries[body as usize]);
    let settings = a.character.as_ref()?.settings;
    let capsule = settings.capsule(wide(a.state.position));
    let relative = wide(a.state.position - a.state.start) - wide(b.state.position - b.state.start);
    let step = if a.is_continuous() || b.is_continuous() { relative } else { DVec3::ZERO };
    let meet = |middle: DVec3, half_axis: DVec3, radius: f64| {
        let sum = MinkowskiSum { middle, half_axis: half_axis + capsule.half_axis, radius: radius + settings.radius };
        sum.impact(capsule.middle, step)
    };
    let (hitbox, impact) = match b.character.as_ref().filter(|other| other.settings.up == settings.up) {
        Some(other) => {
            let other = other.settings.capsule(wide(b.state.position));
            (0, meet(other.middle, other.half_axis, other.radius))
        }
        None => {
            let meet_sphere = |hitbox: &Sphere| meet(wide(hitbox.center), DVec3::ZERO, hitbox.radius.into());
            let impacts = (0..).zip(b.hitboxes.iter().map(meet_sphere));
            impacts.min_by(|(_, a), (_, b)| a.t.total_cmp(&b.t).then(b.depth.total_cmp(&a.depth)))?
        }
    };
    let is_near = impact.depth > -f64::from(a.skin().max(b.skin()));
    if !is_near {
        return None;
    }
    let normal = match impact.normal {
        DVec3::ZERO => wide(arbitrary_normal(bodies, settings.up.as_vec3())),
        normal => push_direction(a, normal).or_else(|| push_direction(b, -normal).map(|push| -push)).unwrap_or(normal),
    };
    let depth = if impact.normal == DVec3::ZERO { impact.depth } else { impact.depth / normal.dot(impact.normal) };
    Some(BodyPair { bodies, hitboxes: [0, hitbox], normal: normal.as_vec3(), depth: depth as f32 })
}

/// How a character is pushed by a contact from below, if not along `normal`. As with meshes, what is gentle enough to
/// stand on does not move it sideways, and what is steeper does not lift it off the ground.
fn push_direction(entry: &BodyEntry, normal: DVec3) -> Option<DVec3> {
    let settings = entry.character.as_ref()?.settings;
    if settings.is_walkable(normal) {
        return Some(settings.up);
    }
    (normal.dot(settings.up) > 0.0 && entry.outcome.is_grounded()).then(|| settings.horizontal(normal).normalize())
}

impl MinkowskiSum {
    /// The contact of a point that has moved by `step` to `end`. The normal is the one at the time of impact, and the
    /// depth is how far the point went on along it afterwards.
    fn impact(&self, end: DVec3, step: DVec3) -> Impact {
        let mut t = 0.0;
        // This is conservative advancement. The distance is convex in time, so Newton's method never overshoots.
        for _ in 0..MAX_ITERATIONS {
            let (normal, gap) = self.separation(end - step * (1.0 - t));
            let closing = -normal.dot(step);
            if closing <= 0.0 || gap >= closing * (1.0 - t) {
                break;
            }
            if gap <= CONTACT * self.radius {
                return Impact { t, normal, depth: closing * (1.0 - t) - gap };
            }
            t += gap / closing;
        }
        let (normal, gap) = self.separation(end);
        Impact { t: f64::INFINITY, normal, depth: -gap }
    }

    /// The direction from the axis to `point`, which is zero on the axis, and the gap between `point` and the surface.
    fn separation(&self, point: DVec3) -> (DVec3, f64) {
        let offset = point - self.middle;
        let along = offset.dot(self.half_axis) / self.half_axis.length_squared().max(f64::MIN_POSITIVE);
        let offset = offset - self.half_axis * along.clamp(-1.0, 1.0);
        let distance = offset.length();
        (if distance > CONTACT * self.radius { offset / distance } else { DVec3::ZERO }, distance - self.radius)
    }
}
