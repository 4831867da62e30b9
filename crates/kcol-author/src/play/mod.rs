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
use kcol_game::GameMesh;
use kcol_query::Mesh;
pub use kcol_source::{Checkpoint, Kmp, KmpPose, Waypoint};
use kcol_source::{Dialect, Source};
pub use marks::Mark;
pub use places::Place;
use reach::Reach;
use rustc_hash::FxHashSet;
use serde::{Serialize, Serializer};

use crate::file_check::check_file;
use crate::metres::in_metres;
use crate::{Finding, FindingKind};

/// How to check a course.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct CheckOptions {
    /// The course's KMP. By default it is the one in the same archive or beside the file, if there is one.
    pub kmp: Option<Kmp>,
    /// The places that are as the author meant them. By default they are those in the file at [`Mark::path_for`], if
    /// there is one.
    pub intended: Option<Vec<Mark>>,
}

/// What [`check`] found.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct CheckReport {
    /// Every finding, grouped by place. Errors are first, then what a kart can reach, with the most harmful kinds first.
    /// Intended places are last.
    pub places: Vec<Place>,
    /// The KMP that was used.
    #[serde(rename = "used_kmp", serialize_with = "is_some")]
    pub kmp: Option<Kmp>,
    /// What could not be checked and why, a sentence each.
    pub warnings: Vec<String>,
}

fn is_some<S: Serializer>(kmp: &Option<Kmp>, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_bool(kmp.is_some())
}

impl CheckReport {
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

/// Finds the holes in a course, the faults in its triangles, and what else spoils a race, as `kcol check` does.
///
/// Only Mario Kart Wii's courses are checked for play. Any other gets the findings of the file itself, which all count
/// as reachable, except in Mario Kart 8. A model must be in the game's units: see [`Source::scaled`].
///
/// ```
/// use kcol::Source;
/// use kcol::author::{self, FindingKind, CheckOptions};
///
/// let sunken = [[[0.0, -90.0, 0.0], [0.0, -90.0, 700.0], [700.0, -90.0, 0.0]]];
/// let report = author::check(&Source::from_triangles(&sunken, &[])?.with_wii_types(), &CheckOptions::default())?;
/// assert!(report.places[0].kind == FindingKind::BelowZero && report.places[0].is_reachable);
/// # Ok::<(), kcol::Error>(())
/// ```
///
/// # Errors
///
/// If the octree has so many leaves that visiting them would take more than a few seconds. A KMP or a file of marks that
/// goes with the source but cannot be read is a warning.
pub fn check(source: &Source, options: &CheckOptions) -> Result<CheckReport> {
    let (findings, mesh) = threads::join(|| check_file(source), || crate::track_mesh(source));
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
    Ok(CheckReport { places, kmp, warnings })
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
