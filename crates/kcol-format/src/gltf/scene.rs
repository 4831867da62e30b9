//! Flattens a glTF's node hierarchy into mesh instances.

use glam::{DMat4, Mat4, Quat, Vec3};
use rustc_hash::FxHashSet;

use super::Result;
use super::json::Json;

/// One node's use of a mesh.
pub struct Instance<'a> {
    pub mesh: Json<'a>,
    pub mesh_index: usize,
    /// The node's name, or else the mesh's.
    pub name: &'a str,
    /// From the mesh's space to the world's.
    pub transform: DMat4,
}

/// The instances in the scene, in depth-first order.
pub fn instances(root: Json<'_>) -> Result<Vec<Instance<'_>>> {
    let nodes: Vec<Json> = root.list("nodes")?;
    let mut stack: Vec<_> = root_nodes(root, &nodes)?.into_iter().rev().map(|index| (index, DMat4::IDENTITY)).collect();
    let mut visited = vec![false; nodes.len()];
    let mut instances = Vec::new();
    while let Some((index, parent_transform)) = stack.pop() {
        let node = nodes[index];
        if std::mem::replace(&mut visited[index], true) {
            return Err(node.error("has more than one parent"));
        }
        let transform = parent_transform * local_transform(node)?;
        stack.extend(node_indices(node, "children")?.into_iter().rev().map(|child| (child, transform)));
        if let Some(mesh_index) = node.optional("mesh")? {
            instances.push(instance(node, mesh_index, transform)?);
        }
    }
    Ok(instances)
}

fn instance<'a>(node: Json<'a>, mesh_index: Json<'a>, transform: DMat4) -> Result<Instance<'a>> {
    let mesh = mesh_index.resolve("meshes")?;
    let name = match node.optional("name")? {
        Some(name) => name,
        None => mesh.optional("name")?.unwrap_or(""),
    };
    // The specification says that a skinned mesh ignores its node's transform.
    let is_skinned = node.optional::<Json>("skin")?.is_some();
    let transform = if is_skinned { DMat4::IDENTITY } else { transform };
    Ok(Instance { mesh, mesh_index: mesh_index.parse()?, name, transform })
}

/// The nodes of the default scene, or else of the first. Without scenes, every node that has no parent.
fn root_nodes(root: Json<'_>, nodes: &[Json<'_>]) -> Result<Vec<usize>> {
    if let Some(&first_scene) = root.list::<Json>("scenes")?.first() {
        let scene = root.optional::<Json>("scene")?.map_or(Ok(first_scene), |index| index.resolve("scenes"))?;
        return node_indices(scene, "nodes");
    }
    let mut children = FxHashSet::default();
    for &node in nodes {
        children.extend(node_indices(node, "children")?);
    }
    Ok((0..nodes.len()).filter(|index| !children.contains(index)).collect())
}

/// The array `name` of `owner`, whose elements must be the indices of nodes that exist.
fn node_indices(owner: Json<'_>, name: &str) -> Result<Vec<usize>> {
    owner.list::<Json>(name)?.into_iter().map(|index| index.resolve("nodes").and_then(|_| index.parse())).collect()
}

fn local_transform(node: Json<'_>) -> Result<DMat4> {
    if let Some(matrix) = node.optional("matrix")? {
        return Ok(Mat4::from_cols_array(&matrix).as_dmat4());
    }
    let scale = node.optional("scale")?.map_or(Vec3::ONE, Vec3::from_array);
    let rotation = node.optional("rotation")?.map_or(Quat::IDENTITY, Quat::from_array);
    let translation = node.optional("translation")?.map_or(Vec3::ZERO, Vec3::from_array);
    Ok(DMat4::from_scale_rotation_translation(
        scale.as_dvec3(),
        rotation.as_dquat().normalize(),
        translation.as_dvec3(),
    ))
}
