//! The world. JavaScript holds the fields of its bodies and objects, and gives them before each step.
//!
//! A call about a body or an object has its id as the first of its [`Arguments`]. JavaScript has checked that it is there.

use std::cell::RefCell;

use kcol::world::{Body, BodyId, InBody, Kind, Motion, Object, ObjectId, Part, Shape};
use kcol::{Mask, Touch};
use wasm_bindgen::prelude::*;

use crate::answer::answer;
use crate::arguments::Arguments;
use crate::character::{self, Character, Touching, read_limits};
use crate::js::{self, Result};
use crate::mesh::Mesh;
use crate::source::describe_name;

/// A course with bodies and objects, or a saved copy of one.
#[wasm_bindgen]
pub struct World(pub(crate) kcol::world::World);

#[wasm_bindgen]
impl World {
    /// A world with nothing on `course`.
    #[wasm_bindgen(constructor)]
    pub fn new(course: &Mesh) -> World {
        Self(kcol::world::World::new(course.0.clone()))
    }

    /// A copy.
    pub fn copy(&self) -> World {
        Self(self.0.clone())
    }

    /// Becomes a copy of another.
    #[wasm_bindgen(js_name = copyFrom)]
    pub fn copy_from(&mut self, other: &World) {
        self.0.clone_from(&other.0);
    }

    /// Replaces the course.
    #[wasm_bindgen(js_name = setCourse)]
    pub fn set_course(&mut self, course: &Mesh) {
        self.0.set_course(course.0.clone());
    }

    /// Answers with its up.
    pub fn up(&self) -> usize {
        answer(self.0.up())
    }

    /// Takes its up.
    #[wasm_bindgen(js_name = setUp)]
    pub fn set_up(&mut self) -> Result<()> {
        Ok(self.0.set_up(Arguments::default().floats::<3>())?)
    }

    /// Takes an optional time to advance by, steps, and answers with the events.
    pub fn step(&mut self) -> usize {
        let report = match Arguments::default().optional(Arguments::float) {
            Some(dt) => self.0.advance(dt),
            None => self.0.step(),
        };
        answer(&report.events[..])
    }

    /// Takes an optional object, and gives the group and the material of a prism, or null.
    #[wasm_bindgen(js_name = nameOf)]
    pub fn name_of(&self, prism: u32) -> JsValue {
        let part = match Arguments::default().optional(Arguments::id) {
            Some(id) => Part::Object { id, prism, attribute: 0 },
            None => Part::Course { prism, attribute: 0 },
        };
        self.0.name_of(part).map_or(JsValue::NULL, describe_name)
    }

    /// Takes a body's fields, and answers with its id.
    #[wasm_bindgen(js_name = addBody)]
    pub fn add_body(&mut self, hitboxes: &[f32]) -> Result<usize> {
        let mut body = Body::new(&Shape::new(js::rows("hitboxes", hitboxes)?)?, [0.0; 3]);
        read_body(&mut body, &mut Arguments::default());
        Ok(answer(self.0.add_body(body)))
    }

    /// Takes a character's fields and then its body's, and answers with its id. The body has the only mask and up.
    #[wasm_bindgen(js_name = addCharacter)]
    pub fn add_character(&mut self, character: &mut Character) -> usize {
        let mut arguments = Arguments::default();
        let mut character = character.updated(&mut arguments).clone();
        (character.mask, character.up) = (Mask::ALL, None);
        let id = self.0.add_character(character);
        read_body(&mut self.0[id], &mut arguments);
        answer(id)
    }

    /// Takes a body's fields, with its limits if it is a character.
    #[wasm_bindgen(js_name = setBody)]
    pub fn set_body(&mut self) {
        let mut arguments = Arguments::default();
        let id: BodyId = arguments.id();
        read_body(&mut self.0[id], &mut arguments);
        if let Some(character) = self.0.character_mut(id) {
            read_limits(character, &mut arguments);
        }
    }

    /// Answers with a body's position and velocity.
    #[wasm_bindgen(js_name = bodyMotion)]
    pub fn body_motion(&self) -> usize {
        let body = &self.0[body_id()];
        answer([body.position, body.velocity])
    }

    /// Puts a body at the position that it has been given.
    #[wasm_bindgen(js_name = teleportBody)]
    pub fn teleport_body(&mut self) {
        self.0.teleport(body_id(), self.0[body_id()].position);
    }

    /// Removes a body.
    #[wasm_bindgen(js_name = removeBody)]
    pub fn remove_body(&mut self) {
        self.0.remove_body(body_id());
    }

    /// Answers with what the last step did to a body.
    pub fn outcome(&self) -> usize {
        answer(self.0.outcome(body_id()).expect("the body is there"))
    }

    /// Whether a body stands on something.
    #[wasm_bindgen(js_name = isGrounded)]
    pub fn is_grounded(&self) -> bool {
        self.0.outcome(body_id()).is_some_and(|outcome| outcome.is_grounded())
    }

    /// Answers with what a body touched in the last step.
    pub fn contacts(&self) -> usize {
        thread_local!(static TOUCHES: RefCell<Vec<Touch<Part>>> = const { RefCell::new(Vec::new()) });
        TOUCHES.with_borrow_mut(|touches| {
            touches.clear();
            touches.extend(self.0.contacts(body_id()));
            answer(&touches[..])
        })
    }

    /// See [`character::status`].
    #[wasm_bindgen(js_name = characterStatus)]
    pub fn character_status(&self) -> usize {
        character::status(self.character())
    }

    /// See [`character::touches`].
    #[wasm_bindgen(js_name = characterTouches)]
    pub fn character_touches(&self, list: Touching) -> usize {
        character::touches(self.character(), list)
    }

    /// Changes a character's height, if there is room.
    #[wasm_bindgen(js_name = setCharacterHeight)]
    pub fn set_character_height(&mut self, height: f32) -> Result<bool> {
        Ok(self.0.set_character_height(body_id(), height)?)
    }

    /// Takes an object's fields, and answers with its id.
    #[wasm_bindgen(js_name = addObject)]
    pub fn add_object(&mut self, mesh: &Mesh) -> usize {
        let mut object = Object::new(mesh.0.clone(), [0.0; 3]);
        read_object(&mut object, &mut Arguments::default());
        answer(self.0.add_object(object))
    }

    /// Takes an object's fields.
    #[wasm_bindgen(js_name = setObject)]
    pub fn set_object(&mut self) {
        let fields =
            |o: &Object| ([o.position, o.stretch, o.velocity, o.angular_velocity], o.rotation, o.scale, o.layers);
        let mut arguments = Arguments::default();
        let id: ObjectId = arguments.id();
        let mut object = self.0[id].clone();
        read_object(&mut object, &mut arguments);
        // An object that is not borrowed mutably costs nothing in a step.
        if fields(&object) != fields(&self.0[id]) {
            self.0[id] = object;
        }
    }

    /// Answers with an object's velocity and angular velocity.
    #[wasm_bindgen(js_name = objectMotion)]
    pub fn object_motion(&self) -> usize {
        let object = &self.0[object_id()];
        answer([object.velocity, object.angular_velocity])
    }

    /// Puts an object at the pose that it has been given.
    #[wasm_bindgen(js_name = teleportObject)]
    pub fn teleport_object(&mut self) {
        self.0.teleport_object(object_id(), self.0[object_id()].position);
    }

    /// Removes an object.
    #[wasm_bindgen(js_name = removeObject)]
    pub fn remove_object(&mut self) {
        self.0.remove_object(object_id());
    }

    fn character(&self) -> &kcol::Character<InBody> {
        self.0.character(body_id()).expect("the character is there")
    }
}

fn body_id() -> BodyId {
    Arguments::default().id()
}

fn object_id() -> ObjectId {
    Arguments::default().id()
}

fn read_body(body: &mut Body, arguments: &mut Arguments) {
    body.position = arguments.floats();
    body.velocity = arguments.floats();
    body.rotation = arguments.floats();
    body.layers = arguments.layers();
    body.mass = arguments.float();
    body.bounce = arguments.float();
    body.mask = arguments.mask();
    body.kind = [Kind::Solid, Kind::Ghost, Kind::Trigger][arguments.word() as usize];
    body.motion = [Motion::Swept, Motion::Discrete][arguments.word() as usize];
    body.up = arguments.optional(Arguments::floats);
    body.owner = arguments.optional(Arguments::id);
}

fn read_object(object: &mut Object, arguments: &mut Arguments) {
    object.position = arguments.floats();
    object.velocity = arguments.floats();
    object.rotation = arguments.floats();
    object.layers = arguments.layers();
    object.scale = arguments.float();
    object.stretch = arguments.floats();
    object.angular_velocity = arguments.floats();
}
