//! Delays an interrupt for as long as a temporary file exists, since a process that it ends removes nothing.

use std::ffi::c_int;
use std::sync::atomic::{AtomicI32, Ordering};

/// The signal that arrived while it was held, or 0.
static PENDING: AtomicI32 = AtomicI32::new(0);

/// While this lives, a signal that would end the process at once is only noted. Dropping it then ends the process.
///
/// A signal that the program handles or ignores is left alone. Blocking would not do: it covers only one thread.
pub(super) struct HeldSignals(Vec<c_int>);

impl HeldSignals {
    pub fn new() -> Self {
        Self(system::INTERRUPTS.iter().copied().filter(|&signal| system::hold(signal, note)).collect())
    }
}

impl Drop for HeldSignals {
    fn drop(&mut self) {
        self.0.iter().copied().for_each(system::release);
        let pending = PENDING.load(Ordering::SeqCst);
        if self.0.contains(&pending) {
            system::raise(pending);
        }
    }
}

extern "C" fn note(signal: c_int) {
    PENDING.store(signal, Ordering::SeqCst);
}

#[cfg(any(unix, windows))]
mod system {
    use std::ffi::c_int;

    #[cfg(unix)]
    pub const INTERRUPTS: &[c_int] = &[libc::SIGINT, libc::SIGTERM, libc::SIGHUP, libc::SIGQUIT, libc::SIGXFSZ];
    #[cfg(windows)]
    pub const INTERRUPTS: &[c_int] = &[libc::SIGINT];

    /// Installs `handler` if the signal has its default action, and says whether it did.
    pub fn hold(signal: c_int, handler: extern "C" fn(c_int)) -> bool {
        // SAFETY: the handler only stores to an atomic, which is safe at any point in any thread.
        action(signal) == libc::SIG_DFL
            && unsafe { libc::signal(signal, handler as libc::sighandler_t) } == libc::SIG_DFL
    }

    pub fn release(signal: c_int) {
        // SAFETY: this restores the default action, which runs none of the program's code.
        unsafe { libc::signal(signal, libc::SIG_DFL) };
    }

    pub fn raise(signal: c_int) {
        // SAFETY: `raise` takes any number, and has no other requirement.
        unsafe { libc::raise(signal) };
    }

    #[cfg(unix)]
    fn action(signal: c_int) -> libc::sighandler_t {
        // SAFETY: all zeros is a valid `sigaction`, and with a null new action the call only fills it in.
        unsafe {
            let mut current: libc::sigaction = std::mem::zeroed();
            libc::sigaction(signal, std::ptr::null(), &raw mut current);
            current.sa_sigaction
        }
    }

    #[cfg(windows)]
    fn action(signal: c_int) -> libc::sighandler_t {
        // SAFETY: `SIG_GET` only reads the current action.
        unsafe { libc::signal(signal, libc::SIG_GET) }
    }
}

/// WebAssembly has no signals.
#[cfg(not(any(unix, windows)))]
mod system {
    use std::ffi::c_int;

    pub const INTERRUPTS: &[c_int] = &[];

    pub fn hold(_: c_int, _: extern "C" fn(c_int)) -> bool {
        false
    }

    pub fn release(_: c_int) {}

    pub fn raise(_: c_int) {}
}
