//! What differs between two courses, whatever the order of their triangles.

mod pairing;
mod triangle;

use kcol_core::{Error, Result};
use kcol_query::Face;
use kcol_source::Source;
use serde::Serialize;
use triangle::{Triangle, triangles};

/// How to compare two courses.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct DiffOptions {
    /// How far apart two corners may be and still count as the same, beyond what storing them accounts for.
    ///
    /// The default is 0.1.
    pub tolerance: f32,
}

impl Default for DiffOptions {
    fn default() -> Self {
        Self { tolerance: 0.1 }
    }
}

/// The result of [`diff`]. Each list is in order of prism, in the first course wherever that has one.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Diff {
    /// The triangles that only the second course has.
    pub added: Vec<Face>,
    /// The triangles that only the first course has.
    pub removed: Vec<Face>,
    /// The triangles that are elsewhere, or have another shape.
    pub moved: Vec<FacePair>,
    /// The triangles that have another attribute. One that has also moved is in both lists.
    pub changed: Vec<FacePair>,
    /// The number of triangles that are the same in both.
    pub unchanged: usize,
}

/// One triangle in both courses.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct FacePair {
    /// As it is in the first.
    pub before: Face,
    /// As it is in the second, with its corners in the same order as in `before`.
    pub after: Face,
    /// The farthest that a corner has moved.
    pub distance: f32,
}

impl Diff {
    /// Whether the courses have the same triangles with the same attributes.
    pub fn is_empty(&self) -> bool {
        self.added.is_empty() && self.removed.is_empty() && self.moved.is_empty() && self.changed.is_empty()
    }
}

/// Compares the triangles and attributes of two courses, each a model or a KCL of any dialect.
///
/// The order of the triangles does not matter, nor which corner comes first. Degenerate triangles, headers and
/// octrees are not compared, and the copies of a triangle on the borders of a KCL's models count as one.
///
/// ```
/// use kcol::{Source, author};
///
/// let floor = [[[0.0, 0.0, 0.0], [0.0, 0.0, 700.0], [700.0, 0.0, 0.0]]];
/// let road = Source::from_triangles(&floor, &[0])?;
/// let grass = Source::from_triangles(&floor, &[3])?;
/// let diff = author::diff(&road, &grass, &author::DiffOptions::default())?;
/// assert_eq!(diff.changed[0].after.attribute, 3);
/// # Ok::<(), kcol::Error>(())
/// ```
///
/// # Errors
///
/// If the tolerance is negative or not finite.
pub fn diff(before: &Source, after: &Source, options: &DiffOptions) -> Result<Diff> {
    let tolerance = options.tolerance;
    if !(0.0..f32::INFINITY).contains(&tolerance) {
        return Err(Error::bad_input(format!(
            "the tolerance is {tolerance}; give a finite number that is not negative"
        )));
    }
    let precision = triangle::Precision::between(before, after, tolerance);
    let old = triangles(before, precision)?;
    let new = triangles(after, precision)?;
    let pairing::Pairing { pairs, removed, added } = pairing::pair_up(&old, &new);

    let faces = |triangles: Vec<&Triangle>| triangles.iter().map(|triangle| triangle.face).collect();
    let mut diff = Diff { added: faces(added), removed: faces(removed), ..Diff::default() };
    for (old, new) in pairs {
        let has_moved = !old.coincides_with(new);
        let has_changed = old.face.attribute != new.face.attribute;
        let pair = face_pair(old, new);
        diff.moved.extend(has_moved.then_some(pair));
        diff.changed.extend(has_changed.then_some(pair));
        diff.unchanged += usize::from(!has_moved && !has_changed);
    }
    for (faces, pairs) in [(&mut diff.added, &mut diff.moved), (&mut diff.removed, &mut diff.changed)] {
        faces.sort_unstable_by_key(|face| face.prism);
        pairs.sort_unstable_by_key(|change| change.before.prism);
    }
    Ok(diff)
}

fn face_pair(old: &Triangle, new: &Triangle) -> FacePair {
    let corners = old.counterparts_in(new);
    let mut after = new.face;
    after.corners = corners.map(|corner| corner.as_vec3().into());
    let distance = old.distances_to(corners).into_iter().fold(0.0, f64::max) as f32;
    FacePair { before: old.face, after, distance }
}
