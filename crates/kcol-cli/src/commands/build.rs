use std::path::PathBuf;
use std::process::ExitCode;

use kcol::author::{self, BuildOptions, Built, Up};
use kcol::{Dialect, Mask, Name, Source};
use serde_json::{Value, json};

use crate::input::{self, OpenArgs};
use crate::output::{self, Float};

/// Build a KCL from a model, or repair or convert a KCL
///
/// The file is searched for holes before it is written, and an existing one is replaced only then.
#[derive(clap::Args)]
#[command(allow_negative_numbers = true)]
pub struct Args {
    /// An OBJ, a glTF, a KCL of any dialect, or an archive that holds one
    file: PathBuf,
    /// The KCL to write
    #[arg(short, long, value_name = "OUT.kcl")]
    output: PathBuf,
    /// The dialect to write
    #[arg(long, value_name = "NAME", value_parser = input::dialect_parser(), ignore_case = true, default_value = "wii")]
    dialect: Dialect,
    /// The dialect to read, for the rare KCL whose bytes do not tell
    #[arg(long, value_name = "NAME", value_parser = input::dialect_parser(), ignore_case = true)]
    #[arg(hide_possible_values = true)]
    input_dialect: Option<Dialect>,
    /// Attributes for a model's names, or new numbers for a KCL's [default: the .flag file beside a model]
    #[arg(long, value_name = "F.flag")]
    flags: Option<PathBuf>,
    /// Multiply every coordinate by this
    #[arg(long, value_name = "N", default_value_t = BuildOptions::default().scale)]
    scale: f32,
    /// The axis that points up in the model
    #[arg(long, value_name = "AXIS", ignore_case = true, default_value = "y")]
    up: Axis,
    /// How far prisms extend behind their faces [default: the dialect's, or a rebuilt file's own]
    #[arg(long, value_name = "N", value_parser = input::length)]
    thickness: Option<f32>,
    /// The largest sphere that the game may ask about [default: the dialect's, or a rebuilt file's own]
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
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Axis {
    Y,
    Z,
}

impl Args {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let source = OpenArgs { dialect: self.input_dialect, flags: self.flags.clone() }.source(&self.file)?;
        output::make_way_for(&self.output);
        let built = output::with_spinner("building", || author::build(&source, &self.options()))?;
        built.save(&self.output)?;
        for warning in built.warnings() {
            output::warn(format_args!("{}: {warning}", kcol::printable(&self.file)));
        }
        if self.json {
            output::json(&self.json_report(&source, &built))?;
        } else {
            self.print_report(&source, &built)?;
        }
        Ok(ExitCode::SUCCESS)
    }

    fn options(&self) -> BuildOptions {
        let mut options = BuildOptions::default();
        options.dialect = self.dialect;
        options.scale = self.scale;
        options.up = match self.up {
            Axis::Y => Up::Y,
            Axis::Z => Up::Z,
        };
        options.thickness = self.thickness;
        options.radius = self.radius;
        options.leaf_size = self.leaf_size;
        options.tolerance = self.tolerance;
        options.lower_walls = self.lower_walls;
        options
    }

    fn print_report(&self, source: &Source, built: &Built) -> std::io::Result<()> {
        let has_wii_types = source.has_wii_types() && self.dialect == Dialect::Wii;
        let rows: Vec<_> = source.names().iter().map(|name| (label(name), outcome(name, has_wii_types))).collect();
        output::fields(&rows.iter().map(|(label, outcome)| (label.as_str(), outcome.clone())).collect::<Vec<_>>())?;

        let from = source.dialect().filter(|&own| own != self.dialect).map(|own| format!(" (from {own})"));
        let models = (built.models() > 1).then(|| format!(" in {} models", built.models()));
        output::line(format_args!(
            "{}: {}{}, {} prisms{}, {} bytes, no holes",
            kcol::printable(&self.output),
            self.dialect,
            from.unwrap_or_default(),
            built.prism_count(),
            models.unwrap_or_default(),
            built.bytes().len(),
        ))
    }

    fn json_report(&self, source: &Source, built: &Built) -> Value {
        let name = |name: &Name| {
            let Name { group, material, triangles, attribute, .. } = name;
            json!({ "group": group, "material": material, "triangles": triangles, "attribute": attribute })
        };
        json!({
            "dialect": self.dialect.name(),
            "models": built.models(),
            "prisms": built.prism_count(),
            "bytes": built.bytes().len(),
            "tolerance": Value::from(Float(built.tolerance())),
            "degenerate": built.degenerate(),
            "needles": built.needles(),
            "names": source.names().iter().map(name).collect::<Value>(),
        })
    }
}

fn label(name: &Name) -> String {
    let label = match (name.group.as_str(), name.material.as_str()) {
        ("", "") => "(no name)".to_owned(),
        ("", only) | (only, "") => only.to_owned(),
        (group, material) if group == material => group.to_owned(),
        (group, material) => format!("{group} / {material}"),
    };
    // Control characters in a name could be terminal escape sequences.
    label.replace(char::is_control, "?")
}

fn outcome(name: &Name, has_wii_types: bool) -> String {
    let became = match name.attribute {
        Some(attribute) if has_wii_types => format!("{attribute:#06X} {}", Mask::type_name(attribute)),
        Some(attribute) => format!("{attribute:#06X}"),
        None => "dropped".to_owned(),
    };
    format!("{:>6} triangles  {became} ({})", name.triangles, name.rule)
}
