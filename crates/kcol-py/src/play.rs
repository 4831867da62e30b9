//! Checking for play, and fixing.

use std::path::PathBuf;

use kcol::Mask;
use kcol::author::{self, AttributeEdit, BeanCure, HorizontalWallCure, Kmp, Mark, PlayOptions};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;

use crate::author::{Built, Finding};
use crate::error::{Error, Result};
use crate::mesh::Source;
use crate::threads::in_pool;

/// A KMP's contents, or its path.
#[derive(FromPyObject)]
pub enum KmpArgument {
    Bytes(PyBackedBytes),
    Path(PathBuf),
}

impl KmpArgument {
    fn read(self) -> kcol::Result<Kmp> {
        match self {
            Self::Bytes(bytes) => Kmp::from_bytes(&bytes),
            Self::Path(path) => Kmp::open(path),
        }
    }
}

/// The contents of a file of marks, its path, or each mark's kind and position.
#[derive(FromPyObject)]
pub enum MarksArgument {
    Bytes(PyBackedBytes),
    Path(PathBuf),
    Rows(Vec<(String, [f32; 3])>),
}

impl MarksArgument {
    fn read(self) -> kcol::Result<Vec<Mark>> {
        match self {
            Self::Bytes(bytes) => Mark::from_bytes(&bytes),
            Self::Path(path) => Mark::open(path),
            Self::Rows(rows) => {
                rows.into_iter().map(|(kind, position)| Ok(Mark::new(kind.parse()?, position))).collect()
            }
        }
    }
}

#[derive(IntoPyObject)]
struct Place {
    kind: String,
    severity: String,
    reachable: bool,
    intended: bool,
    findings: Vec<Finding>,
}

#[derive(IntoPyObject)]
pub struct PlayReport {
    places: Vec<Place>,
    used_kmp: bool,
    warnings: Vec<String>,
}

impl From<author::PlayReport> for PlayReport {
    fn from(report: author::PlayReport) -> Self {
        let places = report.places.into_iter().map(|place| Place {
            kind: place.kind.to_string(),
            severity: place.severity.to_string(),
            reachable: place.is_reachable,
            intended: place.is_intended,
            findings: place.findings.into_iter().map(Finding::from).collect(),
        });
        Self { places: places.collect(), used_kmp: report.kmp.is_some(), warnings: report.warnings }
    }
}

#[pyfunction]
pub fn check_play(
    py: Python<'_>,
    source: &Source,
    kmp: Option<KmpArgument>,
    scale: f32,
    up: &str,
    intended: Option<MarksArgument>,
) -> Result<PlayReport> {
    let mut options = PlayOptions::default();
    options.kmp = kmp.map(KmpArgument::read).transpose()?;
    options.scale = scale;
    options.up = up.parse()?;
    options.intended = intended.map(MarksArgument::read).transpose()?;
    Ok(in_pool(py, || author::check_play(&source.0, &options))??.into())
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct Edit {
    set: u16,
    clear: u16,
    types: u32,
    region: Option<[[f32; 3]; 2]>,
}

impl From<Edit> for AttributeEdit {
    fn from(given: Edit) -> Self {
        let mut edit = Self::default();
        edit.set = given.set;
        edit.clear = given.clear;
        edit.types = Mask(given.types);
        edit.region = given.region;
        edit
    }
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct FixOptions {
    bean_corners: String,
    lower_by: f32,
    horizontal_walls: String,
    drop_slivers: bool,
    drop_undersides: bool,
    translation: [f32; 3],
    edits: Vec<Edit>,
    kmp: Option<KmpArgument>,
}

impl TryFrom<FixOptions> for author::FixOptions {
    type Error = Error;

    fn try_from(given: FixOptions) -> Result<Self> {
        let mut options = Self::default();
        options.bean_corners = match given.bean_corners.as_str() {
            "soften" => BeanCure::Soften,
            "lower" => BeanCure::Lower(given.lower_by),
            "keep" => BeanCure::Keep,
            other => return Err(Error::value(format!("bean_corners is '{other}'; give 'soften', 'lower' or 'keep'"))),
        };
        options.horizontal_walls = match given.horizontal_walls.as_str() {
            "keep" => HorizontalWallCure::Keep,
            "drop" => HorizontalWallCure::Drop,
            "road" => HorizontalWallCure::Road,
            other => return Err(Error::value(format!("horizontal_walls is '{other}'; give 'keep', 'drop' or 'road'"))),
        };
        options.drop_slivers = given.drop_slivers;
        options.drop_undersides = given.drop_undersides;
        options.translation = given.translation;
        options.edits = given.edits.into_iter().map(Into::into).collect();
        options.kmp = given.kmp.map(KmpArgument::read).transpose()?;
        Ok(options)
    }
}

#[derive(IntoPyObject)]
pub struct Fixed {
    built: Built,
    report: PlayReport,
    added: Vec<Finding>,
    warnings: Vec<String>,
}

#[pyfunction]
pub fn fix(py: Python<'_>, source: &Source, path: Option<PathBuf>, options: FixOptions) -> Result<Fixed> {
    let options = options.try_into()?;
    in_pool(py, || {
        let fixed = author::fix(&source.0, &options)?;
        path.map(|path| fixed.built.save(path)).transpose()?;
        Ok(Fixed {
            built: Built::from(&fixed.built),
            report: fixed.report.into(),
            added: fixed.added.into_iter().map(Finding::from).collect(),
            warnings: fixed.warnings,
        })
    })?
}
