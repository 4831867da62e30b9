//! A course's mesh objects.

use std::ffi::c_int;
use std::mem::MaybeUninit;
use std::sync::Arc;

use kcol::game::{Course, ObjectState, Pose};
use kcol::{Error, Result};

use crate::course::KcolCourse;
use crate::geometry::KcolVec3;
use crate::mesh::KcolGameMesh;
use crate::pointers::required;
use crate::status::{KcolStatus, guard};

/// A transform from an object's frame to the course's. Each row ends with its translation.
#[repr(C)]
pub struct KcolMatrix {
    pub rows: [[f32; 4]; 3],
}

/// What the game keeps for an object.
#[repr(C)]
pub struct KcolObjectInfo {
    /// The centre of the square within which the object is found.
    pub center_x: f32,
    pub center_z: f32,
    /// Half of that square's width.
    pub half_width: f32,
    /// The number of prisms in the object's cache.
    pub cached_prism_count: usize,
}

/// Adds an object with no velocity, and gives its index. Objects count from 0. The scale is not in the matrix.
///
/// It will only ever be found within a square around this pose, so `margin` must allow for all its travel.
#[unsafe(no_mangle)]
pub extern "C" fn kcol_course_add_object(
    course: Option<&mut KcolCourse>,
    mesh: Option<&KcolGameMesh>,
    matrix: Option<&KcolMatrix>,
    scale: f32,
    margin: f32,
    index: Option<&mut MaybeUninit<usize>>,
) -> KcolStatus {
    guard(|| {
        let course = &mut required(course, "course")?.0;
        let mesh = Arc::clone(&required(mesh, "mesh")?.0);
        let pose = Pose::new(required(matrix, "matrix")?.rows, scale)?;
        required(index, "index")?.write(course.add_object(mesh, pose, margin)?);
        Ok(())
    })
}

/// Moves an object. The velocity counts at once, but the matrix and scale wait until a check reaches the object.
///
/// If a check has reached it already, they wait for the next frame.
#[unsafe(no_mangle)]
pub extern "C" fn kcol_course_move_object(
    course: Option<&mut KcolCourse>,
    index: usize,
    matrix: Option<&KcolMatrix>,
    scale: f32,
    velocity: KcolVec3,
) -> KcolStatus {
    guard(|| {
        let course = &mut required(course, "course")?.0;
        find_object(course, index)?;
        course.move_object(index, Pose::new(required(matrix, "matrix")?.rows, scale)?, velocity);
        Ok(())
    })
}

/// Switches an object on or off. One that is off is found by no search, but stays in the list of one already made.
#[unsafe(no_mangle)]
pub extern "C" fn kcol_course_set_object_enabled(
    course: Option<&mut KcolCourse>,
    index: usize,
    enabled: c_int,
) -> KcolStatus {
    guard(|| {
        let course = &mut required(course, "course")?.0;
        find_object(course, index)?;
        course.set_object_enabled(index, enabled != 0);
        Ok(())
    })
}

/// Gives an object a further mesh to switch to, and gives its index among that object's. The first is 0.
///
/// Each mesh has its own cache and its own pose, which is this one until it takes up the object's.
#[unsafe(no_mangle)]
pub extern "C" fn kcol_course_add_object_mesh(
    course: Option<&mut KcolCourse>,
    index: usize,
    mesh: Option<&KcolGameMesh>,
    matrix: Option<&KcolMatrix>,
    scale: f32,
    mesh_index: Option<&mut MaybeUninit<usize>>,
) -> KcolStatus {
    guard(|| {
        let course = &mut required(course, "course")?.0;
        find_object(course, index)?;
        let mesh = Arc::clone(&required(mesh, "mesh")?.0);
        let pose = Pose::new(required(matrix, "matrix")?.rows, scale)?;
        required(mesh_index, "mesh_index")?.write(course.add_object_mesh(index, mesh, pose));
        Ok(())
    })
}

/// Switches an object to one of its meshes, at once. That mesh keeps the cache and the pose that it last had, and takes
/// up the object's pose as after a move.
#[unsafe(no_mangle)]
pub extern "C" fn kcol_course_use_object_mesh(
    course: Option<&mut KcolCourse>,
    index: usize,
    mesh_index: usize,
) -> KcolStatus {
    guard(|| {
        let course = &mut required(course, "course")?.0;
        if mesh_index >= find_object(course, index)?.mesh_count() {
            return Err(Error::bad_input(format!(
                "object {index} has no mesh {mesh_index}; give 0, or what kcol_course_add_object_mesh gave"
            )));
        }
        course.use_object_mesh(index, mesh_index);
        Ok(())
    })
}

/// Describes an object.
#[unsafe(no_mangle)]
pub extern "C" fn kcol_course_object_info(
    course: Option<&KcolCourse>,
    index: usize,
    info: Option<&mut MaybeUninit<KcolObjectInfo>>,
) -> KcolStatus {
    guard(|| {
        let object = find_object(&required(course, "course")?.0, index)?;
        let square = object.square();
        required(info, "info")?.write(KcolObjectInfo {
            center_x: square.center[0],
            center_z: square.center[1],
            half_width: square.half_width,
            cached_prism_count: object.cached_prisms().len(),
        });
        Ok(())
    })
}

/// Replaces a matrix with its inverse, with the game's rounding. One that has none is left as it is, with an error.
#[unsafe(no_mangle)]
pub extern "C" fn kcol_matrix_invert(matrix: Option<&mut KcolMatrix>) -> KcolStatus {
    guard(|| {
        let matrix = required(matrix, "matrix")?;
        matrix.rows = Pose::new(matrix.rows, 1.0)?.inverse();
        Ok(())
    })
}

#[inline]
fn find_object(course: &Course, index: usize) -> Result<&ObjectState> {
    course.objects().get(index).ok_or_else(|| no_object(index))
}

#[cold]
fn no_object(index: usize) -> Error {
    Error::bad_input(format!("there is no object {index}; give what kcol_course_add_object gave"))
}
