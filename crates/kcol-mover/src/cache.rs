//! Keeping the gathered obstacles from one move to the next.

use std::mem::swap;

use kcol_math::AabbA;

use crate::Mover;
use crate::nearby::Nearby;

/// A cache holds no more obstacles than this, so that many bodies on a dense mesh take little memory.
const MAX_OBSTACLES: usize = 16;

/// The obstacles around one compound in a scene. Its owner clears it when either changes.
#[derive(Default)]
pub struct ObstacleCache {
    nearby: Box<Nearby>,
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
        keep(&mut self.nearby, &source.nearby);
    }
}

impl Mover {
    /// Uses a cache's obstacles for as long as they serve. [`Self::return_cache`] must follow.
    #[inline]
    pub fn borrow_cache(&mut self, cache: &mut ObstacleCache) {
        self.forget_obstacles();
        swap(&mut self.nearby, &mut cache.nearby);
        self.is_reading_cache = true;
    }

    /// Sets a borrowed cache aside before a gather, which could grow its buffers to any size.
    #[inline(always)]
    pub(crate) fn set_cache_aside(&mut self) {
        if std::mem::take(&mut self.is_reading_cache) {
            swap(&mut self.nearby, &mut self.spare);
        }
    }

    /// Gives a cache back, with the obstacles that were gathered last.
    #[inline]
    pub fn return_cache(&mut self, cache: &mut ObstacleCache) {
        if !std::mem::take(&mut self.is_reading_cache) {
            swap(&mut self.nearby, &mut self.spare);
            keep(&mut self.nearby, &self.spare);
        }
        swap(&mut self.nearby, &mut cache.nearby);
        self.forget_obstacles();
    }
}

/// Copies obstacles to a cache, or clears it if they are too many.
fn keep(cached: &mut Nearby, source: &Nearby) {
    if source.coverage.is_some() && source.obstacles.len() + source.sensors.len() <= MAX_OBSTACLES {
        cached.copy_from(source);
    } else {
        cached.coverage = None;
    }
}
