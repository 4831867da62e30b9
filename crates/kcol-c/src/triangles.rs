//! Reads a mesh's triangles, to draw them.

use std::mem::MaybeUninit;

use crate::geometry::KcolVec3;
use crate::mesh::{KcolGameMesh, KcolMesh};
use crate::pointers::{output_array, required};
use crate::status::{KcolStatus, guard};

/// The triangle of one prism. A degenerate prism's is all zero.
#[derive(Default)]
#[repr(C)]
pub struct KcolTriangle {
    /// They go counter-clockwise, seen from the front.
    pub corners: [KcolVec3; 3],
    pub attribute: u16,
}

/// Writes the triangles of the first `capacity` prisms, in order. `*total` is the number of prisms, even if they do not
/// all fit.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kcol_mesh_triangles(
    mesh: Option<&KcolMesh>,
    triangles: *mut KcolTriangle,
    capacity: usize,
    total: Option<&mut MaybeUninit<usize>>,
) -> KcolStatus {
    guard(|| {
        let mesh = &required(mesh, "mesh")?.0;
        // SAFETY: the header asks for room for `capacity` triangles.
        let triangles = unsafe { output_array(triangles, capacity, "triangles") }?;
        required(total, "total")?.write(mesh.prism_count());
        write_triangles(triangles, mesh.prism_count(), |prism| {
            mesh.face(prism).map(|face| (face.corners, face.attribute))
        });
        Ok(())
    })
}

/// As kcol_mesh_triangles, for a mesh under the game's rules.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kcol_game_mesh_triangles(
    mesh: Option<&KcolGameMesh>,
    triangles: *mut KcolTriangle,
    capacity: usize,
    total: Option<&mut MaybeUninit<usize>>,
) -> KcolStatus {
    guard(|| {
        let mesh = &required(mesh, "mesh")?.0;
        // SAFETY: the header asks for room for `capacity` triangles.
        let triangles = unsafe { output_array(triangles, capacity, "triangles") }?;
        required(total, "total")?.write(mesh.prism_count());
        write_triangles(triangles, mesh.prism_count(), |prism| mesh.corners(prism).zip(mesh.attribute(prism)));
        Ok(())
    })
}

fn write_triangles(
    output: &mut [MaybeUninit<KcolTriangle>],
    count: usize,
    triangle: impl Fn(u32) -> Option<([[f32; 3]; 3], u16)>,
) {
    for (slot, prism) in output.iter_mut().zip(0..count as u32) {
        let (corners, attribute) = triangle(prism).unwrap_or_default();
        slot.write(KcolTriangle { corners: corners.map(Into::into), attribute });
    }
}
