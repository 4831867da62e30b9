//! Continuous collision between a body and the meshes: sweep, stop at the first hit, and slide on.

use kcol_math::Vec3;
use kcol_query::Cast;
use kcol_source::Mask;

use crate::Hit;
use crate::body::BodyEntry;
use crate::static_geometry::{MeshInstance, StaticGeometry};

const MAX_HITS: usize = 256;
/// A body that barely moves for this many hits in a row is wedged, and stops.
const MAX_STALLS: usize = 6;
/// The gap that a body keeps from what it hits, as a fraction of its radius.
const GAP: f32 = 1e-4;

/// Sweeps one body through the meshes.
pub(crate) struct Sweeper<'a> {
    pub entry: &'a mut BodyEntry,
    pub geometry: &'a StaticGeometry,
    /// Scratch space for the indices of the objects near the body.
    pub near: &'a mut Vec<u32>,
}

/// What one of the body's hitboxes runs into.
#[derive(Clone, Copy)]
struct SweepHit<'a> {
    instance: MeshInstance<'a>,
    hit: Hit,
    hitbox: u32,
}

impl<'a> Sweeper<'a> {
    /// Moves the body as far towards `goal` as it gets, sliding along or bouncing off what it hits.
    pub fn sweep_to(&mut self, mut goal: Vec3) {
        let mut last_normal = None;
        let mut stalls = 0;
        for _ in 0..MAX_HITS {
            let from = self.entry.position;
            let displacement = goal - from;
            if displacement == Vec3::ZERO || stalls == MAX_STALLS {
                return;
            }
            let on_floor = self.hit_last_floor(displacement);
            let Some(sweep_hit @ SweepHit { instance, hit, hitbox }) =
                on_floor.or_else(|| self.first_solid_hit(displacement))
            else {
                return self.entry.place(goal);
            };
            // Stop a gap short, on the path that is known to be free.
            let normal = Vec3::from(hit.normal);
            let gap = self.gap(&sweep_hit);
            let closing = (-normal.dot(displacement)).max(f32::MIN_POSITIVE);
            let t = if on_floor.is_some() { 0.0 } else { (hit.t * (1.0 - f32::EPSILON) - gap / closing).max(0.0) };
            self.entry.place(from + displacement * t);

            let mut remaining = displacement * (1.0 - t);
            self.entry.resolve_contact(instance, hit.touch(hitbox, closing * (1.0 - hit.t)), &mut remaining);
            let is_stalled = t * displacement.length() <= 4.0 * gap;
            if let Some(earlier) = last_normal.replace(normal)
                && is_stalled
                && remaining.dot(earlier) < 0.0
                // Only a body that does not bounce is steered along the crease between two faces.
                && self.entry.bounce() == 0.0
                && let Some(crease) = earlier.cross(normal).try_normalize()
            {
                remaining = crease * remaining.dot(crease);
            }
            stalls = if is_stalled { stalls + 1 } else { 0 };
            goal = self.entry.position + remaining + normal * (gap - hit.t * closing).max(0.0);
        }
    }

    /// The gap to keep. Far from the origin it grows, so that rounding a coordinate cannot close it.
    fn gap(&self, SweepHit { hit, hitbox, .. }: &SweepHit<'_>) -> f32 {
        let size = self.entry.position.abs().max(Vec3::from(hit.point).abs()).max_element();
        (GAP * self.entry.hitboxes[*hitbox as usize].radius).max(4.0 * f32::EPSILON * size)
    }

    /// The prism that the body last stood on, if it is still on it and `displacement` presses into it. Gravity makes this the
    /// usual first hit, and a hit that allows no move at all needs no search for an earlier one.
    fn hit_last_floor(&mut self, displacement: Vec3) -> Option<SweepHit<'a>> {
        let (prism, hitbox) = self.entry.last_floor.take()?;
        let mesh = &*self.geometry.course;
        let sphere = *self.entry.hitboxes.get(hitbox as usize)?;
        let hit = mesh.cast_prism(Cast::sweep(sphere, Vec3::from(sphere.center) + displacement), prism)?;
        let instance = MeshInstance { mesh, object: None };
        let sweep_hit = SweepHit { instance, hit: Hit::new(instance.part(prism), hit), hitbox };
        let is_immediate = -displacement.dot(hit.normal.into()) * hit.t <= 2.0 * self.gap(&sweep_hit);
        let stops = self.entry.body.mask.contains(hit.attribute) && mesh.surfaces().solid().contains(hit.attribute);
        (is_immediate && stops).then_some(sweep_hit)
    }

    /// The first solid thing in the way of `displacement`. The first thing before it that is not solid is reported too.
    fn first_solid_hit(&mut self, displacement: Vec3) -> Option<SweepHit<'a>> {
        let BodyEntry { position, ref body, .. } = *self.entry;
        self.geometry.find_objects(self.entry.bounds(position, position + displacement), body.layers, self.near);
        let solid = self.first_hit(displacement, |solid| solid.0);
        if let Some(SweepHit { instance, hit, hitbox }) = self.first_hit(displacement, |solid| !solid.0)
            && solid.is_none_or(|solid| hit.t <= solid.hit.t)
        {
            let depth = (-displacement.dot(hit.normal.into())).max(0.0) * (1.0 - hit.t);
            self.entry.resolve_contact(instance, hit.touch(hitbox, depth), &mut Vec3::default());
        }
        solid
    }

    /// The first hit on the prism types that `types` picks, given each mesh's solid ones.
    #[inline(always)]
    fn first_hit(&self, displacement: Vec3, types: impl Fn(Mask) -> u32) -> Option<SweepHit<'a>> {
        let mut first: Option<SweepHit<'a>> = None;
        for instance in self.geometry.instances(self.near) {
            let mask = Mask(self.entry.body.mask.0 & types(instance.mesh.surfaces().solid()));
            for (hitbox, &sphere) in (0..).zip(&self.entry.hitboxes).filter(|_| mask != Mask::NONE) {
                if let Some(hit) =
                    instance.cast(Cast::sweep(sphere, Vec3::from(sphere.center) + displacement).mask(mask))
                    && first.is_none_or(|first| hit.t < first.hit.t)
                {
                    first = Some(SweepHit { instance, hit, hitbox });
                }
            }
        }
        first
    }
}
