//! What a check reports.

use std::fmt;
use std::str::FromStr;

use kcol_core::{Error, Vec3};
use serde::{Serialize, Serializer};

/// One thing that is wrong with a course, or may be. It prints as one line.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Finding {
    /// What sort of thing it is.
    #[serde(flatten, serialize_with = "with_cure")]
    pub kind: FindingKind,
    /// Whether it breaks the course.
    pub severity: Severity,
    /// The prism, or in a model the triangle, counted from 0. For a point of a KMP, it is the nearest floor.
    pub prism: u32,
    /// Where it is. If there is a radius, this is the centre of a sphere that shows it.
    pub position: [f32; 3],
    /// That sphere's radius.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub radius: Option<f32>,
    /// That sphere's previous centre, if it takes the moving rule to show it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub previous: Option<[f32; 3]>,
    /// What is wrong.
    pub message: String,
    /// The floor that the wall hangs from, for a bean corner.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub floor: Option<u32>,
    /// The model's object and material, where they are known.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
}

/// Declares [`FindingKind`] from a table of each kind's colour and cure.
macro_rules! kinds {
    ($($(#[$doc:meta])* $kind:ident: $color:literal, $cure:literal;)*) => {
        /// The sorts of [`Finding`], starting with those that do a race most harm.
        ///
        /// Each prints as its name in snake case, such as `face_down_road`, and parses from it.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
        #[serde(rename_all = "snake_case")]
        #[non_exhaustive]
        pub enum FindingKind {
            $($(#[$doc])* $kind,)*
        }

        impl FindingKind {
            /// Every kind, in order.
            pub const ALL: &[Self] = &[$(Self::$kind),*];

            /// The sRGB colour that marks it on a map.
            pub fn color(self) -> [u8; 3] {
                let [_, red, green, blue] = u32::to_be_bytes(match self {
                    $(Self::$kind => $color,)*
                });
                [red, green, blue]
            }

            /// What an author can do about it.
            pub fn cure(self) -> &'static str {
                match self {
                    $(Self::$kind => $cure,)*
                }
            }
        }
    };
}

kinds! {
    /// A search came to its limit, and did not look at the rest of the course.
    Unchecked: 0xB0B0B0, "simplify the course, or remove what is far from it, so that all of it can be checked";
    /// No kart can get from one point of the route to the next, by any way.
    NoLap: 0xFF0066, "clear the way, or add a ramp, a jump pad or a cannon";
    /// A checkpoint's respawn, or a cannon's target, is not in the KMP.
    MissingTarget: 0xC6FF00, "add the target in a KMP editor, or name one that exists";
    /// A start, a respawn or a stretch of route in the KMP has no floor under it.
    NoFloor: 0x00C8A0, "move the points over the road in a KMP editor, or the road under the points";
    /// Some of this floor is below y = 0, where a kart is out of bounds.
    BelowZero: 0x4D8CFF, "raise the whole course; `kcol fix --move 0,Y,0` moves a KCL";
    /// A sphere hits the prism, but the game's look-up does not list it there.
    Hole: 0xFF3DF2, "rebuild the file with `kcol build`, which keeps every prism";
    /// The prism is so thin that the file's game switches it off on loading.
    SwitchedOff: 0x8A8A2E, "cut it into shorter triangles, until no angle is under 1 degree";
    /// The prism is the first of a model that is nested so deep that karts may fall through.
    DeepModel: 0x2E8A8A, "simplify the model there, or remove geometry that is far from the course";
    /// A start or a respawn faces against the route.
    WrongWay: 0x9D00FF, "turn it in a KMP editor, to face along the route";
    /// A route leaves this floor, and no jump reaches the next.
    Gap: 0x00FFFF, "close the gap, put a ramp or a jump pad before it, or move the route round it";
    /// A route runs into this wall, fall boundary or out-of-bounds floor.
    BlockedRoute: 0xFF6A00, "move the route round it in a KMP editor, or remove it from the model";
    /// A route comes to this floor from one that is too far below it.
    Step: 0xFFC800, "make the two floors meet, or join them with a slope";
    /// A way round does not pass the lap line and every key checkpoint in order.
    MissingKeyCheckpoint: 0x6A5ACD,
        "in a KMP editor, give the lap line type 0, and number key checkpoints from 1 where every branch passes";
    /// Two checkpoints in a row do not bound a convex quadrilateral.
    TwistedCheckpoint: 0xE08CFF, "swap a checkpoint's ends in a KMP editor, or move them until the sector is convex";
    /// A kart can drive on this road outside all the checkpoints.
    OutsideCheckpoints: 0xA0C8FF, "widen the checkpoints in a KMP editor, or fence this road off";
    /// A checkpoint's respawn is well ahead of it, so that a fall gains ground.
    RespawnAhead: 0x0050FF, "in a KMP editor, give the checkpoint a respawn that is behind it";
    /// This wall faces away from the road, so karts drive through it.
    FlippedWall: 0xFF8C8C, "flip its normal, or add a copy that faces the road";
    /// This wall hangs from a floor's rim, and its top edge catches a kart that drives over it.
    BeanCorner: 0xFF4D4D, "run `kcol fix`, which makes these walls soft";
    /// A kart can drive off this floor, and there is nothing below.
    OpenRim: 0xFFB3C7, "add a wall, or a fall boundary (type 0x10) below that faces up";
    /// A short piece of fence is missing beside this wall, and karts fall through the opening.
    FenceGap: 0xC84600, "extend the fence until its pieces meet";
    /// This wall stands between a floor and a fall, and is so low that karts get across.
    LowFence: 0xFFDCA0, "raise the fence, or put an invisible wall (type 0x0D) on top of it";
    /// A narrow opening lies between this floor and the next.
    Crack: 0x00FF50, "merge the vertices on its two sides, or fill it";
    /// This floor lies in the plane of a floor of another type.
    DoubledFloor: 0xB4FFD2, "delete one of the two floors, or cut the one out of the other";
    /// This boost panel, boost ramp or jump pad is just under a floor.
    BuriedPanel: 0x289628, "raise it to the floor, or cut the floor away over it";
    /// The prism has a wall type, but faces up.
    HorizontalWall: 0xB98CFF, "give it a floor type, or run `kcol fix --horizontal-walls road` (or `drop`)";
    /// The top of this wall pokes a little way through a road.
    ExposedWallEdge: 0xFFF24D,
        "lower this wall until its top is 30 under the road, or make it soft (attribute bit 0x8000)";
    /// The prism has a drivable type, but faces down.
    FaceDownRoad: 0xFF9A2E, "flip its normal, or give it a wall type if it is an underside";
    /// The game reports a contact with the prism from far beyond its tip.
    Phantom: 0x4DE8FF, "replace the thin triangle with wider ones, if karts pass there";
    /// A leaf lists more prisms than the game's cache can hold.
    CrowdedLeaf: 0x6BFF6B, "simplify the model there";
    /// The triangle's area or least height is under 1.
    Sliver: 0xC8A06E, "merge its vertices by distance, or run `kcol fix --drop-slivers`";
    /// The prism has no area, or is not finite.
    Degenerate: 0x8C5A5A, "delete it from the model, or merge its vertices by distance";
}

/// How much a [`Finding`] matters. It prints as `error` or `warning`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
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
    /// Whether it is a fault of the KMP, so that a finding's prism is only the nearest floor.
    pub fn is_in_kmp(self) -> bool {
        use FindingKind::{MissingKeyCheckpoint, MissingTarget, NoFloor, RespawnAhead, TwistedCheckpoint, WrongWay};
        matches!(self, NoFloor | MissingTarget | WrongWay | TwistedCheckpoint | MissingKeyCheckpoint | RespawnAhead)
    }

    /// Whether it is a fault of a whole face, and not of the one point where a route meets it.
    pub(crate) fn is_in_face(self) -> bool {
        !self.is_in_kmp() && !matches!(self, Self::NoLap | Self::BlockedRoute | Self::Gap | Self::Step)
    }
}

/// Reads a kind's name, in any case, and with hyphens or underscores.
impl FromStr for FindingKind {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let wanted = text.trim().to_ascii_lowercase().replace('-', "_");
        Self::ALL.iter().copied().find(|kind| kind.to_string() == wanted).ok_or_else(|| {
            let names = Vec::from_iter(Self::ALL.iter().map(Self::to_string)).join(", ");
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
        self.serialize(formatter)
    }
}

impl fmt::Display for Severity {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(formatter)
    }
}

/// Gives a serialized finding the field `cure` beside its `kind`.
fn with_cure<S: Serializer>(kind: &FindingKind, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map([("kind", kind.to_string().as_str()), ("cure", kind.cure())])
}
