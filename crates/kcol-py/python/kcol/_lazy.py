"""Frozen results, whose fields become arrays only when they are read."""

from typing import Any, Generic, NoReturn, Protocol, TypeVar

from numpy.typing import NDArray

from ._arguments import Scalar

Value = TypeVar("Value")


class Fields(Protocol):
    """The values of a result's fields, by name. Those of a nested result have names such as "floor.prism"."""

    def __getitem__(self, name: str, /) -> Any: ...


class Result:
    """What a query returns. It cannot be changed, and is pickled with all its fields."""

    _fields: Fields
    _prefix: str

    def __init__(self, fields: Fields, prefix: str = "") -> None:
        state = self.__dict__
        state["_fields"] = fields
        state["_prefix"] = prefix

    def __getstate__(self) -> dict[str, Any]:
        members = (member for cls in reversed(type(self).__mro__) for member in vars(cls).values())
        return {member.name: getattr(self, member.name) for member in members if isinstance(member, Field)}

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise AttributeError(f"a result cannot be changed, so {name} cannot be set")

    def __repr__(self) -> str:
        fields = ", ".join(f"{name}={value!r}" for name, value in self.__getstate__().items())
        return f"{type(self).__name__}({fields})"


class Field(Generic[Value]):
    """A field of a `Result`. Once it is read its value is in the result's dictionary, where Python looks first."""

    def __set_name__(self, owner: type[Result], name: str) -> None:
        self.name = name

    def __get__(self, result: Result, owner: object = None) -> Value:
        if result is None:
            return self
        value = result.__dict__[self.name] = self.make(result._fields, result._prefix + self.name)
        return value

    def make(self, fields: Fields, name: str) -> Value:
        """Return the value."""
        value: Value = fields[name]
        return value


class ReadOnly(Field[NDArray[Scalar]]):
    """A field whose array cannot be written to."""

    def make(self, fields: Fields, name: str) -> NDArray[Scalar]:
        array: NDArray[Scalar] = fields[name]
        array.setflags(False)
        return array


Inner = TypeVar("Inner", bound=Result)


class Nested(Field[Inner]):
    """A field that is itself a result."""

    def __init__(self, inner: type[Inner]) -> None:
        self.inner = inner

    def make(self, fields: Fields, name: str) -> Inner:
        return self.inner(fields, name + ".")
