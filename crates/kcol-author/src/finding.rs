//! What a check reports.

use std::fmt;
use std::str::FromStr;

use kcol_math::Vec3;
use kcol_source::Error;

/// One thing that is wrong with a course, or may be. It prints as one line.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Finding {
    /// What sort of thing it is.
    pub kind: FindingKind,
    /// Whether it breaks the course.
    pub severity: Severity,
    /// The prism, or in a model the triangle, counted from 0. For a point of a KMP, it is the nearest floor.
    pub prism: u32,
    /// Where it is. If there is a radius, this is the centre of a sphere that shows it.
    pub position: [f32; 3],
    /// That sphere's radius.
    pub radius: Option<f32>,
    /// That sphere's previous centre, if it takes the moving rule to show it.
    pub previous: Option<[f32; 3]>,
    /// What is wrong.
    pub message: String,
    /// The floor that the wall hangs from, for a bean corner.
    pub floor: Option<u32>,
    /// The model's object and material, where [`check_play`](crate::check_play) knows them.
    pub name: Option<String>,
}

/// The sorts of [`Finding`]. Each prints as its name in snake case, such as `face_down_road`, and
/// parses from it. Those from `BeanCorner` to `MissingTarget` come only from [`check_play`](crate::check_play).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum FindingKind {
    /// A sphere hits the prism, but the game's look-up does not list it there.
    Hole,
    /// The prism has no area, or is not finite.
    Degenerate,
    /// The game reports a contact with the prism from far beyond its tip.
    Phantom,
    /// The prism has a drivable type, but faces down.
    FaceDownRoad,
    /// A leaf lists more prisms than the game's cache can hold.
    CrowdedLeaf,
    /// An edge of this wall pokes through a road.
    ExposedWallEdge,
    /// This wall hangs from a floor's rim, and its top edge catches a kart that drives over it.
    BeanCorner,
    /// The prism has a wall type, but faces up.
    HorizontalWall,
    /// Some of this floor is below y = 0, where a kart is out of bounds.
    BelowZero,
    /// A kart can drive off this floor, and there is nothing below.
    OpenRim,
    /// The triangle's area or least height is under 1.
    Sliver,
    /// A start, a respawn or a stretch of route in the KMP has no floor under it.
    NoFloor,
    /// A checkpoint's respawn, or a cannon's target, is not in the KMP.
    MissingTarget,
    /// The prism is so thin that the file's game switches it off on loading.
    SwitchedOff,
    /// The prism is the first of a model that is nested so deep that karts may fall through.
    DeepModel,
}

/// How much a [`Finding`] matters. It prints as `error` or `warning`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Severity {
    /// It breaks the course.
    Error,
    /// It is worth a look, though courses that play well have such things.
    Warning,
}

impl Finding {
    pub(crate) fn warning(kind: FindingKind, prism: u32, position: Vec3, message: impl Into<String>) -> Self {
        let severity = Severity::Warning;
        let message = message.into();
        Self {
            kind,
            severity,
            prism,
            position: position.into(),
            radius: None,
            previous: None,
            message,
            floor: None,
            name: None,
        }
    }
}

impl FindingKind {
    /// Every kind, starting with those that do a race most harm.
    pub(crate) const BY_HARM: [Self; 15] = [
        Self::MissingTarget,
        Self::NoFloor,
        Self::BelowZero,
        Self::Hole,
        Self::SwitchedOff,
        Self::DeepModel,
        Self::BeanCorner,
        Self::OpenRim,
        Self::HorizontalWall,
        Self::ExposedWallEdge,
        Self::FaceDownRoad,
        Self::Phantom,
        Self::CrowdedLeaf,
        Self::Sliver,
        Self::Degenerate,
    ];

    /// What an author can do about it.
    pub fn cure(self) -> &'static str {
        match self {
            Self::Hole => "rebuild the file with `kcol build`, which keeps every prism",
            Self::Degenerate => "delete it from the model, or merge its vertices by distance",
            Self::Phantom => "replace the thin triangle with wider ones, if karts pass there",
            Self::FaceDownRoad => "flip its normal, or give it a wall type if it is an underside",
            Self::CrowdedLeaf => "simplify the model there",
            Self::ExposedWallEdge => "lower the wall (`kcol build --lower-walls N`), or end it at the road",
            Self::BeanCorner => "run `kcol fix`, which makes these walls soft",
            Self::HorizontalWall => "give it a floor type, or run `kcol fix --horizontal-walls road` (or `drop`)",
            Self::BelowZero => "raise the whole course; `kcol fix --move 0,Y,0` moves a KCL",
            Self::OpenRim => "add a wall, or a fall boundary (type 0x10) below that faces up",
            Self::Sliver => "merge its vertices by distance, or run `kcol fix --drop-slivers`",
            Self::NoFloor => "move the points over the road in a KMP editor, or the road under the points",
            Self::MissingTarget => "add the target in a KMP editor, or name one that exists",
            Self::SwitchedOff => "cut it into shorter triangles, until no angle is under 1 degree",
            Self::DeepModel => "simplify the model there, or remove geometry that is far from the course",
        }
    }
}

/// Reads a kind's name, in any case, and with hyphens or underscores.
impl FromStr for FindingKind {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let wanted = text.trim().to_ascii_lowercase().replace('-', "_");
        Self::BY_HARM.into_iter().find(|kind| kind.to_string() == wanted).ok_or_else(|| {
            let names = Self::BY_HARM.map(|kind| kind.to_string()).join(", ");
            Error::bad_input(format!("`{text}` is no kind of finding; give one of: {names}"))
        })
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { severity, kind, prism, position: [x, y, z], message, .. } = self;
        write!(formatter, "{severity}: {kind}: prism {prism} at {x},{y},{z}: {message}; {}", kind.cure())
    }
}

impl fmt::Display for FindingKind {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Self::Hole => "hole",
            Self::Degenerate => "degenerate",
            Self::Phantom => "phantom",
            Self::FaceDownRoad => "face_down_road",
            Self::CrowdedLeaf => "crowded_leaf",
            Self::ExposedWallEdge => "exposed_wall_edge",
            Self::BeanCorner => "bean_corner",
            Self::HorizontalWall => "horizontal_wall",
            Self::BelowZero => "below_zero",
            Self::OpenRim => "open_rim",
            Self::Sliver => "sliver",
            Self::NoFloor => "no_floor",
            Self::MissingTarget => "missing_target",
            Self::SwitchedOff => "switched_off",
            Self::DeepModel => "deep_model",
        })
    }
}

impl fmt::Display for Severity {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Self::Error => "error",
            Self::Warning => "warning",
        })
    }
}
