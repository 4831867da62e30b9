//! Keeping the gathered obstacles from one move to the next.

use kcol_math::AabbA;

use crate::Mover;
use crate::nearby::Nearby;

/// A cache holds no more obstacles than this, so that many bodies on a dense mesh take little memory.
const MAX_OBSTACLES: usize = 16;

/// The obstacles around one compound in a scene. Its owner clears it when either changes.
#[derive(Default)]
pub struct ObstacleCache {
    nearby: Box<Nearby>,
    /// Whether the last move gathered too many obstacles to keep. The next one then gathers into the mover's buffers.
    is_bypassed: bool,
}

impl ObstacleCache {
    /// Forgets the obstacles.
    #[inline]
    pub fn clear(&mut self) {
        self.nearby.coverage = None;
    }

    /// The box that the obstacles were gathered from, unless there are none.
    #[inline]
    pub fn bounds(&self) -> Option<AabbA> {
        self.nearby.coverage.as_ref().map(|_| self.nearby.bounds)
    }

    /// Becomes a copy of `source`, and keeps its buffers.
    pub fn copy_from(&mut self, source: &Self) {
        self.is_bypassed = source.is_bypassed;
        if source.nearby.coverage.is_some() { self.nearby.copy_from(&source.nearby) } else { self.clear() }
    }
}

impl Mover {
    /// Uses a cache's obstacles, and gathers into it, until [`Self::return_cache`].
    #[inline]
    pub fn borrow_cache(&mut self, cache: &mut ObstacleCache) {
        self.forget_obstacles();
        if !cache.is_bypassed {
            std::mem::swap(&mut self.nearby, &mut cache.nearby);
        }
    }

    /// Gives a cache back, with the obstacles that were gathered last.
    #[inline]
    pub fn return_cache(&mut self, cache: &mut ObstacleCache) {
        let count = self.nearby.obstacles.len() + self.nearby.sensors.len();
        if cache.is_bypassed {
            // Waiting for far fewer keeps a body at the limit from allocating in every step.
            cache.is_bypassed = count > MAX_OBSTACLES / 2;
            return;
        }
        std::mem::swap(&mut self.nearby, &mut cache.nearby);
        self.forget_obstacles();
        if count > MAX_OBSTACLES {
            cache.is_bypassed = true;
            *cache.nearby = Nearby::default();
        } else if cache.nearby.obstacles.capacity() > 2 * MAX_OBSTACLES {
            cache.nearby.shrink_to(MAX_OBSTACLES);
        }
    }
}
