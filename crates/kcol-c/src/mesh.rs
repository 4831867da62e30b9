//! Opens and frees meshes.

use std::ffi::{c_char, c_void};
use std::mem::MaybeUninit;
use std::sync::Arc;

use kcol::{GameMesh, Mesh, Source};

use crate::pointers::{create, input_array, input_path};
use crate::status::KcolStatus;

/// A mesh under the default rules, which are geometrically sound for any mesh.
pub struct KcolMesh(pub Mesh);

/// A mesh under Mario Kart Wii's rules, faults included.
pub struct KcolGameMesh(pub Arc<GameMesh>);

/// Opens a KCL, an archive that holds one, an OBJ or a glTF. On failure `*mesh` is null.
///
/// A path such as "track.szs/name.kcl" chooses a file in an archive. On Windows the path is in UTF-8.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kcol_mesh_open(
    path: *const c_char,
    mesh: Option<&mut MaybeUninit<*mut KcolMesh>>,
) -> KcolStatus {
    create(mesh, "mesh", || {
        // SAFETY: the header asks for a C string.
        let path = unsafe { input_path(path) }?;
        Mesh::open(path).map(KcolMesh)
    })
}

/// Decodes the `size` bytes of any file that kcol_mesh_open takes. On failure `*mesh` is null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kcol_mesh_from_bytes(
    bytes: *const c_void,
    size: usize,
    mesh: Option<&mut MaybeUninit<*mut KcolMesh>>,
) -> KcolStatus {
    create(mesh, "mesh", || {
        // SAFETY: the header asks for `size` bytes.
        let bytes = unsafe { input_array(bytes.cast(), size, "bytes") }?;
        Mesh::from_bytes(bytes).map(KcolMesh)
    })
}

/// Frees a mesh.
#[unsafe(no_mangle)]
pub extern "C" fn kcol_mesh_free(mesh: Option<Box<KcolMesh>>) {
    drop(mesh);
}

/// As kcol_mesh_open, for the game's rules. A model is first built into a KCL.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kcol_game_mesh_open(
    path: *const c_char,
    mesh: Option<&mut MaybeUninit<*mut KcolGameMesh>>,
) -> KcolStatus {
    create(mesh, "mesh", || {
        // SAFETY: the header asks for a C string.
        let path = unsafe { input_path(path) }?;
        Ok(KcolGameMesh(Arc::new(GameMesh::open(path)?)))
    })
}

/// As kcol_mesh_from_bytes, for the game's rules.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kcol_game_mesh_from_bytes(
    bytes: *const c_void,
    size: usize,
    mesh: Option<&mut MaybeUninit<*mut KcolGameMesh>>,
) -> KcolStatus {
    create(mesh, "mesh", || {
        // SAFETY: the header asks for `size` bytes.
        let bytes = unsafe { input_array(bytes.cast(), size, "bytes") }?;
        Ok(KcolGameMesh(Arc::new(GameMesh::new(&Source::from_bytes(bytes)?)?)))
    })
}

/// Frees a handle to a mesh. Any course that uses the mesh keeps it alive.
#[unsafe(no_mangle)]
pub extern "C" fn kcol_game_mesh_free(mesh: Option<Box<KcolGameMesh>>) {
    drop(mesh);
}
