//! Many unrelated spheres, with eight pairs of a sphere and a prism across the lanes.
//!
//! A chunk of spheres goes through each stage together, so that their cache misses overlap.

use fearless_simd::dispatch;
use fearless_simd::prelude::*;
use kcol_bvh::{PACKET_LEN, Pairs};
use kcol_core::LANES;
use kcol_core::lanes::window;
use kcol_grid::{Location, PlaneGrid, PlaneMargins, Survivors};
use kcol_narrow::RuleSet;

use super::bounds::SphereLanes;
use super::{Collider, ContactBuf, Scratch, Spheres, collide, emit};

/// How many spheres ahead the cells are prefetched.
const PREFETCH_DISTANCE: usize = 4;

/// Appends a batch's contacts to `contacts`, and writes in `ends` where each sphere's stop.
pub fn collide_spheres<M: Collider>(mesh: &M, batch: Spheres<'_>, contacts: &mut ContactBuf, ends: &mut [u32]) {
    let scratch = &mut *Scratch::borrow();
    let store = mesh.store();
    for (first, ends) in (0..).step_by(PACKET_LEN).zip(ends.chunks_mut(PACKET_LEN)) {
        let spheres = batch.slice(first..first + ends.len());
        scratch.pairs.clear();

        // Gather and cull, in the grid where it serves.
        let unserved = match mesh.grid() {
            Some(grid) => {
                dispatch!(store.level, simd => cull_each_in_grid(simd, store.rules, grid, spheres, &mut scratch.pairs))
            }
            None => u64::MAX >> (PACKET_LEN - spheres.len()),
        };
        if unserved != 0 {
            mesh.gather_each(spheres, unserved, scratch);
        }

        // Collide: the exact test leaves in `pairs` only those that touch.
        collide::collide_pairs(store, spheres, &mut scratch.pairs, &mut scratch.results);

        // Emit: write the contacts in order of sphere.
        let needs_ranking = unserved != 0 && !M::Rules::KEEPS_ORDER;
        emit::emit(store, &scratch.pairs, needs_ranking, &mut scratch.results, contacts, ends);
        if contacts.is_out_of_memory() {
            return;
        }
    }
}

/// Adds each sphere's surviving prisms to `pairs`. Returns a bit for each valid sphere that the grid cannot serve.
#[inline(always)]
fn cull_each_in_grid<S: Simd>(
    simd: S,
    rules: impl RuleSet,
    grid: &PlaneGrid,
    spheres: Spheres<'_>,
    pairs: &mut Pairs,
) -> u64 {
    let mut fronts = [0.0; PACKET_LEN];
    let mut behinds = [0.0; PACKET_LEN];
    let mut valid = 0;
    let mut small = 0;
    for at in (0..spheres.len()).step_by(LANES) {
        let lanes = SphereLanes::new(simd, spheres, at);
        let [front, behind] = rules.plane_margins(lanes.radius, lanes.mode.step_to(lanes.center));
        *window(&mut fronts, at) = front.into();
        *window(&mut behinds, at) = behind.into();
        valid |= lanes.is_valid().to_bitmask() << at;
        small |= front.simd_le(grid.max_radius()).to_bitmask() << at;
    }
    valid &= u64::MAX >> (PACKET_LEN - spheres.len());
    let mut unserved = valid & !small;
    let mut waiting = valid & small;
    if waiting == 0 {
        return unserved;
    }

    let mut locations = [Location::default(); PACKET_LEN + PREFETCH_DISTANCE];
    for (location, sphere) in locations.iter_mut().zip(spheres.spheres) {
        *location = grid.locate(simd, sphere.center.into());
    }
    while waiting != 0 {
        let index = waiting.trailing_zeros() as usize;
        waiting &= waiting - 1;
        grid.prefetch(&locations[index + PREFETCH_DISTANCE]);
        let Some(survivors) =
            grid.cull(simd, &locations[index], PlaneMargins { front: fronts[index], behind: behinds[index] })
        else {
            unserved |= 1 << index;
            continue;
        };
        append_survivors(index, survivors, pairs);
    }
    unserved
}

/// Pairs `query` with each of the survivors.
#[inline(always)]
pub fn append_survivors<S: Simd>(query: usize, mut survivors: Survivors<'_, S>, pairs: &mut Pairs) {
    // The first vector is appended even if it is empty, since a test for that would mispredict.
    loop {
        let (prisms, len) = survivors.take();
        pairs.append_vector(query as u32, prisms, len);
        if !survivors.any() {
            break;
        }
    }
}
