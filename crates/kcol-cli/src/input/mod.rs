//! What the commands read: the course, files of queries, and the arguments that say how.

mod cures;
mod decimal;
mod header;
mod model;
mod play;
pub mod queries;
mod sheet;
mod surfaces;

use std::path::{Path, PathBuf};

use clap::builder::{PossibleValuesParser, TypedValueParser};
use kcol::{Dialect, Mask, Mesh, OpenOptions, Prefer, Settings, Source};

use crate::output;
pub use cures::{CureArgs, USUAL_LOWERING};
pub use model::{ModelArgs, ScaleArgs};
pub use play::PlayArgs;
use surfaces::SurfaceArgs;

/// The file that a command works on, and how to open it.
#[derive(clap::Args)]
pub struct FileArgs {
    /// A KCL of any dialect, an archive that holds one (track.szs, or track.szs/name.kcl to choose), an OBJ or a glTF
    pub file: PathBuf,
    #[command(flatten)]
    pub open: ReadArgs,
}

impl FileArgs {
    /// Opens the file, and prints its warnings.
    pub fn source(&self) -> anyhow::Result<Source> {
        self.open.source(&self.file)
    }
}

/// How to read a file, and how to place it if it is a model.
#[derive(clap::Args)]
pub struct OpenArgs {
    #[command(flatten)]
    pub read: ReadArgs,
    #[command(flatten)]
    pub model: ModelArgs,
}

impl OpenArgs {
    /// Opens `path`, and prints its warnings.
    pub fn source(&self, path: &Path) -> anyhow::Result<Source> {
        Ok(self.model.apply(&self.read.source(path)?)?)
    }
}

/// How to read a file.
#[derive(clap::Args)]
#[command(next_help_heading = "Opening the file")]
pub struct ReadArgs {
    /// The KCL's dialect or game, for the rare file whose bytes do not tell
    #[arg(long, value_name = "NAME", value_parser = dialect_parser(), ignore_case = true)]
    pub dialect: Option<Dialect>,
    /// Attributes for a model's names, or new numbers for a KCL's [default: the .flag file beside a model]
    #[arg(long, value_name = "F.flag")]
    pub flags: Option<PathBuf>,
    #[command(flatten)]
    pub names: NameArgs,
}

/// How a model's names give attributes.
#[derive(Clone, Copy, clap::Args)]
pub struct NameArgs {
    /// Which name wins where a face's names give different attributes
    #[arg(long, value_name = "group|material")]
    pub prefer: Option<Prefer>,
    /// Leave out a model's faces that no name gives an attribute
    #[arg(long)]
    pub skip_unflagged: bool,
}

impl ReadArgs {
    /// Opens `path`, and prints its warnings.
    pub fn source(&self, path: &Path) -> anyhow::Result<Source> {
        let mut options = OpenOptions::default();
        options.dialect = self.dialect;
        options.flags.clone_from(&self.flags);
        options.prefer = self.names.prefer;
        options.skip_unflagged = self.names.skip_unflagged;
        let source = output::with_spinner("reading", || Source::open_with(path, &options))?;
        output::warn_about(path, source.warnings());
        Ok(source)
    }
}

/// What the commands that answer rows of queries have in common.
#[derive(clap::Args)]
pub struct RowArgs {
    /// The types to meet, for rows with no mask: a number (0xEAF8BDFF) or names (road,wall) [default: the solid
    /// ones, and for query all]
    #[arg(long, value_name = "M")]
    pub mask: Option<Mask>,
    /// How to print the rows
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    pub format: output::Format,
    #[command(flatten)]
    surfaces: SurfaceArgs,
    #[command(flatten)]
    input: FileArgs,
    #[command(flatten)]
    scale: ScaleArgs,
}

impl RowArgs {
    /// Opens the file, at its scale.
    pub fn source(&self) -> anyhow::Result<Source> {
        Ok(self.scale.apply(&self.input.source()?)?)
    }

    /// The file's mesh under the default rules. With no `thickness`, it has the source's own.
    pub fn mesh(&self, thickness: Option<f32>) -> anyhow::Result<Mesh> {
        let source = self.source()?;
        let mut settings = Settings::default();
        settings.thickness = thickness;
        settings.surfaces = self.surfaces.applied_to(source.surfaces());
        Ok(Mesh::with_settings(&source, &settings)?)
    }
}

/// Parses a dialect, and lists the choices in the help.
pub fn dialect_parser() -> impl TypedValueParser<Value = Dialect> {
    PossibleValuesParser::new(Dialect::choices().map(Dialect::name)).try_map(|name| name.parse::<Dialect>())
}

/// Parses an argument of `N` finite numbers with commas between them.
pub fn numbers<const N: usize>(text: &str) -> Result<[f32; N], String> {
    let number = |part: &str| {
        let value = part.trim().parse().ok().filter(|value: &f32| value.is_finite());
        value.ok_or_else(|| format!("`{}` is not a finite number", part.trim()))
    };
    let values = text.split(',').map(number).collect::<Result<Vec<_>, _>>()?;
    values
        .try_into()
        .map_err(|values: Vec<_>| format!("it needs {N} numbers with commas between, not {}", values.len()))
}

/// Parses an argument that is a finite length, 0 or more.
pub fn length(text: &str) -> Result<f32, String> {
    let [value] = numbers(text)?;
    if value >= 0.0 { Ok(value) } else { Err("it must be 0 or more".to_owned()) }
}
