//! The rows of the comparison.

use std::cell::LazyCell;

use kcol::Contacts;
use kcol_scenes::workload::calls::{
    are_blocked, batch, each_capsule_sweep, each_first_hit, each_is_blocked, each_kart, each_nearest, each_overlap,
    each_slide, each_sphere, each_uncached_kart, first_hits,
};
use kcol_scenes::workload::{KART_SPHERES, Moves, upright};
use rayon::ThreadPoolBuilder;

use crate::peers::{Peer, Rays, Work};
use crate::{Course, Game, Pass, Queries, RowResult, Side, time_interleaved};

/// The large batch is the scattered spheres, this many times over.
const LARGE_BATCH_COPIES: usize = 4;

/// The rows that share a table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    /// Spheres, a sphere or a kart to each call.
    SphereCalls,
    /// One ray or sweep to each call.
    CastCalls,
    /// A capsule or a nearest point to each call.
    ShapeCalls,
    /// One move to each call.
    Walks,
    /// Spheres in batches.
    SphereBatches,
    /// Rays and sweeps in batches.
    CastBatches,
    /// kcol is its own peer.
    Threads,
}

impl Family {
    /// The table's heading.
    pub fn heading(self) -> &'static str {
        match self {
            Self::SphereCalls => "spheres",
            Self::CastCalls => "casts",
            Self::ShapeCalls => "capsules and points",
            Self::Walks => "walks",
            Self::SphereBatches => "batches of spheres",
            Self::CastBatches => "batches of casts",
            Self::Threads => "threads",
        }
    }

    /// What the rows count.
    pub fn counted(self) -> &'static str {
        match self {
            Self::SphereCalls | Self::SphereBatches | Self::Threads => "contacts",
            Self::CastCalls | Self::CastBatches => "hits",
            Self::ShapeCalls => "hits or touches",
            Self::Walks => "moves on a floor",
        }
    }
}

/// One piece of work, and the sides that do it.
pub struct Row<'a> {
    /// What the work is.
    pub name: String,
    /// The table that it goes in.
    pub family: Family,
    /// kcol, and then its peers.
    pub sides: Vec<Side<'a>>,
}

impl<'a> Row<'a> {
    fn new(family: Family, name: &str, work: Work<'a>, kcol: Pass<'a>, peers: &[&'a dyn Peer]) -> Self {
        let side = |name: &str, method, pass: Pass<'a>| Side { method, ..Side::new(name, work.queries(), pass) };
        let mut sides = vec![side("kcol", None, kcol)];
        for &peer in peers {
            sides.extend(peer.pass(work).map(|pass| side(peer.name(), None, pass)));
            sides.extend(
                peer.other_passes(work).into_iter().map(|(method, pass)| side(peer.name(), Some(method), pass)),
            );
        }
        Self { name: name.to_owned(), family, sides }
    }

    /// Takes each side's best of `rounds` passes.
    pub fn time(&mut self, rounds: u32) -> RowResult {
        let mut peers = time_interleaved(&mut self.sides, rounds);
        RowResult { name: self.name.clone(), family: self.family, kcol: peers.remove(0), peers }
    }
}

impl Course {
    /// Every row that this course has queries for. Those of one call at a time come first.
    pub fn rows(&self) -> Vec<Row<'_>> {
        let original: Vec<_> = self.game.iter().map(|game| &game.original as &dyn Peer).collect();
        let peers: Vec<_> = original.iter().copied().chain(self.peers.iter().map(Box::as_ref)).collect();
        let mut rows = self.sphere_calls(&peers, &original);
        rows.extend(self.game.iter().flat_map(|game| self.game_calls(game)));
        rows.extend(self.cast_calls(&peers));
        rows.extend(self.shape_calls(&peers));
        rows.extend(self.sphere_batches(&peers, &original));
        rows.extend(self.cast_batches(&peers));
        rows.push(self.thread_row());
        rows.retain(|row| row.sides[0].queries > 0);
        rows
    }

    /// Of the peers, only KCol has a rule for a sphere that has moved.
    fn sphere_calls<'a>(&'a self, peers: &[&'a dyn Peer], original: &[&'a dyn Peer]) -> Vec<Row<'a>> {
        let Self { mesh, queries, .. } = self;
        let kart = |name, moves, peers| {
            Row::new(Family::SphereCalls, name, Work::Karts(moves), each_kart(mesh, moves, KART_SPHERES), peers)
        };
        let sphere = |name, moves, peers| {
            Row::new(Family::SphereCalls, name, Work::Scattered(moves), each_sphere(mesh, moves), peers)
        };
        vec![
            kart("one kart", &queries.karts, peers),
            kart("one kart, real steps", &queries.moving_karts, original),
            sphere("one sphere", &queries.scattered, peers),
            sphere("one sphere, real steps", &queries.moving_scattered, original),
        ]
    }

    fn game_calls<'a>(&'a self, game: &'a Game) -> Vec<Row<'a>> {
        let Game { mesh, original } = game;
        let karts = [&self.queries.karts, &self.queries.moving_karts];
        let scattered = [&self.queries.scattered, &self.queries.moving_scattered];
        let mut rows = Vec::new();
        let mut add = |name: &str, steps: [&'a Moves; 2], sides: &dyn Fn(&'a Moves) -> (Work<'a>, Pass<'a>)| {
            for (moves, suffix) in steps.into_iter().zip(["", ", real steps"]) {
                let (work, kcol) = sides(moves);
                rows.push(Row::new(Family::SphereCalls, &format!("game: {name}{suffix}"), work, kcol, &[original]));
            }
        };
        add("one kart", karts, &|moves| (Work::Karts(moves), each_uncached_kart(mesh, moves, KART_SPHERES)));
        add("one sphere", scattered, &|moves| (Work::Scattered(moves), each_sphere(mesh, moves)));
        rows
    }

    fn cast_calls<'a>(&'a self, peers: &[&'a dyn Peer]) -> [Row<'a>; 6] {
        let Self { mesh, queries, .. } = self;
        let row = |name, work, kcol| Row::new(Family::CastCalls, name, work, kcol, peers);
        let ray = |name, rays| row(name, Work::Rays(Rays::new(rays)), each_first_hit(mesh, rays));
        let sight_lines = Rays { any_hit: true, ..Rays::new(&queries.sight_lines) };
        [
            ray("one downward ray", &queries.downward_rays),
            ray("one long ray", &queries.long_rays),
            row("one line of sight", Work::Rays(sight_lines), each_is_blocked(mesh, &queries.sight_lines)),
            row("one short sweep", Work::Sweeps(&queries.short_sweeps), each_first_hit(mesh, &queries.short_sweeps)),
            row("one long sweep", Work::Sweeps(&queries.long_sweeps), each_first_hit(mesh, &queries.long_sweeps)),
            Row::new(Family::Walks, "one slide", Work::Walks(&queries.walks), each_slide(mesh, &queries.walks), peers),
        ]
    }

    fn shape_calls<'a>(&'a self, peers: &[&'a dyn Peer]) -> [Row<'a>; 4] {
        let Self { mesh, queries: Queries { capsule_sweeps: [short, long], probes, .. }, .. } = self;
        let row = |name, work, kcol| Row::new(Family::ShapeCalls, name, work, kcol, peers);
        let capsules = probes.iter().copied().map(upright);
        [
            row("one capsule's short sweep", Work::CapsuleSweeps(short), each_capsule_sweep(mesh, short)),
            row("one capsule's long sweep", Work::CapsuleSweeps(long), each_capsule_sweep(mesh, long)),
            row("one capsule's overlaps", Work::CapsuleOverlaps(probes), each_overlap(mesh, capsules)),
            row("one nearest point", Work::Nearest(probes), each_nearest(mesh, probes)),
        ]
    }

    fn sphere_batches<'a>(&'a self, peers: &[&'a dyn Peer], original: &[&'a dyn Peer]) -> Vec<Row<'a>> {
        let karts = &self.queries.karts;
        let scattered = &self.queries.scattered;
        let row = |name, work, kcol, peers| Row::new(Family::SphereBatches, name, work, kcol, peers);
        let mut rows = vec![
            row("karts", Work::Karts(karts), batch(&self.mesh, karts, KART_SPHERES), peers),
            row("scattered spheres", Work::Scattered(scattered), batch(&self.mesh, scattered, 1), peers),
        ];
        if let Some(Game { mesh, .. }) = &self.game {
            rows.push(row("game: karts", Work::Karts(karts), batch(mesh, karts, KART_SPHERES), original));
            rows.push(row("game: scattered spheres", Work::Scattered(scattered), batch(mesh, scattered, 1), original));
        }
        rows
    }

    fn cast_batches<'a>(&'a self, peers: &[&'a dyn Peer]) -> [Row<'a>; 7] {
        let Self { mesh, queries, .. } = self;
        let row = |name, work, kcol| Row::new(Family::CastBatches, name, work, kcol, peers);
        let rays =
            |name, rays| row(name, Work::Rays(Rays { batched: true, ..Rays::new(rays) }), first_hits(mesh, rays));
        let sweeps = |name, sweeps| row(name, Work::Sweeps(sweeps), first_hits(mesh, sweeps));
        let sight_lines = |name, two_sided| {
            let lines = Rays { segments: &queries.sight_lines, any_hit: true, two_sided, batched: true };
            row(name, Work::Rays(lines), are_blocked(mesh, lines.segments, two_sided))
        };
        [
            rays("downward rays", &queries.downward_rays),
            rays("long rays", &queries.long_rays),
            rays("fans of 64 rays", &queries.fans),
            sight_lines("lines of sight", false),
            sight_lines("two-sided lines of sight", true),
            sweeps("short sweeps", &queries.short_sweeps),
            sweeps("long sweeps", &queries.long_sweeps),
        ]
    }

    fn thread_row(&self) -> Row<'_> {
        let mesh = &self.mesh;
        let side = |name, threads| {
            let pool = LazyCell::new(move || ThreadPoolBuilder::new().num_threads(threads).build());
            let moves = Moves::at_rest(self.queries.scattered.spheres.repeat(LARGE_BATCH_COPIES));
            let mut contacts = Contacts::new();
            let side = Side::new(name, moves.count(), move || {
                let pool = pool.as_ref().expect("the system can start two threads");
                pool.install(|| mesh.batch(moves.batch(), &mut contacts));
                contacts.all().len()
            });
            Side { uses_threads: true, ..side }
        };
        let sides = vec![side("kcol", 2), side("one thread", 1)];
        Row { name: "a large batch on two threads".to_owned(), family: Family::Threads, sides }
    }
}
