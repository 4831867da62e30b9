use std::io::{self, Write};
use std::process::ExitCode;

use kcol::author::{self, Finding, Severity};
use serde_json::{Value, json};

use crate::input::FileArgs;
use crate::output::{self, Float};

/// How many findings of one kind are printed without `--all`.
const MAX_SHOWN_PER_KIND: usize = 5;

/// Find holes and other faults in a course
///
/// The exit status is 1 if any finding is an error.
#[derive(clap::Args)]
pub struct Args {
    /// Print every finding as JSON
    #[arg(long)]
    json: bool,
    /// Print every finding, not only the first few of each kind
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    input: FileArgs,
}

impl Args {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let source = self.input.source()?;
        let findings = output::with_spinner("checking", || author::check(&source))?;
        let errors = findings.iter().filter(|finding| finding.severity == Severity::Error).count();
        let warnings = findings.len() - errors;
        let printed = if self.json {
            let findings: Value = findings.iter().map(to_json).collect();
            output::json(&json!({ "errors": errors, "warnings": warnings, "findings": findings }))
        } else {
            let errors = counted(errors, "error");
            let warnings = counted(warnings, "warning");
            let caveat = if source.dialect().is_none() { "; a model has no octree, so no holes" } else { "" };
            self.print(&findings, &format!("{}: {errors}, {warnings}{caveat}", kcol::printable(&self.input.file)))
        };
        // A reader that stops early, such as `head`, must not turn a broken course into a success.
        if errors > 0 {
            return Ok(ExitCode::FAILURE);
        }
        printed?;
        Ok(ExitCode::SUCCESS)
    }

    fn print(&self, findings: &[Finding], summary: &str) -> io::Result<()> {
        let mut out = output::stdout();
        for group in findings.chunk_by(|a, b| (a.severity, a.kind) == (b.severity, b.kind)) {
            let Finding { severity, kind, .. } = group[0];
            writeln!(out, "{kind}: {}", counted(group.len(), &severity.to_string()))?;
            let shown = if self.all { group.len() } else { group.len().min(MAX_SHOWN_PER_KIND) };
            for Finding { prism, position, message, .. } in &group[..shown] {
                writeln!(out, "  prism {prism} at {}: {message}", output::text_point(*position))?;
            }
            if shown < group.len() {
                writeln!(out, "  and {} more (--all lists them)", group.len() - shown)?;
            }
            writeln!(out, "  What to do: {}.\n", kind.cure())?;
        }
        writeln!(out, "{summary}")?;
        out.flush()
    }
}

fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

fn to_json(finding: &Finding) -> Value {
    let mut value = json!({
        "kind": finding.kind.to_string(),
        "severity": finding.severity.to_string(),
        "prism": finding.prism,
        "position": output::json_point(finding.position),
        "message": format!("{}; {}", finding.message, finding.kind.cure()),
    });
    if let Some(radius) = finding.radius {
        value["radius"] = Float(radius).into();
    }
    if let Some(previous) = finding.previous {
        value["previous"] = output::json_point(previous);
    }
    value
}
