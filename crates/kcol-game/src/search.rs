//! The game's broad phase, which finds the objects near a sphere by their squares in x and z.

use kcol_core::{Prism, Sphere, Vec3, Vec3A, console};

use crate::{GameMesh, Pose};

/// The game starts a mesh's box inside out, at this distance from the origin.
const EMPTY_BOX_EXTENT: f32 = 999_999.0;

/// The square in x and z within which an object is found. It is fixed when the object is added.
///
/// Any part of the object that lies outside it is a hole.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Square {
    /// The x and z of its centre.
    pub center: [f32; 2],
    /// Half of its width.
    pub half_width: f32,
}

impl Square {
    /// The game transforms only two corners of the mesh's box, so a rotated object can stick out of its square.
    pub(crate) fn around(mesh: &GameMesh, pose: &Pose, margin: f32) -> Self {
        let mut min = Vec3A::splat(EMPTY_BOX_EXTENT);
        let mut max = -min;
        for corner in mesh.prisms().flat_map(corners).map(Vec3A::from) {
            min = console::min(min, corner);
            max = console::max(max, corner);
        }
        let first = pose.to_course.transform_point(Vec3::from(min) * pose.scale());
        let last = pose.to_course.transform_point(Vec3::from(max) * pose.scale());
        let center = (last + first) * 0.5;
        let size = (last - first).abs();
        Self { center: [center.x, center.z], half_width: size.x.max(size.z) * 0.5 + margin }
    }
}

/// A prism's corners, with the game's rounding.
fn corners(prism: Prism) -> [Vec3; 3] {
    let [ca, ab, bc] = prism.edge_normals;
    let far_end = |edge_normal: Vec3| {
        let along = prism.normal.cross(edge_normal);
        along * (prism.height / console::dot(along, bc)) + prism.corner
    };
    [prism.corner, far_end(ca), far_end(ab)]
}

/// The sides of an object's square.
#[derive(Clone, Copy, Debug)]
struct Sides {
    min: [f32; 2],
    max: [f32; 2],
    object: usize,
}

/// Every object's square, in the order that objects are tried: by descending least z, and then as they were added.
#[derive(Clone, Debug, Default)]
pub(crate) struct Squares(Vec<Sides>);

impl Squares {
    /// Adds the square of the next object.
    pub fn insert(&mut self, Square { center, half_width }: Square) {
        let min = center.map(|axis| axis - half_width);
        let max = center.map(|axis| axis + half_width);
        let object = self.0.len();
        let place = self.0.iter().position(|other| other.min[1] < min[1]).unwrap_or(object);
        self.0.insert(place, Sides { min, max, object });
    }
}

/// The latest search of this frame.
#[derive(Debug, Default)]
pub(crate) struct Search {
    sphere: Option<Sphere>,
    /// It has a slot for every object, so that no search allocates. The first `count` are the objects found.
    slots: Vec<usize>,
    count: usize,
    /// Whether it was that of the latest fill, and found nothing.
    is_empty_fill: bool,
}

impl Search {
    pub fn make_room_for_object(&mut self) {
        self.slots.push(0);
    }

    #[inline]
    pub fn forget(&mut self) {
        self.sphere = None;
        self.is_empty_fill = false;
    }

    #[inline]
    pub fn found(&self) -> &[usize] {
        &self.slots[..self.count]
    }

    #[inline]
    pub fn found_nothing(&self) -> bool {
        self.count == 0
    }

    /// Its sphere and the objects that it found, unless it has been forgotten.
    pub fn snapshot(&self) -> Option<(Sphere, Vec<usize>)> {
        self.sphere.map(|sphere| (sphere, self.found().to_vec()))
    }

    /// The reverse of [`Self::snapshot`]. It is `None` if the objects cannot be this course's.
    pub fn restore(&mut self, sphere: Sphere, found: &[usize]) -> Option<()> {
        let are_known = found.iter().all(|&object| object < self.slots.len());
        self.slots.get_mut(..found.len()).filter(|_| are_known)?.copy_from_slice(found);
        self.sphere = Some(sphere);
        self.count = found.len();
        Some(())
    }

    /// Whether the objects found can serve for `sphere` too.
    #[inline]
    pub fn covers(&self, sphere: Sphere) -> bool {
        self.sphere.is_some_and(|searched| {
            let room = searched.radius - sphere.radius;
            let is_within = |axis: usize| (sphere.center[axis] - searched.center[axis]).abs() <= room;
            is_within(0) & is_within(2)
        })
    }

    /// Replaces the objects found with those whose squares meet the square around `sphere`.
    #[inline]
    pub fn run(&mut self, squares: &Squares, sphere: Sphere) {
        let Sphere { center: [x, _, z], radius } = sphere;
        let mut count = 0;
        for sides in &squares.0 {
            let meets_in_x = (sides.max[0] >= x - radius) & (sides.min[0] <= x + radius);
            let meets_in_z = (sides.max[1] >= z - radius) & (sides.min[1] <= z + radius);
            if meets_in_x & meets_in_z {
                self.slots[count] = sides.object;
                count += 1;
            }
        }
        self.sphere = Some(sphere);
        self.count = count;
        self.is_empty_fill = false;
    }

    /// As [`Self::run`], for the bounding sphere of a fill.
    #[inline]
    pub fn run_for_fill(&mut self, squares: &Squares, bound: Sphere) {
        self.run(squares, bound);
        self.is_empty_fill = self.found_nothing();
    }

    /// If so, a cached check inside the fill's bounding sphere needs no new search, and meets no object.
    #[inline]
    pub fn is_empty_fill(&self) -> bool {
        self.is_empty_fill
    }
}

// A derived `clone_from` would allocate.
impl Clone for Search {
    fn clone(&self) -> Self {
        Self { slots: self.slots.clone(), ..*self }
    }

    fn clone_from(&mut self, source: &Self) {
        self.sphere = source.sphere;
        self.slots.clone_from(&source.slots);
        self.count = source.count;
        self.is_empty_fill = source.is_empty_fill;
    }
}
