//! From a source to a mesh: each triangle's packed prism, the BVH and the grid.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering};

use kcol_core::{Aabb, DVec3, Prism, Vec3, threads};
use kcol_format::{Kcl, Layout};
use kcol_narrow::{DefaultRules, LocalTriangle, PackedPrism, PrismStore};

use super::Mesh;
use super::bvh::build_bvh;
use super::grid::GridPlan;
use crate::{Mask, Source, Surfaces};
use kcol_source::{Content, Labels};

/// Fewer triangles than this are not worth handing to another thread.
const MIN_TRIANGLES_PER_TASK: usize = 8192;

/// With this many, the grid and the BVH are built side by side.
const MIN_TRIANGLES_FOR_TWO_THREADS: usize = 1024;

/// The least error that a KCL's normals are taken to have. Nintendo's own are rounded to five decimals.
const NORMAL_ERROR: f64 = 2e-5;

/// The least error that its positions are taken to have, since converters merge those that are very close.
const POSITION_ERROR: f64 = 0.005;

/// The most error, for a file whose normals are not meant to be unit at all.
const WORST_NORMAL_ERROR: f64 = 1e-2;

type Prepared = (PackedPrism, [Vec3; 3]);

const DEGENERATE: Prepared = (PackedPrism::DEGENERATE, [Vec3::ZERO; 3]);

pub(super) fn prepare(source: &Source, thickness: f32, surfaces: Surfaces) -> Mesh {
    static MESHES: AtomicU64 = AtomicU64::new(1);

    let mut packed = vec![PackedPrism::DEGENERATE; source.prism_count()];
    let mut triangles = vec![[Vec3::ZERO; 3]; source.prism_count()];
    let attributes: Vec<u16> = match Content::of(source) {
        Content::Kcl(kcl) => {
            let precision = Precision::of(kcl);
            for ((prism, slot), triangle) in kcl.prisms().zip(&mut packed).zip(&mut triangles) {
                (*slot, *triangle) = from_prism(&prism, precision).unwrap_or(DEGENERATE);
            }
            kcl.models.iter().flat_map(|model| &model.prisms).map(|prism| prism.attribute).collect()
        }
        Content::Triangles { corners, attributes } => {
            let len = threads::task_len(corners.len(), MIN_TRIANGLES_PER_TASK);
            let tasks = corners.chunks(len).zip(packed.chunks_mut(len)).zip(triangles.chunks_mut(len));
            threads::for_each(tasks, |((corners, packed), triangles)| {
                for ((&corners, slot), triangle) in corners.iter().zip(packed).zip(triangles) {
                    (*slot, *triangle) = from_triangle(corners).unwrap_or(DEGENERATE);
                }
            });
            attributes.clone()
        }
    };
    let extrude = |prism: u32, bounds| LocalTriangle::of(&packed[prism as usize]).extrude(bounds, thickness);
    let build_bvhs = || {
        let bvh = build_bvh(&packed, &triangles);
        ((thickness > 0.0).then(|| bvh.refitted(extrude)), bvh)
    };
    let plan = GridPlan::new(source, &packed);
    let build_grid = || plan?.build(&packed, &triangles, thickness);
    let (grid, (thick_bvh, bvh)) = match plan {
        // Needles that the BVH did not have to slice have tight boxes, which cull better than cells.
        Some(GridPlan { is_mostly_needles: true, .. }) => {
            let bvhs = build_bvhs();
            (bvhs.1.has_split_prisms().then(build_grid).flatten(), bvhs)
        }
        Some(_) if packed.len() >= MIN_TRIANGLES_FOR_TWO_THREADS => threads::join(build_grid, build_bvhs),
        _ => (build_grid(), build_bvhs()),
    };
    let valid = packed.iter().zip(&triangles).filter(|(slot, _)| !slot.is_degenerate());
    let max_slack = valid.clone().map(|(slot, _)| slot.slack()).fold(0.0, f32::max);
    let bounds = Aabb::of_points(valid.flat_map(|(_, &corners)| corners));
    let types = attributes.iter().fold(Mask::NONE, |types, &attribute| types | Mask::of(attribute));
    let store = PrismStore::new(DefaultRules { thickness }, surfaces.one_way(), packed, attributes);
    let identity = MESHES.fetch_add(1, Ordering::Relaxed);
    let (two_sided, labels, shells) = (Vec::new(), Labels::of(source).clone(), OnceLock::new());
    Mesh {
        store,
        bvh,
        thick_bvh,
        grid,
        triangles,
        bounds,
        max_slack,
        surfaces,
        types,
        two_sided,
        labels,
        shells,
        node_types: OnceLock::new(),
        identity,
    }
}

fn from_triangle(corners: [Vec3; 3]) -> Option<Prepared> {
    let corners_f64 @ [a, b, c] = corners.map(|corner| corner.as_dvec3());
    // Adding zero turns -0 into 0.
    let normal = (b - a).cross(c - a).try_normalize()?.as_vec3() + 0.0;
    Some((LocalTriangle::encode(corners_f64, normal, |_| 0.0)?, corners))
}

fn from_prism(prism: &Prism, precision: Precision) -> Option<Prepared> {
    let corners = prism.triangle()?;
    let slot = LocalTriangle::encode(corners, prism.normal, |length| precision.gap(corners[0], length))?;
    Some((slot, corners.map(|corner| corner.as_vec3())))
}

/// How far a KCL's stored numbers can be from those of the model that it was made from.
#[derive(Clone, Copy)]
struct Precision {
    normal: f64,
    position: f64,
}

impl Precision {
    fn of(kcl: &Kcl) -> Self {
        let layout = Layout::of(kcl.dialect);
        // Rounding shows in how far normals are from unit. The 90th percentile ignores a few that are simply wrong.
        let normals = kcl.models.iter().flat_map(|model| &model.normals);
        let mut errors: Vec<f32> = normals.map(|normal| (normal.length_squared() - 1.0).abs() / 2.0).collect();
        let quantile = errors.len() * 9 / 10;
        let measured = if errors.is_empty() { 0.0 } else { *errors.select_nth_unstable_by(quantile, f32::total_cmp).1 };
        let normal = f64::from((3.0 * measured).max(1.5 * layout.normal.step()));
        Self {
            normal: normal.clamp(NORMAL_ERROR, WORST_NORMAL_ERROR),
            position: POSITION_ERROR + f64::from(2.0 * layout.position.step() + layout.height.step()),
        }
    }

    /// How far the rebuilt edges of a triangle of this length, with its first corner here, can be from a neighbour's.
    fn gap(self, corner: DVec3, length: f64) -> f64 {
        self.normal * length + self.position + f64::from(f32::EPSILON) * corner.abs().max_element()
    }
}
