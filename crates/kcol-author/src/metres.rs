//! Whether a model that is about to replace a KCL seems to be in metres rather than in the game's units.

use kcol_format::{Kcl, archive};
use kcol_math::Aabb;
use kcol_source::{Archive, Dialect};

use crate::strays::median;
use crate::warnings::MAX_WIDTH_IN_METRES;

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
        let edge = median(triangles().map(|[a, b, c]| a.distance(b).max(b.distance(c)).max(c.distance(a))));
        // Only the stored corners count, since a rebuilt one may be a stray.
        let bounds = Aabb::of_points(triangles().map(|[stored, ..]| stored.as_vec3()));
        Self { width: f64::from(bounds.size().max_element()).max(edge), edge }
    }

    /// Whether the course and its triangles would both be nearer to `other` in size if they were `scale` times as large.
    fn is_nearer_when_scaled(self, other: Self, scale: f64) -> bool {
        other.width > self.width * scale.sqrt() && other.edge > self.edge * scale.sqrt()
    }
}

/// Why `new`, which was built for `game` from a model with no scale, seems too small for `archive`, and the cure.
///
/// `is_small_for_wii` says whether the model seems to be in metres if it is a whole Mario Kart Wii course.
pub(crate) fn doubt(new: &Kcl, game: Dialect, archive: &Archive, is_small_for_wii: bool) -> Option<String> {
    let is_kart_game_in_tenths = game.is_mario_kart_8() || matches!(game, Dialect::Ds | Dialect::ThreeDs);
    let scale = if is_kart_game_in_tenths { 10.0 } else { 100.0 };
    let new = Size::of(new);
    let old = archive.old_kcl().map(Size::of);
    let is_small = match old {
        Some(old) => old.width >= new.width * scale / 2.0 || new.is_nearer_when_scaled(old, scale),
        None => game.is_mario_kart_8() && new.is_nearer_when_scaled(MARIO_KART_8_COURSE, scale),
    };
    // An object's KCL may well be smaller than a kart.
    let may_be_wii_course = game == Dialect::Wii && (old.is_none() || archive::is_course(archive.member()));
    let seems_in_metres =
        (is_small && new.width < MAX_WIDTH_IN_METRES.into()) || (may_be_wii_course && is_small_for_wii);
    seems_in_metres.then(|| {
        format!(
            "the model is too small for this archive, and seems to be in metres; give its scale, such as \
             --scale {scale}, or --scale 1 if it is in the game's units"
        )
    })
}
