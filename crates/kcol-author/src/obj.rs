//! The text of an OBJ and of its material file.

use std::collections::BTreeSet;
use std::fmt;

use kcol_core::Mask;
use kcol_core::attribute::type_of;
use kcol_format::flags::Embedded;
use kcol_source::Source;

use crate::{Welded, WeldedTriangle, color};

/// A material's name that holds `attribute`, such as `road_F0060`, or `COL_0060` without Mario Kart Wii's types.
pub fn material_name(attribute: u16, has_wii_types: bool) -> String {
    let type_name = Mask::type_name(attribute);
    let [short, long] = match has_wii_types {
        true => [
            format!("{type_name}_F{attribute:04X}"),
            format!("{type_name}_{:02X}_F{attribute:04X}", type_of(attribute)),
        ],
        false => [format!("COL_{attribute:04X}"), format!("COL_{attribute:05X}")],
    };
    // Where the digits spell a word, as in `_FADED`, the longer form marks them as hex.
    if Embedded::in_name(&short).is_some() { short } else { long }
}

/// A source and its welded mesh. It displays as an OBJ file.
pub(crate) struct Obj<'a> {
    pub source: &'a Source,
    pub mesh: &'a Welded,
    pub mtl_name: String,
}

impl Obj<'_> {
    fn material(&self, attribute: u16) -> String {
        material_name(attribute, self.source.has_wii_types())
    }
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
        for [x, y, z] in &self.mesh.vertices {
            writeln!(out, "v {x} {y} {z}")?;
        }
        for run in self.mesh.triangles.chunk_by(|a, b| a.attribute == b.attribute) {
            // Some tools go by the group and some by the material.
            let name = self.material(run[0].attribute);
            writeln!(out, "g {name}\nusemtl {name}")?;
            for WeldedTriangle { vertices: [a, b, c], .. } in run {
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
        for attribute in self.0.mesh.triangles.iter().map(|triangle| triangle.attribute).collect::<BTreeSet<_>>() {
            let [red, green, blue] = color(attribute).map(|channel| f32::from(channel) / 255.0);
            writeln!(out, "newmtl {}\nKd {red:.3} {green:.3} {blue:.3}", self.0.material(attribute))?;
        }
        Ok(())
    }
}
