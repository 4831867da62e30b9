//! Whether a course seems to be in metres rather than in the game's units.

use kcol_core::triangle::longest_edge;
use kcol_core::{Aabb, Error, Result, Vec3, median};
use kcol_format::{Dialect, Kcl, archive};
use kcol_source::{Content, Source};

use crate::Archive;

/// A whole course in metres is at most about this wide. In the game's units it is a hundred times wider.
const MAX_WIDTH_IN_METRES: f32 = 5000.0;
/// A model narrower than this is smaller than the sphere around one Mario Kart Wii kart.
const KART_WIDTH: f32 = 500.0;
/// Most triangles of a course in metres are shorter than this. In the game's units they are several hundred long.
const MAX_EDGE_IN_METRES: f32 = 50.0;
/// About the size of a Mario Kart 8 course, for one that replaces no other.
const MARIO_KART_8_COURSE: Size = Size { width: 5000.0, edge: 80.0 };

/// How large a course and its triangles are.
#[derive(Clone, Copy)]
struct Size {
    width: f64,
    /// The median of the triangles' longest edges.
    edge: f64,
}

impl Size {
    fn of(kcl: &Kcl) -> Self {
        let triangles = || kcl.prisms().filter_map(|prism| prism.triangle());
        let edge = median(triangles().map(longest_edge));
        // Only the stored corners count, since a rebuilt one may be a stray.
        let bounds = Aabb::of_points(triangles().map(|[stored, ..]| stored.as_vec3()));
        Self { width: f64::from(bounds.size().max_element()).max(edge), edge }
    }

    /// Whether it seems to be in metres, if it replaces `old` in a game with `scale` units to a metre.
    fn is_in_metres_beside(self, old: Self, scale: f64) -> bool {
        let is_small = old.width >= self.width * scale / 2.0 || self.is_nearer_when_scaled(old, scale);
        is_small && self.width < MAX_WIDTH_IN_METRES.into()
    }

    /// Whether the course and its triangles would both be nearer to `other` in size if they were `scale` times as large.
    fn is_nearer_when_scaled(self, other: Self, scale: f64) -> bool {
        other.width > self.width * scale.sqrt() && other.edge > self.edge * scale.sqrt()
    }
}

impl Archive {
    /// Fails if `new`, which was built for `game` from a model with no scale, seems too small for this archive.
    ///
    /// `is_small_for_wii` says whether the model seems to be in metres if it is a whole Mario Kart Wii course.
    pub(crate) fn check_model_units(&self, new: &Kcl, game: Dialect, is_small_for_wii: bool) -> Result<()> {
        let (new, scale) = (Size::of(new), units_per_metre(game));
        let is_small = match &self.old_kcl {
            Some(old) => new.is_in_metres_beside(Size::of(old), scale),
            None => game.is_mario_kart_8() && new.is_nearer_when_scaled(MARIO_KART_8_COURSE, scale),
        };
        // An object's KCL may well be smaller than a kart.
        let may_be_wii_course = game == Dialect::Wii && (self.old_kcl.is_none() || archive::is_course(self.member()));
        if is_small || (may_be_wii_course && is_small_for_wii) {
            let message = format!(
                "the model is too small for this archive, and seems to be in metres; give its scale, such as \
                 --scale {scale}, or --scale 1 if it is in the game's units"
            );
            return Err(Error::bad_input(message).in_file(self.path()));
        }
        Ok(())
    }

    /// Fails if `new`, of whose model nothing is known, seems too small beside the KCL that it would replace.
    pub(crate) fn check_kcl_units(&self, new: &Kcl) -> Result<()> {
        let scale = units_per_metre(self.game(None).unwrap_or(new.dialect));
        if self.old_kcl.as_ref().is_some_and(|old| Size::of(new).is_in_metres_beside(Size::of(old), scale)) {
            let message = format!(
                "the new KCL is too small for this archive, and seems to be in metres; build its model again with a \
                 scale, such as --scale {scale}, or build it into the archive with --scale 1 if it is in the game's units"
            );
            return Err(Error::bad_input(message).in_file(self.path()));
        }
        Ok(())
    }
}

fn units_per_metre(game: Dialect) -> f64 {
    if game.is_mario_kart_8() || matches!(game, Dialect::Ds | Dialect::ThreeDs) { 10.0 } else { 100.0 }
}

/// A hint for a Wii model that seems to be in metres, which names the `command` to give a scale to.
pub(crate) fn in_metres(source: &Source, command: &str) -> Option<String> {
    let (Content::Triangles { corners, .. }, false) = (Content::of(source), source.has_scale()) else { return None };
    let width =
        Aabb::of_points(corners.as_flattened().iter().copied().filter(|point| point.is_finite())).size().max_element();
    let is_short = |&&[a, b, c]: &&[Vec3; 3]| a.distance(b).max(b.distance(c)).max(c.distance(a)) < MAX_EDGE_IN_METRES;
    let is_fine_grained = || 2 * corners.iter().filter(is_short).count() > corners.len();
    (width < KART_WIDTH || (width < MAX_WIDTH_IN_METRES && is_fine_grained())).then(|| {
        format!(
            "the model is only {width:.1} units wide, and Mario Kart Wii has about 100 to a metre; if it is in metres, \
             {command} with --scale 100"
        )
    })
}
