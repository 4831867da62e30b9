"""The engine's fields as arrays that a program may write to."""

from collections.abc import Callable
from typing import Any, Generic, TypeAlias, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._arguments import Shape

Array = TypeVar("Array", bound=NDArray[Any])
Arrays: TypeAlias = dict[str, NDArray[Any]]
Load: TypeAlias = Callable[[str], NDArray[Any]]
Store: TypeAlias = Callable[[Arrays], None]


class Column(Generic[Array]):
    """A field of `Columns`. Assigning to it fills the array, as `array[...] = value` would."""

    def __init__(self, convert: Callable[[str, ArrayLike], Array], width: int | None = None) -> None:
        self.convert = convert
        self.row_shape: Shape = () if width is None else (width,)

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    def __get__(self, columns: "Columns", owner: object = None) -> Array:
        if columns is None:
            return self
        if self.name not in columns._arrays:
            columns._arrays[self.name] = columns._load(self.name)
        array: Array = columns._arrays[self.name]  # type: ignore[assignment]
        return array

    def __set__(self, columns: "Columns", value: ArrayLike) -> None:
        array = self.__get__(columns)
        if value is not array:
            array[...] = self.filled(value, array.shape[: array.ndim - len(self.row_shape)])

    def filled(self, value: ArrayLike, shape: Shape) -> NDArray[Any]:
        """Convert a value, and repeat it for rows of this shape."""
        array, wanted = self.convert(self.name, value), shape + self.row_shape
        try:
            return np.broadcast_to(array, wanted)
        except ValueError:
            raise ValueError(f"{self.name} has shape {array.shape}; give one value, or the shape {wanted}") from None


class Columns:
    """Fields that become arrays when they are read, and go back to the engine before it next uses them.

    An array is then read-only and keeps its values. So no step changes one that was kept, and a late write fails.
    """

    __slots__ = ("_arrays", "_load", "_store")

    def __init__(self, load: Load, store: Store) -> None:
        self._arrays: Arrays = {}
        self._load = load
        self._store = store

    @classmethod
    def _column(cls, name: str) -> Column[Any]:
        column = vars(cls).get(name)
        if not isinstance(column, Column):
            names = ", ".join(name for name, member in vars(cls).items() if isinstance(member, Column))
            raise TypeError(f"there is no column {name!r}; give any of {names}")
        return column

    def _write_back(self) -> None:
        """Give the engine what has been written."""
        if self._arrays:
            # Converting again checks the values that were written in place.
            self._store({name: getattr(type(self), name).convert(name, it) for name, it in self._arrays.items()})

    def _retire(self) -> None:
        """Let go of the arrays, since the engine is about to change their values."""
        for array in self._arrays.values():
            array.setflags(write=False)
        self._arrays.clear()

    def _hand_over(self) -> None:
        self._write_back()
        self._retire()
