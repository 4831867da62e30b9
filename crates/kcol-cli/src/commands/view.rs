use std::path::{Path, PathBuf};
use std::process::ExitCode;

use kcol::author::{self, Finding, Place, Severity};
use kcol::{Mesh, Source};
use kcol_map::{Map, MapOptions, Rgb, Symbol};

use crate::input::{FileArgs, ModelArgs, PlayArgs};
use crate::output;

/// Draw a map of a course, coloured by type, and mark the findings that `check` prints
#[derive(clap::Args)]
pub struct Args {
    /// The PNG to write
    #[arg(short, long, value_name = "OUT.png")]
    output: PathBuf,
    /// The length of the map's longer side
    #[arg(long, value_name = "PIXELS", default_value_t = Map::DEFAULT_SIZE, value_parser = clap::value_parser!(u32).range(64..=8192))]
    size: u32,
    /// Leave the findings off
    #[arg(long)]
    no_findings: bool,
    /// Mark every finding, also those that no kart can reach
    #[arg(long, conflicts_with = "no_findings")]
    all: bool,
    #[command(flatten)]
    play: PlayArgs,
    #[command(flatten)]
    input: FileArgs,
    #[command(flatten)]
    model: ModelArgs,
}

impl Args {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let source = self.model.apply(&self.input.source()?)?;
        let picture = output::picture(&self.output, source.files())?;
        let findings = if self.no_findings { Vec::new() } else { self.findings(&source)? };
        output::with_spinner("drawing", || {
            let mut map = course_map(&source, &Mesh::new(&source), self.size);
            mark(&mut map, &findings);
            picture.write(&map.to_png())
        })?;
        Ok(ExitCode::SUCCESS)
    }

    /// The findings to mark, by severity and kind.
    fn findings(&self, source: &Source) -> kcol::Result<Vec<Finding>> {
        let options = self.play.options()?;
        let report = output::with_spinner("checking", || author::check(source, &options))?;
        output::warn_about(&self.input.file, &report.warnings);
        let is_shown = |place: &Place| self.all || place.is_pressing();
        let mut findings: Vec<_> =
            report.places.into_iter().filter(is_shown).flat_map(|place| place.findings).collect();
        findings.sort_by_key(|finding| (finding.severity, finding.kind));
        Ok(findings)
    }
}

/// The map of `mesh`, which was made from `source`, under the file's name.
pub fn course_map(source: &Source, mesh: &Mesh, size: u32) -> Map {
    let title = source.path().and_then(Path::file_name).map_or("course".into(), |name| name.to_string_lossy());
    Map::new(mesh, MapOptions { title: &title, size, has_wii_types: source.has_wii_types() })
}

fn mark(map: &mut Map, findings: &[Finding]) {
    // Errors are first in the list, and are drawn last so that nothing covers them.
    for finding in findings.iter().rev() {
        let (symbol, color) = style(finding);
        map.marker(finding.position, symbol, color);
    }
    for group in findings.chunk_by(|a, b| (a.severity, a.kind) == (b.severity, b.kind)) {
        let (symbol, color) = style(&group[0]);
        map.add_legend_entry(symbol, color, format!("{}: {} {}", group[0].severity, group.len(), group[0].kind));
    }
}

fn style(finding: &Finding) -> (Symbol, Rgb) {
    let symbol = if finding.severity == Severity::Error { Symbol::Cross } else { Symbol::Ring };
    (symbol, finding.kind.color())
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use kcol::author::FindingKind;

    #[test]
    fn every_kind_has_a_color_of_its_own() {
        let colors = BTreeSet::from_iter(FindingKind::ALL.iter().copied().map(FindingKind::color));
        assert_eq!(colors.len(), FindingKind::ALL.len());
    }
}
