"""The track's files: where its KMP is, and how a build gets into it."""

from functools import lru_cache
from pathlib import Path

import kcol

from .settings import Settings, absolute
from .wording import describe


def file_of(path: Path) -> Path:
    """Find the file on disk, since a path such as `track.szs/name.kcl` leads into an archive."""
    return next((parent for parent in path.parents if parent.is_file()), path)


def is_bare(path: Path) -> bool:
    """Say whether a path names a KCL that is a file of its own."""
    return path.suffix.lower() == ".kcl" and file_of(path) == path


def destination(settings: Settings) -> Path:
    """Find where a build is saved."""
    path = absolute(settings.output) or absolute(settings.track)
    if path is None:
        raise ValueError("choose the track to build into, or type the path of a new .kcl")
    return path


def copied_archive(settings: Settings) -> Path | None:
    """Find the archive that a build saves a copy of, if Save As names another file."""
    track, output = absolute(settings.track), absolute(settings.output)
    if track is None or output is None or is_bare(track) or file_of(track) == output:
        return None
    return file_of(track)


def build(settings: Settings, mesh: kcol.Mesh) -> kcol.Built:
    """Build a model that is in the game's units, and save it."""
    track = absolute(settings.track)
    archive = None if track is None or is_bare(track) else track
    # kcol matches a build to the KCL in an archive. A bare one's game and header matter just as much.
    old = kcol.Mesh.open(track) if track is not None and is_bare(track) and track.exists() else None
    if old is not None and old.game != settings.game:
        raise ValueError(f"{track} is for another game ({old.game}); choose that as the Game, or another track")
    return mesh.build(
        destination(settings) if archive is None else absolute(settings.output),
        into=archive,
        dialect=settings.game,
        scale=1,
        thickness=None if old is None else old.thickness,
        radius=None if old is None else old.sphere_radius,
        bean_corners=settings.bean_corners if settings.is_wii else "keep",
        drop_slivers=settings.drop_slivers,
    )


def kmp_path(settings: Settings) -> Path | None:
    """Find the file that should hold the KMP."""
    track = absolute(settings.track)
    own = None if track is None else track.with_suffix(".kmp") if is_bare(track) else file_of(track)
    return absolute(settings.kmp) or own


def read_kmp(settings: Settings) -> kcol.Kmp | str:
    """Read the KMP, or say why there is none. It is quick enough to call on every redraw."""
    try:
        path = kmp_path(settings)
        return "choose a track or a KMP" if path is None else _read_version(path, path.stat().st_mtime_ns)
    except (OSError, ValueError) as error:
        return describe(error)


@lru_cache(maxsize=1)
def _read_version(path: Path, _modified: int) -> kcol.Kmp | str:
    try:
        return kcol.Kmp.open(path)
    except ValueError as error:
        return describe(error)
