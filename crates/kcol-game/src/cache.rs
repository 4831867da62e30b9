//! One mesh's cache.

use kcol_core::{Mask, Sphere};

use crate::{GameCache, GameMesh};

/// A mesh's cached prisms, and the fill that would make them again.
#[derive(Debug, Default)]
pub(crate) struct Cache {
    pub contents: GameCache,
    pub latest_fill: Option<(Sphere, Mask)>,
}

impl Cache {
    pub fn clear(&mut self) {
        self.clone_from(&Self::default());
    }

    #[inline(always)]
    pub fn fill(&mut self, mesh: &GameMesh, bound: Sphere, mask: Mask) {
        self.latest_fill = Some((bound, mask));
        mesh.fill_cache(&mut self.contents, bound, mask);
    }
}

// A derived `clone_from` would allocate.
impl Clone for Cache {
    fn clone(&self) -> Self {
        Self { contents: self.contents.clone(), ..*self }
    }

    fn clone_from(&mut self, source: &Self) {
        self.contents.clone_from(&source.contents);
        self.latest_fill = source.latest_fill;
    }
}
