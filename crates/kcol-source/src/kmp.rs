//! Where a course's KMP puts karts.

use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use kcol_format::archive::{self, Unpacked};
use kcol_format::kmp::{Checkpoint, KmpPose, Sections, Waypoint};

use crate::files::{Files, canonical, read_from_disk};
use crate::{Error, Result};

/// The starts, routes, checkpoints, respawns and cannon targets of a Mario Kart Wii course, in the file's order.
#[derive(Clone, Debug)]
pub struct Kmp {
    sections: Sections,
    file: Option<PathBuf>,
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
        let path = path.as_ref();
        let kmp = Self::from_bytes(&read_from_disk(path)?).map_err(|error| error.in_file(path))?;
        Ok(Self { file: canonical(path), ..kmp })
    }

    /// Decodes the bytes of a KMP file, or of an archive that holds one beside its course's KCL.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let unpacked = archive::is_packed(bytes).then(|| archive::unpack(bytes, "", "")).transpose()?;
        let bytes: &[u8] = match &unpacked {
            None => bytes,
            Some(Unpacked { route: Some(kmp), .. }) => &kmp.data,
            Some(_) => return Err(Error::bad_file("the archive has no KMP beside its KCL; give a course.kmp")),
        };
        Ok(Self { sections: Sections::read(bytes).map_err(Error::bad_file)?, file: None })
    }

    /// The front of a race's grid, or each player's start in a battle.
    pub fn starts(&self) -> &[KmpPose] {
        &self.sections.starts
    }

    /// The points that computer drivers follow, with every branch.
    pub fn enemy_route(&self) -> &[Waypoint] {
        &self.sections.enemy_route
    }

    /// One way round the enemy route, in order. At each fork it takes the first branch that leads on round the lap.
    pub fn lap(&self) -> impl ExactSizeIterator<Item = &Waypoint> {
        self.sections.lap.iter().map(|&point| &self.sections.enemy_route[point])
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
    pub fn respawns(&self) -> &[KmpPose] {
        &self.sections.respawns
    }

    /// Where cannons shoot karts to. A cannon trigger's variant is an index into these.
    pub fn cannon_targets(&self) -> &[KmpPose] {
        &self.sections.cannon_targets
    }

    /// The file on disk that it was read from, as an absolute path.
    pub fn file(&self) -> Option<&Path> {
        self.file.as_deref()
    }
}

/// All that was read of `kmp`.
pub fn sections_of(kmp: &Kmp) -> &Sections {
    &kmp.sections
}

/// The KMP that goes with a source. It is decoded on demand, so that a bad one does not keep the course from opening.
#[derive(Clone)]
pub(crate) enum KmpFile {
    /// It came from an archive, or from files in memory.
    InMemory { path: PathBuf, bytes: Arc<[u8]> },
    /// It may be on disk, beside the course at this path.
    BesideOnDisk(PathBuf),
}

impl KmpFile {
    /// The KMP beside the course at `path`. One in memory is copied, since a source outlives the caller's bytes.
    pub fn beside(files: Files<'_>, path: &Path) -> Option<Self> {
        let kmp = files.beside(path, "kmp");
        if let Files::Disk(inputs) = files {
            // It is read later, if at all, but it belongs to the course from now on.
            inputs.borrow_mut().extend(kmp.as_deref().and_then(canonical));
            return Some(Self::BesideOnDisk(path.to_owned()));
        }
        let bytes = Arc::from(files.read(kmp.as_ref()?).ok()?);
        Some(Self::InMemory { path: kmp?, bytes })
    }

    pub fn decode(&self) -> Result<Option<Kmp>> {
        match self {
            Self::InMemory { path, bytes } => Kmp::from_bytes(bytes).map(Some).map_err(|error| error.in_file(&**path)),
            Self::BesideOnDisk(course) => {
                Files::Disk(&RefCell::default()).beside(course, "kmp").map(Kmp::open).transpose()
            }
        }
    }
}
