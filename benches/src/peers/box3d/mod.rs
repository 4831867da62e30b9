//! Box3D's world beside kcol's, on as many threads as the current rayon pool has.
//!
//! Box3D's tolerances are made for metres, so every length is converted. It takes one substep instead of the usual
//! four, and has no gravity, friction, sleep or events.

mod queries;

use std::collections::HashSet;
use std::sync::Mutex;
use std::{ptr, slice};

use box3d_sys::*;
use glam::Vec3;
use kcol::{Mask, Mesh};
use kcol_scenes::maze::RADIUS;
pub(super) use queries::Box3dMesh;
pub use queries::Box3dMover;

use super::METRES_PER_UNIT;
use crate::balls::{BallEngine, Balls};
use crate::frames::{FrameEngine, KartPose, Recording, Touching};

const STEP_SECONDS: f32 = 1.0 / 60.0;
const COURSE_CATEGORY: u64 = 1;
const BODY_CATEGORY: u64 = 2;

/// Box3D keeps its worlds in a global table, with no lock of its own.
static WORLD_TABLE: Mutex<()> = Mutex::new(());

/// A world with the course as one triangle mesh. The world, the mesh and every body live until it is dropped.
struct Scene {
    world: b3WorldId,
    mesh: *mut b3MeshData,
    course: b3BodyId,
    bodies: Vec<b3BodyId>,
    /// Metres for each of the mesh's units.
    metres: f32,
}

impl Scene {
    /// Takes the triangles whose type is in `mask`.
    fn new(mesh: &Mesh, mask: Mask, metres: f32) -> Self {
        let corners = mesh.faces().filter(|face| mask.contains(face.attribute)).flat_map(|face| face.corners);
        let mut vertices: Vec<_> = corners.map(|corner| scaled(corner, metres)).collect();
        let count = i32::try_from(vertices.len()).expect("the course is small enough for Box3D");
        assert!(count > 0, "the course has a triangle");
        let mut indices: Vec<_> = (0..count).collect();
        let mesh_def = b3MeshDef {
            vertices: vertices.as_mut_ptr(),
            vertexCount: count,
            indices: indices.as_mut_ptr(),
            triangleCount: count / 3,
            weldVertices: true,
            weldTolerance: 0.001,
            identifyEdges: true,
            ..Default::default()
        };
        let _table = WORLD_TABLE.lock();
        // SAFETY: the table is locked. `mesh_def` has its arrays' lengths, and Box3D copies them. The other
        // definitions start from Box3D's defaults. The shape borrows the mesh, which `drop` frees after the world.
        unsafe {
            let mesh = b3CreateMesh(&mesh_def, ptr::null_mut(), 0);
            assert!(!mesh.is_null(), "Box3D accepts the course");
            let world = b3CreateWorld(&b3WorldDef {
                gravity: b3Vec3::default(),
                maximumLinearSpeed: 1e6,
                enableSleep: false,
                workerCount: rayon::current_num_threads() as u32,
                ..b3DefaultWorldDef()
            });
            let course = b3CreateBody(world, &b3DefaultBodyDef());
            b3CreateMeshShape(course, &shape_def(COURSE_CATEGORY, BODY_CATEGORY, 0.0), mesh, scaled(Vec3::ONE, 1.0));
            Self { world, mesh, course, bodies: Vec::new(), metres }
        }
    }

    /// Adds a dynamic body with no shape yet.
    fn add_body(&mut self, position: impl Into<[f32; 3]>, edit: impl FnOnce(&mut b3BodyDef)) -> b3BodyId {
        // SAFETY: it takes nothing, and returns plain data.
        let mut def = unsafe { b3DefaultBodyDef() };
        def.type_ = b3BodyType_b3_dynamicBody;
        def.position = scaled(position, self.metres);
        edit(&mut def);
        // SAFETY: the world is alive, and the definition starts from Box3D's default.
        let body = unsafe { b3CreateBody(self.world, &def) };
        self.bodies.push(body);
        body
    }

    /// A step of no time finds the contacts, and skips the solver and continuous collision.
    fn step(&mut self, seconds: f32) {
        // SAFETY: the world is alive, and borrowed mutably.
        unsafe { b3World_Step(self.world, seconds, 1) };
    }

    /// The two bodies of each manifold that overlaps or has pushed, once from each dynamic body. Box3D also keeps
    /// manifolds for shapes that are only near.
    fn touches(&self) -> Vec<[i32; 2]> {
        let mut touches = Vec::new();
        let is_touching = |point: &b3ManifoldPoint| point.separation <= 0.0 || point.totalNormalImpulse > 0.0;
        for &body in &self.bodies {
            // SAFETY: the body is alive, and `contacts` has the capacity that Box3D is told. A contact that it returns
            // is touching, so it has live shapes and an array of manifolds, which stay until the next step.
            unsafe {
                let capacity = b3Body_GetContactCapacity(body);
                let mut contacts = vec![b3ContactData::default(); capacity as usize];
                let count = b3Body_GetContactData(body, contacts.as_mut_ptr(), capacity);
                for contact in contacts[..count as usize].iter().filter(|contact| contact.manifoldCount > 0) {
                    let mut bodies = [contact.shapeIdA, contact.shapeIdB].map(|shape| b3Shape_GetBody(shape).index1);
                    bodies.sort_unstable();
                    for manifold in slice::from_raw_parts(contact.manifolds, contact.manifoldCount as usize) {
                        if manifold.points[..manifold.pointCount as usize].iter().any(is_touching) {
                            touches.push(bodies);
                        }
                    }
                }
            }
        }
        touches
    }
}

impl Drop for Scene {
    fn drop(&mut self) {
        let _table = WORLD_TABLE.lock();
        // SAFETY: the table is locked, this scene alone owns both, and the world that borrows the mesh goes first.
        unsafe {
            b3DestroyWorld(self.world);
            b3DestroyMesh(self.mesh);
        }
    }
}

fn scaled(vector: impl Into<[f32; 3]>, scale: f32) -> b3Vec3 {
    let [x, y, z] = vector.into().map(|value| value * scale);
    b3Vec3 { x, y, z }
}

fn quaternion([x, y, z, s]: [f32; 4]) -> b3Quat {
    b3Quat { v: b3Vec3 { x, y, z }, s }
}

fn shape_def(category: u64, meets: u64, bounce: f32) -> b3ShapeDef {
    // SAFETY: it takes nothing, and returns plain data.
    let mut def = unsafe { b3DefaultShapeDef() };
    def.filter.categoryBits = category;
    def.filter.maskBits = meets;
    def.baseMaterial.friction = 0.0;
    def.baseMaterial.restitution = bounce;
    def
}

/// What stands for a kart.
#[derive(Clone, Copy, Debug)]
pub enum KartShape {
    /// A shape for each hitbox. Box3D's baked compounds are only for static bodies.
    Spheres,
    /// The box around the hitboxes, as a game made for Box3D would have it. It touches more than they do.
    Box,
}

/// How much of a frame Box3D does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Job {
    /// It puts each kart at its pose and finds the contacts, as rapier does.
    Find,
    /// It drives each kart towards its pose and resolves the contacts, as kcol does. Only solid triangles are there.
    Resolve,
}

/// A recording's karts.
pub struct Box3dKarts {
    scene: Scene,
    job: Job,
}

impl Box3dKarts {
    /// Puts the karts where the recording starts.
    pub fn new(recording: &Recording, shape: KartShape, job: Job) -> Self {
        let Recording { course, kart, .. } = recording;
        let mask = if job == Job::Find { kart.mask } else { Mask(kart.mask.0 & course.surfaces().solid().0) };
        let metres = METRES_PER_UNIT / recording.scale;
        let mut scene = Scene::new(course, mask, metres);
        let def = shape_def(BODY_CATEGORY, COURSE_CATEGORY | BODY_CATEGORY, kart.bounce);
        let hitboxes = kart.shape.hitboxes();
        let min = hitboxes.iter().map(|hitbox| Vec3::from(hitbox.center) - hitbox.radius).fold(Vec3::MAX, Vec3::min);
        let max = hitboxes.iter().map(|hitbox| Vec3::from(hitbox.center) + hitbox.radius).fold(Vec3::MIN, Vec3::max);
        let half = scaled(max - min, metres / 2.0);
        for pose in &recording.start {
            let body = scene.add_body(pose.position, |def| def.rotation = quaternion(pose.rotation));
            match shape {
                KartShape::Spheres => {
                    for hitbox in hitboxes {
                        let sphere = b3Sphere { center: scaled(hitbox.center, metres), radius: hitbox.radius * metres };
                        // SAFETY: the body is alive, and Box3D copies the sphere.
                        unsafe { b3CreateSphereShape(body, &def, &sphere) };
                    }
                }
                // SAFETY: the body is alive, and Box3D copies the hull. The hull's header has offsets to the arrays
                // that follow it, so the pointer is to the whole box.
                KartShape::Box => unsafe {
                    let hull = b3MakeOffsetBoxHull(half.x, half.y, half.z, scaled(min + max, metres / 2.0));
                    b3CreateHullShape(body, &def, ptr::from_ref(&hull).cast());
                },
            }
        }
        let mut karts = Self { scene, job };
        karts.frame(&recording.start);
        karts
    }
}

impl FrameEngine for Box3dKarts {
    fn frame(&mut self, poses: &[KartPose]) {
        for (&kart, pose) in self.scene.bodies.iter().zip(poses) {
            let (p, q) = (scaled(pose.position, self.scene.metres), quaternion(pose.rotation));
            // SAFETY: the body is alive, and its world is not in a step.
            unsafe {
                if self.job == Job::Find || pose.is_teleported {
                    b3Body_SetTransform(kart, p, q);
                }
                if self.job == Job::Resolve {
                    b3Body_SetTargetTransform(kart, b3WorldTransform { p, q }, STEP_SECONDS, true);
                }
            }
        }
        self.scene.step(if self.job == Job::Find { 0.0 } else { STEP_SECONDS });
    }

    fn touching(&self) -> Touching {
        let pairs: HashSet<_> = self.scene.touches().into_iter().collect();
        let karts_on_course = pairs.iter().filter(|pair| pair.contains(&self.scene.course.index1)).count();
        Touching { karts_on_course, kart_pairs: pairs.len() - karts_on_course }
    }
}

/// Fast balls. None is a bullet, since Box3D sweeps every fast body against static shapes. It stops a ball at its
/// first hit, drops the rest of that move, and bounces it in the next step.
pub struct Box3dBalls(Scene);

impl Box3dBalls {
    /// Puts the balls at their start.
    pub fn new(balls: &Balls) -> Self {
        let mut scene = Scene::new(&balls.course, Mask::ALL, METRES_PER_UNIT);
        let def = shape_def(BODY_CATEGORY, COURSE_CATEGORY, 1.0);
        let sphere = b3Sphere { center: b3Vec3::default(), radius: RADIUS * METRES_PER_UNIT };
        for &[position, velocity] in &balls.start {
            let body =
                scene.add_body(position, |def| def.linearVelocity = scaled(velocity, METRES_PER_UNIT / STEP_SECONDS));
            // SAFETY: the body is alive, and Box3D copies the sphere.
            unsafe { b3CreateSphereShape(body, &def, &sphere) };
        }
        scene.step(0.0);
        Self(scene)
    }
}

impl BallEngine for Box3dBalls {
    fn step(&mut self) {
        self.0.step(STEP_SECONDS);
    }

    fn positions(&self) -> Vec<Vec3> {
        // SAFETY: each body is alive.
        let positions = self.0.bodies.iter().map(|&ball| unsafe { b3Body_GetPosition(ball) });
        positions.map(|at| Vec3::new(at.x, at.y, at.z) / self.0.metres).collect()
    }

    fn contacts(&self) -> usize {
        self.0.touches().len()
    }
}
