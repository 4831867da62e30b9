//! The arguments that say which faces are floors.

use kcol::Surfaces;

/// How to tell floors from walls.
#[derive(clap::Args)]
#[command(next_help_heading = "Floors and walls (either option tells them by slope, even where a file has types)")]
pub struct SurfaceArgs {
    /// Which way is up: an axis such as z or -y, or a direction X,Y,Z. It turns no coordinates [default: y]
    #[arg(long, value_name = "AXIS", value_parser = direction, allow_hyphen_values = true)]
    up: Option<[f32; 3]>,
    /// The steepest floor, in degrees [default: 50]
    #[arg(long, value_name = "DEGREES", value_parser = angle, allow_hyphen_values = true)]
    max_slope: Option<f32>,
}

impl SurfaceArgs {
    /// The floors and walls that were asked for, if any, with the solid and one-way types of `own`.
    pub fn applied_to(&self, own: Surfaces) -> Option<Surfaces> {
        let by_slope = Surfaces::by_slope(self.up.unwrap_or([0.0, 1.0, 0.0]), self.max_slope.unwrap_or(50.0));
        let is_asked = self.up.is_some() || self.max_slope.is_some();
        is_asked.then_some(by_slope.with_solid(own.solid()).with_one_way(own.one_way()))
    }
}

fn direction(text: &str) -> Result<[f32; 3], String> {
    if text.contains(',') {
        let direction = super::numbers::<3>(text)?;
        // Scaled, so that its length can neither overflow nor vanish.
        let largest = direction.map(f32::abs).into_iter().fold(0.0, f32::max);
        return if largest > 0.0 {
            Ok(direction.map(|part| part / largest))
        } else {
            Err("it must not be zero".to_owned())
        };
    }
    let sign = if text.starts_with('-') { -1.0 } else { 1.0 };
    match text.strip_prefix(['-', '+']).unwrap_or(text) {
        "x" | "X" => Ok([sign, 0.0, 0.0]),
        "y" | "Y" => Ok([0.0, sign, 0.0]),
        "z" | "Z" => Ok([0.0, 0.0, sign]),
        _ => Err("give an axis such as z or -y, or a direction such as 0,0,1".to_owned()),
    }
}

fn angle(text: &str) -> Result<f32, String> {
    let [degrees] = super::numbers(text)?;
    if (0.0..=180.0).contains(&degrees) { Ok(degrees) } else { Err("it must be from 0 to 180 degrees".to_owned()) }
}
