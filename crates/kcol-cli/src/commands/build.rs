use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Context;
use kcol::author::{self, Archive, BuildOptions, Built, FixOptions, SavedArchive, Up};
use kcol::{Dialect, Name, Source};
use serde::Serialize;

use crate::input::{self, CureArgs, NameArgs, ReadArgs};
use crate::output;

/// Build a KCL from a model, or repair or convert a KCL, on its own or in an archive
///
/// The file is searched for holes before it is written, and an existing one is replaced only then.
#[derive(clap::Args)]
#[command(allow_negative_numbers = true)]
#[command(after_help = "Examples:
  kcol build course.obj -o course.kcl
  kcol build course.obj --into track.szs --scale 100 --fix
  kcol build course.obj -o course_kcl.szs --dialect deluxe
  kcol build track.szs -o fixed.szs")]
pub struct Args {
    /// An OBJ, a glTF, a KCL of any dialect, or an archive that holds one
    file: PathBuf,
    /// The KCL to write. With --into, from an archive, or for Mario Kart 8, it may be an archive [default: the --into archive]
    #[arg(short, long, value_name = "OUT", required_unless_present = "into")]
    output: Option<PathBuf>,
    /// Replace the course's KCL in this archive (track.szs/name.kcl to choose), and keep its other files
    #[arg(long, value_name = "TRACK.szs")]
    into: Option<PathBuf>,
    /// The dialect to write [default: that of the KCL in the archive, or else a KCL's own, or else wii]
    #[arg(long, value_name = "NAME", value_parser = input::dialect_parser(), ignore_case = true)]
    dialect: Option<Dialect>,
    /// The dialect to read, for the rare KCL whose bytes do not tell
    #[arg(long, value_name = "NAME", value_parser = input::dialect_parser(), ignore_case = true)]
    #[arg(hide_possible_values = true)]
    input_dialect: Option<Dialect>,
    /// Attributes for a model's names, or new numbers for a KCL's [default: the .flag file beside a model]
    #[arg(long, value_name = "F.flag")]
    flags: Option<PathBuf>,
    #[command(flatten)]
    names: NameArgs,
    /// Multiply every coordinate by this. A model that seems to be in metres needs it to go into an archive [default: 1]
    #[arg(long, value_name = "N")]
    scale: Option<f32>,
    /// The axis that points up in the model
    #[arg(long, value_name = "y|z", default_value = "y")]
    up: Up,
    /// How far prisms extend behind their faces [default: a KCL's own if the game stays the same, or the archive's, or the dialect's]
    #[arg(long, value_name = "N", value_parser = input::length)]
    thickness: Option<f32>,
    /// The largest sphere that the game may ask about [default: as for the thickness]
    #[arg(long, value_name = "N", value_parser = input::length)]
    radius: Option<f32>,
    /// Split a cube that lists more prisms than this; fewer make a faster and larger file
    #[arg(long, value_name = "N", default_value_t = BuildOptions::default().leaf_size)]
    leaf_size: usize,
    /// How far a corner may move so that prisms share normals [default: next to nothing, and up to 1 if they do not fit]
    #[arg(long, value_name = "N", value_parser = input::length)]
    tolerance: Option<f32>,
    /// Sink every steep wall by this much, to hide edges that poke through a road
    #[arg(long, value_name = "N", value_parser = input::length, default_value_t = 0.0)]
    lower_walls: f32,
    /// Print the report as JSON, with every degenerate triangle and needle
    #[arg(long)]
    json: bool,
    /// Go on as `kcol fix` does, which softens bean corners. Any option below implies it
    #[arg(long, help_heading = "Fixing")]
    fix: bool,
    #[command(flatten)]
    cures: CureArgs,
    /// Lower the walls that are bean corners, by 30 or by N, instead of softening them
    #[arg(long, value_name = "N", value_parser = input::length, help_heading = "Fixing")]
    #[arg(num_args = 0..=1, default_missing_value = input::USUAL_LOWERING)]
    lower_bean_corners: Option<f32>,
}

/// What a build wrote, as `--json` prints it.
#[derive(Serialize)]
struct Report<'a> {
    dialect: &'static str,
    prisms: usize,
    bytes: usize,
    #[serde(flatten)]
    built: &'a Built,
    names: &'a [Name],
    archive: Option<SavedArchive>,
}

impl Args {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let read = ReadArgs { dialect: self.input_dialect, flags: self.flags.clone(), names: self.names };
        let mut source = read.source(&self.file)?;
        if self.scale == Some(1.0) {
            // It moves nothing, but says that the model is not in metres.
            source = source.scaled(1.0)?;
        }
        let into = self.into.as_ref().map(Archive::open).transpose()?;
        let path = self.output.as_deref().or(into.as_ref().and_then(Archive::path)).context("give -o or --into")?;
        output::make_way_for(path);

        let build = || author::build_and_save(&source, &self.options(), path, into.as_ref());
        let (built, archive) = output::with_spinner("building", build)?;
        archive.iter().for_each(|saved| output::warn_about(path, &saved.warnings));
        output::warn_about(&self.file, &built.warnings);
        let report = Report {
            dialect: built.game().stored().name(),
            prisms: built.prism_count(),
            bytes: built.bytes().len(),
            built: &built,
            names: source.names(),
            archive,
        };
        if self.json { output::json(&report) } else { report.print(&source, path) }?;
        Ok(ExitCode::SUCCESS)
    }

    fn options(&self) -> BuildOptions {
        let mut options = BuildOptions::default();
        options.dialect = self.dialect;
        options.scale = self.scale.unwrap_or(options.scale);
        options.up = self.up;
        options.thickness = self.thickness;
        options.radius = self.radius;
        options.leaf_size = self.leaf_size;
        options.tolerance = self.tolerance;
        options.lower_walls = self.lower_walls;
        let cures = self.cures.options(self.lower_bean_corners);
        options.fix = (self.fix || cures != FixOptions::default()).then_some(cures);
        options
    }
}

impl Report<'_> {
    fn print(&self, source: &Source, path: &Path) -> std::io::Result<()> {
        let built = self.built;
        let has_wii_types = source.has_wii_types() && built.game() == Dialect::Wii;
        let label = |name: &Name| name.label().unwrap_or_else(|| "(no name)".to_owned());
        let rows: Vec<_> = source.names().iter().map(|name| (label(name), outcome(name, has_wii_types))).collect();
        output::fields(&rows.iter().map(|(label, outcome)| (label.as_str(), outcome.clone())).collect::<Vec<_>>())?;
        built.changes.iter().try_for_each(output::line)?;
        let margins = output::margins(built.thickness, built.sphere_radius);
        let old_margins = source.thickness().map(|thickness| output::margins(thickness, source.sphere_radius()));
        if let Some(old_margins) = old_margins.filter(|old| *old != margins) {
            output::line(format_args!("changed the header from {old_margins} to {margins}"))?;
        }

        let from = source.game().filter(|&own| own != built.game()).map(|own| format!(" (from {own})"));
        let models = (built.models > 1).then(|| format!(" in {} models", built.models));
        let packed = self.archive.as_ref().map(|SavedArchive { member, size, .. }| match member.as_str() {
            "" => format!("; compressed to {size} bytes"),
            member => format!("; packed as {member}, in an archive of {size} bytes"),
        });
        output::line(format_args!(
            "{}: {}{}, {} prisms{}, {} bytes, no holes{}",
            kcol::printable(path),
            built.game(),
            from.unwrap_or_default(),
            built.prism_count(),
            models.unwrap_or_default(),
            built.bytes().len(),
            packed.unwrap_or_default(),
        ))
    }
}

fn outcome(name: &Name, has_wii_types: bool) -> String {
    let became = name.attribute.map_or("dropped".to_owned(), |attribute| output::attribute(attribute, has_wii_types));
    format!("{:>6} triangles  {became} ({})", name.triangles, name.rule)
}
