"""The KMP's overlay, the panels and the zip. Nothing can be drawn without a window, so these test what would be."""

import os
import subprocess
import sys
import zipfile
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import bpy
import numpy as np
import pytest

import kcol
from support import PACKAGE, ROOT, add, blender, check, choose, floor, kmp, module, settings, write_track


def lines() -> dict[Any, Any]:
    """Return the lines that the overlay draws in each colour, in Blender's coordinates."""
    guides, to_blender = module("overlay").shown_guides(blender.context), module("space").to_blender
    return {each.color: to_blender(blender.context, each.lines).round(1) for each in guides if each.lines.size}


def test_routes_checkpoints_and_respawns_are_shown_where_they_are(tmp_path: Path) -> None:
    colors = module("guides")
    write_track(tmp_path)
    assert lines() == {}
    settings().show_routes = True
    assert list(lines()) == [colors.ENEMY_ROUTE]
    assert np.allclose(lines()[colors.ENEMY_ROUTE], [[[20.0, -5, 10], [20, -35, 10.2]]])
    settings().show_checkpoints = settings().show_respawns = True
    assert np.allclose(lines()[colors.KEY_CHECKPOINT], [[[40, -5, 10], [0, -5, 10]]])
    assert np.allclose(lines()[colors.CHECKPOINT], [[[40, -35, 10.2], [0, -35, 10.2]]])
    assert np.allclose(lines()[colors.SECTOR][1], [[0.0, -5, 10], [0, -35, 10.2]])
    assert np.allclose(lines()[colors.RESPAWN][0], [[20, -20, 10], [29, -20, 10]])


def test_the_kmp_is_beside_a_bare_kcl_or_is_named_and_is_read_again_when_it_changes(tmp_path: Path) -> None:
    add("Road", (floor(), "road_F0000"))
    settings().track = str(tmp_path / "course.kcl")
    (tmp_path / "course.kmp").write_bytes(kmp(respawn=7))
    assert "missing_target" in check()
    other = tmp_path / "other.kmp"
    other.write_bytes(b"RKMD")
    os.utime(other, (0, 0))
    settings().kmp, settings().show_routes = str(other), True
    assert lines() == {}
    other.write_bytes(kmp())
    assert lines() != {}
    assert "missing_target" not in check()


class Layout:
    """Stands in for Blender's. It checks the names that it is given, and collects the text."""

    def __init__(self) -> None:
        """Start with no text."""
        self.texts: list[str] = []

    def __getattr__(self, name: str) -> Any:
        function = blender.types.UILayout.bl_rna.functions[name]

        def call(*arguments: Any, **options: Any) -> "Layout":
            assert set(options) <= set(function.parameters.keys())
            if "icon" in options:
                assert options["icon"] in function.parameters["icon"].enum_items
            if name == "prop":
                self.texts.append(arguments[0].bl_rna.properties[arguments[1]].name)
            if name == "operator":
                self.texts.append(getattr(blender.ops.kcol, arguments[0].removeprefix("kcol.")).get_rna_type().name)
            self.texts.append(options.get("text", ""))
            return self

        return call


def drawn_text() -> str:
    names = {name: getattr(blender.context, name) for name in ("scene", "window_manager")}
    preferences = SimpleNamespace(system=SimpleNamespace(ui_scale=1))
    context, layout = SimpleNamespace(region=SimpleNamespace(width=9000), preferences=preferences, **names), Layout()
    for panel in module("panels").CLASSES:
        if issubclass(panel, bpy.types.Panel) and (not hasattr(panel, "poll") or panel.poll(context)):
            panel.draw(SimpleNamespace(layout=layout), context)
    return "\n".join(layout.texts)


def test_the_panels_show_each_step(tmp_path: Path) -> None:
    assert "Import Collision" in drawn_text()
    add("Road", (floor(z=-5), "road_F0000"))
    write_track(tmp_path)
    check()
    place = choose("below_zero")
    blender.ops.kcol.toggle_intended()
    blender.ops.kcol.build()
    for text in ("Built 2 prisms", "Trickable", place.message, "Below Zero at", "Checkpoints"):
        assert text in drawn_text()
    settings().game = "deluxe"
    assert "Trickable" not in drawn_text()


def test_it_can_be_switched_off_and_on() -> None:
    extension = sys.modules[PACKAGE]
    extension.unregister()
    assert not hasattr(blender.context.scene, "kcol")
    extension.register()
    assert settings().game == "wii"


def test_blender_finds_the_zip_valid() -> None:
    tool = Path(sys.modules["bl_pkg"].__path__[0], "cli/blender_ext.py")
    subprocess.run([sys.executable, tool, "validate", os.environ["KCOL_EXTENSION"]], check=True)
    assert {"LICENSE-MIT", "LICENSE-APACHE"} < set(zipfile.ZipFile(os.environ["KCOL_EXTENSION"]).namelist())
    assert Path(kcol.__file__).is_relative_to(os.environ["BLENDER_USER_RESOURCES"])


def package(folder: Path, *tags: str) -> subprocess.CompletedProcess[str]:
    wheels = [folder / f"kcol-1.2.3-cp310-abi3-{tag}.whl" for tag in tags]
    for wheel in wheels:
        zipfile.ZipFile(wheel, "w").close()
    command: list[str | Path] = [sys.executable, ROOT / "blender/package.py", *wheels, "--out", folder / "out"]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def test_each_platform_with_a_wheel_gets_a_zip(tmp_path: Path) -> None:
    package(tmp_path, "win_amd64", "manylinux_2_17_x86_64.manylinux2014_x86_64", "macosx_11_0_universal2")
    names = sorted(path.stem.removeprefix("kcol-1.2.3-") for path in (tmp_path / "out").iterdir())
    assert names == ["linux_x64", "macos_arm64", "macos_x64", "windows_x64"]
    manifest = zipfile.ZipFile(tmp_path / "out/kcol-1.2.3-windows_x64.zip").read("blender_manifest.toml").decode()
    assert 'platforms = ["windows-x64"]\nwheels = ["./wheels/kcol-1.2.3-cp310-abi3-win_amd64.whl"]' in manifest


@pytest.mark.parametrize(
    ("tags", "message"), [(["win32"], "does not run"), (["linux_x86_64", "manylinux_2_28_x86_64"], "are both for")]
)
def test_a_wheel_that_does_not_fit_is_refused(tags: list[str], message: str, tmp_path: Path) -> None:
    assert message in package(tmp_path, *tags).stderr
    assert not (tmp_path / "out").exists()
