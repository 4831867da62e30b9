//! Triangles that reach absurdly far from the rest, as a prism does whose edges are all but parallel.

use kcol_core::{DVec3, Error, ErrorKind, Vec3, median};
use kcol_source::{Content, Source, kcl_of};

use crate::list_of;

/// A stray reaches this many times as far from the middle of the course as the median triangle does.
const MIN_RATIO: f64 = 256.0;
/// It also reaches this far, so that a wide floor under a small and detailed course is none.
const MIN_REACH: f64 = (1 << 22) as f64;

/// The stray triangles of `source`, whose coordinates are to be multiplied by `scale`, in ascending order.
pub(crate) fn find(source: &Source, scale: f32) -> Vec<u32> {
    let finite = |corners: &[Vec3; 3]| {
        corners.iter().all(|corner| corner.is_finite()).then(|| corners.map(|corner| corner.as_dvec3()))
    };
    let triangles = || -> Box<dyn Iterator<Item = Option<[DVec3; 3]>>> {
        match Content::of(source) {
            Content::Kcl(kcl) => Box::new(kcl.prisms().map(|prism| prism.triangle())),
            Content::Triangles { corners, .. } => Box::new(corners.iter().map(finite)),
        }
    };
    let reach_from = |center: DVec3, [a, b, c]: [DVec3; 3]| {
        (a - center).abs().max((b - center).abs()).max((c - center).abs()).max_element()
    };
    let min_reach = MIN_REACH / f64::from(scale);
    if triangles().flatten().all(|corners| reach_from(DVec3::ZERO, corners) < min_reach / 2.0) {
        return Vec::new();
    }
    let middle = DVec3::from([0, 1, 2].map(|axis| median(triangles().flatten().map(|[first, ..]| first[axis]))));
    let reach = |corners| reach_from(middle, corners);
    let limit = min_reach.max(MIN_RATIO * median(triangles().flatten().map(reach)));
    let strays = (0..).zip(triangles()).filter(|(_, corners)| corners.is_some_and(|corners| reach(corners) > limit));
    strays.map(|(index, _)| index).collect()
}

/// A sentence that names `strays` and their cure, if there are any.
pub(crate) fn describe(source: &Source, strays: &[u32]) -> Option<String> {
    let noun = if kcl_of(source).is_some() { "stray prism" } else { "stray triangle" };
    (!strays.is_empty()).then(|| {
        format!(
            "the octree must stretch millions of units to cover {}; remove strays from the model, or drop them \
             (--drop-slivers)",
            list_of(noun, strays)
        )
    })
}

/// The `error` of a build, unless it is one of size and `source` has strays, which are then the likely cause.
pub(crate) fn blame(error: Error, source: &Source, scale: f32) -> Error {
    match describe(source, &find(source, scale)) {
        Some(cause) if error.kind() == ErrorKind::Limit => {
            Error::limit(format!("the course is too large, since {cause}")).in_file(source.path())
        }
        _ => error,
    }
}
