//! The set of sphere centres from which the game can report a contact with a prism.

use kcol_core::{DVec3, Prism, UVec3};
use kcol_format::{Cube, Grid, Model};

use super::aabb64::Aabb64;
use super::triangle::Triangle;

/// The game's point test accepts points up to 0.01 beyond the prism on every side.
const POINT_MARGIN: f64 = 0.02;

/// The two numbers in a header that set the size of a prism's contact volume.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Margins {
    /// How far a prism extends behind its face.
    pub thickness: f32,
    /// The largest radius for which one leaf's list must be complete. It is 0 where the game visits every leaf that a
    /// sphere touches.
    pub radius: f32,
}

impl Margins {
    /// The margins in a model's header.
    pub fn of(model: &Model) -> Self {
        Self { thickness: model.thickness, radius: model.radius_limit().unwrap_or(0.0) }
    }
}

/// The centres of all the spheres that can touch one prism under any of the game's rules, phantoms aside.
///
/// It is the union of two convex solids:
///
/// - the **shell**: everything within the radius of the triangle;
/// - the **column**: everything straight behind the face, down to the thickness.
///
/// Both are grown by a small tolerance, which covers the game's `f32` arithmetic and normals that are not quite exact.
#[derive(Clone, Copy, Debug)]
pub struct ContactVolume {
    pub(super) triangle: Triangle,
    bounds: Aabb64,
    radius: f64,
    thickness: f64,
    tolerance: f64,
    /// The sides of a rectangle that has the triangle's length and area.
    extent: [f64; 2],
}

impl ContactVolume {
    /// `None` for a degenerate prism, which no leaf should list.
    pub fn new(prism: &Prism, margins: Margins) -> Option<Self> {
        let triangle = Triangle::of(prism)?;
        let [a, b, c] = triangle.corners;
        let min = a.min(b).min(c);
        let max = a.max(b).max(c);

        let radius = f64::from(margins.radius).max(0.0);
        let thickness = f64::from(margins.thickness).max(0.0);
        let margin = radius.max(thickness);
        let rounding = 4.0 * f64::from(f32::EPSILON) * (min.distance(max) + margin);
        let tolerance = POINT_MARGIN + rounding + 2.0 * normal_error(prism) * margin;

        let depth = triangle.normal * -thickness;
        let bounds = Aabb64::between(
            min + depth.min(DVec3::splat(-radius)) - tolerance,
            max + depth.max(DVec3::splat(radius)) + tolerance,
        );
        let length = a.distance(b).max(b.distance(c)).max(c.distance(a));
        let extent = [length, (b - a).cross(c - a).length() / (2.0 * length)];
        Some(Self { triangle, bounds, radius: radius + tolerance, thickness: thickness + tolerance, tolerance, extent })
    }

    /// Its bounding box.
    #[inline]
    pub fn bounds(&self) -> &Aabb64 {
        &self.bounds
    }

    /// Whether it overlaps `region`.
    ///
    /// The answer is exact to within the tolerance. Where the radius exceeds the thickness, which no game's does, it
    /// may also be true of a region just behind an edge.
    #[inline]
    pub fn touches(&self, region: &Aabb64) -> bool {
        self.may_touch(region) && self.touches_exactly(region)
    }

    /// A conservative [`Self::touches`], which tests only the bounding box and the prism's planes.
    #[inline]
    pub(super) fn may_touch(&self, region: &Aabb64) -> bool {
        let triangle = &self.triangle;
        let above = triangle.above(region.center);
        let projected_radius = region.projected_radius(triangle.normal);
        let is_beyond = |edge: usize| {
            triangle.outside(edge, region.center) - region.projected_radius(triangle.outward[edge]) > self.radius
        };
        // Separate branches would mispredict, so every test is evaluated.
        self.bounds.overlaps(region)
            & (above - projected_radius <= self.radius)
            & (above + projected_radius >= -self.thickness)
            & !(is_beyond(0) | is_beyond(1) | is_beyond(2))
    }

    /// The octants of a cube that its box overlaps, given the regions of the lowest octant and the highest.
    #[inline]
    pub(super) fn nearby_octants(&self, lowest: &Aabb64, highest: &Aabb64) -> impl Iterator<Item = u32> + use<> {
        let may_be_upper = self.bounds.max().cmpge(highest.min()).bitmask();
        let must_be_upper = self.bounds.min().cmpgt(lowest.max()).bitmask();
        (0..8).filter(move |octant| octant & must_be_upper == must_be_upper && octant & !may_be_upper == 0)
    }

    /// Estimates the fraction of the queries near this prism that are centred in `cube`.
    ///
    /// Spheres are usually a little in front of faces, and more often near floors than near walls and ceilings.
    pub(super) fn query_weight(&self, cube: &Aabb64) -> f64 {
        let triangle = &self.triangle;
        let under_spheres = cube.center - triangle.normal * (self.radius / 4.0);
        let is_within =
            |edge: usize| triangle.outside(edge, under_spheres) <= cube.projected_radius(triangle.outward[edge]);
        if triangle.above(under_spheres).abs() > cube.projected_radius(triangle.normal) || !(0..3).all(is_within) {
            return 0.0;
        }
        let side = 2.0 * cube.half_extents.x;
        let [length, width] = self.extent;
        let weight = if triangle.normal.y > 0.5 { 1.0 } else { 0.25 };
        weight * side * side / ((side + length) * (side + width))
    }

    /// The first and the last root that its box overlaps, along each axis.
    pub(super) fn root_range(&self, grid: &Grid) -> (UVec3, UVec3) {
        let last = UVec3::from(grid.roots_log2().map(|bits| (1 << bits) - 1));
        let root_of = |offset: DVec3| (offset.as_uvec3() >> grid.root_log2).min(last);
        let origin = grid.origin.as_dvec3();
        // The look-up can round a point up into the next root.
        (root_of(self.bounds.min() - origin), root_of((self.bounds.max() - origin) * (1.0 + f64::from(f32::EPSILON))))
    }

    /// The root cubes that its box overlaps.
    pub(super) fn nearby_roots(&self, grid: &Grid) -> impl Iterator<Item = Cube> + use<> {
        let size_log2 = grid.root_log2;
        let (low, high) = self.root_range(grid);
        let rows = (low.z..=high.z).flat_map(move |z| (low.y..=high.y).map(move |y| (y, z)));
        rows.flat_map(move |(y, z)| {
            (low.x..=high.x).map(move |x| Cube { min: UVec3::new(x, y, z) << size_log2, size_log2 })
        })
    }

    fn touches_exactly(&self, region: &Aabb64) -> bool {
        let triangle = &self.triangle;
        let above = triangle.above(region.center);
        let projected_radius = region.projected_radius(triangle.normal);
        // The part of the plane that is near the region is convex. Unless an edge enters it, it lies wholly inside the
        // triangle or wholly outside, so that one point of it tells which.
        let over_face = || {
            let rise = region.half_extents * triangle.normal.signum();
            triangle.contains_projection(region.center - rise * (above / projected_radius).clamp(-1.0, 1.0))
        };
        let near_edge = |edge: usize| {
            let (from, to) = triangle.edge(edge);
            region.is_near_segment(from, to, self.radius)
        };
        let in_column =
            || self.thickness > self.radius && above - projected_radius < -self.radius && self.column_overlaps(region);
        let near_corner = triangle.corners.iter().fold(false, |any, &corner| any | region.is_near(corner, self.radius));
        near_corner || over_face() || (0..3).any(near_edge) || in_column()
    }

    /// The separating-axis test of the column against a box.
    fn column_overlaps(&self, region: &Aabb64) -> bool {
        let Triangle { corners: corners @ [a, b, c], normal, outward } = self.triangle;
        let offsets = corners.map(|corner| corner - region.center);
        let grown = Aabb64 { half_extents: region.half_extents + self.tolerance, ..*region };
        let separates = |axis: DVec3| {
            let [a, b, c] = offsets.map(|offset| offset.dot(axis));
            let back = normal.dot(axis) * -self.thickness;
            let projected_radius = grown.projected_radius(axis);
            a.min(b).min(c) + back.min(0.0) > projected_radius || a.max(b).max(c) + back.max(0.0) < -projected_radius
        };
        let edge_separates = |edge: DVec3| DVec3::AXES.into_iter().any(|axis| separates(edge.cross(axis)));
        !(outward.into_iter().chain(DVec3::AXES).any(separates)
            || [normal, b - a, c - b, a - c].into_iter().any(edge_separates))
    }
}

/// The relative error in a distance measured with the stored normals, which are not exactly unit or perpendicular.
fn normal_error(prism: &Prism) -> f64 {
    let face = prism.normal.as_dvec3();
    let edges = prism.edge_normals.map(|normal| normal.as_dvec3());
    let of_edge = |edge: DVec3| (edge.length() - 1.0).abs() + edge.dot(face).abs();
    ((face.length() - 1.0).abs() + edges.into_iter().map(of_edge).fold(0.0, f64::max)).min(1.0)
}

#[cfg(test)]
mod tests {
    use kcol_core::Vec3;
    use proptest::prelude::*;

    use super::*;
    use crate::octree::convex::{SignedDistance, deep_point};

    /// The reference: searches the region for a point of the shell or of the column, each grown by `grown`.
    fn touches_reference(volume: &ContactVolume, region: &Aabb64, grown: f64) -> bool {
        let triangle = &volume.triangle;
        let near =
            |offset: DVec3, distance: f64| SignedDistance::new(offset.length() - distance, offset.normalize_or_zero());
        let shell = |point| near(triangle.offset_to(point), volume.radius + grown);
        let column = |point: DVec3| {
            let raised = point - triangle.normal * triangle.above(point).clamp(-volume.thickness, 0.0);
            near(triangle.offset_to(raised), grown)
        };
        deep_point(region, |point| SignedDistance::to_box(region, point).intersect(shell(point))).is_some()
            || deep_point(region, |point| SignedDistance::to_box(region, point).intersect(column(point))).is_some()
    }

    fn point(size: f32) -> impl Strategy<Value = Vec3> {
        // Whole hundreds give the parallel edges and level faces that courses are full of.
        let coordinate = prop_oneof![-size..size, (-size..size).prop_map(|value| (value / 100.0).round() * 100.0)];
        [coordinate.clone(), coordinate.clone(), coordinate].prop_map(Vec3::from)
    }

    proptest! {
        #![proptest_config(kcol_testkit::seeded(4000))]

        #[test]
        fn touching_is_exact_to_within_the_tolerance(
            corners in [point(600.0), point(600.0), point(600.0)],
            center in point(600.0),
            half in 1.0..300.0,
            radius in prop_oneof![Just(0.0f32), Just(250.0), 0.0..300.0f32],
        ) {
            let Some(prism) = Prism::from_triangle(corners, 0) else { return Ok(()) };
            let Some(volume) = ContactVolume::new(&prism, Margins { thickness: 300.0, radius }) else { return Ok(()) };
            let region = Aabb64 { center: center.as_dvec3(), half_extents: DVec3::splat(half) };
            if volume.touches(&region) {
                prop_assert!(touches_reference(&volume, &region, 0.1));
            } else {
                prop_assert!(!touches_reference(&volume, &region, 1e-4));
            }
        }
    }
}
