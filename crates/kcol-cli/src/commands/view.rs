use std::path::{Path, PathBuf};
use std::process::ExitCode;

use kcol::author::{self, Finding, FindingKind, Place, Severity};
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
    (symbol, color(finding.kind))
}

fn color(kind: FindingKind) -> Rgb {
    match kind {
        FindingKind::Hole => [0xFF, 0x3D, 0xF2],
        FindingKind::Phantom => [0x4D, 0xE8, 0xFF],
        FindingKind::FaceDownRoad => [0xFF, 0x9A, 0x2E],
        FindingKind::CrowdedLeaf => [0x6B, 0xFF, 0x6B],
        FindingKind::ExposedWallEdge => [0xFF, 0xF2, 0x4D],
        FindingKind::BeanCorner => [0xFF, 0x4D, 0x4D],
        FindingKind::HorizontalWall => [0xB9, 0x8C, 0xFF],
        FindingKind::BelowZero => [0x4D, 0x8C, 0xFF],
        FindingKind::OpenRim => [0xFF, 0xB3, 0xC7],
        FindingKind::Sliver => [0xC8, 0xA0, 0x6E],
        FindingKind::NoFloor => [0x00, 0xC8, 0xA0],
        FindingKind::MissingTarget => [0xC6, 0xFF, 0x00],
        FindingKind::SwitchedOff => [0x8A, 0x8A, 0x2E],
        FindingKind::DeepModel => [0x2E, 0x8A, 0x8A],
        FindingKind::Unchecked => [0xB0, 0xB0, 0xB0],
        FindingKind::NoLap => [0xFF, 0x00, 0x66],
        FindingKind::BlockedRoute => [0xFF, 0x6A, 0x00],
        FindingKind::Gap => [0x00, 0xFF, 0xFF],
        FindingKind::Step => [0xFF, 0xC8, 0x00],
        FindingKind::WrongWay => [0x9D, 0x00, 0xFF],
        FindingKind::TwistedCheckpoint => [0xE0, 0x8C, 0xFF],
        FindingKind::MissingKeyCheckpoint => [0x6A, 0x5A, 0xCD],
        FindingKind::OutsideCheckpoints => [0xA0, 0xC8, 0xFF],
        FindingKind::RespawnAhead => [0x00, 0x50, 0xFF],
        FindingKind::FlippedWall => [0xFF, 0x8C, 0x8C],
        FindingKind::LowFence => [0xFF, 0xDC, 0xA0],
        FindingKind::FenceGap => [0xC8, 0x46, 0x00],
        FindingKind::Crack => [0x00, 0xFF, 0x50],
        FindingKind::DoubledFloor => [0xB4, 0xFF, 0xD2],
        FindingKind::BuriedPanel => [0x28, 0x96, 0x28],
        FindingKind::Degenerate => [0x8C, 0x5A, 0x5A],
        _ => [0xFF, 0xFF, 0xFF],
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn every_kind_has_a_color_of_its_own() {
        let colors = BTreeSet::from_iter(FindingKind::ALL.iter().copied().map(color));
        assert!(colors.len() == FindingKind::ALL.len() && !colors.contains(&[0xFF; 3]));
    }
}
