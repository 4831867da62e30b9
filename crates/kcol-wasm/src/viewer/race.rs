//! The race, a frame at a time.

use kcol_scenes::race::{self, Controls, Phase, Track};
use wasm_bindgen::prelude::*;

use super::course::Course;
use crate::js::object;
use crate::mesh;

const ITEMS: usize = 60;
const SEED: u64 = 1;

#[wasm_bindgen]
extern "C" {
    /// In milliseconds. `Instant` has no clock in a browser.
    #[wasm_bindgen(js_namespace = performance)]
    fn now() -> f64;
}

/// A race in progress.
#[wasm_bindgen]
pub struct Race(race::Race);

#[wasm_bindgen]
impl Race {
    /// Lines up `karts`, or as many as there is room for. The demo course has a lap but no KMP.
    #[wasm_bindgen(constructor)]
    pub fn new(course: &Course, karts: usize, is_demo: bool) -> Race {
        let track = Track::new(&course.source, course.usable_kmp().as_ref());
        let track = if is_demo { track.with_lap(kcol_scenes::demo_course().route) } else { track };
        // The page draws the course once, so the karts must not spread over copies.
        let karts = karts.min(track.own_capacity() - ITEMS);
        Self(race::Race::new(track, karts, ITEMS, SEED))
    }

    /// What does not change as it runs.
    #[wasm_bindgen(unchecked_return_type = "RaceData")]
    pub fn describe(&self) -> JsValue {
        object! {
            karts: self.0.karts().count(),
            scale: self.0.track().scale(),
            hasLap: self.0.track().has_lap(),
            platform: mesh::faces(&race::platform_mesh().faces().collect::<Vec<_>>()),
        }
    }

    /// Takes the first kart's controls, which run from -1 to 1.
    pub fn drive(&mut self, steering: f32, throttle: f32) {
        self.0.set_controls(0, Some(Controls { steering, throttle }));
    }

    /// Hands the first kart back to the computer.
    pub fn release(&mut self) {
        self.0.set_controls(0, None);
    }

    /// Runs `frames` frames, which may be none.
    #[wasm_bindgen(unchecked_return_type = "RaceFrame")]
    pub fn advance(&mut self, frames: usize) -> JsValue {
        let contacts_before = self.0.totals().contacts;
        let collision_ms: Vec<f64> = (0..frames).map(|_| self.timed_frame()).collect();
        let totals = self.0.totals();
        object! {
            karts: flat_poses(self.0.karts().map(|(kart, _)| (kart.position, kart.rotation))),
            platforms: flat_poses(self.0.platforms().map(|platform| (platform.position, platform.rotation))),
            items: self.0.items().flatten().collect::<Vec<_>>(),
            collisionMs: collision_ms,
            contacts: (totals.contacts - contacts_before) as f64,
            frames: totals.frames as f64,
            respawns: totals.respawns as f64,
            fellThrough: totals.fell_through as f64,
        }
    }

    /// Runs a frame, and returns the time of its collision work.
    fn timed_frame(&mut self) -> f64 {
        let mut start = 0.0;
        let mut end = 0.0;
        self.0.frame_with(|phase| match phase {
            Phase::Driving => start = now(),
            Phase::Collision(_) => end = now(),
        });
        end - start
    }
}

fn flat_poses(poses: impl Iterator<Item = ([f32; 3], [f32; 4])>) -> Vec<f32> {
    poses.flat_map(|(position, rotation)| position.into_iter().chain(rotation)).collect()
}
