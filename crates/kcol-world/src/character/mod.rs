//! Characters in a world.
//!
//! A character is a body. `walking` moves it against the meshes in place of `movement`, and `pair` finds its contacts
//! with other bodies in place of `body_pair`. For everything else, its hitboxes are a row of spheres along its axis.

mod pair;
mod walking;

use kcol_broad::Bounds;
use kcol_math::{Sphere, Vec3};
use kcol_mover::{Obstacle, ObstacleId, Priority, Region, Scene, WalkSettings};
use kcol_query::Character;
use kcol_source::{Result, Surfaces};
use kcol_threads::{Borrowed, ScratchSlot};
pub(crate) use pair::collide_character;
pub(crate) use walking::CharacterMover;

use crate::body_entry::BodyEntry;
use crate::casts::Target;
use crate::movement::scene_for;
use crate::placement::wide;
use crate::scene::{BodyScene, SceneScratch};
use crate::static_geometry::StaticGeometry;
use crate::{Body, BodyId, Kind, Motion, Shape, Targets, World};

/// The spheres that stand for a capsule are this many radii apart. Their surface is within 1% of a radius of its own.
const HITBOX_SPACING: f64 = 0.25;

/// A very slender capsule has no more spheres than this.
const MAX_HITBOXES: f64 = 256.0;

/// What a body has in addition if it is a character.
pub(crate) struct CharacterEntry {
    pub character: Character,
    /// The settings that its hitboxes were made for.
    pub settings: WalkSettings,
}

impl World {
    /// Adds a character, as a swept body whose origin is at its feet.
    ///
    /// Move it as any body, by changing that body's `position` and `velocity`. A step then has it walk there. The
    /// body's `shape`, `rotation` and `bounce` play no part.
    ///
    /// ```
    /// use kcol::world::World;
    /// use kcol::{Character, Mesh};
    ///
    /// let mut world = World::new(Mesh::from_triangles(&[[[-9.0, 0.0, -9.0], [0.0, 0.0, 9.0], [9.0, 0.0, -9.0]]], &[])?);
    /// let hero = world.add_character(Character::new(0.4, 1.8, [0.0, 0.0, 0.0])?);
    /// world[hero].position = [0.5, -0.1, 0.0];
    /// world.step();
    /// assert_eq!(world[hero].position, [0.5, 0.0, 0.0]);
    /// assert!(world.character(hero).unwrap().is_grounded());
    /// # Ok::<(), kcol::Error>(())
    /// ```
    pub fn add_character(&mut self, character: Character) -> BodyId {
        let settings = character.settings(&slopes(&self.geometry));
        let body = Body::new(&shape_of(&settings), character.position);
        let mut entry = BodyEntry::new(Body { velocity: character.velocity, motion: Motion::Swept, ..body });
        entry.character = Some(Box::new(CharacterEntry { character, settings }));
        entry.place_character();
        BodyId(self.bodies.insert(entry))
    }

    /// A character as the last step left it, unless it has been removed or the body is not one.
    pub fn character(&self, id: BodyId) -> Option<&Character> {
        Some(&self.bodies.get(id.0)?.character.as_ref()?.character)
    }

    /// A character to change. If its position or velocity is changed, the next step gives that to its body first.
    /// A velocity moves nothing, so to jump, raise the body's `position` too.
    pub fn character_mut(&mut self, id: BodyId) -> Option<&mut Character> {
        Some(&mut self.bodies.get_mut(id.0)?.character.as_mut()?.character)
    }

    /// As [`Character::set_height`], among the meshes and bodies that the character collides with. It also returns
    /// `false` if there is no such character.
    pub fn set_character_height(&mut self, id: BodyId, height: f32) -> Result<bool> {
        thread_local!(static SCRATCH: ScratchSlot<SceneScratch> = const { ScratchSlot::new(None) });
        let Some(index) = self.bodies.index_of(id.0) else { return Ok(false) };
        let Some(mut own) = self.bodies.as_mut_slices().1[index].character.take() else { return Ok(false) };
        let entry = &self.bodies.values()[index];
        let mut scratch = Borrowed::from_slot(&SCRATCH);
        let mut meshes = scene_for(entry, &self.geometry, &mut scratch, None);
        meshes.mask = meshes.mask & own.character.mask;
        let mut scene = Surroundings { world: self, meshes, id, body: &entry.body };
        let fits = own.character.set_height_in(&mut scene, &slopes(&self.geometry), height);

        let entry = &mut self.bodies.as_mut_slices().1[index];
        entry.character = Some(own);
        entry.update_settings(&self.geometry);
        entry.place(entry.state.position);
        entry.update_bounds();
        self.bodies.update_proxy(index);
        fits
    }
}

impl BodyEntry {
    /// Gives a character the position and velocity of its body.
    pub(crate) fn place_character(&mut self) {
        if let Some(own) = &mut self.character {
            own.character.position = self.body.position;
            own.character.velocity = self.body.velocity;
            self.state.velocity = self.body.velocity.into();
        }
    }

    /// Gives a character's body what the caller has changed in the character since the last step.
    pub(crate) fn take_character_changes(&mut self, geometry: &StaticGeometry) {
        let Some(own) = &self.character else { return };
        let differs = |new: [f32; 3], old: Vec3| new.map(f32::to_bits) != old.to_array().map(f32::to_bits);
        if differs(own.character.velocity, self.state.velocity) {
            self.body.velocity = own.character.velocity;
        }
        if differs(own.character.position, self.state.position) {
            let pending = Vec3::from(self.body.position) - self.state.position;
            self.state.position = own.character.position.into();
            self.state.carrier = None;
            self.body.position = (self.state.position + if pending.is_finite() { pending } else { Vec3::ZERO }).into();
        }
        self.update_settings(geometry);
    }

    fn update_settings(&mut self, geometry: &StaticGeometry) {
        let Some(own) = &mut self.character else { return };
        let settings = own.character.settings(&slopes(geometry));
        let has_new_shape = (settings.up, settings.radius, settings.height)
            != (own.settings.up, own.settings.radius, own.settings.height);
        if has_new_shape {
            self.body.shape = shape_of(&settings);
        }
        own.settings = settings;
    }
}

impl Clone for CharacterEntry {
    fn clone(&self) -> Self {
        Self { character: self.character.clone(), settings: self.settings }
    }

    /// Keeps the buffers, which a derived one would not.
    fn clone_from(&mut self, source: &Self) {
        self.character.clone_from(&source.character);
        self.settings = source.settings;
    }
}

/// The world's up, with the course's steepest floor.
fn slopes(geometry: &StaticGeometry) -> Surfaces {
    let surfaces = geometry.course.surfaces();
    let by_slope =
        if surfaces.is_by_slope() { *surfaces } else { Surfaces::by_slope(Vec3::Y, Surfaces::DEFAULT_SLOPE) };
    by_slope.with_slope_up(geometry.up())
}

fn shape_of(settings: &WalkSettings) -> Shape {
    let axis = settings.height - 2.0 * settings.radius;
    let gaps = (axis / (HITBOX_SPACING * settings.radius)).ceil().min(MAX_HITBOXES - 1.0);
    let hitbox = |index: u32| {
        let height = settings.radius + axis * f64::from(index) / gaps.max(1.0);
        Sphere::new((settings.up * height).as_vec3(), settings.radius as f32)
    };
    Shape::new(&Vec::from_iter((0..=gaps as u32).map(hitbox))).expect("a character's size has been checked")
}

/// The meshes and bodies that a character collides with.
struct Surroundings<'a> {
    world: &'a World,
    meshes: BodyScene<'a>,
    id: BodyId,
    body: &'a Body,
}

impl Scene for Surroundings<'_> {
    fn gather(&mut self, region: &Region, obstacles: &mut Vec<Obstacle>) {
        self.meshes.gather(region, obstacles);
        let targets = Targets::on_layers(0, self.body.layers.mask).except(self.id);
        self.world.for_each_target(Bounds::new(region.bounds.min, region.bounds.max), targets, |target| {
            if let Target::Body(id, other) = target
                && [self.body.kind, other.body.kind] == [Kind::Solid; 2]
                && self.body.layers.meets(other.body.layers)
            {
                let owner = self.world.bodies.index_of(id.0).expect("a target exists") as u32;
                obstacles.extend((0..).zip(&other.hitboxes).map(|(index, hitbox)| {
                    let id = ObstacleId { priority: Priority::Body, owner, index, attribute: 0 };
                    Obstacle::ball(wide(hitbox.center), hitbox.radius.into(), id)
                }));
            }
        });
    }
}
