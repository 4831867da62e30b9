//! glTF 2.0 and GLB: the triangles of the default scene, in world space.
//!
//! Only what those triangles depend on is read, so a fault in a texture or an unused mesh is not an error.

mod accessor;
mod buffers;
mod container;
mod json;
mod primitive;
mod scene;

use std::collections::hash_map::Entry;

pub use buffers::MAX_BUFFERS;
use buffers::{Buffers, LoadFile};
use container::Container;
use json::Json;
use primitive::Primitive;
use rustc_hash::FxHashMap;

use crate::named::{LimitError, MAX_TRIANGLES, NamedTriangles, PartTable};

/// The extensions that change the triangles, each with the top-level array in which it is refused. A file that uses
/// compression without requiring it also has the uncompressed data.
const UNSUPPORTED_EXTENSIONS: [(&str, &str); 4] = [
    ("KHR_draco_mesh_compression", "extensionsRequired"),
    ("EXT_meshopt_compression", "extensionsRequired"),
    ("KHR_meshopt_compression", "extensionsRequired"),
    ("EXT_mesh_gpu_instancing", "extensionsUsed"),
];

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
    Unsupported(&'static str),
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
    let container = Container::read(data)?;
    let root = Json::root(&container.document);
    check_extensions(root)?;
    let instances = scene::instances(root)?;
    let buffers = Buffers::new(root, container.binary, load_file)?;

    // Triangles are counted before any is stored, since a small file can instance a large mesh many times.
    let mut meshes = FxHashMap::default();
    let mut triangle_count = 0usize;
    for instance in &instances {
        let primitives = match meshes.entry(instance.mesh_index) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => entry.insert(Primitive::all_of(instance.mesh, &buffers)?),
        };
        triangle_count = primitives.iter().map(Primitive::triangle_count).fold(triangle_count, usize::saturating_add);
        if triangle_count > MAX_TRIANGLES {
            return Err(LimitError::Triangles.into());
        }
    }
    if triangle_count == 0 {
        return Err(GltfError::NoTriangles);
    }

    let mut model = NamedTriangles::default();
    let mut parts = PartTable::default();
    for instance in &instances {
        for primitive in &meshes[&instance.mesh_index] {
            primitive.append_triangles(instance.transform, &mut model.corners)?;
            model.part_of.resize(model.corners.len(), parts.intern(instance.name, primitive.material)?);
        }
    }
    Ok(NamedTriangles { parts: parts.into_vec(), ..model })
}

fn check_extensions(root: Json<'_>) -> Result<()> {
    for (extension, array) in UNSUPPORTED_EXTENSIONS {
        if root.list::<&str>(array)?.contains(&extension) {
            return Err(GltfError::Unsupported(extension));
        }
    }
    Ok(())
}
