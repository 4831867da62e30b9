//! The other engines, each used the fastest way that gives kcol's answer.
//!
//! A sphere's contacts are the triangles that it touches from the front, which is kcol's moving rule with a zero
//! step. Casts hit fronts only, unless they are two-sided. A peer computes each depth or fraction but, unlike kcol,
//! stores nothing.

#[cfg(feature = "box3d")]
mod box3d;
#[cfg(feature = "embree")]
mod embree;
#[cfg(feature = "jolt")]
mod jolt;
mod original;
mod parry;
#[cfg(feature = "rapier")]
mod rapier;

#[cfg(feature = "box3d")]
pub use box3d::{Box3dBalls, Box3dKarts, Box3dMover, Job, KartShape};
#[cfg(feature = "embree")]
pub use embree::Embree;
use glam::Vec3;
use kcol::{Mesh, Sphere};
use kcol_core::Aabb;
use kcol_scenes::workload::Moves;
use kcol_scenes::workload::calls::WALK_MOVES;
pub use original::{Original, OriginalCall};
pub use parry::Parry;
#[cfg(feature = "rapier")]
pub use rapier::{RapierController, RapierPipeline};

use crate::{Pass, Segment};

/// Mario Kart Wii's unit is about a centimetre.
#[cfg(any(feature = "box3d", feature = "rapier"))]
const METRES_PER_UNIT: f32 = 0.01;

/// Queries of one kind.
#[derive(Clone, Copy)]
pub enum Work<'a> {
    /// Every contact of unrelated spheres. Only KCol reads the steps.
    Scattered(&'a Moves),
    /// Every contact of spheres that come a kart at a time.
    Karts(&'a Moves),
    /// Rays, or lines of sight.
    Rays(Rays<'a>),
    /// Each moving sphere's first hit.
    Sweeps(&'a [Segment]),
    /// The first hit of each one's capsule, from either side.
    CapsuleSweeps(&'a [Segment]),
    /// The triangles that each sphere's upright capsule overlaps, from either side.
    CapsuleOverlaps(&'a [Sphere]),
    /// The nearest point to each sphere's centre. Those within their radius are counted.
    Nearest(&'a [Sphere]),
    /// The moves that end on a floor, in the walk that each of these first moves begins.
    Walks(&'a [Segment]),
}

impl Work<'_> {
    /// The number of spheres, casts or moves.
    pub fn queries(&self) -> usize {
        match self {
            Self::Scattered(moves) | Self::Karts(moves) => moves.count(),
            Self::Rays(Rays { segments, .. }) | Self::Sweeps(segments) | Self::CapsuleSweeps(segments) => {
                segments.len()
            }
            Self::CapsuleOverlaps(spheres) | Self::Nearest(spheres) => spheres.len(),
            Self::Walks(walks) => walks.len() * WALK_MOVES,
        }
    }
}

/// Rays, and what is asked of them.
#[derive(Clone, Copy)]
pub struct Rays<'a> {
    /// The rays.
    pub segments: &'a [Segment],
    /// Whether any hit will do, as for a line of sight. Otherwise the first is wanted.
    pub any_hit: bool,
    /// Whether the backs of triangles are hit too.
    pub two_sided: bool,
    /// Whether one call may take many rays.
    pub batched: bool,
}

impl<'a> Rays<'a> {
    /// The first front that each ray hits, one ray a call.
    pub fn new(segments: &'a [Segment]) -> Self {
        Self { segments, any_hit: false, two_sided: false, batched: false }
    }
}

/// An engine that holds a course.
pub trait Peer {
    /// What tables call it.
    fn name(&self) -> &'static str;

    /// Its way to do `work`, or `None` if it is not measured on that kind.
    fn pass<'a>(&'a self, work: Work<'a>) -> Option<Pass<'a>>;

    /// Any further ways to do `work`, each with its name. All are timed, and the fastest counts.
    fn other_passes<'a>(&'a self, _work: Work<'a>) -> Vec<(&'static str, Pass<'a>)> {
        Vec::new()
    }
}

/// The peers that take plain triangles, as far as the features allow. `scale` is that of the queries.
pub(crate) fn for_triangles(mesh: &Mesh, scale: f32) -> anyhow::Result<Vec<Box<dyn Peer>>> {
    let triangles: Vec<_> = mesh.faces().map(|face| face.corners).collect();
    #[cfg(not(any(feature = "box3d", feature = "rapier")))]
    let _ = scale;
    Ok(vec![
        Box::new(Parry::new(&triangles)),
        #[cfg(feature = "box3d")]
        Box::new(box3d::Box3dMesh::new(mesh, scale)),
        #[cfg(feature = "jolt")]
        Box::new(jolt::Jolt::new(&triangles)?),
        #[cfg(feature = "embree")]
        Box::new(Embree::new(&triangles)?),
        #[cfg(feature = "rapier")]
        Box::new(RapierController::new(mesh, scale)?),
    ])
}

/// A sphere that strictly contains a kart's spheres.
#[inline(always)]
fn bounding_sphere(kart: &[Sphere]) -> Sphere {
    let middle = Aabb::of_points(kart.iter().map(|sphere| Vec3::from(sphere.center))).center();
    let extents = kart.iter().map(|sphere| middle.distance(sphere.center.into()) + sphere.radius);
    Sphere::new(middle, extents.fold(0.0, f32::max) + 1.0)
}
