//! One sphere, with eight prisms across the lanes. No list is kept between the stages.

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, f32x8, u32x8};
use kcol_grid::{PlaneMargins, Survivors};
use kcol_math::lanes::{first_bits, pick, window};
use kcol_math::{LANES, Vec3A};
use kcol_narrow::{ContactMode, Feature, Fields, PrismStore, RuleSet, TestResult, TypeFilter, map_mode, transpose};

use super::{Collider, ContactBuf, Scratch};
use crate::Query;

/// Appends one query's contacts.
#[inline(always)]
pub fn collide_sphere<M: Collider>(mesh: &M, rules: M::Rules, query: &Query, contacts: &mut ContactBuf) {
    dispatch!(mesh.store().level, simd => {
        if !query.mode.is_valid_for(query.sphere) {
            return;
        }
        // Gather and cull.
        let Some(mut survivors) = cull_in_grid(simd, mesh, rules, query) else {
            return collide_without_grid(mesh, rules, query, contacts);
        };
        while survivors.any() {
            // Collide and emit.
            let (prisms, len) = survivors.take();
            let fields = transpose::prisms(simd, pick(mesh.store().prisms(), &prisms));
            let result = collide_lanes(simd, rules, &fields, query);
            emit_lanes(mesh.store(), &result, &prisms, first_bits(len), mesh.filter(query.mask), contacts);
        }
    });
}

/// The prisms of the grid that a valid query may touch, or `None` if the grid cannot serve it.
#[inline(always)]
pub fn cull_in_grid<'a, S: Simd, M: Collider>(
    simd: S,
    mesh: &'a M,
    rules: M::Rules,
    query: &Query,
) -> Option<Survivors<'a, S>> {
    let grid = mesh.grid()?;
    let [front, behind] = rules.plane_margins(query.sphere.radius, step_bound(query));
    if front > grid.max_radius() {
        return None;
    }
    grid.cull(simd, &grid.locate(simd, query.sphere.center.into()), PlaneMargins { front, behind })
}

/// The query's mode, with a bound on the length of its step. The true length would have to wait for a square root.
#[inline(always)]
pub fn step_bound(query: &Query) -> ContactMode<f32> {
    map_mode!(query.mode, previous => (Vec3A::from(query.sphere.center) - Vec3A::from(previous)).abs().element_sum())
}

#[inline(never)]
fn collide_without_grid<M: Collider>(mesh: &M, rules: M::Rules, query: &Query, contacts: &mut ContactBuf) {
    let scratch = &mut *Scratch::borrow();
    let before = contacts.as_slice().len();
    dispatch!(mesh.store().level, simd => {
        scratch.pairs.clear();
        mesh.gather_one(simd, query, scratch);
        let len = scratch.pairs.len();
        let (_, prisms) = scratch.pairs.columns(LANES);
        *window(prisms, len) = [0; LANES];
        for at in (0..len).step_by(LANES) {
            let prisms = window(prisms, at);
            let fields = transpose::prisms(simd, pick(mesh.store().prisms(), prisms));
            let result = collide_lanes(simd, rules, &fields, query);
            emit_lanes(mesh.store(), &result, prisms, first_bits(len - at), mesh.filter(query.mask), contacts);
        }
    });
    if !M::Rules::KEEPS_ORDER {
        contacts.sort_from(before);
    }
}

/// The exact test of one sphere against a prism in each lane.
#[inline(always)]
pub fn collide_lanes<S: Simd>(
    simd: S,
    rules: impl RuleSet,
    prisms: &Fields<f32x8<S>>,
    query: &Query,
) -> TestResult<f32x8<S>> {
    let mode = map_mode!(query.mode, previous => transpose::splat(simd, previous));
    rules.collide(prisms, transpose::splat(simd, query.sphere.center), f32x8::splat(simd, query.sphere.radius), mode)
}

/// Appends the contacts among `lanes` that the filter accepts.
#[inline(always)]
fn emit_lanes<S: Simd, K: RuleSet>(
    store: &PrismStore<K>,
    result: &TestResult<f32x8<S>>,
    prisms: &[u32; LANES],
    lanes: u8,
    filter: TypeFilter,
    contacts: &mut ContactBuf,
) {
    let mut touching = result.touches.to_bitmask() as u32 & u32::from(lanes);
    let simd = result.depth.simd;
    let features = result.feature_codes();
    let accepted_types =
        result.passing.select(u32x8::splat(simd, filter.mask & !filter.one_way), u32x8::splat(simd, filter.mask));
    let make_contact = store.contact_maker();
    let places = contacts.spare_vector();
    let mut len = 0;
    // Two are written whether or not there are that many, so that the usual counts mispredict no branch.
    let mut unconditional = 2u32;
    while unconditional > 0 || touching != 0 {
        let lane = touching.trailing_zeros() as usize % LANES;
        let depth = K::final_depth(result.depth[lane], result.radicand[lane]);
        let contact = make_contact(prisms[lane], depth, Feature::from_code(features[lane]));
        // A contact that does not count is overwritten, which costs less than a branch.
        places[len % LANES] = contact;
        len += (accepted_types[lane] >> (contact.attribute & 31) & u32::from(touching != 0)) as usize;
        touching &= touching.wrapping_sub(1);
        unconditional = unconditional.saturating_sub(1);
    }
    contacts.keep(len);
}
