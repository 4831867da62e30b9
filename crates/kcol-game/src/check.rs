//! What a kart asks.

use kcol_core::{Mask, Sphere};
use kcol_pipeline::Query;

/// A question for [`Course::check`](crate::Course::check): a sphere, how much of an answer is wanted, and how to get it.
///
/// To begin with it meets every type, has no previous centre, uses no cache, leaves the log alone, and treats soft
/// walls like any other surface. A radius of 0 gets the game's test for spheres, and not its test for points.
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Check {
    pub(crate) sphere: Sphere,
    pub(crate) previous: Option<[f32; 3]>,
    pub(crate) mask: Mask,
    pub(crate) detail: Detail,
    pub(crate) is_cached: bool,
    pub(crate) is_logged: bool,
    pub(crate) separates_soft_walls: bool,
}

/// How much of a [`Collision`](crate::Collision) is worked out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Detail {
    Types,
    Push,
    Full,
}

impl Check {
    /// Asks for the whole [`Collision`](crate::Collision).
    #[inline]
    pub fn full(sphere: Sphere) -> Self {
        Self {
            sphere,
            previous: None,
            mask: Mask::ALL,
            detail: Detail::Full,
            is_cached: false,
            is_logged: false,
            separates_soft_walls: false,
        }
    }

    /// Asks for the types, the push and any soft wall, but for no floor, wall, crease or ride.
    ///
    /// If it is logged and not cached, as Lakitu's is, it adds to the log without emptying it.
    #[inline]
    pub fn push_only(sphere: Sphere) -> Self {
        Self { detail: Detail::Push, ..Self::full(sphere) }
    }

    /// Asks for the types alone. It logs an object's depths without applying the object's scale, as the game does.
    #[inline]
    pub fn types_only(sphere: Sphere) -> Self {
        Self { detail: Detail::Types, ..Self::full(sphere) }
    }

    /// Gives the sphere's previous centre, so that the moving rule applies instead of the still rule.
    ///
    /// A centre whose y is positive infinity means that there is none, as in the game.
    #[inline]
    pub fn previous(self, center: impl Into<[f32; 3]>) -> Self {
        let center = center.into();
        Self { previous: (center[1] != f32::INFINITY).then_some(center), ..self }
    }

    /// Meets only these types, instead of all.
    #[inline]
    pub fn mask(self, mask: Mask) -> Self {
        Self { mask, ..self }
    }

    /// Goes through the caches that [`Course::fill_caches`](crate::Course::fill_caches) left.
    ///
    /// A mesh whose cache is empty then gives no contact, wherever the sphere is.
    #[inline]
    pub fn cached(self) -> Self {
        Self { is_cached: true, ..self }
    }

    /// Empties the course's [`Log`](crate::Log), and then writes each contact to it.
    ///
    /// As in the game, an uncached [`push_only`](Self::push_only) check does not empty it first.
    #[inline]
    pub fn logged(self) -> Self {
        Self { is_logged: true, ..self }
    }

    /// Sets aside every contact whose attribute has bit 15, whatever its type.
    ///
    /// Those contacts make the check hit, and add up to [`Collision::soft_wall`](crate::Collision::soft_wall). They
    /// count towards nothing else, and are not logged.
    #[inline]
    pub fn separate_soft_walls(self) -> Self {
        Self { separates_soft_walls: true, ..self }
    }

    #[inline(always)]
    pub(crate) fn empties_log(&self) -> bool {
        self.is_logged && (self.is_cached || self.detail != Detail::Push)
    }

    /// The question that it puts to a mesh.
    #[inline(always)]
    pub(crate) fn query(&self) -> Query {
        let query = match self.previous {
            Some(previous) => Query::moving(self.sphere, previous),
            None => Query::still(self.sphere),
        };
        query.mask(self.mask)
    }
}
