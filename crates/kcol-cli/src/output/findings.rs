//! A check's report, as text and as JSON.

use std::collections::BTreeMap;
use std::fmt::{self, Display, Write};
use std::path::Path;

use kcol::author::{Finding, FindingKind, Place, PlayReport, Severity};
use serde_json::{Value, json};

use super::{Float, json_point, text_point};

/// How many places of one kind are printed without `--all`.
const MAX_SHOWN_PLACES: usize = 3;

/// A report as text for people.
pub struct Text<'a> {
    pub report: &'a PlayReport,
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
        let mut hidden: BTreeMap<FindingKind, usize> = BTreeMap::new();
        let class = |place: &Place| (place.severity, place.is_reachable, place.kind);
        for places in self.report.places.chunk_by(|a, b| class(a) == class(b)) {
            let (severity, is_reachable, kind) = class(&places[0]);
            if self.shows_all || is_reachable || severity == Severity::Error || self.denied.contains(&kind) {
                self.write_kind(out, places)?;
            } else {
                *hidden.entry(kind).or_default() += finding_count(places);
            }
        }
        if !hidden.is_empty() {
            let counts: Vec<String> = hidden.iter().map(|(kind, count)| format!("{count} {kind}")).collect();
            writeln!(out, "Where no kart meets them (--all lists them): {}", counts.join(", "))?;
        }
        write!(out, "{}: {}", kcol::printable(self.file), self.summary(hidden.values().sum()))
    }
}

impl Text<'_> {
    fn write_kind(&self, out: &mut impl Write, places: &[Place]) -> fmt::Result {
        let Place { kind, severity, is_reachable, .. } = places[0];
        let count = finding_count(places);
        let spread = if count > 1 { format!(" in {}", counted(places.len(), "place")) } else { String::new() };
        let reach = if is_reachable { "" } else { ", where no kart was found to go" };
        writeln!(out, "{kind}: {}{spread}{reach}", counted(count, &severity.to_string()))?;

        let shown = if self.shows_all { places.len() } else { places.len().min(MAX_SHOWN_PLACES) };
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
            let is_met = |place: &&Place| place.is_reachable && place.severity == Severity::Warning;
            summary += &format!(" ({} that a kart meets)", finding_count(report.places.iter().filter(is_met)));
        }
        let denied = report.findings().filter(|finding| self.denied.contains(&finding.kind)).count();
        if denied > 0 {
            summary += &format!("; {denied} denied");
        }
        if hidden > 0 && report.kmp.is_none() {
            summary += "; with no KMP, karts start on every road";
        }
        if self.is_model {
            summary += "; a model has no octree, so no holes";
        }
        summary
    }
}

/// One line, with no cure.
pub fn describe(finding: &Finding) -> String {
    let Finding { prism, position, message, name, .. } = finding;
    let name = name.as_ref().map(|name| format!(" ({name})"));
    let near = if finding.kind == FindingKind::NoFloor { "near " } else { "" };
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

fn errors_and_warnings(report: &PlayReport) -> [usize; 2] {
    let errors = report.findings().filter(|finding| finding.severity == Severity::Error).count();
    [errors, finding_count(&report.places) - errors]
}

/// Every finding, by severity, kind and prism, each with the index of its place.
pub fn to_json(report: &PlayReport) -> Value {
    let places = report.places.iter().enumerate();
    let mut findings: Vec<_> =
        places.flat_map(|(index, place)| place.findings.iter().map(move |finding| (finding, index))).collect();
    findings.sort_by_key(|(finding, _)| (finding.severity, finding.kind, finding.prism));
    let placed = |(finding, place): (&Finding, usize)| {
        let mut value = finding_to_json(finding);
        value["reachable"] = report.places[place].is_reachable.into();
        value["place"] = place.into();
        value
    };
    let [errors, warnings] = errors_and_warnings(report);
    json!({ "errors": errors, "warnings": warnings, "findings": findings.into_iter().map(placed).collect::<Value>() })
}

pub fn finding_to_json(finding: &Finding) -> Value {
    let mut value = json!({
        "kind": finding.kind.to_string(),
        "severity": finding.severity.to_string(),
        "prism": finding.prism,
        "position": json_point(finding.position),
        "message": format!("{}; {}", finding.message, finding.kind.cure()),
    });
    let optional = [
        ("radius", finding.radius.map(|radius| Float(radius).into())),
        ("previous", finding.previous.map(json_point)),
        ("floor", finding.floor.map(Value::from)),
        ("name", finding.name.as_deref().map(Value::from)),
    ];
    for (key, field) in optional {
        if let Some(field) = field {
            value[key] = field;
        }
    }
    value
}
