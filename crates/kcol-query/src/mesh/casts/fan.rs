//! Rays that leave one point in similar directions, as a sensor's or a camera's do. They meet the same triangles, so
//! each triangle is tested against a vector of rays.

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, f32x8, u32x8};
use kcol_bvh::{FAN_VECTORS, Fan, PACKET_LEN};
use kcol_core::lanes::{first_lanes, set_bits};
use kcol_core::{LANES, each_lane};
use kcol_narrow::cast::Crossing;
use kcol_narrow::{V3, transpose};

use super::first_hit::FirstHit;
use super::packet::Packet;
use crate::{Cast, Mesh};

/// Fewer rays than this are faster in a packet of unrelated casts.
const MIN_FAN_LEN: usize = 2 * LANES;

/// So are rays that diverge more: this is the mean cosine between each ray and the middle one of its vector.
const MIN_MEAN_COSINE: f32 = 0.93;

/// How many of the first casts could be a fan: they are rays from one point, with one mask.
pub(super) fn fan_len(mesh: &Mesh, casts: &[Cast]) -> Option<usize> {
    // Where thin triangles pile up, even neighbouring rays meet different ones.
    if mesh.bvh.has_split_prisms() {
        return None;
    }
    let leader = casts.first().filter(|cast| cast.is_ray())?;
    let follows = |cast: &&Cast| {
        (cast.sphere() == leader.sphere()) & !cast.is_capsule() & (cast.filter.types(mesh) == leader.filter.types(mesh))
    };
    Some(casts.iter().take(PACKET_LEN).take_while(follows).count()).filter(|&len| len >= MIN_FAN_LEN)
}

/// For each ray of a vector, the first of its certain hits so far, and a lower bound on the fraction there.
#[derive(Clone, Copy)]
struct SureHits<S: Simd> {
    prisms: u32x8<S>,
    earliest: f32x8<S>,
}

impl Packet {
    /// As [`Self::search`], for as many casts as [`fan_len`] gave. Returns false if they diverge too much for the mesh,
    /// or if one is not valid.
    pub(super) fn search_fan<const ANY: bool>(&mut self, mesh: &Mesh, casts: &[Cast]) -> bool {
        for (index, cast) in (0..PACKET_LEN).zip(casts) {
            let Some(path) = mesh.path_of(cast) else { return false };
            self.packed[index] = cast.packed(mesh, &path);
            self.paths[index] = path;
            self.firsts[index] = FirstHit::NONE;
        }
        let last = self.packed[casts.len() - 1];
        self.packed[casts.len()..].fill(last);
        dispatch!(mesh.store.level, simd => self.search_fan_with::<_, ANY>(simd, mesh, casts))
    }

    #[inline(always)]
    fn search_fan_with<S: Simd, const ANY: bool>(&mut self, simd: S, mesh: &Mesh, casts: &[Cast]) -> bool {
        let one = f32x8::splat(simd, 1.0);
        let vectors = casts.len().div_ceil(LANES);
        let mut steps = [[one; 4]; FAN_VECTORS];
        let mut limits = [one; FAN_VECTORS];
        for (vector, rays) in self.packed.as_chunks::<LANES>().0[..vectors].iter().enumerate() {
            steps[vector] = transpose::transpose(simd, each_lane!(lane => rays[lane].0[1]));
            limits[vector] = first_lanes(simd, casts.len() - vector * LANES).select(one, -one);
        }
        if !is_coherent(simd, &steps[..vectors]) {
            return false;
        }

        let types = casts[0].filter.types(mesh);
        let start = transpose::splat_row(simd, self.packed[0].0[0]);
        let none = SureHits { prisms: u32x8::splat(simd, FirstHit::NONE.prism), earliest: one + one };
        let mut sure_hits = [none; FAN_VECTORS];
        let is_finished = mesh.bvh.cast_fan(
            simd,
            &Fan::new(simd, casts[0].sphere().center.into(), &steps[..vectors]),
            &mut limits,
            #[inline(always)]
            |prism, vector, limits| {
                if !mesh.store.has_type(prism, types) {
                    return;
                }
                let fields = transpose::splat_prism(simd, &mesh.store.prisms()[prism as usize]);
                let crossing = Crossing::of(&fields, start, steps[vector]);
                let sure = &mut sure_hits[vector];
                let may_be_first = crossing.may_hit & !crossing.earliest.simd_gt(*limits) & limits.simd_ge(0.0);
                let is_first = may_be_first & crossing.is_sure & crossing.latest.simd_lt(sure.earliest);
                sure.prisms = is_first.select(u32x8::splat(simd, prism), sure.prisms);
                sure.earliest = is_first.select(crossing.earliest, sure.earliest);
                *limits = is_first.select(if ANY { -one } else { crossing.latest.min(*limits) }, *limits);

                for lane in set_bits((may_be_first & !is_first).to_bitmask()) {
                    let index = vector * LANES + lane;
                    self.firsts[index] = self.firsts[index].with_exact_test(mesh, &self.paths[index], types, prism);
                    limits[lane] = limits[lane].min(self.firsts[index].limit::<ANY>());
                }
            },
        );
        if !is_finished {
            return false;
        }

        for (index, (first, path)) in self.firsts[..casts.len()].iter_mut().zip(&self.paths).enumerate() {
            let prism = sure_hits[index / LANES].prisms[index % LANES];
            if prism != FirstHit::NONE.prism {
                first.add_sure::<ANY>(mesh, path, prism);
            }
        }
        true
    }
}

/// Whether the rays of each vector go in similar directions. It is false if a ray does not move.
#[inline(always)]
fn is_coherent<S: Simd>(simd: S, steps: &[[f32x8<S>; 4]]) -> bool {
    let mut cosines = f32x8::splat(simd, 0.0);
    for &[x, y, z, _] in steps {
        let step = V3 { x, y, z };
        let unit = step * (f32x8::splat(simd, 1.0) / step.length());
        cosines += unit.dot(transpose::splat(simd, [unit.x[LANES / 2], unit.y[LANES / 2], unit.z[LANES / 2]]));
    }
    cosines.iter().sum::<f32>() >= MIN_MEAN_COSINE * (steps.len() * LANES) as f32
}
