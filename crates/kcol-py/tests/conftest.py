"""The meshes and files that the tests use."""

import os
import struct
from pathlib import Path

import pytest

import kcol
from support import ROAD, ROOT, TRIANGLES, VERTICES, WALL


@pytest.fixture(scope="session")
def samples() -> Path:
    """The folder of real files. A wrong KCOL_SAMPLES fails, so that it cannot pass for a success."""
    if setting := os.environ.get("KCOL_SAMPLES"):
        assert Path(setting, "courses").is_dir(), f"KCOL_SAMPLES is {setting}, which has no `courses`"
        return Path(setting)
    if not (ROOT.parent / "shared/courses").is_dir():
        pytest.skip("no real files; set KCOL_SAMPLES to their folder")
    return ROOT.parent / "shared"


@pytest.fixture(scope="session")
def corner() -> kcol.Mesh:
    return kcol.Mesh(VERTICES, TRIANGLES, [ROAD, WALL], wii_types=True)


@pytest.fixture(scope="session")
def demo() -> kcol.Mesh:
    return kcol.Mesh.open(ROOT / "data/demo.kcl")


@pytest.fixture
def holed(tmp_path: Path) -> Path:
    """The demo course with its octree's grid moved along x, so that many leaves list the wrong prisms."""
    data, origin_x = bytearray((ROOT / "data/demo.kcl").read_bytes()), 0x14
    struct.pack_into(">f", data, origin_x, struct.unpack_from(">f", data, origin_x)[0] + 700)
    path = tmp_path / "holed.kcl"
    path.write_bytes(data)
    return path
