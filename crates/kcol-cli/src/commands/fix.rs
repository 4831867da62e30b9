use std::collections::BTreeMap;
use std::io;
use std::path::PathBuf;
use std::process::ExitCode;

use kcol::author::{self, Finding, FindingKind, FixChange, Fixed, Kmp, Severity};
use serde_json::{Value, json};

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
        let printed = if self.json { output::json(&to_json(&fixed)) } else { self.print(&fixed) };
        if fixed
            .report
            .findings()
            .any(|finding| finding.kind == FindingKind::Hole && finding.severity == Severity::Error)
        {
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

fn to_json(fixed: &Fixed) -> Value {
    let mut value = findings::to_json(&fixed.report);
    value["changes"] = changes_to_json(&fixed.changes);
    value["added"] = fixed.added.iter().map(findings::finding_to_json).collect();
    value
}

pub fn changes_to_json(changes: &[FixChange]) -> Value {
    changes.iter().map(|change| json!({ "action": change.action, "prisms": change.prisms })).collect()
}
