//! The one push, floor and wall that some contacts add up to.

use kcol_core::{Vec3A, console};

use crate::{Contact, Mask, Surfaces};

/// What some contacts add up to.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Response {
    /// How to move the sphere to free it: on each axis, the largest push one way plus the largest the other way. Two
    /// faces that push alike push once.
    pub push: [f32; 3],
    /// Every type touched, solid or not.
    pub types: Mask,
    /// The deepest contact with a floor. The first wins a tie.
    pub floor: Option<Contact>,
    /// The deepest contact with a wall. The first wins a tie.
    pub wall: Option<Contact>,
}

impl Response {
    #[inline]
    pub(crate) fn of(contacts: &[Contact], surfaces: &Surfaces) -> Self {
        let mut min_push = Vec3A::ZERO;
        let mut max_push = Vec3A::ZERO;
        let mut types = Mask::NONE;
        let mut floor = None;
        let mut wall = None;
        for contact in contacts {
            types |= Mask::of(contact.attribute);
            if surfaces.solid().contains(contact.attribute) {
                let push = Vec3A::from(contact.normal) * contact.depth;
                min_push = console::min(min_push, push);
                max_push = console::max(max_push, push);
            }
            let beats = |best: Option<Contact>| best.is_none_or(|best| contact.depth > best.depth);
            if surfaces.is_floor(contact.attribute, contact.normal) && beats(floor) {
                floor = Some(*contact);
            }
            if surfaces.is_wall(contact.attribute, contact.normal) && beats(wall) {
                wall = Some(*contact);
            }
        }
        Self { push: (min_push + max_push).into(), types, floor, wall }
    }
}
