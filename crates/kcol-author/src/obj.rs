//! The text of an OBJ and of its material file.

use std::collections::{BTreeSet, HashMap};
use std::fmt;

use kcol_core::attribute::type_of;
use kcol_core::{DVec3, Mask, Prism, Vec3};
use kcol_encode::{VectorTable, Welder};
use kcol_format::flags::Embedded;
use kcol_source::{Content, Source};

use crate::color;

/// A KCL stores one corner of each triangle, so neighbours' rebuilt corners differ a little. Closer ones are welded.
const WELD_DISTANCE: f32 = 0.04;

pub(crate) struct IndexedTriangle {
    vertices: [usize; 3],
    attribute: u16,
}

/// A source as an indexed mesh. It displays as an OBJ file.
pub(crate) struct Obj<'a> {
    source: &'a Source,
    mtl_name: String,
    vertices: Vec<Vec3>,
    pub triangles: Vec<IndexedTriangle>,
}

impl<'a> Obj<'a> {
    /// Returns the mesh, and the indices of the degenerate prisms that it leaves out. It leaves out `copies` too.
    pub fn new(source: &'a Source, copies: &[u32], mtl_name: String) -> (Self, Vec<u32>) {
        let (mut vertices, triangles) = match Content::of(source) {
            Content::Kcl(kcl) => weld(&kcl.prisms().collect::<Vec<_>>()),
            Content::Triangles { corners, attributes } => {
                let mut table = VectorTable::default();
                let triangle = |(&corners, &attribute): (&[Vec3; 3], &u16)| {
                    Prism::from_triangle(corners, attribute)?;
                    Some(IndexedTriangle { vertices: corners.map(|corner| table.intern(corner)), attribute })
                };
                let triangles = corners.iter().zip(attributes).map(triangle).collect();
                (table.vectors, triangles)
            }
        };
        let firsts = (0..).zip(triangles).filter(|(index, _)| copies.binary_search(index).is_err());
        let (sound, degenerate): (Vec<_>, Vec<_>) = firsts.partition(|(_, triangle)| triangle.is_some());
        let degenerate = degenerate.into_iter().map(|(index, _)| index).collect();
        let mut triangles: Vec<_> = sound.into_iter().filter_map(|(_, triangle)| triangle).collect();
        separate_coincident(&mut vertices, &mut triangles);
        (Self { source, mtl_name, vertices, triangles }, degenerate)
    }

    /// A name that holds `attribute`. Where the digits spell a word, as in `_FADED`, a longer form marks them as hex.
    fn material(&self, attribute: u16) -> String {
        let type_name = Mask::type_name(attribute);
        let [short, long] = match self.source.has_wii_types() {
            true => [
                format!("{type_name}_F{attribute:04X}"),
                format!("{type_name}_{:02X}_F{attribute:04X}", type_of(attribute)),
            ],
            false => [format!("COL_{attribute:04X}"), format!("COL_{attribute:05X}")],
        };
        if Embedded::in_name(&short).is_some() { short } else { long }
    }
}

/// The vertices of `prisms`, and the triangle of each that is not degenerate.
fn weld(prisms: &[Prism]) -> (Vec<Vec3>, Vec<Option<IndexedTriangle>>) {
    let mut welder = Welder::new(WELD_DISTANCE);
    // The stored corners are the model's own, so they go in first and the rebuilt ones are welded to them.
    for prism in prisms.iter().filter(|prism| prism.triangle().is_some()) {
        welder.weld(prism.corner, |_| false);
    }
    let triangle = |prism: &Prism| {
        let corners = prism.triangle()?;
        // Moving a corner further than this could flip a thin triangle.
        let allowed = width(corners) / 8.0;
        let index = |corner: DVec3| welder.weld(corner.as_vec3(), |other| other.as_dvec3().distance(corner) <= allowed);
        Some(IndexedTriangle { vertices: corners.map(index), attribute: prism.attribute })
    };
    let triangles = prisms.iter().map(triangle).collect();
    (welder.table.vectors, triangles)
}

/// Gives a triangle copies of its vertices if an earlier one has the same three, as the back of a two-sided wall does.
///
/// Blender keeps only one face on any three vertices. Neighbours share the copies, so the back stays in one piece.
fn separate_coincident(vertices: &mut Vec<Vec3>, triangles: &mut [IndexedTriangle]) {
    let mut counts = HashMap::new();
    let mut copies = HashMap::new();
    for triangle in triangles {
        let mut key = triangle.vertices;
        key.sort_unstable();
        let earlier: usize = *counts.entry(key).and_modify(|count| *count += 1).or_default();
        if earlier > 0 {
            triangle.vertices = triangle.vertices.map(|vertex| {
                *copies.entry((vertex, earlier)).or_insert_with(|| {
                    vertices.push(vertices[vertex]);
                    vertices.len() - 1
                })
            });
        }
    }
}

/// The smallest of a triangle's three heights.
fn width([a, b, c]: [DVec3; 3]) -> f64 {
    (b - a).cross(c - a).length() / a.distance(b).max(b.distance(c)).max(c.distance(a))
}

impl fmt::Display for Obj<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(out, "# Wavefront OBJ from kcol. The last four digits of a material's name are its attribute.")?;
        if let (Some(dialect), Some(thickness)) = (self.source.game(), self.source.thickness()) {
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
        for run in self.triangles.chunk_by(|a, b| a.attribute == b.attribute) {
            // Some tools go by the group and some by the material.
            let name = self.material(run[0].attribute);
            writeln!(out, "g {name}\nusemtl {name}")?;
            for IndexedTriangle { vertices: [a, b, c], .. } in run {
                writeln!(out, "f {} {} {}", a + 1, b + 1, c + 1)?;
            }
        }
        Ok(())
    }
}

/// Displays as the material file of an [`Obj`].
pub(crate) struct Mtl<'a>(pub &'a Obj<'a>);

impl Mtl<'_> {
    /// Whether `file` has only what an export writes: for each material, a name that ends in an attribute, and a colour.
    pub fn is_exported(file: &[u8]) -> bool {
        let ends_in_attribute = |name: &str| {
            let stem = name.split_at_checked(name.len().saturating_sub(4)).map_or("", |(stem, _)| stem);
            matches!(stem, "COL_" | "COL_0") || stem.ends_with("_F")
        };
        String::from_utf8_lossy(file).lines().all(|line| match line.split_once(' ') {
            Some(("newmtl", name)) => ends_in_attribute(name),
            Some((keyword, _)) => keyword == "Kd",
            None => line.is_empty(),
        })
    }
}

impl fmt::Display for Mtl<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        for attribute in self.0.triangles.iter().map(|triangle| triangle.attribute).collect::<BTreeSet<_>>() {
            let [red, green, blue] = color(attribute).map(|channel| f32::from(channel) / 255.0);
            writeln!(out, "newmtl {}\nKd {red:.3} {green:.3} {blue:.3}", self.0.material(attribute))?;
        }
        Ok(())
    }
}
