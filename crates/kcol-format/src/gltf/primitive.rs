//! The triangle lists, strips and fans of a glTF mesh.

use glam::{DMat4, Vec3};

use super::Result;
use super::accessor::Accessor;
use super::buffers::Buffers;
use super::json::Json;

#[derive(Clone, Copy, PartialEq)]
enum Topology {
    List,
    Strip,
    Fan,
}

/// A mesh primitive that has triangles.
pub struct Primitive<'a> {
    json: Json<'a>,
    topology: Topology,
    positions: Accessor<'a>,
    indices: Option<Accessor<'a>>,
    /// The material's name, which may be empty.
    pub material: &'a str,
}

impl<'a> Primitive<'a> {
    /// The primitives of `mesh` that have triangles.
    pub fn all_of(mesh: Json<'a>, buffers: &'a Buffers<'_>) -> Result<Vec<Self>> {
        mesh.list("primitives")?.into_iter().filter_map(|json| Self::new(json, buffers).transpose()).collect()
    }

    fn new(json: Json<'a>, buffers: &'a Buffers<'_>) -> Result<Option<Self>> {
        let topology = match json.optional::<usize>("mode")? {
            // Points and lines.
            Some(0..=3) => return Ok(None),
            Some(4) | None => Topology::List,
            Some(5) => Topology::Strip,
            Some(6) => Topology::Fan,
            Some(_) => return Err(json.error("has an unknown mode")),
        };
        let Some(positions) = json.required::<Json>("attributes")?.optional::<Json>("POSITION")? else {
            return Ok(None);
        };
        let positions = Accessor::positions(positions.resolve("accessors")?, buffers)?;
        let indices = match json.optional::<Json>("indices")? {
            Some(index) => Some(Accessor::indices(index.resolve("accessors")?, buffers)?),
            None => None,
        };
        let material = match json.optional::<Json>("material")? {
            Some(index) => index.resolve("materials")?.optional("name")?.unwrap_or(""),
            None => "",
        };
        let primitive = Self { json, topology, positions, indices, material };
        Ok((primitive.triangle_count() > 0).then_some(primitive))
    }

    pub fn triangle_count(&self) -> usize {
        let corner_count = self.indices.as_ref().unwrap_or(&self.positions).count;
        if self.topology == Topology::List { corner_count / 3 } else { corner_count.saturating_sub(2) }
    }

    /// Appends the transformed triangles. A transform that mirrors them reverses their winding, to keep their fronts.
    pub fn append_triangles(&self, transform: DMat4, triangles: &mut Vec<[Vec3; 3]>) -> Result<()> {
        let is_mirrored = transform.determinant() < 0.0;
        for triangle in 0..self.triangle_count() {
            let vertices @ [a, b, c] = self.vertices_of(triangle);
            // A strip repeats a vertex to jump to its next run.
            if self.topology == Topology::Strip && (a == b || b == c || c == a) {
                continue;
            }
            let [a, b, c] = if is_mirrored { [a, c, b] } else { vertices };
            triangles.push([self.position(a, transform)?, self.position(b, transform)?, self.position(c, transform)?]);
        }
        Ok(())
    }

    fn vertices_of(&self, triangle: usize) -> [usize; 3] {
        let corners = match self.topology {
            Topology::List => [3 * triangle, 3 * triangle + 1, 3 * triangle + 2],
            Topology::Strip => [triangle, triangle + 1 + triangle % 2, triangle + 2 - triangle % 2],
            Topology::Fan => [triangle + 1, triangle + 2, 0],
        };
        self.indices.as_ref().map_or(corners, |indices| corners.map(|corner| indices.index(corner)))
    }

    fn position(&self, vertex: usize, transform: DMat4) -> Result<Vec3> {
        let local = self.positions.position(vertex);
        let local = local.ok_or_else(|| self.json.error("has an index past its last vertex"))?;
        let world = transform.transform_point3(local).as_vec3();
        if world.is_finite() { Ok(world) } else { Err(self.json.error("has a vertex that is not finite")) }
    }
}
