//! Turns a source's triangles or prisms into the prisms that a dialect will store.

use kcol_format::Layout;
use kcol_math::{DVec3, Prism, Vec3};

use crate::BuildOptions;
use kcol_source::Content;
use kcol_source::{Source, Surfaces};

/// A prism, and the triangle that it stands for.
#[derive(Clone, Copy)]
pub(crate) struct Face {
    pub prism: Prism,
    /// Where its corners A, B and C should be.
    pub corners: [DVec3; 3],
}

impl Face {
    /// How far the worst rebuilt corner is from its place. It is infinite if the prism is degenerate or inside out.
    pub fn error(&self) -> f64 {
        let faces_forward = |[a, b, c]: &[DVec3; 3]| (b - a).cross(c - a).dot(self.prism.normal.as_dvec3()) > 0.0;
        let Some(rebuilt) = self.prism.triangle().filter(faces_forward) else { return f64::INFINITY };
        (0..3).map(|corner| rebuilt[corner].distance_squared(self.corners[corner])).fold(0.0, f64::max).sqrt()
    }

    pub fn longest_edge(&self) -> f64 {
        let [a, b, c] = self.corners;
        a.distance_squared(b).max(b.distance_squared(c)).max(c.distance_squared(a)).sqrt()
    }

    /// With the height that brings B and C closest to their places.
    ///
    /// Both move in proportion to the height, so it can take up most of the error that rounded normals put in a needle.
    #[must_use]
    pub fn with_best_height(mut self, layout: &Layout) -> Self {
        let [_, to_b, to_c] = Prism { corner: Vec3::ZERO, height: 1.0, ..self.prism }.corners();
        let [_, b, c] = self.corners.map(|corner| corner - self.prism.corner.as_dvec3());
        let height = ((to_b.dot(b) + to_c.dot(c)) / (to_b.length_squared() + to_c.length_squared())) as f32;
        self.prism.height = layout.height.round(height).unwrap_or(height);
        self
    }

    /// The same triangle, with its corner number `first` as A.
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

    /// As `layout` stores it, starting from whichever corner gives the most accurate triangle, if any gives one.
    ///
    /// A value that does not fit is left for the writer to refuse.
    fn stored(self, layout: &Layout) -> Option<Self> {
        let round = |normal| layout.normal.round_vector(normal).map_or(normal, |rounded| rounded + 0.0);
        let rounded =
            Prism { normal: round(self.prism.normal), edge_normals: self.prism.edge_normals.map(round), ..self.prism };
        let starting_at = |first: usize| {
            let face = Self { prism: rounded, ..self }.starting_at(first, layout);
            (face, !face.height_fits(layout), face.error())
        };
        let candidates = (0..3).map(starting_at).filter(|&(_, _, error)| error < self.longest_edge());
        candidates.min_by(|a, b| a.1.cmp(&b.1).then(a.2.total_cmp(&b.2))).map(|(face, ..)| face)
    }
}

/// The prisms to store, in order.
pub(crate) struct Encoded {
    pub faces: Vec<Face>,
    /// Each face's number in the source.
    pub numbers: Vec<u32>,
    /// The numbers of those that have no area, or are too thin for the dialect.
    pub degenerate: Vec<u32>,
}

/// A model loses its degenerate triangles. A KCL keeps them, so that its prisms keep their numbers.
pub(crate) fn encode(source: &Source, options: &BuildOptions) -> Encoded {
    let layout = Layout::of(options.dialect);
    let placement = Placement { options, surfaces: Surfaces::of(source) };
    let faces: Vec<Option<Face>> = match source.content() {
        Content::Triangles { corners, attributes } => {
            let triangles = corners.iter().zip(attributes);
            kcol_threads::map(triangles, 1024, |(&corners, &attribute)| {
                placement.triangle(corners, attribute)?.stored(&layout)
            })
        }
        Content::Kcl(kcl) => {
            let is_exact = !layout.is_fixed() || (kcl.dialect == options.dialect && !options.moves_geometry());
            let convert = |prism: Prism| {
                let face = placement.prism(prism);
                if is_exact {
                    return face;
                }
                let blank = Face { prism: Prism { attribute: prism.attribute, ..Prism::default() }, ..face };
                face.prism.triangle().and_then(|_| face.stored(&layout)).unwrap_or(blank)
            };
            kcl.prisms().map(convert).map(Some).collect()
        }
    };
    let is_degenerate = |&number: &u32| faces[number as usize].is_none_or(|face| face.prism.triangle().is_none());
    let degenerate = (0..faces.len() as u32).filter(is_degenerate).collect();
    let (numbers, faces) = (0..).zip(faces).filter_map(|(number, face)| Some((number, face?))).unzip();
    Encoded { faces, numbers, degenerate }
}

/// Scales, turns and lowers. With the default options it changes no bit.
struct Placement<'a> {
    options: &'a BuildOptions,
    surfaces: Surfaces,
}

impl Placement<'_> {
    fn triangle(&self, corners: [Vec3; 3], attribute: u16) -> Option<Face> {
        let corners = corners.map(|corner| self.point(corner));
        let prism = Prism::from_triangle(corners, attribute)?;
        let drop = self.drop_of(&prism).as_dvec3();
        Some(Face { prism, corners: corners.map(|corner| corner.as_dvec3() - drop) })
    }

    fn prism(&self, mut prism: Prism) -> Face {
        if self.options.moves_geometry() {
            prism.normal = self.options.up.to_y(prism.normal);
            prism.edge_normals = prism.edge_normals.map(|normal| self.options.up.to_y(normal));
            prism.corner = self.point(prism.corner) - self.drop_of(&prism);
            prism.height *= self.options.scale;
        }
        Face { prism, corners: prism.corners() }
    }

    fn point(&self, point: Vec3) -> Vec3 {
        self.options.up.to_y(point) * self.options.scale
    }

    fn drop_of(&self, prism: &Prism) -> Vec3 {
        let is_wall = self.surfaces.is_wall(prism.attribute, prism.normal);
        Vec3::new(0.0, if is_wall { self.options.lower_walls } else { 0.0 }, 0.0)
    }
}
