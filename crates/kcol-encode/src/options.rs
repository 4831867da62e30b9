//! The options of a build.

use kcol_core::{Error, Result};
use kcol_format::Layout;
use kcol_octree::Margins;
use kcol_source::{Archive, Dialect, Source, Up, game_of};

/// How to build a KCL. By default a KCL stays in its dialect, and a model is built for Mario Kart Wii.
///
/// Lengths are in the units of the finished file, after scaling.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct BuildOptions {
    /// The dialect to write. The default is a KCL's own, and [`Dialect::Wii`] for a model.
    ///
    /// [`Dialect::Switch`] serves two games, so it needs a source that is for one of them, or a [radius](Self::radius).
    /// Name [`Dialect::Odyssey`] or [`Dialect::Deluxe`] instead.
    pub dialect: Option<Dialect>,
    /// What every coordinate is multiplied by. The default is 1.
    ///
    /// A model that seems to be in metres needs another scale, or [`Source::scaled`], before it can go into an archive.
    pub scale: f32,
    /// Which way is up in the source.
    pub up: Up,
    /// How far prisms extend behind their faces.
    ///
    /// By default a KCL rebuilt for its own game keeps its thickness, as does a Mario Kart 8 file converted between
    /// `wiiu` and `deluxe`. Anything else gets the dialect's usual one.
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
            dialect: None,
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
    /// It takes that KCL's thickness and radius too, unless they are set or `source` is a KCL of the same game, since
    /// the game's usual numbers may not suit this course.
    pub fn match_archive(&mut self, archive: &Archive, source: &Source) {
        self.dialect = archive.game(self.dialect);
        if !self.game(source).is_ok_and(|game| is_for(source, game)) {
            let is_usable = |length: &f32| length.is_finite() && *length > 0.0;
            self.thickness = self.thickness.or(archive.thickness().filter(is_usable));
            self.radius = self.radius.or(archive.sphere_radius().filter(is_usable));
        }
    }

    /// The dialect that `source` is built in, with [`Dialect::Switch`] settled as one of its games.
    #[doc(hidden)]
    pub fn game(&self, source: &Source) -> Result<Dialect> {
        match (self.dialect, source.game()) {
            (None, own) => Ok(own.unwrap_or(Dialect::Wii)),
            (Some(Dialect::Switch), Some(Dialect::Odyssey)) => Ok(Dialect::Odyssey),
            (Some(Dialect::Switch), Some(Dialect::Deluxe | Dialect::WiiU)) => Ok(Dialect::Deluxe),
            (Some(Dialect::Switch), _) if self.radius.is_none() => Err(Error::bad_input(
                "the dialect switch serves two games, which need different radii; choose odyssey or deluxe",
            )),
            (Some(dialect), _) => Ok(game_of(dialect, None, self.radius)),
        }
    }

    pub(crate) fn validate(&self, game: Dialect) -> Result<()> {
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
        if self.radius.is_some_and(|radius| radius > 0.0) && !Layout::of(game).has_radius() {
            return Err(Error::bad_input(format!("a {game} file stores no sphere radius; leave it out")));
        }
        Ok(())
    }

    /// Whether any geometry ends up elsewhere than in the source.
    pub(crate) fn moves_geometry(&self) -> bool {
        self.scale != 1.0 || self.up != Up::Y || self.lower_walls != 0.0
    }

    /// The thickness and the radius, as the file will store them.
    pub(crate) fn margins(&self, source: &Source, game: Dialect) -> Margins {
        let layout = Layout::of(game);
        let same_game = Some(source).filter(|source| is_for(source, game));
        let thickness = self.thickness.or(same_game.and_then(Source::thickness)).unwrap_or(layout.usual_thickness);
        let radius = self.radius.or(same_game.and_then(Source::sphere_radius)).or(layout.usual_radius).unwrap_or(0.0);
        // What does not fit is left for the writer to refuse.
        Margins {
            thickness: layout.height.round(thickness).unwrap_or(thickness),
            radius: layout.position.round(radius).unwrap_or(radius),
        }
    }
}

/// Whether `source` is a KCL for `game`. Mario Kart 8 is one game on both its consoles.
fn is_for(source: &Source, game: Dialect) -> bool {
    source.game().is_some_and(|own| own == game || (own.is_mario_kart_8() && game.is_mario_kart_8()))
}
