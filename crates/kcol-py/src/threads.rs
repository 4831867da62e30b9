//! The threads that do the work while the GIL is released.
//!
//! A forked child inherits a pool without its threads, and work sent there waits for ever. So nothing here may reach
//! rayon's global pool, which cannot be replaced: each process makes one of its own.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::{mem, process};

use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::memory::{self, TryVec};

/// With fewer casts or points than this, waking the pool costs more than it saves.
pub const MIN_CASTS_FOR_POOL: usize = 256;
/// Likewise for spheres.
pub const MIN_SPHERES_FOR_POOL: usize = 4096;
/// A world with fewer bodies than this steps on one thread.
pub const MIN_BODIES_FOR_POOL: usize = 256;

struct State {
    /// With 0, rayon chooses.
    threads: usize,
    /// The pool, and the process that its threads are in.
    pool: Option<(u32, Arc<ThreadPool>)>,
}

fn state(_gil: Python<'_>) -> MutexGuard<'static, State> {
    static STATE: Mutex<State> = Mutex::new(State { threads: 0, pool: None });
    let mut state = STATE.lock().unwrap_or_else(PoisonError::into_inner);
    // Dropping a parent's pool would take locks that its threads may have held at the fork.
    mem::forget(state.pool.take_if(|(owner, _)| *owner != process::id()));
    state
}

fn pool(py: Python<'_>) -> PyResult<Arc<ThreadPool>> {
    let mut state = state(py);
    if let Some((_, pool)) = &state.pool {
        return Ok(Arc::clone(pool));
    }
    let builder = ThreadPoolBuilder::new().num_threads(state.threads).thread_name(|index| format!("kcol-{index}"));
    let failed = |error| PyRuntimeError::new_err(format!("cannot start threads: {error}; see kcol.set_threads"));
    let pool = Arc::new(builder.build().map_err(failed)?);
    state.pool = Some((process::id(), Arc::clone(&pool)));
    Ok(pool)
}

#[pyfunction]
pub fn set_threads(py: Python<'_>, count: usize) {
    *state(py) = State { threads: count, pool: None };
}

#[pyfunction]
pub fn get_threads(py: Python<'_>) -> PyResult<usize> {
    Ok(pool(py)?.current_num_threads())
}

/// Does `work` in this process's pool, without the GIL.
pub fn in_pool<T: Send>(py: Python<'_>, work: impl FnOnce() -> T + Send) -> PyResult<T> {
    let pool = pool(py)?;
    Ok(py.detach(|| pool.install(work)))
}

/// Does `work` on the calling thread alone, without the GIL.
pub fn on_this_thread<T: Send>(py: Python<'_>, work: impl FnOnce() -> T + Send) -> T {
    py.detach(|| kcol::on_this_thread(work))
}

/// Where some queries are answered.
#[derive(Clone, Copy)]
pub enum Executor {
    /// rayon must not be used here, since that would start its global pool.
    CallingThread,
    Pool,
}

impl Executor {
    /// The executor for `count` queries, of which it takes `min_for_pool` to use the pool.
    pub fn of(count: usize, min_for_pool: usize) -> Self {
        if count < min_for_pool { Self::CallingThread } else { Self::Pool }
    }

    /// Does `work` there, without the GIL.
    pub fn run<T: Send>(self, py: Python<'_>, work: impl FnOnce() -> T + Send) -> PyResult<T> {
        match self {
            Self::CallingThread => Ok(on_this_thread(py, work)),
            Self::Pool => in_pool(py, work),
        }
    }

    /// The answer for each index below `count`. This is for use within [`Self::run`].
    pub fn map<T: Send>(self, count: usize, answer: impl Fn(usize) -> T + Send + Sync) -> TryVec<T> {
        let mut answers = memory::with_capacity(count)?;
        match self {
            Self::CallingThread => answers.extend((0..count).map(answer)),
            Self::Pool => (0..count).into_par_iter().map(answer).collect_into_vec(&mut answers),
        }
        Ok(answers)
    }
}
