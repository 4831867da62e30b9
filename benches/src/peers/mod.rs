//! The other engines, each used the fastest way that gives kcol's answer.
//!
//! A sphere's contacts are the triangles that it touches from the front, which is kcol's moving rule with a zero
//! step. Casts hit fronts only. A peer computes each depth or fraction but, unlike kcol, stores nothing.

#[cfg(feature = "embree")]
mod embree;
#[cfg(feature = "jolt")]
mod jolt;
mod original;
mod parry;

use std::hint::black_box;

use kcol::{Mesh, Sphere};
pub use original::Original;
pub use parry::Parry;

use crate::{Pass, Segment};

/// Queries of one kind.
#[derive(Clone, Copy)]
pub enum Work<'a> {
    /// Every contact of unrelated spheres.
    Scattered(&'a [Sphere]),
    /// Every contact of spheres that come a kart at a time.
    Karts(&'a [Sphere]),
    /// Each ray's first hit.
    Rays(&'a [Segment]),
    /// Whether each ray hits anything.
    SightLines(&'a [Segment]),
    /// Each moving sphere's first hit.
    Sweeps(&'a [Segment]),
}

/// An engine that holds a course.
pub trait Peer {
    /// What tables call it.
    fn name(&self) -> &'static str;

    /// Its way to do `work`, or `None` if it is not measured on that kind.
    fn pass<'a>(&'a self, work: Work<'a>) -> Option<Pass<'a>>;
}

/// The peers that take plain triangles, as far as the features allow.
pub(crate) fn for_triangles(mesh: &Mesh) -> anyhow::Result<Vec<Box<dyn Peer>>> {
    let triangles: Vec<_> = mesh.faces().map(|face| face.corners).collect();
    Ok(vec![
        Box::new(Parry::new(&triangles)),
        #[cfg(feature = "jolt")]
        Box::new(jolt::Jolt::new(&triangles)?),
        #[cfg(feature = "embree")]
        Box::new(embree::Embree::new(&triangles)?),
    ])
}

/// A pass that counts the segments that hit, and keeps the compiler from dropping what is known of each hit.
pub(crate) fn each_cast<'a, T>(segments: &'a [Segment], cast: impl Fn(&Segment) -> Option<T> + 'a) -> Pass<'a> {
    Box::new(move || segments.iter().filter_map(&cast).map(black_box).count())
}
