//! A mesh under the default rules.

mod bvh;
mod cache;
mod candidates;
mod casts;
mod grid;
mod nearest;
mod obstacles;
mod prepare;
mod shells;
mod spheres;

use std::fmt;
use std::path::Path;
use std::sync::OnceLock;

pub use cache::PrismCache;
pub(crate) use casts::Caster;
use kcol_bvh::{Bvh, NodeTypes};
use kcol_core::{Aabb, Vec3};
use kcol_grid::PlaneGrid;
use kcol_narrow::{DefaultRules, LocalTriangle, PrismStore};
use kcol_source::{Labels, Name};
pub use obstacles::{Gatherer, Selection};
pub(crate) use shells::Shell;
use shells::Shells;

use crate::{Error, FaceId, Mask, Result, Source, Sphere, Surfaces};

/// How a [`Mesh`] treats its triangles. What is left as `None` comes from the source.
///
/// ```
/// let mut settings = kcol::Settings::default();
/// settings.thickness = Some(0.5);
/// settings.surfaces = Some(kcol::Surfaces::by_slope([0.0, 0.0, 1.0], 40.0));
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Settings {
    /// How deep behind a face a sphere is still found. By default it is a KCL's own, and otherwise 0.
    pub thickness: Option<f32>,
    /// Which faces are floors, walls, solid or one-way.
    pub surfaces: Option<Surfaces>,
    /// Whether every cast and move meets the backs of its faces too. By default they meet those of a glTF's open
    /// sheets whose material is `doubleSided`, unless it has Mario Kart Wii's types.
    pub two_sided: Option<bool>,
}

/// One triangle of a [`Mesh`].
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct Face {
    /// Its prism's index, from 0.
    pub prism: u32,
    /// Its corners, counter-clockwise seen from the front.
    pub corners: [[f32; 3]; 3],
    /// Its unit normal.
    pub normal: [f32; 3],
    /// Its attribute. The low five bits are its type.
    pub attribute: u16,
}

/// Triangles that are ready for queries under the default rules, which are sound for any mesh, radius and scale.
///
/// A mesh never changes and keeps no hold on its file, so threads can share it. For the game's own answers, faults
/// included, see `GameMesh`.
///
/// ```
/// use kcol::{Mesh, Sphere};
///
/// let floor = Mesh::from_triangles(&[[[-9.0, 0.0, -9.0], [0.0, 0.0, 9.0], [9.0, 0.0, -9.0]]], &[])?;
/// assert_eq!(floor.push_out(Sphere::new([1.0, 0.25, 1.0], 0.5)).position, [1.0, 0.5, 1.0]);
/// # Ok::<(), kcol::Error>(())
/// ```
#[derive(Clone)]
pub struct Mesh {
    pub(crate) store: PrismStore<DefaultRules>,
    /// Around the triangles.
    bvh: Bvh,
    /// Around the whole prisms, if they have any thickness.
    thick_bvh: Option<Bvh>,
    /// For small spheres, unless the mesh is too large or uneven for one.
    grid: Option<PlaneGrid>,
    triangles: Vec<[Vec3; 3]>,
    bounds: Aabb,
    /// The widest crack that the file's precision can leave between two triangles.
    max_slack: f32,
    surfaces: Surfaces,
    /// The types of all its triangles.
    types: Mask,
    /// Whether each prism has two sides. It is empty if none has.
    two_sided: Vec<bool>,
    labels: Labels,
    shells: OnceLock<Shells>,
    /// Those of `bvh`, from when the nearest of only some types is first asked for.
    node_types: OnceLock<NodeTypes>,
    /// Lets a cache tell whose prisms it holds.
    identity: u64,
}

impl Mesh {
    /// Opens any file that [`Source::open`] takes.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Ok(Self::new(&Source::open(path)?))
    }

    /// Decodes the bytes of any file that [`Source::open`] takes.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        Ok(Self::new(&Source::from_bytes(bytes)?))
    }

    /// Takes triangles as [`Source::from_triangles`] does.
    pub fn from_triangles(triangles: &[[[f32; 3]; 3]], attributes: &[u16]) -> Result<Self> {
        Ok(Self::new(&Source::from_triangles(triangles, attributes)?))
    }

    /// A closed box around the origin, with these lengths along x, y and z. It is an error unless they are above 0.
    pub fn cuboid(size: impl Into<[f32; 3]>) -> Result<Self> {
        let size = Vec3::from(size.into());
        if !(size.cmpgt(Vec3::ZERO).all() && Sphere::new(size, 0.0).is_valid()) {
            return Err(Error::bad_input(format!("a cuboid's size is {size}; give three finite lengths above 0")));
        }
        let corner = |bits: u32| (size * (Vec3::from([4, 2, 1].map(|bit| f32::from(bits & bit != 0))) - 0.5)).into();
        let sides = [[0, 1, 3, 2], [4, 6, 7, 5], [0, 4, 5, 1], [2, 3, 7, 6], [0, 2, 6, 4], [1, 5, 7, 3]];
        let triangles = sides.map(|[a, b, c, d]| [[a, b, c].map(corner), [a, c, d].map(corner)]);
        Self::from_triangles(triangles.as_flattened(), &[])
    }

    /// The same with no solid type. As an object in a world, a closed one is then a zone, which bodies enter and leave.
    #[must_use]
    pub fn into_zone(self) -> Self {
        Self { surfaces: self.surfaces.with_solid(Mask::NONE), ..self }
    }

    /// Prepares a source with its own settings.
    pub fn new(source: &Source) -> Self {
        Self::with_settings(source, &Settings::default()).expect("no thickness is given")
    }

    /// Prepares a source. It is an error if the thickness is negative or not finite.
    pub fn with_settings(source: &Source, settings: &Settings) -> Result<Self> {
        let thickness = match settings.thickness {
            None => source.thickness().filter(|&own| own > 0.0).map_or(0.0, |own| own.min(Sphere::LIMIT)),
            Some(thickness @ 0.0..=Sphere::LIMIT) => thickness,
            Some(other) => {
                return Err(Error::bad_input(format!("the thickness is {other}; give a length from 0 to 1e18")));
            }
        };
        let mesh = prepare::prepare(source, thickness, settings.surfaces.unwrap_or_else(|| source.surfaces()));
        let is_two_sided = |prism: u32| {
            let is_plain = source.surfaces() != Surfaces::MARIO_KART_WII;
            settings
                .two_sided
                .unwrap_or_else(|| source.is_double_sided(prism) && is_plain && mesh.shells().index_of(prism).is_none())
        };
        let prisms = 0..mesh.prism_count() as u32;
        let two_sided = if prisms.clone().any(is_two_sided) { prisms.map(is_two_sided).collect() } else { Vec::new() };
        Ok(Self { two_sided, ..mesh })
    }

    /// The number of prisms, degenerate ones included.
    pub fn prism_count(&self) -> usize {
        self.triangles.len()
    }

    /// A prism's triangle, or `None` if there is no such prism or it is degenerate.
    pub fn face(&self, prism: u32) -> Option<Face> {
        let packed = self.store.prisms().get(prism as usize).filter(|packed| !packed.is_degenerate())?;
        let corners = self.triangles[prism as usize].map(Into::into);
        Some(Face { prism, corners, normal: packed.normal(), attribute: self.face_id(prism).attribute })
    }

    /// Every triangle that is not degenerate, in order of prism.
    pub fn faces(&self) -> impl Iterator<Item = Face> + '_ {
        (0..self.prism_count() as u32).filter_map(|prism| self.face(prism))
    }

    /// A prism's attribute, or `None` if there is no such prism.
    pub fn attribute(&self, prism: u32) -> Option<u16> {
        self.store.attributes().get(prism as usize).copied()
    }

    /// The group and the material of a prism, if the mesh is from a model.
    pub fn name_of(&self, prism: u32) -> Option<&Name> {
        self.labels.name_of(prism)
    }

    /// Whether casts and moves meet the back of a prism's face too.
    #[inline(always)]
    pub fn is_two_sided(&self, prism: u32) -> bool {
        self.two_sided.get(prism as usize) == Some(&true)
    }

    /// Whether any prism [is two-sided](Self::is_two_sided).
    #[inline(always)]
    pub fn has_two_sided(&self) -> bool {
        !self.two_sided.is_empty()
    }

    /// The lowest and highest corner of the box around its triangles, or `None` if it has none.
    pub fn bounds(&self) -> Option<[[f32; 3]; 2]> {
        (!self.bounds.is_empty()).then(|| [self.bounds.min.into(), self.bounds.max.into()])
    }

    /// How deep behind a face a sphere is still found.
    pub fn thickness(&self) -> f32 {
        self.store.rules.thickness
    }

    /// Which faces are floors, walls, solid or one-way.
    pub fn surfaces(&self) -> &Surfaces {
        &self.surfaces
    }

    /// The bytes that it holds.
    pub fn size_in_bytes(&self) -> usize {
        let bvhs = self.bvh.size_in_bytes() + self.thick_bvh.as_ref().map_or(0, Bvh::size_in_bytes);
        bvhs + self.grid.as_ref().map_or(0, PlaneGrid::size_in_bytes)
            + size_of_val(self.store.prisms())
            + size_of_val(self.store.attributes())
            + size_of_val(&*self.triangles)
            + self.two_sided.len()
    }

    #[inline(always)]
    pub(crate) fn face_id(&self, prism: u32) -> FaceId {
        FaceId { prism, attribute: self.store.attributes()[prism as usize] }
    }

    pub(crate) fn local_triangle(&self, prism: u32) -> Option<LocalTriangle<f64>> {
        self.store.prisms().get(prism as usize).filter(|packed| !packed.is_degenerate()).map(LocalTriangle::of)
    }
}

impl fmt::Debug for Mesh {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = formatter.debug_struct("Mesh");
        fields.field("prisms", &self.prism_count()).field("bounds", &self.bounds());
        fields.field("thickness", &self.thickness()).finish_non_exhaustive()
    }
}
