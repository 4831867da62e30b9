use std::process::ExitCode;

use kcol::author::{self, TypeCount, VariantCount};
use kcol::{Dialect, Mesh, Settings, Source};
use serde::Serialize;

use crate::input::{FileArgs, ModelArgs};
use crate::output::{self, Float};

/// Describe a file: its dialect, size, bounds and surface types
///
/// The bounds leave out degenerate prisms, which have no area or are not finite. Where the attributes are Mario
/// Kart Wii's, each type is listed with its variants and its trickable, reject and soft bits. Elsewhere each raw
/// attribute is listed.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  kcol info course.kcl
  kcol info track.szs --json")]
pub struct Args {
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    input: FileArgs,
    #[command(flatten)]
    model: ModelArgs,
}

impl Args {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let source = self.model.apply(&self.input.source()?)?;
        let summary = Summary::of(&source)?;
        if self.json { output::json(&summary) } else { output::fields(&summary.fields()) }?;
        Ok(ExitCode::SUCCESS)
    }
}

#[derive(Serialize)]
struct Summary {
    dialect: Option<&'static str>,
    /// The game, where the dialect does not tell it.
    #[serde(skip_serializing_if = "Option::is_none")]
    game: Option<&'static str>,
    models: usize,
    prisms: usize,
    degenerate: usize,
    thickness: Option<f32>,
    sphere_radius: Option<f32>,
    min: Option<[f32; 3]>,
    max: Option<[f32; 3]>,
    types: Vec<TypeCount>,
}

impl Summary {
    fn of(source: &Source) -> kcol::Result<Self> {
        // Thickness has no bearing on any of this, and a mesh without it is quicker to make.
        let mut settings = Settings::default();
        settings.thickness = Some(0.0);
        let mesh = Mesh::with_settings(source, &settings)?;
        Ok(Self {
            dialect: source.dialect().map(Dialect::name),
            game: source.game().filter(|game| *game != game.stored()).map(Dialect::name),
            models: source.models(),
            prisms: source.prism_count(),
            degenerate: mesh.prism_count() - mesh.faces().count(),
            thickness: source.thickness(),
            sphere_radius: source.sphere_radius(),
            min: mesh.bounds().map(|[min, _]| min),
            max: mesh.bounds().map(|[_, max]| max),
            types: author::count_types(source),
        })
    }

    fn fields(&self) -> Vec<(&'static str, String)> {
        const MAX_TYPES_SHOWN: usize = 32;
        let or_none = |value: Option<String>| value.unwrap_or_else(|| "none".to_owned());
        let float = |value: Option<f32>| or_none(value.map(|value| Float(value).to_string()));
        let mut fields = vec![
            ("dialect", or_none(self.dialect.map(str::to_owned))),
            ("models", self.models.to_string()),
            ("prisms", self.prisms.to_string()),
            ("degenerate", self.degenerate.to_string()),
            ("thickness", float(self.thickness)),
            ("sphere_radius", float(self.sphere_radius)),
            ("min", or_none(self.min.map(output::text_point))),
            ("max", or_none(self.max.map(output::text_point))),
        ];
        fields.splice(1..1, self.game.map(|game| ("game", game.to_owned())));
        let hidden = self.types.len().saturating_sub(MAX_TYPES_SHOWN);
        let more = (hidden > 0).then(|| format!("and {hidden} more, which --json lists"));
        let labels = ["types"].into_iter().chain(std::iter::repeat(""));
        fields.extend(labels.zip(self.types.iter().take(MAX_TYPES_SHOWN).map(type_row).chain(more)));
        fields
    }
}

fn type_row(count: &TypeCount) -> String {
    let TypeCount { number, prisms, .. } = count;
    let Some(name) = count.name else { return format!("attribute {number:<5} {prisms:>7} prisms") };
    let variant = |variant: &VariantCount| {
        let name = variant.name.map(|name| format!(" {name}")).unwrap_or_default();
        format!("{}{name} ({})", variant.number, variant.prisms)
    };
    let variants: Vec<String> = count.variants.iter().map(variant).collect();
    let mut parts = vec![format!("variant {}", variants.join(", "))];
    let bits = [("trickable", count.trickable), ("reject", count.reject), ("soft", count.soft)];
    parts.extend(bits.iter().filter(|(_, prisms)| *prisms > 0).map(|(bit, prisms)| format!("{prisms} {bit}")));
    format!("{number:#04X} {name:24} {prisms:>7} prisms  {}", parts.join("; "))
}
