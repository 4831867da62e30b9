//! What a check reports.

use std::fmt;

use kcol_math::Vec3;

/// One thing that is wrong with a course, or may be. It prints as one line.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Finding {
    /// What sort of thing it is.
    pub kind: FindingKind,
    /// Whether it breaks the course.
    pub severity: Severity,
    /// The prism, or in a model the triangle, counted from 0.
    pub prism: u32,
    /// Where it is. For a hole or a phantom, this is the centre of a sphere that shows it.
    pub position: [f32; 3],
    /// That sphere's radius.
    pub radius: Option<f32>,
    /// That sphere's previous centre, if it takes the moving rule to show it.
    pub previous: Option<[f32; 3]>,
    /// What is wrong.
    pub message: String,
}

/// The sorts of [`Finding`]. Each prints as its name in snake case, such as `face_down_road`.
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
        Self { kind, severity, prism, position: position.into(), radius: None, previous: None, message }
    }
}

impl FindingKind {
    /// What an author can do about it.
    pub fn cure(self) -> &'static str {
        match self {
            Self::Hole => "rebuild the file with `kcol build`, which keeps every prism",
            Self::Degenerate => "delete it from the model, or merge its vertices by distance",
            Self::Phantom => "replace the thin triangle with wider ones, if karts pass there",
            Self::FaceDownRoad => "flip its normal, or give it a wall type if it is an underside",
            Self::CrowdedLeaf => "simplify the model there",
            Self::ExposedWallEdge => "lower the wall (`kcol build --lower-walls N`), or end it at the road",
        }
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
