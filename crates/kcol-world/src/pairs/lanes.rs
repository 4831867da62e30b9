//! Eight pairs of bodies at once.
//!
//! A pair is *sampled* at some time in its move, by finding the two hitboxes that are nearest then. Those two are swept
//! exactly. If they do not touch, the pair is sampled again a little later. Most pairs close so slowly that their only
//! sample is at the end.

use arrayvec::ArrayVec;
use fearless_simd::{Simd, SimdFrom, SimdMask, f32x8};
use kcol_core::lanes::{padded, set_bits, whole};
use kcol_core::{LANES, Sphere, Vec3A, each_axis, each_lane};
use kcol_narrow::transpose::{spheres, splat, transpose, untranspose, vectors};
use kcol_narrow::{Real, V3};

use super::{BodyContact, Crowd, DEEP, Motion, arbitrary_normal, exact};
use crate::body_entry::BodyEntry;
use crate::rotation::{Rotation, is_usable};
use crate::shape::{Folded, IMAGES, MAX_FOLDED, Prepared};
use crate::solver::Constraint;

/// A pair at a time from 0 to 1.
#[derive(Clone, Copy)]
pub struct Sample {
    pub bodies: [u32; 2],
    pub time: f32,
}

/// Samples pairs for as long as there are `min_len` in the queue.
#[inline(always)]
pub fn drain<'a, S: Simd>(
    simd: S,
    (queue, min_len): (&mut Vec<Sample>, usize),
    shapes: &mut Shapes<'a, f32x8<S>>,
    crowd: Crowd<'a>,
    constraints: &mut Vec<Constraint>,
) {
    while queue.len() >= min_len {
        let first = queue.len().saturating_sub(LANES);
        let samples = padded(&queue[first..]);
        let real = (1 << (queue.len() - first)) - 1;
        queue.truncate(first);
        let bodies = [0, 1].map(
            #[inline(always)]
            |side| each_lane!(lane => &crowd.entries[samples[lane].bodies[side] as usize]),
        );
        shapes.load(simd, &bodies);
        let answers = sample(simd, bodies, each_lane!(lane => samples[lane].time), shapes);
        for lane in set_bits(real & answers.touches).map(|lane| lane % LANES) {
            let contact = answers.contact(lane, samples[lane].bodies, [bodies[0][lane], bodies[1][lane]], crowd);
            Constraint::add(constraints, contact, [bodies[0][lane], bodies[1][lane]]);
        }
        for lane in set_bits(real & answers.is_unfinished).map(|lane| lane % LANES) {
            queue.push(Sample { time: answers.next_time[lane], ..samples[lane] });
        }
        for lane in set_bits(real & answers.is_unusable).map(|lane| lane % LANES) {
            exact::add(samples[lane].bodies, crowd, constraints);
        }
    }
}

/// The shapes of eight pairs. They are kept, since the next eight often have the same.
pub struct Shapes<'a, R>([Side<'a, R>; 2]);

/// A [`Folded`] in each lane.
struct Side<'a, R> {
    sources: [Option<&'a Prepared>; LANES],
    /// The centre and the radius of each hitbox. A lane with fewer repeats its last.
    hitboxes: Hitboxes<R>,
    mirrors: V3<R>,
    extents: V3<R>,
}

type Hitboxes<R> = ArrayVec<(V3<R>, R), MAX_FOLDED>;

impl<'a, S: Simd> Shapes<'a, f32x8<S>> {
    #[inline(always)]
    pub fn new(simd: S) -> Self {
        let zero = splat(simd, [0.0; 3]);
        Self(
            kcol_core::each_lane!(@ _side, Side { sources: [None; LANES], hitboxes: ArrayVec::new(), mirrors: zero, extents: zero }, 0 1),
        )
    }

    #[inline(always)]
    fn load(&mut self, simd: S, bodies: &[[&'a BodyEntry; LANES]; 2]) {
        for (side, bodies) in self.0.iter_mut().zip(bodies) {
            let shapes = each_lane!(lane => bodies[lane].given.shape.prepared());
            if each_lane!(lane => side.sources[lane].map_or(std::ptr::null(), std::ptr::from_ref))
                == each_lane!(lane => std::ptr::from_ref(shapes[lane]))
            {
                continue;
            }
            side.sources = each_lane!(lane => Some(shapes[lane]));
            let folded = each_lane!(lane => folded_of(bodies[lane]));
            load_spheres(simd, each_lane!(lane => &*folded[lane].hitboxes), &mut side.hitboxes);
            side.mirrors = vectors(simd, each_lane!(lane => &folded[lane].mirrors));
            side.extents = vectors(simd, each_lane!(lane => &folded[lane].extents));
        }
    }
}

#[inline(always)]
fn folded_of(entry: &BodyEntry) -> &Folded {
    entry.given.shape.prepared().folded.as_ref().expect("only such shapes are queued")
}

#[inline(always)]
fn load_spheres<S: Simd>(simd: S, lists: [&[Sphere]; LANES], hitboxes: &mut Hitboxes<f32x8<S>>) {
    hitboxes.clear();
    for at in 0..lists.iter().fold(0, |longest, list| list.len().max(longest)) {
        hitboxes.push(spheres(simd, each_lane!(lane => &lists[lane][at.min(lists[lane].len() - 1)])));
    }
}

/// A hitbox of each lane's body, and how far it is from the other body.
struct Nearest<R> {
    gap: R,
    index: R,
    center: V3<R>,
    radius: R,
}

impl<R: Real> Nearest<R> {
    #[inline(always)]
    fn none(like: R) -> Self {
        let zero = like.splat_like(0.0);
        Self {
            gap: like.splat_like(f32::INFINITY),
            index: zero,
            center: V3 { x: zero, y: zero, z: zero },
            radius: zero,
        }
    }

    #[inline(always)]
    fn keep_nearer(&mut self, other: Self) {
        let is_nearer = other.gap.lt(self.gap);
        self.gap = self.gap.min(other.gap);
        self.index = R::select(is_nearer, other.index, self.index);
        self.center = V3::select(is_nearer, other.center, self.center);
        self.radius = R::select(is_nearer, other.radius, self.radius);
    }
}

/// The nearest hitbox of each body, in the first's frame. There the second has these `axes`, and is at `origin`.
///
/// The first's hitbox nearest to a point is found by folding the point over its mirror planes. Likewise, where one of the
/// second's mirror planes has all of the first on one side, only the second's hitboxes on that side can be nearest.
#[inline(always)]
fn nearest_hitboxes<R: Real>(Shapes([a, b]): &Shapes<'_, R>, axes: [V3<R>; 3], origin: V3<R>) -> [Nearest<R>; 2] {
    let (zero, one) = (origin.x.splat_like(0.0), origin.x.splat_like(1.0));
    let mirrors: [R; 3] = b.mirrors.into();
    let faces_back = each_axis!(axis => mirrors[axis].lt(zero) & zero.lt(origin.dot(axes[axis])));
    let is_cut =
        each_axis!(axis => mirrors[axis].lt(zero) & origin.dot(axes[axis]).abs().lt(axes[axis].abs().dot(a.extents)));
    // Each lane takes its own planes that cut the first, and tries both sides of each.
    let cuts = each_axis!(axis => R::select(is_cut[axis], one + one, one));
    let periods = [one, cuts[0], cuts[0] * cuts[1]];
    let mut second = Nearest::none(zero);
    for round in 0..8u8 {
        if !R::any(zero.splat_like(round.into()).lt(periods[2] * cuts[2])) {
            break;
        }
        let digits = each_axis!(digit => zero.lt(zero.splat_like((round >> digit & 1).into())));
        let flips = each_axis!(axis => {
            let digit = periods[axis].le(one) & digits[0] | one.lt(periods[axis]) & periods[axis].le(one + one) & digits[1] | (one + one).lt(periods[axis]) & digits[2];
            let is_other_side = is_cut[axis] & digit;
            faces_back[axis] & !is_other_side | !faces_back[axis] & is_other_side
        });
        let axes = each_axis!(axis => axes[axis] * R::select(flips[axis], -one, one));
        let mut index = image_number(flips, zero);
        for &(center, radius) in &b.hitboxes {
            let center = axes[0] * center.x + axes[1] * center.y + axes[2] * center.z + origin;
            let folded = fold(center, a.mirrors);
            let mut distance = zero.splat_like(f32::INFINITY);
            for &(other, other_radius) in &a.hitboxes {
                distance = distance.min((folded - other).length() - other_radius);
            }
            second.keep_nearer(Nearest { gap: distance - radius, index, center, radius });
            index = index + zero.splat_like(IMAGES as f32);
        }
    }

    let folded = fold(second.center, a.mirrors);
    let flips = [second.center.x.lt(folded.x), second.center.y.lt(folded.y), second.center.z.lt(folded.z)];
    let (mut first, mut index) = (Nearest::none(zero), image_number(flips, zero));
    for &(center, radius) in &a.hitboxes {
        first.keep_nearer(Nearest { gap: (folded - center).length() - radius, index, center, radius });
        index = index + zero.splat_like(IMAGES as f32);
    }
    let center: [R; 3] = first.center.into();
    first.center = each_axis!(axis => R::select(flips[axis], -center[axis], center[axis])).into();
    [first, second]
}

#[inline(always)]
fn fold<R: Real>(V3 { x, y, z }: V3<R>, mirrors: V3<R>) -> V3<R> {
    V3 { x: x.max(x * mirrors.x), y: y.max(y * mirrors.y), z: z.max(z * mirrors.z) }
}

/// See [`Folded::images`].
#[inline(always)]
fn image_number<R: Real>(flips: [R::Flag; 3], zero: R) -> R {
    let [x, y, z] = each_axis!(axis => R::select(flips[axis], zero.splat_like(f32::from(1u8 << axis)), zero));
    x + y + z
}

/// What was found for eight samples.
struct Answers {
    /// A bit for each that has a contact, that needs another sample, and whose rotations are not for `f32`.
    touches: u64,
    is_unfinished: u64,
    is_unusable: u64,
    next_time: [f32; LANES],
    normal_and_depth: [[f32; 4]; LANES],
    point: [[f32; 4]; LANES],
    /// Places in [`Folded::images`].
    hitboxes: [[i32; LANES]; 2],
}

#[inline(always)]
fn sample<S: Simd>(
    simd: S,
    [a, b]: [[&BodyEntry; LANES]; 2],
    times: [f32; LANES],
    shapes: &Shapes<'_, f32x8<S>>,
) -> Answers {
    let Motion { origin, offset, step, skin, stride, .. } = Motion::of(simd, [a, b]);
    let rotations = [
        transpose(simd, each_lane!(lane => a[lane].given.rotation)),
        transpose(simd, each_lane!(lane => b[lane].given.rotation)),
    ];
    let is_usable = is_usable(rotations[0]) & is_usable(rotations[1]);
    let frame = Rotation::new(rotations[0]);
    let (offset, step) = (frame.undo(offset), frame.undo(step));
    let time = f32x8::simd_from(simd, times);
    let (zero, one) = (skin.splat_like(0.0), skin.splat_like(1.0));
    let [first, second] =
        nearest_hitboxes(shapes, frame.undo_all(&Rotation::new(rotations[1])), offset - step * (one - time));

    let radii = first.radius + second.radius;
    let start = second.center - first.center - step * time;
    let (impact, is_hit) = time_of_impact(start, step, radii);
    let is_hit = is_hit & impact.le(time);
    let is_last = one.le(time);
    // The normal is the one at the time of impact. The depth is how far the bodies went on along it afterwards.
    let when = Real::select(is_hit, impact, one);
    let between = start + step * when;
    let origins = offset - step * (one - when);
    let overlap = radii - between.length();
    let points_inward = (first.radius.min(second.radius) * DEEP).lt(overlap) & between.dot(origins).le(zero);
    let direction = V3::select(points_inward, origins, between);
    let length = direction.length();
    let normal = direction * Real::select((stride * 1e-6).lt(length), -one / length, zero);
    let depth = overlap + step.dot(normal) * (one - when);
    let is_finished = is_hit | is_last;
    let point = origin + frame.apply(second.center + step * (one - time) + normal * second.radius);
    let normal = frame.apply(normal);
    Answers {
        touches: (is_usable & is_finished & (-skin).lt(depth)).to_bitmask(),
        is_unfinished: (is_usable & !is_finished).to_bitmask(),
        is_unusable: (!is_usable).to_bitmask(),
        next_time: (time + (second.gap.max(zero) + stride) / step.length()).min(one).into(),
        normal_and_depth: untranspose(simd, [normal.x, normal.y, normal.z, depth]),
        point: untranspose(simd, [point.x, point.y, point.z, zero]),
        hitboxes: [whole(first.index), whole(second.index)],
    }
}

/// When a point that moves by `step` from `start` first comes within `radius` of zero while closing, and whether it does.
#[inline(always)]
fn time_of_impact<R: Real>(start: V3<R>, step: V3<R>, radius: R) -> (R, R::Flag) {
    let zero = radius.splat_like(0.0);
    let speed_sq = step.dot(step).max(zero.splat_like(f32::MIN_POSITIVE));
    let nearest_time = -start.dot(step) / speed_sq;
    // Measuring from the nearest point loses less to rounding than the quadratic formula does.
    let nearest = start + step * nearest_time;
    let half_chord_sq = radius * radius - nearest.dot(nearest);
    let time = nearest_time - (half_chord_sq.max(zero) / speed_sq).sqrt();
    (R::select(zero.lt(time), time, zero), zero.lt(nearest_time) & zero.lt(half_chord_sq))
}

impl Answers {
    #[inline(always)]
    fn contact(&self, lane: usize, bodies: [u32; 2], entries: [&BodyEntry; 2], crowd: Crowd<'_>) -> BodyContact {
        let normal = Vec3A::from_vec4(self.normal_and_depth[lane].into());
        BodyContact {
            normal: if normal == Vec3A::ZERO { arbitrary_normal(bodies, crowd.up).into() } else { normal },
            depth: self.normal_and_depth[lane][3],
            point: Vec3A::from_vec4(self.point[lane].into()),
            bodies,
            hitboxes: [0, 1].map(|side| folded_of(entries[side]).images[self.hitboxes[side][lane] as usize].into()),
        }
    }
}
