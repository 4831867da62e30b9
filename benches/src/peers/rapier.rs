//! rapier's character controller beside `slide`, and its collision pipeline beside a step of the world.
//!
//! rapier's tolerances are made for metres, so every length is converted. Its triangles are two-sided. No collider has
//! a rigid body, which spares rapier the work of keeping the two in step.

use std::collections::HashMap;
use std::f32::consts::FRAC_PI_2;

use anyhow::Result;
use kcol::{Mask, Mesh};
use kcol_scenes::workload::calls::{WALK_MOVES, Walked};
use rapier3d::control::KinematicCharacterController;
use rapier3d::math::{Pose, Rotation, Vector};
use rapier3d::prelude::{
    ActiveCollisionTypes, Ball, BroadPhaseBvh, ColliderBuilder, ColliderHandle, ColliderSet, CollisionPipeline,
    IslandManager, NarrowPhase, QueryFilter, RigidBodySet, SharedShape,
};

use super::{METRES_PER_UNIT, Peer, Work};
use crate::frames::{FrameEngine, KartPose, Recording, Touching};
use crate::{Pass, Segment};

/// rapier's collision state, with the course as one triangle mesh.
struct Scene {
    pipeline: CollisionPipeline,
    islands: IslandManager,
    broad_phase: BroadPhaseBvh,
    narrow_phase: NarrowPhase,
    bodies: RigidBodySet,
    colliders: ColliderSet,
    course: ColliderHandle,
    /// Metres for each of the mesh's units.
    metres: f32,
}

impl Scene {
    /// Takes the triangles whose type is in `mask`.
    fn new(mesh: &Mesh, mask: Mask, scale: f32) -> Result<Self> {
        let metres = METRES_PER_UNIT / scale;
        let mut vertices = Vec::new();
        let mut numbers = HashMap::new();
        let mut number_of = |corner: [f32; 3]| {
            *numbers.entry(corner.map(f32::to_bits)).or_insert_with(|| {
                vertices.push(Vector::from(corner) * metres);
                vertices.len() as u32 - 1
            })
        };
        let faces = mesh.faces().filter(|face| mask.contains(face.attribute));
        let indices = faces.map(|face| face.corners.map(&mut number_of)).collect();
        let mut colliders = ColliderSet::new();
        Ok(Self {
            course: colliders.insert(ColliderBuilder::trimesh(vertices, indices)?),
            pipeline: CollisionPipeline::new(),
            islands: IslandManager::new(),
            broad_phase: BroadPhaseBvh::new(),
            narrow_phase: NarrowPhase::new(),
            bodies: RigidBodySet::new(),
            colliders,
            metres,
        })
    }

    /// Finds the contacts, with no margin for those to come.
    fn detect(&mut self) {
        let Self { pipeline, islands, broad_phase, narrow_phase, bodies, colliders, .. } = self;
        pipeline.step(0.0, islands, broad_phase, narrow_phase, bodies, colliders, &(), &());
    }

    fn in_metres(&self, vector: impl Into<[f32; 3]>) -> Vector {
        Vector::from(vector.into()) * self.metres
    }
}

/// rapier's `KinematicCharacterController`, set only to slide: it climbs no stairs and does not snap to the ground.
pub struct RapierController {
    scene: Scene,
    controller: KinematicCharacterController,
}

impl RapierController {
    /// Takes the mesh's solid triangles. `scale` is the mesh's length for one unit of Mario Kart Wii.
    pub fn new(mesh: &Mesh, scale: f32) -> Result<Self> {
        let mut scene = Scene::new(mesh, mesh.surfaces().solid(), scale)?;
        scene.detect();
        let controller = KinematicCharacterController {
            snap_to_ground: None,
            max_slope_climb_angle: FRAC_PI_2,
            min_slope_slide_angle: 0.0,
            ..Default::default()
        };
        Ok(Self { scene, controller })
    }

    /// As [`kcol_scenes::workload::calls::walk`].
    pub fn walk(&self, first_move: &Segment) -> Walked {
        let Scene { broad_phase, narrow_phase, bodies, colliders, metres, .. } = &self.scene;
        let dispatcher = narrow_phase.query_dispatcher();
        let queries = broad_phase.as_query_pipeline(dispatcher, bodies, colliders, QueryFilter::default());
        let ball = Ball::new(first_move.radius * metres);
        let step = self.scene.in_metres(first_move.step());
        let mut center = self.scene.in_metres(first_move.from);
        let mut grounded_moves = 0;
        for _ in 0..WALK_MOVES {
            let pose = Pose::from_translation(center);
            let movement = self.controller.move_shape(1.0 / 60.0, &queries, &ball, &pose, step, |_| {});
            center += movement.translation;
            grounded_moves += usize::from(movement.grounded);
        }
        Walked { end: (center / *metres).to_array().into(), grounded_moves }
    }
}

impl Peer for RapierController {
    fn name(&self) -> &'static str {
        "rapier"
    }

    fn pass<'a>(&'a self, work: Work<'a>) -> Option<Pass<'a>> {
        let Work::Walks(walks) = work else { return None };
        Some(Box::new(|| walks.iter().map(|first_move| self.walk(first_move).grounded_moves).sum()))
    }
}

/// rapier's `CollisionPipeline`, with each kart as one compound of balls. It finds contacts, and resolves none.
pub struct RapierPipeline {
    scene: Scene,
    karts: Vec<ColliderHandle>,
}

impl RapierPipeline {
    /// Puts the karts where the recording starts.
    pub fn new(recording: &Recording) -> Result<Self> {
        let mut scene = Scene::new(&recording.course, recording.kart.mask, recording.scale)?;
        let balls = recording.kart.shape.hitboxes().iter().map(|hitbox| {
            (Pose::from_translation(scene.in_metres(hitbox.center)), SharedShape::ball(hitbox.radius * scene.metres))
        });
        let kart = ColliderBuilder::compound(balls.collect()).active_collision_types(ActiveCollisionTypes::all());
        let karts = recording.start.iter().map(|_| scene.colliders.insert(kart.build())).collect();
        let mut pipeline = Self { scene, karts };
        pipeline.frame(&recording.start);
        Ok(pipeline)
    }
}

impl FrameEngine for RapierPipeline {
    fn frame(&mut self, poses: &[KartPose]) {
        for (&kart, pose) in self.karts.iter().zip(poses) {
            let pose = Pose::from_parts(self.scene.in_metres(pose.position), Rotation::from_array(pose.rotation));
            self.scene.colliders[kart].set_position(pose);
        }
        self.scene.detect();
    }

    fn touching(&self) -> Touching {
        let mut touching = Touching::default();
        for pair in self.scene.narrow_phase.contact_pairs() {
            let mut points = pair.manifolds().iter().flat_map(|manifold| &manifold.points);
            let touches = usize::from(points.any(|point| point.dist <= 0.0));
            if [pair.collider1, pair.collider2].contains(&self.scene.course) {
                touching.karts_on_course += touches;
            } else {
                touching.kart_pairs += touches;
            }
        }
        touching
    }
}
