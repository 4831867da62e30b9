//! What a mesh's faces mean to a body, and the one response that its contacts add up to.

use kcol_math::Vec3;

use crate::{Contact, Mask, Source};

/// Which faces are floors, walls, solid or one-way.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Surfaces {
    roles: Roles,
    solid: Mask,
    one_way: Mask,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Roles {
    ByType { floor: Mask, wall: Mask },
    BySlope { up: Vec3, least_rise: f32 },
}

impl Surfaces {
    /// Mario Kart Wii's meanings. They are the default for its files, and for models that carry its flags.
    pub const MARIO_KART_WII: Self =
        Self::by_type(Mask::FLOOR, Mask::WALL).with_solid(Mask::SOLID).with_one_way(Mask::ONE_WAY);

    /// Floors and walls are told by their types. Everything is solid, and nothing is one-way.
    pub const fn by_type(floor: Mask, wall: Mask) -> Self {
        Self { roles: Roles::ByType { floor, wall }, solid: Mask::ALL, one_way: Mask::NONE }
    }

    /// A floor faces within `max_degrees` of `up`, and any other face is a wall. Everything is solid, and nothing is
    /// one-way. If `up` has no direction, there are no floors.
    ///
    /// The default for a mesh without Mario Kart Wii's types is 50 degrees from +y.
    pub fn by_slope(up: impl Into<[f32; 3]>, max_degrees: f32) -> Self {
        let least_rise = libm::cos(f64::from(max_degrees).to_radians()) as f32;
        let roles = match Vec3::from(up.into()).try_normalize() {
            Some(up) => Roles::BySlope { up, least_rise },
            None => Roles::ByType { floor: Mask::NONE, wall: Mask::ALL },
        };
        Self { roles, solid: Mask::ALL, one_way: Mask::NONE }
    }

    /// Only these types push a body out.
    #[must_use]
    pub const fn with_solid(self, solid: Mask) -> Self {
        Self { solid, ..self }
    }

    /// A sphere that moves along the normal of one of these types does not touch it.
    #[must_use]
    pub const fn with_one_way(self, one_way: Mask) -> Self {
        Self { one_way, ..self }
    }

    /// The types that push a body out.
    pub const fn solid(&self) -> Mask {
        self.solid
    }

    /// The one-way types.
    pub const fn one_way(&self) -> Mask {
        self.one_way
    }

    /// Whether a face with this attribute and normal is a floor.
    #[inline]
    pub fn is_floor(&self, attribute: u16, normal: impl Into<[f32; 3]>) -> bool {
        match self.roles {
            Roles::ByType { floor, .. } => floor.contains(attribute),
            Roles::BySlope { up, least_rise } => {
                self.solid.contains(attribute) && up.dot(normal.into().into()) >= least_rise
            }
        }
    }

    /// Whether a face with this attribute and normal is a wall.
    #[inline]
    pub fn is_wall(&self, attribute: u16, normal: impl Into<[f32; 3]>) -> bool {
        match self.roles {
            Roles::ByType { wall, .. } => wall.contains(attribute),
            Roles::BySlope { .. } => self.solid.contains(attribute) && !self.is_floor(attribute, normal),
        }
    }

    pub(crate) fn of(source: &Source) -> Self {
        if source.has_wii_types() { Self::MARIO_KART_WII } else { Self::by_slope(Vec3::Y, 50.0) }
    }

    pub(crate) fn is_by_slope(&self) -> bool {
        matches!(self.roles, Roles::BySlope { .. })
    }

    #[inline]
    pub(crate) fn response(&self, contacts: &[Contact]) -> Response {
        let (mut least, mut most) = (Vec3::ZERO, Vec3::ZERO);
        let (mut types, mut floor, mut wall) = (Mask::NONE, None, None);
        for contact in contacts {
            types |= Mask::of(contact.attribute);
            if self.solid.contains(contact.attribute) {
                let push = Vec3::from(contact.normal) * contact.depth;
                (least, most) = (push.min(least), push.max(most));
            }
            let beats = |best: Option<Contact>| best.is_none_or(|best| contact.depth > best.depth);
            if self.is_floor(contact.attribute, contact.normal) && beats(floor) {
                floor = Some(*contact);
            }
            if self.is_wall(contact.attribute, contact.normal) && beats(wall) {
                wall = Some(*contact);
            }
        }
        Response { push: (least + most).into(), types, floor, wall }
    }
}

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
