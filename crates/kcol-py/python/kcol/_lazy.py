"""Frozen results, whose fields become arrays only when they are read."""

from typing import Any, Generic, NoReturn, Protocol, TypeVar

Value = TypeVar("Value")


class Fields(Protocol):
    """The values of a result's fields, by name. That of a nested result is its own `Fields`."""

    def __getitem__(self, name: str, /) -> object: ...


class Result:
    """What a query returns. It cannot be changed, and is pickled with all its fields."""

    _fields: Any

    def __init__(self, fields: Fields) -> None:
        self.__dict__["_fields"] = fields

    @classmethod
    def _names(cls) -> list[str]:
        members = (member for base in reversed(cls.__mro__) for member in vars(base).values())
        return [member.name for member in members if isinstance(member, Field)]

    def __getstate__(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self._names()}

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
        value: Value = result._fields[self.name]
        result.__dict__[self.name] = value
        return value


Inner = TypeVar("Inner", bound=Result)


class Nested(Field[Inner]):
    """A field that is itself a result."""

    def __init__(self, inner: type[Inner]) -> None:
        self.inner = inner

    def __get__(self, result: Result, owner: object = None) -> Inner:
        if result is None:
            return self
        value = result.__dict__[self.name] = self.inner(result._fields[self.name])
        return value
