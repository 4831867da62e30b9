//! A course's life, its frames and its caches.

use std::mem::MaybeUninit;
use std::sync::Arc;

use kcol::Mask;
use kcol::game::Course;

use crate::geometry::KcolSphere;
use crate::mesh::KcolGameMesh;
use crate::pointers::{create, required};
use crate::status::{KcolStatus, guard};

/// Mario Kart Wii's collision layer: a course and its mesh objects, with their poses, their caches and the log.
pub struct KcolCourse(pub Course);

/// Makes a course with no objects, an empty cache and an empty log. On failure `*course` is null.
#[unsafe(no_mangle)]
pub extern "C" fn kcol_course_new(
    mesh: Option<&KcolGameMesh>,
    course: Option<&mut MaybeUninit<*mut KcolCourse>>,
) -> KcolStatus {
    guard(|| create(course, "course", || Ok(KcolCourse(Course::new(Arc::clone(&required(mesh, "mesh")?.0))))))
}

/// Makes a course in the same state as `source`. They share only their meshes. On failure `*course` is null.
#[unsafe(no_mangle)]
pub extern "C" fn kcol_course_clone(
    source: Option<&KcolCourse>,
    course: Option<&mut MaybeUninit<*mut KcolCourse>>,
) -> KcolStatus {
    guard(|| create(course, "course", || Ok(KcolCourse(required(source, "source")?.0.clone()))))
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

/// Begins a frame. This forgets which objects were nearby, and keeps the caches and the log.
#[unsafe(no_mangle)]
pub extern "C" fn kcol_course_begin_frame(course: Option<&mut KcolCourse>) -> KcolStatus {
    guard(|| {
        required(course, "course")?.0.begin_frame();
        Ok(())
    })
}

/// Fills the course's cache, and those of the objects near `bound`, with the prisms in `mask` that `bound` overlaps.
#[unsafe(no_mangle)]
pub extern "C" fn kcol_course_fill_caches(course: Option<&mut KcolCourse>, bound: KcolSphere, mask: u32) -> KcolStatus {
    guard(|| {
        required(course, "course")?.0.fill_caches(bound.into(), Mask(mask));
        Ok(())
    })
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
