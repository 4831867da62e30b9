"""Archives in memory."""

from . import _native


def replace_kcl(archive: bytes, kcl: bytes, *, member: str | None = None) -> bytes:
    """Return an archive, such as a `.szs`, with another KCL in it. To do this with files, use `Mesh.build(into=)`.

    It keeps its format and its compression, and every other file keeps its bytes, its name and its place in the order.

    Args:
        archive: The archive's contents.
        kcl: The new KCL, such as `Built.data`, in the dialect of the old one.
        member: The name of the KCL to replace. By default it is the course's.

    Raises:
        ValueError: If either is damaged, the dialects differ, an attribute is beyond the archive's table of them, the
            new KCL seems to be in metres, or it is not clear which KCL is meant.
    """
    return _native.replace_kcl(bytes(memoryview(archive)), bytes(memoryview(kcl)), member)
