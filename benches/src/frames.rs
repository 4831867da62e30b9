//! Whole frames of many karts: a race's poses, recorded once and then replayed to each engine.

use std::collections::HashSet;
use std::sync::Arc;

use glam::Vec3;
use kcol::Mesh;
use kcol::world::{Body, BodyId, Part, World};
use kcol_scenes::race::{Race, Track};

/// The frames that a race runs before it is recorded, so that its karts have landed and are up to speed.
const LEAD_IN_FRAMES: usize = 120;

/// Where a kart's driver puts it in one frame, before any collision corrects that.
#[derive(Clone, Copy, Debug)]
pub struct KartPose {
    /// Its origin.
    pub position: [f32; 3],
    /// A quaternion x, y, z, w.
    pub rotation: [f32; 4],
    /// Its velocity.
    pub velocity: [f32; 3],
    /// Whether it was put back on the track, and so did not drive here.
    pub is_teleported: bool,
}

/// Some frames of a race on the demo course, with no items.
pub struct Recording {
    /// The course.
    pub course: Arc<Mesh>,
    /// The course's length for one unit of Mario Kart Wii.
    pub scale: f32,
    /// What every kart is like.
    pub kart: Body,
    /// Each kart before the first frame.
    pub start: Vec<KartPose>,
    /// Each kart in each frame.
    pub frames: Vec<Vec<KartPose>>,
}

impl Recording {
    /// Races one or more karts.
    pub fn new(karts: usize, frames: usize, seed: u64) -> Self {
        let mut race = Race::new(Track::demo(), karts, 0, seed);
        (0..LEAD_IN_FRAMES).for_each(|_| race.frame());
        let mut next_poses = || {
            race.frame();
            poses_before_the_step(&race)
        };
        let start = next_poses();
        let frames = (0..frames).map(|_| next_poses()).collect();
        let kart = race.world().bodies().next().expect("there is a kart").1.clone();
        Self { course: race.track().mesh().clone().into(), scale: race.track().scale(), kart, start, frames }
    }

    /// Gives the engine every frame. This is the work to time.
    pub fn replay(&self, engine: &mut dyn FrameEngine) {
        self.frames.iter().for_each(|poses| engine.frame(poses));
    }

    /// The same, and sums what touched in each frame.
    pub fn count(&self, engine: &mut dyn FrameEngine) -> Touching {
        let mut total = Touching::default();
        for poses in &self.frames {
            engine.frame(poses);
            let touching = engine.touching();
            total.karts_on_course += touching.karts_on_course;
            total.kart_pairs += touching.kart_pairs;
        }
        total
    }
}

/// With no items, every body of a race is a kart, and they are in the order of [`Race::karts`].
fn poses_before_the_step(race: &Race) -> Vec<KartPose> {
    let world = race.world();
    let pose = |((id, body), (_, is_teleported)): ((BodyId, &Body), _)| {
        let outcome = world.outcome(id).expect("the kart is in the world");
        KartPose {
            position: (Vec3::from(body.position) - Vec3::from(outcome.push)).into(),
            rotation: body.rotation,
            velocity: (Vec3::from(body.velocity) - Vec3::from(outcome.velocity_change)).into(),
            is_teleported,
        }
    };
    world.bodies().zip(race.karts()).map(pose).collect()
}

/// What touches in a frame. Engines keep different numbers of contact points, so these counts are of whole karts.
#[derive(Clone, Copy, Debug, Default)]
pub struct Touching {
    /// The karts that touch the course.
    pub karts_on_course: usize,
    /// The pairs of karts that touch each other.
    pub kart_pairs: usize,
}

/// An engine that holds a recording's course and karts.
pub trait FrameEngine {
    /// Takes in every kart's pose, and does a frame's collision work.
    fn frame(&mut self, poses: &[KartPose]);

    /// What the last frame found.
    fn touching(&self) -> Touching;
}

/// kcol's world. Its step also sweeps each kart to its pose, and resolves the contacts.
pub struct KcolWorld {
    world: World,
    karts: Vec<BodyId>,
}

impl KcolWorld {
    /// Puts the karts where the recording starts.
    pub fn new(recording: &Recording) -> Self {
        let mut world = World::new(Arc::clone(&recording.course));
        let add_kart = |pose: &KartPose| {
            let mut kart = recording.kart.clone();
            kart.position = pose.position;
            kart.rotation = pose.rotation;
            world.add_body(kart)
        };
        let karts = recording.start.iter().map(add_kart).collect();
        let mut engine = Self { world, karts };
        engine.frame(&recording.start);
        engine
    }
}

impl FrameEngine for KcolWorld {
    fn frame(&mut self, poses: &[KartPose]) {
        for (&kart, pose) in self.karts.iter().zip(poses) {
            let body = &mut self.world[kart];
            body.position = pose.position;
            body.rotation = pose.rotation;
            body.velocity = pose.velocity;
            if pose.is_teleported {
                self.world.teleport(kart, pose.position);
            }
        }
        self.world.step();
    }

    fn touching(&self) -> Touching {
        let mut karts_on_course = HashSet::new();
        let mut kart_pairs = HashSet::new();
        for &kart in &self.karts {
            for contact in self.world.contacts(kart) {
                if let Part::Body { id, .. } = contact.with {
                    let [ours, theirs] = [kart, id].map(u64::from);
                    kart_pairs.insert((ours.min(theirs), ours.max(theirs)));
                } else {
                    karts_on_course.insert(kart);
                }
            }
        }
        Touching { karts_on_course: karts_on_course.len(), kart_pairs: kart_pairs.len() }
    }
}
