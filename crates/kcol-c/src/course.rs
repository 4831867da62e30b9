//! A course's life, its state, its frames and its caches.

use std::ffi::c_void;
use std::mem::MaybeUninit;
use std::sync::Arc;

use kcol::game::Course;
use kcol::{Error, Mask};

use crate::geometry::KcolSphere;
use crate::mesh::KcolGameMesh;
use crate::pointers::{create, input_array, output_array, required};
use crate::status::{KcolStatus, guard};

/// Mario Kart Wii's collision layer: a course and its mesh objects, with their poses, their caches and the log.
pub struct KcolCourse(pub Course);

/// The whole of a call that can fail only for a null course.
#[inline(always)]
pub fn edit(course: Option<&mut KcolCourse>, change: impl FnOnce(&mut Course)) -> KcolStatus {
    guard(|| required(course, "course").map(|course| change(&mut course.0)))
}

/// Makes a course with no objects, an empty cache and an empty log. On failure `*course` is null.
#[unsafe(no_mangle)]
pub extern "C" fn kcol_course_new(
    mesh: Option<&KcolGameMesh>,
    course: Option<&mut MaybeUninit<*mut KcolCourse>>,
) -> KcolStatus {
    create(course, "course", || Ok(KcolCourse(Course::new(Arc::clone(&required(mesh, "mesh")?.0)))))
}

/// Makes a course in the same state as `source`. They share only their meshes. On failure `*course` is null.
#[unsafe(no_mangle)]
pub extern "C" fn kcol_course_clone(
    source: Option<&KcolCourse>,
    course: Option<&mut MaybeUninit<*mut KcolCourse>>,
) -> KcolStatus {
    create(course, "course", || Ok(KcolCourse(required(source, "source")?.0.clone())))
}

/// Puts `course` in the same state as `source`. It reuses its memory, so a search can fork without allocating.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kcol_course_copy(course: *mut KcolCourse, source: *const KcolCourse) -> KcolStatus {
    guard(|| {
        // SAFETY: the header asks for a live handle.
        let source = required(unsafe { source.as_ref() }, "source")?;
        if !std::ptr::eq(course, source) {
            // SAFETY: the header asks for a live handle that no other thread is using, and it is not the source.
            required(unsafe { course.as_mut() }, "course")?.0.clone_from(&source.0);
        }
        Ok(())
    })
}

/// Frees a course.
#[unsafe(no_mangle)]
pub extern "C" fn kcol_course_free(course: Option<Box<KcolCourse>>) {
    drop(course);
}

/// Gives the size of a course's state in bytes, which changes only when an object or a mesh is added.
#[unsafe(no_mangle)]
pub extern "C" fn kcol_course_state_size(
    course: Option<&KcolCourse>,
    size: Option<&mut MaybeUninit<usize>>,
) -> KcolStatus {
    guard(|| {
        required(size, "size")?.write(required(course, "course")?.0.state_size());
        Ok(())
    })
}

/// Writes all that a course remembers, but for its meshes. `size` is what kcol_course_state_size gives.
///
/// The bytes hold no pointer, need no alignment, and are the same on every machine. On failure they are left as they
/// were.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kcol_course_save_state(
    course: Option<&KcolCourse>,
    bytes: *mut c_void,
    size: usize,
) -> KcolStatus {
    guard(|| {
        let course = &required(course, "course")?.0;
        // This comes before anything is written, since the bytes may hold an earlier state.
        if size != course.state_size() {
            return Err(Error::bad_input(format!(
                "this course's state takes {} bytes, not {size}; give what kcol_course_state_size gives now",
                course.state_size()
            )));
        }
        // SAFETY: the header asks for room for `size` bytes.
        let bytes = unsafe { output_array::<u8>(bytes.cast(), size, "bytes") }?;
        bytes.fill(MaybeUninit::new(0));
        // SAFETY: every byte has just been written.
        course.save_state(unsafe { bytes.assume_init_mut() })
    })
}

/// Takes up the `size` bytes that kcol_course_save_state wrote. On failure the course is left as it was.
///
/// The course must have been given the same meshes in the same order, at any poses.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn kcol_course_load_state(
    course: Option<&mut KcolCourse>,
    bytes: *const c_void,
    size: usize,
) -> KcolStatus {
    guard(|| {
        // SAFETY: the header asks for `size` bytes.
        let bytes = unsafe { input_array(bytes.cast(), size, "bytes") }?;
        required(course, "course")?.0.load_state(bytes)
    })
}

/// Begins a frame, in which each object can take up one new pose. This forgets which objects were nearby, and keeps the
/// caches and the log.
#[unsafe(no_mangle)]
pub extern "C" fn kcol_course_begin_frame(course: Option<&mut KcolCourse>) -> KcolStatus {
    edit(course, |course| course.begin_frame())
}

/// Begins a frame in which the race's timer stands still, as it does during the introduction. An object that a check has
/// reached since the timer last advanced takes up no new pose.
#[unsafe(no_mangle)]
pub extern "C" fn kcol_course_begin_paused_frame(course: Option<&mut KcolCourse>) -> KcolStatus {
    edit(course, |course| course.begin_paused_frame())
}

/// Fills the course's cache, and those of the objects near `bound`, with the prisms in `mask` that `bound` overlaps.
#[unsafe(no_mangle)]
pub extern "C" fn kcol_course_fill_caches(course: Option<&mut KcolCourse>, bound: KcolSphere, mask: u32) -> KcolStatus {
    edit(course, |course| course.fill_caches(bound.into(), Mask(mask)))
}

/// Gives the number of prisms in the course's own cache.
#[unsafe(no_mangle)]
pub extern "C" fn kcol_course_cached_prism_count(
    course: Option<&KcolCourse>,
    count: Option<&mut MaybeUninit<usize>>,
) -> KcolStatus {
    guard(|| {
        required(count, "count")?.write(required(course, "course")?.0.cached_prisms().len());
        Ok(())
    })
}
