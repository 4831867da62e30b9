use std::path::PathBuf;
use std::process::ExitCode;

use kcol::Mesh;
use kcol::author::{self, Finding, FindingKind, Severity};

use super::build::refuse_to_replace;
use crate::input::FileArgs;
use crate::map::{Map, Rgb, Symbol};
use crate::output;

/// Draw a map of a course, coloured by type, with the findings of `check` marked
#[derive(clap::Args)]
pub struct Args {
    /// The PNG to write
    #[arg(short, long, value_name = "OUT.png")]
    output: PathBuf,
    /// The length of the map's longer side
    #[arg(long, value_name = "PIXELS", default_value_t = Map::SIZE, value_parser = clap::value_parser!(u32).range(64..=8192))]
    size: u32,
    /// Leave the findings off
    #[arg(long)]
    no_findings: bool,
    #[command(flatten)]
    input: FileArgs,
}

impl Args {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let source = self.input.source()?;
        refuse_to_replace(&self.input.file, &self.output)?;
        output::with_spinner("drawing", || {
            let findings = if self.no_findings { Vec::new() } else { author::check(&source)? };
            let mut map = Map::new(&source, &Mesh::new(&source), self.size);
            mark(&mut map, &findings);
            map.save(&self.output)
        })?;
        Ok(ExitCode::SUCCESS)
    }
}

fn mark(map: &mut Map, findings: &[Finding]) {
    // Errors come first, and must end up on top.
    for finding in findings.iter().rev() {
        let (symbol, color) = style(finding);
        map.marker(finding.position, symbol, color);
    }
    for group in findings.chunk_by(|a, b| (a.severity, a.kind) == (b.severity, b.kind)) {
        let (symbol, color) = style(&group[0]);
        map.key(symbol, color, format!("{}: {} {}", group[0].severity, group.len(), group[0].kind));
    }
}

fn style(finding: &Finding) -> (Symbol, Rgb) {
    let symbol = if finding.severity == Severity::Error { Symbol::Cross } else { Symbol::Ring };
    let color = match finding.kind {
        FindingKind::Hole => [0xFF, 0x3D, 0xF2],
        FindingKind::Phantom => [0x4D, 0xE8, 0xFF],
        FindingKind::FaceDownRoad => [0xFF, 0x9A, 0x2E],
        FindingKind::CrowdedLeaf => [0x6B, 0xFF, 0x6B],
        FindingKind::ExposedWallEdge => [0xFF, 0xF2, 0x4D],
        _ => [0xFF, 0xFF, 0xFF],
    };
    (symbol, color)
}
