//! Questions about spheres.

use kcol_narrow::{ContactMode, Spheres};

use crate::{Mask, Sphere};

/// One sphere, the rule that says which contacts count, and the types that it meets.
///
/// | rule | for | a rim met from the side | a face that the centre is behind |
/// | --- | --- | --- | --- |
/// | [`overlap`](Self::overlap) | what is near | counts | counts, as deep as the thickness or the radius |
/// | [`still`](Self::still) | pushing out, with no past | does not count | likewise |
/// | [`moving`](Self::moving) | pushing out, frame by frame | counts | counts only if it was in front before |
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Query {
    pub(crate) sphere: Sphere,
    pub(crate) rule: ContactMode<[f32; 3]>,
    pub(crate) mask: Mask,
}

impl Query {
    /// Everything that the sphere overlaps. With no thickness, this is plain geometric touching.
    #[inline]
    pub fn overlap(sphere: Sphere) -> Self {
        Self { sphere, rule: ContactMode::Overlap, mask: Mask::ALL }
    }

    /// What pushes out a sphere that has no previous position.
    #[inline]
    pub fn still(sphere: Sphere) -> Self {
        Self { sphere, rule: ContactMode::Still, mask: Mask::ALL }
    }

    /// What pushes out a sphere whose centre was at `previous`.
    #[inline]
    pub fn moving(sphere: Sphere, previous: impl Into<[f32; 3]>) -> Self {
        Self { sphere, rule: ContactMode::Moving(previous.into()), mask: Mask::ALL }
    }

    /// Meets only these types, instead of all.
    #[inline]
    pub fn mask(self, mask: Mask) -> Self {
        Self { mask, ..self }
    }
}

/// Many spheres that share a rule and a mask. See [`Query`] for the rules.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Batch<'a> {
    pub(crate) spheres: Spheres<'a>,
    pub(crate) mask: Mask,
    pub(crate) group_size: usize,
    pub(crate) may_use_threads: bool,
}

impl<'a> Batch<'a> {
    /// As [`Query::overlap`], for each sphere.
    #[inline]
    pub fn overlap(spheres: &'a [Sphere]) -> Self {
        Self::new(spheres, ContactMode::Overlap)
    }

    /// As [`Query::still`], for each sphere.
    #[inline]
    pub fn still(spheres: &'a [Sphere]) -> Self {
        Self::new(spheres, ContactMode::Still)
    }

    /// As [`Query::moving`], for each sphere with its own previous centre.
    ///
    /// # Panics
    ///
    /// If the two are not equally long.
    #[inline]
    pub fn moving(spheres: &'a [Sphere], previous: &'a [[f32; 3]]) -> Self {
        assert_eq!(spheres.len(), previous.len(), "a moving batch needs one previous centre for each sphere");
        Self::new(spheres, ContactMode::Moving(previous))
    }

    /// Meets only these types, instead of all.
    #[inline]
    pub fn mask(self, mask: Mask) -> Self {
        Self { mask, ..self }
    }

    /// Says that each `size` spheres lie close together, as a kart's do, so that one look-up can serve them.
    ///
    /// On a [`Mesh`](crate::Mesh) this changes only the speed. On a [`GameMesh`](crate::GameMesh) each group goes
    /// through the game's cache, filled for the sphere around the group.
    #[inline]
    pub fn groups_of(self, size: usize) -> Self {
        Self { group_size: size.max(1), ..self }
    }

    /// Stays on the calling thread. Otherwise a large batch is spread over the current rayon pool.
    #[inline]
    pub fn on_this_thread(self) -> Self {
        Self { may_use_threads: false, ..self }
    }

    #[inline]
    fn new(spheres: &'a [Sphere], rule: ContactMode<&'a [[f32; 3]]>) -> Self {
        Self { spheres: Spheres { spheres, rule }, mask: Mask::ALL, group_size: 1, may_use_threads: true }
    }
}
