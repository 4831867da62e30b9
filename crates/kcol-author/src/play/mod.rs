//! Checks a course for what a kart meets in a race.

pub(crate) mod bean_corners;
pub(crate) mod course;
pub(crate) mod faces;
mod kmp;
mod open_rims;
mod places;
mod reach;
mod relevance;
mod spawns;

use kcol_query::{GameMesh, Mesh};
pub use kcol_source::{Checkpoint, Kmp, Pose, Waypoint};
use kcol_source::{Content, Dialect, Error, Result, Source};
pub use places::Place;
use reach::Reach;

use crate::warnings::in_metres;
use crate::{Finding, check};

/// How to check a course for play.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct PlayOptions {
    /// The course's KMP. By default it is the one in the same archive or beside the file, if there is one.
    pub kmp: Option<Kmp>,
    /// What a model's coordinates are multiplied by, as in its build. The default is 1, which a KCL must have.
    pub scale: f32,
}

impl Default for PlayOptions {
    fn default() -> Self {
        Self { kmp: None, scale: 1.0 }
    }
}

/// What [`check_play`] found.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct PlayReport {
    /// Every finding, grouped by place. Errors are first, then what a kart can reach, with the most harmful kinds first.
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

/// All that [`check`] finds, and what else spoils a race in Mario Kart Wii, with where a kart can get to.
///
/// The course of another game, or a model with no attributes, gets only the findings of [`check`], and all of them
/// count as reachable.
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
/// If [`check`] fails, or the scale is not valid. A KMP that goes with the source but cannot be read is a warning.
pub fn check_play(source: &Source, options: &PlayOptions) -> Result<PlayReport> {
    let source = &scaled(source, options.scale)?;
    let (findings, mesh) = kcol_threads::join(|| check(source), || Mesh::new(source));
    let findings = findings?;
    let mut warnings = Vec::new();
    if !is_for_wii(source) {
        if options.kmp.is_some() || source.dialect().is_none() {
            warnings.push("it was not checked for play, since it does not have Mario Kart Wii's attributes".to_owned());
        }
        let occurrences = findings.into_iter().map(|finding| Occurrence { finding, is_reachable: true });
        return Ok(PlayReport { places: places::group(occurrences.collect(), source, &mesh), kmp: None, warnings });
    }

    if options.scale == 1.0 && source.prism_count() > 0 {
        warnings.extend(in_metres(source, "check"));
    }
    let own_kmp = || source.kmp().map_err(|error| warnings.push(format!("the KMP was not used: {error}"))).ok()?;
    let kmp = options.kmp.clone().or_else(own_kmp);
    let (reach, game) = kcol_threads::join(|| Reach::new(&mesh, kmp.as_ref()), || GameMesh::new(source));
    let game = game.map_err(|error| warnings.push(format!("bean corners were not looked for: {error}"))).ok();

    let with_reachability = |finding| relevance::with_reachability(finding, &reach, game.as_ref());
    let mut occurrences: Vec<Occurrence> = findings.into_iter().map(with_reachability).collect();
    occurrences.extend(game.iter().flat_map(|game| bean_corners::check(&reach, game)));
    occurrences.extend(faces::check(&reach));
    occurrences.extend(open_rims::check(&reach));
    occurrences.extend(kmp.iter().flat_map(|kmp| kmp::check(&reach, kmp)));
    Ok(PlayReport { places: places::group(occurrences, source, &mesh), kmp, warnings })
}

/// Whether the types and the units are those of Mario Kart Wii.
pub(crate) fn is_for_wii(source: &Source) -> bool {
    source.has_wii_types() && source.dialect().is_none_or(|dialect| dialect == Dialect::Wii)
}

fn scaled(source: &Source, scale: f32) -> Result<Source> {
    let refuse = |cure: &str| Err(Error::bad_input(format!("the scale is {scale}; {cure}")));
    match source.content() {
        _ if scale == 1.0 => Ok(source.clone()),
        _ if !(scale > 0.0 && scale.is_finite()) => refuse("give a finite number above 0"),
        Content::Kcl(_) => refuse("leave it out, since a KCL is already in the game's units"),
        Content::Triangles { corners, attributes } => {
            let corners = corners.iter().map(|triangle| triangle.map(|corner| corner * scale)).collect();
            Ok(source.with_content(Content::Triangles { corners, attributes: attributes.clone() }))
        }
    }
}

/// Of several ways to show one fault, the first that a kart can reach, or else the first.
fn reachable_or_first(mut candidates: impl Iterator<Item = Occurrence>) -> Option<Occurrence> {
    let first = candidates.next()?;
    if first.is_reachable { Some(first) } else { candidates.find(|other| other.is_reachable).or(Some(first)) }
}
