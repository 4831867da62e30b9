"""No call loses a file or ends the process."""

import os
import pickle
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import kcol
from support import ROOT


def test_no_output_replaces_an_input(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    texts = {"model": "v 0 0 0\nv 0 0 700\nv 700 0 0\ng ice\nf 1 2 3\n", "flags": "ice = 5\n"}
    for name, text in texts.items():
        (tmp_path / name).write_text(text)
    os.link(tmp_path / "flags", tmp_path / "link")
    monkeypatch.chdir(tmp_path)
    opened = kcol.Mesh.open("model", flags="flags")
    monkeypatch.chdir(ROOT)
    for mesh in opened, pickle.loads(pickle.dumps(opened)):
        for write in mesh.build, mesh.export:
            for name in *texts, "link":
                with pytest.raises(ValueError, match="would be lost"):
                    write(tmp_path / name)
    assert {name: (tmp_path / name).read_text() for name in texts} == texts


def test_a_kcl_is_rebuilt_in_place(tmp_path: Path) -> None:
    path = shutil.copy(ROOT / "data/demo.kcl", tmp_path)
    pickle.loads(pickle.dumps(kcol.Mesh.open(path))).build(path, thickness=7)
    assert kcol.Mesh.open(path).thickness == 7


def test_a_wrong_extension_and_a_read_only_file_are_refused(corner: kcol.Mesh, tmp_path: Path) -> None:
    for write in corner.build, corner.export:
        with pytest.raises(ValueError, match="end the name in"):
            write(tmp_path / "a.GLB")
    (tmp_path / "a.kcl").touch(0o444)
    with pytest.raises(PermissionError):
        corner.build(tmp_path / "a.kcl")
    assert [(path.name, path.stat().st_size) for path in tmp_path.iterdir()] == [("a.kcl", 0)]


# Each job's arguments fit in the 400 MB that this allows, and its answers do not.
TOO_LARGE = """
import resource, sys
import numpy as np
import kcol

kcol.set_threads(2)
mesh = kcol.Mesh.open(sys.argv[1])
huge = np.tile(np.float32([0, 1000, 0, 1e6]), (50_000, 1))
starts = np.zeros((2000, 1, 4), np.float32)
ends = np.ones((5000, 3), np.float32)
mesh.ray(starts[:100, :, :3], ends[:100])
used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (used + 400_000_000, resource.RLIM_INFINITY))
try:
    eval(sys.argv[2])
except MemoryError as error:
    print(error, len(mesh.contacts(huge[0], "overlap")) > 0)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the limit")
@pytest.mark.parametrize(
    "job",
    [
        "mesh.contacts(huge, 'overlap')",
        "mesh.contacts(huge, 'overlap', mask=np.arange(len(huge)) | 0xFFFF0)",
        "mesh.ray(starts[..., :3], ends)",
        "mesh.sweep_all(huge, [0, 0, 0], two_sided=True)",
        "mesh.slide(starts, ends)",
        "mesh.nearest(np.zeros((25_000_000, 3), np.float32))",
        "mesh.response(mesh.contacts(np.full((10_000_000, 4), -1, np.float32), 'still'))",
    ],
)
def test_too_large_a_job_raises_memory_error(job: str) -> None:
    command = [sys.executable, "-c", TOO_LARGE, str(ROOT / "data/demo.kcl"), job]
    run = subprocess.run(command, capture_output=True, text=True, check=False)
    assert (run.returncode, "fewer" in run.stdout, run.stdout.endswith("True\n")) == (0, True, True), run
