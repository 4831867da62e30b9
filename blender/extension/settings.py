"""A scene's settings, which are saved in its file."""

import os
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple, cast

import bpy
from bpy.props import BoolProperty, EnumProperty, FloatProperty, PointerProperty, StringProperty
from bpy.types import Collection, Context, PropertyGroup

from .base import properties


class Game(NamedTuple):
    """A game's title, and the scale at which its tracks are usually modelled."""

    title: str
    units_per_metre: float


# By kcol's name for the dialect. A saved file knows a game by its place here, so add any other at the end.
GAMES = {
    "wii": Game("Mario Kart Wii", 100),
    "ds": Game("Mario Kart DS", 10),
    "3ds": Game("Mario Kart 7", 10),
    "wiiu": Game("Mario Kart 8", 10),
    "deluxe": Game("Mario Kart 8 Deluxe", 10),
    "sm64ds": Game("Super Mario 64 DS", 100),
    "gc": Game("Super Mario Galaxy", 100),
    "gc-le": Game("Super Mario 3D Land", 100),
    "odyssey": Game("Super Mario Odyssey", 100),
}

BEAN_CURES = [
    ("soften", "Soften", "Make those walls soft, so that they push a kart without counting as a hit"),
    ("lower", "Lower", "Sink those walls by 30, and soften any that still catch a kart"),
    ("keep", "Keep", "Leave those walls as they are"),
]


def path_property(name: str, description: str) -> Any:
    """Declare the path of a file, which may be relative to the `.blend`."""
    options: set[Any] = {"PATH_SUPPORTS_BLEND_RELATIVE"} if bpy.app.version >= (4, 5, 0) else set()
    return StringProperty(name=name, description=description, subtype="FILE_PATH", options=options)


def absolute(path: str) -> Path | None:
    """Find the file that a path property names, unless it is empty. Windows copies a path with quotes around it."""
    path = path.strip().strip('"')
    if not path:
        return None
    if path.startswith("//"):
        if not bpy.data.filepath:
            raise ValueError(f"the path {path} starts at the .blend, which is not saved; save it, or give a full path")
        # A .blend that was saved on Windows has backslashes here.
        path = bpy.path.abspath(path.replace("\\", "/"))
    # Path.expanduser raises an error at a name such as `~old.kcl`.
    found = Path(os.path.expanduser(path))  # noqa: PTH111
    # The author cannot know Blender's working folder, and so would not find a file that was built there.
    if not found.is_absolute():
        raise ValueError(f"the path {path} names no folder on this computer; choose the file, or start with //")
    return found


def _use_scale_of_game(settings: Any, _: Context) -> None:
    settings.units_per_metre = GAMES[settings.game].units_per_metre


def _ask_again(settings: Any, _: Context) -> None:
    """Withdraw the agreement to replace a file, which was for another model or another size."""
    settings.replaced = ""


@properties
class Settings(PropertyGroup):
    """What to check and build, and where it goes."""

    collection: Annotated[
        Collection | None,
        PointerProperty(
            type=Collection,
            name="Collection",
            description="The collision model, hidden objects included",
            update=_ask_again,
        ),
    ]
    track: Annotated[str, path_property("Track", "The archive whose KCL is replaced, such as a .szs, or a bare .kcl")]
    output: Annotated[str, path_property("Save As", "Where to save the new track. By default it replaces the track")]
    kmp: Annotated[str, path_property("KMP", "By default it is the one in the track, or beside a bare KCL")]
    flags: Annotated[str, path_property("Flag File", "A flag file that gives attributes to objects and materials")]
    game: Annotated[
        str,
        EnumProperty(
            name="Game", items=[(name, game.title, "") for name, game in GAMES.items()], update=_use_scale_of_game
        ),
    ]
    units_per_metre: Annotated[
        float,
        FloatProperty(
            name="Scale",
            description="The game's units in a metre of this scene",
            default=100,
            min=0.001,
            update=_ask_again,
        ),
    ]
    bean_corners: Annotated[
        Literal["soften", "lower", "keep"],
        EnumProperty(
            name="Bean Corners",
            description="What a build does with the walls that catch a kart at the edge of a road",
            items=BEAN_CURES,
        ),
    ]
    drop_slivers: Annotated[
        bool, BoolProperty(name="Drop Slivers", description="Leave slivers and stray triangles out of the build")
    ]
    skip_untyped: Annotated[
        bool,
        BoolProperty(name="Skip Faces with No Type", description="Build without them. Otherwise they are an error"),
    ]
    replaced: Annotated[str, StringProperty(description="What the author last agreed to replace")]

    show_routes: Annotated[bool, BoolProperty(name="Routes", description="Show the enemy and item routes")]
    show_checkpoints: Annotated[bool, BoolProperty(name="Checkpoints", description="Show them and their sectors")]
    show_respawns: Annotated[bool, BoolProperty(name="Respawns", description="Show the respawns and the starts")]
    show_numbers: Annotated[bool, BoolProperty(name="Numbers", description="Show each point's index in the KMP")]

    @property
    def is_wii(self) -> bool:
        """Whether attributes have Mario Kart Wii's meanings, and there may be a KMP."""
        return self.game == "wii"


def settings_of(context: Context) -> Settings:
    """Get the current scene's settings."""
    return cast(Settings, context.scene.kcol)


CLASSES = (Settings,)
