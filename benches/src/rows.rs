//! The rows of the comparison.

use std::cell::LazyCell;

use kcol::{Batch, Contacts, Mesh};
use kcol_scenes::workload::KART_SPHERES;
use rayon::ThreadPoolBuilder;

use crate::passes::{batch, centers, each_first_hit, each_kart, each_sphere, first_hits, in_batches};
use crate::peers::{Peer, Work};
use crate::{Course, Game, Pass, RowResult, Segment, Side, time_interleaved};

/// The family of rows that are timed for each sphere, and count contacts.
pub const SPHERES: &str = "spheres";
/// The family of rows that are timed for each ray or sweep, and count hits.
pub const CASTS: &str = "casts";
/// The family in which kcol is its own peer.
pub const THREADS: &str = "threads";

/// The large batch is the scattered spheres, this many times over.
const LARGE_BATCH_COPIES: usize = 4;

type CastPass = for<'a> fn(&'a Mesh, &'a [Segment]) -> Pass<'a>;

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
            Work::Rays(segments) | Work::SightLines(segments) | Work::Sweeps(segments) => (CASTS, segments.len()),
        };
        let peers = peers.iter().filter_map(|peer| Some((peer.name(), peer.pass(work)?)));
        let sides = [("kcol", kcol)].into_iter().chain(peers);
        Self { name, family, sides: sides.map(|(name, pass)| Side::new(name, queries, pass)).collect() }
    }

    /// Takes each side's best of `rounds` passes.
    pub fn time(&mut self, rounds: u32) -> RowResult {
        let mut peers = time_interleaved(&mut self.sides, rounds);
        RowResult { name: self.name, family: self.family, kcol: peers.remove(0), peers }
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
        let mesh = &self.mesh;
        let scattered = &self.queries.scattered;
        let karts = &self.queries.karts;
        [
            Row::new("scattered spheres", Work::Scattered(scattered), batch(mesh, scattered, 1), peers),
            Row::new("karts", Work::Karts(karts), batch(mesh, karts, KART_SPHERES), peers),
            Row::new("one sphere a call", Work::Scattered(scattered), each_sphere(mesh, scattered), peers),
            Row::new("one kart a call", Work::Karts(karts), each_kart(mesh, karts), peers),
        ]
    }

    fn game_rows<'a>(&'a self, Game { mesh, original }: &'a Game) -> [Row<'a>; 4] {
        let peers = &[original as &dyn Peer];
        let scattered = &self.queries.scattered;
        let karts = &self.queries.karts;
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
            let previous = centers(&spheres);
            let mut contacts = Contacts::new();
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
