//! Flattens a glTF's node hierarchy into mesh instances.

use glam::{DMat4, Mat4, Quat, Vec3};
use rustc_hash::FxHashSet;

use super::Result;
use super::json::Json;
use crate::named::PartTable;

/// One node's use of a mesh.
pub struct Instance<'a> {
    pub node: Json<'a>,
    pub mesh: Json<'a>,
    pub mesh_index: usize,
    /// The node's name, or else the mesh's.
    pub name: &'a str,
    /// The nearest of its other names: the mesh's, then those of the nodes above.
    pub parent: Option<u32>,
    /// From the mesh's space to the world's.
    pub transform: DMat4,
}

impl Instance<'_> {
    /// The weight of each morph target: the node's, or else the mesh's.
    pub fn morph_weights(&self) -> Result<Vec<f32>> {
        self.node.optional("weights")?.map_or_else(|| self.mesh.list("weights"), Ok)
    }
}

/// The instances in the scene, in depth-first order. Their other names are added to `names`.
pub fn instances<'a>(root: Json<'a>, names: &mut PartTable) -> Result<Vec<Instance<'a>>> {
    let nodes: Vec<Json> = root.list("nodes")?;
    let mut stack: Vec<_> =
        root_nodes(root, &nodes)?.into_iter().rev().map(|index| (index, DMat4::IDENTITY, None)).collect();
    let mut visited = vec![false; nodes.len()];
    let mut instances = Vec::new();
    while let Some((index, parent_transform, parent)) = stack.pop() {
        let node = nodes[index];
        if std::mem::replace(&mut visited[index], true) {
            return Err(node.error("has more than one parent"));
        }
        let transform = parent_transform * local_transform(node)?;
        let children = node_indices(node, "children")?;
        if !children.is_empty() {
            let around_children = names.nest(node.name().unwrap_or(""), parent);
            stack.extend(children.into_iter().rev().map(|child| (child, transform, around_children)));
        }
        if let Some(mesh_index) = node.optional::<Json>("mesh")? {
            let mesh = mesh_index.resolve("meshes")?;
            let mesh_name = mesh.name().unwrap_or("");
            let name = node.name().unwrap_or(mesh_name);
            let parent = if name == mesh_name { parent } else { names.nest(mesh_name, parent) };
            instances.push(Instance { node, mesh, mesh_index: mesh_index.parse()?, name, parent, transform });
        }
    }
    Ok(instances)
}

/// Finds where any node is, since a skin's joints need not be in the scene.
pub struct Hierarchy<'a> {
    nodes: Vec<Json<'a>>,
    parents: Vec<Option<usize>>,
    world_transforms: Vec<Option<DMat4>>,
}

impl<'a> Hierarchy<'a> {
    pub fn new(root: Json<'a>) -> Result<Self> {
        let nodes: Vec<Json> = root.list("nodes")?;
        let mut parents = vec![None; nodes.len()];
        for (parent, &node) in nodes.iter().enumerate() {
            // A fault in a node outside the scene must not refuse the file.
            for child in node_indices(node, "children").unwrap_or_default() {
                parents[child] = Some(parent);
            }
        }
        Ok(Self { world_transforms: vec![None; nodes.len()], nodes, parents })
    }

    pub fn world_transform(&mut self, node: usize) -> Result<DMat4> {
        let mut unplaced = Vec::new();
        let mut transform = DMat4::IDENTITY;
        for ancestor in std::iter::successors(Some(node), |&child| self.parents[child]) {
            if let Some(known) = self.world_transforms[ancestor] {
                transform = known;
                break;
            }
            if unplaced.len() == self.nodes.len() {
                return Err(self.nodes[ancestor].error("is its own ancestor"));
            }
            unplaced.push(ancestor);
        }
        for index in unplaced.into_iter().rev() {
            transform *= local_transform(self.nodes[index])?;
            self.world_transforms[index] = Some(transform);
        }
        Ok(transform)
    }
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
