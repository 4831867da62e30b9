"""Every name, parameter and field of release 0.1.0. Add to these lists at a release, and never change an entry."""

import dataclasses
from collections.abc import Callable
from inspect import Parameter, signature
from operator import attrgetter

import pytest

import kcol


def build(
    self: kcol.Mesh,
    path: object = None,
    *,
    dialect: str = "wii",
    scale: float = 1.0,
    up: str = "y",
    thickness: float | None = None,
    radius: float | None = None,
    leaf_size: int | None = None,
    tolerance: float | None = None,
    lower_walls: float = 0.0,
) -> None:
    """Have the parameters of `Mesh.build`, which are too many for a lambda."""


# Each function, method and class, with its parameters. A dataclass's parameters are its fields.
SIGNATURES: dict[str, Callable[..., None]] = {
    "Built": lambda *, data, prism_count, models, degenerate, needles, tolerance, warnings: None,
    "BySlope": lambda *, up=(0.0, 1.0, 0.0), max_degrees=50.0, solid="all", one_way=0: None,
    "ByType": lambda *, floor="floors", wall="walls", solid="solid", one_way="one-way": None,
    "Contacts": lambda shape, offsets, prism, depth, normal, attribute, feature: None,
    "Contacts.of": lambda self, query: None,
    "Deepest": lambda prism, depth, normal, attribute: None,
    "Exported": lambda *, triangles, degenerate, warnings: None,
    "Finding": lambda *, kind, severity, prism, position, radius, previous, message, cure: None,
    "Hits": lambda prism, t, point, normal, attribute: None,
    "Mesh": lambda vertices, triangles=None, attributes=0, *, wii_types=False, thickness=None, surfaces=None: None,
    "Mesh.build": build,
    "Mesh.check": lambda self: None,
    "Mesh.contacts": lambda self, spheres, rule, previous=None, *, mask="all", game=False, group=1, cache=None: None,
    "Mesh.export": lambda self, path: None,
    "Mesh.from_bytes": lambda data, *, dialect=None, flags=None, thickness=None, surfaces=None: None,
    "Mesh.is_blocked": lambda self, start, end, *, mask="all", two_sided=False: None,
    "Mesh.nearest": lambda self, points, *, mask="all": None,
    "Mesh.nearest_on": lambda self, prisms, points: None,
    "Mesh.open": lambda path, *, dialect=None, flags=None, thickness=None, surfaces=None: None,
    "Mesh.ray": lambda self, start, end, *, mask="all", two_sided=False: None,
    "Mesh.response": lambda self, contacts: None,
    "Mesh.slide": lambda self, spheres, end, *, mask=None, two_sided=False: None,
    "Mesh.sweep": lambda self, spheres, end, *, mask="all", two_sided=False: None,
    "Name": lambda *, group, material, triangles, attribute, rule: None,
    "Nearest": lambda prism, point, distance: None,
    "Responses": lambda push, types, floor, wall: None,
    "Slides": lambda position, grounded, floor, wall: None,
    "get_threads": lambda: None,
    "parse_mask": lambda text: None,
    "set_threads": lambda count: None,
    "type_name": lambda attribute: None,
}

DATACLASSES = [name for name in SIGNATURES if name[0].isupper() and "." not in name and name != "Mesh"]

PROPERTIES = {
    "Contacts": ["counts", "query", "__len__"],
    "Deepest": ["found", "__bool__"],
    "Hits": ["found", "__bool__"],
    "Mesh": [
        "attributes",
        "bounds",
        "dialect",
        "models",
        "names",
        "normals",
        "path",
        "prism_count",
        "sphere_radius",
        "thickness",
        "triangles",
        "warnings",
        "wii_types",
    ],
    "Nearest": ["found", "__bool__"],
}


@pytest.mark.parametrize("name", SIGNATURES)
def test_every_call_that_worked_still_binds_to_the_same_parameters(name: str) -> None:
    assert name.partition(".")[0] in kcol.__all__
    released = signature(SIGNATURES[name]).parameters
    current = signature(attrgetter(name)(kcol)).parameters
    for position, old in enumerate(released.values()):
        new = current[old.name]
        if old.kind is Parameter.KEYWORD_ONLY:
            assert new.kind in (Parameter.KEYWORD_ONLY, Parameter.POSITIONAL_OR_KEYWORD), old.name
        else:
            assert (new.kind, list(current).index(old.name)) == (old.kind, position), old.name
        if old.default is not Parameter.empty:
            assert new.default == old.default, old.name
    required = {new.name for new in current.values() if new.default is Parameter.empty}
    assert required <= set(released), "a new parameter needs a default"


@pytest.mark.parametrize("name", DATACLASSES)
def test_dataclasses_keep_their_fields(name: str) -> None:
    fields = {field.name for field in dataclasses.fields(getattr(kcol, name))}
    assert fields >= set(signature(SIGNATURES[name]).parameters)


@pytest.mark.parametrize("name", PROPERTIES)
def test_classes_keep_their_properties(name: str) -> None:
    for attribute in PROPERTIES[name]:
        member = getattr(getattr(kcol, name), attribute)
        assert attribute.startswith("__") or not callable(member), f"{attribute} has become a method"


def test_constants_keep_their_values() -> None:
    assert "Feature" in kcol.__all__
    assert [int(kcol.Feature[name]) for name in ("FACE", "EDGE", "CORNER")] == [0, 1, 2]
    assert isinstance(kcol.__version__, str)
