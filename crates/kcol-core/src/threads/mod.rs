//! How kcol shares work among threads, and the scratch space that each thread keeps.
//!
//! No other library code of kcol names rayon. Without the feature `parallel`, everything here runs on the calling thread.

mod scratch;

use std::cell::Cell;
use std::ops::Range;
use std::sync::{Mutex, PoisonError};

pub use scratch::{Borrowed, ScratchSlot};

/// Work is cut into at most this many tasks for each thread, so that the threads finish together.
const TASKS_PER_THREAD: usize = 8;

thread_local! {
    static STAYS_ON_THIS_THREAD: Cell<bool> = const { Cell::new(false) };
}

/// Runs `work`, and keeps everything that kcol does within it on the calling thread.
///
/// Otherwise large batches, world steps, builds and checks are spread over the current rayon pool. The answers are
/// the same either way.
pub fn on_this_thread<R>(work: impl FnOnce() -> R) -> R {
    /// Restores the setting even if `work` panics.
    struct Restore(bool);
    impl Drop for Restore {
        fn drop(&mut self) {
            STAYS_ON_THIS_THREAD.set(self.0);
        }
    }
    let _restore = Restore(STAYS_ON_THIS_THREAD.replace(true));
    work()
}

/// Runs `work` as [`on_this_thread`] does, unless it is large enough to be worth other threads.
#[inline]
pub fn shared_if<R>(is_large: bool, work: impl FnOnce() -> R) -> R {
    if is_large { work() } else { on_this_thread(work) }
}

/// The number of threads that may share work. The first call starts rayon's pool, so small jobs must not ask.
fn thread_count() -> usize {
    #[cfg(feature = "parallel")]
    if !STAYS_ON_THIS_THREAD.get() {
        return rayon_core::current_num_threads();
    }
    1
}

/// How many tasks to cut `work` items into, if fewer than `min_per_task` are not worth waking a thread for.
#[inline]
pub fn task_count(work: usize, min_per_task: usize) -> usize {
    if work < 2 * min_per_task {
        return 1;
    }
    match thread_count() {
        1 => 1,
        threads => (work / min_per_task).min(TASKS_PER_THREAD * threads),
    }
}

/// As [`task_count`], but with no more tasks than threads.
#[inline]
pub fn worker_count(work: usize, min_per_task: usize) -> usize {
    match task_count(work, min_per_task) {
        1 => 1,
        tasks => tasks.min(thread_count()),
    }
}

/// How many items go in each of the [`task_count`] tasks. It is at least 1.
#[inline]
pub fn task_len(work: usize, min_per_task: usize) -> usize {
    work.div_ceil(task_count(work, min_per_task)).max(1)
}

/// Runs both, on two threads if another is free.
pub fn join<A: Send, B: Send>(first: impl FnOnce() -> A + Send, second: impl FnOnce() -> B + Send) -> (A, B) {
    #[cfg(feature = "parallel")]
    if thread_count() > 1 {
        return rayon_core::join(first, second);
    }
    (first(), second())
}

/// Runs every task, in any order. A single task runs on the calling thread. Nothing is allocated.
///
/// Half the threads take them from the back, so a task that recurs tends to stay on the thread whose cache holds its data.
pub fn for_each<I: ExactSizeIterator + DoubleEndedIterator + Send>(tasks: I, run: impl Fn(I::Item) + Sync) {
    if tasks.len() <= 1 {
        return tasks.for_each(run);
    }
    let workers = tasks.len().min(thread_count());
    let queue = Mutex::new(tasks);
    let next_task = |worker: usize| {
        let mut tasks = queue.lock().unwrap_or_else(PoisonError::into_inner);
        if worker.is_multiple_of(2) { tasks.next() } else { tasks.next_back() }
    };
    fork(0..workers, &|worker| std::iter::from_fn(|| next_task(worker)).for_each(&run));
}

fn fork(workers: Range<usize>, work: &(dyn Fn(usize) + Sync)) {
    if workers.len() == 1 {
        work(workers.start);
    } else {
        let middle = workers.start.midpoint(workers.end);
        join(|| fork(workers.start..middle, work), || fork(middle..workers.end, work));
    }
}

/// `function` of each item, in order.
pub fn map<I, T>(items: I, min_per_task: usize, function: impl Fn(I::Item) -> T + Sync) -> Vec<T>
where
    I: IntoIterator<Item: Send, IntoIter: ExactSizeIterator>,
    T: Send,
{
    let mut items = items.into_iter();
    let total = items.len();
    let len = task_len(total, min_per_task);
    if len >= total {
        return items.map(function).collect();
    }
    let inputs: Vec<Vec<I::Item>> = (0..total.div_ceil(len)).map(|_| items.by_ref().take(len).collect()).collect();
    let mut outputs: Vec<Vec<T>> = inputs.iter().map(|_| Vec::new()).collect();
    for_each(inputs.into_iter().zip(&mut outputs), |(input, output)| output.extend(input.into_iter().map(&function)));
    let mut all = Vec::with_capacity(total);
    outputs.into_iter().for_each(|output| all.extend(output));
    all
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn results_keep_their_order_at_every_size() {
        for len in [0, 1, 7, 1000, 31, 5000] {
            let items: Vec<usize> = (0..len).collect();
            let expected: Vec<usize> = items.iter().map(|item| item * 3).collect();
            assert_eq!(map(&items, 4, |item| item * 3), expected);
        }
    }

    #[test]
    fn work_can_be_kept_on_the_calling_thread() {
        let threads = on_this_thread(|| map(0..100_000, 1, |_| std::thread::current().id()));
        assert!(threads.iter().all(|&thread| thread == std::thread::current().id()));
        assert!(!STAYS_ON_THIS_THREAD.get());
    }
}
