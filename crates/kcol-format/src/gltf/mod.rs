//! glTF 2.0 and GLB: the triangles of the default scene, where its nodes put them. No image is ever read.

mod accessor;
mod container;

use accessor::{Accessor, Buffers};
pub use container::MAX_BUFFERS;
use glam::{DMat4, Mat4, Quat, Vec3};
use gltf_json::mesh::{Mode, Semantic};
use gltf_json::validation::Checked;
use gltf_json::{Index, Node, Root};

use crate::named::{Excess, MAX_TRIANGLES, NamedTriangles, Parts};

/// Extensions without which the triangles would be wrong or missing.
const UNSUPPORTED: [&str; 4] =
    ["KHR_draco_mesh_compression", "EXT_meshopt_compression", "KHR_meshopt_compression", "EXT_mesh_gpu_instancing"];

/// Why a glTF cannot be read.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[expect(missing_docs, reason = "each message documents its variant")]
pub enum GltfError {
    #[error("this is not glTF 2.0 ({0}); export the model again as glTF 2.0 or OBJ")]
    Syntax(String),
    #[error("byte {0:#x}: a GLB chunk runs past the end; the file may have been cut short, so copy it again")]
    Truncated(usize),
    #[error("{kind} {index} {fault}; export the model again")]
    Invalid { kind: &'static str, index: usize, fault: &'static str },
    #[error("its buffer `{uri}` cannot be read: {reason}; keep that file beside the glTF, or export a single .glb")]
    Buffer { uri: String, reason: String },
    #[error("its buffers hold more than {} MiB, which is the limit; export it without textures", MAX_BUFFERS >> 20)]
    TooLarge,
    #[error("it uses {0}, which is not supported; export the model again with that turned off")]
    Unsupported(&'static str),
    #[error("its scene has no triangles; export the model again, with its meshes selected")]
    NoTriangles,
    #[error(transparent)]
    Excess(#[from] Excess),
}

type Result<T> = std::result::Result<T, GltfError>;

/// Reads a glTF or a GLB. `load` gives up to so many bytes of the file at a relative path, or says why it cannot.
pub fn read(
    data: &[u8],
    load: impl FnMut(&str, usize) -> std::result::Result<Vec<u8>, String>,
) -> Result<NamedTriangles> {
    let (root, binary) = container::parse(data)?;
    let changes_triangles = |name: &&str| {
        // A file that merely uses compression also has the plain data.
        let listed = if name.ends_with("compression") { &root.extensions_required } else { &root.extensions_used };
        listed.iter().any(|listed| listed == name)
    };
    if let Some(name) = UNSUPPORTED.into_iter().find(changes_triangles) {
        return Err(GltfError::Unsupported(name));
    }
    let buffers = Buffers { root: &root, data: container::buffers(&root, binary, load)? };
    let meshes = (0..root.meshes.len()).map(|mesh| surfaces(&buffers, mesh)).collect::<Result<Vec<_>>>()?;
    let instances = instances(&root)?;

    // Counted first, since a small file can place a large mesh many times.
    let mesh_sizes: Vec<usize> = meshes.iter().map(|mesh| mesh.iter().map(Surface::triangle_count).sum()).collect();
    match instances.iter().map(|instance| mesh_sizes[instance.mesh]).fold(0, usize::saturating_add) {
        0 => return Err(GltfError::NoTriangles),
        count if count > MAX_TRIANGLES => return Err(Excess::Triangles.into()),
        _ => {}
    }
    let (mut model, mut parts) = (NamedTriangles::default(), Parts::default());
    for instance in &instances {
        for surface in &meshes[instance.mesh] {
            surface.place(instance.transform, &mut model.corners)?;
            model.part_of.resize(model.corners.len(), parts.number(instance.name, surface.material)?);
        }
    }
    Ok(NamedTriangles { parts: parts.into_vec(), ..model })
}

/// The item that `index` names among `items`, which are of `kind`.
fn item<'a, T, I>(items: &'a [T], index: Index<I>, kind: &'static str) -> Result<&'a T> {
    items.get(index.value()).ok_or(GltfError::Invalid {
        kind,
        index: index.value(),
        fault: "is used but does not exist",
    })
}

/// A mesh where one node puts it.
struct Instance<'a> {
    mesh: usize,
    name: &'a str,
    transform: DMat4,
}

/// The meshes of the scene, in the order of a depth-first walk.
fn instances(root: &Root) -> Result<Vec<Instance<'_>>> {
    let mut pending: Vec<_> = top_nodes(root)?.into_iter().rev().map(|index| (index, DMat4::IDENTITY)).collect();
    let mut reached = vec![false; root.nodes.len()];
    let mut instances = Vec::new();
    while let Some((index, parent)) = pending.pop() {
        let node = item(&root.nodes, index, "node")?;
        if std::mem::replace(&mut reached[index.value()], true) {
            return Err(GltfError::Invalid { kind: "node", index: index.value(), fault: "has more than one parent" });
        }
        let transform = parent * local_transform(node);
        pending.extend(node.children.iter().flatten().rev().map(|&child| (child, transform)));
        if let Some(mesh) = node.mesh {
            let name = node.name.as_ref().or(item(&root.meshes, mesh, "mesh")?.name.as_ref());
            // The format has a skinned mesh ignore its node's transform.
            let transform = if node.skin.is_some() { DMat4::IDENTITY } else { transform };
            instances.push(Instance { mesh: mesh.value(), name: name.map_or("", String::as_str), transform });
        }
    }
    Ok(instances)
}

/// The nodes of the default scene, or of the first, or with no scene every node that has no parent.
fn top_nodes(root: &Root) -> Result<Vec<Index<Node>>> {
    if !root.scenes.is_empty() {
        return Ok(item(&root.scenes, root.scene.unwrap_or(Index::new(0)), "scene")?.nodes.clone());
    }
    let children = root.nodes.iter().flat_map(|node| node.children.iter().flatten());
    let children: rustc_hash::FxHashSet<usize> = children.map(Index::value).collect();
    Ok((0..root.nodes.len()).filter(|node| !children.contains(node)).map(|node| Index::new(node as u32)).collect())
}

fn local_transform(node: &Node) -> DMat4 {
    if let Some(matrix) = &node.matrix {
        return Mat4::from_cols_array(matrix).as_dmat4();
    }
    let vector = |vector: Option<[f32; 3]>, default| vector.map_or(default, Vec3::from).as_dvec3();
    let rotation = Quat::from_array(node.rotation.unwrap_or_default().0).as_dquat().normalize();
    DMat4::from_scale_rotation_translation(
        vector(node.scale, Vec3::ONE),
        rotation,
        vector(node.translation, Vec3::ZERO),
    )
}

/// A primitive that has triangles.
struct Surface<'a> {
    mesh: usize,
    mode: Mode,
    positions: Accessor<'a>,
    indices: Option<Accessor<'a>>,
    material: &'a str,
}

fn surfaces<'a>(buffers: &'a Buffers<'a>, mesh: usize) -> Result<Vec<Surface<'a>>> {
    let root = buffers.root;
    let mut surfaces = Vec::new();
    for primitive in &root.meshes[mesh].primitives {
        let Checked::Valid(mode) = primitive.mode else {
            return Err(GltfError::Invalid { kind: "mesh", index: mesh, fault: "has a primitive of an unknown mode" });
        };
        let positions = primitive.attributes.get(&Checked::Valid(Semantic::Positions));
        let (Some(&positions), Mode::Triangles | Mode::TriangleStrip | Mode::TriangleFan) = (positions, mode) else {
            continue;
        };
        let material = primitive.material.map(|index| item(&root.materials, index, "material")).transpose()?;
        surfaces.push(Surface {
            mesh,
            mode,
            positions: buffers.positions(positions)?,
            indices: primitive.indices.map(|indices| buffers.indices(indices)).transpose()?,
            material: material.and_then(|material| material.name.as_deref()).unwrap_or(""),
        });
    }
    surfaces.retain(|surface| surface.triangle_count() > 0);
    Ok(surfaces)
}

impl Surface<'_> {
    fn triangle_count(&self) -> usize {
        let corners = self.indices.as_ref().unwrap_or(&self.positions).count;
        if self.mode == Mode::Triangles { corners / 3 } else { corners.saturating_sub(2) }
    }

    fn place(&self, transform: DMat4, triangles: &mut Vec<[Vec3; 3]>) -> Result<()> {
        let invalid = |fault| GltfError::Invalid { kind: "mesh", index: self.mesh, fault };
        let mirrored = transform.determinant() < 0.0;
        let position = |vertex: usize| {
            let local = self.positions.position(vertex).ok_or(invalid("has an index past its last vertex"))?;
            let placed = transform.transform_point3(local).as_vec3();
            if placed.is_finite() { Ok(placed) } else { Err(invalid("has a vertex that is not finite")) }
        };
        for at in 0..self.triangle_count() {
            let corners = match self.mode {
                Mode::TriangleStrip => [at, at + 1 + at % 2, at + 2 - at % 2],
                Mode::TriangleFan => [at + 1, at + 2, 0],
                _ => [3 * at, 3 * at + 1, 3 * at + 2],
            };
            let [a, b, c] = corners.map(|corner| self.indices.as_ref().map_or(corner, |indices| indices.index(corner)));
            // A strip repeats a vertex to jump to its next run.
            if self.mode != Mode::TriangleStrip || (a != b && b != c && c != a) {
                let [a, b, c] = [position(a)?, position(b)?, position(c)?];
                triangles.push(if mirrored { [a, c, b] } else { [a, b, c] });
            }
        }
        Ok(())
    }
}
