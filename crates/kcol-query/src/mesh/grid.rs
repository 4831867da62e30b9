//! The grid that serves a mesh's small spheres.

use kcol_bvh::Bvh;
use kcol_core::Vec3;
use kcol_grid::{PlaneGrid, PlaneMargins};
use kcol_narrow::{LocalTriangle, PackedPrism};

use crate::{Source, Surfaces};

/// The radius that Mario Kart Wii's courses are made for.
const WII_RADIUS: f32 = 250.0;

/// Elsewhere, the grid serves radii up to this fraction of a typical triangle's length, which is the same proportion.
const RADIUS_PER_LENGTH: f32 = 0.2;

/// A smaller mesh has a BVH of one node, which is as quick.
const MIN_PRISMS: usize = 9;

/// A larger mesh goes without a grid, which would take longer to build than the BVH and outgrow the caches.
const MAX_PRISMS: usize = 40_000;

/// A needle is this many times as long as it is wide, and narrower than the grid's radius. It lies in many cells, and
/// each of them lists many needles.
const NEEDLE_ASPECT: f64 = 32.0;

pub(super) fn build_grid(
    source: &Source,
    packed: &[PackedPrism],
    corners: &[[Vec3; 3]],
    thickness: f32,
    bvh: &Bvh,
) -> Option<PlaneGrid> {
    if !(MIN_PRISMS..=MAX_PRISMS).contains(&packed.len()) {
        return None;
    }
    let triangles = || packed.iter().map(|prism| (!prism.is_degenerate()).then(|| LocalTriangle::of(prism)));
    let radius = match source.sphere_radius().filter(|&radius| radius > 0.0) {
        Some(radius) => radius,
        None if source.surfaces() == Surfaces::MARIO_KART_WII => WII_RADIUS,
        None => RADIUS_PER_LENGTH * median(triangles().flatten().map(|triangle| triangle.size().0 as f32).collect())?,
    };
    // Needles that the BVH did not have to slice have tight boxes, which cull better than such cells.
    let is_needle = |&(length, height): &(f64, f64)| length > NEEDLE_ASPECT * height && height < radius.into();
    let needles = triangles().flatten().map(|triangle| triangle.size()).filter(is_needle).count();
    if needles > packed.len() / 2 && !bvh.has_split_prisms() {
        return None;
    }
    let describe = |(triangle, &corners): (Option<LocalTriangle<f64>>, _)| {
        triangle.map(|triangle| (triangle.planes(), triangle.extrude(triangle.bounds(corners), thickness)))
    };
    let prisms: Vec<_> = triangles().zip(corners).map(describe).collect();
    // Queries pad their radius for rounding.
    let front = radius * 1.01;
    PlaneGrid::from_boxes(&prisms, PlaneMargins { front, behind: front + thickness * 1.01 })
}

fn median(mut lengths: Vec<f32>) -> Option<f32> {
    let middle = lengths.len().checked_sub(1)? / 2;
    Some(*lengths.select_nth_unstable_by(middle, f32::total_cmp).1)
}
