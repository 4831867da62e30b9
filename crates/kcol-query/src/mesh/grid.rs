//! The grid that serves a mesh's small spheres.

use kcol_core::{Aabb, Vec3, median};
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

/// What is known of a mesh's grid before it is built.
#[derive(Clone, Copy)]
pub(super) struct GridPlan {
    /// The largest that it serves.
    radius: f32,
    pub is_mostly_needles: bool,
}

impl GridPlan {
    /// It is `None` for a mesh that goes without a grid.
    pub fn new(source: &Source, packed: &[PackedPrism]) -> Option<Self> {
        if !(MIN_PRISMS..=MAX_PRISMS).contains(&packed.len()) || packed.iter().all(PackedPrism::is_degenerate) {
            return None;
        }
        let sizes = || triangles(packed).flatten().map(|triangle| triangle.size());
        let radius = match source.sphere_radius().filter(|&radius| radius > 0.0) {
            Some(radius) => radius,
            None if source.surfaces() == Surfaces::MARIO_KART_WII => WII_RADIUS,
            None => RADIUS_PER_LENGTH * median(sizes().map(|(length, _)| length)) as f32,
        };
        let is_needle = |&(length, height): &(f64, f64)| length > NEEDLE_ASPECT * height && height < radius.into();
        Some(Self { radius, is_mostly_needles: sizes().filter(is_needle).count() > packed.len() / 2 })
    }

    pub fn build(self, packed: &[PackedPrism], corners: &[[Vec3; 3]], thickness: f32) -> Option<PlaneGrid> {
        let bounds = |(triangle, &corners): (Option<LocalTriangle<f64>>, _)| {
            triangle.map_or(Aabb::EMPTY, |triangle| triangle.extrude(triangle.bounds(corners), thickness))
        };
        let boxes: Vec<_> = triangles(packed).zip(corners).map(bounds).collect();
        let planes = triangles(packed).map(|triangle| triangle.map(|triangle| triangle.planes()).unwrap_or_default());
        // Queries pad their radius for rounding.
        let front = self.radius * 1.01;
        let margins = PlaneMargins { front, behind: front + thickness * 1.01 };
        PlaneGrid::from_boxes(&boxes, planes, margins)
    }
}

fn triangles(packed: &[PackedPrism]) -> impl Iterator<Item = Option<LocalTriangle<f64>>> {
    packed.iter().map(|prism| (!prism.is_degenerate()).then(|| LocalTriangle::of(prism)))
}
