"""The scenes and the files that the tests use."""

import importlib
import struct
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import bpy

import kcol

ROOT = Path(__file__).resolve().parents[2]
PACKAGE = "bl_ext.user_default.kcol"

# Blender's stubs know nothing of an extension's operators and properties.
blender: Any = bpy

Quad = Sequence[tuple[float, float, float]]


def module(name: str) -> Any:
    """Return a module of the installed extension."""
    return importlib.import_module(f"{PACKAGE}.{name}")


def settings() -> Any:
    return blender.context.scene.kcol


def report() -> Any:
    return blender.context.scene.kcol_report


def floor(x: float = 0, z: float = 10) -> Quad:
    """Return a square that faces up. In the game it goes from 100 x to 100 x + 4000, and from z = 0 to 4000."""
    return [(x, 0, z), (x, -40, z), (x + 40, -40, z), (x + 40, 0, z)]


# It hangs from the rim of `floor()`, and so is a bean corner.
CLIFF: Quad = [(0, 0, 10), (40, 0, 10), (40, 0, 0), (0, 0, 0)]


def new_collection(name: str, parent: Any = None) -> Any:
    collection = blender.data.collections.new(name)
    (parent or blender.context.scene.collection).children.link(collection)
    return collection


def add(name: str, *faces: tuple[Quad, str], into: Any = None) -> Any:
    """Add an object of quads, each with its material, by default to the chosen collection."""
    if settings().collection is None:
        settings().collection = new_collection("Collision")
    mesh = blender.data.meshes.new(name)
    corners = [corner for quad, _ in faces for corner in quad]
    mesh.from_pydata(corners, [], [range(first, first + 4) for first in range(0, len(corners), 4)])
    for polygon, (_, material) in zip(mesh.polygons, faces, strict=True):
        if material:
            mesh.materials.append(blender.data.materials.get(material) or blender.data.materials.new(material))
            polygon.material_index = len(mesh.materials) - 1
    added = blender.data.objects.new(name, mesh)
    (into or settings().collection).objects.link(added)
    return added


def activate(target: Any) -> None:
    target.select_set(True)
    blender.context.view_layer.objects.active = target


def build(folder: Path) -> kcol.Mesh:
    """Press Build for a bare KCL, and open that."""
    settings().track = str(folder / "course.kcl")
    assert blender.ops.kcol.build() == {"FINISHED"}
    return kcol.Mesh.open(folder / "course.kcl")


def check() -> list[str]:
    """Press Check, and return the kinds that are listed."""
    assert blender.ops.kcol.check() == {"FINISHED"}
    return [place.kind for place in report().places if place.needs_attention]


def choose(kind: str) -> Any:
    """Click the first finding of a kind."""
    report().index = [place.kind for place in report().places].index(kind)
    return report().chosen


def kmp(respawn: int = 0) -> bytes:
    """Return a KMP along `floor()`, with a start, two route points, two checkpoints that name `respawn`, and one."""

    def section(tag: bytes, layout: str, *entries: tuple[float, ...]) -> bytes:
        return struct.pack(">4sHH", tag, len(entries), 0) + b"".join(struct.pack(layout, *each) for each in entries)

    group = (0, 2, *[255] * 12)
    sections = [
        section(b"KTPT", ">6fh2x", (2000, 1000, 3500, 0, 0, 0, -1)),
        section(b"ENPT", ">4f4x", (2000, 1000, 500, 10), (2000, 1020, 3500, 10)),
        section(b"ENPH", ">14B2x", group),
        section(b"CKPT", ">4f4B", (4000, 500, 0, 500, respawn, 0, 255, 1), (4000, 3500, 0, 3500, respawn, 255, 0, 255)),
        section(b"CKPH", ">14B2x", group),
        section(b"JGPT", ">6f4x", (2000, 1000, 2000, 0, 90, 0)),
    ]
    offsets = [sum(map(len, sections[:index])) for index in range(len(sections))]
    header_size, body = 16 + 4 * len(sections), b"".join(sections)
    return struct.pack(">4sIHHI6I", b"RKMD", header_size + len(body), 6, header_size, 2520, *offsets) + body


def archive(files: dict[str, bytes]) -> bytes:
    """Return a U8 archive."""
    names = b"\0" + b"".join(name.encode() + b"\0" for name in files)
    table_size = 12 * (len(files) + 1) + len(names)
    start = (0x20 + table_size + 31) // 32 * 32
    nodes, body = struct.pack(">3I", 1 << 24, 0, len(files) + 1), b""
    for name, data in files.items():
        nodes += struct.pack(">3I", names.index(b"\0" + name.encode()) + 1, start + len(body), len(data))
        body += data + bytes(-len(data) % 32)
    return (struct.pack(">4I16x", 0x55AA382D, 0x20, table_size, start) + nodes + names).ljust(start, b"\0") + body


def write_track(folder: Path, respawn: int = 0) -> Path:
    """Write the demo course with a KMP and one other file, and choose it as the track."""
    path = folder / "track.szs"
    kcl = (ROOT / "data/demo.kcl").read_bytes()
    path.write_bytes(archive({"course.kcl": kcl, "course.kmp": kmp(respawn), "model.brres": b"the visible model"}))
    settings().track = str(path)
    return path
