use std::process::ExitCode;

use kcol::author::{self, TypeCount, VariantCount};
use kcol::{Dialect, Mesh, Settings, Source};
use serde_json::json;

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
        if self.json { output::json(&summary.json()) } else { output::fields(&summary.fields()) }?;
        Ok(ExitCode::SUCCESS)
    }
}

struct Summary<'a> {
    source: &'a Source,
    degenerate: usize,
    bounds: Option<[[f32; 3]; 2]>,
    types: Vec<TypeCount>,
}

impl<'a> Summary<'a> {
    fn of(source: &'a Source) -> kcol::Result<Self> {
        // Thickness has no bearing on any of this, and a mesh without it is quicker to make.
        let mut settings = Settings::default();
        settings.thickness = Some(0.0);
        let mesh = Mesh::with_settings(source, &settings)?;
        let degenerate = mesh.prism_count() - mesh.faces().count();
        Ok(Self { source, degenerate, bounds: mesh.bounds(), types: author::count_types(source) })
    }

    fn type_json(&self, count: &TypeCount) -> serde_json::Value {
        let variant = |it: &VariantCount| json!({ "variant": it.number, "name": it.name, "prisms": it.prisms });
        let bit = |prisms: usize| self.source.has_wii_types().then_some(prisms);
        json!({
            "type": count.number,
            "name": count.name,
            "prisms": count.prisms,
            "variants": count.variants.iter().map(variant).collect::<Vec<_>>(),
            "trickable": bit(count.trickable),
            "reject": bit(count.reject),
            "soft": bit(count.soft),
        })
    }

    /// The game, where the dialect does not tell it.
    fn game(&self) -> Option<&'static str> {
        self.source.game().filter(|game| *game != game.stored()).map(Dialect::name)
    }

    fn json(&self) -> serde_json::Value {
        let float = |value: Option<f32>| serde_json::Value::from(value.map(Float));
        let mut json = json!({
            "dialect": self.source.dialect().map(|dialect| dialect.name()),
            "models": self.source.models(),
            "prisms": self.source.prism_count(),
            "degenerate": self.degenerate,
            "thickness": float(self.source.thickness()),
            "sphere_radius": float(self.source.sphere_radius()),
            "min": self.bounds.map(|[min, _]| output::json_point(min)),
            "max": self.bounds.map(|[_, max]| output::json_point(max)),
            "types": self.types.iter().map(|count| self.type_json(count)).collect::<Vec<_>>(),
        });
        if let Some(game) = self.game() {
            json["game"] = game.into();
        }
        json
    }

    fn fields(&self) -> Vec<(&'static str, String)> {
        const MAX_TYPES_SHOWN: usize = 32;
        let or_none = |value: Option<String>| value.unwrap_or_else(|| "none".to_owned());
        let float = |value: Option<f32>| or_none(value.map(|value| Float(value).to_string()));
        let mut fields = vec![
            ("dialect", or_none(self.source.dialect().map(|dialect| dialect.to_string()))),
            ("models", self.source.models().to_string()),
            ("prisms", self.source.prism_count().to_string()),
            ("degenerate", self.degenerate.to_string()),
            ("thickness", float(self.source.thickness())),
            ("sphere_radius", float(self.source.sphere_radius())),
            ("min", or_none(self.bounds.map(|[min, _]| output::text_point(min)))),
            ("max", or_none(self.bounds.map(|[_, max]| output::text_point(max)))),
        ];
        fields.splice(1..1, self.game().map(|game| ("game", game.to_owned())));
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
