//! The triangle lists, strips and fans of a glTF mesh.

use glam::{DMat4, DVec3, Vec3};

use super::accessor::Accessor;
use super::buffers::Buffers;
use super::json::Json;
use super::skin::{Influences, Skin};
use super::{Result, extensions};

/// The most morph targets that may apply to a primitive at once.
const MAX_ACTIVE_TARGETS: usize = 256;

#[derive(Clone, Copy, PartialEq)]
enum Topology {
    List,
    Strip,
    Fan,
}

/// A morph target's displacements, and its weight.
type Target<'a> = (Accessor<'a>, f64);

/// A mesh primitive that has triangles.
pub struct Primitive<'a, 'b> {
    json: Json<'a>,
    attributes: Json<'a>,
    buffers: &'a Buffers<'b>,
    topology: Topology,
    positions: Accessor<'a>,
    indices: Option<Accessor<'a>>,
    /// The material's name, which may be empty.
    pub material: &'a str,
    /// Whether the material is drawn from both sides.
    pub is_double_sided: bool,
}

impl<'a, 'b> Primitive<'a, 'b> {
    /// The primitives of `mesh` that have triangles.
    pub fn all_of(mesh: Json<'a>, buffers: &'a Buffers<'b>) -> Result<Vec<Self>> {
        mesh.list("primitives")?.into_iter().filter_map(|json| Self::new(json, buffers).transpose()).collect()
    }

    fn new(json: Json<'a>, buffers: &'a Buffers<'b>) -> Result<Option<Self>> {
        let topology = match json.optional::<usize>("mode")? {
            // Points and lines.
            Some(0..=3) => return Ok(None),
            Some(4) | None => Topology::List,
            Some(5) => Topology::Strip,
            Some(6) => Topology::Fan,
            Some(_) => return Err(json.error("has an unknown mode")),
        };
        let attributes = json.required("attributes")?;
        let Some(positions) = Accessor::member(attributes, "POSITION", 3, buffers)? else { return Ok(None) };
        let indices = match json.optional::<Json>("indices")? {
            Some(index) => Some(Accessor::indices(index.resolve("accessors")?, buffers)?),
            None => None,
        };
        let is_compressed = extensions::find(json, extensions::DRACO).is_some();
        if is_compressed && (positions.has_no_data() || indices.as_ref().is_some_and(Accessor::has_no_data)) {
            return Err(extensions::unsupported(extensions::DRACO));
        }
        // The triangles do not need their material, so a faulty one counts as having no name.
        let material = json.optional::<Json>("material")?.and_then(|index| index.resolve("materials").ok());
        let is_double_sided =
            material.is_some_and(|material| matches!(material.optional("doubleSided"), Ok(Some(true))));
        let material = material.and_then(Json::name).unwrap_or("");
        let primitive = Self { json, attributes, buffers, topology, positions, indices, material, is_double_sided };
        Ok((primitive.triangle_count() > 0).then_some(primitive))
    }

    pub fn triangle_count(&self) -> usize {
        let corner_count = self.indices.as_ref().unwrap_or(&self.positions).count;
        if self.topology == Topology::List { corner_count / 3 } else { corner_count.saturating_sub(2) }
    }

    pub fn is_skinned(&self) -> bool {
        matches!(self.attributes.optional::<Json>("JOINTS_0"), Ok(Some(_)))
    }

    /// Appends the triangles once for each of `transforms`, which a skin overrides.
    ///
    /// A transform that mirrors a triangle reverses its winding, to keep its front.
    pub fn append_triangles(
        &self,
        skin: Option<&Skin>,
        morph_weights: &[f32],
        transforms: impl Iterator<Item = DMat4>,
        triangles: &mut Vec<[Vec3; 3]>,
    ) -> Result<()> {
        let targets = self.active_targets(morph_weights)?;
        if self.positions.has_no_data() && targets.is_empty() {
            return Err(self.json.error("has no plain positions"));
        }
        let skin = skin.filter(|_| self.is_skinned());
        let influences = if skin.is_some() { Influences::all_of(self.attributes, self.buffers)? } else { Vec::new() };
        for transform in transforms {
            let is_node_mirrored = transform.determinant() < 0.0;
            let transform_of = |vertex| match skin {
                Some(skin) => skin
                    .transform(&influences, vertex)
                    .ok_or_else(|| self.json.error("has a vertex with no valid joint")),
                None => Ok(transform),
            };
            let place = |vertex| self.position(vertex, &targets, transform_of(vertex)?);
            for triangle in 0..self.triangle_count() {
                let [a, b, c] = self.vertices_of(triangle);
                // A strip repeats a vertex to jump to its next run.
                if self.topology == Topology::Strip && (a == b || b == c || c == a) {
                    continue;
                }
                let is_mirrored = if skin.is_some() { transform_of(a)?.determinant() < 0.0 } else { is_node_mirrored };
                let [b, c] = if is_mirrored { [c, b] } else { [b, c] };
                triangles.push([place(a)?, place(b)?, place(c)?]);
            }
        }
        Ok(())
    }

    /// The morph targets that move vertices under `weights`.
    fn active_targets(&self, weights: &[f32]) -> Result<Vec<Target<'a>>> {
        let mut active = Vec::new();
        if weights.iter().all(|&weight| weight == 0.0) {
            return Ok(active);
        }
        for (target, &weight) in
            self.json.list("targets")?.into_iter().zip(weights).filter(|&(_, &weight)| weight != 0.0)
        {
            active.extend(Accessor::member(target, "POSITION", 3, self.buffers)?.map(|moves| (moves, weight.into())));
        }
        if active.len() > MAX_ACTIVE_TARGETS {
            return Err(self.json.error(format_args!("has more than {MAX_ACTIVE_TARGETS} morph targets in use")));
        }
        Ok(active)
    }

    fn vertices_of(&self, triangle: usize) -> [usize; 3] {
        let corners = match self.topology {
            Topology::List => [3 * triangle, 3 * triangle + 1, 3 * triangle + 2],
            Topology::Strip => [triangle, triangle + 1 + triangle % 2, triangle + 2 - triangle % 2],
            Topology::Fan => [triangle + 1, triangle + 2, 0],
        };
        self.indices.as_ref().map_or(corners, |indices| corners.map(|corner| indices.index(corner)))
    }

    fn position(&self, vertex: usize, targets: &[Target<'_>], transform: DMat4) -> Result<Vec3> {
        let read = |accessor: &Accessor<'_>| {
            accessor
                .element(vertex)
                .map(DVec3::from)
                .ok_or_else(|| self.json.error("has an index past its last vertex"))
        };
        let mut local = read(&self.positions)?;
        for (moves, weight) in targets {
            local += read(moves)? * *weight;
        }
        let world = transform.transform_point3(local).as_vec3();
        if world.is_finite() { Ok(world) } else { Err(self.json.error("has a vertex that is not finite")) }
    }
}
