//! Box3D's queries, made on its mesh so that no world is in their way, and its character mover.

use std::ffi::{c_int, c_void};
use std::hint::black_box;
use std::{ptr, slice};

use box3d_sys::*;
use glam::Vec3;
use kcol::{Capsule, Mask, Mesh, Sphere};
use kcol_scenes::workload::calls::each_cast;
use kcol_scenes::workload::upright;

use super::{BODY_CATEGORY, METRES_PER_UNIT, Scene, quaternion, scaled};
use crate::peers::parry::Face;
use crate::peers::{Peer, Rays, Work};
use crate::{Pass, Segment};

/// As in Box3D's own sample.
const MOVER_ITERATIONS: usize = 5;
const MOVER_TOLERANCE: f32 = 0.01;

/// A course for queries.
pub struct Box3dMesh(Scene);

impl Box3dMesh {
    /// `scale` is the mesh's length for one unit of Mario Kart Wii.
    pub fn new(mesh: &Mesh, scale: f32) -> Self {
        Self(Scene::new(mesh, Mask::ALL, METRES_PER_UNIT / scale))
    }

    fn mesh(&self) -> b3Mesh {
        b3Mesh { data: self.0.mesh, scale: scaled(Vec3::ONE, 1.0) }
    }

    fn ray(&self, ray: &Segment) -> Option<f32> {
        let [origin, translation] = [ray.from, ray.step()].map(|vector| scaled(vector, self.0.metres));
        // SAFETY: the mesh is alive.
        let output = unsafe { b3RayCastMesh(&self.mesh(), &b3RayCastInput { origin, translation, maxFraction: 1.0 }) };
        output.hit.then_some(output.fraction)
    }

    /// Sweeps the shape around some points.
    fn sweep<const N: usize>(&self, points: [[f32; 3]; N], sweep: &Segment) -> Option<f32> {
        let points = points.map(|point| scaled(point, self.0.metres));
        let (proxy, translation) = (proxy(&points, sweep.radius * self.0.metres), scaled(sweep.step(), self.0.metres));
        let input = b3ShapeCastInput { proxy, translation, maxFraction: 1.0, canEncroach: false };
        // SAFETY: the mesh and the points are alive.
        let output = unsafe { b3ShapeCastMesh(&self.mesh(), &input) };
        output.hit.then_some(output.fraction)
    }

    /// Counts the triangles in a capsule's box that have a depth. It is given their corners in metres.
    fn count<F: Fn([b3Vec3; 3]) -> Option<f32>>(&self, Capsule { ends, radius }: Capsule, depth: F) -> usize {
        extern "C" fn visit<F: Fn([b3Vec3; 3]) -> Option<f32>>(
            a: b3Vec3,
            b: b3Vec3,
            c: b3Vec3,
            _: c_int,
            context: *mut c_void,
        ) -> bool {
            // SAFETY: it is the context below, which nothing else uses during the query.
            let (depth, count) = unsafe { &mut *context.cast::<(F, usize)>() };
            *count += usize::from(black_box(depth([a, b, c])).is_some());
            true
        }
        let [start, end] = ends.map(Vec3::from);
        let [lower, upper] = [start.min(end) - radius, start.max(end) + radius].map(|end| scaled(end, self.0.metres));
        let (bounds, mut context) = (b3AABB { lowerBound: lower, upperBound: upper }, (depth, 0usize));
        // SAFETY: the mesh is alive, and the context has the type that the callback takes it for.
        unsafe { b3QueryMesh(&self.mesh(), bounds, Some(visit::<F>), ptr::from_mut(&mut context).cast()) };
        context.1
    }

    /// Box3D exports no test of a sphere and a triangle that is as fast as parry's, so this uses that.
    fn sphere_contacts(&self, sphere: Sphere) -> usize {
        let in_metres = Sphere::new(Vec3::from(sphere.center) * self.0.metres, sphere.radius * self.0.metres);
        self.count(sphere.into(), |corners| Face::new(&corners.map(|at| [at.x, at.y, at.z])).depth(&in_metres))
    }

    fn capsule_overlaps(&self, capsule: Capsule) -> usize {
        let (ends, radius) = (capsule.ends.map(|end| scaled(end, self.0.metres)), capsule.radius * self.0.metres);
        self.count(capsule, |corners| {
            let transform = b3Transform { p: b3Vec3::default(), q: quaternion([0.0, 0.0, 0.0, 1.0]) };
            let input =
                b3DistanceInput { proxyA: proxy(&corners, 0.0), proxyB: proxy(&ends, 0.0), transform, useRadii: false };
            // SAFETY: the points are alive, the cache is empty, and no simplexes are asked for.
            let output = unsafe { b3ShapeDistance(&input, &mut b3SimplexCache::default(), ptr::null_mut(), 0) };
            (output.distance < radius).then_some(radius - output.distance)
        })
    }
}

fn proxy(points: &[b3Vec3], radius: f32) -> b3ShapeProxy {
    b3ShapeProxy { points: points.as_ptr(), count: points.len() as c_int, radius }
}

impl Peer for Box3dMesh {
    fn name(&self) -> &'static str {
        "Box3D"
    }

    fn pass<'a>(&'a self, work: Work<'a>) -> Option<Pass<'a>> {
        Some(match work {
            Work::Scattered(moves) => Box::new(|| moves.spheres.iter().map(|&own| self.sphere_contacts(own)).sum()),
            Work::Rays(Rays { segments, two_sided: false, .. }) => each_cast(segments, |ray| self.ray(ray)),
            Work::Sweeps(sweeps) => each_cast(sweeps, |sweep| self.sweep([sweep.from.into()], sweep)),
            Work::CapsuleSweeps(sweeps) => each_cast(sweeps, |sweep| self.sweep(sweep.capsule().ends, sweep)),
            Work::CapsuleOverlaps(feet) => {
                Box::new(|| feet.iter().map(|&foot| self.capsule_overlaps(upright(foot))).sum())
            }
            _ => return None,
        })
    }
}

/// The loop of Box3D's sample mover, on a level in metres. It has no steps and no limit of slope.
pub struct Box3dMover {
    scene: Scene,
    capsule: b3Capsule,
    planes: Vec<b3CollisionPlane>,
}

impl Box3dMover {
    /// For an upright capsule of this size.
    pub fn new(level: &Mesh, radius: f32, height: f32) -> Self {
        let [center1, center2] = [radius, height - radius].map(|y| scaled(Vec3::Y, y));
        let scene = Scene::new(level, level.surfaces().solid(), 1.0);
        Self { scene, capsule: b3Capsule { center1, center2, radius }, planes: Vec::new() }
    }

    /// Moves its feet by `step`. Returns where they end, and the greatest rise among the normals that it met.
    pub fn walk(&mut self, mut feet: Vec3, step: Vec3) -> (Vec3, f32) {
        extern "C" fn add(_: b3ShapeId, found: *const b3PlaneResult, count: c_int, context: *mut c_void) -> bool {
            // SAFETY: Box3D passes an array of that length, and the context is the list of planes.
            let (found, planes) = unsafe {
                (slice::from_raw_parts(found, count as usize), &mut *context.cast::<Vec<b3CollisionPlane>>())
            };
            let rigid = |plane| b3CollisionPlane { plane, pushLimit: f32::MAX, push: 0.0, clipVelocity: true };
            planes.extend(found.iter().map(|result| rigid(result.plane)));
            true
        }
        let (goal, world) = (feet + step, self.scene.world);
        for _ in 0..MOVER_ITERATIONS {
            self.planes.clear();
            let origin = scaled(feet, 1.0);
            // SAFETY: the world is alive, the context is what `add` takes it for, and the count is the list's length.
            let moved = unsafe {
                let filter = b3QueryFilter { categoryBits: BODY_CATEGORY, ..b3DefaultQueryFilter() };
                let planes = ptr::from_mut(&mut self.planes).cast();
                b3World_CollideMover(world, origin, &self.capsule, filter, Some(add), planes);
                let count = self.planes.len() as c_int;
                let delta = b3SolvePlanes(scaled(goal - feet, 1.0), self.planes.as_mut_ptr(), count).delta;
                let fraction = b3World_CastMover(world, origin, &self.capsule, delta, filter, None, ptr::null_mut());
                Vec3::new(delta.x, delta.y, delta.z) * fraction
            };
            feet += moved;
            if moved.length() < MOVER_TOLERANCE {
                break;
            }
        }
        (feet, self.planes.iter().map(|plane| plane.plane.normal.y).fold(0.0, f32::max))
    }
}
