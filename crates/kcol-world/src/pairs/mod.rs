//! The narrow phase between bodies: the one contact that stands for each pair, and who is in which trigger.
//!
//! Two solid bodies of a few spheres each meet in `lanes`, eight pairs at a time. Any others meet in `exact`.

pub(crate) mod exact;
mod lanes;
#[cfg(test)]
mod tests;

use bytemuck::{Pod, Zeroable};
use fearless_simd::{Level, Simd, SimdMask, dispatch, f32x8};
use kcol_core::lanes::{first_bits, padded, prefetch, set_bits};
use kcol_core::{LANES, Vec3, Vec3A, each_lane};
use kcol_narrow::transpose::{transpose, vectors};
use kcol_narrow::{Real, V3};
use kcol_pipeline::Collider as _;
use lanes::{Sample, Shapes};

use crate::arena::Arena;
use crate::body_entry::BodyEntry;
use crate::log::Log;
use crate::route::Route;
use crate::solver::Constraint;
use crate::static_geometry::StaticGeometry;
use crate::visits::Meeting;
use crate::{BodyId, Kind};

/// Hitboxes that overlap by more than this many of the smaller radius are deep in each other. Pushing those apart can
/// push their bodies further together, and then the bodies are pushed apart by their origins instead.
const DEEP: f32 = 0.5;
/// From one of a pair's samples to the next, the hitboxes close the gap between them and then overlap by at most a
/// *stride*, which is this share of the two bodies' smallest radii together.
const STRIDE: f32 = 0.5;
/// A pair that moves by more strides than this is left to `f64`.
const MAX_STRIDES: f32 = 256.0;
/// So is a body whose lengths `f32` could not square twice.
const RADII_IN_LANES: std::ops::Range<f32> = 1e-6..1e6;
/// This many pairs are culled before they are sampled, while their bodies are still in the cache.
const BATCH_LEN: usize = 64;

/// What other bodies need to know of a body before they look at its hitboxes. It fills one row of a vector.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Collider {
    /// The gap within which another body gets a speculative contact, so that a correction cannot push this one into it.
    pub skin: f32,
    /// The radius of a sphere around its position that holds it, however it is turned.
    pub radius: f32,
    /// Its smallest radius, which is NaN if it cannot be met in lanes.
    smallest_radius: f32,
    /// 1 if it is swept, and otherwise 0.
    is_swept: f32,
}

impl Collider {
    pub fn of(entry: &BodyEntry, skin: f32) -> Self {
        let shape = entry.given.shape.prepared();
        let fits_lanes = entry.character.is_none()
            && entry.given.kind != Kind::Trigger
            && !entry.given.has_owner
            && shape.folded.is_some()
            && [shape.compound.smallest_radius, shape.compound.bounding_radius]
                .iter()
                .all(|radius| RADII_IN_LANES.contains(radius));
        Self {
            skin,
            radius: entry.character.as_ref().map_or(shape.compound.bounding_radius, |own| own.settings.height as f32),
            smallest_radius: if fits_lanes { shape.compound.smallest_radius } else { f32::NAN },
            is_swept: entry.is_swept().into(),
        }
    }
}

/// The contact between two bodies that overlap or are within their skin of each other.
#[derive(Clone, Copy, Debug)]
pub(crate) struct BodyContact {
    /// The unit direction in which the first body is pushed. The second is pushed the opposite way.
    pub normal: Vec3A,
    /// The point of contact on the second's surface.
    pub point: Vec3A,
    /// How far they overlap along the normal. It is negative if they are apart.
    pub depth: f32,
    /// The two bodies' indices in the world's list.
    pub bodies: [u32; 2],
    /// The hitbox of each that is in contact.
    pub hitboxes: [u32; 2],
}

/// The results for one part of the pairs, on cache lines of their own.
#[derive(Default)]
#[repr(align(128))]
pub(crate) struct NarrowPhase {
    pub constraints: Vec<Constraint>,
    /// Each trigger, with a body that has met it.
    pub meetings: Vec<(BodyId, BodyId, Meeting)>,
    /// The pairs that wait to be sampled: of two balls, of a compound and a ball, and of two compounds.
    queues: [Vec<Sample>; 3],
}

/// What the narrow phase and the solver read.
#[derive(Clone, Copy)]
pub(crate) struct Crowd<'a> {
    pub ids: &'a [BodyId],
    pub entries: &'a [BodyEntry],
    pub logs: &'a [Log],
    pub up: Vec3,
    pub level: Level,
}

impl<'a> Crowd<'a> {
    pub fn new(bodies: &'a Arena<BodyId, BodyEntry>, geometry: &StaticGeometry, logs: &'a [Log]) -> Self {
        let (ids, entries) = bodies.as_slices();
        Self { ids, entries, logs, up: geometry.up(), level: geometry.course.store().level }
    }

    pub fn route_of(&self, entry: &BodyEntry) -> Route<'a> {
        Route::of(entry, &self.logs[usize::from(entry.state.task)])
    }

    /// Whether one of two bodies is the other's owner.
    pub fn are_kin(&self, [a, b]: [u32; 2]) -> bool {
        let owns = |owner: u32, other: u32| self.entries[other as usize].body.owner == Some(self.ids[owner as usize]);
        owns(a, b) || owns(b, a)
    }
}

/// The second body of eight pairs, as seen from the first.
struct Motion<R> {
    /// Where the first ends, and where the second ends from there.
    origin: V3<R>,
    offset: V3<R>,
    /// How the second has moved, if either is swept.
    step: V3<R>,
    skin: R,
    /// Their bounding radii together.
    radii: R,
    stride: R,
    /// For each of the two, how much more than a ball it is.
    bulges: [R; 2],
}

impl<S: Simd> Motion<f32x8<S>> {
    #[inline(always)]
    fn of(simd: S, [a, b]: [[&BodyEntry; LANES]; 2]) -> Self {
        let [skin_a, radius_a, smallest_a, is_swept_a] =
            transpose(simd, each_lane!(lane => bytemuck::cast(a[lane].state.collider)));
        let [skin_b, radius_b, smallest_b, is_swept_b] =
            transpose(simd, each_lane!(lane => bytemuck::cast(b[lane].state.collider)));
        let origin = vectors(simd, each_lane!(lane => &a[lane].state.position));
        let offset = vectors(simd, each_lane!(lane => &b[lane].state.position)) - origin;
        let first_offset = vectors(simd, each_lane!(lane => &b[lane].state.start))
            - vectors(simd, each_lane!(lane => &a[lane].state.start));
        Self {
            origin,
            offset,
            step: (offset - first_offset) * is_swept_a.max(is_swept_b),
            skin: skin_a.max(skin_b),
            radii: radius_a + radius_b,
            stride: (smallest_a + smallest_b) * STRIDE,
            bulges: [radius_a - smallest_a * 1.001, radius_b - smallest_b * 1.001],
        }
    }
}

impl NarrowPhase {
    pub fn run(&mut self, pairs: &[[u32; 2]], crowd: Crowd<'_>) {
        self.constraints.clear();
        self.meetings.clear();
        if !pairs.is_empty() {
            dispatch!(crowd.level, simd => self.run_with(simd, pairs, crowd));
        }
    }

    #[inline(always)]
    fn run_with<S: Simd>(&mut self, simd: S, pairs: &[[u32; 2]], crowd: Crowd<'_>) {
        let mut shapes = [Shapes::new(simd), Shapes::new(simd), Shapes::new(simd)];
        for first in (0..pairs.len()).step_by(BATCH_LEN) {
            for at in (first..pairs.len().min(first + BATCH_LEN)).step_by(LANES) {
                self.cull(simd, &pairs[at..], crowd);
            }
            let min_len = if first + BATCH_LEN >= pairs.len() { 1 } else { LANES };
            for (queue, shapes) in self.queues.iter_mut().zip(&mut shapes) {
                lanes::drain(simd, (queue, min_len), shapes, crowd, &mut self.constraints);
            }
        }
    }

    /// Drops those of the first eight pairs whose bounding spheres have stayed apart, and passes on the rest.
    #[inline(always)]
    fn cull<S: Simd>(&mut self, simd: S, pairs: &[[u32; 2]], crowd: Crowd<'_>) {
        for &body in pairs.get(2 * LANES..3 * LANES).unwrap_or_default().as_flattened() {
            let entry = crowd.entries.as_ptr().wrapping_add(body as usize).cast::<[u8; 128]>();
            prefetch(entry.wrapping_byte_add(std::mem::offset_of!(BodyEntry, state.position)));
        }
        let real = u64::from(first_bits(pairs.len()));
        let pairs = padded(pairs);
        let a = each_lane!(lane => &crowd.entries[pairs[lane][0] as usize]);
        let b = each_lane!(lane => &crowd.entries[pairs[lane][1] as usize]);
        let Motion { offset, step, skin, radii, stride, bulges, .. } = Motion::of(simd, [a, b]);
        let length = step.length();
        let is_near = passes_within(offset, step, radii + skin).to_bitmask();
        let fits_lanes = length.le(stride * MAX_STRIDES).to_bitmask();
        let first_gap = ((offset - step).length() - radii).max(skin.splat_like(0.0));
        let times: [f32; LANES] = ((first_gap + stride) / length).min(skin.splat_like(1.0)).into();
        let zero = skin.splat_like(0.0);
        let compounds = [zero.lt(bulges[0]).to_bitmask(), zero.lt(bulges[1]).to_bitmask()];
        for lane in set_bits(real & is_near & fits_lanes).map(|lane| lane % LANES) {
            let [is_compound_a, is_compound_b] = compounds.map(|lanes| lanes >> lane & 1 != 0);
            let bodies = if is_compound_a { pairs[lane] } else { [pairs[lane][1], pairs[lane][0]] };
            self.queues[usize::from(is_compound_a) + usize::from(is_compound_b)]
                .push(Sample { bodies, time: times[lane] });
        }
        for lane in set_bits(real & !fits_lanes).map(|lane| lane % LANES) {
            self.test_alone(pairs[lane], is_near >> lane & 1 != 0, crowd);
        }
    }

    #[inline(never)]
    fn test_alone(&mut self, pair @ [a, b]: [u32; 2], is_near: bool, crowd: Crowd<'_>) {
        if crowd.are_kin(pair) {
            return;
        }
        let with_trigger = match pair.map(|body| crowd.entries[body as usize].given.kind) {
            [Kind::Trigger, _] => [a, b],
            [_, Kind::Trigger] => [b, a],
            _ if is_near => return exact::add(pair, crowd, &mut self.constraints),
            _ => return,
        };
        let [trigger, body] = with_trigger.map(|slot| slot as usize);
        let entries = [body, trigger].map(|slot| &crowd.entries[slot]);
        let is_bent = entries.iter().any(|entry| entry.state.path.is_some());
        if let Some(meeting) = (is_near || is_bent).then(|| exact::meet_trigger(entries, crowd)).flatten() {
            self.meetings.push((crowd.ids[trigger], crowd.ids[body], meeting));
        }
    }
}

/// A conservative test of whether a point that has moved by `step` to `end` came within `distance` of zero.
#[inline(always)]
pub(crate) fn passes_within<R: Real>(end: V3<R>, step: V3<R>, distance: R) -> R::Flag {
    let length_sq = step.dot(step);
    let back = end.dot(step) / length_sq.max(distance.splat_like(f32::MIN_POSITIVE));
    let nearest = end - step * back.max(distance.splat_like(0.0)).min(distance.splat_like(1.0));
    nearest.dot(nearest).le(distance * distance * distance.splat_like(1.001) + length_sq * distance.splat_like(1e-6))
}

/// A horizontal direction that differs from pair to pair, so that bodies at one point scatter and do not form a line.
#[cold]
fn arbitrary_normal([first, second]: [u32; 2], up: Vec3) -> Vec3 {
    let hash = (u64::from(first) << 32 | u64::from(second)).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    let [.., x, z] = hash.to_le_bytes();
    let (across, along) = up.any_orthonormal_pair();
    (across * (f32::from(x) - 127.5) + along * (f32::from(z) - 127.5)).normalize()
}
