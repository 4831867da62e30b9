"""kcol's messages, in the words of the panels."""

import re

# Such as " (5, 17 and 3 more)". Blender's faces have other numbers than the triangles that are built from them.
TRIANGLE_NUMBERS = re.compile(r"(?:(?<=triangle)|(?<=needle))(s?) \([\d, ]+(?:and \d+ more)?\)")

# Where kcol's advice names the command and its options, an author in Blender needs the button or the setting.
# Blender also has objects for groups, and its y is not up.
PHRASES = {
    "run `kcol fix`, which makes these walls soft": "build with Bean Corners set to Soften",
    "build with --fix": "set Bean Corners to Soften",
    "run `kcol fix --drop-slivers`": "build with Drop Slivers",
    "--drop-slivers": "Drop Slivers",
    "`kcol check` on the model": "Check",
    "; `kcol fix --move 0,Y,0` moves a KCL": ", with its visible model and its KMP",
    ", or run `kcol fix --horizontal-walls road` (or `drop`)": ", or delete it",
    ", or prefer the group or the material (--prefer)": "",
    ", or give all of a KCL's attributes a row (--flags)": "",
    "build into that (--into)": "choose that as the Track",
    "build into it (--into)": "choose it as the Track",
    ", raise the tolerance (--tolerance), or choose odyssey, deluxe or wiiu, which split it": "",
    "name the dialect (--dialect)": "export it again from its model",
    "rebuild the file with `kcol build`": "press Build",
    "rebuild it with `kcol build`": "press Build",
    "name the archive to put it into (--into)": "choose the archive as the Track",
    "down to y = ": "down to a height of ",
    "group `": "object `",
}


def reword(message: str) -> str:
    """Make a sentence of one of kcol's messages."""
    message = TRIANGLE_NUMBERS.sub(r"\1", message)
    for phrase, replacement in PHRASES.items():
        message = message.replace(phrase, replacement)
    starts_with_word = message.partition(" ")[0].isalpha()
    return message[0].upper() + message[1:] if starts_with_word else message


def describe(error: OSError | ValueError) -> str:
    """Say what went wrong."""
    if isinstance(error, OSError) and error.filename is not None:
        return f"{error.filename}: {error.strerror}"
    return reword(str(error))


def title(name: str) -> str:
    """Turn a name such as `bean_corner` or `off-road` into a label."""
    return name.replace("_", " ").replace("-", " ").title()


def count(number: int, noun: str) -> str:
    """Say how many there are, as in `1,200 triangles`."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
