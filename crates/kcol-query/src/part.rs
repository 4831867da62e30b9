//! The names of what a query can meet.

use slotmap::{Key, KeyData, new_key_type};

/// One triangle of a mesh.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FaceId {
    /// Its prism's index, from 0.
    pub prism: u32,
    /// Its attribute. The low five bits are its type.
    pub attribute: u16,
}

/// One triangle or hitbox in a world.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Part {
    /// A triangle of the course.
    Course {
        /// Its prism's index.
        prism: u32,
        /// Its attribute.
        attribute: u16,
    },
    /// A triangle of a mesh object.
    Object {
        /// The object.
        id: ObjectId,
        /// The prism's index in the object's mesh.
        prism: u32,
        /// Its attribute.
        attribute: u16,
    },
    /// A hitbox of a body.
    Body {
        /// The body.
        id: BodyId,
        /// The hitbox's index in the body's shape.
        hitbox: u32,
    },
}

impl Part {
    /// The prism's index in its mesh, unless it is a hitbox.
    #[inline]
    pub fn prism(&self) -> Option<u32> {
        if let Self::Course { prism, .. } | Self::Object { prism, .. } = *self { Some(prism) } else { None }
    }

    /// The prism's attribute, unless it is a hitbox.
    #[inline]
    pub fn attribute(&self) -> Option<u16> {
        if let Self::Course { attribute, .. } | Self::Object { attribute, .. } = *self { Some(attribute) } else { None }
    }

    /// The object that it belongs to, if any.
    #[inline]
    pub fn object(&self) -> Option<ObjectId> {
        if let Self::Object { id, .. } = *self { Some(id) } else { None }
    }

    /// The body that it belongs to, if any.
    #[inline]
    pub fn body(&self) -> Option<BodyId> {
        if let Self::Body { id, .. } = *self { Some(id) } else { None }
    }
}

/// A lone mesh counts as a course.
impl From<FaceId> for Part {
    #[inline]
    fn from(FaceId { prism, attribute }: FaceId) -> Self {
        Self::Course { prism, attribute }
    }
}

new_key_type! {
    /// Names a body in a world. It never names another, even after that body is removed.
    ///
    /// It converts to and from a `u64`, and names the same body in every clone of its world.
    pub struct BodyId;

    /// Names a mesh object in a world, as a [`BodyId`] does a body.
    pub struct ObjectId;
}

impl From<BodyId> for u64 {
    fn from(id: BodyId) -> Self {
        id.data().as_ffi()
    }
}

impl From<u64> for BodyId {
    fn from(number: u64) -> Self {
        KeyData::from_ffi(number).into()
    }
}

impl From<ObjectId> for u64 {
    fn from(id: ObjectId) -> Self {
        id.data().as_ffi()
    }
}

impl From<u64> for ObjectId {
    fn from(number: u64) -> Self {
        KeyData::from_ffi(number).into()
    }
}
