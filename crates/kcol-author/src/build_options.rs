//! The options of a build.

use kcol_core::{Error, Result};
use kcol_encode::Recipe;
use kcol_format::Layout;
use kcol_source::{Dialect, Source, Up, game_of, parsed};
use serde::Deserialize;

use crate::{Archive, FixOptions};

/// How to build a KCL. By default a KCL stays in its dialect, and a model is built for Mario Kart Wii.
///
/// Lengths are in the units of the finished file, after scaling.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct BuildOptions {
    /// The dialect to write. The default is a KCL's own, and [`Dialect::Wii`] for a model.
    ///
    /// [`Dialect::Switch`] serves two games, so it needs a source that is for one of them, or a [radius](Self::radius).
    /// Name [`Dialect::Odyssey`] or [`Dialect::Deluxe`] instead.
    #[serde(deserialize_with = "parsed::option")]
    pub dialect: Option<Dialect>,
    /// What every coordinate is multiplied by. The default is 1.
    ///
    /// A model that seems to be in metres needs another scale, or [`Source::scaled`], before it can go into an archive.
    pub scale: f32,
    /// Which way is up in the source.
    #[serde(deserialize_with = "parsed::value")]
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
    /// With these, the build goes on to make the changes that [`fix`](crate::fix) would, with no check of the result.
    #[serde(skip)]
    pub fix: Option<FixOptions>,
}

impl Default for BuildOptions {
    fn default() -> Self {
        let Recipe { scale, up, thickness, radius, leaf_size, tolerance, lower_walls, .. } = Recipe::default();
        Self { dialect: None, scale, up, thickness, radius, leaf_size, tolerance, lower_walls, fix: None }
    }
}

impl BuildOptions {
    /// Prepares to build `source` into `archive`, by taking the dialect of the KCL that is there.
    ///
    /// It takes that KCL's thickness and radius too, unless they are set or `source` is a KCL of the same game, since
    /// the game's usual numbers may not suit this course.
    pub fn match_archive(&mut self, archive: &Archive, source: &Source) {
        self.dialect = archive.game(self.dialect);
        if let Some(old) = &archive.old_kcl
            && !self.game(source).is_ok_and(|game| is_for(source, game))
        {
            let is_usable = |length: &f32| length.is_finite() && *length > 0.0;
            self.thickness = self.thickness.or(Some(old.models[0].thickness).filter(is_usable));
            self.radius = self.radius.or(old.models[0].sphere_radius.filter(is_usable));
        }
    }

    /// The dialect that `source` is built in, with [`Dialect::Switch`] settled as one of its games.
    pub(crate) fn game(&self, source: &Source) -> Result<Dialect> {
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

    fn validate(&self, game: Dialect) -> Result<()> {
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

    /// The options for `source`, validated, with its game settled and its own thickness and radius if it keeps them.
    pub(crate) fn recipe(&self, source: &Source) -> Result<Recipe> {
        let game = self.game(source)?;
        self.validate(game)?;
        let same_game = Some(source).filter(|source| is_for(source, game));
        let thickness = self.thickness.or(same_game.and_then(Source::thickness));
        let radius = self.radius.or(same_game.and_then(Source::sphere_radius));
        let Self { scale, up, leaf_size, tolerance, lower_walls, .. } = *self;
        Ok(Recipe { game, scale, up, thickness, radius, leaf_size, tolerance, lower_walls })
    }
}

/// Whether `source` is a KCL for `game`. Mario Kart 8 is one game on both its consoles.
fn is_for(source: &Source, game: Dialect) -> bool {
    source.game().is_some_and(|own| own == game || (own.is_mario_kart_8() && game.is_mario_kart_8()))
}
