//! Building, checking and exporting.

use std::path::PathBuf;

use kcol::author::{self, BuildOptions, Target};
use pyo3::prelude::*;

use crate::error::{Error, Result};
use crate::mesh::Source;
use crate::play::FixOptions;
use crate::threads::in_pool;

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Options {
    dialect: Option<String>,
    into: Option<PathBuf>,
    scale: Option<f32>,
    up: String,
    thickness: Option<f32>,
    radius: Option<f32>,
    leaf_size: Option<usize>,
    tolerance: Option<f32>,
    lower_walls: f32,
    fix: bool,
}

impl TryFrom<Options> for BuildOptions {
    type Error = Error;

    fn try_from(given: Options) -> Result<Self> {
        let mut options = Self::default();
        options.dialect = given.dialect.as_deref().map(str::parse).transpose()?;
        options.scale = given.scale.unwrap_or(options.scale);
        options.up = given.up.parse()?;
        options.thickness = given.thickness;
        options.radius = given.radius;
        options.leaf_size = given.leaf_size.unwrap_or(options.leaf_size);
        options.tolerance = given.tolerance;
        options.lower_walls = given.lower_walls;
        Ok(options)
    }
}

#[derive(IntoPyObject)]
pub struct Built {
    data: Vec<u8>,
    prism_count: usize,
    models: usize,
    degenerate: Vec<u32>,
    needles: Vec<u32>,
    tolerance: f32,
    changes: Vec<(String, Vec<u32>)>,
    warnings: Vec<String>,
}

impl From<&author::Built> for Built {
    fn from(built: &author::Built) -> Self {
        Self {
            data: built.bytes().to_vec(),
            prism_count: built.prism_count(),
            models: built.models(),
            degenerate: built.degenerate().to_vec(),
            needles: built.needles().to_vec(),
            tolerance: built.tolerance(),
            changes: built.changes().iter().map(|change| (change.action.clone(), change.prisms.clone())).collect(),
            warnings: built.warnings().to_vec(),
        }
    }
}

#[pyfunction]
pub fn build(
    py: Python<'_>,
    source: &Source,
    path: Option<PathBuf>,
    given: Options,
    cures: FixOptions,
) -> Result<Built> {
    // A scale of 1 moves nothing, but says that the model is not in metres.
    let source = if given.scale == Some(1.0) { source.0.scaled(1.0)? } else { source.0.clone() };
    let cures: author::FixOptions = cures.try_into()?;
    let is_fixed = given.fix || cures != author::FixOptions::default();
    let into = given.into.clone();
    let mut options: BuildOptions = given.try_into()?;
    in_pool(py, move || {
        let target = Target::new(&source, path.as_deref(), into.as_deref(), &mut options)?;
        let built =
            if is_fixed { author::build_and_fix(&source, &options, &cures) } else { author::build(&source, &options) }?;
        let saved = target.map(|target| target.save(&built)).transpose()?.flatten();
        let archive_warnings = saved.map(|saved| saved.warnings).unwrap_or_default();
        Ok(Built { warnings: [built.warnings(), &archive_warnings].concat(), ..Built::from(&built) })
    })?
}

#[derive(IntoPyObject)]
pub struct Finding {
    kind: String,
    severity: String,
    prism: u32,
    position: (f32, f32, f32),
    radius: Option<f32>,
    previous: Option<(f32, f32, f32)>,
    message: String,
    cure: &'static str,
    floor: Option<u32>,
    name: Option<String>,
}

impl From<author::Finding> for Finding {
    fn from(finding: author::Finding) -> Self {
        Self {
            kind: finding.kind.to_string(),
            severity: finding.severity.to_string(),
            prism: finding.prism,
            position: finding.position.into(),
            radius: finding.radius,
            previous: finding.previous.map(Into::into),
            message: finding.message,
            cure: finding.kind.cure(),
            floor: finding.floor,
            name: finding.name,
        }
    }
}

#[pyfunction]
pub fn check(py: Python<'_>, source: &Source) -> Result<Vec<Finding>> {
    Ok(in_pool(py, || author::check(&source.0))??.into_iter().map(Finding::from).collect())
}

#[derive(IntoPyObject)]
pub struct Exported {
    triangles: usize,
    degenerate: Vec<u32>,
    copies: usize,
    warnings: Vec<String>,
}

#[pyfunction]
pub fn export(py: Python<'_>, source: &Source, path: PathBuf) -> Result<Exported> {
    let author::Exported { triangles, degenerate, copies, warnings, .. } =
        in_pool(py, || author::export(&source.0, path))??;
    Ok(Exported { triangles, degenerate, copies: copies.len(), warnings })
}
