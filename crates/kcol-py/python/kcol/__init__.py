"""Fast collision of spheres, capsules and rays with triangle meshes, and Mario Kart's KCL files.

>>> import kcol
>>> floor = kcol.Mesh([[0, 0, 0], [0, 0, 700], [700, 0, 0]], [[0, 1, 2]])
>>> floor.contacts([100, 40, 100, 50], "still").depth
array([10.], dtype=float32)
"""

from . import _native
from . import game as game
from ._archives import replace_kcl
from ._attributes import Attribute, material_name, type_color, type_name, variant_names
from ._character import Character, CharacterInWorld
from ._compare import Diff, Face, FacePair, TypeCount, VariantCount
from ._kmp import Checkpoint, Kmp, KmpPose, Waypoint
from ._mesh import Mesh
from ._outcomes import Events, Outcomes, StepReport
from ._play import AttributeEdit, CheckReport, Fixed, Place
from ._reports import Built, Exported, Finding, FixChange, Name, Welded
from ._results import AllHits, AllTouches, Contacts, DeepestContacts, Feature, Hits, Nearest, Responses, Slides, Touches
from ._scene import Names, Scene, Targets
from ._surfaces import BySlope, ByType, parse_mask
from ._tables import Bodies, Kind, Motion, Objects
from ._threads import get_threads, set_threads
from ._world import World

__version__: str = _native.VERSION

__all__ = [
    "AllHits",
    "AllTouches",
    "Attribute",
    "AttributeEdit",
    "Bodies",
    "Built",
    "BySlope",
    "ByType",
    "Character",
    "CharacterInWorld",
    "CheckReport",
    "Checkpoint",
    "Contacts",
    "DeepestContacts",
    "Diff",
    "Events",
    "Exported",
    "Face",
    "FacePair",
    "Feature",
    "Finding",
    "FixChange",
    "Fixed",
    "Hits",
    "Kind",
    "Kmp",
    "KmpPose",
    "Mesh",
    "Motion",
    "Name",
    "Names",
    "Nearest",
    "Objects",
    "Outcomes",
    "Place",
    "Responses",
    "Scene",
    "Slides",
    "StepReport",
    "Targets",
    "Touches",
    "TypeCount",
    "VariantCount",
    "Waypoint",
    "Welded",
    "World",
    "get_threads",
    "material_name",
    "parse_mask",
    "replace_kcl",
    "set_threads",
    "type_color",
    "type_name",
    "variant_names",
]

# A pickle names a class by its module, and only this one is sure to keep its name.
for _name in __all__:
    globals()[_name].__module__ = __name__

# Stored pickles know these classes by these names.
Deepest = DeepestContacts
PlayReport = CheckReport
