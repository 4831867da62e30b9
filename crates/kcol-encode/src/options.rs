//! The options of a build.

use kcol_format::Layout;
use kcol_octree::Margins;
use kcol_source::{Archive, Dialect, Error, Result, Source, Up};

/// How to build a KCL. The defaults suit Mario Kart Wii.
///
/// Lengths are in the units of the finished file, after scaling.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct BuildOptions {
    /// The dialect to write. The default is [`Dialect::Wii`], whatever the source is.
    pub dialect: Dialect,
    /// What every coordinate is multiplied by. The default is 1.
    pub scale: f32,
    /// Which way is up in the source.
    pub up: Up,
    /// How far prisms extend behind their faces.
    ///
    /// By default a KCL rebuilt in its own dialect keeps its thickness, as does a Mario Kart 8 file converted between
    /// `wiiu` and `switch`. Anything else gets the dialect's usual one.
    pub thickness: Option<f32>,
    /// The largest sphere that the game may query with, in a dialect that stores one. It defaults as the thickness
    /// does.
    pub radius: Option<f32>,
    /// The most prisms that a leaf should list. Leaves along the road get fewer, and dense places may need more.
    ///
    /// A lower number makes look-ups faster and the file larger. The default is 40; try 20 to 80.
    pub leaf_size: usize,
    /// How far a corner may move so that prisms can share positions and normals.
    ///
    /// The default is 0.002 for a model and 0 for a KCL. Only if the normals do not then fit does it rise, to 1 at
    /// most, and with a warning. A value given here never rises.
    pub tolerance: Option<f32>,
    /// How far to lower every wall that is within 45 degrees of upright, to hide top edges that poke through a road.
    /// The default is 0.
    pub lower_walls: f32,
}

impl Default for BuildOptions {
    fn default() -> Self {
        Self {
            dialect: Dialect::Wii,
            scale: 1.0,
            up: Up::Y,
            thickness: None,
            radius: None,
            leaf_size: kcol_octree::LEAF_SIZE,
            tolerance: None,
            lower_walls: 0.0,
        }
    }
}

impl BuildOptions {
    /// Prepares to build `source` into `archive`, by taking the dialect of the KCL that is there.
    ///
    /// It takes that KCL's thickness and radius too, unless they are set or `source` is a KCL of the same game. One
    /// dialect can serve several games, so its usual numbers may not suit this one.
    pub fn match_archive(&mut self, archive: &Archive, source: &Source) {
        self.dialect = archive.dialect().unwrap_or(self.dialect);
        if !self.is_for_game_of(source) {
            let is_usable = |length: &f32| length.is_finite() && *length > 0.0;
            self.thickness = self.thickness.or(archive.thickness().filter(is_usable));
            self.radius = self.radius.or(archive.sphere_radius().filter(is_usable));
        }
    }

    pub(crate) fn validate(&self) -> Result<()> {
        let refuse = |name: &str, value: f32, allowed: &str| {
            Err(Error::bad_input(format!("the {name} is {value}; give a finite number {allowed}")))
        };
        for (name, value) in [("scale", Some(self.scale)), ("thickness", self.thickness)] {
            if let Some(value) = value.filter(|&value| !(value > 0.0 && value.is_finite())) {
                return refuse(name, value, "above 0");
            }
        }
        let lowering = Some(self.lower_walls);
        for (name, value) in [("radius", self.radius), ("tolerance", self.tolerance), ("lowering of walls", lowering)] {
            if let Some(value) = value.filter(|value| !(0.0..f32::INFINITY).contains(value)) {
                return refuse(name, value, "that is not negative");
            }
        }
        if self.leaf_size == 0 {
            return refuse("leaf size", 0.0, "above 0");
        }
        if self.radius.is_some_and(|radius| radius > 0.0) && !Layout::of(self.dialect).has_radius() {
            return Err(Error::bad_input(format!("a {} file stores no sphere radius; leave it out", self.dialect)));
        }
        Ok(())
    }

    /// Whether any geometry ends up elsewhere than in the source.
    pub(crate) fn moves_geometry(&self) -> bool {
        self.scale != 1.0 || self.up != Up::Y || self.lower_walls != 0.0
    }

    /// Whether `source` is a KCL of the game that is being built for. Mario Kart 8 has two dialects.
    fn is_for_game_of(&self, source: &Source) -> bool {
        match (source.dialect(), self.dialect) {
            (Some(Dialect::WiiU), Dialect::Switch) => true,
            // Odyssey shares the dialect, and a radius of 0 is no kart game's.
            (Some(Dialect::Switch), Dialect::WiiU) => source.sphere_radius().is_some_and(|radius| radius > 0.0),
            (own, wanted) => own == Some(wanted),
        }
    }

    /// The thickness and the radius, as the file will store them.
    pub(crate) fn margins(&self, source: &Source) -> Margins {
        let layout = Layout::of(self.dialect);
        let same_game = Some(source).filter(|source| self.is_for_game_of(source));
        let thickness = self.thickness.or(same_game.and_then(Source::thickness)).unwrap_or(layout.usual_thickness);
        let radius = self.radius.or(same_game.and_then(Source::sphere_radius)).or(layout.usual_radius).unwrap_or(0.0);
        // What does not fit is left for the writer to refuse.
        Margins {
            thickness: layout.height.round(thickness).unwrap_or(thickness),
            radius: layout.position.round(radius).unwrap_or(radius),
        }
    }
}
