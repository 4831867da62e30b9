"""The examples, and the code in the docs."""

import doctest
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import kcol
from support import ROOT


def run(example: str, *arguments: object) -> str:
    command = [sys.executable, ROOT / "crates/kcol-py/examples" / example, *arguments]
    return subprocess.check_output([str(word) for word in command], text=True, timeout=300)


def test_the_height_map_of_a_ramp(tmp_path: Path) -> None:
    kcol.Mesh([[[0, 0, 0], [0, 0, 400], [800, 160, 0]]]).export(tmp_path / "ramp.obj")
    printed = run("height_map.py", tmp_path / "ramp.obj", tmp_path / "ramp.pgm", "--pixels", 8)
    assert printed == "8 x 4 rays, floors from 10 to 130\n"
    header, pixels = (tmp_path / "ramp.pgm").read_bytes().split(b"\n", 1)
    grey = np.frombuffer(pixels, np.uint8).reshape(4, 8).astype(int)
    assert header == b"P5 8 4 255"
    assert (grey > 0).sum(axis=1).tolist() == [7, 5, 3, 1]
    assert (np.diff(grey[0, :7]) > 0).all()


def test_a_cluster_finds_the_holes_that_one_process_does(holed: Path) -> None:
    alone = run("find_holes.py", holed, "--workers", 0)
    assert run("find_holes.py", holed, "--workers", 2) == alone
    found = {int(prism) for prism in alone.split(":")[1].split()}
    assert found
    assert found <= {finding.prism for finding in kcol.Mesh.open(holed).check().findings if finding.kind == "hole"}
    assert run("find_holes.py", ROOT / "data/demo.kcl", "--workers", 0).startswith("0 floor")


def test_agents_cross_the_arena_alike_on_a_cluster(tmp_path: Path) -> None:
    def counts(*options: str) -> list[tuple[str, str]]:
        printed = run("agents.py", tmp_path / "paths.png", "--agents", 100, "--steps", 400, *options)
        return re.findall(r"(\d+) arrivals, (\d+) sightings", printed)

    first, second = alone = counts("--local")
    assert counts() == alone
    assert first != second
    assert min(map(int, first + second)) > 90
    assert (tmp_path / "paths.png").read_bytes().startswith(b"\x89PNG")


def test_the_docs_are_true(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    shutil.copytree(ROOT / "data", tmp_path / "data")
    monkeypatch.chdir(tmp_path)
    pages = "".join((ROOT / "docs" / name).read_text(encoding="utf-8") for name in ("python.md", "python-worlds.md"))
    blocks = re.findall(r"```pycon\n(.*?)```", pages, re.DOTALL)
    text = "\n".join([kcol.__doc__ or "", *blocks])
    result = doctest.DocTestRunner().run(doctest.DocTestParser().get_doctest(text, {}, "python.md", None, 0))
    assert result.failed == 0
    assert result.attempted > 10
