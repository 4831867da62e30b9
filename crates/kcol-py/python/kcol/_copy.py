"""What the `copy` module does with worlds, characters and courses."""

import copy
from collections.abc import Callable
from typing import Any, ClassVar


class Copyable:
    """`copy.copy` calls its `copy` method. `copy.deepcopy` also copies what a user or a subclass has set on it."""

    __slots__ = ()

    copy: Callable[..., Any]
    _OWN_ATTRIBUTES: ClassVar[tuple[str, ...]] = ()
    """Those that `copy` sees to, such as the engine. Any other is the user's."""

    def __copy__(self) -> object:
        return self.copy()

    def __deepcopy__(self, memo: dict[int, Any]) -> object:
        fork = memo[id(self)] = self.copy()
        vars(fork).update(copy.deepcopy(self._other_attributes(), memo))
        return fork

    def _other_attributes(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name not in self._OWN_ATTRIBUTES}
