//! What spheres touch.

use std::ops::Range;

use kcol::{AnyMesh, Batch, Contact, Contacts, GameCache, GameMesh, Mask, Query, Sphere};
use pyo3::prelude::*;

use crate::Any;
use crate::arguments::{Masks, Rows, common_shape};
use crate::contacts::{Buffer, ContactFields};
use crate::error::{Error, Result};
use crate::lists::Lists;
use crate::mesh::Mesh;
use crate::threads::{Executor, MIN_SPHERES_FOR_POOL};

/// About how many spheres make one task, when each group has its own cache.
const SPHERES_PER_TASK: usize = 1024;

/// `Mesh.contacts`, which has checked that the rule and the options go together.
#[pyfunction]
#[expect(clippy::too_many_arguments, reason = "they are the Python method's")]
pub fn contacts(
    mesh: &Mesh,
    spheres: &Any<'_>,
    overlap: bool,
    previous: Option<&Any<'_>>,
    mask: &Any<'_>,
    game: bool,
    group: usize,
    cache: Option<&Any<'_>>,
) -> Result<ContactFields> {
    let py = spheres.py();
    let spheres = Rows::<4>::read("spheres", spheres)?;
    let previous = previous.map(|given| Rows::<3>::read("previous", given)).transpose()?;
    let masks = Masks::read(mask)?;
    let shapes =
        [("spheres", Some(spheres.shape())), ("previous", previous.as_ref().map(Rows::shape)), ("mask", masks.shape())];
    let shape = &common_shape(py, &shapes)?;
    let spheres = spheres.broadcast(py, shape)?;
    let previous = previous.map(|previous| previous.broadcast(py, shape)).transpose()?;
    let masks = masks.broadcast(shape)?;
    let queries = Queries {
        spheres: spheres.rows()?,
        overlap,
        previous: previous.as_ref().map(Rows::rows).transpose()?,
        masks: masks.as_slice()?,
    };
    let count = queries.spheres.len();
    let group_size = group.clamp(1, count.max(1));
    let executor = Executor::of(count, MIN_SPHERES_FOR_POOL);

    if let Some(bounds) = cache {
        let bounds = Rows::<4>::read("cache", bounds)?;
        let groups = CachedGroups::new(mesh.game(py)?, queries, group_size, bounds.rows()?)?;
        if groups.bounds.len() == 1 && count <= SPHERES_PER_TASK {
            let mut buffer = Buffer::take(py);
            executor.run(py, || groups.query_only(&mut buffer))??;
            return buffer.into_fields(py, shape, game);
        }
        let joined = executor.run(py, || groups.query_all(executor))??;
        return Ok(ContactFields::of(shape, game, joined.offsets, joined.all));
    }

    let mesh: &dyn AnyMesh = if game { mesh.game(py)?.as_ref() } else { mesh.default.as_ref() };
    let mut buffer = Buffer::take(py);
    executor.run(py, || {
        if count == 1 {
            mesh.contacts(queries.query(0), &mut buffer.contacts);
            return Ok(());
        }
        let mut scratch = Vec::new();
        let batch = queries.batch(0..count, &mut scratch)?.groups_of(group_size);
        mesh.try_batch(batch, &mut buffer.contacts).map_err(Error::memory)
    })??;
    buffer.into_fields(py, shape, game)
}

/// Spheres that may each have their own mask, and may each be still or moving.
#[derive(Clone, Copy)]
struct Queries<'a> {
    spheres: &'a [Sphere],
    overlap: bool,
    /// A sphere with three NaNs here is still.
    previous: Option<&'a [[f32; 3]]>,
    masks: Masks<&'a [u32]>,
}

impl<'a> Queries<'a> {
    /// The batch for a range of the spheres. They are copied to `scratch` only if their rules or masks differ.
    fn batch(&self, range: Range<usize>, scratch: &'a mut Vec<Query>) -> Result<Batch<'a>> {
        if let Some(batch) = self.uniform_batch(range.clone()) {
            return Ok(batch);
        }
        scratch.clear();
        scratch.try_reserve(range.len())?;
        scratch.extend(range.map(|index| self.query(index)));
        Ok(Batch::each(scratch))
    }

    /// A batch that borrows the caller's arrays, if the spheres in `range` share one rule and one mask.
    fn uniform_batch(&self, range: Range<usize>) -> Option<Batch<'a>> {
        let mask = match self.masks {
            Masks::Shared(mask) => mask,
            Masks::Each(masks) => match &masks[range.clone()] {
                [] => Mask::ALL,
                [first, rest @ ..] if rest.iter().all(|mask| mask == first) => Mask(*first),
                _ => return None,
            },
        };
        let spheres = &self.spheres[range.clone()];
        let batch = match self.previous.map(|previous| &previous[range]) {
            _ if self.overlap => Batch::overlap(spheres),
            None => Batch::still(spheres),
            Some(previous) if previous.iter().all(is_missing) => Batch::still(spheres),
            Some(previous) if previous.iter().any(is_missing) => return None,
            Some(previous) => Batch::moving(spheres, previous),
        };
        Some(batch.mask(mask))
    }

    fn query(&self, index: usize) -> Query {
        let sphere = self.spheres[index];
        let query = match self.previous.map(|previous| previous[index]) {
            _ if self.overlap => Query::overlap(sphere),
            Some(previous) if !is_missing(&previous) => Query::moving(sphere, previous),
            _ => Query::still(sphere),
        };
        query.mask(self.masks.of(index))
    }
}

fn is_missing(previous: &[f32; 3]) -> bool {
    previous.iter().all(|axis| axis.is_nan())
}

/// Groups of spheres under the game's rules, each with the bounding sphere that fills its cache.
struct CachedGroups<'a> {
    mesh: &'a GameMesh,
    queries: Queries<'a>,
    group_size: usize,
    bounds: &'a [Sphere],
}

impl<'a> CachedGroups<'a> {
    fn new(mesh: &'a GameMesh, queries: Queries<'a>, group_size: usize, bounds: &'a [Sphere]) -> Result<Self> {
        let (given, groups) = (bounds.len(), queries.spheres.len().div_ceil(group_size));
        if given != groups {
            return Err(Error::value(format!(
                "cache has {given} sphere(s), but there are {groups} group(s); give one each"
            )));
        }
        Ok(Self { mesh, queries, group_size, bounds })
    }

    /// Answers a call that has one small group, which is one kart's, with no new buffers.
    fn query_only(&self, buffer: &mut Buffer) -> Result<()> {
        let members = self.fill_cache(0, &mut buffer.cache);
        self.mesh.group(self.queries.batch(members, &mut Vec::new())?, &buffer.cache, &mut buffer.contacts);
        Ok(())
    }

    /// Fills the cache for a group, and returns its spheres.
    fn fill_cache(&self, group: usize, cache: &mut GameCache) -> Range<usize> {
        let start = group * self.group_size;
        let members = start..self.queries.spheres.len().min(start + self.group_size);
        let mask = members.clone().fold(Mask::NONE, |mask, member| mask | self.queries.masks.of(member));
        self.mesh.fill_cache(cache, self.bounds[group], mask);
        members
    }

    fn query_all(&self, executor: Executor) -> Result<Lists<Contact>> {
        Lists::gather(executor, self.bounds.len(), SPHERES_PER_TASK.div_ceil(self.group_size), |groups, lists| {
            let mut contacts = Contacts::new();
            let mut cache = GameCache::new();
            let mut scratch = Vec::new();
            for group in groups {
                let members = self.fill_cache(group, &mut cache);
                // `group` cannot fail, so it is given only a bounded number of spheres at a time.
                for first in members.clone().step_by(SPHERES_PER_TASK) {
                    let part = first..members.end.min(first + SPHERES_PER_TASK);
                    self.mesh.group(self.queries.batch(part, &mut scratch)?, &cache, &mut contacts);
                    lists.extend(contacts.offsets(), contacts.all())?;
                }
            }
            Ok(())
        })
    }
}
