//! A rigid set of spheres, prepared once for all its moves.

use kcol_core::{Sphere, Vec3};

use crate::sphere_list::SphereList;

/// One or more spheres around an origin.
#[derive(Debug)]
pub struct Compound {
    /// The spheres.
    pub(crate) spheres: SphereList,
    /// The radius of the smallest sphere around the origin that holds them all.
    pub bounding_radius: f32,
    /// The greatest radius.
    pub largest_radius: f32,
    /// The least radius.
    pub smallest_radius: f32,
    /// The greatest distance from the origin to a centre.
    pub arm: f32,
    /// The most radii of its own that a sphere moves when the whole turns by a radian.
    pub leverage: f32,
    /// Whether it is one sphere at the origin, which no rotation changes.
    pub is_ball: bool,
}

impl Compound {
    /// Prepares spheres that are finite and have radii above 0.
    pub fn new(spheres: &[Sphere]) -> Self {
        let greatest = |measure: fn(&Sphere) -> f32| spheres.iter().map(measure).fold(0.0, f32::max);
        Self {
            spheres: SphereList::new(spheres),
            bounding_radius: greatest(|sphere| Vec3::from(sphere.center).length() + sphere.radius),
            largest_radius: greatest(|sphere| sphere.radius),
            smallest_radius: spheres.iter().map(|sphere| sphere.radius).fold(f32::MAX, f32::min),
            arm: greatest(|sphere| Vec3::from(sphere.center).length()),
            leverage: greatest(|sphere| Vec3::from(sphere.center).length() / sphere.radius),
            is_ball: matches!(spheres, [only] if only.center == [0.0; 3]),
        }
    }
}
