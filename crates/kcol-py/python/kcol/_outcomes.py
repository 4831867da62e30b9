"""What a world's step reports."""

from collections.abc import Callable
from typing import Any, Generic

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._arguments import Floats, Ids, read_only
from ._lazy import Field, Nested, Result, Value
from ._results import Touches


class _Outcome(Generic[Value]):
    """A field of `Outcomes`."""

    def __init__(self, wrap: Callable[[Any], Value]) -> None:
        self.wrap = wrap

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    def __get__(self, outcomes: "Outcomes", owner: object = None) -> Value:
        if outcomes is None:
            return self
        if self.name not in outcomes._values:
            outcomes._values[self.name] = self.wrap(outcomes._engine.load_outcomes(self.name))
        value: Value = outcomes._values[self.name]
        return value


class Outcomes:
    """What the last step did to each body, in the rows of `World.bodies`. Its arrays are read-only."""

    __slots__ = ("_engine", "_values")

    grounded = _Outcome[NDArray[np.bool_]](read_only)
    """Whether it stands on something."""
    push = _Outcome[Floats](read_only)
    """What was added to its position, by being carried, pushed out and stopped. Its shape is `(n, 3)`."""
    velocity_change = _Outcome[Floats](read_only)
    """What was added to its velocity."""
    carried_velocity = _Outcome[Floats](read_only)
    """The velocity of what carries it, or the momentum that it left that with."""
    types = _Outcome[NDArray[np.uint32]](read_only)
    """The mask of every type that it touched."""
    floor = _Outcome(Touches)
    """The deepest contact with a floor, or with a body that holds it up."""
    wall = _Outcome(Touches)
    """The deepest contact with a wall."""
    squeezed = _Outcome[NDArray[np.bool_]](read_only)
    """Whether it is left overlapping something, because there was no room for it."""
    stopped_short = _Outcome[NDArray[np.bool_]](read_only)
    """Whether its move gave up before its end."""

    def __init__(self, engine: _native.World) -> None:
        """Use `World.outcomes` to get these."""
        self._engine = engine
        self._values: dict[str, Any] = {}

    def _forget(self) -> None:
        self._values.clear()


class Events(Result):
    """The exits from triggers and zones, and then the entries as they happened. Its length is their number."""

    entered = Field[NDArray[np.bool_]]()
    """Whether the body has entered. If not, it has left, or one of the two has been removed."""
    body = Field[Ids]()
    """The body."""
    trigger = Field[Ids]()
    """The body that is the trigger, or 0 if it is a zone."""
    zone = Field[Ids]()
    """The object that is the zone, or 0 if it is a trigger."""

    def __len__(self) -> int:
        return len(self.body)


class StepReport(Result):
    """What happened in one step."""

    events = Nested(Events)
    """Who has entered and left triggers and zones."""
    contacts = Field[int]()
    """The number of contacts, over all bodies."""
    pairs = Field[int]()
    """The number of pairs of bodies whose boxes overlapped."""
    crowded = Field[int]()
    """How many bodies overlapped over 512 others, and so were tested against only some of them."""
    moves = Field[int]()
    """How many moves were tested against the meshes. A body that sleeps makes none."""
    proved_moves = Field[int]()
    """How many of those were proved clear as one straight leg, which is several times as fast."""
