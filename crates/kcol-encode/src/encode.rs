//! Turns a source's triangles or prisms into the prisms that a dialect will store.

use kcol_core::triangle::longest_edge;
use kcol_core::{DVec3, Prism, Surfaces, Vec3, threads};
use kcol_format::{Dialect, Layout};
use kcol_source::{Content, Source};

use crate::Recipe;

/// Fewer triangles than this are not worth waking another thread for.
const MIN_TRIANGLES_PER_TASK: usize = 1024;

/// A prism, and the triangle that it approximates.
#[derive(Clone, Copy)]
pub(crate) struct FittedPrism {
    pub prism: Prism,
    /// Where its corners A, B and C should be.
    pub corners: [DVec3; 3],
    /// Whether it is a wall that the build has lowered.
    is_lowered: bool,
}

impl FittedPrism {
    /// How far the worst rebuilt corner is from where it should be. It is infinite if the prism is degenerate or inside
    /// out.
    pub fn error(&self) -> f64 {
        let is_front_facing = |[a, b, c]: &[DVec3; 3]| (b - a).cross(c - a).dot(self.prism.normal.as_dvec3()) > 0.0;
        let Some(rebuilt) = self.prism.triangle().filter(is_front_facing) else { return f64::INFINITY };
        (0..3).map(|corner| rebuilt[corner].distance_squared(self.corners[corner])).fold(0.0, f64::max).sqrt()
    }

    /// Sets the height that brings B and C closest to where they should be, by least squares.
    ///
    /// Both move in proportion to the height, so it can cancel most of the error that rounded normals cause in a
    /// needle.
    #[must_use]
    pub fn with_best_height(mut self, layout: &Layout) -> Self {
        let [_, to_b, to_c] = Prism { corner: Vec3::ZERO, height: 1.0, ..self.prism }.corners();
        let [_, b, c] = self.corners.map(|corner| corner - self.prism.corner.as_dvec3());
        let height = ((to_b.dot(b) + to_c.dot(c)) / (to_b.length_squared() + to_c.length_squared())) as f32;
        self.prism.height = layout.height.round(height).unwrap_or(height);
        self
    }

    /// The same triangle, with corner `first` as A.
    #[must_use]
    pub fn starting_at(mut self, first: usize, layout: &Layout) -> Self {
        self.corners.rotate_left(first);
        self.prism.edge_normals.rotate_left(first);
        let corner = self.corners[0].as_vec3();
        self.prism.corner = layout.position.round_vector(corner).unwrap_or(corner);
        self.with_best_height(layout)
    }

    pub fn height_fits(&self, layout: &Layout) -> bool {
        self.prism.height < layout.height.limit()
    }

    /// Rounds it to what `layout` can store, with whichever corner as A gives the most accurate triangle.
    /// Returns `None` if no choice gives a triangle.
    ///
    /// A value that does not fit is left for the writer to refuse.
    fn quantize(self, layout: &Layout) -> Option<Self> {
        let round = |normal| layout.normal.round_vector(normal).map_or(normal, |rounded| rounded + 0.0);
        let rounded =
            Prism { normal: round(self.prism.normal), edge_normals: self.prism.edge_normals.map(round), ..self.prism };
        let candidates = (0..3)
            .map(|first| Self { prism: rounded, ..self }.starting_at(first, layout))
            .map(|candidate| (candidate, candidate.error()))
            .filter(|&(_, error)| error < longest_edge(self.corners));
        // A height that fits the format matters more than a smaller error.
        let best = candidates.min_by(|(a, error_a), (b, error_b)| {
            b.height_fits(layout).cmp(&a.height_fits(layout)).then(error_a.total_cmp(error_b))
        });
        best.map(|(candidate, _)| candidate)
    }
}

/// The prisms to store, in order.
#[derive(Default)]
pub(crate) struct Encoded {
    pub fitted_prisms: Vec<FittedPrism>,
    /// Each prism's index in the source.
    pub numbers: Vec<u32>,
    /// The source indices of those that have no area, or are too thin for the dialect.
    pub degenerate: Vec<u32>,
    /// The source indices of the walls that were lowered.
    pub lowered: Vec<u32>,
}

/// A model loses its degenerate triangles. A KCL keeps them, so that its prisms keep their indices.
///
/// The triangles that are `left_out`, in ascending order, are in none of the result's lists.
pub(crate) fn encode(source: &Source, recipe: &Recipe, dialect: Dialect, left_out: &[u32]) -> Encoded {
    let layout = Layout::of(dialect);
    let surfaces = if source.has_wii_types() { Surfaces::MARIO_KART_WII } else { Surfaces::default() };
    let placement = Placement { recipe, surfaces };
    let fitted_prisms: Vec<Option<FittedPrism>> = match Content::of(source) {
        Content::Triangles { corners, attributes } => {
            let triangles = corners.iter().zip(attributes);
            threads::map(triangles, MIN_TRIANGLES_PER_TASK, |(&corners, &attribute)| {
                placement.triangle(corners, attribute)?.quantize(&layout)
            })
        }
        Content::Kcl(kcl) => {
            let is_exact = !layout.is_fixed() || (kcl.dialect == dialect && !recipe.moves_geometry());
            let convert = |prism: Prism| {
                let fitted = placement.prism(prism);
                if is_exact {
                    return fitted;
                }
                let blank = FittedPrism { prism: Prism { attribute: prism.attribute, ..Prism::default() }, ..fitted };
                fitted.prism.triangle().and_then(|_| fitted.quantize(&layout)).unwrap_or(blank)
            };
            kcl.prisms().map(convert).map(Some).collect()
        }
    };
    let mut encoded = Encoded::default();
    for (number, fitted) in (0..).zip(fitted_prisms).filter(|(number, _)| left_out.binary_search(number).is_err()) {
        if fitted.is_none_or(|fitted| fitted.prism.triangle().is_none()) {
            encoded.degenerate.push(number);
        }
        if let Some(fitted) = fitted {
            encoded.lowered.extend(fitted.is_lowered.then_some(number));
            encoded.numbers.push(number);
            encoded.fitted_prisms.push(fitted);
        }
    }
    encoded
}

/// Applies the scale, the up axis and the lowering of walls. With the default recipe it changes no bit.
struct Placement<'a> {
    recipe: &'a Recipe,
    surfaces: Surfaces,
}

impl Placement<'_> {
    fn triangle(&self, corners: [Vec3; 3], attribute: u16) -> Option<FittedPrism> {
        let corners = corners.map(|corner| self.point(corner));
        let prism = Prism::from_triangle(corners, attribute)?;
        let lowering = self.lowering_of(&prism).as_dvec3();
        let corners = corners.map(|corner| corner.as_dvec3() - lowering);
        Some(FittedPrism { prism, corners, is_lowered: lowering != DVec3::ZERO })
    }

    fn prism(&self, mut prism: Prism) -> FittedPrism {
        if self.recipe.moves_geometry() {
            prism.normal = self.upright(prism.normal);
            prism.edge_normals = prism.edge_normals.map(|normal| self.upright(normal));
            prism.corner = self.point(prism.corner) - self.lowering_of(&prism);
            prism.height *= self.recipe.scale;
        }
        FittedPrism { prism, corners: prism.corners(), is_lowered: self.lowering_of(&prism) != Vec3::ZERO }
    }

    fn upright(&self, vector: Vec3) -> Vec3 {
        self.recipe.up.to_y(vector.into()).into()
    }

    fn point(&self, point: Vec3) -> Vec3 {
        self.upright(point) * self.recipe.scale
    }

    fn lowering_of(&self, prism: &Prism) -> Vec3 {
        // A flat face has no top edge to hide, and sinking it would open a step beside the road.
        let is_steep = prism.normal.y.abs() < std::f32::consts::FRAC_1_SQRT_2;
        let is_lowered = is_steep && self.surfaces.is_wall(prism.attribute, prism.normal);
        Vec3::new(0.0, if is_lowered { self.recipe.lower_walls } else { 0.0 }, 0.0)
    }
}
