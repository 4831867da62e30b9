//! Timing one call at a time.

use kcol::{GameMesh, Mesh};
use kcol_scenes::workload::calls::{self, Pass, WALK_MOVES};
use kcol_scenes::workload::{KART_SPHERES, Moves};
use serde::Serialize;

use super::best_time;
use super::input::Input;
use crate::output;

#[derive(Serialize)]
pub struct CallTiming {
    call: &'static str,
    /// Whether the spheres' steps are `zero` or `real`. A cast has none.
    step: Option<&'static str>,
    /// The spheres, rays or moves.
    queries: usize,
    /// The contacts, the hits, or the moves that end on a floor.
    found: usize,
    ns_per_query: f64,
}

impl CallTiming {
    fn measure(call: &'static str, step: Option<&'static str>, queries: usize, pass: Pass<'_>) -> Self {
        let (ns_per_query, found) = best_time(queries, pass);
        Self { call, step, queries, found, ns_per_query }
    }
}

/// Spheres with each kind of step that there is for them.
struct Steps<'a>(Vec<(&'static str, &'a Moves)>);

impl<'a> Steps<'a> {
    /// A file holds karts only if it has a `group`.
    fn of_karts(input: &'a Input, group: Option<usize>) -> Self {
        Self(match input {
            Input::File(moves) => group.map(|_| ("zero", moves)).into_iter().collect(),
            Input::Generated(queries) => vec![("real", &queries.moving_karts), ("zero", &queries.karts)],
        })
    }

    fn of_spheres(input: &'a Input) -> Self {
        Self(match input {
            Input::File(moves) => vec![("zero", moves)],
            Input::Generated(queries) => vec![("real", &queries.moving_scattered), ("zero", &queries.scattered)],
        })
    }

    fn time(&self, call: &'static str, pass: impl Fn(&'a Moves) -> Pass<'a>) -> Vec<CallTiming> {
        self.0.iter().map(|&(step, moves)| CallTiming::measure(call, Some(step), moves.count(), pass(moves))).collect()
    }
}

pub fn time_default_rules(mesh: &Mesh, input: &Input, group: Option<usize>) -> Vec<CallTiming> {
    let size = group.unwrap_or(KART_SPHERES);
    let mut timings = Steps::of_karts(input, group).time("kart", |moves| calls::each_kart(mesh, moves, size));
    timings.extend(Steps::of_spheres(input).time("sphere", |moves| calls::each_sphere(mesh, moves)));
    if let Input::Generated(queries) = input {
        let casts = [
            ("downward ray", queries.downward_rays.len(), calls::each_first_hit(mesh, &queries.downward_rays)),
            ("long ray", queries.long_rays.len(), calls::each_first_hit(mesh, &queries.long_rays)),
            ("slide", queries.walks.len() * WALK_MOVES, calls::each_slide(mesh, &queries.walks)),
        ];
        // A mesh with no room for a ball has no walks.
        let casts = casts.into_iter().filter(|&(_, count, _)| count > 0);
        timings.extend(casts.map(|(call, count, pass)| CallTiming::measure(call, None, count, pass)));
    }
    timings
}

pub fn time_game_rules(mesh: &GameMesh, input: &Input, group: Option<usize>, fill_radius: f32) -> Vec<CallTiming> {
    let size = group.unwrap_or(KART_SPHERES);
    let karts = Steps::of_karts(input, group);
    let mut timings = karts.time("kart", |moves| calls::each_uncached_kart(mesh, moves, size));
    timings.extend(Steps::of_spheres(input).time("sphere", |moves| calls::each_sphere(mesh, moves)));
    timings.extend(karts.time("fill, then checks", |moves| calls::sequence_of_checks(mesh, moves, size, fill_radius)));
    timings.extend(karts.time("fill, then groups", |moves| calls::sequence_of_groups(mesh, moves, size, fill_radius)));
    timings
}

pub fn print_table(timings: &[CallTiming]) -> std::io::Result<()> {
    output::line(format_args!("one call at a time  step   queries      found  ns a sphere, ray or move"))?;
    for CallTiming { call, step, queries, found, ns_per_query: ns } in timings {
        let step = step.unwrap_or_default();
        output::line(format_args!("{call:<20}{step:<4}{queries:>10}{found:>11}{ns:>13.1}"))?;
    }
    Ok(())
}
