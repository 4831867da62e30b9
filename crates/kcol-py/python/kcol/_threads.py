"""How many threads do the work."""

from . import _arguments, _native

MAX_THREADS = 1024


def set_threads(count: int | None) -> None:
    """Set how many threads share large batches, builds and checks in this process. No answer depends on it.

    With None, the default, there is one for each core, or as many as RAYON_NUM_THREADS says.
    """
    _native.set_threads(0 if count is None else _arguments.count("count", count, MAX_THREADS))


def get_threads() -> int:
    """Return how many threads share large batches, builds and checks in this process."""
    return _native.get_threads()
