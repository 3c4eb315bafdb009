#!/usr/bin/env python3
"""Checks that includes under src/ point one way, and that top folders hold few loose files."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

SOURCE = Path(__file__).resolve().parent.parent / "src"
SUFFIXES = {".hpp", ".cpp", ".cuh", ".cu"}
MOST_LOOSE_FILES = 4
ENGINES = ("ps", "knn", "mss")

# The other parts that each part of src/ may include. Every part may include the public headers.
PARTS: dict[str, tuple[str, ...]] = {
    "core": (),
    **dict.fromkeys(ENGINES, ("core",)),
    "capi": ("core", *ENGINES),
    "cli": (),
    "mpi": (),
}

# The command writes its own outputs as the library does, and compiles this file in.
SHARED_WITH_COMMAND = Path("core/io/atomic_file.hpp")

# Each part's folders from the lowest layer to the highest; "" holds the loose files. A folder may include lower layers,
# but not the folders beside it in its own layer.
LAYERS: dict[str, list[tuple[str, ...]]] = {
    "core": [("",), ("memory", "process"), ("call",), ("cluster", "io"), ("hardware", "table")],
    "ps": [("",), ("planes",), ("model",), ("formats", "semantics", "backends"), ("run",), ("problems", "study")],
    "knn": [("",), ("model",), ("formats", "backends"), ("run",), ("learning",)],
    "mss": [("",), ("model",), ("formats", "backends", "statistics"), ("run",), ("block", "questions"), ("biology",)],
}


def place_of(path: Path) -> tuple[str, str]:
    """The part and its folder: ("knn", "backends") for knn/backends/cpu/tree.hpp."""
    return path.parts[0], path.parts[1] if len(path.parts) > 2 else ""


def layer_of(part: str, folder: str) -> int | None:
    return next((layer for layer, folders in enumerate(LAYERS[part]) if folder in folders), None)


def may_include(including: Path, included: Path) -> bool:
    (part, folder), (other_part, other_folder) = place_of(including), place_of(included)
    if part != other_part:
        return other_part in PARTS.get(part, ()) or (part == "cli" and included == SHARED_WITH_COMMAND)
    if part not in LAYERS or folder == other_folder:
        return True
    layer, other_layer = layer_of(part, folder), layer_of(part, other_folder)
    return layer is not None and other_layer is not None and other_layer < layer


def includes_of(source: Path, path: Path) -> Iterator[tuple[int, Path]]:
    """The line and the path from `source` of each included file under it, wherever the compiler would find it."""
    for number, line in enumerate((source / path).read_text().splitlines(), 1):
        if match := re.match(r'\s*#\s*include\s*["<](.+?)[">]', line):
            candidates = ((folder / match[1]).resolve() for folder in ((source / path).parent, source))
            found = next((file for file in candidates if file.is_file()), None)
            if found and found.is_relative_to(source):
                yield number, found.relative_to(source)


def faults_in(source: Path) -> Iterator[str]:
    files = sorted(file.relative_to(source) for file in source.rglob("*") if file.suffix in SUFFIXES)
    for part in LAYERS:
        folders = [folder for own_part, folder in map(place_of, files) if own_part == part]
        if (loose := folders.count("")) > MOST_LOOSE_FILES:
            yield f"src/{part}: {loose} loose source files; at most {MOST_LOOSE_FILES} belong there"
        for folder in sorted(set(folders)):
            if layer_of(part, folder) is None:
                yield f"src/{part}/{folder}: the folder has no layer in scripts/check_layout.py"
    for path in files:
        for number, included in includes_of(source, path):
            if not may_include(path, included):
                yield f"src/{path}:{number}: includes {included}, which is not in a lower layer"


if __name__ == "__main__":
    sys.exit("\n".join(faults_in(SOURCE)) or None)
