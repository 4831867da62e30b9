//! Moves that touch at most one plane, which nine in ten do. They are guessed and then proved, eight at a time.
//!
//! 1. `look_up` finds the triangles near each move of a batch.
//! 2. `lanes` puts a body in each lane, with those that have as many triangles together.
//! 3. `guess` projects each step on the face that its lowest hitboxes, its *feet*, hit.
//! 4. `prove` shows that the straight move there stays clear of every triangle.
//! 5. `apply` ends a proved move. Any other is left to the mover.
//!
//! Only faces push here, so no seam can bump. The step and the velocity are projected on a half-space that holds the
//! start, so neither grows.

mod apply;
mod guess;
mod lanes;
mod look_up;
mod prove;

use apply::Proved;
use arrayvec::ArrayVec;
use fearless_simd::{Simd, dispatch};
use kcol_core::lanes::{padded, pick, prefetch, set_bits};
use kcol_core::{LANES, Vec3A, each_lane};
use kcol_grid::Located;
use kcol_pipeline::Collider as _;
use lanes::{Answers, Hitboxes, Packet, guess_and_prove};
pub(crate) use look_up::Region;
use look_up::{Faces, MAX_FACES, Nearby, Placed, locate};

use crate::body_obstacles::GatherScratch;
use crate::movement::Bodies;

/// The most moves in a batch. More would share vectors better, but outgrow the first-level cache.
pub(crate) const BATCH_LEN: usize = u64::BITS as usize;

/// Scratch space.
#[derive(Default)]
pub(crate) struct Prover {
    /// For each move of the batch.
    nearby: Vec<Nearby>,
    placed: Vec<Placed>,
    scratch: GatherScratch,
    answers: Answers,
}

impl Prover {
    /// Makes the moves that can be proved, of up to [`BATCH_LEN`] bodies, and returns a bit for each.
    pub fn run(&mut self, batch: &[u32], bodies: &mut Bodies<'_>) -> u64 {
        let level = bodies.geometry.course.store().level;
        let mut order = Order::default();
        let free = dispatch!(level, simd => self.look_up(simd, batch, bodies, &mut order));
        for number in set_bits(free) {
            move_freely(batch[number] as usize, self.nearby[number].carry, bodies);
        }
        free | dispatch!(level, simd => self.prove(simd, batch, bodies, &order.sorted()))
    }

    /// Returns a bit for each move that has nothing near, and adds to `order` the others that are to be tried.
    #[inline(always)]
    fn look_up<S: Simd>(&mut self, simd: S, batch: &[u32], bodies: &Bodies<'_>, order: &mut Order) -> u64 {
        let Bodies { geometry, is_own, .. } = *bodies;
        self.nearby.resize(self.nearby.len().max(batch.len()), Nearby::default());
        self.placed.clear();
        // This is a loop of its own, so that the cells load while it goes on.
        let mut cells = ArrayVec::<Located, { BATCH_LEN / LANES }>::new();
        for eight in batch.chunks(LANES) {
            cells.push(locate(simd, pick(bodies.entries, &padded(eight)), geometry));
        }
        let mut free = 0;
        for (number, (&index, nearby)) in batch.iter().zip(&mut self.nearby).enumerate() {
            let (entry, located, lane) = (&bodies.entries[index as usize], &cells[number / LANES], number % LANES);
            let has_momentum = is_own & bodies.carried.has_momentum(bodies.first + index as usize);
            let momentum = || has_momentum.then(|| bodies.carried.drift_of(bodies.ids[index as usize]).shift);
            if located.served >> lane & 1 != 0 && entry.state.carrier.is_none() && !has_momentum {
                nearby.fill_from_cell(simd, &geometry.course, (located, lane), entry.body.mask);
            } else if !nearby.fill(entry, (is_own, momentum()), geometry, &mut self.scratch, &mut self.placed) {
                continue;
            }
            prefetch(entry.footing());
            free |= u64::from(nearby.len == 0) << number;
            order.add(number, nearby.len as usize, entry.given.shape.hitboxes().len());
        }
        free
    }

    #[inline(always)]
    fn prove<S: Simd>(&mut self, simd: S, batch: &[u32], bodies: &mut Bodies<'_>, order: &[u32]) -> u64 {
        let faces = Faces { course: bodies.geometry.course.store().prisms(), placed: &self.placed };
        let mut hitboxes = Hitboxes::new(simd);
        let mut proved = 0;
        for eight in order.chunks(LANES) {
            let numbers = padded(eight);
            let nearby = pick(&self.nearby, &numbers);
            let indices = each_lane!(lane => batch[numbers[lane] as usize]);
            let entries = pick(bodies.entries, &indices);
            let holds = guess_and_prove(simd, &Packet { entries, nearby, faces }, &mut hitboxes, &mut self.answers);
            for lane in set_bits(holds & ((1 << eight.len()) - 1)).map(|lane| lane % LANES) {
                let result = Proved { nearby: nearby[lane], faces, answers: &self.answers, lane };
                proved |= u64::from(result.apply(indices[lane] as usize, bodies)) << numbers[lane];
            }
        }
        proved
    }
}

/// Makes a move that has no triangle near. `shift` is how far the body's momentum takes it besides.
#[inline(always)]
fn move_freely(index: usize, shift: Vec3A, bodies: &mut Bodies<'_>) {
    let entry = &mut bodies.entries[index];
    let before = entry.begin_move(bodies.is_own);
    (entry.state.position, entry.state.velocity) =
        (Vec3A::from(entry.body.position) + shift, entry.body.velocity.into());
    entry.state.room = lanes::MAX_PUSH * entry.given.shape.compound().smallest_radius;
    bodies.end_move(index, &before);
}

/// A bucket sort of moves, by their number of hitboxes and then of triangles. It drops those with none or too many.
#[derive(Default)]
struct Order {
    /// A bit for each move in each bucket, and for each bucket that has any.
    buckets: [[u64; Self::FACE_BUCKETS]; 3],
    used: [u32; 3],
}

impl Order {
    const FACE_BUCKETS: usize = MAX_FACES + 2;

    #[inline(always)]
    fn add(&mut self, number: usize, faces: usize, hitboxes: usize) {
        let (row, bucket) = (usize::from(hitboxes > 1) + usize::from(hitboxes > 4), faces.min(MAX_FACES + 1));
        self.buckets[row][bucket] |= 1 << number;
        self.used[row] |= 1 << bucket;
    }

    #[inline(always)]
    fn sorted(&self) -> ArrayVec<u32, BATCH_LEN> {
        let mut order = ArrayVec::new();
        for (buckets, used) in self.buckets.iter().zip(self.used).rev() {
            for bucket in set_bits(u64::from(used) & ((1 << MAX_FACES) - 1) << 1) {
                set_bits(buckets[bucket]).for_each(|number| order.push(number as u32));
            }
        }
        order
    }
}
