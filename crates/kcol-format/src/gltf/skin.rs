//! Skins, which place a mesh's vertices by joints instead of by its node.

use glam::DMat4;

use super::Result;
use super::accessor::Accessor;
use super::buffers::Buffers;
use super::json::Json;
use super::scene::Hierarchy;

/// The most sets of four joints that a vertex may have.
const MAX_INFLUENCE_SETS: usize = 64;

/// For each joint, the transform from the mesh's space to the world's.
pub struct Skin(Vec<DMat4>);

/// Four joints for each vertex, and their weights.
pub struct Influences<'a> {
    joints: Accessor<'a>,
    weights: Accessor<'a>,
}

impl<'a> Influences<'a> {
    /// Every set in a primitive's `attributes`.
    pub fn all_of(attributes: Json<'_>, buffers: &'a Buffers<'_>) -> Result<Vec<Self>> {
        let mut sets = Vec::new();
        while let Some(joints) = Accessor::member(attributes, &format!("JOINTS_{}", sets.len()), 4, buffers)? {
            if sets.len() == MAX_INFLUENCE_SETS {
                return Err(attributes.error(format_args!("has more than {MAX_INFLUENCE_SETS} sets of joints")));
            }
            let weights = Accessor::member(attributes, &format!("WEIGHTS_{}", sets.len()), 4, buffers)?;
            sets.push(Self { joints, weights: weights.ok_or_else(|| attributes.error("has joints with no weights"))? });
        }
        Ok(sets)
    }
}

impl Skin {
    pub fn new(skin: Json<'_>, hierarchy: &mut Hierarchy<'_>, buffers: &Buffers<'_>) -> Result<Self> {
        let inverse_binds = Accessor::member(skin, "inverseBindMatrices", 16, buffers)?;
        let mut transforms = Vec::new();
        for (joint, node) in skin.required::<Vec<Json>>("joints")?.into_iter().enumerate() {
            let inverse_bind = match &inverse_binds {
                Some(matrices) => {
                    matrices.element(joint).ok_or_else(|| skin.error("has fewer matrices than joints"))?
                }
                None => DMat4::IDENTITY.to_cols_array(),
            };
            node.resolve("nodes")?;
            transforms.push(hierarchy.world_transform(node.parse()?)? * DMat4::from_cols_array(&inverse_bind));
        }
        Ok(Self(transforms))
    }

    /// The weighted mean of the joints of `vertex`, or `None` if it has none or names one that does not exist.
    pub fn transform(&self, sets: &[Influences<'_>], vertex: usize) -> Option<DMat4> {
        let mut sum = DMat4::ZERO;
        let mut total_weight = 0.0;
        for set in sets {
            let influences = set.joints.element::<4>(vertex)?.into_iter().zip(set.weights.element::<4>(vertex)?);
            for (joint, weight) in influences.filter(|&(_, weight)| weight != 0.0) {
                sum += *self.0.get(joint as usize)? * weight;
                total_weight += weight;
            }
        }
        // Quantised weights do not quite add up to 1.
        (total_weight > 0.0).then(|| sum * total_weight.recip())
    }
}
