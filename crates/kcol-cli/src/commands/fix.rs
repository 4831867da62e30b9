use std::collections::BTreeMap;
use std::io;
use std::path::PathBuf;
use std::process::ExitCode;

use kcol::Mask;
use kcol::author::{self, AttributeEdit, BeanCure, Finding, FixOptions, Fixed, HorizontalWallCure, Kmp, Severity};
use serde_json::{Value, json};

use crate::input::{self, FileArgs};
use crate::output::{self, findings};

/// Mend a course: rebuild its octree, soften its bean corners, and check the result
///
/// Every prism that is not listed as changed keeps its bits.
#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("bits").multiple(true))]
#[command(mut_arg("file", |file| file.help("A KCL of any dialect, or an archive that holds one")))]
pub struct Args {
    /// The KCL or the archive to write
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    /// Lower the walls that are bean corners, by 30 or by N, instead of softening them
    #[arg(long, value_name = "N", value_parser = input::length, num_args = 0..=1, default_missing_value = "30")]
    lower_walls: Option<f32>,
    /// Leave bean corners as they are
    #[arg(long, conflicts_with = "lower_walls")]
    keep_bean_corners: bool,
    /// Drop slivers and degenerate prisms
    #[arg(long)]
    drop_slivers: bool,
    /// Drop every road that faces down
    #[arg(long)]
    drop_undersides: bool,
    /// Drop the walls that face up, or make them road
    #[arg(long, value_name = "CURE", ignore_case = true)]
    horizontal_walls: Option<Cure>,
    /// Move a bare KCL. The course's model and KMP must then be moved too
    #[arg(long = "move", value_name = "X,Y,Z", value_parser = input::numbers::<3>, allow_hyphen_values = true)]
    translation: Option<[f32; 3]>,
    /// Set these bits of attributes: a number such as 0x2000, or some of trickable,reject,soft
    #[arg(long, value_name = "BITS", value_parser = bits, group = "bits")]
    set: Option<u16>,
    /// Clear these bits of attributes, before any are set
    #[arg(long, value_name = "BITS", value_parser = bits, group = "bits")]
    clear: Option<u16>,
    /// Set and clear bits only in these types, such as road,boost-ramp
    #[arg(long, alias = "type", value_name = "M", requires = "bits")]
    types: Option<Mask>,
    /// Set and clear bits only in prisms whose centroid is in the box with these opposite corners
    #[arg(long, value_name = "X,Y,Z,X,Y,Z", value_parser = input::numbers::<6>, allow_hyphen_values = true, requires = "bits")]
    region: Option<[f32; 6]>,
    /// The course's KMP, or an archive that holds it [default: the one in the archive, or the .kmp file beside the course]
    #[arg(long, value_name = "F.kmp")]
    kmp: Option<PathBuf>,
    /// Print the report as JSON, with every changed prism and every finding
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    input: FileArgs,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Cure {
    Drop,
    Road,
}

impl Args {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let source = self.input.source()?;
        let options = self.options()?;
        output::make_way_for(&self.output);
        let fixed = output::with_spinner("fixing", || author::fix(&source, &options))?;
        fixed.built.save(&self.output)?;
        output::warn_about(&self.input.file, &fixed.warnings);
        let printed = if self.json { output::json(&to_json(&fixed)) } else { self.print(&fixed) };
        if fixed.report.findings().any(|finding| finding.severity == Severity::Error) {
            return Ok(ExitCode::FAILURE);
        }
        printed?;
        Ok(ExitCode::SUCCESS)
    }

    fn options(&self) -> kcol::Result<FixOptions> {
        let mut options = FixOptions::default();
        options.bean_corners = match self.lower_walls {
            Some(distance) => BeanCure::Lower(distance),
            None if self.keep_bean_corners => BeanCure::Keep,
            None => BeanCure::Soften,
        };
        options.horizontal_walls = match self.horizontal_walls {
            Some(Cure::Drop) => HorizontalWallCure::Drop,
            Some(Cure::Road) => HorizontalWallCure::Road,
            None => HorizontalWallCure::Keep,
        };
        options.drop_slivers = self.drop_slivers;
        options.drop_undersides = self.drop_undersides;
        options.translation = self.translation.unwrap_or_default();
        if self.set.is_some() || self.clear.is_some() {
            let mut edit = AttributeEdit::default();
            edit.set = self.set.unwrap_or(0);
            edit.clear = self.clear.unwrap_or(0);
            edit.types = self.types.unwrap_or(Mask::ALL);
            edit.region = self.region.map(|[x0, y0, z0, x1, y1, z1]| [[x0, y0, z0], [x1, y1, z1]]);
            options.edits.push(edit);
        }
        options.kmp = self.kmp.as_ref().map(Kmp::open).transpose()?;
        Ok(options)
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
    value["changes"] =
        fixed.changes.iter().map(|change| json!({ "action": change.action, "prisms": change.prisms })).collect();
    value["added"] = fixed.added.iter().map(findings::finding_to_json).collect();
    value
}

/// Parses numbers and names of bits, with commas between them.
fn bits(text: &str) -> Result<u16, String> {
    let one = |word: &str| match word.trim().to_ascii_lowercase().as_str() {
        "trickable" => Some(0x2000),
        "reject" => Some(0x4000),
        "soft" => Some(0x8000),
        number => number.strip_prefix("0x").map_or(number.parse(), |hex| u16::from_str_radix(hex, 16)).ok(),
    };
    let all = text.split(',').try_fold(0, |all, word| Some(all | one(word)?));
    all.ok_or_else(|| "give a 16-bit number such as 0x2000, or some of: trickable, reject, soft".to_owned())
}
