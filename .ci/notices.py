"""Write LICENSE-THIRD-PARTY, with the notices that the crates compiled into a release ask it to carry."""

import json
import subprocess
from collections import defaultdict
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
NOTICE_NAMES = ("LICENSE", "LICENCE", "COPYING", "COPYRIGHT", "NOTICE")
# The crate that holds this font has only the licence of its own code.
FONT = "The maps' letters are from Noto Sans Mono, by the Noto Project Authors, under the SIL Open Font License 1.1."


def cargo(arguments: str) -> str:
    """Run cargo in the checkout, and return what it printed."""
    return subprocess.check_output(["cargo", *arguments.split(), "--locked"], cwd=ROOT, encoding="utf-8")


def released_crates() -> set[str]:
    """Name each crate that the command, the wheel or the npm package has on any system, as in `glam v0.34.0`."""
    tree = cargo("tree -p kcol-cli -p kcol-py -p kcol-wasm --edges normal,no-proc-macro --target all --prefix none")
    return {line.removesuffix(" (*)") for line in tree.splitlines()}


def notices_in(folder: Path) -> list[str]:
    """Read the licences that a crate came with."""
    files = sorted(file for file in folder.iterdir() if file.is_file() and file.name.upper().startswith(NOTICE_NAMES))
    return [file.read_text(encoding="utf-8").strip() for file in files]


def main() -> None:
    """Write each different text once, under the crates that have it."""
    released = released_crates()
    crates_by_text = defaultdict(list)
    for package in json.loads(cargo("metadata --format-version 1 --all-features"))["packages"]:
        crate = f"{package['name']} v{package['version']}"
        if crate in released:
            for text in notices_in(Path(package["manifest_path"]).parent) or [f"Its source is {package['repository']}"]:
                crates_by_text[text].append(f"{crate} ({package['license']})")

    sections = ["kcol is built with these Rust crates, though no one build has them all.", FONT]
    sections += ["\n".join([*crates, "", text]) for text, crates in crates_by_text.items()]
    (ROOT / "LICENSE-THIRD-PARTY").write_text(f"\n\n{'-' * 80}\n".join(sections) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
