//! Wavefront OBJ: positions, faces and names. Textures, normals and the `.mtl` file do not affect collision.

mod polygon;
mod words;

use kcol_core::Vec3;
pub use polygon::MAX_CONCAVE_CORNERS;
use polygon::{Triangulation, Triangulator};
use words::Words;

use crate::named::{LimitError, MAX_TRIANGLES, NamedTriangles, PartTable};
use crate::text;

/// Statements that add nothing to a surface.
const IGNORED: &[&str] = &[
    "vt",
    "vn",
    "vp",
    "vc",
    "s",
    "l",
    "p",
    "mg",
    "mtllib",
    "maplib",
    "usemap",
    "lod",
    "bevel",
    "c_interp",
    "d_interp",
    "shadow_obj",
    "trace_obj",
];

/// Why an OBJ cannot be read.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ObjError {
    /// A fault on one line.
    #[error("line {0}: {1}")]
    Line(usize, ObjFault),
    /// Nothing in the file is a surface.
    #[error("there are no faces (`f` lines); export the model again, with its meshes selected")]
    NoFaces,
    /// The file is binary.
    #[error("it has zero bytes, so it is not text; save it as UTF-8")]
    NotText,
}

/// What can be wrong with a line.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[expect(missing_docs, reason = "each message documents its variant")]
pub enum ObjFault {
    #[error("`{0}` is not a finite number; write a vertex as `v 1.5 0 -2`, or export the model again")]
    BadNumber(String),
    #[error("a vertex needs 3 numbers, but this has {0}; export the model again")]
    ShortVertex(usize),
    #[error("`{0}` is not a vertex's index; write a face as `f 1 2 3`, or export the model again")]
    BadIndex(String),
    #[error("the face uses index 0, but vertices count from 1; add 1 to every index")]
    ZeroIndex,
    #[error("the face uses index {index}, but there are only {count} vertices; export the model again")]
    IndexOutOfRange { index: i64, count: usize },
    #[error("a concave face has {0} corners, and the limit is {MAX_CONCAVE_CORNERS}; triangulate it before exporting")]
    HugeFace(usize),
    #[error(transparent)]
    Limit(#[from] LimitError),
}

/// Reads an OBJ, and triangulates its polygons.
pub fn read(data: &[u8]) -> Result<NamedTriangles, ObjError> {
    let text = text::plain(data).ok_or(ObjError::NotText)?;
    let mut reader = Reader::default();
    let mut lines = text::lines(&text);
    while let Some((number, line)) = lines.next() {
        let mut words = Words::new(line, &mut lines);
        reader.statement(number, &mut words).map_err(|fault| ObjError::Line(number, fault))?;
    }
    Ok(NamedTriangles { is_named_by_material: is_from_sketchup(&text), ..reader.finish()? })
}

/// wkclt's test for SketchUp's own exporter, whose opening comment is `Alias OBJ Model File`.
fn is_from_sketchup(text: &[u8]) -> bool {
    let comments = text::lines(text).map(|(_, line)| line).take_while(|line| matches!(line, [] | [b'#', ..]));
    let mut about_obj = comments.map(|line| text::name(line).to_lowercase()).filter(|line| line.contains("obj"));
    about_obj
        .find(|line| line.contains("model") || line.contains("wavefront"))
        .is_some_and(|line| line.contains("model"))
}

struct Face {
    line: usize,
    corner_count: u32,
    part: u32,
}

#[derive(Default)]
struct Reader {
    vertices: Vec<Vec3>,
    faces: Vec<Face>,
    /// Every face's vertices, counted from 0. They are checked at the end, since a face may come before its vertices.
    corners: Vec<u32>,
    triangle_count: usize,
    object: String,
    group: String,
    /// Whether `object` was named after `group`.
    is_object_newer: bool,
    material: String,
    /// The index of the part with those names, once a face has used them.
    part: Option<u32>,
    parts: PartTable,
    /// The first statement that was not understood, and how many there were.
    unknown: Option<(usize, String)>,
    unknown_count: usize,
    /// The lines of the faces that have fewer than three corners.
    short_faces: Vec<usize>,
}

impl Reader {
    fn statement(&mut self, line: usize, words: &mut Words<'_, '_>) -> Result<(), ObjFault> {
        let keyword = words.keyword();
        let is = |name: &str| keyword.eq_ignore_ascii_case(name.as_bytes());
        match keyword {
            b"v" | b"V" => self.vertices.push(words.vertex()?),
            b"f" | b"F" | b"fo" => self.face(line, words)?,
            [] | [b'#', ..] | b"vt" | b"vn" => {}
            b"o" | b"O" => {
                self.object = words.name();
                self.is_object_newer = true;
                self.part = None;
            }
            b"g" | b"G" => {
                self.group = words.name();
                self.is_object_newer = false;
                self.part = None;
            }
            _ if is("usemtl") => {
                self.material = words.name();
                self.part = None;
            }
            _ if IGNORED.iter().any(|name| is(name)) => {}
            _ => {
                self.unknown.get_or_insert_with(|| (line, text::excerpt(keyword)));
                self.unknown_count += 1;
            }
        }
        Ok(())
    }

    fn face(&mut self, line: usize, words: &mut Words<'_, '_>) -> Result<(), ObjFault> {
        let start = self.corners.len();
        let count = self.vertices.len();
        while let Some(index) = words.index()? {
            let from_zero = match index {
                0 => return Err(ObjFault::ZeroIndex),
                ..0 => count as i64 + index,
                _ => index - 1,
            };
            self.corners.push(from_zero.try_into().map_err(|_| ObjFault::IndexOutOfRange { index, count })?);
        }
        let corner_count = self.corners.len() - start;
        if corner_count < 3 {
            self.corners.truncate(start);
            self.short_faces.push(line);
            return Ok(());
        }
        self.triangle_count += corner_count - 2;
        if self.triangle_count > MAX_TRIANGLES {
            return Err(LimitError::Triangles.into());
        }
        let part = self.part.map_or_else(|| self.intern_part(), Ok)?;
        self.part = Some(part);
        self.faces.push(Face { line, corner_count: corner_count as u32, part });
        Ok(())
    }

    /// The newer of the group and the object names the part. The other still applies, as its parent.
    fn intern_part(&mut self) -> Result<u32, LimitError> {
        let [own, other] = match self.is_object_newer || self.group.is_empty() {
            true => [&self.object, &self.group],
            false => [&self.group, &self.object],
        };
        let parent = self.parts.nest(other, None);
        self.parts.intern(own, &self.material, parent)
    }

    fn finish(self) -> Result<NamedTriangles, ObjError> {
        if self.faces.is_empty() {
            return Err(ObjError::NoFaces);
        }
        let mut model = NamedTriangles::default();
        model.corners.reserve(self.triangle_count);
        let mut triangulator = Triangulator::default();
        let mut polygon = Vec::new();
        let mut self_intersecting = Vec::new();
        let mut corners = self.corners.iter();
        for face in &self.faces {
            let at_fault = |fault| ObjError::Line(face.line, fault);
            polygon.clear();
            for &index in corners.by_ref().take(face.corner_count as usize) {
                let missing = || ObjFault::IndexOutOfRange { index: i64::from(index) + 1, count: self.vertices.len() };
                polygon.push(*self.vertices.get(index as usize).ok_or_else(|| at_fault(missing()))?);
            }
            match triangulator.triangulate(&polygon, &mut model.corners) {
                Triangulation::Exact => {}
                Triangulation::SelfIntersecting => self_intersecting.push(face.line),
                Triangulation::TooLarge => return Err(at_fault(ObjFault::HugeFace(polygon.len()))),
            }
            model.part_of.resize(model.corners.len(), face.part);
        }

        self.parts.store_in(&mut model);
        if let Some(line) = self.short_faces.first() {
            model.warnings.push(format!(
                "line {line}: the face has fewer than 3 corners{}, so it was skipped; delete loose edges before exporting",
                and_more(self.short_faces.len())
            ));
        }
        if let Some((line, keyword)) = self.unknown {
            model.warnings.push(format!(
                "line {line}: `{keyword}` is not a statement about polygons, so it was skipped{}; if it is part of \
                 the surface, export the model again as a mesh",
                and_more(self.unknown_count)
            ));
        }
        if let Some(line) = self_intersecting.first() {
            model.warnings.push(format!(
                "line {line}: the face crosses itself{}, so its triangles are a guess; triangulate it before exporting",
                and_more(self_intersecting.len())
            ));
        }
        Ok(model)
    }
}

fn and_more(count: usize) -> String {
    if count > 1 { format!(" (and {} more like it)", count - 1) } else { String::new() }
}
