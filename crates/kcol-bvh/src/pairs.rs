use kcol_core::lanes::window;
use kcol_core::{LANES, PaddedBuf};

/// Candidate pairs of a query and a prism, as two columns. A traversal produces them.
#[derive(Clone, Debug, Default)]
pub struct Pairs {
    queries: PaddedBuf<u32>,
    prisms: PaddedBuf<u32>,
    len: usize,
}

impl Pairs {
    /// How many there are.
    #[inline(always)]
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are none.
    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// Says how many of the pairs in the columns count.
    #[inline(always)]
    pub fn set_len(&mut self, len: usize) {
        debug_assert!(len <= self.queries.ensure_len(0).len());
        self.len = len;
    }

    /// Removes every pair, and keeps the storage.
    #[inline(always)]
    pub fn clear(&mut self) {
        self.len = 0;
    }

    /// The query of each pair.
    #[inline(always)]
    pub fn queries(&self) -> &[u32] {
        self.queries.first(self.len)
    }

    /// The prism of each pair.
    #[inline(always)]
    pub fn prisms(&self) -> &[u32] {
        self.prisms.first(self.len)
    }

    /// The columns of queries and of prisms, equally long, with at least `more` spare places after the pairs.
    #[inline(always)]
    pub fn columns(&mut self, more: usize) -> (&mut [u32], &mut [u32]) {
        let queries = self.queries.ensure_len(self.len + more);
        let prisms = &mut self.prisms.ensure_len(self.len + more)[..queries.len()];
        (queries, prisms)
    }

    /// Pairs `query` with each of `prisms`.
    #[inline(always)]
    pub fn extend(&mut self, query: u32, prisms: impl ExactSizeIterator<Item = u32>) {
        let new = self.len..self.len + prisms.len();
        let (query_column, prism_column) = self.columns(new.len());
        query_column[new.clone()].fill(query);
        prism_column[new.clone()].iter_mut().zip(prisms).for_each(|(slot, prism)| *slot = prism);
        self.len = new.end;
    }

    /// Pairs `query` with the first `len` of `prisms`, without a branch.
    #[inline(always)]
    pub fn append_vector(&mut self, query: u32, prisms: [u32; LANES], len: usize) {
        let at = self.len;
        let (query_column, prism_column) = self.columns(LANES);
        *window(query_column, at) = [query; LANES];
        *window(prism_column, at) = prisms;
        self.len += len;
    }

    /// Sorts the pairs of a single query, whose prisms all differ.
    pub fn sort_prisms(&mut self) {
        let prisms = &mut self.prisms.ensure_len(self.len)[..self.len];
        match prisms.len() {
            0..=8 => sort_by_rank::<8>(prisms),
            9..=32 => sort_by_rank::<32>(prisms),
            _ => prisms.sort_unstable(),
        }
    }
}

/// Sorts up to `N` different prisms by counting those below each. An insertion sort would mispredict for each one.
#[inline(always)]
fn sort_by_rank<const N: usize>(prisms: &mut [u32]) {
    // Every processor can compare signed lanes, and no prism's number is near the sign bit.
    let mut keys = [i32::MAX; N];
    keys.iter_mut().zip(&*prisms).for_each(|(key, prism)| *key = prism.cast_signed());
    for &key in &keys[..prisms.len()] {
        let rank: u32 = keys.iter().map(|&other| u32::from(other < key)).sum();
        prisms[rank as usize] = key.cast_unsigned();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lists_of_every_length_sort() {
        let mut rng = fastrand::Rng::with_seed(1);
        for len in 0..40 {
            let sorted: Vec<u32> = (0..len).map(|index| index << 19).collect();
            let mut shuffled = sorted.clone();
            rng.shuffle(&mut shuffled);
            let mut pairs = Pairs::default();
            pairs.extend(0, shuffled.into_iter());
            pairs.sort_prisms();
            assert_eq!(pairs.prisms(), sorted);
        }
    }
}
