//! The log that checks write.

use std::mem::{MaybeUninit, offset_of};

use kcol::game::LogEntry;
use kcol::{Error, Mask};

use crate::course::{KcolCourse, edit};
use crate::pointers::required;
use crate::status::{KcolStatus, guard};

/// One contact in the log.
#[repr(C)]
pub struct KcolLogEntry {
    pub attribute: u16,
    pub depth: f32,
}

// C reads the log in place.
const _: () = {
    assert!(size_of::<KcolLogEntry>() == size_of::<LogEntry>());
    assert!(offset_of!(KcolLogEntry, attribute) == offset_of!(LogEntry, attribute));
    assert!(offset_of!(KcolLogEntry, depth) == offset_of!(LogEntry, depth));
};

/// Where an entry of the log came from.
#[repr(C)]
pub struct KcolOrigin {
    /// The prism's index in its mesh, or -1 if kcol_course_log_push added the entry.
    pub prism: i32,
    /// The object's index, or -1 if it came from no object.
    pub object: i32,
}

/// Gives the contacts of the latest logged check, of which there are at most 64. They last until the course changes.
#[unsafe(no_mangle)]
pub extern "C" fn kcol_course_log(
    course: Option<&KcolCourse>,
    entries: Option<&mut MaybeUninit<*const KcolLogEntry>>,
    count: Option<&mut MaybeUninit<usize>>,
) -> KcolStatus {
    guard(|| {
        let log = required(course, "course")?.0.log().entries();
        required(entries, "entries")?.write(log.as_ptr().cast());
        required(count, "count")?.write(log.len());
        Ok(())
    })
}

/// Gives the index of the log's deepest entry with a type in `mask`, or -1 if there is none. The first wins a tie.
#[unsafe(no_mangle)]
pub extern "C" fn kcol_course_log_deepest(
    course: Option<&KcolCourse>,
    mask: u32,
    index: Option<&mut MaybeUninit<i32>>,
) -> KcolStatus {
    guard(|| {
        let deepest = required(course, "course")?.0.log().deepest(Mask(mask));
        required(index, "index")?.write(deepest.map_or(-1, |index| index as i32));
        Ok(())
    })
}

/// Gives the prism and the object that an entry came from.
#[unsafe(no_mangle)]
pub extern "C" fn kcol_course_log_origin(
    course: Option<&KcolCourse>,
    index: usize,
    origin: Option<&mut MaybeUninit<KcolOrigin>>,
) -> KcolStatus {
    guard(|| {
        let log = required(course, "course")?.0.log();
        log.entries().get(index).ok_or_else(|| no_entry(index))?;
        let found = log.origin(index);
        required(origin, "origin")?.write(KcolOrigin {
            prism: found.map_or(-1, |found| found.prism as i32),
            object: found.and_then(|found| found.object).map_or(-1, |object| object as i32),
        });
        Ok(())
    })
}

/// Adds an entry of the simulator's own. If the log is full, this overwrites the last.
#[unsafe(no_mangle)]
pub extern "C" fn kcol_course_log_push(course: Option<&mut KcolCourse>, entry: KcolLogEntry) -> KcolStatus {
    edit(course, |course| course.log_mut().push(LogEntry::new(entry.attribute, entry.depth)))
}

/// Replaces an entry, which keeps its origin.
#[unsafe(no_mangle)]
pub extern "C" fn kcol_course_log_set(
    course: Option<&mut KcolCourse>,
    index: usize,
    entry: KcolLogEntry,
) -> KcolStatus {
    guard(|| {
        let entries = required(course, "course")?.0.log_mut().entries_mut();
        *entries.get_mut(index).ok_or_else(|| no_entry(index))? = LogEntry::new(entry.attribute, entry.depth);
        Ok(())
    })
}

/// Empties the log.
#[unsafe(no_mangle)]
pub extern "C" fn kcol_course_log_clear(course: Option<&mut KcolCourse>) -> KcolStatus {
    edit(course, |course| course.log_mut().clear())
}

fn no_entry(index: usize) -> Error {
    Error::bad_input(format!("the log has no entry {index}; give an index below the count from kcol_course_log"))
}
