//! `EXT_mesh_gpu_instancing`, by which one node draws its mesh many times.

use glam::{DMat4, DQuat, DVec3};

use super::accessor::Accessor;
use super::buffers::Buffers;
use super::json::Json;
use super::{Result, extensions};

/// The copies of a node's mesh. Without the extension there is one.
pub struct Instancing<'a> {
    pub count: usize,
    translations: Option<Accessor<'a>>,
    rotations: Option<Accessor<'a>>,
    scales: Option<Accessor<'a>>,
}

impl<'a> Instancing<'a> {
    pub fn of(node: Json<'_>, buffers: &'a Buffers<'_>) -> Result<Self> {
        let Some(extension) = extensions::find(node, extensions::INSTANCING) else {
            return Ok(Self { count: 1, translations: None, rotations: None, scales: None });
        };
        let attributes = extension.required("attributes")?;
        let translations = Accessor::member(attributes, "TRANSLATION", 3, buffers)?;
        let rotations = Accessor::member(attributes, "ROTATION", 4, buffers)?;
        let scales = Accessor::member(attributes, "SCALE", 3, buffers)?;
        let counts = [&translations, &rotations, &scales].map(|accessor| Some(accessor.as_ref()?.count));
        let mut counts = counts.into_iter().flatten();
        let count = counts.next().unwrap_or(1);
        if counts.any(|other| other != count) {
            return Err(attributes.error("has accessors of different lengths"));
        }
        Ok(Self { count, translations, rotations, scales })
    }

    /// From each copy's space to the node's.
    pub fn transforms(&self) -> impl Iterator<Item = DMat4> {
        (0..self.count).map(|copy| {
            let vector = |accessor: &Option<Accessor<'_>>| accessor.as_ref()?.element(copy).map(DVec3::from);
            let rotation = self.rotations.as_ref().and_then(|rotations| rotations.element(copy));
            DMat4::from_scale_rotation_translation(
                vector(&self.scales).unwrap_or(DVec3::ONE),
                rotation.map_or(DQuat::IDENTITY, |rotation| DQuat::from_array(rotation).normalize()),
                vector(&self.translations).unwrap_or(DVec3::ZERO),
            )
        })
    }
}
