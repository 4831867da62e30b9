//! What a check reports.

use std::fmt;
use std::str::FromStr;

use kcol_core::{Error, Vec3};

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
/// parses from it. Those from `BeanCorner` to `MissingTarget`, and from `NoLap` on, come only from [`check_play`](crate::check_play).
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
    /// The top of this wall pokes a little way through a road.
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
    /// A search came to its limit, and did not look at the rest of the course.
    Unchecked,
    /// No kart can get from one point of the route to the next, by any way.
    NoLap,
    /// A route runs into this wall, fall boundary or out-of-bounds floor.
    BlockedRoute,
    /// A route leaves this floor, and no jump reaches the next.
    Gap,
    /// A route comes to this floor from one that is too far below it.
    Step,
    /// A start or a respawn faces against the route.
    WrongWay,
    /// Two checkpoints in a row do not bound a convex quadrilateral.
    TwistedCheckpoint,
    /// A way round does not pass the lap line and every key checkpoint in order.
    MissingKeyCheckpoint,
    /// A kart can drive on this road outside all the checkpoints.
    OutsideCheckpoints,
    /// A checkpoint's respawn is well ahead of it, so that a fall gains ground.
    RespawnAhead,
    /// This wall faces away from the road, so karts drive through it.
    FlippedWall,
    /// This wall stands between a floor and a fall, and is so low that karts get across.
    LowFence,
    /// A short piece of fence is missing beside this wall, and karts fall through the opening.
    FenceGap,
    /// A narrow opening lies between this floor and the next.
    Crack,
    /// This floor lies in the plane of a floor of another type.
    DoubledFloor,
    /// This boost panel, boost ramp or jump pad is just under a floor.
    BuriedPanel,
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

    pub(crate) fn into_error(self) -> Self {
        Self { severity: Severity::Error, ..self }
    }
}

impl FindingKind {
    /// Every kind, starting with those that do a race most harm.
    #[doc(hidden)]
    pub const BY_HARM: [Self; 31] = [
        Self::Unchecked,
        Self::NoLap,
        Self::MissingTarget,
        Self::NoFloor,
        Self::BelowZero,
        Self::Hole,
        Self::SwitchedOff,
        Self::DeepModel,
        Self::WrongWay,
        Self::Gap,
        Self::BlockedRoute,
        Self::Step,
        Self::MissingKeyCheckpoint,
        Self::TwistedCheckpoint,
        Self::OutsideCheckpoints,
        Self::RespawnAhead,
        Self::FlippedWall,
        Self::BeanCorner,
        Self::OpenRim,
        Self::FenceGap,
        Self::LowFence,
        Self::Crack,
        Self::DoubledFloor,
        Self::BuriedPanel,
        Self::HorizontalWall,
        Self::ExposedWallEdge,
        Self::FaceDownRoad,
        Self::Phantom,
        Self::CrowdedLeaf,
        Self::Sliver,
        Self::Degenerate,
    ];

    /// Whether it is a fault of the KMP, so that a finding's prism is only the nearest floor.
    pub fn is_in_kmp(self) -> bool {
        use FindingKind::{MissingKeyCheckpoint, MissingTarget, NoFloor, RespawnAhead, TwistedCheckpoint, WrongWay};
        matches!(self, NoFloor | MissingTarget | WrongWay | TwistedCheckpoint | MissingKeyCheckpoint | RespawnAhead)
    }

    /// Whether it is a fault of a whole face, and not of the one point where a route meets it.
    pub(crate) fn is_in_face(self) -> bool {
        !self.is_in_kmp() && !matches!(self, Self::NoLap | Self::BlockedRoute | Self::Gap | Self::Step)
    }

    /// What an author can do about it.
    pub fn cure(self) -> &'static str {
        match self {
            Self::Hole => "rebuild the file with `kcol build`, which keeps every prism",
            Self::Degenerate => "delete it from the model, or merge its vertices by distance",
            Self::Phantom => "replace the thin triangle with wider ones, if karts pass there",
            Self::FaceDownRoad => "flip its normal, or give it a wall type if it is an underside",
            Self::CrowdedLeaf => "simplify the model there",
            Self::ExposedWallEdge => {
                "lower this wall until its top is 30 under the road, or make it soft (attribute bit 0x8000)"
            }
            Self::BeanCorner => "run `kcol fix`, which makes these walls soft",
            Self::HorizontalWall => "give it a floor type, or run `kcol fix --horizontal-walls road` (or `drop`)",
            Self::BelowZero => "raise the whole course; `kcol fix --move 0,Y,0` moves a KCL",
            Self::OpenRim => "add a wall, or a fall boundary (type 0x10) below that faces up",
            Self::Sliver => "merge its vertices by distance, or run `kcol fix --drop-slivers`",
            Self::NoFloor => "move the points over the road in a KMP editor, or the road under the points",
            Self::MissingTarget => "add the target in a KMP editor, or name one that exists",
            Self::SwitchedOff => "cut it into shorter triangles, until no angle is under 1 degree",
            Self::DeepModel => "simplify the model there, or remove geometry that is far from the course",
            Self::Unchecked => "simplify the course, or remove what is far from it, so that all of it can be checked",
            Self::NoLap => "clear the way, or add a ramp, a jump pad or a cannon",
            Self::BlockedRoute => "move the route round it in a KMP editor, or remove it from the model",
            Self::Gap => "close the gap, put a ramp or a jump pad before it, or move the route round it",
            Self::Step => "make the two floors meet, or join them with a slope",
            Self::WrongWay => "turn it in a KMP editor, to face along the route",
            Self::TwistedCheckpoint => {
                "swap a checkpoint's ends in a KMP editor, or move them until the sector is convex"
            }
            Self::MissingKeyCheckpoint => {
                "in a KMP editor, give the lap line type 0, and number key checkpoints from 1 where every branch passes"
            }
            Self::OutsideCheckpoints => "widen the checkpoints in a KMP editor, or fence this road off",
            Self::RespawnAhead => "in a KMP editor, give the checkpoint a respawn that is behind it",
            Self::FlippedWall => "flip its normal, or add a copy that faces the road",
            Self::LowFence => "raise the fence, or put an invisible wall (type 0x0D) on top of it",
            Self::FenceGap => "extend the fence until its pieces meet",
            Self::Crack => "merge the vertices on its two sides, or fill it",
            Self::DoubledFloor => "delete one of the two floors, or cut the one out of the other",
            Self::BuriedPanel => "raise it to the floor, or cut the floor away over it",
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
            Error::bad_input(format!("`{text:.40}` is no kind of finding; give one of: {names}"))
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
            Self::Unchecked => "unchecked",
            Self::NoLap => "no_lap",
            Self::BlockedRoute => "blocked_route",
            Self::Gap => "gap",
            Self::Step => "step",
            Self::WrongWay => "wrong_way",
            Self::TwistedCheckpoint => "twisted_checkpoint",
            Self::MissingKeyCheckpoint => "missing_key_checkpoint",
            Self::OutsideCheckpoints => "outside_checkpoints",
            Self::RespawnAhead => "respawn_ahead",
            Self::FlippedWall => "flipped_wall",
            Self::LowFence => "low_fence",
            Self::FenceGap => "fence_gap",
            Self::Crack => "crack",
            Self::DoubledFloor => "doubled_floor",
            Self::BuriedPanel => "buried_panel",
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
