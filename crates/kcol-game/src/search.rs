//! The game's broad phase, which finds the objects near a sphere by their squares in x and z.

use kcol_core::{Prism, Sphere, Vec3, Vec3A, Vec4, console};

use crate::{GameMesh, ObjectState, Pose};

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

/// The sides of some objects' squares, in x and in z. Those of a spare lane are NaN, which meets nothing.
#[derive(Clone, Copy, Debug)]
struct Block {
    min: [Vec4; 2],
    max: [Vec4; 2],
    objects: [usize; Block::LEN],
}

/// Every object's square, in the order that objects are tried: by descending least z, and then as they were added.
#[derive(Clone, Debug, Default)]
pub(crate) struct Squares(Vec<Block>);

impl Squares {
    pub fn new(squares: impl Iterator<Item = Square>) -> Self {
        let mut squares: Vec<_> = squares.enumerate().collect();
        // Adding zero turns -0 into 0, so that the two tie.
        let least_z = |square: &Square| square.center[1] - square.half_width + 0.0;
        squares.sort_by(|(_, a), (_, b)| least_z(b).total_cmp(&least_z(a)));
        let blocks = squares.chunks(Block::LEN).map(|squares| {
            let mut block = Block { min: [Vec4::NAN; 2], max: [Vec4::NAN; 2], objects: [0; Block::LEN] };
            for (lane, &(object, Square { center, half_width })) in squares.iter().enumerate() {
                block.objects[lane] = object;
                for (axis, middle) in center.into_iter().enumerate() {
                    block.min[axis][lane] = middle - half_width;
                    block.max[axis][lane] = middle + half_width;
                }
            }
            block
        });
        Self(blocks.collect())
    }
}

impl Block {
    /// These vectors are the ones that every processor has, so a search needs no dispatch.
    const LEN: usize = 4;

    /// A bit for each square that meets the square around `sphere`.
    #[inline(always)]
    fn meets(&self, Sphere { center: [x, _, z], radius }: Sphere) -> u32 {
        let meets_in_x = self.max[0].cmpge(Vec4::splat(x - radius)) & self.min[0].cmple(Vec4::splat(x + radius));
        let meets_in_z = self.max[1].cmpge(Vec4::splat(z - radius)) & self.min[1].cmple(Vec4::splat(z + radius));
        (meets_in_x & meets_in_z).bitmask()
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
        self.count = 0;
        self.is_empty_fill = false;
    }

    #[inline]
    pub fn found(&self) -> &[usize] {
        &self.slots[..self.count]
    }

    /// Its sphere, unless it has been forgotten.
    pub fn sphere(&self) -> Option<Sphere> {
        self.sphere
    }

    /// Takes up a search that was saved.
    pub fn remember(&mut self, sphere: Sphere, found: impl Iterator<Item = usize>) {
        self.sphere = Some(sphere);
        self.count = self.slots.iter_mut().zip(found).map(|(slot, object)| *slot = object).count();
        self.is_empty_fill = false;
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

    /// Replaces the objects found with those that are switched on, and whose squares meet the square around `sphere`.
    #[inline(always)]
    pub fn run(&mut self, squares: &Squares, objects: &[ObjectState], sphere: Sphere) {
        let mut count = 0;
        for block in &squares.0 {
            let mut lanes = block.meets(sphere);
            while lanes != 0 {
                let object = block.objects[lanes.trailing_zeros() as usize % Block::LEN];
                self.slots[count] = object;
                count += usize::from(objects[object].is_enabled);
                lanes &= lanes - 1;
            }
        }
        self.sphere = Some(sphere);
        self.count = count;
        self.is_empty_fill = false;
    }

    /// As [`Self::run`], for the bounding sphere of a fill.
    #[inline(always)]
    pub fn run_for_fill(&mut self, squares: &Squares, objects: &[ObjectState], bound: Sphere) {
        self.run(squares, objects, bound);
        self.is_empty_fill = self.count == 0;
    }

    /// If so, a cached check inside the fill's bounding sphere needs no new search, and meets no object.
    #[inline]
    pub fn is_empty_fill(&self) -> bool {
        self.is_empty_fill
    }
}

kcol_core::impl_clone!(Search { sphere, slots, count, is_empty_fill });
