//! What an encoding is told.

use kcol_format::{Dialect, Layout};
use kcol_source::Up;

use crate::octree::{LEAF_SIZE, Margins};

/// The options of a build, once they are validated and its game is settled. The default is Mario Kart Wii's usual.
#[expect(missing_docs, reason = "`BuildOptions` documents the fields")]
pub struct Recipe {
    pub game: Dialect,
    pub scale: f32,
    pub up: Up,
    pub thickness: Option<f32>,
    pub radius: Option<f32>,
    pub leaf_size: usize,
    pub tolerance: Option<f32>,
    pub lower_walls: f32,
}

impl Default for Recipe {
    fn default() -> Self {
        Self {
            game: Dialect::Wii,
            scale: 1.0,
            up: Up::Y,
            thickness: None,
            radius: None,
            leaf_size: LEAF_SIZE,
            tolerance: None,
            lower_walls: 0.0,
        }
    }
}

impl Recipe {
    /// Whether any geometry ends up elsewhere than in the source.
    pub(crate) fn moves_geometry(&self) -> bool {
        self.scale != 1.0 || self.up != Up::Y || self.lower_walls != 0.0
    }

    /// The thickness and the radius, as the file will store them.
    pub(crate) fn margins(&self) -> Margins {
        let layout = Layout::of(self.game);
        let thickness = self.thickness.unwrap_or(layout.usual_thickness);
        let radius = self.radius.or(layout.usual_radius).unwrap_or(0.0);
        // What does not fit is left for the writer to refuse.
        Margins {
            thickness: layout.height.round(thickness).unwrap_or(thickness),
            radius: layout.position.round(radius).unwrap_or(radius),
        }
    }
}
