//! The exact test, and the first hit that it has found.

use kcol_narrow::LocalTriangle;
use kcol_narrow::cast::Path;

use crate::{Mask, Mesh};

impl Mesh {
    /// The fraction at which the path meets a prism, if that has a type in `mask`.
    #[inline(always)]
    pub(super) fn time_of_impact(&self, path: &Path, mask: Mask, prism: u32) -> Option<f64> {
        if !self.store.has_type(prism, mask) {
            return None;
        }
        path.two_sided_if(self.is_two_sided(prism)).first_hit(&LocalTriangle::of(&self.store.prisms()[prism as usize]))
    }
}

/// The first hit among the prisms tried so far. The lowest prism wins a tie.
#[derive(Clone, Copy)]
pub(super) struct FirstHit {
    pub t: f64,
    pub prism: u32,
}

impl FirstHit {
    pub const NONE: Self = Self { t: 1.0, prism: u32::MAX };

    #[inline(always)]
    pub fn is_found(self) -> bool {
        self.prism != u32::MAX
    }

    /// The fraction beyond which a traversal need not look. It is negative once `ANY` hit has been found.
    #[inline(always)]
    pub fn limit<const ANY: bool>(self) -> f32 {
        if ANY && self.is_found() { -1.0 } else { self.t as f32 }
    }

    /// Takes in a prism that the path may hit.
    #[inline(always)]
    pub fn consider(&mut self, mesh: &Mesh, path: &Path, mask: Mask, prism: u32) {
        if let Some(t) = mesh.time_of_impact(path, mask, prism) {
            self.keep_first(Self { t, prism });
        }
    }

    /// As [`Self::consider`], for the rare ray that `f32` cannot decide. It is kept out of the loops that call it.
    #[cold]
    #[inline(never)]
    pub fn with_exact_test(mut self, mesh: &Mesh, path: &Path, mask: Mask, prism: u32) -> Self {
        self.consider(mesh, path, mask, prism);
        self
    }

    /// Takes in a prism that a ray is sure to hit. If `ANY` hit will do, its fraction is not worked out.
    #[inline(always)]
    pub fn add_sure<const ANY: bool>(&mut self, mesh: &Mesh, path: &Path, prism: u32) {
        if ANY {
            self.prism = prism;
        } else {
            let t = path.crossing(&LocalTriangle::of(&mesh.store.prisms()[prism as usize]));
            self.keep_first(Self { t, prism });
        }
    }

    #[inline(always)]
    pub fn keep_first(&mut self, other: Self) {
        let is_first = (other.t < self.t) | ((other.t == self.t) & (other.prism < self.prism));
        *self = std::hint::select_unpredictable(is_first, other, *self);
    }
}
