//! Writing a course as an OBJ and its material file.

use std::collections::BTreeSet;
use std::fmt;
use std::path::Path;

use kcol_math::{DVec3, Prism, Vec3};

use crate::{color, list_of};
use kcol_encode::{Pool, Table};
use kcol_source::Content;
use kcol_source::{Error, Mask, Result, Source, write_atomically};

/// A KCL stores one corner of each triangle, so neighbours' rebuilt corners differ a little. Those this near are one.
const WELD: f32 = 0.04;

/// Writes `source` as an OBJ at `path`, with an `.mtl` of the same name that colours it by type.
///
/// Triangles keep their order, and each material's name holds its attribute, so [`build`](crate::build) turns the
/// OBJ back into the same course.
///
/// # Errors
///
/// If a file cannot be written, or `path` itself ends in `.mtl`.
pub fn export(source: &Source, path: impl AsRef<Path>) -> Result<Exported> {
    let path = path.as_ref();
    if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("mtl")) {
        return Err(Error::bad_input("that is the name of its material file; end it in .obj").in_file(path));
    }
    let mtl_path = path.with_extension("mtl");
    let mtl_name = mtl_path.file_name().unwrap_or_default().to_string_lossy().replace(char::is_control, "_");
    let (obj, degenerate) = Obj::new(source, mtl_name);
    write_atomically(path, obj.to_string().as_bytes())?;
    // Nothing can go beside a pipe, or a name such as /dev/stdout.
    if path.is_file() && (path.extension().is_some() || !path.is_symlink()) {
        write_atomically(&mtl_path, Mtl(&obj).to_string().as_bytes())?;
    }
    let warning = (!degenerate.is_empty()).then(|| format!("left out {}", list_of("degenerate prism", &degenerate)));
    Ok(Exported { triangles: obj.faces.len(), degenerate, warnings: warning.into_iter().collect() })
}

/// What [`export`] wrote.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Exported {
    /// The number of triangles.
    pub triangles: usize,
    /// The prisms that were left out, since they have no triangle.
    pub degenerate: Vec<u32>,
    /// What the author should know, a sentence each.
    pub warnings: Vec<String>,
}

/// Three indices of vertices, and an attribute.
type Face = ([usize; 3], u16);

struct Obj<'a> {
    source: &'a Source,
    mtl_name: String,
    vertices: Vec<Vec3>,
    faces: Vec<Face>,
}

impl<'a> Obj<'a> {
    /// The model, and the numbers of the prisms that it lacks.
    fn new(source: &'a Source, mtl_name: String) -> (Self, Vec<u32>) {
        let (vertices, faces) = match source.content() {
            Content::Kcl(kcl) => weld(&kcl.prisms().collect::<Vec<_>>()),
            Content::Triangles { corners, attributes } => {
                let mut table = Table::default();
                let face = |(&corners, &attribute): (&[Vec3; 3], &u16)| {
                    Prism::from_triangle(corners, attribute)?;
                    Some((corners.map(|corner| table.intern(corner)), attribute))
                };
                let faces = corners.iter().zip(attributes).map(face).collect();
                (table.vectors, faces)
            }
        };
        let degenerate = (0..).zip(&faces).filter(|(_, face)| face.is_none()).map(|(number, _)| number).collect();
        (Self { source, mtl_name, vertices, faces: faces.into_iter().flatten().collect() }, degenerate)
    }

    fn material(&self, attribute: u16) -> String {
        if self.source.has_wii_types() {
            format!("{}_F{attribute:04X}", Mask::type_name(attribute))
        } else {
            format!("COL_{attribute:04X}")
        }
    }
}

/// The vertices of `prisms`, and the face of each that is not degenerate.
fn weld(prisms: &[Prism]) -> (Vec<Vec3>, Vec<Option<Face>>) {
    let mut pool = Pool::new(WELD);
    // The stored corners are the model's own, so they go in first and the rebuilt ones gather on them.
    for prism in prisms.iter().filter(|prism| prism.triangle().is_some()) {
        pool.merge(prism.corner, |_| false);
    }
    let face = |prism: &Prism| {
        let corners = prism.triangle()?;
        // Any more could fold a sliver over.
        let allowed = width(corners) / 8.0;
        let index = |corner: DVec3| pool.merge(corner.as_vec3(), |other| other.as_dvec3().distance(corner) <= allowed);
        Some((corners.map(index), prism.attribute))
    };
    let faces = prisms.iter().map(face).collect();
    (pool.table.vectors, faces)
}

/// The least of a triangle's three heights.
fn width([a, b, c]: [DVec3; 3]) -> f64 {
    (b - a).cross(c - a).length() / a.distance(b).max(b.distance(c)).max(c.distance(a))
}

impl fmt::Display for Obj<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(out, "# Wavefront OBJ from kcol. The last four digits of a material's name are its attribute.")?;
        if let (Some(dialect), Some(thickness)) = (self.source.dialect(), self.source.thickness()) {
            let radius = self.source.sphere_radius().map(|radius| format!(" --radius {radius}")).unwrap_or_default();
            writeln!(
                out,
                "# To rebuild: kcol build FILE -o OUT.kcl --dialect {dialect} --thickness {thickness}{radius}"
            )?;
        }
        writeln!(out, "mtllib {}", self.mtl_name)?;
        for vertex in &self.vertices {
            writeln!(out, "v {} {} {}", vertex.x, vertex.y, vertex.z)?;
        }
        for run in self.faces.chunk_by(|a, b| a.1 == b.1) {
            // Some tools go by the group and some by the material.
            let name = self.material(run[0].1);
            writeln!(out, "g {name}\nusemtl {name}")?;
            for ([a, b, c], _) in run {
                writeln!(out, "f {} {} {}", a + 1, b + 1, c + 1)?;
            }
        }
        Ok(())
    }
}

struct Mtl<'a>(&'a Obj<'a>);

impl fmt::Display for Mtl<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        for attribute in self.0.faces.iter().map(|face| face.1).collect::<BTreeSet<_>>() {
            let [red, green, blue] = color(attribute).map(|channel| f32::from(channel) / 255.0);
            writeln!(out, "newmtl {}\nKd {red:.3} {green:.3} {blue:.3}", self.0.material(attribute))?;
        }
        Ok(())
    }
}
