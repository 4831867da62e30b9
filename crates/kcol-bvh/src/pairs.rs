use kcol_math::lanes::window;
use kcol_math::{LANES, PaddedBuf};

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

    /// Sorts the pairs of a single query.
    pub fn sort_prisms(&mut self) {
        self.prisms.ensure_len(self.len)[..self.len].sort_unstable();
    }
}
