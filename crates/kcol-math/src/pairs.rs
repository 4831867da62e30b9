//! The lists that pass from one stage of a query to the next.

use crate::lanes::Column;

/// Pairs of a query and a prism that it may touch, as two columns.
#[derive(Clone, Debug, Default)]
pub struct Pairs {
    queries: Column<u32>,
    prisms: Column<u32>,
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
        self.len = len;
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

    /// The columns of queries and of prisms, equally long, with room for at least `more` after the pairs.
    #[inline(always)]
    pub fn columns(&mut self, more: usize) -> (&mut [u32], &mut [u32]) {
        let queries = self.queries.at_least(self.len + more);
        let prisms = &mut self.prisms.at_least(self.len + more)[..queries.len()];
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

    /// Keeps the pairs that `keep` accepts, in order.
    pub fn retain(&mut self, mut keep: impl FnMut(u32, u32) -> bool) {
        let len = self.len;
        let (queries, prisms) = self.columns(0);
        let mut kept = 0;
        for at in 0..len {
            (queries[kept], prisms[kept]) = (queries[at], prisms[at]);
            kept += usize::from(keep(queries[at], prisms[at]));
        }
        self.len = kept;
    }
}
