//! A character that walks.

use kcol_core::threads::{Borrowed, ScratchSlot};
use kcol_core::{DVec3, Sphere, Vec3};
use kcol_mover::{Mover, Scene, Stance, WalkSettings, Walker};

use crate::mesh::MeshScene;
use crate::slide::{self, GatherScratch, Selection};
use crate::{Error, Hit, Mask, Mesh, Result, Surfaces};

/// The default step height, in radii.
const STEP_RADII: f32 = 0.75;

/// The steepest slope that can be made walkable, in degrees. Nothing can stand on a vertical face.
const MAX_SLOPE: f32 = 89.0;

/// An upright capsule that walks on floors, climbs steps and slides along walls.
///
/// You own gravity and jumping, and tell it how far to move in each frame. A clone is a complete snapshot of it.
///
/// ```
/// use kcol::{Character, Mesh};
///
/// let floor = Mesh::from_triangles(&[[[-9.0, 0.0, -9.0], [0.0, 0.0, 9.0], [9.0, 0.0, -9.0]]], &[])?;
/// let mut hero = Character::new(0.4, 1.8, [0.0, 0.0, 0.0])?;
/// hero.step_height = 0.3;
/// hero.walk(&floor, [0.5, -0.1, 0.0]);
/// assert_eq!(hero.position, [0.5, 0.0, 0.0]);
/// assert!(hero.is_grounded());
/// # Ok::<(), kcol::Error>(())
/// ```
#[derive(Debug, PartialEq)]
pub struct Character<P = [f32; 3]> {
    /// Its feet, which are the capsule's lowest point. Setting this teleports it.
    pub position: P,
    /// Its velocity in any unit of time. A move clips it against what it ends touching, and never moves by it.
    /// On the ground it is horizontal. In the air, no contact slows its fall or speeds its rise.
    pub velocity: P,
    /// The highest step that it takes, up or down: three quarters of its radius by default.
    pub step_height: f32,
    /// The steepest slope that it walks on, in degrees up to 89. By default it is the mesh's, or else 50.
    pub max_slope: Option<f32>,
    /// The direction from its feet to its head. By default it is the mesh's or the world's, or else +y.
    pub up: Option<[f32; 3]>,
    /// The types of prism that it touches: all by default. Only the solid ones among them stop it.
    pub mask: Mask,
    radius: f32,
    height: f32,
    /// Where the last move left it, which tells a teleport from none.
    left_at: Option<[f32; 3]>,
    stance: Stance,
    floor: Option<Hit>,
    ceiling: Option<Hit>,
    is_squeezed: bool,
    walls: Vec<Hit>,
    hits: Vec<Hit>,
}

/// The position and the velocity of a [`Character`] that is in a world. Its body has the only ones.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct InBody;

impl Character {
    /// A character of this radius and whole height, with its feet at `position`.
    ///
    /// It is an error unless all are finite, the radius is above 0, and the height is at least twice the radius.
    pub fn new(radius: f32, height: f32, position: impl Into<[f32; 3]>) -> Result<Self> {
        let position = position.into();
        if !Sphere::new(position, radius).is_valid() || radius == 0.0 {
            return Err(Error::bad_input(format!(
                "a character has radius {radius} and is at {position:?}; make both finite, and the radius more than 0"
            )));
        }
        check_height(radius, height)?;
        Ok(Self {
            position,
            velocity: [0.0; 3],
            step_height: STEP_RADII * radius,
            max_slope: None,
            up: None,
            mask: Mask::ALL,
            radius,
            height,
            left_at: None,
            stance: Stance::Placed,
            floor: None,
            ceiling: None,
            is_squeezed: false,
            walls: Vec::new(),
            hits: Vec::new(),
        })
    }

    /// Moves by `displacement`, as far as `mesh` allows. It first leaves anything that it overlaps.
    ///
    /// On the ground it follows slopes and steps, and ignores the downward part. A displacement that rises from the
    /// ground is a jump. If the displacement or the position is not finite, nothing changes.
    pub fn walk(&mut self, mesh: &Mesh, displacement: impl Into<[f32; 3]>) {
        thread_local!(static SCRATCH: ScratchSlot<(Walker, GatherScratch)> = const { ScratchSlot::new(None) });
        let displacement = displacement.into();
        if !(is_valid(self.position) && is_valid(displacement)) {
            return;
        }
        let mut borrowed = Borrowed::from_slot(&SCRATCH);
        let (walker, scratch) = &mut *borrowed;
        let stance = if self.left_at == Some(self.position) { self.stance } else { Stance::Placed };
        walker.start(self.settings(mesh.surfaces()), wide(self.position), stance);
        walker.walk(&mut self.scene(mesh, scratch), wide(displacement));
        self.position = walker.feet().as_vec3().into();
        self.velocity = walker.clip_velocity(wide(self.velocity)).as_vec3().into();
        self.left_at = Some(self.position);
        self.hits.clear();
        self.finish_move(walker);
    }

    /// Changes its whole height, and keeps its feet where they are. Returns `false`, and changes nothing, if there
    /// is no room to grow. It is an error if the height is not finite, or is less than twice the radius.
    pub fn set_height(&mut self, mesh: &Mesh, height: f32) -> Result<bool> {
        thread_local!(static SCRATCH: ScratchSlot<GatherScratch> = const { ScratchSlot::new(None) });
        let mut scratch = Borrowed::from_slot(&SCRATCH);
        self.set_height_in(&mut self.scene(mesh, &mut scratch), mesh.surfaces(), self.position, height)
    }
}

impl<P> Character<P> {
    /// Its radius.
    pub fn radius(&self) -> f32 {
        self.radius
    }

    /// Its whole height.
    pub fn height(&self) -> f32 {
        self.height
    }

    /// Whether the last move left it standing on something, so that it can jump.
    pub fn is_grounded(&self) -> bool {
        self.floor.is_some()
    }

    /// What it stands on. At the edge of a step this is the tread. Between steep faces it is one of them, with the
    /// normal along which they hold it up together. On a body in a world, its prism and attribute are 0.
    pub fn floor(&self) -> Option<Hit> {
        self.floor
    }

    /// The walls that the last move ended against, one for each triangle.
    pub fn walls(&self) -> &[Hit] {
        &self.walls
    }

    /// The ceiling that the last move ended against. A ceiling is what would be a floor upside down.
    pub fn ceiling(&self) -> Option<Hit> {
        self.ceiling
    }

    /// Every triangle that the last move touched, in the order met. This includes those that are not solid.
    pub fn hits(&self) -> &[Hit] {
        &self.hits
    }

    /// Whether the last move left it overlapping something, because there was no room for it.
    pub fn is_squeezed(&self) -> bool {
        self.is_squeezed
    }

    fn scene<'a>(&self, mesh: &'a Mesh, scratch: &'a mut GatherScratch) -> MeshScene<'a> {
        let selection = Selection { solid: mesh.surfaces().solid(), ..Selection::of_types(self.mask, self.radius) };
        MeshScene { mesh, selection, scratch }
    }
}

/// What a world needs to move a character.
#[doc(hidden)]
impl<P> Character<P> {
    /// Parts with its position and velocity.
    pub fn into_body(self) -> Character<InBody> {
        let Self { step_height, max_slope, up, mask, radius, height, stance, floor, ceiling, is_squeezed, .. } = self;
        let Self { walls, hits, .. } = self;
        let (position, velocity, left_at) = (InBody, InBody, None);
        Character {
            position,
            velocity,
            step_height,
            max_slope,
            up,
            mask,
            radius,
            height,
            left_at,
            stance,
            floor,
            ceiling,
            is_squeezed,
            walls,
            hits,
        }
    }

    /// Its size and limits. An up or a slope that is unset or not valid comes from `surfaces`.
    pub fn settings(&self, surfaces: &Surfaces) -> WalkSettings {
        let own_up = self.up.and_then(|up| wide(up).try_normalize());
        let own_slope = self.max_slope.filter(|degrees| !degrees.is_nan());
        let by_slope = |degrees: f32| Surfaces::by_slope(Vec3::Y, degrees.clamp(0.0, MAX_SLOPE));
        let slope_cos = own_slope.map_or(*surfaces, by_slope).slope_cos();
        WalkSettings {
            up: own_up.unwrap_or_else(|| wide(surfaces.slope_up().unwrap_or(Vec3::Y)).normalize()),
            radius: self.radius.into(),
            height: self.height.into(),
            step_height: if self.step_height > 0.0 { self.step_height.min(Sphere::LIMIT).into() } else { 0.0 },
            slope_cos: slope_cos.max((90.0 - MAX_SLOPE).to_radians()).into(),
        }
    }

    /// How the last move left it.
    pub fn stance(&self) -> Stance {
        self.stance
    }

    /// Forgets the hits of earlier moves.
    pub fn clear_hits(&mut self) {
        self.hits.clear();
    }

    /// Takes its contacts from a move, and adds to its hits.
    pub fn finish_move(&mut self, walker: &Walker) {
        self.floor = walker.floor().as_ref().map(slide::hit);
        self.stance = if self.floor.is_some() { Stance::Grounded } else { Stance::Airborne };
        self.ceiling = walker.ceiling().map(slide::hit);
        self.is_squeezed = walker.is_squeezed();
        self.walls.clear();
        self.walls.extend(walker.walls().map(slide::hit));
        let earlier = self.hits.len();
        for hit in walker.touched().iter().map(slide::hit) {
            if !self.hits[..earlier].iter().any(|other| (other.prism, other.normal) == (hit.prism, hit.normal)) {
                self.hits.push(hit);
            }
        }
    }

    /// Takes a body as its floor.
    pub fn stand_on_body(&mut self, floor: Hit) {
        self.floor = Some(floor);
    }

    /// As [`Character::set_height`], in any scene.
    pub fn set_height_in(
        &mut self,
        scene: &mut dyn Scene,
        surfaces: &Surfaces,
        feet: [f32; 3],
        height: f32,
    ) -> Result<bool> {
        thread_local!(static MOVER: ScratchSlot<Mover> = const { ScratchSlot::new(None) });
        check_height(self.radius, height)?;
        let settings = self.settings(surfaces);
        let [old, new] =
            [settings, WalkSettings { height: height.into(), ..settings }].map(|settings| settings.capsule(wide(feet)));
        let fits = height <= self.height || !is_valid(feet) || Borrowed::from_slot(&MOVER).has_room(scene, old, new);
        if fits {
            self.height = height;
        }
        Ok(fits)
    }
}

impl<P: Copy> Clone for Character<P> {
    fn clone(&self) -> Self {
        Self { walls: self.walls.clone(), hits: self.hits.clone(), ..*self }
    }

    /// Keeps the buffers, which a derived one would not.
    fn clone_from(&mut self, source: &Self) {
        *self = Self { walls: std::mem::take(&mut self.walls), hits: std::mem::take(&mut self.hits), ..*source };
        self.walls.clone_from(&source.walls);
        self.hits.clone_from(&source.hits);
    }
}

fn check_height(radius: f32, height: f32) -> Result<()> {
    if (2.0 * radius..=Sphere::LIMIT).contains(&height) {
        return Ok(());
    }
    Err(Error::bad_input(format!(
        "a character of radius {radius} has height {height}; give its whole height, which is at least twice the radius"
    )))
}

fn is_valid(point: [f32; 3]) -> bool {
    Sphere::new(point, 0.0).is_valid()
}

fn wide(point: impl Into<Vec3>) -> DVec3 {
    point.into().as_dvec3()
}
