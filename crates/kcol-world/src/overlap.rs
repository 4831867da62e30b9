//! One body's hitboxes against another's.

use kcol_math::Vec3;

use crate::body::Entry;
use crate::deepest::Deepest;
use kcol_math::Sphere;
use kcol_query::Cast;

/// Where two bodies meet, or all but meet.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Meeting {
    /// The two bodies' positions in the world's list, and the hitbox of each.
    pub bodies: [u32; 2],
    pub hitboxes: [u32; 2],
    /// The unit direction in which the first is to be pushed, and the second against.
    pub normal: Vec3,
    /// How far they overlap along the normal. It is negative if they are a little apart.
    pub depth: f32,
}

/// How the two bodies meet: where their moves first brought them together if either sweeps, or else at their deepest.
pub(crate) fn meeting(entries: &[Entry], bodies: [u32; 2], deepest: &mut Deepest) -> Option<Meeting> {
    let [a, b] = bodies.map(|body| &entries[body as usize]);
    let on_the_way = (a.sweeps() || b.sweeps()).then(|| first_touch(a, b)).flatten();
    let (hitboxes, normal, depth) = on_the_way.or_else(|| {
        let (hitboxes, depth) = deepest.find(a, b)?;
        Some((hitboxes, parting_direction(a, b, hitboxes, depth).unwrap_or_else(|| any_direction(bodies)), depth))
    })?;
    Some(Meeting { bodies, hitboxes, normal, depth })
}

/// The direction from `b`'s hitbox to `a`'s, or `None` if the bodies are at the very same point.
fn parting_direction(a: &Entry, b: &Entry, [first, second]: [u32; 2], depth: f32) -> Option<Vec3> {
    let (p, q) = (a.hitboxes[first as usize], b.hitboxes[second as usize]);
    let (by_hitboxes, by_bodies) = (Vec3::from(p.center) - Vec3::from(q.center), a.position - b.position);
    // Among hitboxes that are deep in each other, the nearest way out of one is often the way into the next.
    let is_tangled = depth > 0.5 * p.radius.min(q.radius) && by_hitboxes.dot(by_bodies) <= 0.0;
    if is_tangled { by_bodies } else { by_hitboxes }.try_normalize()
}

/// A level direction that differs from pair to pair, so that a heap of bodies spreads out rather than forming a line.
fn any_direction([first, second]: [u32; 2]) -> Vec3 {
    let [.., x, z] = (u64::from(first) << 32 | u64::from(second)).wrapping_mul(0x9E37_79B9_7F4A_7C15).to_le_bytes();
    Vec3::new(f32::from(x) - 127.5, 0.0, f32::from(z) - 127.5).normalize()
}

/// The two hitboxes that touch first as both bodies move straight from their starts, the normal then, and how far
/// the bodies went on along it.
fn first_touch(a: &Entry, b: &Entry) -> Option<([u32; 2], Vec3, f32)> {
    // As seen from `b`, which then stands still.
    let step = (a.position - a.start) - (b.position - b.start);
    let touch = |p: Sphere, q: Sphere| {
        let mover = Cast::sweep(Sphere::new(Vec3::from(p.center) - step, p.radius), p.center);
        mover.meets(Cast::sweep(q, q.center)).map(|impact| impact.t)
    };
    let [outer_a, outer_b] = [a, b].map(|entry| Sphere::new(entry.position, entry.body.shape.reach));
    if !passes_near(outer_a, step, outer_b) {
        return None;
    }
    let mut first: Option<(f32, [u32; 2])> = None;
    for (i, &p) in (0..).zip(&a.hitboxes).filter(|&(_, &p)| passes_near(p, step, outer_b)) {
        for (j, &q) in (0..).zip(&b.hitboxes).filter(|&(_, &q)| passes_near(p, step, q)) {
            if let Some(t) = touch(p, q).filter(|&t| first.is_none_or(|(earliest, _)| t < earliest)) {
                first = Some((t, [i, j]));
            }
        }
    }
    let (t, hitboxes @ [i, j]) = first?;
    let (p, q, overshoot) = (a.hitboxes[i as usize], b.hitboxes[j as usize], step * (1.0 - t));
    let apart = Vec3::from(p.center) - overshoot - Vec3::from(q.center);
    let normal = apart.try_normalize()?;
    Some((hitboxes, normal, p.radius + q.radius - apart.length() - overshoot.dot(normal)))
}

/// Whether `mover`, which has just moved by `step`, may have touched `still` on the way.
fn passes_near(mover: Sphere, step: Vec3, still: Sphere) -> bool {
    let offset = Vec3::from(mover.center) - Vec3::from(still.center);
    let back = (offset.dot(step) / step.length_squared().max(f32::MIN_POSITIVE)).clamp(0.0, 1.0);
    let reach = 1.01 * (mover.radius + still.radius);
    (offset - step * back).length_squared() <= reach * reach
}
