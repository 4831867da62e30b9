//! Sphere queries, alone and in batches.

use std::ops::Range;

use kcol_narrow::ContactMode;

use crate::Spheres;
use crate::{Mask, Sphere};

/// One sphere, the rule that says which contacts count, and the types that it meets.
///
/// | rule | for | a rim met from the side | a face that the centre is behind |
/// | --- | --- | --- | --- |
/// | [`overlap`](Self::overlap) | what is near | counts | counts, as deep as the thickness or the radius |
/// | [`still`](Self::still) | pushing out, with no previous position | does not count | likewise |
/// | [`moving`](Self::moving) | pushing out, frame by frame | counts | counts only if it was in front before |
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
#[non_exhaustive]
pub struct Query {
    /// The sphere.
    pub sphere: Sphere,
    /// The rule, with the previous centre of a sphere that moves.
    pub mode: ContactMode<[f32; 3]>,
    /// The types that it meets.
    pub mask: Mask,
}

impl Query {
    /// Everything that the sphere overlaps. With no thickness, this is plain geometric touching.
    #[inline]
    pub fn overlap(sphere: Sphere) -> Self {
        Self { sphere, mode: ContactMode::Overlap, mask: Mask::ALL }
    }

    /// What pushes out a sphere that has no previous position.
    #[inline]
    pub fn still(sphere: Sphere) -> Self {
        Self { sphere, mode: ContactMode::Still, mask: Mask::ALL }
    }

    /// What pushes out a sphere whose centre was at `previous`.
    #[inline]
    pub fn moving(sphere: Sphere, previous: impl Into<[f32; 3]>) -> Self {
        Self { sphere, mode: ContactMode::Moving(previous.into()), mask: Mask::ALL }
    }

    /// Meets only these types, instead of all.
    #[inline]
    pub fn mask(self, mask: Mask) -> Self {
        Self { mask, ..self }
    }
}

/// Many spheres to query in one call. See [`Query`] for the rules.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Batch<'a> {
    pub(crate) items: Items<'a>,
    pub(crate) group_size: Option<usize>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Items<'a> {
    Uniform(Spheres<'a>),
    /// Queries with modes and masks of their own, and a mask that narrows each one's.
    Each(&'a [Query], Mask),
}

impl<'a> From<Spheres<'a>> for Batch<'a> {
    #[inline]
    fn from(uniform: Spheres<'a>) -> Self {
        Self { items: Items::Uniform(uniform), group_size: None }
    }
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

    /// Queries that each have their own rule and mask. It is fastest where long runs of them share both.
    ///
    /// [`Self::mask`] then narrows each query's mask.
    #[inline]
    pub fn each(queries: &'a [Query]) -> Self {
        Self { items: Items::Each(queries, Mask::ALL), group_size: None }
    }

    /// Meets only these types, instead of all.
    #[inline]
    pub fn mask(mut self, mask: Mask) -> Self {
        let (Items::Uniform(Spheres { mask: own, .. }) | Items::Each(_, own)) = &mut self.items;
        *own = mask;
        self
    }

    /// Says that each `size` spheres lie close together, as a kart's do, so that one look-up can serve them.
    ///
    /// On a `Mesh` this changes only the speed. On a `GameMesh` each group goes
    /// through the game's cache, filled for the sphere around the group and for all its members' types.
    #[inline]
    pub fn groups_of(self, size: usize) -> Self {
        Self { group_size: (size > 1).then_some(size), ..self }
    }

    /// The number of spheres.
    #[inline]
    pub fn len(&self) -> usize {
        match self.items {
            Items::Uniform(uniform) => uniform.len(),
            Items::Each(queries, _) => queries.len(),
        }
    }

    /// Whether it has no spheres.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// How many spheres each group has, if it has groups.
    #[inline]
    pub fn group_size(&self) -> Option<usize> {
        self.group_size
    }

    /// Each sphere's query.
    #[inline(always)]
    pub fn queries(&self) -> impl ExactSizeIterator<Item = Query> + Clone {
        (0..self.len()).map(
            #[inline(always)]
            |index| self.query(index),
        )
    }

    #[inline]
    fn new(spheres: &'a [Sphere], mode: ContactMode<&'a [[f32; 3]]>) -> Self {
        Spheres { spheres, mode, mask: Mask::ALL }.into()
    }

    pub(crate) fn slice(mut self, range: Range<usize>) -> Self {
        match &mut self.items {
            Items::Uniform(uniform) => *uniform = uniform.slice(range),
            Items::Each(queries, _) => *queries = &queries[range],
        }
        self
    }

    /// The query at `index`, with the batch's mask.
    ///
    /// # Panics
    ///
    /// If there is no such sphere.
    #[inline(always)]
    pub fn query(&self, index: usize) -> Query {
        match self.items {
            Items::Uniform(Spheres { spheres, mode, mask }) => {
                Query { sphere: spheres[index], mode: mode.map(|previous| previous[index]), mask }
            }
            Items::Each(queries, mask) => queries[index].mask(queries[index].mask & mask),
        }
    }
}
