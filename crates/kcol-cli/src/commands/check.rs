use std::path::PathBuf;
use std::process::ExitCode;

use kcol::Prefer;
use kcol::author::{self, FindingKind, Kmp, PlayOptions, Severity};

use crate::input::FileArgs;
use crate::output::{self, findings};

/// Find holes in a course, and what else would spoil a race
///
/// What a kart can reach is printed, grouped by place, and the rest is counted. The exit status is 1 if any finding is
/// an error, or of a kind that --deny names.
#[derive(clap::Args)]
pub struct Args {
    /// Print every finding as JSON
    #[arg(long)]
    json: bool,
    /// Print every finding, also those that no kart can reach
    #[arg(long)]
    all: bool,
    /// The course's KMP, or an archive that holds it [default: the one in the archive, or the .kmp file beside the course]
    #[arg(long, value_name = "F.kmp")]
    kmp: Option<PathBuf>,
    /// Fail on any finding of these kinds, such as bean_corner,open_rim
    #[arg(long, value_name = "KIND", value_delimiter = ',')]
    deny: Vec<FindingKind>,
    /// Multiply a model's coordinates by this, as its build does
    #[arg(long, value_name = "N", default_value_t = PlayOptions::default().scale)]
    scale: f32,
    #[command(flatten)]
    input: FileArgs,
}

impl Args {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let source = self.input.source()?;
        let mut options = PlayOptions::default();
        options.kmp = self.kmp.as_ref().map(Kmp::open).transpose()?;
        options.scale = self.scale;
        let report = output::with_spinner("checking", || author::check_play(&source, &options))?;
        output::warn_about(&self.input.file, &report.warnings);
        let printed = if self.json {
            output::json(&findings::to_json(&report))
        } else {
            output::line(findings::Text {
                report: &report,
                file: &self.input.file,
                query_input: self.query_input(),
                is_model: source.dialect().is_none(),
                shows_all: self.all,
                denied: &self.deny,
            })
        };
        // A reader that stops early, such as `head`, must not turn a broken course into a success.
        if report.places.iter().any(|place| place.severity == Severity::Error || self.deny.contains(&place.kind)) {
            return Ok(ExitCode::FAILURE);
        }
        printed?;
        Ok(ExitCode::SUCCESS)
    }

    /// The arguments with which `query` and `cast` open what was checked.
    fn query_input(&self) -> String {
        // Those commands have no --scale, so they need the model as it is built.
        if self.scale != 1.0 {
            return "BUILT.kcl".to_owned();
        }
        let FileArgs { file, open } = &self.input;
        let dialect = open.dialect.map(|dialect| format!(" --dialect {dialect}"));
        let flags = open.flags.as_ref().map(|flags| format!(" --flags {}", findings::quoted(flags)));
        let prefer = open.names.prefer.map(|prefer| match prefer {
            Prefer::Group => " --prefer group".to_owned(),
            _ => " --prefer material".to_owned(),
        });
        let skip = open.names.skip_unflagged.then(|| " --skip-unflagged".to_owned());
        [Some(findings::quoted(file)), dialect, flags, prefer, skip].into_iter().flatten().collect()
    }
}
