//! Spheres that prove a prism can be hit from within a box.

use kcol_core::{DVec3, Prism, Sphere, Vec3};
use kcol_narrow::{ContactMode, game};

use super::aabb64::Aabb64;
use super::contact_volume::Margins;
use super::convex::{SignedDistance, deep_point};
use super::triangle::Triangle;

/// A convex part of the space from which the still rule, or the moving rule from in front, hits a prism.
///
/// At radius r both need `r - above < thickness`. Over the face they also need `above < r`, and elsewhere that the
/// triangle is within r. A zone holds the centres for which some r up to the header's meets these conditions.
/// The *rim* is the triangle's edges and corners.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Zone {
    OverFace,
    InFrontOfRim,
    UnderFace,
    BehindRim,
    /// For lists with no margin: over the face, with the whole sphere inside the box.
    Crossing,
}

impl Zone {
    /// The zones that a model must list, those whose holes matter most first.
    pub fn all(margins: Margins) -> &'static [Self] {
        if margins.radius > 0.0 {
            &[Self::OverFace, Self::InFrontOfRim, Self::UnderFace, Self::BehindRim]
        } else {
            &[Self::Crossing]
        }
    }

    pub fn is_behind(self) -> bool {
        matches!(self, Self::UnderFace | Self::BehindRim)
    }
}

/// A sphere that the game's own test says hits a prism.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Witness {
    pub sphere: Sphere,
    /// Its previous centre, if it hits under the moving rule only.
    pub previous: Option<Vec3>,
    /// How far its centre can move while it remains a witness.
    pub clearance: f64,
}

/// Searches for witnesses to one prism.
pub(super) struct WitnessSearch<'a> {
    pub prism: &'a Prism,
    pub triangle: &'a Triangle,
    pub margins: Margins,
}

impl WitnessSearch<'_> {
    /// A witness in `zone` and `region` that passes `accept`, with as few decimal places as possible.
    pub fn witness(&self, zone: Zone, region: &Aabb64, accept: impl Fn(Sphere) -> bool) -> Option<Witness> {
        let center = deep_point(region, |point| self.signed_distance(zone, region, point))?;
        let rounded = [1.0, 1e2, 1e4, 1e8].map(|scale| {
            let round = |value: f64| (value * scale).round() / scale + 0.0;
            let center = center.map(round).as_vec3();
            Sphere::new(center, round(self.radius_at(zone, region, center.as_dvec3())) as f32)
        });
        let is_in_zone = |sphere: &Sphere| {
            let within_limit = zone == Zone::Crossing || sphere.radius <= self.margins.radius;
            let same_side = (self.triangle.above(Vec3::from(sphere.center).as_dvec3()) < 0.0) == zone.is_behind();
            sphere.radius > 0.0 && within_limit && (same_side || zone == Zone::Crossing)
        };
        let clearance = -self.signed_distance(zone, region, center).distance;
        rounded
            .into_iter()
            .filter(is_in_zone)
            .filter(|&sphere| accept(sphere))
            .find_map(|sphere| self.confirm(sphere, clearance))
    }

    fn signed_distance(&self, zone: Zone, region: &Aabb64, point: DVec3) -> SignedDistance {
        let triangle = self.triangle;
        let radius = f64::from(self.margins.radius);
        let thickness = f64::from(self.margins.thickness);
        let above = triangle.above(point);
        let up = triangle.normal;
        let between = |low: f64, high: f64| {
            SignedDistance::new(low - above, -up).intersect(SignedDistance::new(above - high, up))
        };
        let in_column = || {
            let [a, b, c] =
                [0, 1, 2].map(|edge| SignedDistance::new(triangle.outside(edge, point), triangle.outward[edge]));
            a.intersect(b).intersect(c)
        };
        let in_shell = || {
            let (away, distance) = triangle.offset_to(point).normalize_and_length();
            SignedDistance::new(distance - radius, away)
                .intersect(SignedDistance::new(distance - above - thickness, away - up))
        };
        let in_region = SignedDistance::to_box(region, point);
        match zone {
            Zone::OverFace => in_region.intersect(in_column()).intersect(between(0.0, radius)),
            Zone::InFrontOfRim => in_region.intersect(in_shell()).intersect(between(0.0, radius)),
            Zone::UnderFace => in_region.intersect(in_column()).intersect(between(-thickness, 0.0)),
            Zone::BehindRim => in_region.intersect(in_shell()).intersect(between(-thickness, 0.0)),
            Zone::Crossing => {
                let side = up * above.signum();
                SignedDistance::new(in_region.distance + above.abs(), in_region.gradient + side).intersect(in_column())
            }
        }
    }

    /// Midway between the smallest radius that hits from `center` and the largest.
    fn radius_at(&self, zone: Zone, region: &Aabb64, center: DVec3) -> f64 {
        let above = self.triangle.above(center);
        let smallest = match zone {
            Zone::UnderFace => 0.0,
            _ => self.triangle.offset_to(center).length(),
        };
        let limit = match zone {
            Zone::Crossing => -SignedDistance::to_box(region, center).distance,
            _ => f64::from(self.margins.radius),
        };
        smallest.midpoint(limit.min(f64::from(self.margins.thickness) + above))
    }

    fn confirm(&self, sphere: Sphere, clearance: f64) -> Option<Witness> {
        let hits = |mode| game::contact(self.prism, self.margins.thickness, sphere, mode).is_some();
        if hits(ContactMode::Still) {
            return Some(Witness { sphere, previous: None, clearance });
        }
        let center = Vec3::from(sphere.center);
        let previous = center + self.prism.normal * (2.0 * sphere.radius);
        hits(ContactMode::Moving(previous)).then_some(Witness { sphere, previous: Some(previous), clearance })
    }
}
