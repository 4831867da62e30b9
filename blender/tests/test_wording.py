"""wording.py replaces exact phrases, so these tests hold it against the strings in kcol's source."""

import re

import pytest

from support import ROOT, module

# These have messages of their own, which Blender never shows.
OTHER_CRATES = {"kcol-c", "kcol-cli", "kcol-scenes", "kcol-testkit", "kcol-wasm"}

# How each message starts that names a command or an option, and yet needs no other words.
LEFT_ALONE = (
    # The extension always gives a scale.
    "the model is too small for this archive",
    "the new KCL is too small for this archive",
    "the model is only {width:.1} units wide",
    # It lists the faces that have no type itself.
    "nothing gives an attribute to",
    # It neither exports a KCL nor fixes one.
    " --radius",
    "# To rebuild",
    "this is a model; build it",
    "only a bare KCL can be moved",
    # This is another program's command, which is the cure in Blender too.
    "convert it with `wszst",
)

COMMENT_CHARACTER_OR_STRING = re.compile(r"""//[^\n]*|'\\?"'|"((?:[^"\\]|\\.)*)\"""", re.DOTALL)
COMMAND_OR_OPTION = re.compile(r"`kcol |(?<![\w-])--[a-z]")


@pytest.fixture(scope="module")
def messages() -> list[str]:
    """Return the library's string literals, with their continued lines joined."""
    crates = [crate for crate in (ROOT / "crates").iterdir() if crate.name not in OTHER_CRATES]
    sources = [path.read_text(encoding="utf-8") for crate in crates for path in crate.glob("src/**/*.rs")]
    literals = [literal for source in sources for literal in COMMENT_CHARACTER_OR_STRING.findall(source)]
    return [re.sub(r"\\\n\s*", "", literal) for literal in literals]


def test_each_phrase_is_still_in_a_message(messages: list[str]) -> None:
    phrases = [*module("wording").PHRASES, *LEFT_ALONE]
    assert [phrase for phrase in phrases if not any(phrase in message for message in messages)] == []


def test_no_message_names_the_command_or_its_options(messages: list[str]) -> None:
    shown = [module("wording").reword(message) for message in messages if not message.startswith(LEFT_ALONE)]
    assert [message for message in shown if COMMAND_OR_OPTION.search(message)] == []
