//! A course as a mesh that can be edited, in which neighbouring triangles share their vertices.

use std::collections::HashMap;

use kcol_core::triangle::least_height;
use kcol_core::weld::{VectorTable, Welder};
use kcol_core::{DVec3, Prism, Vec3};
use kcol_source::{Content, Source, copies_of};

/// A KCL stores one corner of each triangle, so neighbours' rebuilt corners differ a little. Closer ones are welded.
const WELD_DISTANCE: f32 = 0.04;

/// The result of [`weld`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Welded {
    /// The vertices.
    pub vertices: Vec<[f32; 3]>,
    /// The triangles, in the source's order.
    pub triangles: Vec<WeldedTriangle>,
    /// The prisms that were left out, since they have no triangle.
    pub degenerate: Vec<u32>,
    /// The prisms that were left out as copies. A triangle on the border of a KCL's models has a prism in each.
    pub copies: Vec<u32>,
}

/// A triangle of a [`Welded`] mesh.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct WeldedTriangle {
    /// The indices of its corners, counter-clockwise seen from the front.
    pub vertices: [usize; 3],
    /// Its attribute.
    pub attribute: u16,
}

/// The indexed mesh that [`export`](crate::export) writes. No two of its triangles have the same three vertices.
pub fn weld(source: &Source) -> Welded {
    let (mut vertices, triangles) = match Content::of(source) {
        Content::Kcl(kcl) => weld_prisms(&kcl.prisms().collect::<Vec<_>>()),
        Content::Triangles { corners, attributes } => {
            let mut table = VectorTable::default();
            let triangle = |(&corners, &attribute): (&[Vec3; 3], &u16)| {
                Prism::from_triangle(corners, attribute)?;
                Some(WeldedTriangle { vertices: corners.map(|corner| table.intern(corner)), attribute })
            };
            let triangles = corners.iter().zip(attributes).map(triangle).collect();
            (table.vectors, triangles)
        }
    };
    let copies = copies_of(source);
    let firsts = (0..).zip(triangles).filter(|(index, _)| copies.binary_search(index).is_err());
    let (sound, degenerate): (Vec<_>, Vec<_>) = firsts.partition(|(_, triangle)| triangle.is_some());
    let degenerate = degenerate.into_iter().map(|(index, _)| index).collect();
    let mut triangles: Vec<_> = sound.into_iter().filter_map(|(_, triangle)| triangle).collect();
    separate_coincident(&mut vertices, &mut triangles);
    Welded { vertices: vertices.into_iter().map(Into::into).collect(), triangles, degenerate, copies }
}

/// The vertices of `prisms`, and the triangle of each that is not degenerate.
fn weld_prisms(prisms: &[Prism]) -> (Vec<Vec3>, Vec<Option<WeldedTriangle>>) {
    let mut welder = Welder::new(WELD_DISTANCE);
    // The stored corners are the model's own, so they go in first and the rebuilt ones are welded to them.
    for prism in prisms.iter().filter(|prism| prism.triangle().is_some()) {
        welder.weld(prism.corner, |_| false);
    }
    let triangle = |prism: &Prism| {
        let corners = prism.triangle()?;
        // Moving a corner further than this could flip a thin triangle.
        let allowed = least_height(corners) / 8.0;
        let index = |corner: DVec3| welder.weld(corner.as_vec3(), |other| other.as_dvec3().distance(corner) <= allowed);
        Some(WeldedTriangle { vertices: corners.map(index), attribute: prism.attribute })
    };
    let triangles = prisms.iter().map(triangle).collect();
    (welder.table.vectors, triangles)
}

/// Gives a triangle copies of its vertices if an earlier one has the same three, as the back of a two-sided wall does.
///
/// Blender keeps only one face on any three vertices. Neighbours share the copies, so the back stays in one piece.
fn separate_coincident(vertices: &mut Vec<Vec3>, triangles: &mut [WeldedTriangle]) {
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
