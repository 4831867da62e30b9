"""Installs the zip that KCOL_EXTENSION names, as a user would. `.ci/blender` makes it, and runs these tests."""

import importlib.util
import os
import sys
from collections.abc import Generator

import bpy
import pytest


@pytest.hookimpl(wrapper=True)
def pytest_cmdline_main() -> Generator[None, int, None]:
    """Skip Python's shutdown, in which `bpy` crashes once any script has registered a class."""
    status = yield
    sys.stdout.flush()
    os._exit(status)


def pytest_configure() -> None:
    if not {"KCOL_EXTENSION", "BLENDER_USER_RESOURCES"} <= set(os.environ):
        raise pytest.UsageError("run .ci/blender, which packs the extension and keeps it out of your own Blender")
    assert importlib.util.find_spec("kcol") is None, "kcol must come from the extension alone"
    zip_path = os.environ["KCOL_EXTENSION"]
    bpy.ops.extensions.package_install_files(filepath=zip_path, repo="user_default", enable_on_install=True)


@pytest.fixture(autouse=True)
def empty_file() -> None:
    bpy.ops.wm.read_homefile(use_empty=True)
