//! Runs the command on one thread where the system will start no more.

use std::sync::LazyLock;

use rayon_core::{ThreadPool, ThreadPoolBuildError, ThreadPoolBuilder};

/// Left to start by itself, rayon's global pool panics if it cannot.
static CAN_START: LazyLock<bool> = LazyLock::new(|| ThreadPoolBuilder::new().build_global().is_ok());

pub fn can_start() -> bool {
    *CAN_START
}

/// Runs `work` with the global pool, or else on this thread alone.
pub fn run<T>(work: impl FnOnce() -> T) -> T {
    if can_start() { work() } else { kcol::on_this_thread(work) }
}

/// A pool of `count` threads, or with 0 of one for each core. If they cannot start, it is only this thread.
pub fn pool(count: usize) -> Result<ThreadPool, ThreadPoolBuildError> {
    let alone = |_| ThreadPoolBuilder::new().num_threads(1).use_current_thread().build();
    ThreadPoolBuilder::new().num_threads(count).build().or_else(alone)
}
