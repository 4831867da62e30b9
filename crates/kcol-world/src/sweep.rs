//! A body's swept move.

use kcol_math::Vec3;

use crate::Hit;
use crate::body::Entry;
use crate::scenery::{Piece, Scenery};
use kcol_query::Cast;
use kcol_source::Mask;

const MOST_HITS: usize = 256;
/// A body that gets nowhere after this many hits in a row is wedged.
const MOST_STALLS: usize = 6;
/// The gap that a body keeps from what it hits, as a share of its radius.
const GAP: f32 = 1e-4;

pub(crate) struct Sweeper<'a> {
    pub entry: &'a mut Entry,
    pub scenery: &'a Scenery,
    pub near: &'a mut Vec<u32>,
}

/// What one of the body's hitboxes runs into.
#[derive(Clone, Copy)]
struct Strike<'a> {
    piece: Piece<'a>,
    hit: Hit,
    hitbox: u32,
}

impl<'a> Sweeper<'a> {
    /// Moves the body as far towards `goal` as it gets, sliding along or bouncing off what it hits.
    pub fn sweep_to(&mut self, mut goal: Vec3) {
        let (mut last_normal, mut stalls) = (None, 0);
        for _ in 0..MOST_HITS {
            let (from, step) = (self.entry.position, goal - self.entry.position);
            if step == Vec3::ZERO || stalls == MOST_STALLS {
                return;
            }
            let on_floor = self.strike_last_floor(step);
            let Some(strike @ Strike { piece, hit, hitbox }) = on_floor.or_else(|| self.first_solid(step)) else {
                return self.entry.place(goal);
            };
            // Stop a gap short, on the path that is known to be free.
            let (normal, gap) = (Vec3::from(hit.normal), self.gap(&strike));
            let closing = (-normal.dot(step)).max(f32::MIN_POSITIVE);
            let t = if on_floor.is_some() { 0.0 } else { (hit.t * (1.0 - f32::EPSILON) - gap / closing).max(0.0) };
            self.entry.place(from + step * t);

            let mut onward = step * (1.0 - t);
            self.entry.meet(piece, hit.touch(hitbox, closing * (1.0 - hit.t)), &mut onward);
            let is_stalled = t * step.length() <= 4.0 * gap;
            if let Some(earlier) = last_normal.replace(normal)
                && is_stalled
                && onward.dot(earlier) < 0.0
                // A body that bounces is left to bounce its way along the crease.
                && self.entry.bounce() == 0.0
                && let Some(crease) = earlier.cross(normal).try_normalize()
            {
                onward = crease * onward.dot(crease);
            }
            stalls = if is_stalled { stalls + 1 } else { 0 };
            goal = self.entry.position + onward + normal * (gap - hit.t * closing).max(0.0);
        }
    }

    /// The gap to keep. It is never lost in the rounding of a coordinate.
    fn gap(&self, Strike { hit, hitbox, .. }: &Strike<'_>) -> f32 {
        let size = self.entry.position.abs().max(Vec3::from(hit.point).abs()).max_element();
        (GAP * self.entry.hitboxes[*hitbox as usize].radius).max(4.0 * f32::EPSILON * size)
    }

    /// The prism that the body last stood on, if it is still on it and `step` presses into it. Gravity makes this the
    /// usual first hit, and a hit that allows no move at all needs no search for an earlier one.
    fn strike_last_floor(&mut self, step: Vec3) -> Option<Strike<'a>> {
        let (prism, hitbox) = self.entry.last_floor.take()?;
        let (mesh, sphere) = (&*self.scenery.course, *self.entry.hitboxes.get(hitbox as usize)?);
        let hit = mesh.cast_prism(Cast::sweep(sphere, Vec3::from(sphere.center) + step), prism)?;
        let piece = Piece { mesh, object: None };
        let strike = Strike { piece, hit: Hit::on(piece.part(prism), hit), hitbox };
        let is_at_once = -step.dot(hit.normal.into()) * hit.t <= 2.0 * self.gap(&strike);
        let stops = self.entry.body.mask.contains(hit.attribute) && mesh.surfaces().solid().contains(hit.attribute);
        (is_at_once && stops).then_some(strike)
    }

    /// The first solid thing in the way of `step`. The first thing before it that is not solid is met in passing.
    fn first_solid(&mut self, step: Vec3) -> Option<Strike<'a>> {
        let Entry { position, ref body, .. } = *self.entry;
        self.scenery.find_objects(self.entry.bounds(position, position + step), body.layers, self.near);
        let solid = self.first(step, |solid| solid.0);
        if let Some(Strike { piece, hit, hitbox }) = self.first(step, |solid| !solid.0)
            && solid.is_none_or(|solid| hit.t <= solid.hit.t)
        {
            let depth = (-step.dot(hit.normal.into())).max(0.0) * (1.0 - hit.t);
            self.entry.meet(piece, hit.touch(hitbox, depth), &mut Vec3::default());
        }
        solid
    }

    /// The first hit on the `types` that follow from each mesh's solid ones.
    #[inline(always)]
    fn first(&self, step: Vec3, types: impl Fn(Mask) -> u32) -> Option<Strike<'a>> {
        let mut first: Option<Strike<'a>> = None;
        for piece in self.scenery.pieces(self.near) {
            let mask = Mask(self.entry.body.mask.0 & types(piece.mesh.surfaces().solid()));
            for (hitbox, &sphere) in (0..).zip(&self.entry.hitboxes).filter(|_| mask != Mask::NONE) {
                if let Some(hit) = piece.cast(Cast::sweep(sphere, Vec3::from(sphere.center) + step).mask(mask))
                    && first.is_none_or(|first| hit.t < first.hit.t)
                {
                    first = Some(Strike { piece, hit, hitbox });
                }
            }
        }
        first
    }
}
