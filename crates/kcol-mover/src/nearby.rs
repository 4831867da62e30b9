//! The obstacles that have been gathered around a move.

use kcol_math::{Aabb, DVec3};

use crate::shape::CullPlanes;
use crate::{Obstacle, Scene, Sides};

#[derive(Default)]
pub(crate) struct Nearby {
    /// The box that they were gathered from, unless the scene has changed since.
    pub bounds: Option<Aabb>,
    /// The point that culling measures from. It is near the move, so that `f32` is precise enough.
    pub origin: DVec3,
    /// Those that stop the mover.
    pub obstacles: Vec<Obstacle>,
    /// Those that are only reported.
    pub sensors: Vec<Obstacle>,
    planes: Vec<CullPlanes>,
}

impl Nearby {
    pub fn gather(&mut self, scene: &mut dyn Scene, bounds: Aabb, origin: DVec3) {
        self.bounds = Some(bounds);
        self.origin = origin;
        self.obstacles.clear();
        self.sensors.clear();
        self.planes.clear();
        scene.gather(bounds, &mut self.obstacles);
        self.sensors.extend(self.obstacles.extract_if(.., |obstacle| obstacle.sides == Sides::Neither));
        self.planes.extend(self.obstacles.iter().map(|obstacle| CullPlanes::new(obstacle, origin)));
    }

    /// Each of `obstacles`, with its index and its planes.
    #[inline]
    pub fn solids(&self) -> impl Iterator<Item = (u32, &Obstacle, &CullPlanes)> {
        self.obstacles.iter().zip(&self.planes).zip(0..).map(|((obstacle, planes), index)| (index, obstacle, planes))
    }
}
