//! The obstacles that have been gathered around a move.

use kcol_core::DVec3;

use crate::cull::CullPlanes;
use crate::region::Coverage;
use crate::shape::Shape;
use crate::{Obstacle, Obstacles, Sides};

#[derive(Default)]
pub(crate) struct Nearby {
    /// The positions that they were gathered for, unless the scene has changed since.
    pub coverage: Option<Coverage>,
    /// The point that culling measures from. It is near the move, so that `f32` is precise enough.
    pub origin: DVec3,
    /// Those that stop the mover.
    pub obstacles: Vec<Obstacle>,
    /// Those that are only reported.
    pub sensors: Vec<Obstacle>,
    /// One for each of `obstacles`.
    pub planes: Vec<CullPlanes>,
}

impl Nearby {
    #[inline(always)]
    pub fn gather(&mut self, scene: &mut dyn Obstacles, shape: &Shape, coverage: Coverage) {
        self.coverage = Some(coverage);
        self.origin = coverage.center;
        self.obstacles.clear();
        self.sensors.clear();
        scene.gather(&shape.region(&coverage), &mut self.obstacles);
        if self.obstacles.iter().any(|obstacle| obstacle.sides == Sides::Neither) {
            self.sensors.extend(self.obstacles.extract_if(.., |obstacle| obstacle.sides == Sides::Neither));
        }
        self.make_planes();
    }

    /// Drops some obstacles.
    pub fn retain(&mut self, keep: impl Fn(&Obstacle) -> bool) {
        self.obstacles.retain(keep);
        self.make_planes();
    }

    #[inline]
    fn make_planes(&mut self) {
        self.planes.clear();
        self.planes.extend(self.obstacles.iter().map(|obstacle| CullPlanes::new(obstacle, self.origin)));
    }
}
