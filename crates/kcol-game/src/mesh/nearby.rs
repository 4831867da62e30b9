//! Culling a cache's prisms for one sphere.

use kcol_narrow::game::{BoundPlanes, InsideBound};

/// Up to four of a cache's prisms, with planes to cull them by.
#[derive(Clone, Copy, Debug)]
pub(super) struct Quad {
    pub planes: BoundPlanes,
    pub prisms: [u32; BoundPlanes::LEN],
    /// A bit for each that the cache holds.
    pub lanes: u8,
}

/// The prisms of a cache that a sphere may touch, in the cache's order.
#[derive(Clone, Debug)]
pub(crate) struct Nearby<'a> {
    /// As a slice, this would not let the whole be passed in registers.
    quads: &'a Vec<Quad>,
    /// Four bits for each quad.
    lanes: u64,
}

impl<'a> Nearby<'a> {
    pub(super) const MAX_PRISMS: usize = u64::BITS as usize;

    /// Up to this many prisms are tried faster one by one than in lanes.
    pub(super) const FEW: usize = 4;

    /// Culls `quads`, unless they are too many.
    #[inline(always)]
    pub(super) fn new(quads: &'a Vec<Quad>, sphere: InsideBound) -> Option<Self> {
        let lanes = match &quads[..] {
            // The usual case is spared the loop.
            [quad] => quad.near(sphere),
            _ if quads.len() > Self::MAX_PRISMS / BoundPlanes::LEN => return None,
            _ => quads.iter().rfold(0, |lanes, quad| lanes << BoundPlanes::LEN | quad.near(sphere)),
        };
        Some(Self { quads, lanes })
    }

    #[inline(always)]
    pub(super) fn none(quads: &'a Vec<Quad>) -> Self {
        Self { quads, lanes: 0 }
    }

    /// Whether there are none.
    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.lanes == 0
    }

    /// Whether they should be tried one by one.
    #[inline(always)]
    pub fn are_few(&self) -> bool {
        // Not every processor has an instruction that counts bits.
        (0..Self::FEW).fold(self.lanes, |lanes, _| lanes & lanes.wrapping_sub(1)) == 0
    }
}

impl Quad {
    #[inline(always)]
    fn near(&self, sphere: InsideBound) -> u64 {
        (self.planes.near(sphere) & self.lanes).into()
    }
}

impl Iterator for Nearby<'_> {
    type Item = u32;

    #[inline(always)]
    fn next(&mut self) -> Option<u32> {
        if self.is_empty() {
            return None;
        }
        let bit = self.lanes.trailing_zeros() as usize;
        self.lanes &= self.lanes - 1;
        Some(self.quads[bit / BoundPlanes::LEN].prisms[bit % BoundPlanes::LEN])
    }
}
