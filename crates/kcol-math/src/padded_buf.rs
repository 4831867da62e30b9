/// Storage that only grows, so that vector code can write whole lanes past the end of what it keeps.
#[derive(Clone, Debug, Default)]
pub struct PaddedBuf<T>(Vec<T>);

impl<T: Copy + Default> PaddedBuf<T> {
    /// All of the storage, after making sure that there is at least `len`. What it held is kept.
    #[inline(always)]
    pub fn ensure_len(&mut self, len: usize) -> &mut [T] {
        if self.0.len() < len {
            self.grow(len);
        }
        &mut self.0
    }

    /// The first `len` items, which [`Self::ensure_len`] must have provided.
    #[inline(always)]
    pub fn first(&self, len: usize) -> &[T] {
        &self.0[..len]
    }

    #[cold]
    fn grow(&mut self, len: usize) {
        assert!(len < u32::MAX as usize / 2, "a query has over 2^31 candidates; ask for fewer spheres at once");
        self.0.resize(len + len / 2, T::default());
    }
}
