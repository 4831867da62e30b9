//! glTF 2.0 and GLB: the triangles of the default scene, in world space.
//!
//! Only what those triangles depend on is read, so a fault in a texture or an unused mesh is not an error.

mod accessor;
mod buffers;
mod container;
mod extensions;
mod instancing;
mod json;
mod primitive;
mod scene;
mod skin;

use std::collections::hash_map::Entry;

pub use buffers::MAX_BUFFERS;
use buffers::{Buffers, LoadFile};
use container::GltfFile;
use instancing::Instancing;
use json::Json;
use primitive::Primitive;
use rustc_hash::FxHashMap;
use scene::Hierarchy;
use skin::Skin;

use crate::named::{LimitError, MAX_TRIANGLES, NamedTriangles, PartTable};

/// Why a glTF cannot be read.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[expect(missing_docs, reason = "each message documents its variant")]
pub enum GltfError {
    #[error("this is not glTF 2.0 ({0}); export the model again as glTF 2.0 or OBJ")]
    Syntax(String),
    #[error("byte {0:#x}: a GLB chunk runs past the end; the file may have been cut short, so copy it again")]
    Truncated(usize),
    #[error("{path} {fault}; export the model again")]
    Invalid { path: String, fault: String },
    #[error("its buffer `{uri}` cannot be read: {reason}; keep that file beside the glTF, or export a single .glb")]
    Buffer { uri: String, reason: String },
    #[error("its buffers hold more than {} MiB, which is the limit; export it without textures", MAX_BUFFERS >> 20)]
    TooLarge,
    #[error("it uses {0}, which is not supported; export the model again with that turned off")]
    Unsupported(String),
    #[error("its scene has no triangles; export the model again, with its meshes selected")]
    NoTriangles,
    #[error(transparent)]
    Limit(#[from] LimitError),
}

type Result<T, E = GltfError> = std::result::Result<T, E>;

/// Reads a glTF or a GLB.
///
/// `load_file` is given a relative path and a length. It returns at most that many bytes of the file, or the reason
/// why it cannot.
pub fn read(data: &[u8], mut load_file: impl FnMut(&str, usize) -> Result<Vec<u8>, String>) -> Result<NamedTriangles> {
    // The reader is not generic, so that it is compiled once.
    read_scene(data, &mut load_file)
}

fn read_scene<'a>(data: &'a [u8], load_file: LoadFile<'a>) -> Result<NamedTriangles> {
    let container = GltfFile::read(data)?;
    let root = Json::root(&container.document);
    extensions::check_required(root)?;
    let mut parts = PartTable::default();
    let instances = scene::instances(root, &mut parts)?;
    let buffers = Buffers::new(root, container.binary, load_file)?;

    // Triangles are counted before any is stored, since a small file can instance a large mesh many times.
    let mut meshes = FxHashMap::default();
    let mut triangle_count = 0usize;
    for instance in &instances {
        let primitives = match meshes.entry(instance.mesh_index) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => entry.insert(Primitive::all_of(instance.mesh, &buffers)?),
        };
        if primitives.is_empty() {
            continue;
        }
        let each = primitives.iter().map(Primitive::triangle_count).fold(0, usize::saturating_add);
        triangle_count =
            triangle_count.saturating_add(each.saturating_mul(Instancing::of(instance.node, &buffers)?.count));
        if triangle_count > MAX_TRIANGLES {
            return Err(LimitError::Triangles.into());
        }
    }
    if triangle_count == 0 {
        return Err(GltfError::NoTriangles);
    }

    let mut model = NamedTriangles::default();
    let mut hierarchy = Hierarchy::new(root)?;
    let mut skins = FxHashMap::default();
    for instance in &instances {
        let primitives = &meshes[&instance.mesh_index];
        if primitives.is_empty() {
            continue;
        }
        let skin = match instance.node.optional::<Json>("skin")? {
            Some(index) if primitives.iter().any(Primitive::is_skinned) => {
                Some(&*match skins.entry(index.parse::<usize>()?) {
                    Entry::Occupied(entry) => entry.into_mut(),
                    Entry::Vacant(entry) => entry.insert(Skin::new(index.resolve("skins")?, &mut hierarchy, &buffers)?),
                })
            }
            _ => None,
        };
        let morph_weights = instance.morph_weights()?;
        let instancing = Instancing::of(instance.node, &buffers)?;
        for primitive in primitives {
            let transforms = instancing.transforms().map(|transform| instance.transform * transform);
            primitive.append_triangles(skin, &morph_weights, transforms, &mut model.corners)?;
            model.is_double_sided.resize(model.corners.len(), primitive.is_double_sided);
            model
                .part_of
                .resize(model.corners.len(), parts.intern(instance.name, primitive.material, instance.parent)?);
        }
    }
    parts.store_in(&mut model);
    Ok(model)
}
