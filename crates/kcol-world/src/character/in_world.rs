//! Characters in a world.
//!
//! A character is a body whose one hitbox is a capsule, and which walks where other bodies slide.

use arrayvec::ArrayVec;
use kcol_core::{AabbA, DVec3, Result, Sphere, Vec3A, scratch};
use kcol_mover::{DCapsule, Mover, Obstacle, ObstacleId, Obstacles, Priority, Region, WalkSettings};
use kcol_query::scene::{Geometry, Target};

use crate::arena::Arena;
use crate::body_entry::BodyEntry;
use crate::body_obstacles::{BodyObstacles, GatherScratch};
use crate::static_geometry::StaticGeometry;
use crate::{Body, BodyId, Character, InBody, Kind, Shape, Targets, World};

/// The solver knows of the walls that are within this many radii of a character, and of this many at the most.
const WALL_MARGIN: f64 = 0.25;
const MAX_WALLS: usize = 8;

/// A character sinks this many radii into a body that it steps on, so that the two have a contact to report.
const FOOTPRINT: f64 = 1.0 / 512.0;

/// What a body has in addition if it is a character.
pub(crate) struct CharacterEntry {
    pub character: Character<InBody>,
    /// Its size and limits in this step.
    pub settings: WalkSettings,
    /// The normal of each wall that its own move has ended near, and the gap to it.
    pub walls: ArrayVec<(Vec3A, f32), MAX_WALLS>,
    /// The hitboxes that it can step on in this step, each with its body.
    pub underfoot: Vec<(BodyId, Obstacle)>,
    /// How far the body that it stands on has moved.
    pub floor_shift: Option<Vec3A>,
}

impl World {
    /// Adds a character, as a body whose origin is at its feet.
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
        let settings = character.settings(&self.geometry.course, self.geometry.up());
        let shape =
            Shape::new(&[Sphere::new([0.0; 3], character.radius())]).expect("a character's size has been checked");
        let body = Body { velocity: character.velocity, ..Body::new(&shape, character.position) };
        let own = CharacterEntry {
            character: character.into_body(),
            settings,
            walls: ArrayVec::new(),
            underfoot: Vec::new(),
            floor_shift: None,
        };
        self.insert(BodyEntry::new(body, Some(Box::new(own))))
    }

    /// A character's settings, and its report of the last step, unless it has been removed or the body is not one.
    pub fn character(&self, id: BodyId) -> Option<&Character<InBody>> {
        Some(&self.bodies.get(id)?.character.as_ref()?.character)
    }

    /// A character's settings, to change. Its position and velocity are its body's.
    pub fn character_mut(&mut self, id: BodyId) -> Option<&mut Character<InBody>> {
        Some(&mut self.bodies.get_mut(id)?.character.as_mut()?.character)
    }

    /// As [`Character::set_height`], among the meshes and bodies that the character collides with. It also returns
    /// `false` if there is no such character.
    pub fn set_character_height(&mut self, id: BodyId, height: f32) -> Result<bool> {
        let Some(index) = self.bodies.index_of(id) else { return Ok(false) };
        let Some(mut own) = self.bodies.as_mut_slices().1[index].character.take() else { return Ok(false) };
        let entry = &self.bodies.values()[index];
        let mut scratch = scratch!(GatherScratch);
        let meshes = BodyObstacles::new(entry, &self.geometry, &mut scratch, None);
        let meshes = BodyObstacles { mask: entry.body.mask & own.character.mask, layers: entry.body.layers, ..meshes };
        let mut scene = Surroundings { world: self, meshes, id, body: &entry.body };
        let settings = own.character.settings(&self.geometry.course, entry.own_up().unwrap_or(self.geometry.up()));
        let fits = own.character.set_height_among(&mut scene, settings, entry.state.position.into(), height);
        self.bodies.edit(index, |entry, proxy| {
            entry.character = Some(own);
            entry.update_settings(&self.geometry);
            entry.update_collider();
            entry.update_proxy(proxy, &[])
        });
        fits
    }
}

/// Lists the hitboxes that the character in `slot` can step on: the low ones of bodies that are heavier than it, and those
/// of the body that it stands on. It pushes any other. `near` is scratch space.
pub(crate) fn find_underfoot(bodies: &mut Arena<BodyId, BodyEntry>, slot: u32, near: &mut Vec<u32>) {
    let floor = bodies.values()[slot as usize].body_underfoot();
    let Some(mut own) = bodies.as_mut_slices().1[slot as usize].character.take() else { return };
    let (ids, entries) = bodies.as_slices();
    let BodyEntry { body, state, .. } = &entries[slot as usize];
    let lower = floor.and_then(|id| bodies.get(id)).filter(|_| !state.is_newly_placed);
    own.floor_shift = lower.map(|lower| lower.state.position - lower.state.start).filter(|shift| shift.is_finite());
    own.underfoot.clear();

    let WalkSettings { up, radius, step_height, .. } = own.settings;
    let shift = own.floor_shift.unwrap_or_default();
    let feet = AabbA::between(state.position + shift, Vec3A::from(body.position) + shift);
    bodies.broad.query(feet.grown((radius + step_height) as f32), near, |other| {
        other.kind == Kind::Solid && body.layers.meets(other.layers)
    });
    for &other in near.iter().filter(|&&other| other != slot && body.kind == Kind::Solid) {
        let (id, entry) = (ids[other as usize], &entries[other as usize]);
        let is_heavier = entry.body.mass > body.mass || entry.body.mass == f32::INFINITY;
        let are_kin = body.owner == Some(id) || entry.body.owner == Some(ids[slot as usize]);
        for (index, hitbox) in entry.each_hitbox().filter(|_| !are_kin) {
            let top = (hitbox.middle - (state.position + shift).as_dvec3()).dot(up)
                + hitbox.half_axis.dot(up).abs()
                + hitbox.radius;
            if (is_heavier || floor == Some(id)) && top <= step_height + FOOTPRINT * radius {
                let sunk = DCapsule { radius: hitbox.radius - FOOTPRINT * radius.min(hitbox.radius), ..hitbox };
                own.underfoot.push((
                    id,
                    Obstacle::capsule(sunk, ObstacleId { priority: Priority::Body, owner: other, index, attribute: 0 }),
                ));
            }
        }
    }
    bodies.as_mut_slices().1[slot as usize].character = Some(own);
}

impl BodyEntry {
    /// The body that it stands on, if it is a character.
    #[inline]
    pub(crate) fn body_underfoot(&self) -> Option<BodyId> {
        self.character.as_ref()?.character.floor()?.body()
    }

    /// Whether it is a character that can step on the body in `slot`.
    pub(crate) fn has_underfoot(&self, slot: u32) -> bool {
        self.character.as_ref().is_some_and(|own| own.underfoot.iter().any(|(_, obstacle)| obstacle.id().owner == slot))
    }

    /// Takes what the caller has changed in a character's settings.
    pub(crate) fn update_settings(&mut self, geometry: &StaticGeometry) {
        let up = self.own_up().unwrap_or(geometry.up());
        if let Some(own) = &mut self.character {
            own.settings = own.character.settings(&geometry.course, up);
        }
    }

    /// How a character is pushed by a contact from below, if not along `normal`. As with meshes, what is gentle enough
    /// to stand on does not move it sideways, and what is steeper does not lift it off the ground.
    pub(crate) fn push_direction(&self, normal: DVec3) -> Option<DVec3> {
        let settings = self.character.as_ref()?.settings;
        if settings.is_walkable(normal) {
            return Some(settings.up);
        }
        (normal.dot(settings.up) > 0.0 && self.state.floor.is_some()).then(|| settings.horizontal(normal).normalize())
    }

    /// Whether it is a character, and `normal` is straight up for it.
    pub(crate) fn is_pushed_up_by(&self, normal: Vec3A) -> bool {
        self.character.as_ref().is_some_and(|own| own.settings.up.as_vec3a() == normal)
    }
}

impl CharacterEntry {
    /// Notes the walls beside it. A walk often ends just clear of a corner, which would still stop a push.
    pub fn find_walls(&mut self, feet: DVec3, mover: &mut Mover, scene: &mut dyn Obstacles) {
        let margin = WALL_MARGIN * self.settings.radius;
        let wider = DCapsule { radius: self.settings.radius + margin, ..self.settings.capsule(feet) };
        self.walls.clear();
        mover.for_each_overlap(scene, wider, |_, contact| {
            let wall = (contact.normal.as_vec3a(), (contact.gap + margin).max(0.0) as f32);
            if contact.normal.dot(self.settings.up).abs() < 0.25 && !self.walls.contains(&wall) {
                let _ = self.walls.try_push(wall);
            }
        });
    }

    /// A box that holds its capsule, wherever its feet are within `feet`.
    pub fn bounds_around(&self, feet: AabbA) -> AabbA {
        let capsule = self.settings.capsule(DVec3::ZERO);
        let half_size = capsule.half_axis.abs() + capsule.radius;
        AabbA {
            min: feet.min + (capsule.middle - half_size).as_vec3a(),
            max: feet.max + (capsule.middle + half_size).as_vec3a(),
        }
    }
}

kcol_core::impl_clone!(CharacterEntry { character, settings, walls, underfoot, floor_shift });

/// The meshes and bodies that a character collides with.
struct Surroundings<'a> {
    world: &'a World,
    meshes: BodyObstacles<'a>,
    id: BodyId,
    body: &'a Body,
}

impl Obstacles for Surroundings<'_> {
    fn gather(&mut self, region: &Region, obstacles: &mut Vec<Obstacle>) {
        self.meshes.gather(region, obstacles);
        let targets = Targets::on_layers(0, self.body.layers.mask).except(self.id);
        self.world.for_each_other(&region.bounds.into(), targets, |target| {
            if let Target::Hitbox { shape, id, is_solid: true } = target
                && self.body.kind == Kind::Solid
                && let other = &self.world.bodies.values()[id.owner as usize].body
                && self.body.layers.meets(other.layers)
                && other.owner != Some(self.id)
                && self.body.owner != Some(self.world.bodies.as_slices().0[id.owner as usize])
            {
                obstacles.push(Obstacle::capsule(shape, id));
            }
        });
    }
}
