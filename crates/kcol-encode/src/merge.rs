//! Lets prisms share nearly equal positions and normals, so that more of them fit 16-bit indices.

use crate::octree::MODEL_PRISMS;
use kcol_core::triangle::longest_edge;
use kcol_core::weld::{VectorTable, Welder};
use kcol_core::{Error, Prism, Result, Vec3, threads};
use kcol_format::Layout;
use kcol_format::kcl::MAX_VECTORS;

use crate::encode::FittedPrism;

/// The tolerances that are tried in turn until the normals fit. A model starts at the second.
const TOLERANCES: [f32; 7] = [0.0, 0.002, 0.02, 0.1, 0.25, 0.5, 1.0];
/// A normal may turn only so far that a point at this distance moves by the tolerance.
/// The value is Mario Kart Wii's sphere radius.
const LEVER_ARM: f32 = 250.0;
/// A triangle whose longest edge is shorter than this gets a tolerance that is smaller in proportion.
const FULL_TOLERANCE_EDGE: f64 = 25.0;

/// The tolerances to try, in order.
pub fn tolerances(requested: Option<f32>, is_kcl: bool) -> Vec<f32> {
    requested.map_or_else(|| TOLERANCES[usize::from(!is_kcl)..].to_vec(), |tolerance| vec![tolerance])
}

/// Merges at the first of `tolerances` that lets the normals fit, and returns the prisms and that tolerance.
///
/// Positions always fit, since each prism has only one.
pub(crate) fn merge_to_fit(
    mut fitted_prisms: Vec<FittedPrism>,
    tolerances: &[f32],
    layout: &Layout,
) -> Result<(Vec<FittedPrism>, f32)> {
    if layout.version_2 {
        // A version 2 model always has enough indices for its normals, and models share no vectors.
        // So the first tolerance will do, and chunks can be merged independently.
        threads::for_each(fitted_prisms.chunks_mut(MODEL_PRISMS), |fitted_prisms| {
            _ = merge(fitted_prisms, tolerances[0], layout, usize::MAX)
        });
        return Ok((fitted_prisms, tolerances[0]));
    }
    let mut count = 0;
    for &tolerance in tolerances {
        let mut merged = fitted_prisms.clone();
        // An attempt stops as soon as it has too many normals. The last does not, since the error gives their count.
        let max_normals = if tolerances.last() == Some(&tolerance) { usize::MAX } else { MAX_VECTORS };
        if !merge(&mut merged, tolerance, layout, max_normals) {
            continue;
        }
        count = normal_count(&merged);
        if count <= MAX_VECTORS {
            return Ok((merged, tolerance));
        }
    }
    let tolerance = tolerances[tolerances.len() - 1];
    Err(Error::limit(format!(
        "the triangles need {count} normals at a tolerance of {tolerance}, but a {} file holds only {MAX_VECTORS}; \
         simplify the model, raise the tolerance (--tolerance), or choose odyssey, deluxe or wiiu, which split it",
        layout.name
    )))
}

fn normal_count(fitted_prisms: &[FittedPrism]) -> usize {
    let mut table = VectorTable::default();
    for FittedPrism { prism, .. } in fitted_prisms {
        for normal in prism.edge_normals.into_iter().chain([prism.normal]) {
            table.intern(normal);
        }
    }
    table.vectors.len()
}

/// Merges in place. No corner ends up with an error above `tolerance`, unless rounding had already given it one.
///
/// Gives up and returns false once there are more than `max_normals` distinct normals.
fn merge(fitted_prisms: &mut [FittedPrism], tolerance: f32, layout: &Layout, max_normals: usize) -> bool {
    if tolerance == 0.0 {
        return true;
    }
    // A change of normal moves the corners of a long triangle most. So long ones go first and keep their normals,
    // and short ones are welded to those.
    let mut order: Vec<(f64, usize)> =
        fitted_prisms.iter().map(|fitted| longest_edge(fitted.corners)).zip(0..).collect();
    order.sort_by(|a, b| b.0.total_cmp(&a.0));

    let mut merger = Merger { positions: Welder::new(tolerance), normals: Welder::new(tolerance / LEVER_ARM), layout };
    for (longest_edge, index) in order {
        let allowed =
            fitted_prisms[index].error().max(f64::from(tolerance) * (longest_edge / FULL_TOLERANCE_EDGE).min(1.0));
        if allowed.is_finite() {
            fitted_prisms[index] = merger.merge(fitted_prisms[index], allowed);
        }
        if merger.normals.table.vectors.len() > max_normals {
            return false;
        }
    }
    true
}

struct Merger<'a> {
    positions: Welder,
    normals: Welder,
    layout: &'a Layout,
}

impl Merger<'_> {
    /// Welds as many of the prism's vectors as it can while the prism's error stays within `allowed`.
    fn merge(&mut self, mut fitted: FittedPrism, allowed: f64) -> FittedPrism {
        let layout = self.layout;
        let is_close = |trial: &FittedPrism| trial.error() <= allowed && trial.height_fits(layout);
        let is_known = |trial: &FittedPrism| self.positions.table.contains(trial.prism.corner);
        if !is_known(&fitted) {
            fitted =
                (1..3).map(|first| fitted.starting_at(first, layout)).filter(is_known).find(is_close).unwrap_or(fitted);
        }

        let mut weld = |welder: &mut Welder, field: &dyn Fn(&mut Prism) -> &mut Vec3, may_change: fn(Vec3) -> bool| {
            let own = *field(&mut fitted.prism);
            welder.weld(own, |other| {
                let mut trial = fitted;
                *field(&mut trial.prism) = other;
                trial = trial.with_best_height(layout);
                let is_taken = may_change(own) && is_close(&trial);
                if is_taken {
                    fitted = trial;
                }
                is_taken
            });
        };
        weld(&mut self.normals, &|prism| &mut prism.normal, is_off_axis);
        for edge in 0..3 {
            weld(&mut self.normals, &move |prism| &mut prism.edge_normals[edge], is_off_axis);
        }
        weld(&mut self.positions, &|prism| &mut prism.corner, |_| true);
        fitted
    }
}

/// A normal along an axis is never changed, so that a level floor stays exactly level.
fn is_off_axis(normal: Vec3) -> bool {
    normal.cmpeq(Vec3::ZERO).bitmask().count_ones() < 2
}
