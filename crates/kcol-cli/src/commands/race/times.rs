//! Timing the phases of a race.

use std::time::{Duration, Instant};

use kcol::world;
use kcol_scenes::race::{Phase, Race};

/// The time spent in each phase, over all frames.
#[derive(Default)]
pub struct PhaseTimes {
    /// Bodies against meshes.
    pub meshes: Duration,
    /// Finding pairs of bodies.
    pub broad: Duration,
    /// Bodies against bodies.
    pub bodies: Duration,
    /// Steering and integrating, which is not collision work.
    pub driving: Duration,
    /// The collision work of the slowest frame.
    pub worst: Duration,
}

impl PhaseTimes {
    /// Runs one frame of `race`, and adds its times.
    pub fn time_frame(&mut self, race: &mut Race) {
        let before = self.collision();
        let mut start = Instant::now();
        race.frame_with(|phase| {
            let end = Instant::now();
            let total = match phase {
                Phase::Driving => &mut self.driving,
                Phase::Collision(world::Phase::Broad) => &mut self.broad,
                Phase::Collision(world::Phase::Bodies) => &mut self.bodies,
                Phase::Collision(_) => &mut self.meshes,
            };
            *total += end - start;
            start = end;
        });
        self.worst = self.worst.max(self.collision() - before);
    }

    /// The time of all the collision work.
    pub fn collision(&self) -> Duration {
        self.meshes + self.broad + self.bodies
    }
}
