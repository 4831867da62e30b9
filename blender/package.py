"""Pack the Blender extension with kcol's wheels, as one zip for each platform that has a wheel."""

import argparse
import re
import zipfile
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
EXTENSION = ROOT / "blender/extension"
MANIFEST = "blender_manifest.toml"

# Each of Blender's platforms, and the wheel tags that run on it.
PLATFORMS = {
    "linux-x64": r"(many)?linux.*_x86_64",
    "linux-arm64": r"(many)?linux.*_aarch64",
    "macos-x64": r"macosx_.*_(x86_64|universal2)",
    "macos-arm64": r"macosx_.*_(arm64|universal2)",
    "windows-x64": r"win_amd64",
    "windows-arm64": r"win_arm64",
}


@dataclass(frozen=True)
class Wheel:
    """A wheel of kcol, and what its name says."""

    path: Path
    version: str
    platforms: list[str]


def read_wheel(path: Path) -> Wheel:
    """Check that a file is a wheel that Blender can use."""
    # Each Blender has its own version of Python, so only the stable ABI serves them all.
    name = re.fullmatch(r"kcol-(\d+\.\d+\.\d+)-cp\d+-abi3-(.+)\.whl", path.name)
    if name is None or not zipfile.is_zipfile(path):
        raise ValueError(f"{path} is not a wheel such as kcol-1.2.3-cp310-abi3-win_amd64.whl; make one with pip wheel")
    version, tags = name[1], name[2].split(".")
    platforms = [platform for platform, pattern in PLATFORMS.items() if any(re.fullmatch(pattern, tag) for tag in tags)]
    if not platforms:
        raise ValueError(f"{path} is for {name[2]}, where Blender does not run; leave it out")
    return Wheel(path, version, platforms)


def by_platform(wheels: list[Wheel]) -> dict[str, Wheel]:
    """Find the one wheel for each platform."""
    chosen: dict[str, Wheel] = {}
    for wheel in wheels:
        for platform in wheel.platforms:
            if chosen.setdefault(platform, wheel) != wheel:
                raise ValueError(f"{chosen[platform].path} and {wheel.path} are both for {platform}; give one of them")
    return chosen


def pack(wheel: Wheel, platform: str, folder: Path) -> Path:
    """Write the extension for one platform, under the name that Blender's own packer would give it."""
    path = folder / f"kcol-{wheel.version}-{platform.replace('-', '_')}.zip"
    wheel_name = f"wheels/{wheel.path.name}"
    keys = f'version = "{wheel.version}"\nplatforms = ["{platform}"]\nwheels = ["./{wheel_name}"]\n\n'
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        archive.writestr(MANIFEST, keys + (EXTENSION / MANIFEST).read_text(encoding="utf-8"))
        for file in sorted([*EXTENSION.glob("*.py"), *ROOT.glob("LICENSE-*")]):
            archive.write(file, file.name)
        archive.write(wheel.path, wheel_name, zipfile.ZIP_STORED)
    return path


def main() -> None:
    """Print the path of each zip."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("wheels", nargs="+", type=Path, metavar="WHEEL", help="a wheel of kcol")
    parser.add_argument("--out", required=True, type=Path, metavar="DIR", help="the folder for the zips")
    arguments = parser.parse_args()
    try:
        wheels = by_platform([read_wheel(path) for path in arguments.wheels])
        arguments.out.mkdir(parents=True, exist_ok=True)
        for platform, wheel in wheels.items():
            print(pack(wheel, platform, arguments.out))
    except (OSError, ValueError) as error:
        parser.error(str(error))


if __name__ == "__main__":
    main()
