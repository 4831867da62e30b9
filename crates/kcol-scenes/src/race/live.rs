//! What a program needs to draw the race and to let a player drive.

use std::sync::Arc;

use kcol::Mesh;

use super::{Race, platform};

/// A player's input. Both run from -1 to 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Controls {
    /// Positive turns right.
    pub steering: f32,
    /// The share of the top speed to aim for. Negative reverses.
    pub throttle: f32,
}

/// Where something is, and which way it faces.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pose {
    /// Its origin.
    pub position: [f32; 3],
    /// A quaternion, as x, y, z and w. Before it, a kart faces +z.
    pub rotation: [f32; 4],
}

impl Race {
    /// Gives a kart to a player, or with `None` back to the computer. It does nothing if there is no such kart.
    pub fn set_controls(&mut self, kart: usize, controls: Option<Controls>) {
        if let Some(kart) = self.karts.get_mut(kart) {
            kart.controls = controls;
        }
    }

    /// Each kart's pose.
    pub fn kart_poses(&self) -> impl Iterator<Item = Pose> {
        let bodies = self.karts.iter().map(|kart| &self.world[kart.id]);
        bodies.map(|body| Pose { position: body.position, rotation: body.rotation })
    }

    /// Each platform's pose.
    pub fn platform_poses(&self) -> impl Iterator<Item = Pose> {
        let objects = self.platforms.iter().map(|platform| &self.world[platform.id]);
        objects.map(|object| Pose { position: object.position, rotation: object.rotation })
    }

    /// The shape of every platform, before the track's scale.
    pub fn platform_mesh() -> Arc<Mesh> {
        platform::mesh()
    }
}
