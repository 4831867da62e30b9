//! Timing several sides fairly on a noisy machine.

use std::hint::black_box;
use std::time::{Duration, Instant};

use cpu_time::ThreadTime;

use crate::{Family, Pass};

/// One way to do some work.
pub struct Side<'a> {
    /// Who does it.
    pub name: String,
    /// Which of that engine's ways this is, if it has several.
    pub method: Option<&'static str>,
    /// The spheres, casts or moves in a pass.
    pub queries: usize,
    /// The work.
    pub pass: Pass<'a>,
    /// Whether other threads do the work, so that only the wall clock can time it.
    pub uses_threads: bool,
}

impl<'a> Side<'a> {
    /// A side that answers `queries` spheres or casts in each `pass`.
    pub fn new(name: impl Into<String>, queries: usize, pass: impl FnMut() -> usize + 'a) -> Self {
        Self { name: name.into(), method: None, queries, pass: Box::new(pass), uses_threads: false }
    }

    /// Times one pass. The thread's own clock stops while another program has the core. Without it, a busy machine
    /// would favour the side whose pass is short enough to escape interruption.
    fn time(&mut self) -> (Duration, usize) {
        let start = ThreadTime::now();
        let (wall_time, found) = timed(&mut self.pass);
        (if self.uses_threads { wall_time } else { start.elapsed() }, found)
    }
}

/// A side's best pass.
#[derive(Clone, Debug)]
pub struct Timing {
    /// The side's name.
    pub side: String,
    /// The side's method.
    pub method: Option<&'static str>,
    /// Nanoseconds for each query.
    pub ns: f64,
    /// The spheres, casts or moves.
    pub queries: usize,
    /// The contacts or hits.
    pub found: usize,
}

impl Timing {
    /// Contacts or hits for each query.
    pub fn found_per_query(&self) -> f64 {
        self.found as f64 / self.queries as f64
    }
}

/// A row's timings.
#[derive(Clone, Debug)]
pub struct RowResult {
    /// The row's name.
    pub name: String,
    /// The table that it goes in.
    pub family: Family,
    /// kcol's own.
    pub kcol: Timing,
    /// Those that it is compared with.
    pub peers: Vec<Timing>,
}

impl RowResult {
    /// How far a peer's count may be from kcol's, as a fraction of it.
    ///
    /// Rounding decides a contact that barely touches, KCol has phantoms and holes, Jolt rounds its vertices to a
    /// grid, kcol's rays close the gaps between rebuilt triangles, and each engine has its own idea of a sweep that
    /// meets a rim from behind.
    pub const RELATIVE_TOLERANCE: f64 = 0.005;

    /// The same where the rules differ. Each controller takes its own path, Box3D's spheres are stopped by the backs of
    /// faces, and KCol's contacts are the game's.
    pub const LOOSE_TOLERANCE: f64 = 0.1;

    /// Added to the relative tolerance, so that a small count can differ too.
    pub const ABSOLUTE_TOLERANCE: usize = 2;

    /// How many times faster kcol is than `peer`.
    pub fn speed_up(&self, peer: &Timing) -> f64 {
        peer.ns / self.kcol.ns
    }

    /// kcol's timing, and then the peers'.
    pub fn timings(&self) -> impl Iterator<Item = &Timing> {
        [&self.kcol].into_iter().chain(&self.peers)
    }

    /// The fastest method of the peer with this name.
    pub fn peer(&self, side: &str) -> Option<&Timing> {
        self.peers.iter().filter(|peer| peer.side == side).min_by(|a, b| a.ns.total_cmp(&b.ns))
    }

    /// A sentence for each peer whose count is beyond the tolerance.
    pub fn disagreements(&self) -> impl Iterator<Item = String> + '_ {
        let ours = self.kcol.found;
        self.peers.iter().filter_map(move |peer| {
            let tolerance = match (self.family, peer.side.as_str()) {
                (Family::Walks, _) | (_, "Box3D") => Self::LOOSE_TOLERANCE,
                (_, "KCol") if !self.name.starts_with("game") => Self::LOOSE_TOLERANCE,
                _ => Self::RELATIVE_TOLERANCE,
            };
            let allowed = (ours as f64 * tolerance) as usize + Self::ABSOLUTE_TOLERANCE;
            (peer.found.abs_diff(ours) > allowed).then(|| {
                format!("{}: {} finds {} and kcol {ours}, over {allowed} apart", self.name, peer.side, peer.found)
            })
        })
    }
}

/// It is an error if any count, on any of these named courses, is beyond the tolerance.
pub fn ensure_agreement(courses: &[(&str, Vec<RowResult>)]) -> anyhow::Result<()> {
    let lines = courses.iter().flat_map(|(course, row_results)| {
        row_results.iter().flat_map(RowResult::disagreements).map(move |sentence| format!("\n  {course}, {sentence}"))
    });
    let lines: String = lines.collect();
    anyhow::ensure!(lines.is_empty(), "the counts disagree, so these timings are not of the same work:{lines}");
    Ok(())
}

/// Each side's best of `rounds` passes. The passes are interleaved, so that noise affects all sides alike.
pub fn time_interleaved(sides: &mut [Side<'_>], rounds: u32) -> Vec<Timing> {
    let untimed = |side: &Side<'_>| Timing {
        side: side.name.clone(),
        method: side.method,
        ns: f64::MAX,
        queries: side.queries,
        found: 0,
    };
    let mut timings: Vec<_> = sides.iter().map(untimed).collect();
    for _ in 0..rounds {
        for (side, timing) in sides.iter_mut().zip(&mut timings) {
            let (time, found) = side.time();
            timing.ns = timing.ns.min(time.as_secs_f64() * 1e9 / side.queries as f64);
            timing.found = found;
        }
    }
    timings
}

/// How long `work` takes by the wall clock, and its result.
pub fn timed<T>(work: impl FnOnce() -> T) -> (Duration, T) {
    let start = Instant::now();
    let result = black_box(work());
    (start.elapsed(), result)
}
