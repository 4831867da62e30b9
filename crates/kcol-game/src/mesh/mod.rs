//! A mesh under the game's rules.

mod cache;
mod cached;
mod candidates;
mod checks;
mod nearby;

use std::fmt;
use std::path::Path;

pub(crate) use cache::CAPACITY;
pub use cache::GameCache;
use candidates::Octrees;
use kcol_core::{Error, Prism, Result, Surfaces};
use kcol_encode::{Assembly, Recipe, assemble};
use kcol_format::kcl::MAX_PRISMS;
use kcol_format::{Dialect, Kcl, PrismRecord};
use kcol_grid::PlaneGrid;
use kcol_narrow::{GameRules, PrismStore};
use kcol_pipeline::{self as pipeline, Batch, Contact, ContactBuf, Contacts, Query, Response, single};
use kcol_source::Source;
pub(crate) use nearby::Nearby;

use crate::tally::Pushes;

/// A KCL that answers as Mario Kart Wii does: the same prisms in the same order, with the same bits.
///
/// That includes the game's faults. It tries only the prisms in one leaf of the file's octree, shrinks a sphere to the
/// header's radius, and reports phantom contacts far from needle-shaped triangles. A sphere of radius 0 gets the
/// game's own test for points. For answers with none of this, use `Mesh`.
///
/// Other games' files get their own octree with the Wii's arithmetic, which is not exact for those games. Where a file
/// has no radius, every leaf that the sphere's box touches is tried.
///
/// ```no_run
/// use kcol::{Contacts, GameMesh, Mask, Query, Sphere};
///
/// let course = GameMesh::open("course.kcl")?;
/// let wheel = Query::moving(Sphere::new([0.0, 1010.0, 0.0], 17.0), [0.0, 1020.0, -80.0]).mask(Mask::KART);
/// println!("{:?}", course.response(course.contacts(wheel, &mut Contacts::new())));
/// # Ok::<(), kcol::Error>(())
/// ```
#[derive(Clone)]
pub struct GameMesh {
    pub(crate) store: PrismStore<GameRules>,
    pub(crate) octrees: Octrees,
    /// The same lists with their prisms' planes, which is faster to query. Some files go without.
    grid: Option<PlaneGrid>,
    surfaces: Surfaces,
}

impl GameMesh {
    /// Opens any file that [`Source::open`] takes.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Self::new(&Source::open(path)?)
    }

    /// Prepares a KCL. A model is first built into one, as `author::build` does by default,
    /// which can fail; its prisms keep the numbers of its triangles, and their types are Mario Kart Wii's.
    pub fn new(source: &Source) -> Result<Self> {
        match kcol_source::kcl_of(source) {
            Some(kcl) if kcl.dialect == Dialect::Wii => Ok(Self::from_kcl(kcl, Surfaces::MARIO_KART_WII)),
            Some(kcl) => Ok(Self::from_kcl(kcl, source.surfaces())),
            None => Ok(Self::from_kcl(&build_in_order(source)?, Surfaces::MARIO_KART_WII)),
        }
    }

    fn from_kcl(kcl: &Kcl, surfaces: Surfaces) -> Self {
        let header = &kcl.models[0];
        let rules = GameRules {
            thickness: header.thickness,
            max_radius: header.radius_limit().unwrap_or(f32::INFINITY),
            has_points: true,
        };
        let mut lists = (Vec::with_capacity(kcl.prism_count()), Vec::with_capacity(kcl.prism_count()));
        lists.extend(kcl.prisms().map(|prism| (GameRules::encode(&prism), prism.attribute)));
        let (prisms, attributes) = lists;
        Self {
            store: PrismStore::new(rules, surfaces.one_way(), prisms, attributes),
            octrees: Octrees::of(kcl),
            grid: candidates::build_grid(kcl, rules),
            surfaces,
        }
    }

    /// What one sphere touches, in the order of the octree's list. The slice is also `contacts.all()`.
    #[inline]
    pub fn contacts<'c>(&self, query: Query, contacts: &'c mut Contacts) -> &'c [Contact] {
        pipeline::answer_one(contacts, |all| self.collide_uncached(self.store.rules, &query, all))
    }

    /// What each sphere touches. For each sphere this is faster than [`Self::contacts`].
    pub fn batch(&self, batch: Batch<'_>, contacts: &mut Contacts) {
        pipeline::batch(self, batch, contacts);
    }

    /// As [`Self::batch`], but it is an [error](kcol_core::ErrorKind::Limit) if the contacts do not fit in memory or are
    /// over 2^31, where that would panic. `contacts` is then empty.
    pub fn try_batch(&self, batch: Batch<'_>, contacts: &mut Contacts) -> Result<()> {
        pipeline::try_batch(self, batch, contacts)
    }

    /// Adds contacts up to one push, floor and wall, as the game does.
    ///
    /// On each axis, the push is the largest one way plus the largest the other way. Opposing pushes therefore cancel
    /// in a sharp corner.
    #[inline]
    pub fn response(&self, contacts: &[Contact]) -> Response {
        let mut pushes = Pushes::default();
        for contact in contacts.iter().filter(|contact| self.surfaces.solid().contains(contact.attribute)) {
            pushes.add(contact.normal.into(), contact.depth);
        }
        pipeline::respond(contacts, &self.surfaces, pushes.sum())
    }

    /// The number of prisms, degenerate ones included.
    pub fn prism_count(&self) -> usize {
        self.store.prisms().len()
    }

    /// A prism's corners, counter-clockwise seen from the front, or `None` if there is no such prism or it is degenerate.
    pub fn corners(&self, prism: u32) -> Option<[[f32; 3]; 3]> {
        let prism = GameRules::decode(self.store.prisms().get(prism as usize)?, self.attribute(prism)?);
        Some(prism.triangle()?.map(|corner| corner.as_vec3().into()))
    }

    /// A prism's attribute, or `None` if there is no such prism.
    pub fn attribute(&self, prism: u32) -> Option<u16> {
        self.store.attributes().get(prism as usize).copied()
    }

    /// Every prism, with the file's own numbers.
    pub(crate) fn prisms(&self) -> impl Iterator<Item = Prism> + '_ {
        self.store
            .prisms()
            .iter()
            .zip(self.store.attributes())
            .map(|(prism, &attribute)| GameRules::decode(prism, attribute))
    }

    /// The bytes that its prisms and indexes hold.
    pub fn size_in_bytes(&self) -> usize {
        let indexes = self.octrees.size_in_bytes() + self.grid.as_ref().map_or(0, PlaneGrid::size_in_bytes);
        indexes + size_of_val(self.store.prisms()) + size_of_val(self.store.attributes())
    }

    #[inline(never)]
    fn collide_uncached(&self, rules: GameRules, query: &Query, contacts: &mut ContactBuf) {
        single::collide_sphere(self, rules, query, contacts);
    }
}

pipeline::impl_any_mesh!(GameMesh);

/// The KCL that a model builds to, with a gap for each triangle that was dropped.
fn build_in_order(source: &Source) -> Result<Kcl> {
    let count = source.prism_count();
    if count > MAX_PRISMS {
        let message = format!(
            "the game's rules need a KCL, which holds {MAX_PRISMS} triangles, but there are {count}; use the default rules"
        );
        return Err(Error::limit(message).in_file(source.path()));
    }
    let Assembly { mut kcl, numbers, .. } =
        assemble(source, &Recipe::default(), &[]).map_err(|error| error.in_file(source.path()))?;
    let model = &mut kcl.models[0];
    if let Some(&first) = model.prisms.first() {
        // No list names a gap. With no height, what fills it is degenerate.
        let mut prisms = vec![PrismRecord { height: 0.0, ..first }; count];
        numbers.iter().zip(&model.prisms).for_each(|(&number, &prism)| prisms[number as usize] = prism);
        model.prisms = prisms;
    }
    model.octree.entries.iter_mut().for_each(|entry| *entry = numbers[usize::from(*entry)] as u16);
    Ok(kcl)
}

impl fmt::Debug for GameMesh {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("GameMesh").field("prisms", &self.store.prisms().len()).finish_non_exhaustive()
    }
}
