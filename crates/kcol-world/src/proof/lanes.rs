//! Eight moves and their triangles, with a body in each lane.

use arrayvec::ArrayVec;
use fearless_simd::{Simd, SimdFrom, SimdMask, f32x8, i32x8};
use kcol_core::lanes::{pick, whole};
use kcol_core::{LANES, Sphere, Vec3A, each_axis, each_lane, each_of_four};
use kcol_narrow::planes::{Planes, is_precise};
use kcol_narrow::transpose::{prisms, spheres, splat, transpose, untranspose, vectors};
use kcol_narrow::{Real, V3};

use super::guess::{Guess, guess};
use super::look_up::{Faces, MAX_FACES, Nearby, Region};
use super::prove::prove;
use crate::body_entry::BodyEntry;
use crate::rotation::{Rotation, chord_between};
use crate::shape::{Cluster, Footing, MAX_CLUSTERS, MAX_FEET};

/// A foot may graze a triangle by this many of the body's smallest radius, and by the rounding of its position.
const TOLERANCE: f32 = 1.0 / 256.0;
/// Where rounding would make that more than this, the move is left to the mover.
const MAX_TOLERANCE: f32 = 1.0 / 150.0;
/// A centre counts as over a face that it is beside by about this many radii, and never by more than twice that.
const SNAP: f32 = 1.0 / 32.0;
/// The push out of a face, and the turning of the body and of objects, move a centre by at most this many of its
/// radii. The two add up to less than 1, so they take no centre through a face.
pub const MAX_PUSH: f32 = 0.4;
const MAX_TURN: f32 = 0.55;

pub struct Body<'a, R> {
    /// Where it wants to go from its start.
    pub step: V3<R>,
    /// How far from the middle of that step it may be, and have every near triangle on its list.
    pub leeway: R,
    /// Its smallest radius.
    pub radius: R,
    pub tolerance: R,
    pub feet: &'a [Foot<R>],
    rotation: Rotation<R>,
    /// The direction from its feet to its clusters, before it is turned.
    up: V3<R>,
    clusters: &'a [(V3<R>, V3<R>, R)],
}

/// The footings of eight bodies, before they are turned. They are kept, since the next eight often have the same.
pub struct Hitboxes<R> {
    sources: [*const Footing; LANES],
    /// See [`Footing::sizes`].
    sizes: [R; 4],
    up: V3<R>,
    feet: ArrayVec<Foot<R>, MAX_FEET>,
    /// The middle, the half size and the radius of each.
    clusters: ArrayVec<(V3<R>, V3<R>, R), MAX_CLUSTERS>,
}

#[derive(Clone, Copy)]
pub struct Foot<R> {
    /// Its centre, from the body's origin.
    pub offset: V3<R>,
    pub radius: R,
    /// 2 to the power of its number, or 0 if it is a repeat.
    pub bit: R,
}

/// A triangle where it ends the step, in coordinates whose origin is where it would have carried the body's start.
pub struct Triangle<R> {
    pub planes: Planes<R>,
    /// How far that is from the start.
    pub shift: V3<R>,
    /// A centre that is no further than this outside the edges is over the face.
    pub snap: R,
}

/// Eight moves, each of which has a triangle or more.
pub struct Packet<'a> {
    pub entries: [&'a BodyEntry; LANES],
    pub nearby: [&'a Nearby; LANES],
    pub faces: Faces<'a>,
}

/// What was found for eight moves, in rows.
#[derive(Default)]
pub struct Answers {
    position_and_room: [[f32; 4]; LANES],
    velocity_and_depth: [[f32; 4]; LANES],
    normal: [[f32; 4]; LANES],
    /// See [`Answer`].
    met: [i32; LANES],
    resisting: [i32; LANES],
    flush: [i32; LANES],
    main: [i32; LANES],
    /// For each triangle, see [`super::prove::Verdict`].
    pub feet_on: [[i32; LANES]; MAX_FACES],
}

/// What was found for one move.
#[derive(Clone, Copy)]
pub struct Answer {
    pub position: Vec3A,
    pub velocity: Vec3A,
    /// The unit normal of the face that holds it, or zero, and how far it would have gone into that face.
    pub normal: Vec3A,
    pub depth: f32,
    /// How far it can be pushed along or away from that face.
    pub room: f32,
    /// A bit for each triangle that it has met, that has changed its move, and whose plane a foot ends on.
    pub met: u32,
    pub resisting: u32,
    pub flush: u32,
    /// The number of the one to report: one that it ends on, and of those the one that holds it.
    pub main: usize,
}

impl Answers {
    #[inline(always)]
    pub fn get(&self, lane: usize) -> Answer {
        let vector = |rows: &[[f32; 4]; LANES]| Vec3A::from_vec4(rows[lane].into());
        Answer {
            position: vector(&self.position_and_room),
            velocity: vector(&self.velocity_and_depth),
            normal: vector(&self.normal),
            depth: self.velocity_and_depth[lane][3],
            room: self.position_and_room[lane][3],
            met: self.met[lane] as u32,
            resisting: self.resisting[lane] as u32,
            flush: self.flush[lane] as u32,
            main: self.main[lane] as usize,
        }
    }
}

impl<R: Real> Body<'_, R> {
    #[inline(always)]
    pub fn has_clusters(&self) -> bool {
        !self.clusters.is_empty()
    }

    /// The least height along `normal` of any cluster, from the body's origin.
    #[inline(always)]
    pub fn lowest_cluster(&self, normal: V3<R>) -> R {
        let local = self.rotation.undo(normal);
        let sizes = local.abs();
        let mut lowest = self.radius.splat_like(Sphere::LIMIT);
        for &(middle, half_size, radius) in self.clusters {
            lowest = lowest.min(local.dot(middle) - sizes.dot(half_size) - radius);
        }
        lowest
    }

    /// The greatest height along `normal` of any centre in a cluster.
    #[inline(always)]
    pub fn highest_center(&self, normal: V3<R>) -> R {
        let local = self.rotation.undo(normal);
        let mut highest = self.radius.splat_like(-Sphere::LIMIT);
        for &(middle, half_size, radius) in self.clusters {
            let is_real = radius.splat_like(0.0).lt(radius);
            highest = highest.max(R::select(is_real, local.dot(middle) + local.abs().dot(half_size), highest));
        }
        highest
    }

    #[inline(always)]
    pub fn up(&self) -> V3<R> {
        self.rotation.apply(self.up)
    }
}

/// How far outside its edges a point is, that is `distances` plus `offsets` outside a triangle's planes.
#[inline(always)]
pub fn outermost<R: Real>(distances: &[R; 4], offsets: &[R; 4]) -> R {
    (distances[1] + offsets[1]).max(distances[2] + offsets[2]).max(distances[3] + offsets[3])
}

/// Guesses and proves eight moves, and returns a bit for each that holds.
///
/// A lane with fewer triangles or feet than another repeats its last. That changes no choice, so a body's bits do not
/// depend on which others share its vector.
#[inline(always)]
pub fn guess_and_prove<S: Simd>(
    simd: S,
    packet: &Packet<'_>,
    hitboxes: &mut Hitboxes<f32x8<S>>,
    answers: &mut Answers,
) -> u64 {
    let Packet { entries, nearby, faces } = packet;
    hitboxes.load(simd, each_lane!(lane => entries[lane].footing()));
    let [radius, bounding_radius, leverage, _] = hitboxes.sizes;
    let start = vectors(simd, each_lane!(lane => &entries[lane].state.position));
    let [x, y, z, _] = transpose(simd, each_lane!(lane => entries[lane].body.position_and_mass()));
    let goal = V3 { x, y, z };
    let from = transpose(simd, each_lane!(lane => entries[lane].given.rotation));
    let to = transpose(simd, each_lane!(lane => entries[lane].body.rotation));
    let (mut step, mut turn) = (goal - start, chord_between(from, to) * leverage);
    let has_placed = each_lane!(lane => nearby[lane].has_placed) != [false; LANES];
    if has_placed {
        step = step + vectors(simd, each_lane!(lane => &nearby[lane].carry));
        turn += f32x8::simd_from(simd, each_lane!(lane => nearby[lane].swing));
    }
    let rotation = Rotation::new(to);
    let mut turned_feet = ArrayVec::<_, MAX_FEET>::new();
    for foot in &hitboxes.feet {
        turned_feet.push(Foot { offset: rotation.apply(foot.offset), ..*foot });
    }
    let body = Body {
        step,
        leeway: Region::new(start, step, [radius, bounding_radius]).leeway,
        radius,
        tolerance: radius * TOLERANCE + start.x.abs().max(start.y.abs()).max(start.z.abs()) * f32::EPSILON,
        feet: &turned_feet,
        rotation,
        up: hitboxes.up,
        clusters: &hitboxes.clusters,
    };
    let mut holds = body.tolerance.le(radius * MAX_TOLERANCE) & turn.le(radius.splat_like(MAX_TURN));

    let mut triangles = ArrayVec::<_, MAX_FACES>::new();
    let mut feet = ArrayVec::<_, { MAX_FACES * MAX_FEET }>::new();
    let face_counts = i32x8::simd_from(simd, each_lane!(lane => nearby[lane].len as i32));
    for number in 0..fearless_simd::SimdBase::reduce_max(face_counts) as u32 {
        let numbers = each_lane!(lane => nearby[lane].face(number.min(nearby[lane].len - 1)));
        let (packed, shift) = if has_placed {
            let shifts = each_lane!(lane => faces.placed(numbers[lane]).map_or(&Vec3A::ZERO, |placed| &placed.shift));
            (each_lane!(lane => faces.prism(numbers[lane])), vectors(simd, shifts))
        } else {
            (pick(faces.course, &numbers), splat(simd, [0.0; 3]))
        };
        let mut prism = prisms(simd, packed);
        let [x, y, z, _] = &mut prism[0];
        [*x, *y, *z] = (V3 { x: *x, y: *y, z: *z } - start - shift).into();
        let planes = Planes::new(&prism);
        holds &= is_precise(&prism, radius, body.tolerance * 0.5);
        for foot in body.feet {
            let offsets = planes.dot(foot.offset);
            feet.push(each_of_four!(plane => planes.distances[plane] + offsets[plane]));
        }
        triangles.push(Triangle { planes, shift, snap: planes.allowance(radius * SNAP) });
    }

    let guess = guess(&body, &triangles, &feet);
    let (is_clear, room) =
        prove_all(&body, &guess, &triangles, &feet, fearless_simd::SimdInt::to_float(face_counts), answers);
    write_rows(simd, entries, [start, step, goal], &guess, room, answers);
    (holds & is_clear).to_bitmask()
}

/// Whether the guess is right, and the room that it leaves. It also notes which triangles the body has met.
#[inline(always)]
fn prove_all<S: Simd>(
    body: &Body<'_, f32x8<S>>,
    guess: &Guess<f32x8<S>>,
    triangles: &[Triangle<f32x8<S>>],
    feet: &[[f32x8<S>; 4]],
    face_count: f32x8<S>,
    answers: &mut Answers,
) -> (<f32x8<S> as Real>::Flag, f32x8<S>) {
    let zero = body.radius.splat_like(0.0);
    let stray = (guess.end - body.step * zero.splat_like(0.5)).length();
    let mut is_clear = guess.is_straight & stray.le(body.leeway) & guess.push.length().le(body.radius * MAX_PUSH);
    let (mut room, mut is_held) = (body.leeway - stray, zero.all_false());
    let [mut number, mut bit, mut main] = [zero, zero + 1.0, guess.holder];
    let [mut met, mut resisting, mut flush] = [zero; 3];
    for ((triangle, feet), feet_on) in
        triangles.iter().zip(feet.chunks_exact(body.feet.len())).zip(&mut answers.feet_on)
    {
        let verdict = prove(body, guess, triangle, feet);
        let exists = number.lt(face_count);
        let is_touched = zero.lt(verdict.feet_on) & exists;
        let is_holder = number.le(guess.holder) & guess.holder.le(number);
        let resists = is_holder | (number.le(guess.first) & guess.first.le(number));
        is_clear &= verdict.is_clear;
        room = room.min(verdict.room);
        main = Real::select(is_touched & !is_held, number, main);
        is_held |= is_touched & is_holder;
        met += Real::select(is_touched | resists, bit, zero);
        resisting += Real::select(resists, bit, zero);
        flush += Real::select(verdict.is_flush & exists, bit, zero);
        *feet_on = whole(verdict.feet_on);
        [number, bit] = [number + 1.0, bit + bit];
    }
    [answers.met, answers.resisting, answers.flush, answers.main] =
        [whole(met), whole(resisting), whole(flush), whole(main)];
    // A body may run off the first face, but must not be lifted by a second that it does not end on.
    (is_clear & (is_held | !guess.has_second), Real::select(is_held | met.le(zero), room, zero))
}

/// Works out where each body ends and its velocity there.
#[inline(always)]
fn write_rows<S: Simd>(
    simd: S,
    entries: &[&BodyEntry; LANES],
    [start, step, goal]: [V3<f32x8<S>>; 3],
    &Guess { end, normal, .. }: &Guess<f32x8<S>>,
    room: f32x8<S>,
    answers: &mut Answers,
) {
    let zero = room.splat_like(0.0);
    // Adding the step to the start need not give the goal to the bit.
    let [ends, goals, starts]: [[_; 3]; 3] = [end.into(), goal.into(), start.into()];
    let [x, y, z] = each_axis!(axis => {
        let wanted = goals[axis] - starts[axis];
        Real::select(ends[axis].le(wanted) & wanted.le(ends[axis]), goals[axis], starts[axis] + ends[axis])
    });
    answers.position_and_room = untranspose(simd, [x, y, z, room]);

    let [x, y, z, bounce] = transpose(simd, each_lane!(lane => entries[lane].body.velocity_and_bounce()));
    let velocity = V3 { x, y, z };
    // A body that is resting already does not bounce on its floor.
    let was_supported = i32x8::simd_from(simd, each_lane!(lane => entries[lane].state.was_supported.into()));
    let bounces = zero.lt(bounce) & fearless_simd::SimdBase::simd_eq(was_supported, 0);
    let bounce = Real::select(bounces, bounce.min(zero + 1.0), zero);
    let closing = -velocity.dot(normal);
    let closes = zero.lt(closing) & closing.le(zero.splat_like(f32::MAX));
    let V3 { x, y, z } = V3::select(closes, velocity + normal * (closing + closing * bounce), velocity);
    let depth = (end - step).dot(normal);
    answers.velocity_and_depth = untranspose(simd, [x, y, z, Real::select(zero.lt(depth), depth, zero)]);
    answers.normal = untranspose(simd, [normal.x, normal.y, normal.z, zero]);
}

impl<S: Simd> Hitboxes<f32x8<S>> {
    #[inline(always)]
    pub fn new(simd: S) -> Self {
        let sizes = [f32x8::simd_from(simd, 0.0); 4];
        let up = splat(simd, [0.0; 3]);
        Self { sources: [std::ptr::null(); LANES], sizes, up, feet: ArrayVec::new(), clusters: ArrayVec::new() }
    }

    #[inline(always)]
    fn load(&mut self, simd: S, footings: [&Footing; LANES]) {
        let sources = each_lane!(lane => std::ptr::from_ref(footings[lane]));
        if std::mem::replace(&mut self.sources, sources) == sources {
            return;
        }
        self.sizes = transpose(simd, each_lane!(lane => footings[lane].sizes));
        self.up = vectors(simd, each_lane!(lane => &footings[lane].up));
        self.feet.clear();
        self.clusters.clear();
        let counts = f32x8::simd_from(simd, each_lane!(lane => f32::from(footings[lane].foot_count as u8)));
        for foot in 0..greatest(each_lane!(lane => footings[lane].foot_count)).min(MAX_FEET) {
            let (offset, radius) = spheres(simd, each_lane!(lane => &footings[lane].feet[foot]));
            let is_real = counts.splat_like(f32::from(foot as u8)).lt(counts);
            let bit = Real::select(is_real, counts.splat_like(f32::from(1u8 << foot)), counts.splat_like(0.0));
            self.feet.push(Foot { offset, radius, bit });
        }
        for number in 0..greatest(each_lane!(lane => footings[lane].clusters.len())) {
            let clusters = each_lane!(lane => footings[lane].clusters.get(number).unwrap_or(&Cluster::NONE));
            let (middle, radius) = spheres(simd, each_lane!(lane => &clusters[lane].sphere));
            self.clusters.push((middle, vectors(simd, each_lane!(lane => &clusters[lane].half_size)), radius));
        }
    }
}

#[inline(always)]
fn greatest([a, b, c, d, e, f, g, h]: [usize; LANES]) -> usize {
    a.max(b).max(c.max(d)).max(e.max(f).max(g.max(h)))
}
