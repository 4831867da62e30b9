//! Mesh objects, and the transforms between their local space and world space.

use std::sync::Arc;

use kcol_broad::{Bounds, Layers};
use kcol_math::{Mat3, Quat, Sphere, Vec3};
use kcol_query::{Hit, Mesh};

use crate::placement::{Placement, unit_rotation, wide};

pub(crate) const NO_ROTATION: [f32; 4] = [0.0, 0.0, 0.0, 1.0];
/// A box that overlaps nothing.
pub(crate) const EMPTY_BOUNDS: Bounds = Bounds { min: [f32::NAN; 3], max: [f32::NAN; 3] };

/// A mesh that moves, such as a platform or a door. Nothing pushes it, and it carries the bodies that stand on it.
///
/// Any field may be changed between steps. An object that is not finite, or whose scale is not above 0, touches
/// nothing.
///
/// ```
/// use kcol::Mesh;
/// use kcol::world::{Body, Object, Shape, World};
///
/// let deck = [[[-500.0, 0.0, -500.0], [0.0, 0.0, 500.0], [500.0, 0.0, -500.0]]];
/// let mut world = World::new(Mesh::from_triangles(&[], &[])?);
/// let raft = world.add_object(Object::new(Mesh::from_triangles(&deck, &[])?, [0.0; 3]));
/// let rider = world.add_body(Body::new(&Shape::ball(20.0)?, [0.0, 19.0, 0.0]));
/// world.step();
///
/// world[raft].position[0] += 30.0;
/// world.step();
/// assert_eq!(world[rider].position, [30.0, 20.0, 0.0]);
/// # Ok::<(), kcol::Error>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Object {
    /// Its prisms, which several objects may share.
    pub mesh: Arc<Mesh>,
    /// Where the mesh's origin is.
    pub position: [f32; 3],
    /// Its rotation, as a quaternion x, y, z, w.
    pub rotation: [f32; 4],
    /// Its uniform scale.
    pub scale: f32,
    /// Its velocity, which its walls pass on to the bodies that they hit. A step never moves the object by it.
    pub velocity: [f32; 3],
    /// Its angular velocity about its origin: the axis, times radians per unit of time. A step never turns it by this.
    pub angular_velocity: [f32; 3],
    /// The bodies that it collides with: all by default.
    pub layers: Layers,
    /// A number for the caller's own use: 0 by default.
    pub user_data: u64,
}

impl Object {
    /// An object at rest, neither turned nor scaled.
    pub fn new(mesh: impl Into<Arc<Mesh>>, position: impl Into<[f32; 3]>) -> Self {
        Self {
            mesh: mesh.into(),
            position: position.into(),
            rotation: NO_ROTATION,
            scale: 1.0,
            velocity: [0.0; 3],
            angular_velocity: [0.0; 3],
            layers: Layers::ALL,
            user_data: 0,
        }
    }

    /// The velocity of a point in the world that moves with the object.
    pub fn velocity_at(&self, point: impl Into<[f32; 3]>) -> [f32; 3] {
        let arm = Vec3::from(point.into()) - Vec3::from(self.position);
        (Vec3::from(self.velocity) + Vec3::from(self.angular_velocity).cross(arm)).into()
    }

    pub(crate) fn placement(&self) -> Placement {
        Placement { position: wide(self.position), rotation: unit_rotation(self.rotation), scale: self.scale.into() }
    }

    pub(crate) fn pose(&self) -> Pose {
        Pose { position: self.position.into(), rotation: rotation_matrix(self.rotation), scale: self.scale }
    }

    /// A box around the prisms at `pose`, or one that overlaps nothing.
    pub(crate) fn bounds(&self, pose: &Pose) -> Bounds {
        let Some([min, max]) = self.mesh.bounds().filter(|_| pose.scale > 0.0) else {
            return EMPTY_BOUNDS;
        };
        let min = Vec3::from(min);
        let max = Vec3::from(max);
        let center = pose.to_world(0.5 * (min + max));
        let half = pose.rotation.abs() * (0.5 * (max - min) + self.mesh.thickness()) * pose.scale;
        // A margin for rounding in the transform. Without it a ray could miss a flat mesh's box.
        let half = half + 1e-5 * (center.abs() + half + pose.position.abs()).max_element();
        if center.is_finite() && half.is_finite() { Bounds::new(center - half, center + half) } else { EMPTY_BOUNDS }
    }
}

/// Where a mesh is in the world.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Pose {
    pub position: Vec3,
    pub rotation: Mat3,
    pub scale: f32,
}

impl Pose {
    pub fn to_local(self, point: Vec3) -> Vec3 {
        self.rotation.transpose() * (point - self.position) / self.scale
    }

    pub fn to_world(self, point: Vec3) -> Vec3 {
        self.rotation * (point * self.scale) + self.position
    }

    pub fn sphere_to_local(self, sphere: Sphere) -> Sphere {
        Sphere::new(self.to_local(sphere.center.into()), sphere.radius / self.scale)
    }

    pub fn hit_to_world(self, mut hit: Hit) -> Hit {
        hit.point = self.to_world(hit.point.into()).into();
        hit.normal = (self.rotation * Vec3::from(hit.normal)).into();
        hit
    }
}

/// The matrix of a quaternion of any length. One that is zero or not finite gives the identity.
pub(crate) fn rotation_matrix(quaternion: [f32; 4]) -> Mat3 {
    // Not glam's `normalize`, whose order of additions depends on the processor.
    let length = quaternion.iter().map(|part| part * part).sum::<f32>().sqrt();
    if quaternion == NO_ROTATION || !length.is_normal() {
        return Mat3::IDENTITY;
    }
    Mat3::from_quat(Quat::from_array(quaternion.map(|part| part / length)))
}
