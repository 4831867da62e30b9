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

    /// As [`Self::ensure_len`], but it is `None` if there is not the memory, or if `len` is beyond the limit.
    #[inline(always)]
    pub fn try_ensure_len(&mut self, len: usize) -> Option<&mut [T]> {
        (self.0.len() >= len || self.try_grow(len)).then_some(&mut self.0)
    }

    #[cold]
    fn grow(&mut self, len: usize) {
        assert!(self.try_grow(len), "there is no memory for {len} candidates or contacts; ask for fewer at once");
    }

    #[cold]
    fn try_grow(&mut self, len: usize) -> bool {
        // Hot loops index with 32 bits.
        let fits = len < u32::MAX as usize / 2 && self.0.try_reserve_exact(len + len / 2 - self.0.len()).is_ok();
        if fits {
            self.0.resize(len + len / 2, T::default());
        }
        fits
    }
}
