//! Checks the pointers that come from C.

use std::ffi::{CStr, c_char};
use std::mem::MaybeUninit;
use std::path::Path;

use kcol::{Error, Result};

use crate::status::{KcolStatus, guard};

/// Refuses a null pointer. `name` is the parameter's in the header.
#[inline]
pub fn required<T>(pointer: Option<T>, name: &str) -> Result<T> {
    pointer.ok_or_else(|| null_error(name))
}

#[cold]
fn null_error(name: &str) -> Error {
    Error::bad_input(format!("`{name}` is a null pointer; give a valid one"))
}

/// The whole of a constructor: it writes a new handle to `output`, or null if it cannot be made.
pub fn create<T>(output: Option<&mut MaybeUninit<*mut T>>, name: &str, make: impl FnOnce() -> Result<T>) -> KcolStatus {
    guard(|| {
        let output = required(output, name)?.write(std::ptr::null_mut());
        *output = Box::into_raw(Box::new(kcol::on_this_thread(make)?));
        Ok(())
    })
}

fn check_array<T>(first: *const T, len: usize, name: &str) -> Result<()> {
    if first.is_null() {
        return Err(null_error(name));
    }
    if len > isize::MAX as usize / size_of::<T>() {
        return Err(Error::bad_input(format!("`{name}` cannot have {len} items; give its true length")));
    }
    Ok(())
}

/// # Safety
///
/// Unless `first` is null, it must point to `len` items, which nothing changes while the slice is in use.
pub unsafe fn input_array<'a, T>(first: *const T, len: usize, name: &str) -> Result<&'a [T]> {
    if len == 0 {
        return Ok(&[]);
    }
    check_array(first, len, name)?;
    // SAFETY: it is not null, and the caller promises the rest.
    Ok(unsafe { std::slice::from_raw_parts(first, len) })
}

/// # Safety
///
/// Unless `first` is null, it must point to room for `len` items, which nothing else touches while the slice is in use.
pub unsafe fn output_array<'a, T>(first: *mut T, len: usize, name: &str) -> Result<&'a mut [MaybeUninit<T>]> {
    if len == 0 {
        return Ok(&mut []);
    }
    check_array(first, len, name)?;
    // SAFETY: it is not null, the items need not be initialised, and the caller promises the rest.
    Ok(unsafe { std::slice::from_raw_parts_mut(first.cast(), len) })
}

/// # Safety
///
/// Unless `path` is null, it must be a C string, which nothing changes while the result is in use.
pub unsafe fn input_path<'a>(path: *const c_char) -> Result<&'a Path> {
    if path.is_null() {
        return Err(null_error("path"));
    }
    // SAFETY: it is not null, and the caller promises the rest.
    let text = unsafe { CStr::from_ptr(path) };
    #[cfg(unix)]
    let name = <std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(text.to_bytes());
    #[cfg(not(unix))]
    let name = text.to_str().map_err(|_| Error::bad_input(format!("the path {text:?} is not UTF-8; convert it")))?;
    Ok(Path::new(name))
}
