"""Time Check and Build on imported tracks, in a Blender that has the extension.

Usage: blender --background --python blender/times.py -- TRACK...
"""

import sys
import tempfile
import timeit
from pathlib import Path
from typing import Any

import bpy

RUNS = 3

# Blender's stubs know nothing of an extension's operators and properties.
blender: Any = bpy


def print_row(track: Path, folder: Path) -> None:
    """Import a track into an empty scene, and print the least time that each button takes."""
    blender.ops.wm.read_homefile(use_empty=True)
    blender.ops.kcol.import_track(filepath=str(track))
    settings = blender.context.scene.kcol
    settings.output = str(folder / track.name)
    buttons = blender.ops.kcol.check, blender.ops.kcol.build
    check, build = (min(timeit.repeat(press, number=1, repeat=RUNS)) for press in buttons)
    triangles = sum(len(each.data.polygons) for each in settings.collection.objects)
    print(f"| `{track.name}` | {triangles:,} | {check:.2f} | {build:.2f} |", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for name in sys.argv[sys.argv.index("--") + 1 :]:
            print_row(Path(name).resolve(), Path(scratch))
