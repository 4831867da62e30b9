//! One sphere, with eight prisms across the lanes. No list is kept between the stages.

use fearless_simd::dispatch;
use fearless_simd::prelude::*;
use kcol_core::LANES;
use kcol_core::lanes::{first_bits, pick, window};
use kcol_grid::{PlaneMargins, Survivors};
use kcol_narrow::{ContactMode, PrismStore, RuleSet, feature_of_code, transpose};

use super::bounds::{SphereLanes, first_eight};
use super::collide::{filter_by_type, filter_contacts};
use super::{Collider, ContactBuf, Scratch};
use crate::{Mask, Query, Sphere};

/// Appends one query's contacts.
#[inline(always)]
pub fn collide_sphere<M: Collider>(mesh: &M, rules: M::Rules, query: &Query, contacts: &mut ContactBuf) {
    match mesh.grid() {
        Some(_) => collide_in_grid(mesh, rules, query, contacts),
        None => collide_without_grid(mesh, rules, query, contacts),
    }
}

#[inline(never)]
fn collide_in_grid<M: Collider>(mesh: &M, rules: M::Rules, query: &Query, contacts: &mut ContactBuf) {
    dispatch!(mesh.store().level, simd => {
        let sphere = SphereLanes::splat(simd, query);
        if !sphere.is_valid().all_true() {
            return;
        }
        // Gather and cull.
        let Some(mut survivors) = cull_in_grid(simd, mesh, rules, query.sphere, sphere.step_bound()) else {
            return collide_without_grid(mesh, rules, query, contacts);
        };
        while survivors.any() {
            let (prisms, len) = survivors.take();
            collide_vector::<_, _, true>(mesh.store(), rules, &sphere, query.mask, &prisms, len, contacts);
        }
    });
}

/// Appends one query's contacts with the listed prisms, in their order.
#[inline(never)]
pub fn collide_listed<M: Collider>(mesh: &M, rules: M::Rules, query: &Query, list: &[u32], contacts: &mut ContactBuf) {
    dispatch!(mesh.store().level, simd => {
        let sphere = SphereLanes::splat(simd, query);
        if !sphere.is_valid().all_true() {
            return;
        }
        for prisms in list.chunks(LANES) {
            collide_vector::<_, _, false>(mesh.store(), rules, &sphere, query.mask, first_eight(prisms, &mut None), prisms.len(), contacts);
        }
    });
}

/// The prisms of the grid that a valid sphere may touch, or `None` if the grid cannot serve it. The mode holds a bound
/// on the length of its step.
#[inline(always)]
pub fn cull_in_grid<'a, S: Simd, M: Collider>(
    simd: S,
    mesh: &'a M,
    rules: M::Rules,
    sphere: Sphere,
    mode: ContactMode<f32>,
) -> Option<Survivors<'a, S>> {
    let grid = mesh.grid()?;
    let [front, behind] = rules.plane_margins(sphere.radius, mode);
    if front > grid.max_radius() {
        return None;
    }
    grid.cull(simd, &grid.locate(simd, sphere.center.into()), PlaneMargins { front, behind })
}

#[inline(never)]
fn collide_without_grid<M: Collider>(mesh: &M, rules: M::Rules, query: &Query, contacts: &mut ContactBuf) {
    let scratch = &mut *Scratch::borrow();
    let before = contacts.as_slice().len();
    scratch.pairs.clear();
    dispatch!(mesh.store().level, simd => {
        if !SphereLanes::splat(simd, query).is_valid().all_true() {
            return;
        }
        mesh.gather_one(simd, query, scratch);
        let sphere = SphereLanes::splat(simd, query);
        let len = scratch.pairs.len();
        let (_, prisms) = scratch.pairs.columns(LANES);
        *window(prisms, len) = [0; LANES];
        for at in (0..len).step_by(LANES) {
            collide_vector::<_, _, false>(mesh.store(), rules, &sphere, query.mask, window(prisms, at), len - at, contacts);
        }
    });
    if !M::Rules::KEEPS_ORDER {
        contacts.sort_from(before);
    }
}

/// Appends a sphere's contacts with the first `len` of `prisms`.
#[inline(always)]
fn collide_vector<S: Simd, K: RuleSet, const FROM_GRID: bool>(
    store: &PrismStore<K>,
    rules: K,
    &SphereLanes { center, radius, mode }: &SphereLanes<S>,
    mask: Mask,
    prisms: &[u32; LANES],
    len: usize,
    contacts: &mut ContactBuf,
) {
    // Collide.
    let fields = transpose::prisms(radius.simd, pick(store.prisms(), prisms));
    let result = rules.test(&fields, center, radius, mode, K::HAS_SLOW_RIM);
    // Other lists are longer, or from larger meshes, and gain from a branch that skips the loads of the types.
    let touching = if FROM_GRID {
        filter_by_type(store, &result, prisms, mask)
    } else {
        filter_contacts(store, &result, prisms, mask)
    };
    let touching = touching.to_bitmask() as u8 & first_bits(len);

    // Emit. From the grid, two are written even if there are fewer, so that the usual counts mispredict no branch.
    // With no grid, such writes could miss the cache.
    let count = touching.count_ones() as usize;
    let features = result.feature_codes();
    let make_contact = store.contact_maker();
    let places = contacts.spare_vector();
    let mut unwritten = touching;
    for place in &mut places[..if FROM_GRID { count.max(2) } else { count }] {
        let lane = unwritten.trailing_zeros() as usize % LANES;
        *place = make_contact(prisms[lane], result.depth[lane], feature_of_code(features[lane]));
        unwritten &= unwritten.wrapping_sub(1);
    }
    // The square roots come last, since a contact with a face has none.
    let mut on_rims = if K::DEFERS_SQRT { touching & !result.on_face.to_bitmask() as u8 } else { 0 };
    while on_rims != 0 {
        let lane = on_rims.trailing_zeros() as usize;
        let place = (touching & first_bits(lane)).count_ones() as usize;
        places[place % LANES].depth = K::final_depth(result.depth[lane], result.radicand[lane]);
        on_rims &= on_rims - 1;
    }
    contacts.keep(count);
}
