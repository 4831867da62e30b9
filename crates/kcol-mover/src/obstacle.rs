//! The triangles and capsules that are in a mover's way, and their nearest points.

use kcol_core::DVec3;

use crate::DCapsule;

/// What a scene calls an obstacle. The mover only compares these, and hands them back.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ObstacleId {
    /// The kind of thing that it belongs to.
    pub priority: Priority,
    /// Which thing of that kind.
    pub owner: u32,
    /// Which prism or hitbox of that thing.
    pub index: u32,
    /// A prism's attribute.
    pub attribute: u16,
}

/// Where there is no room, an obstacle that is earlier in this list wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Priority {
    /// The course.
    Course,
    /// A mesh object that has never moved.
    Object,
    /// Any other mesh object.
    MovingObject,
    /// A body.
    Body,
}

/// From where a triangle stops a sphere.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sides {
    /// While the centre is in front of its plane.
    Front,
    /// As `Front`, but it does not push out a sphere that is moving along its normal.
    OneWay,
    /// From either side.
    Both,
    /// From nowhere: it is only reported.
    Neither,
}

/// A triangle, or a capsule whose axis runs between its first two corners.
#[derive(Clone, Copy, Debug)]
pub struct Obstacle {
    pub(crate) corners: [DVec3; 3],
    /// A capsule has a normal of zero, so that no test against its plane culls it.
    pub(crate) normal: DVec3,
    /// For each edge, a direction in the plane that points out of the triangle. It is as long as the edge.
    pub(crate) outward: [DVec3; 3],
    /// A capsule's radius.
    pub(crate) radius: f64,
    /// How far a triangle extends beyond its edges, within its plane.
    pub(crate) margin: f64,
    /// Half the axis of a capsule that it has been extruded along, or else zero.
    pub(crate) half_axis: DVec3,
    /// How far that brings it out from its plane, on each side.
    pub(crate) half_thickness: f64,
    pub(crate) sides: Sides,
    pub(crate) id: ObstacleId,
}

/// Where a point is from an obstacle.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Separation {
    pub distance: f64,
    /// The unit direction from the nearest point.
    pub normal: DVec3,
    /// Whether the nearest point is inside a triangle, and not on its rim.
    pub is_face: bool,
    /// Where on a capsule's axis it is measured from, from -1 to 1.
    pub along: f64,
}

impl Obstacle {
    /// The triangle whose front is the side that `front` points to, unless it has no area. A `margin` around it
    /// closes the cracks that a file's precision leaves between neighbours.
    #[inline(always)]
    pub fn triangle([a, b, c]: [DVec3; 3], front: DVec3, margin: f64, sides: Sides, id: ObstacleId) -> Option<Self> {
        let normal = (b - a).cross(c - a).try_normalize()?;
        let (corners, normal) = if normal.dot(front) < 0.0 { ([a, c, b], -normal) } else { ([a, b, c], normal) };
        let [a, b, c] = corners;
        let outward = [(b - a).cross(normal), (c - b).cross(normal), (a - c).cross(normal)];
        Some(Self {
            corners,
            normal,
            outward,
            radius: 0.0,
            margin,
            half_axis: DVec3::ZERO,
            half_thickness: 0.0,
            sides,
            id,
        })
    }

    /// A capsule or a sphere.
    pub fn capsule(DCapsule { middle, half_axis, radius }: DCapsule, id: ObstacleId) -> Self {
        Self {
            corners: [middle - half_axis, middle + half_axis, middle],
            normal: DVec3::ZERO,
            outward: [DVec3::ZERO; 3],
            radius,
            margin: 0.0,
            half_axis: DVec3::ZERO,
            half_thickness: 0.0,
            sides: Sides::Both,
            id,
        }
    }

    /// What the scene calls it.
    pub fn id(&self) -> ObstacleId {
        self.id
    }

    /// Has it stop a mover, if it was only to be reported.
    pub fn make_solid(&mut self, two_sided: bool) {
        if self.sides == Sides::Neither {
            self.sides = if two_sided { Sides::Both } else { Sides::Front };
        }
    }

    /// What was given to [`Self::capsule`].
    pub(crate) fn as_capsule(&self) -> DCapsule {
        DCapsule { middle: self.corners[2], half_axis: self.corners[1] - self.corners[2], radius: self.radius }
    }

    /// The first fraction of `step` at which a point that starts at `start` is over the triangle.
    pub(crate) fn first_over(&self, start: DVec3, step: DVec3) -> Option<f64> {
        let edges =
            [0, 1, 2].map(|edge| [start - self.corners[edge], step].map(|vector| self.outward[edge].dot(vector)));
        kcol_core::first_inside(edges, 0.0)
    }

    /// How far `point`, or all of a capsule's axis around it, is in front of the plane.
    #[inline]
    pub(crate) fn height_of(&self, point: DVec3) -> f64 {
        self.normal.dot(point - self.corners[0]) - self.half_thickness
    }

    /// Whether it can stop a centre that is `height` in front of its plane.
    #[inline]
    pub(crate) fn faces(&self, height: f64) -> bool {
        height >= 0.0 || self.sides == Sides::Both
    }

    /// Where `point` is from it. A point within `snap` of being over a triangle counts as over it.
    #[inline]
    pub(crate) fn separation(&self, point: DVec3, snap: f64) -> Separation {
        if self.half_axis == DVec3::ZERO {
            self.point_separation(point, snap)
        } else {
            self.axis_separation(point, snap)
        }
    }

    /// As [`Self::separation`], as if it were not extruded.
    #[inline]
    pub(crate) fn point_separation(&self, point: DVec3, snap: f64) -> Separation {
        if self.radius > 0.0 {
            let offset = point - DCapsule::sphere(point, 0.0).gap(&self.as_capsule()).center;
            let normal = offset.normalize_or(DVec3::Y);
            return Separation { distance: offset.length() - self.radius, normal, is_face: false, along: 0.0 };
        }
        let height = self.normal.dot(point - self.corners[0]);
        let beside =
            kcol_core::triangle::offset_from_outline(&self.corners, &self.outward, point - self.normal * height);
        if beside.length_squared() <= (snap + self.margin) * (snap + self.margin) {
            let normal = if height < 0.0 { -self.normal } else { self.normal };
            return Separation { distance: height.abs(), normal, is_face: true, along: 0.0 };
        }
        let beside = if self.margin > 0.0 { beside * (1.0 - self.margin / beside.length()) } else { beside };
        let offset = beside + self.normal * height;
        let distance = offset.length();
        Separation { distance, normal: offset * distance.recip(), is_face: false, along: 0.0 }
    }
}
