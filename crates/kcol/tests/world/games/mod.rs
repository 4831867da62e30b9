//! What a whole game needs. Lengths are in metres and velocities in metres a second, at 60 frames a second.

mod bots;
mod characters;
mod momentum;
mod prefabs;
mod projectiles;
mod solids;
mod zones;

use kcol::world::{BodyId, Event, Kind, Object, ObjectId};
use kcol::{Cast, Character, Mesh};
use kcol_core::{Quat, Vec3};

use crate::character::{FRAME, GRAVITY, ground, settings};
use crate::setting::{Stage, block};

impl Stage {
    /// Adds a mesh that is `size` long on each axis if it is a unit cube, with its origin at `middle`.
    fn add_prefab(
        &mut self,
        mesh: impl Into<std::sync::Arc<Mesh>>,
        size: [f32; 3],
        middle: impl Into<Vec3>,
    ) -> ObjectId {
        let mut object = Object::new(mesh, self.setting.point(middle));
        (object.rotation, object.scale, object.stretch) = (self.setting.rotation.to_array(), self.setting.scale, size);
        self.world.add_object(object)
    }

    fn add_box(&mut self, size: [f32; 3], middle: impl Into<Vec3>) -> ObjectId {
        self.add_prefab(Mesh::cuboid([1.0; 3]).unwrap(), size, middle)
    }

    fn add_zone(&mut self, size: [f32; 3], middle: impl Into<Vec3>) -> ObjectId {
        self.add_prefab(Mesh::cuboid([1.0; 3]).unwrap().into_zone(), size, middle)
    }

    /// A character, or a ball of radius 0.4, that stands at `feet`. Also how far its position is above that.
    fn add_either(&mut self, is_character: bool, feet: impl Into<Vec3>) -> (BodyId, Vec3) {
        let lift = Vec3::Y * 0.4;
        if is_character { (self.add_hero(feet), Vec3::ZERO) } else { (self.add_ball(0.4, feet.into() + lift), lift) }
    }

    fn put(&mut self, id: ObjectId, position: impl Into<Vec3>) {
        self.world[id].position = self.setting.point(position).into();
    }

    /// Runs a frame, in which `gravity` acts on the solid bodies of finite mass, and returns its events.
    fn advance(&mut self, gravity: f32) -> Vec<Event> {
        let fall = self.setting.vector([0.0, -gravity * FRAME, 0.0]);
        for (_, body, _) in
            self.world.bodies_mut().filter(|(_, body, _)| body.mass.is_finite() && body.kind == Kind::Solid)
        {
            body.velocity = (Vec3::from(body.velocity) + fall).into();
        }
        self.world.advance(FRAME).events.clone()
    }

    /// Runs a frame under gravity, in which one body's horizontal velocity is set.
    fn steer(&mut self, id: BodyId, [x, z]: [f32; 2]) -> Vec<Event> {
        self.set_velocity(id, [x, self.velocity(id).y, z]);
        self.advance(GRAVITY)
    }

    fn true_velocity(&self, id: BodyId) -> Vec3 {
        self.velocity(id) + self.setting.local_vector(self.world.outcome(id).unwrap().carried_velocity)
    }

    fn is_squeezed(&self, id: BodyId) -> bool {
        self.world.outcome(id).unwrap().squeezed
    }

    fn is_grounded(&self, id: BodyId) -> bool {
        self.world.outcome(id).unwrap().is_grounded()
    }
}

/// Every setting, for a character and for a ball.
fn settings_for_either() -> impl Iterator<Item = (crate::setting::Setting, bool)> {
    settings().flat_map(|setting| [(setting, true), (setting, false)])
}
