//! Finding the triangles near each move.

use fearless_simd::{Simd, SimdMask, f32x8};
use kcol_core::lanes::prefetch;
use kcol_core::{Aabb, AabbA, LANES, Mask, Sphere, Vec3, Vec3A, each_lane};
use kcol_grid::Located;
use kcol_mover::ObstacleId;
use kcol_narrow::transpose::{splat, transpose, vectors};
use kcol_narrow::{ContactMode, PackedPrism, Real, RuleSet, V3};
use kcol_pipeline::Collider as _;
use kcol_query::Mesh;
use kcol_query::scene::Instance;

use super::lanes::MAX_PUSH;
use crate::body_entry::BodyEntry;
use crate::body_obstacles::GatherScratch;
use crate::static_geometry::StaticGeometry;

/// A move with more triangles near it is left to the mover. An `f32` holds a bit for each.
pub const MAX_FACES: usize = 24;
/// So is one of more than this many of the body's largest radius, since the mover looks only as far as it gets.
const MAX_STEP_RADII: f32 = 16.0;
/// Triangles are gathered from this many more of the smallest radius, which covers every tolerance.
const MARGIN: f32 = 1.0 / 32.0;
/// Up to this many objects, each is tried against eight moves at once. Beyond that, each move asks the broad phase.
const MAX_OBJECTS_IN_LANES: usize = 64;

type Numbers = [u32; MAX_FACES.next_power_of_two()];

/// The triangles near a move, and what objects add to it.
#[derive(Clone, Copy)]
#[repr(C, align(32))]
pub struct Nearby {
    /// How far its carrier or its momentum takes the body.
    pub carry: Vec3A,
    /// How many radii the turning of objects can add to a centre's move.
    pub swing: f32,
    /// The types among the triangles.
    pub types: Mask,
    pub len: u32,
    /// Whether it may have a carry, or triangles that are [`Placed`].
    pub has_placed: bool,
    pub has_momentum: bool,
    /// The numbers that [`Faces`] knows them by. A list that is too long to be tried wraps around.
    faces: Numbers,
}

impl Default for Nearby {
    fn default() -> Self {
        let (carry, faces) = (Vec3A::ZERO, Numbers::default());
        Self { carry, swing: 0.0, types: Mask::NONE, len: 0, has_placed: false, has_momentum: false, faces }
    }
}

/// The course's triangles, followed by those of objects that are near the moves of a batch.
#[derive(Clone, Copy)]
pub struct Faces<'a> {
    pub course: &'a [PackedPrism],
    pub placed: &'a [Placed],
}

/// A triangle of an object, where it ends the step, or the back of a triangle that has two sides.
pub struct Placed {
    prism: PackedPrism,
    /// How far the object's move would take the body's start along.
    pub shift: Vec3A,
    pub id: ObstacleId,
}

/// The sphere that a move's triangles are gathered from.
pub struct Region<R> {
    pub center: V3<R>,
    /// How far from the centre the body's origin may be. Projecting a step leaves its end within the sphere that has
    /// the step as its diameter.
    pub leeway: R,
    pub reach: R,
}

impl<R: Real> Region<R> {
    /// `radii` are the shape's smallest, and that of its bounding sphere.
    #[inline(always)]
    pub fn new(start: V3<R>, step: V3<R>, [smallest, bounding]: [R; 2]) -> Self {
        let half_step = step * smallest.splat_like(0.5);
        let leeway = half_step.length() + smallest * smallest.splat_like(MAX_PUSH);
        Self { center: start + half_step, leeway, reach: leeway + bounding + smallest * smallest.splat_like(MARGIN) }
    }

    #[inline(always)]
    fn is_short(&self, largest_radius: R) -> R::Flag {
        self.leeway.le(largest_radius * largest_radius.splat_like(0.5 * MAX_STEP_RADII))
    }
}

impl Region<f32> {
    #[inline(always)]
    pub fn of(entry: &BodyEntry, step: Vec3A) -> Self {
        let shape = entry.given.shape.compound();
        Self::new(
            entry.state.position.to_array().into(),
            step.to_array().into(),
            [shape.smallest_radius, shape.bounding_radius],
        )
    }

    #[inline(always)]
    pub fn bounds(&self) -> AabbA {
        AabbA::around(Vec3A::from_array(self.center.into()), self.reach)
    }
}

/// Finds the cells of eight moves. Those that the grid serves have no object near, and are short enough to try.
#[inline(always)]
pub fn locate<S: Simd>(simd: S, entries: [&BodyEntry; LANES], geometry: &StaticGeometry) -> Located {
    let Some(grid) = geometry.course.grid().filter(|_| !geometry.course.has_two_sided()) else {
        return Located::default();
    };
    let start = vectors(simd, each_lane!(lane => &entries[lane].state.position));
    let [x, y, z, _] = transpose(simd, each_lane!(lane => entries[lane].body.position_and_mass()));
    let [smallest, bounding, largest, _] =
        transpose(simd, each_lane!(lane => entries[lane].given.shape.prepared().radii));
    let region = Region::new(start, V3 { x, y, z } - start, [smallest, bounding]);
    let radius = geometry.course.store().rules.cull_radius(region.reach, ContactMode::Still);
    let mut located = grid.locate_eight(simd, region.center.into(), radius);
    located.served &= region.is_short(largest).to_bitmask() as u8 & !near_objects(simd, &region, geometry);
    located
}

/// A bit for each region that may have an object in it.
#[inline(always)]
fn near_objects<S: Simd>(simd: S, region: &Region<f32x8<S>>, geometry: &StaticGeometry) -> u8 {
    let objects = geometry.objects.broad.proxies();
    if objects.len() > MAX_OBJECTS_IN_LANES {
        return u8::MAX;
    }
    let reach = V3 { x: region.reach, y: region.reach, z: region.reach };
    let (low, high) = (region.center - reach, region.center + reach);
    let mut is_near = region.reach.all_false();
    for object in objects {
        let (min, max) = (splat(simd, object.bounds().min.into()), splat(simd, object.bounds().max.into()));
        is_near |= low.x.le(max.x)
            & low.y.le(max.y)
            & low.z.le(max.z)
            & min.x.le(high.x)
            & min.y.le(high.y)
            & min.z.le(high.z);
    }
    is_near.to_bitmask() as u8
}

impl Nearby {
    /// Takes a move's triangles from its cell of the course's grid.
    #[inline(always)]
    pub fn fill_from_cell<S: Simd>(&mut self, simd: S, course: &Mesh, (located, lane): (&Located, usize), mask: Mask) {
        let mut list = List::new(self, course, mask);
        if let Some(grid) = course.grid() {
            let mut survivors = grid.cull_lane(simd, located, lane);
            while let Some(prism) = survivors.pop() {
                list.add(prism);
            }
        }
        (self.len, self.types) = (list.len as u32, list.types);
        (self.carry, self.swing, self.has_placed, self.has_momentum) = (Vec3A::ZERO, 0.0, false, false);
    }

    /// Finds a move's triangles by any means, and adds those of objects to `placed`. Returns `false` if the move is not one
    /// to try.
    #[inline(never)]
    pub fn fill(
        &mut self,
        entry: &BodyEntry,
        (is_own, momentum): (bool, Option<Vec3A>),
        geometry: &StaticGeometry,
        GatherScratch { gatherer, near }: &mut GatherScratch,
        placed: &mut Vec<Placed>,
    ) -> bool {
        let (shape, start, mask) = (entry.given.shape.compound(), entry.state.position, entry.body.mask);
        let objects = geometry.objects.values();
        let carrier = entry.state.carrier.filter(|_| is_own).and_then(|id| geometry.carrier_index(id));
        let carry = carrier.map_or(momentum.unwrap_or_default(), |index| geometry.shift_at(index, start));
        let step = Vec3A::from(entry.body.position) - start + carry;
        let region = Region::of(entry, step);
        if !region.is_short(shape.largest_radius) {
            return false;
        }
        let course = &*geometry.course;
        let mut list = List::new(self, course, mask);
        let sphere = Sphere::new(region.center, region.reach);
        for &prism in gatherer.prisms_in(course, &as_region(sphere), shape.smallest_radius) {
            list.add(prism);
            if course.is_two_sided(prism) {
                list.add_placed(course.into(), prism, true, Vec3A::ZERO, placed);
            }
        }

        let mut swing = 0f32;
        geometry.find_objects(region.bounds(), entry.body.layers, near);
        for &owner in &*near {
            let object = &objects[owner as usize];
            let (shift, turn) = geometry
                .move_of(owner)
                .filter(|_| is_own)
                .map_or_else(Default::default, |own| (own.shift_at(start), own.turn));
            // The body's path as the object sees it has a region of its own, and bends if the object turns.
            let relative = step - shift;
            let sphere = object.sphere_to_local(start + shift + 0.5 * relative, region.reach + 0.5 * shift.length());
            let instance = object.instance(owner, &object.placement);
            // It may be inside a solid that it did not meet in the last step.
            let is_new = !entry.given.layers.meets(object.given.layers)
                || (mask != entry.given.mask && instance.has_inside_with(mask & !entry.given.mask));
            if is_new || !sphere.is_valid() {
                return false;
            }
            let radius = shape.smallest_radius / object.placement.greatest_scale() as f32;
            for &prism in gatherer.prisms_in(instance.mesh, &as_region(sphere), radius) {
                list.add_placed(instance, prism, false, shift, placed);
                if instance.mesh.is_two_sided(prism) {
                    list.add_placed(instance, prism, true, shift, placed);
                }
                swing = swing.max(turn * (shape.arm + 0.25 * relative.length()) / shape.smallest_radius);
            }
        }
        (self.len, self.types) = (list.len as u32, list.types);
        let has_placed = carrier.is_some() || momentum.is_some() || !near.is_empty() || course.has_two_sided();
        (self.carry, self.swing, self.has_placed, self.has_momentum) = (carry, swing, has_placed, momentum.is_some());
        // A body whose carrier has left it behind has a step that only the mover adds up exactly.
        self.len > 0 || carrier.is_none()
    }

    #[inline(always)]
    pub fn face(&self, number: u32) -> u32 {
        self.faces[number as usize % self.faces.len()]
    }
}

/// The triangles of a [`Nearby`], as they are added.
struct List<'a> {
    faces: &'a mut Numbers,
    len: usize,
    types: Mask,
    prisms: &'a [PackedPrism],
    attributes: &'a [u16],
    mask: Mask,
}

impl<'a> List<'a> {
    #[inline(always)]
    fn new(nearby: &'a mut Nearby, course: &'a Mesh, mask: Mask) -> Self {
        Self {
            faces: &mut nearby.faces,
            len: 0,
            types: Mask::NONE,
            prisms: course.store().prisms(),
            attributes: course.store().attributes(),
            mask,
        }
    }

    /// Adds a prism of the course, if its type is in the mask.
    #[inline(always)]
    fn add(&mut self, prism: u32) {
        prefetch(self.prisms.as_ptr().wrapping_add(prism as usize));
        self.add_as(prism, self.attributes[prism as usize]);
    }

    /// Adds the front or the back of any prism, if its type is in the mask.
    #[inline]
    fn add_placed(
        &mut self,
        instance: Instance<'_>,
        prism: u32,
        is_back: bool,
        shift: Vec3A,
        placed: &mut Vec<Placed>,
    ) {
        let id = instance.id(prism);
        if self.mask.contains(id.attribute) && self.len <= MAX_FACES {
            let Some(prism) = instance.packed_prism(prism, is_back) else { return };
            self.add_as((self.prisms.len() + placed.len()) as u32, id.attribute);
            placed.push(Placed { prism, shift, id });
        }
    }

    #[inline(always)]
    fn add_as(&mut self, number: u32, attribute: u16) {
        if self.mask.contains(attribute) {
            self.faces[self.len % self.faces.len()] = number;
            self.len += 1;
            self.types |= Mask::of(attribute);
        }
    }
}

impl<'a> Faces<'a> {
    #[inline(always)]
    pub fn prism(&self, number: u32) -> &'a PackedPrism {
        match self.course.get(number as usize) {
            Some(prism) => prism,
            None => &self.placed[number as usize - self.course.len()].prism,
        }
    }

    /// It is `None` for a triangle of the course.
    #[inline(always)]
    pub fn placed(&self, number: u32) -> Option<&'a Placed> {
        self.placed.get((number as usize).wrapping_sub(self.course.len()))
    }
}

fn as_region(Sphere { center, radius }: Sphere) -> kcol_mover::Region {
    let center = Vec3::from(center);
    kcol_mover::Region {
        bounds: Aabb::around(center, radius),
        center: center.as_dvec3(),
        half_axis: kcol_core::DVec3::ZERO,
        radius: radius.into(),
    }
}
