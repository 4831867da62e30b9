//! What a check answers.

use kcol_core::Mask;

/// What a sphere met on the course and its objects. Whatever the check did not ask for is zero or `None`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Collision {
    /// Every type touched, solid or not.
    pub types: Mask,
    /// How to move the sphere to free it: on each axis, the largest push one way plus the largest the other way.
    pub push: [f32; 3],
    /// The deepest floor. The first wins a tie.
    pub floor: Option<Deepest>,
    /// The deepest wall. The first wins a tie.
    pub wall: Option<Deepest>,
    /// How sharply two walls of one mesh meet: from 0 for one wall or parallel ones, to 1 for a right angle or more.
    pub crease: f32,
    /// The object with the deepest floor, which carries the kart even if the course's own floor is deeper.
    pub ride: Option<Ride>,
    /// The contacts that [`Check::separate_soft_walls`](crate::Check::separate_soft_walls) set aside.
    pub soft_wall: Option<SoftWall>,
    /// The two parts of `push`, which a simulator needs to merge an object of its own into the check.
    pub push_box: PushBox,
    /// The same for the soft wall's push.
    pub soft_push_box: PushBox,
}

/// The least and the greatest of some pushes on each axis, both starting from 0. Their sum is the game's push.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct PushBox {
    /// The least, which is never positive.
    pub min: [f32; 3],
    /// The greatest, which is never negative.
    pub max: [f32; 3],
}

/// The deepest of a check's floors, or of its walls.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Deepest {
    /// How far the sphere must move along `normal` to come free.
    pub depth: f32,
    /// The face's normal, in the course's frame.
    pub normal: [f32; 3],
}

/// The object that a sphere stands on.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Ride {
    /// The depth of its floor.
    pub depth: f32,
    /// Its velocity.
    pub velocity: [f32; 3],
}

/// What the soft walls of all the meshes add up to.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct SoftWall {
    /// The depth of the deepest. The first wins a tie.
    pub depth: f32,
    /// The normal of the deepest, in the course's frame.
    pub normal: [f32; 3],
    /// Their push, which is no part of [`Collision::push`].
    pub push: [f32; 3],
}
