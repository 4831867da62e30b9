//! A course's start and lap.

use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use kcol_format::kmp::Lap;

use crate::files::{Files, read_from_disk};
use crate::{Error, Result};

/// The start and the lap of a Mario Kart Wii course, from its KMP file.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Route {
    /// Where the karts start, if the file says.
    pub start: Option<[f32; 3]>,
    /// The points that computer drivers follow, in order, taking at each fork the first branch that leads on round the
    /// lap. It is never empty.
    pub points: Vec<RoutePoint>,
    /// Whether the course is an arena, which has no checkpoints. Its points are then a way about it, and not a lap.
    pub is_arena: bool,
}

/// One point of a [`Route`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct RoutePoint {
    /// Where it is. It may lie a little under the road.
    pub position: [f32; 3],
    /// How far drivers may stray from it, on the KMP's own scale.
    pub width: f32,
}

impl Route {
    /// Reads a KMP file. [`Source::route`](crate::Source::route) finds the one that goes with a course.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        open(path.as_ref(), Self::from_bytes)
    }

    /// Decodes the bytes of a KMP file.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let lap = Lap::read(bytes).map_err(Error::bad_file)?;
        let points = lap.points.into_iter().map(|(position, width)| RoutePoint { position: position.into(), width });
        Ok(Self { start: lap.start.map(Into::into), points: points.collect(), is_arena: lap.is_arena })
    }
}

/// The KMP that goes with a source. It is decoded on demand, so that a bad one does not keep the course from opening.
#[derive(Clone)]
pub(crate) enum RouteFile {
    /// It came from an archive, or from files in memory.
    InMemory { path: PathBuf, bytes: Arc<[u8]> },
    /// It may be on disk, beside the course at this path.
    BesideOnDisk(PathBuf),
}

impl RouteFile {
    /// The KMP beside the course at `path`. One in memory is copied, since a source outlives the caller's bytes.
    pub fn beside(files: Files<'_>, path: &Path) -> Option<Self> {
        if let Files::Disk(inputs) = files {
            // It is read later, if at all, but it belongs to the course from now on.
            files.beside(path, "kmp").inspect(|route| inputs.borrow_mut().add(route));
            return Some(Self::BesideOnDisk(path.to_owned()));
        }
        let path = files.beside(path, "kmp")?;
        let bytes = Arc::from(&*files.read(&path).ok()?);
        Some(Self::InMemory { path, bytes })
    }

    /// Gives the file's bytes to `from_bytes`, if there is a file.
    pub fn decode<T>(&self, from_bytes: fn(&[u8]) -> Result<T>) -> Result<Option<T>> {
        match self {
            Self::InMemory { path, bytes } => {
                from_bytes(bytes).map(Some).map_err(|error| error.in_file(path.as_path()))
            }
            Self::BesideOnDisk(course) => {
                Files::Disk(&RefCell::default()).beside(course, "kmp").map(|path| open(&path, from_bytes)).transpose()
            }
        }
    }
}

/// Gives the bytes of the file at `path` to `from_bytes`.
pub(crate) fn open<T>(path: &Path, from_bytes: fn(&[u8]) -> Result<T>) -> Result<T> {
    from_bytes(&read_from_disk(path)?).map_err(|error| error.in_file(path))
}
