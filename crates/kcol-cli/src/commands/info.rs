use std::collections::BTreeMap;
use std::process::ExitCode;

use kcol::{Mask, Mesh, Settings, Source};
use serde_json::json;

use crate::input::FileArgs;
use crate::output::{self, Float};

/// Describe a file: its dialect, size, bounds and surface types
///
/// The bounds leave out degenerate prisms, which have no area or are not finite. Types have names only where the
/// attributes are Mario Kart Wii's; elsewhere each raw attribute is listed.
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
}

impl Args {
    pub fn run(self) -> anyhow::Result<ExitCode> {
        let source = self.input.source()?;
        let summary = Summary::of(&source)?;
        if self.json { output::json(&summary.json()) } else { output::fields(&summary.fields()) }?;
        Ok(ExitCode::SUCCESS)
    }
}

struct Summary<'a> {
    source: &'a Source,
    degenerate: usize,
    bounds: Option<[[f32; 3]; 2]>,
    /// The number of prisms of each type, or of each attribute where types mean nothing.
    types: BTreeMap<u16, usize>,
}

impl<'a> Summary<'a> {
    fn of(source: &'a Source) -> kcol::Result<Self> {
        // Thickness has no bearing on any of this, and a mesh without it is quicker to make.
        let mut settings = Settings::default();
        settings.thickness = Some(0.0);
        let mesh = Mesh::with_settings(source, &settings)?;
        let prisms = 0..mesh.prism_count() as u32;
        let mut types = BTreeMap::new();
        for attribute in prisms.filter_map(|prism| mesh.attribute(prism)) {
            *types.entry(if source.has_wii_types() { attribute & 31 } else { attribute }).or_default() += 1;
        }
        let degenerate = mesh.prism_count() - mesh.faces().count();
        Ok(Self { source, degenerate, bounds: mesh.bounds(), types })
    }

    fn type_name(&self, number: u16) -> Option<&'static str> {
        self.source.has_wii_types().then(|| Mask::type_name(number))
    }

    fn json(&self) -> serde_json::Value {
        let entry = |(&number, prisms)| json!({ "type": number, "name": self.type_name(number), "prisms": prisms });
        let float = |value: Option<f32>| serde_json::Value::from(value.map(Float));
        json!({
            "dialect": self.source.dialect().map(|dialect| dialect.name()),
            "models": self.source.models(),
            "prisms": self.source.prism_count(),
            "degenerate": self.degenerate,
            "thickness": float(self.source.thickness()),
            "sphere_radius": float(self.source.sphere_radius()),
            "min": self.bounds.map(|[min, _]| output::json_point(min)),
            "max": self.bounds.map(|[_, max]| output::json_point(max)),
            "types": self.types.iter().map(entry).collect::<Vec<_>>(),
        })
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
        let row = |(&number, prisms): (&u16, &usize)| match self.type_name(number) {
            Some(name) => format!("{number:#04X} {name:24} {prisms:>7} prisms"),
            None => format!("attribute {number:<5} {prisms:>7} prisms"),
        };
        let hidden = self.types.len().saturating_sub(MAX_TYPES_SHOWN);
        let more = (hidden > 0).then(|| format!("and {hidden} more, which --json lists"));
        let labels = ["types"].into_iter().chain(std::iter::repeat(""));
        fields.extend(labels.zip(self.types.iter().take(MAX_TYPES_SHOWN).map(row).chain(more)));
        fields
    }
}
