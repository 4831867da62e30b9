"""What the operators and the groups of properties share."""

import inspect
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

import bpy
from bpy.types import Context, Operator

from .wording import describe

Class = TypeVar("Class", bound=type)


def properties(cls: Class) -> Class:
    """Let a class declare `name: Annotated[int, IntProperty()]`. Type checkers read the one, and Blender the other."""
    cls.__annotations__ = {name: hint.__metadata__[0] for name, hint in inspect.get_annotations(cls).items()}
    return cls


class Action(Operator):
    """An operator that shows a bad file or a bad setting as a message, and not as a traceback."""

    bl_options = {"UNDO"}

    def run(self, context: Context) -> None:
        """Do the work, or raise `OSError` or `ValueError`."""
        raise NotImplementedError

    def execute(self, context: Context) -> set[Any]:
        try:
            self.run(context)
        except (OSError, ValueError) as error:
            self.report({"ERROR"}, describe(error))
            return {"CANCELLED"}
        _widen_undo_step()
        return {"FINISHED"}


def _widen_undo_step() -> None:
    """Make the next step of the history hold the whole file.

    In Edit Mode a step holds only the mesh, so undoing a later one would lose new marks and material slots, and faces
    would take another slot's type. Blender stores the rest only if a data-block has been added since the last step.
    """
    bpy.data.collections.remove(bpy.data.collections.new("kcol"))


def leave_mode(context: Context) -> None:
    """Go to Object Mode. In the others, a mesh's data lags behind what is on screen."""
    if context.mode != "OBJECT":
        bpy.ops.object.mode_set(mode="OBJECT")


@contextmanager
def object_mode(context: Context) -> Iterator[None]:
    """Go to Object Mode for a while."""
    active = context.view_layer.objects.active
    mode = "OBJECT" if active is None else active.mode
    leave_mode(context)
    try:
        yield
    finally:
        # An object can be disabled while it is edited, but cannot go back to being edited.
        if mode != "OBJECT" and not active.hide_viewport:
            bpy.ops.object.mode_set(mode=mode)
