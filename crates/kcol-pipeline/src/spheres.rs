use std::ops::Range;

use kcol_narrow::ContactMode;

use crate::{Mask, Sphere};

/// Spheres that share a mode and a mask.
#[derive(Clone, Copy, Debug)]
pub struct Spheres<'a> {
    /// The spheres.
    pub spheres: &'a [Sphere],
    /// Their mode, with a previous centre for each if they move.
    pub mode: ContactMode<&'a [[f32; 3]]>,
    /// The types that they meet.
    pub mask: Mask,
}

impl Spheres<'_> {
    /// How many there are.
    #[inline(always)]
    pub(crate) fn len(&self) -> usize {
        self.spheres.len()
    }

    /// Some of them.
    #[inline(always)]
    #[must_use]
    pub fn slice(&self, range: Range<usize>) -> Self {
        Self { spheres: &self.spheres[range.clone()], mode: self.mode.map(|previous| &previous[range]), ..*self }
    }

    /// One sphere and its mode, or `None` if it or its previous centre is not valid.
    #[inline(always)]
    pub fn get(&self, index: usize) -> Option<(Sphere, ContactMode<[f32; 3]>)> {
        let sphere = self.spheres[index];
        let mode = self.mode.map(|previous| previous[index]);
        mode.is_valid_for(sphere).then_some((sphere, mode))
    }
}
