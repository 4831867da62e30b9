//! Turns errors and panics into a code and a message.

use std::any::Any;
use std::cell::RefCell;
use std::ffi::{CString, c_char};
use std::panic::{AssertUnwindSafe, catch_unwind};

use kcol::ErrorKind;

/// Whether a call succeeded. Later versions may add codes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub enum KcolStatus {
    /// It succeeded.
    Ok = 0,
    /// The system could not read a file.
    Io = 1,
    /// A file is damaged, or is in no known format.
    BadFile = 2,
    /// An argument is not valid, or is a null pointer.
    BadInput = 3,
    /// Valid input is more than kcol can hold.
    Limit = 4,
    /// kcol has a bug. A course that the call was changing should only be freed.
    Internal = 5,
}

thread_local! {
    static LAST_ERROR: RefCell<CString> = RefCell::default();
}

/// The message of this thread's latest failure, in UTF-8, or "" if there was none. It lasts until the next failure.
#[unsafe(no_mangle)]
pub extern "C" fn kcol_last_error() -> *const c_char {
    LAST_ERROR.try_with(|message| message.borrow().as_ptr()).unwrap_or(c"".as_ptr())
}

/// Runs the body of an exported function, and lets no panic out of it.
#[inline]
pub fn guard(body: impl FnOnce() -> kcol::Result<()>) -> KcolStatus {
    match catch_unwind(AssertUnwindSafe(body)) {
        Ok(Ok(())) => KcolStatus::Ok,
        Ok(Err(error)) => report_error(&error),
        Err(panic) => report_panic(&*panic),
    }
}

#[cold]
fn report_error(error: &kcol::Error) -> KcolStatus {
    set_last_error(&error.to_string());
    match error.kind() {
        ErrorKind::Io => KcolStatus::Io,
        ErrorKind::BadFile => KcolStatus::BadFile,
        ErrorKind::Limit => KcolStatus::Limit,
        _ => KcolStatus::BadInput,
    }
}

#[cold]
fn report_panic(panic: &(dyn Any + Send)) -> KcolStatus {
    let formatted = panic.downcast_ref::<String>().map(String::as_str);
    let text = formatted.or(panic.downcast_ref::<&str>().copied()).unwrap_or("no message");
    set_last_error(&format!("kcol panicked: {text}; please report this bug"));
    KcolStatus::Internal
}

fn set_last_error(message: &str) {
    // A message can quote a damaged file, whose zero bytes would end a C string early.
    let message = CString::new(message.replace('\0', "\\0")).unwrap_or_default();
    // The slot is gone if a call is made while the thread is ending.
    let _ = LAST_ERROR.try_with(|slot| slot.replace(message));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_a_status_with_its_whole_message() {
        assert_eq!(guard(|| panic!("before\0after")), KcolStatus::Internal);
        let message = LAST_ERROR.with_borrow(|message| message.to_str().unwrap().to_owned());
        assert!(message.contains(r"before\0after"), "{message}");
    }
}
