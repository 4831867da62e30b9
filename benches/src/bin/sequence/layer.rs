//! Replays a race through one API of the game's layer.

use std::hint::black_box;
use std::path::Path;

use anyhow::Result;
use kcol::game::{Check, Course, Pose};
use kcol::{GameMesh, Mask, Sphere};

use crate::call::CheckCall;
use crate::race::{Move, Race, Step};

/// A course, behind some API.
pub trait Layer {
    type Check;

    fn convert(call: &CheckCall) -> Self::Check;
    /// Adds an object for each pose, all with the mesh in `file`.
    fn add_objects(&mut self, file: &Path, poses: &[Pose], margin: f32) -> Result<()>;
    /// Goes back to the state before the first step.
    fn restart(&mut self);
    fn begin_frame(&mut self);
    fn move_object(&mut self, movement: &Move);
    fn fill_caches(&mut self, bound: Sphere, mask: Mask);
    fn deepest(&mut self, mask: Mask);
    /// Returns whether it hit.
    fn check(&mut self, check: &Self::Check) -> bool;
}

/// A pass over the whole race, which counts the checks that hit. The distant objects move in every frame.
pub fn replay<L: Layer>(mut layer: L, race: &Race, distant_objects: usize) -> Result<impl FnMut() -> usize> {
    for (file, pose, margin) in &race.objects {
        layer.add_objects(file, &[*pose], *margin)?;
    }
    let moves: Vec<_> = (race.objects.len()..).take(distant_objects).map(distant_move).collect();
    let poses = moves.iter().map(|movement| Pose::new(movement.matrix, movement.scale));
    layer.add_objects(&race.course, &poses.collect::<Result<Vec<_>, _>>()?, 0.0)?;
    let steps: Vec<_> = race.steps.iter().map(|step| step.map(L::convert)).collect();
    Ok(move || {
        let mut hits = 0;
        layer.restart();
        for step in &steps {
            match step {
                Step::Frame => {
                    layer.begin_frame();
                    black_box(&moves).iter().for_each(|movement| layer.move_object(movement));
                }
                Step::Move(movement) => layer.move_object(movement),
                Step::Fill(bound, mask) => layer.fill_caches(*bound, *mask),
                Step::Deepest(mask) => layer.deepest(*mask),
                Step::Check(check) => hits += usize::from(layer.check(check)),
            }
        }
        hits
    })
}

/// Puts an object on a circle that is far outside any course.
fn distant_move(object: usize) -> Move {
    let (sin, cos) = (object as f32).sin_cos();
    let matrix = [[cos, 0.0, sin, 1e7 * sin], [0.0, 1.0, 0.0, 0.0], [-sin, 0.0, cos, 1e7 * cos]];
    Move { object, matrix, scale: 1.0, velocity: [cos, 0.0, -sin] }
}

pub struct Rust {
    start: Course,
    course: Course,
}

impl Rust {
    pub fn open(course: &Path) -> Result<Self> {
        let start = Course::new(GameMesh::open(course)?);
        Ok(Self { course: start.clone(), start })
    }
}

impl Layer for Rust {
    type Check = Check;

    fn convert(call: &CheckCall) -> Check {
        call.check()
    }

    fn add_objects(&mut self, file: &Path, poses: &[Pose], margin: f32) -> Result<()> {
        let mesh = std::sync::Arc::new(GameMesh::open(file)?);
        for &pose in poses {
            self.start.add_object(mesh.clone(), pose, margin)?;
        }
        Ok(())
    }

    fn restart(&mut self) {
        self.course.clone_from(&self.start);
    }

    fn begin_frame(&mut self) {
        self.course.begin_frame();
    }

    fn move_object(&mut self, movement: &Move) {
        let pose = Pose::new(movement.matrix, movement.scale).expect("it came from a pose");
        self.course.move_object(movement.object, pose, movement.velocity);
    }

    fn fill_caches(&mut self, bound: Sphere, mask: Mask) {
        self.course.fill_caches(bound, mask);
    }

    fn deepest(&mut self, mask: Mask) {
        black_box(self.course.log().deepest(mask));
    }

    fn check(&mut self, check: &Check) -> bool {
        let collision = self.course.check(*check);
        black_box(&collision).is_some()
    }
}
