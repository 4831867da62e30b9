//! A list of answers for each query, such as its contacts or its hits, laid out in one row.

use std::ops::Range;

use crate::error::{Error, Result};
use crate::threads::Executor;

/// How many queries make one task, when each has a list.
const QUERIES_PER_TASK: usize = 64;

pub struct Lists<T> {
    /// Where each list starts, and last, where they all end.
    pub offsets: Vec<u32>,
    pub all: Vec<T>,
}

impl<T: Copy + Send> Lists<T> {
    /// Cuts `count` items into tasks, each of which appends the lists for its range. This is for use within the executor.
    pub fn gather(
        executor: Executor,
        count: usize,
        per_task: usize,
        task: impl Fn(Range<usize>, &mut Self) -> Result<()> + Sync,
    ) -> Result<Self> {
        let empty = || Self { offsets: vec![0], all: Vec::new() };
        let part = |index: usize| {
            let mut part = empty();
            task(index * per_task..count.min((index + 1) * per_task), &mut part).map(|()| part)
        };
        let mut joined = empty();
        for part in executor.map(count.div_ceil(per_task), part)? {
            let part = part?;
            joined.extend(&part.offsets, &part.all)?;
        }
        Ok(joined)
    }

    /// A list for each of `count` queries, which `answer` writes to an empty vector. This is for use within the executor.
    pub fn of_each(executor: Executor, count: usize, answer: impl Fn(usize, &mut Vec<T>) + Sync) -> Result<Self> {
        Self::gather(executor, count, QUERIES_PER_TASK, |mut range, lists| {
            let mut list = Vec::new();
            range.try_for_each(|index| {
                list.clear();
                answer(index, &mut list);
                lists.extend(&[0, list.len() as u32], &list)
            })
        })
    }

    /// Appends lists that are laid out in the same way.
    pub fn extend(&mut self, offsets: &[u32], all: &[T]) -> Result<()> {
        if i32::try_from(self.all.len() + all.len()).is_err() {
            return Err(Error::memory("there are 2^31 answers or more; put fewer queries in each call"));
        }
        self.offsets.try_reserve(offsets.len())?;
        self.all.try_reserve(all.len())?;
        let before = self.all.len() as u32;
        self.offsets.extend(offsets[1..].iter().map(|end| before + end));
        self.all.extend_from_slice(all);
        Ok(())
    }
}
