//! Sources, and the meshes made from them.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use kcol::{Dialect, GameMesh, Mask, OpenOptions, Settings};
use kcol_source::{Labels, Provenance};
use numpy::{PyArray1, ToPyArray};
use pyo3::prelude::*;

use crate::Any;
use crate::arrays::{Array, NO_POINT, array, rows};
use crate::error::Result;
use crate::imports::get_or_make;
use crate::threads::{in_pool, on_this_thread};

#[pyclass(frozen, module = "kcol._native")]
pub struct Source(pub kcol::Source);

/// The dialect, the flag file, the name to prefer, and whether to skip unflagged faces.
type Options = (Option<String>, Option<PathBuf>, Option<String>, bool);

fn open_options((dialect, flags, prefer, skip_unflagged): Options) -> Result<OpenOptions> {
    let mut options = OpenOptions::default();
    options.dialect = dialect.as_deref().map(str::parse).transpose()?;
    options.flags = flags;
    options.prefer = prefer.as_deref().map(str::parse).transpose()?;
    options.skip_unflagged = skip_unflagged;
    Ok(options)
}

#[pymethods]
impl Source {
    #[staticmethod]
    fn open(py: Python<'_>, path: PathBuf, options: Options) -> Result<Self> {
        let options = open_options(options)?;
        Ok(Self(in_pool(py, || kcol::Source::open_with(path, &options))??))
    }

    #[staticmethod]
    fn from_bytes(py: Python<'_>, data: &[u8], options: Options) -> Result<Self> {
        let options = open_options(options)?;
        Ok(Self(in_pool(py, || kcol::Source::from_bytes_with(data, &options))??))
    }

    #[staticmethod]
    fn from_arrays(
        py: Python<'_>,
        vertices: Array<'_, f32>,
        triangles: Option<Array<'_, u32>>,
        attributes: Array<'_, u16>,
        wii_types: bool,
    ) -> Result<Self> {
        let attributes = rows(&attributes)?;
        let source = if let Some(triangles) = &triangles {
            let vertices = rows(&vertices)?;
            let triangles = rows(triangles)?;
            in_pool(py, || kcol::Source::from_indexed(vertices, triangles, attributes))??
        } else {
            let corners = rows(&vertices)?;
            in_pool(py, || kcol::Source::from_triangles(corners, attributes))??
        };
        Ok(Self(if wii_types { source.with_wii_types() } else { source }))
    }

    #[staticmethod]
    fn from_named(
        py: Python<'_>,
        corners: Array<'_, f32>,
        names: Vec<(String, String)>,
        name_indices: Array<'_, u32>,
        options: Options,
    ) -> Result<Self> {
        let (corners, name_indices, options) = (rows(&corners)?, rows(&name_indices)?, open_options(options)?);
        let names: Vec<(&str, &str)> = names.iter().map(|(group, material)| (&**group, &**material)).collect();
        Ok(Self(in_pool(py, || kcol::Source::from_named(corners, &names, name_indices, &options))??))
    }

    #[staticmethod]
    fn cuboid(py: Python<'_>, size: [f32; 3]) -> Result<Self> {
        let cuboid = on_this_thread(py, || kcol::Mesh::cuboid(size))?;
        Ok(Self(kcol::Source::from_triangles(&Vec::from_iter(cuboid.faces().map(|face| face.corners)), &[])?))
    }

    /// The triangles of the names that are `wanted`, which has a flag for each.
    fn select(&self, wanted: Vec<bool>) -> Result<Self> {
        let mut wanted = wanted.into_iter();
        Ok(Self(self.0.select(|_| wanted.next() == Some(true))?))
    }

    fn split(&self) -> BTreeMap<String, Self> {
        self.0.split().into_iter().map(|(group, part)| (group, Self(part))).collect()
    }

    fn with_origin(&self, origin: [f32; 3]) -> Result<Self> {
        Ok(Self(self.0.with_origin(origin)?))
    }

    /// The model at its scale, if it has one, and with y up.
    fn placed(&self, py: Python<'_>, scale: Option<f32>, up: &str) -> Result<Self> {
        let up = up.parse()?;
        let scaled = || scale.map_or_else(|| Ok(self.0.clone()), |scale| self.0.scaled(scale));
        Ok(Self(in_pool(py, || scaled()?.turned_upright(up))??))
    }

    fn has_scale(&self) -> bool {
        self.0.has_scale()
    }

    /// The KCL's bytes, if it is one.
    fn to_kcl(&self, py: Python<'_>) -> Result<Option<Vec<u8>>> {
        Ok(in_pool(py, || self.0.to_kcl())??)
    }

    /// A model's corners, those of degenerate triangles too.
    fn corners<'py>(&self, py: Python<'py>) -> PyResult<Any<'py>> {
        let corners = self.0.triangles().unwrap_or_default().as_flattened();
        array(py, &[corners.len()], |index| corners[index])
    }

    /// The files that no output may replace, and whether a rebuilt KCL may replace the first.
    fn inputs(&self) -> (Vec<OsString>, bool) {
        (self.0.files().iter().map(OsString::from).collect(), Provenance::of(&self.0).is_whole_kcl_file)
    }

    fn with_inputs(&self, files: Vec<PathBuf>, is_whole_kcl_file: bool) -> Self {
        Self(Provenance { files, is_whole_kcl_file, ..Provenance::default() }.given_to(self.0.clone()))
    }

    /// Each triangle's index among the names, whether each is double-sided, and whether the Wii names are stray.
    fn labels<'py>(&self, py: Python<'py>) -> (Bound<'py, PyArray1<u32>>, Bound<'py, PyArray1<bool>>, bool) {
        let Labels { name_indices, is_double_sided, has_stray_wii_names, .. } = Labels::of(&self.0);
        (name_indices.to_pyarray(py), is_double_sided.to_pyarray(py), *has_stray_wii_names)
    }

    fn with_labels(
        &self,
        names: &Any<'_>,
        name_indices: Array<'_, u32>,
        is_double_sided: &[u8],
        has_stray_wii_names: bool,
    ) -> Result<Self> {
        let labels = Labels {
            names: pythonize::depythonize::<Vec<_>>(names).map_err(PyErr::from)?.into(),
            name_indices: rows(&name_indices)?.into(),
            is_double_sided: is_double_sided.iter().map(|&flag| flag != 0).collect(),
            has_stray_wii_names,
        };
        Ok(Self(labels.given_to(self.0.clone())?))
    }

    fn path(&self) -> Option<OsString> {
        self.0.path().map(OsString::from)
    }

    fn dialect(&self) -> Option<&'static str> {
        self.0.dialect().map(Dialect::name)
    }

    fn game(&self) -> Option<&'static str> {
        self.0.game().map(Dialect::name)
    }

    fn models(&self) -> usize {
        self.0.models()
    }

    fn sphere_radius(&self) -> Option<f32> {
        self.0.sphere_radius()
    }

    fn wii_types(&self) -> bool {
        self.0.has_wii_types()
    }

    fn warnings(&self) -> &[String] {
        self.0.warnings()
    }

    fn names<'py>(&self, py: Python<'py>) -> Result<Any<'py>> {
        crate::author::report(py, &self.0.names())
    }
}

/// The fields of a `kcol.BySlope` or a `kcol.ByType`.
#[derive(FromPyObject)]
enum Surfaces {
    #[pyo3(from_item_all)]
    BySlope { up: [f32; 3], max_degrees: f32, solid: u32, one_way: u32 },
    #[pyo3(from_item_all)]
    ByType { floor: u32, wall: u32, solid: u32, one_way: u32 },
}

impl From<Surfaces> for kcol::Surfaces {
    fn from(surfaces: Surfaces) -> Self {
        let (floors, solid, one_way) = match surfaces {
            Surfaces::BySlope { up, max_degrees, solid, one_way } => (Self::by_slope(up, max_degrees), solid, one_way),
            Surfaces::ByType { floor, wall, solid, one_way } => {
                (Self::by_type(Mask(floor), Mask(wall)), solid, one_way)
            }
        };
        floors.with_solid(Mask(solid)).with_one_way(Mask(one_way))
    }
}

/// A source under both rule sets.
#[pyclass(frozen, module = "kcol._native")]
pub struct Mesh {
    source: kcol::Source,
    pub default: Arc<kcol::Mesh>,
    game: OnceLock<Arc<GameMesh>>,
}

impl Mesh {
    /// The mesh under the game's rules. It is made on first use, since a model needs a whole build, which may fail.
    pub fn game(&self, py: Python<'_>) -> Result<&Arc<GameMesh>> {
        get_or_make(&self.game, || Ok(Arc::new(in_pool(py, || GameMesh::new(&self.source))??)))
    }
}

#[pymethods]
impl Mesh {
    #[new]
    fn new(
        py: Python<'_>,
        source: &Source,
        thickness: Option<f32>,
        surfaces: Option<Surfaces>,
        two_sided: Option<bool>,
        is_zone: bool,
    ) -> Result<Self> {
        let mut settings = Settings::default();
        settings.thickness = thickness;
        settings.surfaces = surfaces.map(Into::into);
        settings.two_sided = two_sided;
        let default = in_pool(py, || kcol::Mesh::with_settings(&source.0, &settings))??;
        let default = Arc::new(if is_zone { default.into_zone() } else { default });
        Ok(Self { source: source.0.clone(), default, game: OnceLock::new() })
    }

    fn prism_count(&self) -> usize {
        self.default.prism_count()
    }

    fn bounds<'py>(&self, py: Python<'py>) -> PyResult<Any<'py>> {
        array(py, &[2], |end| self.default.bounds().map_or(NO_POINT, |bounds| bounds[end]))
    }

    fn thickness(&self) -> f32 {
        self.default.thickness()
    }

    /// Nine coordinates for each prism.
    fn corners<'py>(&self, py: Python<'py>) -> PyResult<Any<'py>> {
        let corners = |prism| self.default.face(prism as u32).map_or([NO_POINT; 3], |face| face.corners);
        array(py, &[self.prism_count()], |prism| -> [f32; 9] { bytemuck::cast(corners(prism)) })
    }

    fn normals<'py>(&self, py: Python<'py>) -> PyResult<Any<'py>> {
        array(py, &[self.prism_count()], |prism| self.default.face(prism as u32).map_or(NO_POINT, |face| face.normal))
    }

    fn two_sided<'py>(&self, py: Python<'py>) -> PyResult<Any<'py>> {
        array(py, &[self.prism_count()], |prism| self.default.is_two_sided(prism as u32))
    }

    fn attributes<'py>(&self, py: Python<'py>) -> PyResult<Any<'py>> {
        array(py, &[self.prism_count()], |prism| self.default.attribute(prism as u32).unwrap_or_default())
    }
}
