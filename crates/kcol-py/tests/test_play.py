"""Checking for play, and fixing."""

import struct
from pathlib import Path

import pytest

import kcol

BEAN = b"""
v 0 1000 0\nv 0 1000 4000\nv 4000 1000 4000\nv 4000 1000 0\nv 0 0 0\nv 4000 0 0
usemtl road_F0000\nf 1 2 3 4\nusemtl cliff_F000C\nf 1 4 6 5
"""

# One section, with a checkpoint that names respawn 0.
KMP = struct.pack(">4sIHHII4sHH4f4B", b"RKMD", 48, 1, 20, 2520, 0, b"CKPT", 1, 0, 0, 500, 4000, 500, 0, 0, 255, 255)


@pytest.fixture(scope="module")
def course() -> kcol.Mesh:
    return kcol.Mesh.from_bytes(kcol.Mesh.from_bytes(BEAN).build().data)


def kinds(report: kcol.CheckReport) -> list[str]:
    return [place.kind for place in report.places if place.reachable]


def test_a_bean_corner_has_its_name_and_a_move_that_hits_it() -> None:
    model = kcol.Mesh.from_bytes(BEAN)
    report = model.check()
    assert (kinds(report), report.used_kmp) == (["bean_corner", "open_rim"], False)
    bean = report.findings[0]
    assert (bean.name, bean.floor) == ("cliff_F000C", 1)
    assert bean.radius is not None
    assert bean.prism in model.contacts([*bean.position, bean.radius], "moving", bean.previous, game=True).prism


@pytest.mark.parametrize("move", [(0, 0, 0), (0, 300, 0)])
def test_a_build_that_fixes_keeps_its_leaf_size(demo: kcol.Mesh, move: tuple[int, int, int]) -> None:
    small, large = (len(demo.build(fix=True, move=move, leaf_size=size).data) for size in (80, 20))
    assert small < large


def test_a_kmp_is_bytes_or_a_path(course: kcol.Mesh, tmp_path: Path) -> None:
    path = tmp_path / "course.kmp"
    path.write_bytes(KMP)
    assert kinds(course.check(kmp=KMP))[0] == "missing_target"
    assert course.check(kmp=path) == course.check(kmp=str(path)) == course.check(kmp=KMP)
    with pytest.raises(ValueError, match="not a KMP"):
        course.check(kmp=b"")


def test_a_place_is_marked_as_intended_by_pairs_or_by_a_file(course: kcol.Mesh, tmp_path: Path) -> None:
    bean = kcol.Mesh.from_bytes(BEAN).check().findings[0]
    report = course.check(intended=[(bean.kind, bean.position)])
    assert [(place.kind, place.intended) for place in report.places] == [("open_rim", False), ("bean_corner", True)]
    path = tmp_path / "marks.csv"
    path.write_text("{},{},{},{}".format(bean.kind, *bean.position))
    assert course.check(intended=path) == course.check(intended=path.read_bytes()) == report
    assert course.check(intended=[]) == course.check()
    with pytest.raises(ValueError, match="no kind of finding"):
        course.check(intended=[("beans", (0, 0, 0))])


def test_a_model_is_checked_with_its_scale_and_up_axis() -> None:
    lying = b"v 0 0 10\nv 0 -40 10\nv 40 -40 10\nv 40 0 10\nv 0 0 0\nv 40 0 0\n" + BEAN[BEAN.index(b"usemtl") :]
    assert kcol.Mesh.from_bytes(lying).check(scale=100, up="z") == kcol.Mesh.from_bytes(BEAN).check()


def test_fix_saves_and_reports(course: kcol.Mesh, tmp_path: Path) -> None:
    edit = kcol.AttributeEdit(set=0x2000, types="road", region=[[0, 0, 0], [2000, 2000, 4000]])
    fixed = course.fix(tmp_path / "fixed.kcl", edits=[edit], move=(0, -1100, 0))
    assert [change.prisms for change in fixed.changes] == [[0], [0, 1, 2, 3], [2, 3]]
    assert {finding.kind for finding in fixed.added} == {"below_zero"}
    assert kcol.Mesh.open(tmp_path / "fixed.kcl").attributes.tolist() == [0x2000, 0, 0x800C, 0x800C]
    assert "bean_corner" not in kinds(course.fix(bean_corners="lower").report)


def test_bad_options_are_named(course: kcol.Mesh) -> None:
    with pytest.raises(ValueError, match="move has shape"):
        course.fix(move=[[0, 0, 0]])
    with pytest.raises(ValueError, match="set"):
        course.fix(edits=[kcol.AttributeEdit(set=0x10000)])
    with pytest.raises(ValueError, match="model"):
        kcol.Mesh.from_bytes(BEAN).fix()
