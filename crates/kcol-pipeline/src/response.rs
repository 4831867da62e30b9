//! The one push, floor and wall that some contacts add up to.

use crate::{Contact, Mask, Surfaces};

/// What some contacts add up to.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Response {
    /// How to move the sphere to free it of the solid contacts. Two faces that push alike push once.
    pub push: [f32; 3],
    /// Every type touched, solid or not.
    pub types: Mask,
    /// The deepest contact with a floor. The first wins a tie.
    pub floor: Option<Contact>,
    /// The deepest contact with a wall. The first wins a tie.
    pub wall: Option<Contact>,
}

/// The types, the floor and the wall of `contacts`, with the `push` that a rule set has made of them.
#[inline]
pub fn respond(contacts: &[Contact], surfaces: &Surfaces, push: [f32; 3]) -> Response {
    let mut response = Response { push, types: Mask::NONE, floor: None, wall: None };
    for contact in contacts {
        response.types |= Mask::of(contact.attribute);
        let beats = |best: Option<Contact>| best.is_none_or(|best| contact.depth > best.depth);
        if surfaces.is_floor(contact.attribute, contact.normal) && beats(response.floor) {
            response.floor = Some(*contact);
        }
        if surfaces.is_wall(contact.attribute, contact.normal) && beats(response.wall) {
            response.wall = Some(*contact);
        }
    }
    response
}
