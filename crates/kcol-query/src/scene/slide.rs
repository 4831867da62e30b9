//! From a scene to the mover's obstacles, and from its contacts to a floor and a wall.

use kcol_core::threads::{Borrowed, ScratchSlot};
use kcol_core::wide;
use kcol_mover::{ContactPlane, Mover, Obstacle, Obstacles, Priority, Region};

use super::{Geometry, Target, touch_of};
use crate::mesh::{Gatherer, Selection};
use crate::{Cast, Filter, Mask, Slide, Surfaces};

/// How squarely a sphere must rest on a face that is a floor by its type: the cosine of 45 degrees. Brushing a road's
/// rim from the side is not standing on it.
const MIN_FLOOR_FACING: f64 = std::f64::consts::FRAC_1_SQRT_2;

/// What one move meets in a scene.
pub struct Filtered<'a, S: ?Sized> {
    scene: &'a S,
    filter: Filter,
    two_sided: bool,
    radius: f32,
    gatherer: Borrowed<Gatherer>,
}

impl<'a, S: ?Sized> Filtered<'a, S> {
    /// What a shape of this radius meets.
    #[inline]
    pub fn new(scene: &'a S, filter: Filter, radius: f32) -> Self {
        Self { scene, filter, two_sided: false, radius, gatherer: Gatherer::borrow() }
    }

    /// What the shape of a cast meets.
    #[inline]
    pub(crate) fn by(scene: &'a S, cast: &Cast) -> Self {
        Self { two_sided: cast.two_sided, ..Self::new(scene, cast.filter, cast.sphere().radius) }
    }
}

impl<S: Geometry + ?Sized> Obstacles for Filtered<'_, S> {
    fn gather(&mut self, region: &Region, obstacles: &mut Vec<Obstacle>) {
        let Self { scene, filter, two_sided, radius, .. } = *self;
        scene.for_each_target(&region.bounds.into(), filter.targets, |target| match target {
            Target::Mesh(instance) => {
                let selection = Selection { types: filter.types(instance.mesh), two_sided, radius };
                self.gatherer.add_obstacles(instance, region, selection, obstacles);
            }
            Target::Hitbox { shape, id, is_solid } => obstacles.extend(is_solid.then(|| Obstacle::capsule(shape, id))),
        });
    }
}

/// Slides a cast's shape among `obstacles`, which are from `scene`.
#[inline]
pub(crate) fn slide<S: Geometry + ?Sized>(scene: &S, obstacles: &mut dyn Obstacles, cast: &Cast) -> Slide<S::Part> {
    thread_local!(static MOVER: ScratchSlot<Mover> = const { ScratchSlot::new(None) });
    let (start, goal) = (cast.sphere().center, wide(cast.end()));
    let Some(shape) = cast.moved_shape(goal - wide(start)).filter(|_| cast.is_valid()) else {
        let (floor, wall, types) = (None, None, Mask::NONE);
        return Slide { position: start, grounded: false, floor, wall, types, squeezed: false, stopped_short: false };
    };
    let mover = &mut *Borrowed::from_slot(&MOVER);
    mover.slide_capsule(obstacles, shape, goal);

    let nearest = |counts: &dyn Fn(&ContactPlane) -> bool| {
        let order = |a: &&ContactPlane, b: &&ContactPlane| a.gap.total_cmp(&b.gap).then(a.id.index.cmp(&b.id.index));
        let contact = mover.contacts().filter(|contact| counts(contact)).min_by(order)?;
        Some(touch_of(scene.part(contact.id), contact))
    };
    let is_body = |contact: &ContactPlane| contact.id.priority == Priority::Body;
    let floor = nearest(&|contact| !is_body(contact) && is_floor(&scene.surfaces_of(contact.id), contact));
    let wall = nearest(&|contact| is_body(contact) || is_wall(&scene.surfaces_of(contact.id), contact));
    let triangles = mover.contacts().chain(mover.touched()).filter(|contact| !is_body(contact));
    Slide {
        position: mover.position().as_vec3().into(),
        grounded: floor.is_some(),
        floor,
        wall,
        types: triangles.fold(Mask::NONE, |types, contact| types | Mask::of(contact.id.attribute)),
        squeezed: mover.is_squeezed(),
        stopped_short: mover.has_stopped_short(),
    }
}

/// Whether a contact with a mesh is with a floor.
#[inline]
pub fn is_floor(surfaces: &Surfaces, contact: &ContactPlane) -> bool {
    let is_square = surfaces.up().is_some() || contact.facing >= MIN_FLOOR_FACING;
    is_square && surfaces.is_floor(contact.id.attribute, contact.normal.as_vec3())
}

/// Whether a contact with a mesh is with a wall.
#[inline]
pub fn is_wall(surfaces: &Surfaces, contact: &ContactPlane) -> bool {
    surfaces.is_wall(contact.id.attribute, contact.normal.as_vec3())
}
