//! The rows of the comparison, and the ways of asking kcol that they share with the ablation.

use std::cell::LazyCell;
use std::hint::black_box;

use kcol::{Batch, Cast, Contacts, GameCache, GameMesh, Mask, Mesh, PrismCache, Query, Sphere};
use kcol_scenes::workload::{KART_SPHERES, KARTS};
use rayon::ThreadPoolBuilder;

use crate::peers::{Peer, Work, each_cast};
use crate::queries::sphere_around;
use crate::{Course, Game, Move, Outcome, Pass, Side, in_turns};

/// The family of rows that are timed for each sphere, and count contacts.
pub const SPHERES: &str = "spheres";
/// The family of rows that are timed for each ray or sweep, and count hits.
pub const CASTS: &str = "casts";
/// The family in which kcol is its own peer.
pub const THREADS: &str = "threads";

/// The large batch is the scattered spheres, this many times over.
const LARGE_BATCH_COPIES: usize = 4;

/// One piece of work, and the sides that do it.
pub struct Row<'a> {
    /// What the work is.
    pub name: &'static str,
    /// The heading that it goes under.
    pub family: &'static str,
    /// kcol, and then its peers.
    pub sides: Vec<Side<'a>>,
}

impl<'a> Row<'a> {
    fn new(name: &'static str, work: Work<'a>, kcol: Pass<'a>, peers: &[&'a dyn Peer]) -> Self {
        let (family, queries) = match work {
            Work::Scattered(spheres) | Work::Karts(spheres) => (SPHERES, spheres.len()),
            Work::Rays(moves) | Work::SightLines(moves) | Work::Sweeps(moves) => (CASTS, moves.len()),
        };
        let peers = peers.iter().filter_map(|peer| Some((peer.name(), peer.pass(work)?)));
        let sides = [("kcol", kcol)].into_iter().chain(peers);
        Self { name, family, sides: sides.map(|(name, pass)| Side::new(name, queries, pass)).collect() }
    }

    /// Takes each side's best of `rounds` passes.
    pub fn time(&mut self, rounds: u32) -> Outcome {
        let mut peers = in_turns(&mut self.sides, rounds);
        Outcome { name: self.name, family: self.family, kcol: peers.remove(0), peers }
    }
}

impl Course {
    /// Every row that this course has queries for.
    pub fn rows(&self) -> Vec<Row<'_>> {
        let original = self.game.iter().map(|game| &game.original as &dyn Peer);
        let peers: Vec<_> = original.chain(self.peers.iter().map(Box::as_ref)).collect();
        let mut rows = Vec::from(self.sphere_rows(&peers));
        rows.extend(self.game.iter().flat_map(|game| self.game_rows(game)));
        rows.extend(self.cast_rows(&peers));
        rows.push(self.thread_row());
        rows.retain(|row| row.sides[0].queries > 0);
        rows
    }

    fn sphere_rows<'a>(&'a self, peers: &[&'a dyn Peer]) -> [Row<'a>; 4] {
        let (mesh, scattered, karts) = (&self.mesh, &self.queries.scattered, &self.queries.karts);
        [
            Row::new("scattered spheres", Work::Scattered(scattered), batch(mesh, scattered, 1), peers),
            Row::new("karts", Work::Karts(karts), batch(mesh, karts, KART_SPHERES), peers),
            Row::new("one sphere a call", Work::Scattered(scattered), each_sphere(mesh, scattered), peers),
            Row::new("one kart a call", Work::Karts(karts), each_kart(mesh, karts), peers),
        ]
    }

    fn game_rows<'a>(&'a self, Game { mesh, original }: &'a Game) -> [Row<'a>; 4] {
        let (peers, scattered, karts) = (&[original as &dyn Peer], &self.queries.scattered, &self.queries.karts);
        [
            Row::new("game: scattered spheres", Work::Scattered(scattered), batch(mesh, scattered, 1), peers),
            Row::new("game: karts", Work::Karts(karts), batch(mesh, karts, KART_SPHERES), peers),
            Row::new("game: one sphere a call", Work::Scattered(scattered), each_sphere(mesh, scattered), peers),
            Row::new("game: one kart a call", Work::Karts(karts), each_kart(mesh, karts), peers),
        ]
    }

    fn cast_rows<'a>(&'a self, peers: &[&'a dyn Peer]) -> [Row<'a>; 8] {
        let Self { mesh, queries, .. } = self;
        let blocked =
            in_batches(&queries.sight_lines, |casts, blocked| mesh.is_blocked_batch(casts, blocked), |&is| is);
        let rays = |name, rays, pass: CastPass| Row::new(name, Work::Rays(rays), pass(mesh, rays), peers);
        let sweeps = |name, sweeps, pass: CastPass| Row::new(name, Work::Sweeps(sweeps), pass(mesh, sweeps), peers);
        [
            rays("downward rays", &queries.downward_rays, first_hits),
            rays("long rays", &queries.long_rays, first_hits),
            Row::new("line of sight", Work::SightLines(&queries.sight_lines), blocked, peers),
            sweeps("short sweeps", &queries.short_sweeps, first_hits),
            sweeps("long sweeps", &queries.long_sweeps, first_hits),
            rays("one downward ray a call", &queries.downward_rays, each_first_hit),
            rays("one long ray a call", &queries.long_rays, each_first_hit),
            sweeps("one short sweep a call", &queries.short_sweeps, each_first_hit),
        ]
    }

    fn thread_row(&self) -> Row<'_> {
        let mesh = &self.mesh;
        let side = |name, threads| {
            let pool = LazyCell::new(move || ThreadPoolBuilder::new().num_threads(threads).build());
            let spheres = self.queries.scattered.repeat(LARGE_BATCH_COPIES);
            let (previous, mut contacts) = (centers(&spheres), Contacts::new());
            let side = Side::new(name, spheres.len(), move || {
                let pool = pool.as_ref().expect("the system can start two threads");
                pool.install(|| mesh.batch(Batch::moving(&spheres, &previous), &mut contacts));
                contacts.all().len()
            });
            Side { uses_threads: true, ..side }
        };
        Row { name: "large batch, two threads", family: THREADS, sides: vec![side("kcol", 2), side("one thread", 1)] }
    }
}

/// The calls that kcol's two kinds of mesh have in common.
pub trait AnyMesh {
    /// What a kart keeps between frames.
    type Cache: Default;

    /// Answers one sphere.
    fn ask_one(&self, query: Query, contacts: &mut Contacts);

    /// Answers a batch.
    fn ask_batch(&self, batch: Batch<'_>, contacts: &mut Contacts);

    /// Answers `batch`, whose spheres are those of `kart`.
    fn ask_kart(&self, kart: &[Sphere], batch: Batch<'_>, cache: &mut Self::Cache, contacts: &mut Contacts);
}

impl AnyMesh for Mesh {
    type Cache = PrismCache;

    fn ask_one(&self, query: Query, contacts: &mut Contacts) {
        self.contacts(query, contacts);
    }

    fn ask_batch(&self, batch: Batch<'_>, contacts: &mut Contacts) {
        self.batch(batch, contacts);
    }

    fn ask_kart(&self, _: &[Sphere], batch: Batch<'_>, cache: &mut PrismCache, contacts: &mut Contacts) {
        self.group(batch, cache, contacts);
    }
}

impl AnyMesh for GameMesh {
    type Cache = GameCache;

    fn ask_one(&self, query: Query, contacts: &mut Contacts) {
        self.contacts(query, contacts);
    }

    fn ask_batch(&self, batch: Batch<'_>, contacts: &mut Contacts) {
        self.batch(batch, contacts);
    }

    fn ask_kart(&self, kart: &[Sphere], batch: Batch<'_>, cache: &mut GameCache, contacts: &mut Contacts) {
        self.fill_cache(cache, sphere_around(kart), Mask::ALL);
        self.group(batch, cache, contacts);
    }
}

/// All the spheres in one call, with a look-up for each `group` of them.
pub fn batch<'a>(mesh: &'a impl AnyMesh, spheres: &'a [Sphere], group: usize) -> Pass<'a> {
    let (previous, mut contacts) = (centers(spheres), Contacts::new());
    Box::new(move || {
        mesh.ask_batch(Batch::moving(spheres, &previous).groups_of(group).on_this_thread(), &mut contacts);
        black_box(contacts.all()).len()
    })
}

/// A call for each sphere.
pub fn each_sphere<'a>(mesh: &'a impl AnyMesh, spheres: &'a [Sphere]) -> Pass<'a> {
    let (previous, mut contacts) = (centers(spheres), Contacts::new());
    Box::new(move || {
        let ask = |(&sphere, &previous): (_, &[f32; 3])| {
            mesh.ask_one(Query::moving(sphere, previous), &mut contacts);
            black_box(contacts.all()).len()
        };
        spheres.iter().zip(&previous).map(ask).sum()
    })
}

/// A call for each kart in each frame. Every kart has a cache of its own.
pub fn each_kart<'a, M: AnyMesh>(mesh: &'a M, spheres: &'a [Sphere]) -> Pass<'a> {
    let mut caches: [M::Cache; KARTS] = Default::default();
    kart_by_kart(spheres, move |number, kart, batch, contacts| {
        mesh.ask_kart(kart, batch, &mut caches[number], contacts)
    })
}

/// Calls `ask` for each kart in each frame, with the kart's number and spheres.
pub fn kart_by_kart<'a>(
    spheres: &'a [Sphere],
    mut ask: impl FnMut(usize, &[Sphere], Batch<'_>, &mut Contacts) + 'a,
) -> Pass<'a> {
    let (previous, mut contacts) = (centers(spheres), Contacts::new());
    Box::new(move || {
        let karts = spheres.chunks(KART_SPHERES).zip(previous.chunks(KART_SPHERES)).zip((0..KARTS).cycle());
        let counts = karts.map(|((kart, previous), number)| {
            ask(number, kart, Batch::moving(kart, previous), &mut contacts);
            black_box(contacts.all()).len()
        });
        counts.sum()
    })
}

type CastPass = for<'a> fn(&'a Mesh, &'a [Move]) -> Pass<'a>;

/// The rays or sweeps in batches.
pub fn first_hits<'a>(mesh: &'a Mesh, moves: &'a [Move]) -> Pass<'a> {
    in_batches(moves, |casts, hits| mesh.cast_batch(casts, hits), Option::is_some)
}

/// The casts go in parts that are too small for kcol to spread over threads.
fn in_batches<'a, T: 'a>(moves: &[Move], ask: impl Fn(&[Cast], &mut Vec<T>) + 'a, is_hit: fn(&T) -> bool) -> Pass<'a> {
    const PART: usize = 960;
    let (casts, mut answers): (Vec<_>, _) = (moves.iter().map(|each| each.cast()).collect(), Vec::new());
    Box::new(move || {
        let hits = casts.chunks(PART).map(|part| {
            ask(part, &mut answers);
            black_box(&answers).iter().filter(|answer| is_hit(answer)).count()
        });
        hits.sum()
    })
}

/// A call for each ray or sweep.
pub fn each_first_hit<'a>(mesh: &'a Mesh, moves: &'a [Move]) -> Pass<'a> {
    each_cast(moves, |each| mesh.cast(each.cast()))
}

/// The previous centres of spheres that have not moved.
pub fn centers(spheres: &[Sphere]) -> Vec<[f32; 3]> {
    spheres.iter().map(|sphere| sphere.center).collect()
}
