//! The ways of calling kcol that the comparison and the ablation time.

use std::hint::black_box;

use kcol::{AnyMesh, Batch, Cast, Contacts, GameCache, GameMesh, Mask, Mesh, PrismCache, Query, Sphere};
use kcol_scenes::workload::{KART_SPHERES, KARTS};

use crate::peers::each_cast;
use crate::queries::bounding_sphere;
use crate::{Pass, Segment};

/// Querying one kart through a cache, which each kind of mesh does differently.
pub trait CachedMesh {
    /// What a kart keeps between frames.
    type Cache: Default;

    /// Answers `batch`, whose spheres are those of `kart`.
    fn query_kart(&self, kart: &[Sphere], batch: Batch<'_>, cache: &mut Self::Cache, contacts: &mut Contacts);
}

impl CachedMesh for Mesh {
    type Cache = PrismCache;

    fn query_kart(&self, _: &[Sphere], batch: Batch<'_>, cache: &mut PrismCache, contacts: &mut Contacts) {
        self.group(batch, cache, contacts);
    }
}

impl CachedMesh for GameMesh {
    type Cache = GameCache;

    fn query_kart(&self, kart: &[Sphere], batch: Batch<'_>, cache: &mut GameCache, contacts: &mut Contacts) {
        self.fill_cache(cache, bounding_sphere(kart), Mask::ALL);
        self.group(batch, cache, contacts);
    }
}

/// All the spheres in one call, with a look-up for each `group` of them.
pub fn batch<'a>(mesh: &'a impl AnyMesh, spheres: &'a [Sphere], group: usize) -> Pass<'a> {
    let previous = centers(spheres);
    let mut contacts = Contacts::new();
    Box::new(move || {
        mesh.batch(Batch::moving(spheres, &previous).groups_of(group).on_this_thread(), &mut contacts);
        black_box(contacts.all()).len()
    })
}

/// A call for each sphere.
pub fn each_sphere<'a>(mesh: &'a impl AnyMesh, spheres: &'a [Sphere]) -> Pass<'a> {
    let previous = centers(spheres);
    let mut contacts = Contacts::new();
    Box::new(move || {
        let query = |(&sphere, &previous): (_, &[f32; 3])| {
            mesh.contacts(Query::moving(sphere, previous), &mut contacts);
            black_box(contacts.all()).len()
        };
        spheres.iter().zip(&previous).map(query).sum()
    })
}

/// A call for each kart in each frame. Every kart has a cache of its own.
pub fn each_kart<'a, M: CachedMesh>(mesh: &'a M, spheres: &'a [Sphere]) -> Pass<'a> {
    let mut caches: [M::Cache; KARTS] = Default::default();
    kart_by_kart(spheres, move |number, kart, batch, contacts| {
        mesh.query_kart(kart, batch, &mut caches[number], contacts)
    })
}

/// Calls `query` for each kart in each frame, with the kart's number and spheres.
pub fn kart_by_kart<'a>(
    spheres: &'a [Sphere],
    mut query: impl FnMut(usize, &[Sphere], Batch<'_>, &mut Contacts) + 'a,
) -> Pass<'a> {
    let previous = centers(spheres);
    let mut contacts = Contacts::new();
    Box::new(move || {
        let karts = spheres.chunks(KART_SPHERES).zip(previous.chunks(KART_SPHERES)).zip((0..KARTS).cycle());
        let counts = karts.map(|((kart, previous), number)| {
            query(number, kart, Batch::moving(kart, previous), &mut contacts);
            black_box(contacts.all()).len()
        });
        counts.sum()
    })
}

/// The rays or sweeps in batches.
pub fn first_hits<'a>(mesh: &'a Mesh, segments: &'a [Segment]) -> Pass<'a> {
    in_batches(segments, |casts, hits| mesh.cast_batch(casts, hits), Option::is_some)
}

/// Runs the casts in batches that are too small for kcol to spread over threads.
pub(crate) fn in_batches<'a, T: 'a>(
    segments: &[Segment],
    query: impl Fn(&[Cast], &mut Vec<T>) + 'a,
    is_hit: fn(&T) -> bool,
) -> Pass<'a> {
    const BATCH_LEN: usize = 960;
    let casts: Vec<_> = segments.iter().map(Segment::cast).collect();
    let mut answers = Vec::new();
    Box::new(move || {
        let hits = casts.chunks(BATCH_LEN).map(|part| {
            query(part, &mut answers);
            black_box(&answers).iter().filter(|answer| is_hit(answer)).count()
        });
        hits.sum()
    })
}

/// A call for each ray or sweep.
pub fn each_first_hit<'a>(mesh: &'a Mesh, segments: &'a [Segment]) -> Pass<'a> {
    each_cast(segments, |segment| mesh.cast(segment.cast()))
}

/// The previous centres of spheres that have not moved.
pub fn centers(spheres: &[Sphere]) -> Vec<[f32; 3]> {
    spheres.iter().map(|sphere| sphere.center).collect()
}
