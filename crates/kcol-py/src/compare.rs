//! Comparing two courses, and counting one's types.

use kcol::author::{self, DiffOptions};
use pyo3::prelude::*;

use crate::error::Result;
use crate::mesh::Source;
use crate::threads::in_pool;

type Point = (f32, f32, f32);

#[derive(IntoPyObject)]
struct Face {
    prism: u32,
    attribute: u16,
    corners: (Point, Point, Point),
}

impl From<kcol::Face> for Face {
    fn from(face: kcol::Face) -> Self {
        Self { prism: face.prism, attribute: face.attribute, corners: face.corners.map(Point::from).into() }
    }
}

#[derive(IntoPyObject)]
pub struct Diff {
    added: Vec<Face>,
    removed: Vec<Face>,
    moved: Vec<(Face, Face, f32)>,
    changed: Vec<(Face, Face, f32)>,
    unchanged: usize,
}

#[pyfunction]
pub fn diff(py: Python<'_>, before: &Source, after: &Source, tolerance: Option<f32>) -> Result<Diff> {
    let mut options = DiffOptions::default();
    options.tolerance = tolerance.unwrap_or(options.tolerance);
    let diff = in_pool(py, || author::diff(&before.0, &after.0, &options))??;
    let change = |change: author::FacePair| (change.before.into(), change.after.into(), change.distance);
    Ok(Diff {
        added: diff.added.into_iter().map(Face::from).collect(),
        removed: diff.removed.into_iter().map(Face::from).collect(),
        moved: diff.moved.into_iter().map(change).collect(),
        changed: diff.changed.into_iter().map(change).collect(),
        unchanged: diff.unchanged,
    })
}

#[derive(IntoPyObject)]
pub struct TypeCount {
    number: u16,
    name: Option<&'static str>,
    prisms: usize,
    variants: Vec<VariantCount>,
    trickable: usize,
    reject: usize,
    soft: usize,
}

#[derive(IntoPyObject)]
struct VariantCount {
    number: u16,
    name: Option<&'static str>,
    prisms: usize,
}

#[pyfunction]
pub fn count_types(source: &Source) -> Vec<TypeCount> {
    let variant = |author::VariantCount { number, name, prisms, .. }| VariantCount { number, name, prisms };
    let count = |author::TypeCount { number, name, prisms, variants, trickable, reject, soft, .. }| {
        let variants = variants.into_iter().map(variant).collect();
        TypeCount { number, name, prisms, variants, trickable, reject, soft }
    };
    author::count_types(&source.0).into_iter().map(count).collect()
}
