//! What spheres touch.

use std::ops::Range;

use kcol::{Batch, Contact, Contacts, GameCache, GameMesh, Mask, Sphere};
use pyo3::prelude::*;

use crate::arrays::{Array, Masks, exactly, rows};
use crate::contacts::{Arrays, Buffer, copies};
use crate::error::{Error, Result};
use crate::mesh::Mesh;
use crate::threads::{MANY_SPHERES, Place};

/// About how many spheres make one piece of work, where they cannot all go to the engine as one batch.
const PART_SPHERES: usize = 1024;

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Request<'py> {
    spheres: Array<'py, f32>,
    overlap: bool,
    previous: Option<Array<'py, f32>>,
    masks: Array<'py, u32>,
    game: bool,
    group: std::num::NonZeroUsize,
    cache: Option<Array<'py, f32>>,
}

#[pyfunction]
pub fn contacts<'py>(py: Python<'py>, mesh: &Mesh, request: Request<'py>) -> Result<Arrays<'py>> {
    let spheres: &[Sphere] = rows(&request.spheres)?;
    let (count, group) = (spheres.len(), request.group.get().min(spheres.len().max(1)));
    let queries = Queries {
        spheres,
        overlap: request.overlap,
        previous: request.previous.as_ref().map(|previous| exactly(count, previous)).transpose()?,
        masks: Masks::new(count, &request.masks)?,
    };
    let rules = match (request.game, &request.cache) {
        (false, _) => Rules::Default(&mesh.default),
        (true, None) => Rules::Game(mesh.game(py)?),
        (true, Some(bounds)) => Rules::Cached(mesh.game(py)?, exactly(count.div_ceil(group), bounds)?),
    };
    let job = Job { queries, rules, group, place: Place::of(count, MANY_SPHERES) };

    if !matches!(rules, Rules::Cached(..)) && queries.run_from(0, count).end == count {
        let mut buffer = Buffer::take(py);
        job.place.run(py, || job.answer_whole(&mut buffer.contacts))?;
        return Ok(buffer.into_arrays(py)?);
    }
    if matches!(rules, Rules::Game(_)) && group > 1 {
        return Err(Error::value(
            "under the game's rules, groups with several masks or rules need `cache`, a bounding sphere for each",
        ));
    }
    let found = job.place.run(py, || job.answer_in_parts())?;
    Ok(copies(py, &found.offsets, &found.all)?)
}

/// Spheres that may each have their own mask, and may each be still or moving.
#[derive(Clone, Copy)]
struct Queries<'a> {
    spheres: &'a [Sphere],
    overlap: bool,
    /// A sphere with three NaNs here is still.
    previous: Option<&'a [[f32; 3]]>,
    masks: Masks<'a>,
}

impl<'a> Queries<'a> {
    /// The spheres from `start`, and before `end`, that have the same rule and mask as the first.
    fn run_from(&self, start: usize, end: usize) -> Range<usize> {
        let mut run = start..end;
        if let Masks::Each(masks) = self.masks {
            run.end = start + alike(&masks[run.clone()], |&mask| mask);
        }
        if let Some(previous) = self.previous {
            run.end = start + alike(&previous[run.clone()], is_missing);
        }
        run
    }

    fn batch(&self, run: Range<usize>) -> Batch<'a> {
        let spheres = &self.spheres[run.clone()];
        let batch = match self.previous.map(|previous| &previous[run.clone()]) {
            _ if self.overlap => Batch::overlap(spheres),
            Some(previous @ [first, ..]) if !is_missing(first) => Batch::moving(spheres, previous),
            _ => Batch::still(spheres),
        };
        if run.is_empty() { batch } else { batch.mask(self.masks.of(run.start)) }
    }

    fn runs(&self, mut range: Range<usize>) -> impl Iterator<Item = Batch<'a>> {
        std::iter::from_fn(move || {
            let run = Some(self.run_from(range.start, range.end)).filter(|run| !run.is_empty())?;
            range.start = run.end;
            Some(self.batch(run))
        })
    }
}

fn is_missing(previous: &[f32; 3]) -> bool {
    previous.iter().all(|axis| axis.is_nan())
}

/// How many rows at the start have the first one's key.
fn alike<T, K: PartialEq>(rows: &[T], key: impl Fn(&T) -> K) -> usize {
    let first = rows.first().map(&key);
    rows.iter().take_while(|row| Some(key(row)) == first).count()
}

#[derive(Clone, Copy)]
enum Rules<'a> {
    Default(&'a kcol::Mesh),
    Game(&'a GameMesh),
    /// With the sphere that fills the game's cache for each group.
    Cached(&'a GameMesh, &'a [Sphere]),
}

impl Rules<'_> {
    fn answer(self, batch: Batch<'_>, contacts: &mut Contacts) {
        match self {
            Self::Default(mesh) => mesh.batch(batch, contacts),
            Self::Game(mesh) | Self::Cached(mesh, _) => mesh.batch(batch, contacts),
        }
    }
}

struct Job<'a> {
    queries: Queries<'a>,
    rules: Rules<'a>,
    group: usize,
    place: Place,
}

impl Job<'_> {
    /// For spheres that are all one run.
    fn answer_whole(&self, contacts: &mut Contacts) {
        let batch = self.queries.batch(0..self.queries.spheres.len()).groups_of(self.group);
        self.rules.answer(if self.place == Place::Caller { batch.on_this_thread() } else { batch }, contacts);
    }

    fn answer_in_parts(&self) -> Found {
        let (count, len) = (self.queries.spheres.len(), PART_SPHERES.next_multiple_of(self.group));
        let parts =
            self.place.map(count.div_ceil(len), |part| self.answer_part(part * len..count.min((part + 1) * len)));
        let mut found = Found::new();
        parts.iter().for_each(|part| found.extend(&part.offsets, &part.all));
        found
    }

    fn answer_part(&self, part: Range<usize>) -> Found {
        let (mut found, mut contacts) = (Found::new(), Contacts::new());
        let Rules::Cached(mesh, bounds) = self.rules else {
            for batch in self.queries.runs(part) {
                self.rules.answer(batch.on_this_thread(), &mut contacts);
                found.extend(contacts.offsets(), contacts.all());
            }
            return found;
        };
        let mut cache = GameCache::new();
        for start in part.clone().step_by(self.group) {
            let members = start..part.end.min(start + self.group);
            let mask = members.clone().fold(Mask::NONE, |mask, member| mask | self.queries.masks.of(member));
            mesh.fill_cache(&mut cache, bounds[start / self.group], mask);
            for batch in self.queries.runs(members) {
                mesh.group(batch, &cache, &mut contacts);
                found.extend(contacts.offsets(), contacts.all());
            }
        }
        found
    }
}

/// The contacts of several batches, laid out as those of one.
struct Found {
    offsets: Vec<u32>,
    all: Vec<Contact>,
}

impl Found {
    fn new() -> Self {
        Self { offsets: vec![0], all: Vec::new() }
    }

    fn extend(&mut self, offsets: &[u32], all: &[Contact]) {
        let before = self.all.len() as u32;
        self.offsets.extend(offsets[1..].iter().map(|end| before + end));
        self.all.extend_from_slice(all);
    }
}
