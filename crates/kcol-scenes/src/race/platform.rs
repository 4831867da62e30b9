//! Low, spinning platforms that slide across the road.

use std::f32::consts::TAU;
use std::sync::Arc;

use glam::Vec3;
use kcol::world::{Object, ObjectId, World};
use kcol::{Mesh, Settings};

use super::rotation;
use super::track::SpawnPoint;
use crate::Course;
use crate::course::types::{ROAD_2, WALL};

const SIDES: usize = 8;
/// The radius and height of the deck, and of the foot of the slope around it, which is buried.
const DECK: [f32; 2] = [450.0, 50.0];
const FOOT: [f32; 2] = [1000.0, -50.0];
/// The bottom of the block under it, which keeps karts out where the platform overhangs the road.
const BASE: [f32; 2] = [FOOT[0], -250.0];
const SWING: f32 = 600.0;
const FRAMES_PER_SWING: u64 = 360;

pub(super) struct Platform {
    pub id: ObjectId,
    home: SpawnPoint,
}

/// The shape of every platform, before the track's scale: a flat-topped pyramid, gentle enough to drive onto.
pub fn platform_mesh() -> Arc<Mesh> {
    let corner = |side: usize, [radius, height]: [f32; 2]| {
        let (sin, cos) = libm::sincosf(TAU * (side % SIDES) as f32 / SIDES as f32);
        Vec3::new(radius * sin, height, radius * cos)
    };
    let mut shape = Course::default();
    let rings = [[0.0, DECK[1]], DECK, FOOT, BASE, [0.0, BASE[1]]];
    for side in 0..SIDES {
        for (ring, attribute) in rings.windows(2).zip([ROAD_2, ROAD_2, WALL, WALL]) {
            let corners = [(side, ring[0]), (side, ring[1]), (side + 1, ring[1]), (side + 1, ring[0])];
            shape.add_quad(corners.map(|(side, ring)| corner(side, ring)), attribute);
        }
    }
    let mut settings = Settings::default();
    settings.thickness = Some(300.0);
    Arc::new(Mesh::with_settings(&shape.source(), &settings).expect("the thickness is valid"))
}

impl Platform {
    pub fn new(world: &mut World, mesh: &Arc<Mesh>, home: SpawnPoint, scale: f32) -> Self {
        let mut object = Object::new(Arc::clone(mesh), home.position);
        object.scale = scale;
        set_pose(&mut object, home, 0);
        Self { id: world.add_object(object), home }
    }

    pub fn advance(&self, world: &mut World, frame: u64) {
        set_pose(&mut world[self.id], self.home, frame);
    }
}

fn set_pose(object: &mut Object, home: SpawnPoint, frame: u64) {
    let (sin, cos) = libm::sincosf(TAU * (frame % FRAMES_PER_SWING) as f32 / FRAMES_PER_SWING as f32);
    let across = home.heading.cross(home.up).normalize_or_zero();
    let position = home.position + across * (SWING * object.scale * sin);
    object.velocity = (position - Vec3::from(object.position)).into();
    object.position = position.into();
    object.rotation = rotation(across.cross(home.up) * cos + across * sin, home.up);
}
