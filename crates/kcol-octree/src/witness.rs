//! Spheres that prove a prism can be hit from within a box.

use kcol_math::{DVec3, Prism, Sphere, Vec3};
use kcol_narrow::{ContactMode, game};

use crate::convex::{Excess, deep_point};
use crate::reach::Margins;
use crate::region::Region;
use crate::triangle::Triangle;

/// A convex part of the space from which the still rule, or the moving rule from in front, hits a prism.
///
/// At radius r both need `r - above < thickness`. Over the face they also need `above < r`, and elsewhere that the
/// triangle is within r. Each zone is what is left of that once r may be anything up to the header's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Zone {
    OverFace,
    InFrontOfRim,
    UnderFace,
    BehindRim,
    /// For lists with no margin: over the face, with the whole sphere inside the box.
    Crossing,
}

impl Zone {
    /// The zones that a model must list, the plainest to a reader first.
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
pub(crate) struct Witness {
    pub sphere: Sphere,
    /// Where it came from, if it takes the moving rule.
    pub previous: Option<Vec3>,
    /// How far its centre can move and still be a witness's.
    pub clearance: f64,
}

/// One prism, and all that it takes to look for witnesses.
pub(crate) struct Search<'a> {
    pub prism: &'a Prism,
    pub triangle: &'a Triangle,
    pub margins: Margins,
}

impl Search<'_> {
    /// A witness in `zone` and `region` that passes `accept`, at round numbers if those will do.
    pub fn witness(&self, zone: Zone, region: &Region, accept: impl Fn(Sphere) -> bool) -> Option<Witness> {
        let center = deep_point(region, |point| self.excess(zone, region, point))?;
        let rounded = [1.0, 1e2, 1e4, 1e8].map(|scale| {
            let round = |value: f64| (value * scale).round() / scale + 0.0;
            let center = center.map(round).as_vec3();
            Sphere::new(center, round(self.radius_at(zone, region, center.as_dvec3())) as f32)
        });
        let is_fair = |sphere: &Sphere| {
            let within_limit = zone == Zone::Crossing || sphere.radius <= self.margins.radius;
            let same_side = (self.triangle.above(Vec3::from(sphere.center).as_dvec3()) < 0.0) == zone.is_behind();
            sphere.radius > 0.0 && within_limit && (same_side || zone == Zone::Crossing)
        };
        let clearance = -self.excess(zone, region, center).amount;
        rounded
            .into_iter()
            .filter(is_fair)
            .filter(|&sphere| accept(sphere))
            .find_map(|sphere| self.confirm(sphere, clearance))
    }

    fn excess(&self, zone: Zone, region: &Region, point: DVec3) -> Excess {
        let triangle = self.triangle;
        let (radius, thickness) = (f64::from(self.margins.radius), f64::from(self.margins.thickness));
        let (above, up) = (triangle.above(point), triangle.normal);
        let between = |low: f64, high: f64| Excess::new(low - above, -up).and(Excess::new(above - high, up));
        let in_column = || {
            let [a, b, c] = [0, 1, 2].map(|edge| Excess::new(triangle.outside(edge, point), triangle.outward[edge]));
            a.and(b).and(c)
        };
        let in_shell = || {
            let (away, distance) = triangle.offset_to(point).normalize_and_length();
            Excess::new(distance - radius, away).and(Excess::new(distance - above - thickness, away - up))
        };
        let in_region = Excess::outside(region, point);
        match zone {
            Zone::OverFace => in_region.and(in_column()).and(between(0.0, radius)),
            Zone::InFrontOfRim => in_region.and(in_shell()).and(between(0.0, radius)),
            Zone::UnderFace => in_region.and(in_column()).and(between(-thickness, 0.0)),
            Zone::BehindRim => in_region.and(in_shell()).and(between(-thickness, 0.0)),
            Zone::Crossing => {
                let side = up * above.signum();
                Excess::new(in_region.amount + above.abs(), in_region.gradient + side).and(in_column())
            }
        }
    }

    /// Midway between the smallest radius that hits from `center` and the largest.
    fn radius_at(&self, zone: Zone, region: &Region, center: DVec3) -> f64 {
        let above = self.triangle.above(center);
        let smallest = match zone {
            Zone::UnderFace => 0.0,
            _ => self.triangle.offset_to(center).length(),
        };
        let limit = match zone {
            Zone::Crossing => -Excess::outside(region, center).amount,
            _ => f64::from(self.margins.radius),
        };
        smallest.midpoint(limit.min(f64::from(self.margins.thickness) + above))
    }

    fn confirm(&self, sphere: Sphere, clearance: f64) -> Option<Witness> {
        let hits = |rule| game::contact(self.prism, self.margins.thickness, sphere, rule).is_some();
        if hits(ContactMode::Still) {
            return Some(Witness { sphere, previous: None, clearance });
        }
        let center = Vec3::from(sphere.center);
        let previous = center + self.prism.normal * (2.0 * sphere.radius);
        hits(ContactMode::Moving(previous)).then_some(Witness { sphere, previous: Some(previous), clearance })
    }
}
