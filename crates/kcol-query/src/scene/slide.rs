//! From a scene to the mover's obstacles, and from its contacts to a floor and a wall.

use kcol_core::threads::Borrowed;
use kcol_core::{Aabb, scratch, wide};
use kcol_mover::{ContactPlane, DCapsule, Mover, Obstacle, Obstacles, Priority, Region};

use super::{Exit, Geometry, Instance, Target, touch_of};
use crate::mesh::{Gatherer, Selection};
use crate::{Cast, Filter, Mask, Slide, Surfaces, Targets};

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
    /// The way out of the solids that the move is in. It meets none of their triangles.
    pub exit: Option<Exit>,
}

impl<'a, S: Geometry + ?Sized> Filtered<'a, S> {
    /// What a shape of this radius meets.
    #[inline]
    pub fn new(scene: &'a S, filter: Filter, radius: f32) -> Self {
        Self { scene, filter, two_sided: false, radius, gatherer: Gatherer::borrow(), exit: None }
    }

    /// Sets the exit, if a shape is in a solid object. See [`Exit::find`].
    #[inline]
    pub fn find_exit(&mut self, shape: DCapsule, before: Option<[u32; 2]>) {
        let Self { scene, filter, .. } = *self;
        let objects = |bounds: Aabb, visit: &mut dyn FnMut(Instance<'_>)| {
            scene.for_each_other(&bounds.into(), Targets::on_layers(filter.targets.objects, 0), |target| {
                if let Target::Mesh(instance) = target {
                    visit(instance);
                }
            });
        };
        let mut has_objects = false;
        objects(shape.region().bounds, &mut |_| has_objects = true);
        self.exit = has_objects.then(|| Exit::find(&objects, &filter, [shape].into_iter(), before)).flatten();
    }
}

impl<S: Geometry + ?Sized> Obstacles for Filtered<'_, S> {
    fn gather(&mut self, region: &Region, obstacles: &mut Vec<Obstacle>) {
        let Self { scene, filter, two_sided, radius, .. } = *self;
        scene.for_each_target(&region.bounds.into(), filter.targets, |target| match target {
            Target::Mesh(instance) => {
                let selection =
                    Selection { types: filter.types(instance.mesh), two_sided, radius, exit: self.exit.as_ref() };
                self.gatherer.add_obstacles(instance, region, selection, obstacles);
            }
            Target::Hitbox { shape, id, is_solid } => obstacles.extend(is_solid.then(|| Obstacle::capsule(shape, id))),
        });
    }
}

/// Slides a cast's shape, which first leaves any solid that it is in. If that way is blocked, it is squeezed.
#[inline]
pub(crate) fn slide<S: Geometry + ?Sized>(scene: &S, cast: &Cast) -> Slide<S::Part> {
    let obstacles =
        &mut Filtered { two_sided: cast.two_sided, ..Filtered::new(scene, cast.filter, cast.sphere().radius) };
    cast.dcapsule().filter(|_| cast.is_valid()).into_iter().for_each(|shape| obstacles.find_exit(shape, None));
    let Some(exit) = obstacles.exit.clone() else { return slide_among(scene, obstacles, cast) };
    let (start, goal) = (wide(cast.sphere().center), wide(cast.end()));
    let outside = wide(slide_among(scene, obstacles, &cast.between(start, start + exit.normal * exit.depth)).position);
    if (outside - start).dot(exit.normal) < exit.least {
        return Slide {
            squeezed: true,
            ..slide_among(scene, obstacles, &cast.between(start, start + exit.clip(goal - start)))
        };
    }
    obstacles.exit = None;
    slide_among(scene, obstacles, &cast.between(outside, goal + outside - start))
}

/// Slides a cast's shape among `obstacles`, which are from `scene`.
#[inline]
pub(crate) fn slide_among<S: Geometry + ?Sized>(
    scene: &S,
    obstacles: &mut dyn Obstacles,
    cast: &Cast,
) -> Slide<S::Part> {
    let (start, goal) = (cast.sphere().center, wide(cast.end()));
    let Some(shape) = cast.moved_shape(goal - wide(start)).filter(|_| cast.is_valid()) else {
        return Slide::unmoved(start);
    };
    let mover = &mut *scratch!(Mover);
    mover.slide_capsule(obstacles, shape, goal);

    let is_body = |contact: &ContactPlane| contact.id.priority == Priority::Body;
    let type_of = |contact: &ContactPlane| if is_body(contact) { Mask::NONE } else { Mask::of(contact.id.attribute) };
    let mut types = mover.touched().iter().fold(Mask::NONE, |types, contact| types | type_of(contact));
    let (mut floor, mut wall) = (None, None);
    mover.contacts().for_each(|contact| {
        types |= type_of(contact);
        if !is_body(contact) && is_floor(&scene.surfaces_of(contact.id), contact) {
            floor = nearer(floor, contact);
        }
        if is_body(contact) || is_wall(&scene.surfaces_of(contact.id), contact) {
            wall = nearer(wall, contact);
        }
    });
    let touch = |contact: &ContactPlane| touch_of(scene.part(contact.id), contact);
    Slide {
        position: mover.position().as_vec3().into(),
        grounded: floor.is_some(),
        floor: floor.map(touch),
        wall: wall.map(touch),
        types,
        squeezed: mover.is_squeezed(),
        stopped_short: mover.has_stopped_short(),
    }
}

/// The contact with the lesser gap. The lowest prism wins a tie.
#[inline]
fn nearer<'a>(so_far: Option<&'a ContactPlane>, next: &'a ContactPlane) -> Option<&'a ContactPlane> {
    so_far.filter(|old| old.gap.total_cmp(&next.gap).then(old.id.index.cmp(&next.id.index)).is_le()).or(Some(next))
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
