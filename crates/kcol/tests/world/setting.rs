//! Levels made of simple solids, and the ways in which a test turns, moves and scales them.

use kcol::world::{Body, BodyId, Motion, Object, ObjectId, Shape, World};
use kcol::{Mesh, Settings, Source, Sphere, Surfaces};
use kcol_core::{Quat, Vec3};

use crate::MOTIONS;

pub type Triangle = [Vec3; 3];

/// The gravity of Mario Kart Wii, in units a step.
pub const GRAVITY: f32 = 1.3;

/// A closed solid: a convex outline in x and y, counter-clockwise, extruded between two values of z.
pub fn solid(outline: &[[f32; 2]], [back, front]: [f32; 2]) -> Vec<Triangle> {
    let at = |index: usize, z: f32| Vec3::new(outline[index % outline.len()][0], outline[index % outline.len()][1], z);
    let sides = (0..outline.len()).flat_map(|i| {
        [[at(i, back), at(i + 1, back), at(i + 1, front)], [at(i, back), at(i + 1, front), at(i, front)]]
    });
    let ends = (2..outline.len())
        .flat_map(|i| [[at(0, front), at(i - 1, front), at(i, front)], [at(0, back), at(i, back), at(i - 1, back)]]);
    sides.chain(ends).collect()
}

pub fn block([x, y, z]: [f32; 3], [far_x, far_y, far_z]: [f32; 3]) -> Vec<Triangle> {
    solid(&[[x, y], [far_x, y], [far_x, far_y], [x, far_y]], [z, far_z])
}

pub fn ground() -> Vec<Triangle> {
    block([-2000.0, -100.0, -2000.0], [2000.0, 0.0, 2000.0])
}

pub fn turned(triangles: Vec<Triangle>, rotation: Quat) -> Vec<Triangle> {
    triangles.into_iter().map(|triangle| triangle.map(|corner| rotation * corner)).collect()
}

/// A motion, and a transform from a test's own coordinates to the world's.
#[derive(Clone, Copy, Debug)]
pub struct Setting {
    pub motion: Motion,
    pub rotation: Quat,
    pub origin: Vec3,
    pub scale: f32,
}

/// Every motion: as written, turned about y, with z up, and tilted, at scales from 0.01 to 125.
pub fn settings() -> impl Iterator<Item = Setting> {
    let transforms = [
        (Quat::IDENTITY, Vec3::ZERO, 1.0),
        (Quat::from_rotation_y(0.7), Vec3::new(900.0, -300.0, 1700.0), 0.01),
        (Quat::from_rotation_x(std::f32::consts::FRAC_PI_2), Vec3::new(-5000.0, 40.0, 333.0), 125.0),
        (Quat::from_scaled_axis(Vec3::new(0.4, 2.0, -0.9)), Vec3::new(1234.5, 987.6, -2345.6), 0.37),
    ];
    MOTIONS.into_iter().flat_map(move |motion| {
        transforms.map(|(rotation, origin, scale)| Setting { motion, rotation, origin: origin * scale, scale })
    })
}

impl Setting {
    pub fn vector(self, vector: impl Into<Vec3>) -> Vec3 {
        self.rotation * vector.into() * self.scale
    }

    pub fn point(self, point: impl Into<Vec3>) -> Vec3 {
        self.vector(point) + self.origin
    }

    pub fn local_vector(self, vector: impl Into<Vec3>) -> Vec3 {
        self.rotation.inverse() * vector.into() / self.scale
    }

    pub fn local_point(self, point: impl Into<Vec3>) -> Vec3 {
        self.local_vector(point.into() - self.origin)
    }

    pub fn source(self, triangles: &[Triangle], attributes: &[u16]) -> Source {
        let placed = Vec::from_iter(triangles.iter().map(|corners| corners.map(|corner| self.point(corner).into())));
        Source::from_triangles(&placed, attributes).unwrap()
    }

    pub fn mesh(self, triangles: &[Triangle]) -> Mesh {
        let mut settings = Settings::default();
        settings.surfaces = Some(Surfaces::by_slope(self.vector(Vec3::Y), 50.0));
        Mesh::with_settings(&self.source(triangles, &[]), &settings).unwrap()
    }

    pub fn stage(self, course: &[Triangle]) -> Stage {
        Stage { setting: self, world: World::new(self.mesh(course)) }
    }
}

/// A world that is driven and read in a test's own coordinates.
pub struct Stage {
    pub setting: Setting,
    pub world: World,
}

impl Stage {
    pub fn add_ball(&mut self, radius: f32, position: impl Into<Vec3>) -> BodyId {
        self.add_body(&[Sphere::new([0.0; 3], radius)], position)
    }

    pub fn add_body(&mut self, hitboxes: &[Sphere], position: impl Into<Vec3>) -> BodyId {
        let Setting { motion, rotation, scale, .. } = self.setting;
        let scaled = |hitbox: &Sphere| Sphere::new(Vec3::from(hitbox.center) * scale, hitbox.radius * scale);
        let shape = Shape::new(&Vec::from_iter(hitboxes.iter().map(scaled))).unwrap();
        let mut body = Body::new(&shape, self.setting.point(position));
        body.motion = motion;
        body.rotation = rotation.to_array();
        self.world.add_body(body)
    }

    pub fn add_object(&mut self, triangles: &[Triangle], attribute: u16, position: impl Into<Vec3>) -> ObjectId {
        let corners = Vec::from_iter(triangles.iter().map(|corners| corners.map(Into::into)));
        let mesh = Mesh::from_triangles(&corners, &vec![attribute; corners.len()]).unwrap();
        let mut object = Object::new(mesh, self.setting.point(position));
        object.rotation = self.setting.rotation.to_array();
        object.scale = self.setting.scale;
        self.world.add_object(object)
    }

    /// Puts an object at `position`, which it has reached at `velocity`.
    pub fn move_object(&mut self, id: ObjectId, position: Vec3, velocity: Vec3) {
        self.world[id].position = self.setting.point(position).into();
        self.world[id].velocity = self.setting.vector(velocity).into();
    }

    /// Turns an object about y, to `angle` at `rate`.
    pub fn turn_object(&mut self, id: ObjectId, angle: f32, rate: f32) {
        self.world[id].rotation = (self.setting.rotation * Quat::from_rotation_y(angle)).to_array();
        self.world[id].angular_velocity = (self.setting.rotation * Vec3::Y * rate).into();
    }

    pub fn position(&self, id: BodyId) -> Vec3 {
        self.setting.local_point(self.world[id].position)
    }

    pub fn velocity(&self, id: BodyId) -> Vec3 {
        self.setting.local_vector(self.world[id].velocity)
    }

    pub fn set_velocity(&mut self, id: BodyId, velocity: impl Into<Vec3>) {
        self.world[id].velocity = self.setting.vector(velocity).into();
    }

    /// Integrates every body of finite mass under `gravity`, and the others without it, and steps.
    pub fn step(&mut self, gravity: f32) {
        for (_, body, _) in self.world.bodies_mut() {
            let fall = if body.mass.is_finite() { self.setting.vector([0.0, -gravity, 0.0]) } else { Vec3::ZERO };
            let velocity = Vec3::from(body.velocity) + fall;
            body.velocity = velocity.into();
            body.position = (Vec3::from(body.position) + velocity).into();
        }
        self.world.step();
    }

    /// Runs under gravity, with one body's horizontal velocity set in every step.
    pub fn drive(&mut self, id: BodyId, [x, z]: [f32; 2], steps: usize) {
        for _ in 0..steps {
            self.set_velocity(id, [x, self.velocity(id).y, z]);
            self.step(GRAVITY);
        }
    }

    #[track_caller]
    pub fn assert_near(&self, found: Vec3, expected: impl Into<Vec3>, tolerance: f32) {
        let expected = expected.into();
        assert!(found.distance(expected) <= tolerance, "{found} is not {expected} in {:?}", self.setting);
    }
}
