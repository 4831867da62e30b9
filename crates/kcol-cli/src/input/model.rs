//! The arguments that bring a model into the game's units and axes.

use kcol::Source;
use kcol::author::Up;

/// A model's scale and its up axis.
#[derive(Clone, Copy, clap::Args)]
#[command(next_help_heading = "Opening the file")]
pub struct ModelArgs {
    #[command(flatten)]
    pub scale: ScaleArgs,
    /// The axis that points up in a model
    #[arg(long, value_name = "y|z", default_value = "y")]
    pub up: Up,
}

/// A model's scale alone, for the commands that take queries in the model's own axes.
#[derive(Clone, Copy, clap::Args)]
#[command(next_help_heading = "Opening the file")]
pub struct ScaleArgs {
    /// Multiply a model's coordinates by this, such as 100 for one in metres [default: 1]
    #[arg(long = "scale", value_name = "N", allow_negative_numbers = true)]
    pub factor: Option<f32>,
}

impl ModelArgs {
    /// The model as its build would place it. It is an error if that would change a KCL.
    pub fn apply(self, source: &Source) -> kcol::Result<Source> {
        self.scale.apply(source)?.turned_upright(self.up)
    }
}

impl ScaleArgs {
    /// The model at its scale. It is an error if that would change a KCL.
    pub fn apply(self, source: &Source) -> kcol::Result<Source> {
        self.factor.map_or_else(|| Ok(source.clone()), |factor| source.scaled(factor))
    }
}
