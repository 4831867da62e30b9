use std::process::ExitCode;

use kcol::Prefer;
use kcol::author::{self, FindingKind, Place, Severity, Up};

use crate::input::{FileArgs, ModelArgs, PlayArgs};
use crate::output::{self, findings};

/// Find holes in a course, and what else would spoil a race
///
/// What a kart can reach is printed, grouped by place, and the rest is counted. The exit status is 1 if any finding is
/// an error, or of a kind that --deny names, unless its place is marked as intended.
#[derive(clap::Args)]
pub struct Args {
    /// Print every finding as JSON
    #[arg(long)]
    json: bool,
    /// Print every finding, also those that no kart can reach
    #[arg(long)]
    all: bool,
    /// Fail on any finding of these kinds, such as bean_corner,open_rim
    #[arg(long, value_name = "KIND", value_delimiter = ',')]
    deny: Vec<FindingKind>,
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
        let options = self.play.options()?;
        let report = output::with_spinner("checking", || author::check(&source, &options))?;
        output::warn_about(&self.input.file, &report.warnings);
        let printed = if self.json {
            output::json(&findings::Json::of(&report))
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
        let fails = |place: &Place| place.severity == Severity::Error || self.deny.contains(&place.kind);
        // A reader that stops early, such as `head`, must not turn a broken course into a success.
        if report.places.iter().any(|place| fails(place) && !place.is_intended) {
            return Ok(ExitCode::FAILURE);
        }
        printed?;
        Ok(ExitCode::SUCCESS)
    }

    /// The arguments with which `query` and `cast` open what was checked.
    fn query_input(&self) -> String {
        // Those commands keep a model's own axes, so they need this one as it is built.
        if self.model.up != Up::Y {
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
        let scale = self.model.scale.factor.map(|factor| format!(" --scale {factor}"));
        [Some(findings::quoted(file)), dialect, flags, prefer, skip, scale].into_iter().flatten().collect()
    }
}
