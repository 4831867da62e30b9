//! A check's report, as text and as JSON.

use std::collections::BTreeMap;
use std::fmt::{self, Display, Write};
use std::path::Path;

use kcol::author::{CheckReport, Finding, FindingKind, Kmp, Mark, Place, Severity};
use serde::Serialize;

use super::{Float, text_point};

/// How many places of one kind are printed without `--all`.
const MAX_SHOWN_PLACES: usize = 3;
/// The most kinds of warning that are printed on a crowded screen.
const MAX_SHOWN_KINDS: usize = 8;
/// Fewer places, and then fewer kinds, are printed if the report would have more lines than this.
const SCREEN_LINES: usize = 40;

/// A report as text for people.
pub struct Text<'a> {
    pub report: &'a CheckReport,
    pub file: &'a Path,
    /// The arguments that open the course, for the commands that reproduce a finding.
    pub query_input: String,
    pub is_model: bool,
    pub shows_all: bool,
    /// The kinds that fail the check, and so are printed wherever they are.
    pub denied: &'a [FindingKind],
}

impl Display for Text<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.shows_all {
            return self.write(out, usize::MAX, usize::MAX);
        }
        let mut text = String::new();
        let fewer_places = (1..=MAX_SHOWN_PLACES).rev().map(|max_places| (max_places, usize::MAX));
        let fewer_kinds = (1..=MAX_SHOWN_KINDS).rev().map(|max_kinds| (1, max_kinds));
        for (max_places, max_kinds) in fewer_places.chain(fewer_kinds) {
            text.clear();
            self.write(&mut text, max_places, max_kinds)?;
            if text.lines().count() <= SCREEN_LINES {
                break;
            }
        }
        out.write_str(&text)
    }
}

impl Text<'_> {
    fn write(&self, out: &mut impl Write, max_places: usize, max_kinds: usize) -> fmt::Result {
        let mut lesser = Counts::new();
        let mut hidden = Counts::new();
        let class = |place: &Place| (place.is_intended, place.severity, place.is_reachable, place.kind);
        for (index, places) in self.report.places.chunk_by(|a, b| class(a) == class(b)).enumerate() {
            let place = &places[0];
            let has_room = index < max_kinds || place.severity == Severity::Error;
            if self.shows_all || (place.is_pressing() && has_room) || self.is_denied(place) {
                self.write_kind(out, places, max_places)?;
            } else if !place.is_intended {
                let counts = if place.is_pressing() { &mut lesser } else { &mut hidden };
                *counts.entry(place.kind).or_default() += finding_count(places);
            }
        }
        write_counts(out, "Less harmful", &lesser)?;
        write_counts(out, "Where no kart meets them", &hidden)?;
        if let Some(place) = self.report.places.iter().rfind(|place| place.is_pressing()) {
            let mark = Mark::new(place.kind, place.findings[0].position.map(|along| along.round() + 0.0));
            writeln!(out, "If a place is meant, add a row such as {mark} to the course's .intended.csv file.")?;
        }
        write!(out, "{}: {}", kcol::printable(self.file), self.summary(hidden.values().sum()))
    }

    fn is_denied(&self, place: &Place) -> bool {
        !place.is_intended && self.denied.contains(&place.kind)
    }

    fn write_kind(&self, out: &mut impl Write, places: &[Place], max_places: usize) -> fmt::Result {
        let Place { kind, severity, is_reachable, is_intended, .. } = places[0];
        let count = finding_count(places);
        let spread = if count > 1 { format!(" in {}", counted(places.len(), "place")) } else { String::new() };
        let reach = if is_reachable { "" } else { ", where no kart was found to go" };
        let intended = if is_intended { ", marked as intended" } else { "" };
        writeln!(out, "{kind}: {}{spread}{reach}{intended}", counted(count, &severity.to_string()))?;

        let shown = places.len().min(max_places);
        for place in &places[..shown] {
            let (first, others) = place.findings.split_first().expect("a place has a finding");
            let more = if others.is_empty() { String::new() } else { format!(" (and {} more here)", others.len()) };
            self.write_finding(out, first, &more)?;
            others.iter().filter(|_| self.shows_all).try_for_each(|other| self.write_finding(out, other, ""))?;
        }
        if shown < places.len() {
            writeln!(out, "  and {} (--all lists them)", counted(places.len() - shown, "more place"))?;
        }
        writeln!(out, "  What to do: {}.\n", kind.cure())
    }

    fn write_finding(&self, out: &mut impl Write, finding: &Finding, more: &str) -> fmt::Result {
        writeln!(out, "  {}{more}", describe(finding))?;
        self.reproduction(finding).map_or(Ok(()), |command| writeln!(out, "    {command}"))
    }

    /// A command that shows the fault, if its prism and position do not.
    fn reproduction(&self, finding: &Finding) -> Option<String> {
        let input = &self.query_input;
        let [x, y, z] = finding.position;
        let fall = |from_y: f32, radius: f32, mask: &str| {
            let [from, to] = [[x, from_y, z], [x, y.min(0.0) - 1e6, z]].map(text_point);
            format!("echo {from},{radius},{to} | kcol cast {input} --queries - --mask {mask}")
        };
        match finding.kind {
            FindingKind::NoFloor => Some(fall(y + 100.0, 0.0, "floors,fall-boundary")),
            FindingKind::OpenRim => Some(fall(y, finding.radius?, "kart,fall-boundary")),
            _ => {
                let sphere = format!("{},{}", text_point(finding.position), Float(finding.radius?));
                let from = finding.previous.map(|previous| format!(" --from {}", text_point(previous)));
                Some(format!("kcol query {input} --game --sphere {sphere}{}", from.unwrap_or_default()))
            }
        }
    }

    fn summary(&self, hidden: usize) -> String {
        let report = self.report;
        let [errors, warnings] = errors_and_warnings(report);
        let mut summary = format!("{}, {}", counted(errors, "error"), counted(warnings, "warning"));
        if hidden > 0 {
            let is_met = |place: &&Place| place.is_pressing() && place.severity == Severity::Warning;
            summary += &format!(" ({} that a kart meets)", finding_count(report.places.iter().filter(is_met)));
        }
        let intended = report.places.iter().filter(|place| place.is_intended).count();
        if intended > 0 {
            summary += &format!("; {} marked as intended", counted(intended, "place"));
        }
        let denied = finding_count(report.places.iter().filter(|place| self.is_denied(place)));
        if denied > 0 {
            summary += &format!("; {denied} denied");
        }
        if hidden > 0 && report.kmp.is_none() {
            summary += "; with no KMP, karts start on every road";
        }
        if report.kmp.as_ref().is_some_and(Kmp::is_arena) {
            summary += "; with no checkpoints, it is an arena";
        }
        if self.is_model {
            summary += "; a model has no octree, so no holes";
        }
        summary
    }
}

/// How many findings of each kind were not printed.
type Counts = BTreeMap<FindingKind, usize>;

fn write_counts(out: &mut impl Write, title: &str, counts: &Counts) -> fmt::Result {
    let counts: Vec<String> = counts.iter().map(|(kind, count)| format!("{count} {kind}")).collect();
    if counts.is_empty() { Ok(()) } else { writeln!(out, "{title} (--all lists them): {}", counts.join(", ")) }
}

/// One line, with no cure.
pub fn describe(finding: &Finding) -> String {
    let Finding { prism, position, message, name, .. } = finding;
    let name = name.as_ref().map(|name| format!(" ({name})"));
    let near = if finding.kind.is_in_kmp() { "near " } else { "" };
    let position = text_point(position.map(|along| (along * 100.0).round() / 100.0 + 0.0));
    format!("{near}prism {prism}{} at {position}: {message}", name.unwrap_or_default())
}

/// A path as one argument of a shell command.
pub fn quoted(path: &Path) -> String {
    let text = kcol::printable(path).to_string();
    let is_plain = text.chars().all(|letter| letter.is_alphanumeric() || "/\\:._-+,@".contains(letter));
    if is_plain { text } else { format!("'{}'", text.replace('\'', r"'\''")) }
}

pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

fn finding_count<'a>(places: impl IntoIterator<Item = &'a Place>) -> usize {
    places.into_iter().map(|place| place.findings.len()).sum()
}

/// The numbers of those that are not intended.
fn errors_and_warnings(report: &CheckReport) -> [usize; 2] {
    [Severity::Error, Severity::Warning].map(|severity| {
        finding_count(report.places.iter().filter(|place| place.severity == severity && !place.is_intended))
    })
}

/// A report as `--json` prints it: the counts, and every finding by severity, kind and prism.
#[derive(Serialize)]
pub struct Json<'a> {
    errors: usize,
    warnings: usize,
    findings: Vec<PlacedFinding<'a>>,
}

#[derive(Serialize)]
struct PlacedFinding<'a> {
    #[serde(flatten)]
    finding: &'a Finding,
    reachable: bool,
    intended: bool,
    place: usize,
}

impl<'a> Json<'a> {
    pub fn of(report: &'a CheckReport) -> Self {
        let mut findings = Vec::new();
        for (place, Place { is_reachable, is_intended, findings: own, .. }) in report.places.iter().enumerate() {
            let placed = |finding| PlacedFinding { finding, reachable: *is_reachable, intended: *is_intended, place };
            findings.extend(own.iter().map(placed));
        }
        findings.sort_by_key(|PlacedFinding { finding, .. }| (finding.severity, finding.kind, finding.prism));
        let [errors, warnings] = errors_and_warnings(report);
        Self { errors, warnings, findings }
    }
}
