use std::collections::BTreeMap;
use std::io;
use std::path::PathBuf;
use std::process::ExitCode;

use kcol::author::{self, Finding, FindingKind, FixChange, Fixed, Kmp, Severity};
use serde::Serialize;

use crate::input::{self, CureArgs, FileArgs};
use crate::output::{self, findings};

/// Mend a course: rebuild its octree, soften its bean corners, and check the result
///
/// Every prism that is not listed as changed keeps its bits.
#[derive(clap::Args)]
#[command(mut_arg("file", |file| file.help("A KCL of any dialect, or an archive that holds one")))]
pub struct Args {
    /// The KCL or the archive to write
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    /// The course's KMP, or an archive that holds it [default: the one in the archive, or the .kmp file beside the course]
    #[arg(long, value_name = "F.kmp")]
    kmp: Option<PathBuf>,
    /// Print the report as JSON, with every changed prism and every finding
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    input: FileArgs,
    #[command(flatten)]
    cures: CureArgs,
    /// Lower the walls that are bean corners, by 30 or by N, instead of softening them
    #[arg(long = "lower-walls", value_name = "N", value_parser = input::length, help_heading = "Fixing")]
    #[arg(num_args = 0..=1, default_missing_value = input::USUAL_LOWERING)]
    lower_bean_corners: Option<f32>,
}

impl Args {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let source = self.input.source()?;
        let mut options = self.cures.options(self.lower_bean_corners);
        options.kmp = self.kmp.as_ref().map(Kmp::open).transpose()?;
        output::make_way_for(&self.output);
        let fixed = output::with_spinner("fixing", || author::fix(&source, &options))?;
        fixed.built.save(&self.output)?;
        output::warn_about(&self.input.file, &fixed.warnings);
        let json = || Json { check: findings::Json::of(&fixed.report), changes: &fixed.changes, added: &fixed.added };
        let printed = if self.json { output::json(&json()) } else { self.print(&fixed) };
        let is_hole = |finding: &Finding| finding.kind == FindingKind::Hole && finding.severity == Severity::Error;
        if fixed.report.findings().any(is_hole) {
            return Ok(ExitCode::FAILURE);
        }
        printed?;
        Ok(ExitCode::SUCCESS)
    }

    fn print(&self, fixed: &Fixed) -> io::Result<()> {
        output::line("rebuilt the octree")?;
        fixed.changes.iter().try_for_each(output::line)?;
        if fixed.changes.is_empty() {
            output::line("changed no prism")?;
        }
        let mut added: BTreeMap<_, Vec<&Finding>> = BTreeMap::new();
        fixed.added.iter().for_each(|finding| added.entry(finding.kind).or_default().push(finding));
        for (kind, findings) in added {
            let count = findings::counted(findings.len(), &format!("{kind} warning"));
            output::line(format_args!("added {count}, starting with {}", findings::describe(findings[0])))?;
        }
        output::line("")?;
        let query_input = findings::quoted(&self.output);
        output::line(findings::Text {
            report: &fixed.report,
            file: &self.output,
            query_input,
            is_model: false,
            shows_all: false,
            denied: &[],
        })
    }
}

#[derive(Serialize)]
struct Json<'a> {
    #[serde(flatten)]
    check: findings::Json<'a>,
    changes: &'a [FixChange],
    added: &'a [Finding],
}
