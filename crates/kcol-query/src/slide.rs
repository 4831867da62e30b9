//! What sliding on a mesh and in a world share: from a cast to the mover, and from its contacts to a floor and a wall.

use kcol_bvh::{Pairs, TraversalScratch};
use kcol_core::Vec3;
use kcol_mover::{Contact, Mover, Priority, Scene};

use crate::{Cast, Hit, Mask, Surfaces};

/// How squarely a sphere must rest on a face that is a floor by its type: the cosine of 45 degrees. Brushing a road's
/// rim from the side is not standing on it.
const MIN_FLOOR_FACING: f64 = std::f64::consts::FRAC_1_SQRT_2;

/// Where a sphere ended up.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Slide {
    /// Its centre. After an invalid cast, this is where it started.
    pub position: [f32; 3],
    /// Whether it ends on a floor.
    pub grounded: bool,
    /// The nearest floor that it ends touching. Its `t` is 1.
    pub floor: Option<Hit>,
    /// The nearest wall that it ends touching. Its `t` is 1.
    pub wall: Option<Hit>,
    /// Whether it still overlaps something, because there is no room for it.
    pub squeezed: bool,
}

/// Which of a mesh's triangles become obstacles, and as what.
#[derive(Clone, Copy, Debug)]
pub struct Selection {
    /// The types that are gathered.
    pub types: Mask,
    /// Those that stop the mover. The rest are only reported.
    pub solid: Mask,
    /// Whether the backs of faces stop it too.
    pub two_sided: bool,
    /// The smallest hitbox's radius, in the mesh's units.
    pub radius: f32,
    /// The kind of thing that the mesh is.
    pub priority: Priority,
    /// Which thing of that kind it is.
    pub owner: u32,
}

impl Selection {
    /// These types of a course, all of them solid.
    pub(crate) fn of_types(types: Mask, radius: f32) -> Self {
        Self { types, solid: types, two_sided: false, radius, priority: Priority::Course, owner: 0 }
    }

    /// What stops a sliding sphere on a course: the cast's mask, or else the solid types.
    pub fn for_slide(cast: Cast, surfaces: &Surfaces) -> Self {
        let types = cast.mask.unwrap_or(surfaces.solid());
        Self { two_sided: cast.two_sided, ..Self::of_types(types, cast.sphere().radius) }
    }
}

/// Scratch space for gathering triangles.
#[derive(Default)]
pub struct GatherScratch {
    pub(crate) traversal: TraversalScratch,
    pub(crate) pairs: Pairs,
}

/// Slides a cast's sphere through `scene`. Returns `false`, and does nothing, if the cast is not valid.
pub fn run(mover: &mut Mover, scene: &mut dyn Scene, cast: Cast) -> bool {
    if !cast.is_valid() {
        return false;
    }
    let start = Vec3::from(cast.sphere().center).as_dvec3();
    let goal = Vec3::from(cast.end()).as_dvec3();
    // Rounding the result must not put the centre behind a face, so even a point keeps a little away.
    let coordinates = if cast.sphere().radius > 0.0 { start.abs() } else { start.abs().max(goal.abs()) };
    let least_radius = (2.0 * f64::from(f32::EPSILON) * coordinates.max_element()).max(f32::MIN_POSITIVE.into());
    mover.start(start);
    mover.set_ball(least_radius.max(cast.sphere().radius.into()));
    mover.lift_to_front(scene, goal);
    mover.slide(scene, goal);
    true
}

/// The contact with the least gap among those that `counts`.
pub fn nearest(mover: &Mover, counts: impl Fn(&Contact) -> bool) -> Option<&Contact> {
    let order = |a: &&Contact, b: &&Contact| a.gap.total_cmp(&b.gap).then(a.id.index.cmp(&b.id.index));
    mover.contacts().filter(|contact| counts(contact)).min_by(order)
}

/// Whether a contact with a mesh is with a floor.
#[inline]
pub fn is_floor(surfaces: &Surfaces, contact: &Contact) -> bool {
    let is_square = surfaces.is_by_slope() || contact.facing >= MIN_FLOOR_FACING;
    is_square && surfaces.is_floor(contact.id.attribute, contact.normal.as_vec3())
}

/// Whether a contact with a mesh is with a wall.
#[inline]
pub fn is_wall(surfaces: &Surfaces, contact: &Contact) -> bool {
    surfaces.is_wall(contact.id.attribute, contact.normal.as_vec3())
}

/// A contact at the end of a slide.
pub fn hit(contact: &Contact) -> Hit {
    // Adding zero turns -0 into 0.
    let normal = contact.normal.as_vec3() + 0.0;
    Hit::new(contact.id.index, 1.0, contact.point.as_vec3().into(), normal.into(), contact.id.attribute)
}
