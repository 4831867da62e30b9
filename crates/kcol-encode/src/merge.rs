//! Lets prisms share nearly equal positions and normals, so that more of them fit 16-bit indices.

use kcol_format::Layout;
use kcol_format::kcl::MAX_VECTORS;
use kcol_math::{Prism, Vec3};
use kcol_octree::MODEL_PRISMS;

use crate::encode::Face;
use crate::pool::{Pool, Table};
use kcol_source::{Error, Result};

/// The tolerances that are tried in turn until the normals fit. A model starts at the second.
const TOLERANCES: [f32; 7] = [0.0, 0.002, 0.02, 0.1, 0.25, 0.5, 1.0];
/// A normal may turn only so far that a point at this distance moves by the tolerance: Mario Kart Wii's sphere radius.
const LEVER: f32 = 250.0;
/// A triangle shorter than this gets a tolerance that is smaller in proportion.
const FULL_SIZE: f64 = 25.0;

/// The tolerances to try, in order.
pub fn tolerances(asked: Option<f32>, is_kcl: bool) -> Vec<f32> {
    asked.map_or_else(|| TOLERANCES[usize::from(!is_kcl)..].to_vec(), |tolerance| vec![tolerance])
}

/// Merges at the first of `tolerances` that lets the normals fit, and returns the faces with that tolerance.
///
/// Positions always fit, since each prism has only one.
pub(crate) fn merge_to_fit(mut faces: Vec<Face>, tolerances: &[f32], layout: &Layout) -> Result<(Vec<Face>, f32)> {
    if layout.version_2 {
        // Its models are small enough for any normals, and share nothing, so distant faces need not meet.
        kcol_threads::for_each(faces.chunks_mut(MODEL_PRISMS), |faces| {
            _ = merge(faces, tolerances[0], layout, usize::MAX)
        });
        return Ok((faces, tolerances[0]));
    }
    let mut last = (0, 0.0);
    for &tolerance in tolerances {
        let mut merged = faces.clone();
        // Only the last try runs to its end regardless, since the error needs its count.
        let most_normals = if tolerances.last() == Some(&tolerance) { usize::MAX } else { MAX_VECTORS };
        if !merge(&mut merged, tolerance, layout, most_normals) {
            continue;
        }
        let count = normal_count(&merged);
        if count <= MAX_VECTORS {
            return Ok((merged, tolerance));
        }
        last = (count, tolerance);
    }
    let (count, tolerance) = last;
    Err(Error::limit(format!(
        "the triangles need {count} normals at a tolerance of {tolerance}, but a {} file holds only {MAX_VECTORS}; \
         simplify the model, raise the tolerance (--tolerance), or choose switch or wiiu, which split it",
        layout.name
    )))
}

fn normal_count(faces: &[Face]) -> usize {
    let mut table = Table::default();
    for Face { prism, .. } in faces {
        for normal in prism.edge_normals.into_iter().chain([prism.normal]) {
            table.intern(normal);
        }
    }
    table.vectors.len()
}

/// No corner ends up farther from its place than `tolerance`, or than rounding had already put it.
///
/// Gives up and returns false once it has met more than `most_normals`.
fn merge(faces: &mut [Face], tolerance: f32, layout: &Layout, most_normals: usize) -> bool {
    if tolerance == 0.0 {
        return true;
    }
    // Long triangles can bear the least change in a normal, so they choose first and the short ones follow them.
    let mut order: Vec<(f64, usize)> = faces.iter().map(Face::longest_edge).zip(0..).collect();
    order.sort_by(|a, b| b.0.total_cmp(&a.0));

    let mut merger = Merger { positions: Pool::new(tolerance), normals: Pool::new(tolerance / LEVER), layout };
    for (longest_edge, index) in order {
        let allowed = faces[index].error().max(f64::from(tolerance) * (longest_edge / FULL_SIZE).min(1.0));
        if allowed.is_finite() {
            faces[index] = merger.merge(faces[index], allowed);
        }
        if merger.normals.table.vectors.len() > most_normals {
            return false;
        }
    }
    true
}

struct Merger<'a> {
    positions: Pool,
    normals: Pool,
    layout: &'a Layout,
}

impl Merger<'_> {
    /// `face` with as much as it can take from the pools while its error stays within `allowed`.
    fn merge(&mut self, mut face: Face, allowed: f64) -> Face {
        let layout = self.layout;
        let is_close = |trial: &Face| trial.error() <= allowed && trial.height_fits(layout);
        let is_known = |trial: &Face| self.positions.table.contains(trial.prism.corner);
        if !is_known(&face) {
            face = (1..3).map(|first| face.starting_at(first, layout)).filter(is_known).find(is_close).unwrap_or(face);
        }

        let mut share = |pool: &mut Pool, field: &dyn Fn(&mut Prism) -> &mut Vec3, may_change: fn(Vec3) -> bool| {
            let own = *field(&mut face.prism);
            pool.merge(own, |other| {
                let mut trial = face;
                *field(&mut trial.prism) = other;
                trial = trial.with_best_height(layout);
                let is_taken = may_change(own) && is_close(&trial);
                if is_taken {
                    face = trial;
                }
                is_taken
            });
        };
        share(&mut self.normals, &|prism| &mut prism.normal, is_off_axis);
        for edge in 0..3 {
            share(&mut self.normals, &move |prism| &mut prism.edge_normals[edge], is_off_axis);
        }
        share(&mut self.positions, &|prism| &mut prism.corner, |_| true);
        face
    }
}

/// A level floor stays exactly level.
fn is_off_axis(normal: Vec3) -> bool {
    normal.cmpeq(Vec3::ZERO).bitmask().count_ones() < 2
}
