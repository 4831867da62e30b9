//! What a query may meet.

use crate::{BodyId, Mask, Mesh};

/// What a query may meet. It means the same in every call, and a [`Mask`] or [`Targets`] converts to one.
///
/// ```
/// use kcol::world::Targets;
/// use kcol::{Filter, Mask};
///
/// let walls = Filter::from(Mask::WALL);
/// assert_eq!(walls.targets(Targets::MESHES), Filter::from(Targets::MESHES).mask(Mask::WALL));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub struct Filter {
    mask: Option<Mask>,
    pub(crate) targets: Targets,
}

impl Filter {
    /// The default: each mesh's solid types, and every object and body.
    pub const SOLID: Self = Self { mask: None, targets: Targets::ALL };

    /// Meets these types of triangle, solid or not. Still only the solid ones stop a move.
    #[inline]
    pub const fn mask(self, mask: Mask) -> Self {
        Self { mask: Some(mask), ..self }
    }

    /// Meets only these objects and bodies.
    #[inline]
    pub const fn targets(self, targets: Targets) -> Self {
        Self { targets, ..self }
    }

    /// The types that it meets on `mesh`.
    #[inline(always)]
    pub(crate) fn types(&self, mesh: &Mesh) -> Mask {
        self.mask.unwrap_or(mesh.surfaces().solid())
    }
}

impl Default for Filter {
    fn default() -> Self {
        Self::SOLID
    }
}

impl From<Mask> for Filter {
    #[inline]
    fn from(mask: Mask) -> Self {
        Self::SOLID.mask(mask)
    }
}

impl From<Targets> for Filter {
    #[inline]
    fn from(targets: Targets) -> Self {
        Self::SOLID.targets(targets)
    }
}

/// The objects and bodies of a world that a query may meet. It always meets the course, and never a trigger.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
#[non_exhaustive]
pub struct Targets {
    /// It meets the objects that are on any of these layers.
    pub objects: u32,
    /// It meets the bodies that are on any of these layers.
    pub bodies: u32,
    /// A body that it leaves out.
    pub except: Option<BodyId>,
}

impl Targets {
    /// Every object and body.
    pub const ALL: Self = Self::on_layers(u32::MAX, u32::MAX);
    /// Every object, and no body.
    pub const MESHES: Self = Self::on_layers(u32::MAX, 0);

    /// The objects that are on a layer in `objects`, and the bodies that are on one in `bodies`.
    pub const fn on_layers(objects: u32, bodies: u32) -> Self {
        Self { objects, bodies, except: None }
    }

    /// Leaves out one body, such as the one that is looking.
    pub const fn except(self, body: BodyId) -> Self {
        Self { except: Some(body), ..self }
    }
}
