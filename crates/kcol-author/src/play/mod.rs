//! Checks a course for what a kart meets in a race.

pub(crate) mod bean_corners;
mod checkpoints;
pub(crate) mod course;
mod detour;
pub(crate) mod faces;
mod fences;
mod floors;
mod follow;
mod graph;
mod kart;
mod key_checkpoints;
mod kmp;
mod lap;
mod marks;
mod open_rims;
mod places;
mod reach;
mod relevance;
mod spawns;
mod stand_in;

use kcol_core::{Result, threads};
use kcol_query::{GameMesh, Mesh};
pub use kcol_source::{Checkpoint, Kmp, Pose, Waypoint};
use kcol_source::{Dialect, Source, Up};
pub use marks::Mark;
pub use places::Place;
use reach::Reach;
use rustc_hash::FxHashSet;

use crate::warnings::in_metres;
use crate::{Finding, FindingKind, check};

/// How to check a course for play.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct PlayOptions {
    /// The course's KMP. By default it is the one in the same archive or beside the file, if there is one.
    pub kmp: Option<Kmp>,
    /// What a model's coordinates are multiplied by, as in its build. The default is 1, which a KCL must have.
    pub scale: f32,
    /// The axis that points up in a model, as in its build. The default is y, which a KCL must have.
    pub up: Up,
    /// The places that are as the author meant them. By default they are those in the file at [`Mark::path_for`], if
    /// there is one.
    pub intended: Option<Vec<Mark>>,
}

impl Default for PlayOptions {
    fn default() -> Self {
        Self { kmp: None, scale: 1.0, up: Up::Y, intended: None }
    }
}

/// What [`check_play`] found.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct PlayReport {
    /// Every finding, grouped by place. Errors are first, then what a kart can reach, with the most harmful kinds first.
    /// Intended places are last.
    pub places: Vec<Place>,
    /// The KMP that was used.
    pub kmp: Option<Kmp>,
    /// What could not be checked and why, a sentence each.
    pub warnings: Vec<String>,
}

impl PlayReport {
    /// The findings of all the places.
    pub fn findings(&self) -> impl Iterator<Item = &Finding> {
        self.places.iter().flat_map(|place| &place.findings)
    }
}

/// A finding, and whether a kart can meet it.
struct Occurrence {
    finding: Finding,
    is_reachable: bool,
}

impl Occurrence {
    fn met(finding: Finding) -> Self {
        Self { finding, is_reachable: true }
    }
}

/// All that [`check`] finds, and what else spoils a race in Mario Kart Wii, with where a kart can get to.
///
/// The course of another game, or a model with no attributes, gets only the findings of [`check`], and all of them
/// count as reachable, except that in Mario Kart 8 they are sorted by where a kart can get to.
///
/// ```
/// use kcol::Source;
/// use kcol::author::{self, FindingKind, PlayOptions};
///
/// let sunken = [[[0.0, -90.0, 0.0], [0.0, -90.0, 700.0], [700.0, -90.0, 0.0]]];
/// let report = author::check_play(&Source::from_triangles(&sunken, &[])?.with_wii_types(), &PlayOptions::default())?;
/// assert!(report.places[0].kind == FindingKind::BelowZero && report.places[0].is_reachable);
/// # Ok::<(), kcol::Error>(())
/// ```
///
/// # Errors
///
/// If [`check`] fails, or the scale or the up axis is not valid. A KMP or a file of marks that goes with the source but
/// cannot be read is a warning.
pub fn check_play(source: &Source, options: &PlayOptions) -> Result<PlayReport> {
    let scaled = if options.scale == 1.0 { source.clone() } else { source.scaled(options.scale)? };
    let source = &scaled.turned_upright(options.up)?;
    let (findings, mesh) = threads::join(|| check(source), || Mesh::new(source));
    let findings = findings?;
    let mut warnings = Vec::new();
    let mut kmp = None;
    let occurrences = if is_for_wii(source) {
        warnings.extend((source.prism_count() > 0).then(|| in_metres(source, "check")).flatten());
        kmp = options.kmp.clone().or_else(|| or_warn(source.kmp(), "the KMP was not used", &mut warnings)?);
        check_wii(source, &mesh, kmp.as_ref(), findings, &mut warnings)
    } else {
        if options.kmp.is_some() || source.dialect().is_none() {
            warnings.push("it was not checked for play, since it does not have Mario Kart Wii's attributes".to_owned());
        }
        check_other_game(source, &mesh, findings)
    };

    let mut places = places::group(occurrences, source, &mesh);
    let own_marks = || {
        let path = Mark::path_for(source).filter(|path| path.is_file())?;
        or_warn(Mark::open(path), "no place was taken as intended", &mut warnings)
    };
    let marks = options.intended.clone().or_else(own_marks).unwrap_or_default();
    warnings.extend(marks::apply(&marks, &mut places, &mesh));
    Ok(PlayReport { places, kmp, warnings })
}

fn check_wii(
    source: &Source,
    mesh: &Mesh,
    kmp: Option<&Kmp>,
    findings: Vec<Finding>,
    warnings: &mut Vec<String>,
) -> Vec<Occurrence> {
    let undamaged = stand_in::without_damaged_prisms(source, mesh);
    let mesh = undamaged.as_ref().unwrap_or(mesh);
    let (reach, (game, lap)) = threads::join(
        || Reach::new(mesh, kmp),
        || (GameMesh::new(source), kmp.map(|kmp| lap::check(mesh, kmp)).unwrap_or_default()),
    );
    let game = or_warn(game, "bean corners were not looked for", warnings);

    let mut occurrences = fences::check(&reach);
    // A fence that is too low has a low edge too, but lowering it would be the wrong cure.
    let fences: FxHashSet<u32> = occurrences.iter().map(|occurrence| occurrence.finding.prism).collect();
    let is_fence = |finding: &Finding| finding.kind == FindingKind::ExposedWallEdge && fences.contains(&finding.prism);
    let with_reachability = |finding| relevance::with_reachability(finding, &reach, game.as_ref(), 1.0);
    occurrences.extend(findings.into_iter().filter(|finding| !is_fence(finding)).map(with_reachability));
    occurrences.extend(game.iter().flat_map(|game| bean_corners::check(&reach, game)));
    occurrences.extend(faces::check(&reach));
    occurrences.extend(floors::check(&reach));
    occurrences.extend(open_rims::check(&reach));
    if let Some(kmp) = kmp {
        occurrences.extend(spawns::check(mesh, kmp));
        let met = [lap, kmp::check(&reach, kmp), checkpoints::check(&reach, kmp), key_checkpoints::check(mesh, kmp)];
        occurrences.extend(met.into_iter().flatten().map(Occurrence::met));
    }
    occurrences
}

fn check_other_game(source: &Source, mesh: &Mesh, findings: Vec<Finding>) -> Vec<Occurrence> {
    if source.has_wii_types() || !source.game().is_some_and(Dialect::is_mario_kart_8) {
        return findings.into_iter().map(Occurrence::met).collect();
    }
    let mesh = stand_in::for_mario_kart_8(source, mesh);
    let (reach, game) = threads::join(|| Reach::new(&mesh, None), || GameMesh::new(source).ok());
    let with_reachability =
        |finding| relevance::with_reachability(finding, &reach, game.as_ref(), stand_in::MARIO_KART_8_SCALE);
    findings.into_iter().map(with_reachability).collect()
}

/// The value, or else a warning that says what follows from its lack, and why.
fn or_warn<T>(result: Result<T>, consequence: &str, warnings: &mut Vec<String>) -> Option<T> {
    result.map_err(|error| warnings.push(format!("{consequence}: {error}"))).ok()
}

/// Whether the types and the units are those of Mario Kart Wii.
pub(crate) fn is_for_wii(source: &Source) -> bool {
    source.has_wii_types() && source.dialect().is_none_or(|dialect| dialect == Dialect::Wii)
}

/// Of several ways to show one fault, the first that a kart can reach, or else the first.
fn reachable_or_first(mut candidates: impl Iterator<Item = Occurrence>) -> Option<Occurrence> {
    let first = candidates.next()?;
    if first.is_reachable { Some(first) } else { candidates.find(|other| other.is_reachable).or(Some(first)) }
}
