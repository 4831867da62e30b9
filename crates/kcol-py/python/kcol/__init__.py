"""Fast, exact sphere queries against triangle meshes and Mario Kart KCL files.

>>> import kcol
>>> floor = kcol.Mesh([[0, 0, 0], [0, 0, 700], [700, 0, 0]], [[0, 1, 2]])
>>> floor.contacts([100, 40, 100, 50], "still").depth
array([10.], dtype=float32)
"""

from . import _native
from . import game as game
from ._archives import replace_kcl
from ._compare import Diff, Face, FacePair, TypeCount, VariantCount
from ._mesh import Mesh
from ._play import AttributeEdit, CheckReport, Fixed, Place
from ._reports import Built, Exported, Finding, FixChange, Name
from ._results import AllHits, Contacts, Deepest, Feature, Hits, Nearest, Responses, Slides, Touches
from ._surfaces import BySlope, ByType, parse_mask, type_name
from ._threads import get_threads, set_threads

__version__: str = _native.VERSION

__all__ = [
    "AllHits",
    "AttributeEdit",
    "Built",
    "BySlope",
    "ByType",
    "CheckReport",
    "Contacts",
    "Deepest",
    "Diff",
    "Exported",
    "Face",
    "FacePair",
    "Feature",
    "Finding",
    "FixChange",
    "Fixed",
    "Hits",
    "Mesh",
    "Name",
    "Nearest",
    "Place",
    "Responses",
    "Slides",
    "Touches",
    "TypeCount",
    "VariantCount",
    "get_threads",
    "parse_mask",
    "replace_kcl",
    "set_threads",
    "type_name",
]

# A pickle names a class by its module, and only this one is sure to keep its name.
for _name in __all__:
    globals()[_name].__module__ = __name__

# Stored pickles know the class by this name.
PlayReport = CheckReport
