//! What spheres touch.

use std::ops::Range;

use kcol::{AnyMesh, Batch, Contact, Contacts, GameCache, GameMesh, Mask, Query, Sphere};
use pyo3::prelude::*;
use pyo3::types::{PyInt, PyString, PyTuple};

use crate::arguments::{self, Floats, Masks, Numbers, optional};
use crate::contacts::{Arrays, Buffer, copies, dataclass};
use crate::error::{Error, Result};
use crate::imports::Import;
use crate::memory;
use crate::mesh::Mesh;
use crate::threads::{Executor, MIN_SPHERES_FOR_POOL};

/// About how many spheres make one task, when each group has its own cache.
const SPHERES_PER_TASK: usize = 1024;

static CONVERTER: Import = Import::new("kcol._requests", "contacts");

/// The arguments of `Mesh.contacts`.
struct Request<'py> {
    spheres: Floats<'py>,
    overlap: bool,
    previous: Option<Floats<'py>>,
    masks: Masks<Numbers<'py, u32>>,
    game: bool,
    group_size: usize,
    cache: Option<Floats<'py>>,
}

impl<'py> Request<'py> {
    fn read_plain(arguments: &Bound<'py, PyAny>) -> Option<Self> {
        let [spheres, rule, previous, mask, game, group, cache] = arguments::unpack(arguments)?;
        let spheres = Floats::read_rows(&spheres, 4)?;
        let count = spheres.rows::<Sphere>().len();
        let previous = optional(&previous, |given| Floats::read_rows(given, 3).filter(|it| it.shape == spheres.shape))?;
        let overlap = match (rule.cast::<PyString>().ok()?.to_str().ok()?, &previous) {
            ("overlap", None) => true,
            ("still", None) | ("moving", Some(_)) => false,
            _ => return None,
        };
        let masks = Masks::read(&mask, &spheres.shape)?;
        let game = game.is_truthy().ok()?;
        let group: isize = group.cast_exact::<PyInt>().ok()?.extract().ok().filter(|&group| group >= 1)?;
        let group_size = group.unsigned_abs().min(count.max(1));
        let has_one_each = |bounds: &Floats<'_>| game && bounds.rows::<Sphere>().len() == count.div_ceil(group_size);
        let cache = optional(&cache, |given| Floats::read_rows(given, 4).filter(has_one_each))?;
        Some(Self { spheres, overlap, previous, masks, game, group_size, cache })
    }
}

#[pyfunction]
pub fn contacts<'py>(mesh: &Mesh, arguments: &Bound<'py, PyTuple>) -> Result<Bound<'py, PyAny>> {
    let py = arguments.py();
    let request = arguments::read(arguments, &CONVERTER, Request::read_plain)?;
    Ok(dataclass(py, &request.spheres.shape, find_contacts(py, mesh, &request)?)?)
}

fn find_contacts<'py>(py: Python<'py>, mesh: &Mesh, request: &Request<'_>) -> Result<Arrays<'py>> {
    let queries = Queries {
        spheres: request.spheres.rows(),
        overlap: request.overlap,
        previous: request.previous.as_ref().map(Floats::rows),
        masks: request.masks.as_slice(),
    };
    let count = queries.spheres.len();
    let group_size = request.group_size;
    let executor = Executor::of(count, MIN_SPHERES_FOR_POOL);

    if let Some(bounds) = &request.cache {
        let groups = CachedGroups { mesh: mesh.game(py)?, queries, group_size, bounds: bounds.rows() };
        if groups.bounds.len() == 1 && count <= SPHERES_PER_TASK {
            let mut buffer = Buffer::take(py);
            executor.run(py, || groups.query_only(&mut buffer))??;
            return Ok(buffer.into_arrays(py)?);
        }
        let joined = executor.run(py, || groups.query_all(executor))??;
        return Ok(copies(py, &joined.offsets, &joined.all)?);
    }

    let mesh: &dyn AnyMesh = if request.game { mesh.game(py)? } else { &*mesh.default };
    // `Batch::each` ignores groups, and under the game's rules groups change the answers.
    if request.game && group_size > 1 && queries.uniform_batch(0..count).is_none() {
        return Err(Error::value(
            "under the game's rules, groups with several masks or rules need `cache`, a bounding sphere for each",
        ));
    }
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
    Ok(buffer.into_arrays(py)?)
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
        memory::refill(scratch, range.map(|index| self.query(index)))?;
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

impl CachedGroups<'_> {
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

    fn query_all(&self, executor: Executor) -> Result<JoinedContacts> {
        let groups = self.bounds.len();
        let per_task = SPHERES_PER_TASK.div_ceil(self.group_size);
        let task = |index: usize| self.query_groups(index * per_task..groups.min((index + 1) * per_task));
        let mut joined = JoinedContacts::new();
        for part in executor.map(groups.div_ceil(per_task), task)? {
            let part = part?;
            joined.extend(&part.offsets, &part.all)?;
        }
        Ok(joined)
    }

    fn query_groups(&self, groups: Range<usize>) -> Result<JoinedContacts> {
        let mut joined = JoinedContacts::new();
        let mut contacts = Contacts::new();
        let mut cache = GameCache::new();
        let mut scratch = Vec::new();
        for group in groups {
            let members = self.fill_cache(group, &mut cache);
            // `group` cannot fail, so it is given only a bounded number of spheres at a time.
            for first in members.clone().step_by(SPHERES_PER_TASK) {
                let part = first..members.end.min(first + SPHERES_PER_TASK);
                self.mesh.group(self.queries.batch(part, &mut scratch)?, &cache, &mut contacts);
                joined.extend(contacts.offsets(), contacts.all())?;
            }
        }
        Ok(joined)
    }
}

/// The contacts of several batches, laid out as those of one.
struct JoinedContacts {
    offsets: Vec<u32>,
    all: Vec<Contact>,
}

impl JoinedContacts {
    fn new() -> Self {
        Self { offsets: vec![0], all: Vec::new() }
    }

    fn extend(&mut self, offsets: &[u32], all: &[Contact]) -> Result<()> {
        if i32::try_from(self.all.len() + all.len()).is_err() {
            return Err(Error::memory("there are 2^31 contacts or more; put fewer spheres in each call"));
        }
        self.offsets.try_reserve(offsets.len())?;
        self.all.try_reserve(all.len())?;
        let before = self.all.len() as u32;
        self.offsets.extend(offsets[1..].iter().map(|end| before + end));
        self.all.extend_from_slice(all);
        Ok(())
    }
}
