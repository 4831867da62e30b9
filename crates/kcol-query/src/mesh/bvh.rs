//! The boxes that a mesh's BVH is built from.
//!
//! A long, thin, slanting triangle has a box that is nearly all empty. Many side by side, as in a triangle fan or a
//! boardwalk, would make every query there try them all. In such a mesh they go into the BVH as slices.

use fearless_simd::Level;
use kcol_bvh::{Bvh, Pairs, TraversalScratch};
use kcol_core::{Aabb, AabbA, Vec3};
use kcol_narrow::{LocalTriangle, PackedPrism};

/// How many triangles' centroids are looked up to see whether boxes pile up.
const SAMPLES: usize = 128;

/// Slices pay once a sample meets more boxes than this on average. Courses have about 5.
const MAX_BOXES_PER_SAMPLE: usize = 16;

const MAX_SLICES: f64 = 128.0;

/// Slicing adds at most this many boxes, or as many as there are triangles if that is more.
const MAX_ADDED: usize = 1 << 18;

pub(super) fn build_bvh(packed: &[PackedPrism], triangles: &[[Vec3; 3]]) -> Bvh {
    let local = |prism: u32| LocalTriangle::of(&packed[prism as usize]);
    let valid = (0..packed.len() as u32).filter(|&prism| !packed[prism as usize].is_degenerate());
    let whole: Vec<_> = valid.map(|prism| (prism, local(prism).bounds(triangles[prism as usize]))).collect();
    let bvh = Bvh::new(&whole);
    let samples = whole.iter().step_by(whole.len() / SAMPLES + 1);
    if !is_crowded(&bvh, samples.map(|&(prism, _)| triangles[prism as usize].iter().sum::<Vec3>() / 3.0)) {
        return bvh;
    }

    let wanted: Vec<f64> = whole.iter().map(|&(prism, bounds)| cuts_wanted(&local(prism), bounds)).collect();
    let budget = whole.len().max(MAX_ADDED).min(Bvh::MAX_PRISMS - whole.len());
    let granted = (budget as f64 / wanted.iter().sum::<f64>().max(1.0)).min(1.0);
    let mut pieces = Vec::new();
    for (&(prism, bounds), cuts) in whole.iter().zip(wanted) {
        match (cuts * granted) as usize + 1 {
            1 => pieces.push((prism, bounds)),
            count => pieces.extend((0..count).map(|slice| (prism, local(prism).slice_bounds(slice, count)))),
        }
    }
    if pieces.len() > whole.len() { Bvh::new(&pieces) } else { bvh }
}

fn is_crowded(bvh: &Bvh, mut samples: impl ExactSizeIterator<Item = Vec3>) -> bool {
    let limit = MAX_BOXES_PER_SAMPLE * samples.len();
    let mut scratch = TraversalScratch::default();
    let mut pairs = Pairs::default();
    samples.any(|point| {
        bvh.overlaps_one(Level::new(), AabbA::around(point.into(), 0.0), 0, &mut scratch, &mut pairs);
        pairs.len() > limit
    })
}

/// How many cuts would bring the area of a triangle's boxes down to a few times its own.
fn cuts_wanted(local: &LocalTriangle<f64>, bounds: Aabb) -> f64 {
    let (length, height) = local.size();
    let box_area = AabbA::from(bounds).half_area();
    (box_area / (4.0 * length * height)).min(MAX_SLICES - 1.0).floor()
}
