//! Where a course's KMP puts karts.

use std::path::Path;

use kcol_format::archive::{self, Unpacked};
use kcol_format::kmp::{Checkpoint, Pose, Sections, Waypoint};

use crate::archive::error_of;
use crate::{Error, Inputs, Result, route};

/// The starts, routes, checkpoints, respawns and cannon targets of a Mario Kart Wii course, in the file's order.
#[derive(Clone, Debug)]
pub struct Kmp {
    sections: Sections,
    inputs: Inputs,
}

impl PartialEq for Kmp {
    fn eq(&self, other: &Self) -> bool {
        self.sections == other.sections
    }
}

impl Kmp {
    /// Reads a KMP file, or the course's one in an archive. [`Source::kmp`](crate::Source::kmp) finds
    /// the one that goes with a course.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let mut kmp = route::open(path.as_ref(), Self::from_bytes)?;
        kmp.inputs.add(path.as_ref());
        Ok(kmp)
    }

    /// Decodes the bytes of a KMP file, or of an archive that holds one beside its course's KCL.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let unpacked =
            archive::is_packed(bytes).then(|| archive::unpack(bytes, "", "")).transpose().map_err(error_of)?;
        let bytes: &[u8] = match &unpacked {
            None => bytes,
            Some(Unpacked { route: Some(kmp), .. }) => &kmp.data,
            Some(_) => return Err(Error::bad_file("the archive has no KMP beside its KCL; give a course.kmp")),
        };
        Ok(Self { sections: Sections::read(bytes).map_err(Error::bad_file)?, inputs: Inputs::default() })
    }

    /// The front of a race's grid, or each player's start in a battle.
    pub fn starts(&self) -> &[Pose] {
        &self.sections.starts
    }

    /// The points that computer drivers follow, with every branch.
    pub fn enemy_route(&self) -> &[Waypoint] {
        &self.sections.enemy_route
    }

    /// The points that shells and Bullet Bills follow.
    pub fn item_route(&self) -> &[Waypoint] {
        &self.sections.item_route
    }

    /// The checkpoints.
    pub fn checkpoints(&self) -> &[Checkpoint] {
        &self.sections.checkpoints
    }

    /// Whether it is for a battle. The sign of that is that it has no checkpoints.
    pub fn is_arena(&self) -> bool {
        self.sections.checkpoints.is_empty()
    }

    /// Where karts are put back after a fall.
    pub fn respawns(&self) -> &[Pose] {
        &self.sections.respawns
    }

    /// Where cannons shoot karts to. A cannon trigger's variant is an index into these.
    pub fn cannon_targets(&self) -> &[Pose] {
        &self.sections.cannon_targets
    }

    #[doc(hidden)]
    pub fn sections(&self) -> &Sections {
        &self.sections
    }

    /// The file that it was read from, which no output may replace.
    #[doc(hidden)]
    pub fn inputs(&self) -> &Inputs {
        &self.inputs
    }
}
