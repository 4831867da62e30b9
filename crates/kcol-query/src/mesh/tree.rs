//! The boxes that a mesh's tree is built from.
//!
//! A long, thin, slanting triangle has a box that is nearly all empty. Many side by side, as in a fan or a boardwalk,
//! would make every query there try them all. In such a mesh they go into the tree as slices.

use fearless_simd::Level;
use kcol_bvh::{Bvh, Queue};
use kcol_math::{Aabb, Pairs, Vec3};
use kcol_narrow::{Frame, Record};

/// How many triangles' middles are looked up to see whether boxes pile up.
const SAMPLES: usize = 128;

/// Slices pay once a sample meets more boxes than this on average. Courses have about 5.
const CROWDED: usize = 16;

const MOST_SLICES: f64 = 128.0;

/// Slicing adds at most this many boxes, or as many as there are triangles.
const MOST_ADDED: usize = 1 << 18;

pub(super) fn tree_of(records: &[Record], triangles: &[[Vec3; 3]]) -> Bvh {
    let frame = |prism: u32| Frame::of(&records[prism as usize]);
    let sound = (0..records.len() as u32).filter(|&prism| !records[prism as usize].is_nothing());
    let whole: Vec<_> = sound.map(|prism| (prism, frame(prism).bounds(triangles[prism as usize]))).collect();
    let tree = Bvh::new(&whole);
    let samples = whole.iter().step_by(whole.len() / SAMPLES + 1);
    if !is_crowded(&tree, samples.map(|&(prism, _)| triangles[prism as usize].iter().sum::<Vec3>() / 3.0)) {
        return tree;
    }

    let wishes: Vec<f64> = whole.iter().map(|&(prism, bounds)| cuts_wished(&frame(prism), bounds)).collect();
    let budget = whole.len().max(MOST_ADDED).min(Bvh::MAX_PRISMS - whole.len());
    let granted = (budget as f64 / wishes.iter().sum::<f64>().max(1.0)).min(1.0);
    let mut pieces = Vec::new();
    for (&(prism, bounds), wish) in whole.iter().zip(wishes) {
        match (wish * granted) as usize + 1 {
            1 => pieces.push((prism, bounds)),
            count => pieces.extend((0..count).map(|slice| (prism, frame(prism).slice_bounds(slice, count)))),
        }
    }
    if pieces.len() > whole.len() { Bvh::new(&pieces) } else { tree }
}

fn is_crowded(tree: &Bvh, mut samples: impl ExactSizeIterator<Item = Vec3>) -> bool {
    let (most, mut queue, mut pairs) = (CROWDED * samples.len(), Queue::default(), Pairs::default());
    samples.any(|point| {
        tree.overlaps_one(Level::new(), [point.into(); 2], 0, &mut queue, &mut pairs);
        pairs.len() > most
    })
}

/// How many cuts would bring the area of a triangle's boxes down to a few times its own.
fn cuts_wished(frame: &Frame<f64>, bounds: Aabb) -> f64 {
    let (size, (length, height)) = (bounds.size().as_dvec3(), frame.size());
    let box_area = size.x * (size.y + size.z) + size.y * size.z;
    (box_area / (4.0 * length * height)).min(MOST_SLICES - 1.0).floor()
}
