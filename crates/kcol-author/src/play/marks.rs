//! The places that an author has marked as intended.

use std::fmt;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use kcol_core::{Error, Result, Vec3};
use kcol_query::Mesh;
use kcol_source::Source;

use super::Place;
use crate::{Finding, FindingKind};

/// A mark applies to a place that has a finding, or a faulty face, within this distance.
const MAX_DISTANCE: f32 = 500.0;
/// The most marks in one file. Each is compared with every finding of its kind.
const MAX_MARKS: usize = 1000;
const MAX_BYTES: u64 = 1 << 20;

/// Says that a place is as its author meant it. It names no prism, so it still holds after the course is rebuilt.
///
/// It prints as a row of a CSV file of marks.
///
/// ```
/// use kcol::author::{FindingKind, Mark};
///
/// let marks = Mark::from_bytes(b"kind,x,y,z,note\ngap,0,1000,7500,the leap of faith\n")?;
/// assert_eq!(marks, [Mark::new(FindingKind::Gap, [0.0, 1000.0, 7500.0])]);
/// assert_eq!(marks[0].to_string(), "gap,0,1000,7500");
/// # Ok::<(), kcol::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Mark {
    /// The kind of the place.
    pub kind: FindingKind,
    /// The position of any of its findings.
    pub position: [f32; 3],
}

impl Mark {
    /// A mark for the place of this kind that is at `position`.
    pub fn new(kind: FindingKind, position: [f32; 3]) -> Self {
        Self { kind, position }
    }

    /// Reads a CSV file of marks.
    pub fn open(path: impl AsRef<Path>) -> Result<Vec<Self>> {
        let path = path.as_ref();
        let mut bytes = Vec::new();
        let read = File::open(path).and_then(|file| file.take(MAX_BYTES + 1).read_to_end(&mut bytes));
        read.map_err(|error| Error::io(path, error))?;
        Self::from_bytes(&bytes).map_err(|error| error.in_file(path))
    }

    /// Decodes a CSV file of marks. A row is a kind, x, y, z and any note, and one that starts with `#` is a comment.
    pub fn from_bytes(bytes: &[u8]) -> Result<Vec<Self>> {
        let too_many =
            || Error::limit(format!("a file holds at most {MAX_MARKS} marks, in 1 MiB; one is enough for a place"));
        if bytes.len() as u64 > MAX_BYTES {
            return Err(too_many());
        }
        let text = kcol_format::text::decode(bytes).replace("\r\n", "\n");
        let mark = |(number, line): (usize, &str)| {
            Self::from_row(&line.replace(|letter: char| letter.is_control() && letter != '\t', " "))
                .map_err(|error| Error::bad_file(format!("line {number}: {error}")))
                .transpose()
        };
        let marks: Vec<Self> = (1..).zip(text.split(['\n', '\r'])).filter_map(mark).collect::<Result<_>>()?;
        if marks.len() > MAX_MARKS { Err(too_many()) } else { Ok(marks) }
    }

    /// The mark in a row, unless that is blank, a comment or the header.
    fn from_row(row: &str) -> Result<Option<Self>> {
        // The separator is whatever follows the kind, so that commas between semicolons are not taken for it.
        let separator = row.trim_start().chars().find(|letter| ",;\t|".contains(*letter)).unwrap_or(' ');
        let fields = row.trim().split(separator).filter(|field| separator != ' ' || !field.is_empty());
        let mut fields = fields.map(unquoted);
        let kind = match fields.find(|field| !field.is_empty()) {
            Some(kind) if !kind.starts_with('#') && !kind.eq_ignore_ascii_case("kind") => kind.parse()?,
            _ => return Ok(None),
        };
        let mut coordinate = |axis: &str| {
            let field = fields.next().unwrap_or_default();
            field.parse().ok().filter(|number: &f32| number.is_finite()).ok_or_else(|| {
                Error::bad_input(format!(
                    "{axis} is `{field:.40}`; write a kind and three numbers, as in gap,0,1000.5,7500"
                ))
            })
        };
        Ok(Some(Self { kind, position: [coordinate("x")?, coordinate("y")?, coordinate("z")?] }))
    }

    /// Where the marks of a course on disk are by default: `course.intended.csv` beside `course.obj` or `course.szs`.
    pub fn path_for(source: &Source) -> Option<PathBuf> {
        Some(source.files().first()?.with_extension("intended.csv"))
    }

    /// How far it is from a finding or its faulty face.
    fn distance_to(&self, finding: &Finding, mesh: &Mesh) -> f32 {
        let on_face = finding.kind.is_in_face().then(|| mesh.nearest_on(finding.prism, self.position)).flatten();
        let distances =
            on_face.into_iter().chain([finding.position]).map(|point| Vec3::from(point).distance(self.position.into()));
        distances.fold(f32::INFINITY, f32::min)
    }
}

impl fmt::Display for Mark {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [x, y, z] = self.position;
        write!(formatter, "{},{x},{y},{z}", self.kind)
    }
}

/// A field without its quotes. Half of a field such as `"1,000"` keeps its quote, and so is no number.
fn unquoted(field: &str) -> &str {
    let field = field.trim();
    field.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).map_or(field, str::trim)
}

/// Marks places as intended and moves them to the end. It gives a warning for each mark that applies to none.
pub(super) fn apply(marks: &[Mark], places: &mut [Place], mesh: &Mesh) -> Vec<String> {
    let mut warnings = Vec::new();
    for mark in marks {
        let is_near = |place: &&mut Place| {
            place.kind == mark.kind
                && place.findings.iter().any(|finding| mark.distance_to(finding, mesh) <= MAX_DISTANCE)
        };
        if places.iter_mut().filter(is_near).map(|place| place.is_intended = true).count() == 0 {
            warnings.push(format!("the mark {mark} is at no finding of its kind; remove it if the place was mended"));
        }
    }
    places.sort_by_key(|place| place.is_intended);
    warnings
}
