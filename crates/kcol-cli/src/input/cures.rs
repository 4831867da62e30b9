//! The arguments that say what `fix` changes, which `build` takes too.

use kcol::Mask;
use kcol::author::{AttributeEdit, BeanCure, FixOptions, HorizontalWallCure};

/// How far bean corners are lowered if no distance is given.
pub const USUAL_LOWERING: &str = "30";

/// What to change in a course.
#[derive(clap::Args)]
#[command(next_help_heading = "Fixing")]
#[command(group = clap::ArgGroup::new("bits").multiple(true))]
pub struct CureArgs {
    /// Leave bean corners as they are
    #[arg(long, conflicts_with = "lower_bean_corners")]
    keep_bean_corners: bool,
    /// Drop slivers, degenerate prisms, and strays that reach far beyond the course
    #[arg(long)]
    drop_slivers: bool,
    /// Drop every road that faces down
    #[arg(long)]
    drop_undersides: bool,
    /// Drop the walls that face up, or make them road
    #[arg(long, value_name = "CURE", value_parser = ["drop", "road"], ignore_case = true)]
    horizontal_walls: Option<String>,
    /// Move a bare KCL. The course's model and KMP must then be moved too
    #[arg(long = "move", value_name = "X,Y,Z", value_parser = super::numbers::<3>, allow_hyphen_values = true)]
    translation: Option<[f32; 3]>,
    /// Set these bits of attributes: a number such as 0x2000, or some of trickable,reject,soft
    #[arg(long, value_name = "BITS", value_parser = bits, group = "bits")]
    set: Option<u16>,
    /// Clear these bits of attributes, before any are set
    #[arg(long, value_name = "BITS", value_parser = bits, group = "bits")]
    clear: Option<u16>,
    /// Set and clear bits only in these types, such as road,boost-ramp
    #[arg(long, value_name = "M", requires = "bits")]
    types: Option<Mask>,
    /// Set and clear bits only in prisms whose centroid is in the box with these opposite corners
    #[arg(long, value_name = "X,Y,Z,X,Y,Z", value_parser = super::numbers::<6>, allow_hyphen_values = true, requires = "bits")]
    region: Option<[f32; 6]>,
}

impl CureArgs {
    /// The options, with the distance to lower bean corners by. Each command has a name of its own for that.
    pub fn options(&self, lower_bean_corners: Option<f32>) -> FixOptions {
        let mut options = FixOptions::default();
        options.bean_corners = match lower_bean_corners {
            Some(_) => BeanCure::Lower,
            None if self.keep_bean_corners => BeanCure::Keep,
            None => BeanCure::Soften,
        };
        options.lower_by = lower_bean_corners.unwrap_or(options.lower_by);
        options.horizontal_walls = match &self.horizontal_walls {
            Some(cure) if cure.eq_ignore_ascii_case("drop") => HorizontalWallCure::Drop,
            Some(_) => HorizontalWallCure::Road,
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
        options
    }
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
