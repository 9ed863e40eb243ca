"""Check that every #include in include/ and src/ keeps to the layers of the C library.

A part is a folder or a file that LAYERS names. It may include its own files, and those of the parts
in earlier rows. So two parts of one row, such as two families, never include each other, and no
parts form a cycle. Cycles between the folders inside one part are errors too, as is a file that no
part covers. .importlinter does the same for Python.

Usage: check_layers.py [ROOT]
"""

import graphlib
import os
import re
import sys
from collections import defaultdict
from fnmatch import fnmatchcase
from pathlib import Path
from typing import NamedTuple

FAMILIES = "src/envs/*/"

# Lowest first. A folder ends in a slash, and `*` makes a part of each folder that it matches.
LAYERS = [
    ["include/shoal/"],
    ["src/base/"],
    ["src/physics/libmujoco/", "src/physics/lanes/", "src/physics/planar/", "src/render/"],
    ["src/physics/sim/", "src/grid/"],
    ["src/envs/family.h", "src/envs/keyed.h", "src/envs/members.h", "src/envs/migration.h"],
    [FAMILIES],
    ["src/envs/catalog.[ch]"],
    ["src/engine/model/"],
    ["src/engine/wrappers/"],
    ["src/engine/step/"],
    ["src/engine/pool/", "src/engine/pure/"],
    ["src/engine/backends/"],
    ["src/cuda/"],
    ["src/xla/"],
    ["src/python/"],
]

# Includes that the order of the rows would allow: (the includer's folder, what it may not include).
FORBIDDEN = [
    ("src/grid/", "src/physics/"),
    ("src/engine/", FAMILIES),
    ("src/cuda/", "src/physics/"),
    ("src/cuda/", "src/envs/"),
    ("src/cuda/", "src/engine/"),
    ("src/xla/", FAMILIES),
    ("src/python/", FAMILIES),
]

SUFFIXES = {".c", ".cc", ".cu", ".h"}
INCLUDE_PATH = [Path("src"), Path("include")]  # searched after the including file's own folder
INCLUDE = re.compile(r'\s*#\s*include\s*["<](.+?)[">]')


class Part(NamedTuple):
    row: int
    name: str


def match(path, pattern):
    """Return the leading folders of `path` that a pattern covers, a file's pattern, or None."""
    if not pattern.endswith("/"):
        return pattern if fnmatchcase(path, pattern) else None
    folder = "/".join(path.split("/")[: pattern.count("/")]) + "/"
    return folder if path.startswith(folder) and fnmatchcase(folder, pattern) else None


def part_of(path):
    for row, patterns in enumerate(LAYERS):
        for pattern in patterns:
            if name := match(path, pattern):
                return Part(row, name)
    return None


def includes_of(root, path):
    """Yield the line number and the path of each file of the project that a file includes."""
    for number, line in enumerate((root / path).read_text().splitlines(), 1):
        if found := INCLUDE.match(line):
            candidates = (folder / found[1] for folder in (Path(path).parent, *INCLUDE_PATH))
            if included := next((name for name in candidates if (root / name).is_file()), None):
                yield number, os.path.normpath(included)


def is_allowed(path, included):
    importer, imported = part_of(path), part_of(included)
    if imported is None or any(match(path, a) and match(included, b) for a, b in FORBIDDEN):
        return False
    return imported == importer or imported.row < importer.row


def find_violations(root):
    """Yield a message for each unplaced file and wrong include, and for a cycle of folders."""
    files = [file for top in ("include", "src") for file in (root / top).rglob("*")]
    folder_includes = defaultdict(set)
    for path in sorted(str(file.relative_to(root)) for file in files if file.suffix in SUFFIXES):
        part = part_of(path)
        if part is None:
            yield f"{path}: is in no layer; place it in scripts/check_layers.py"
            continue
        for number, included in includes_of(root, path):
            folder, included_folder = Path(path).parent, Path(included).parent
            if not is_allowed(path, included):
                yield f"{path}:{number}: {part.name} may not include {included}"
            elif part_of(included) == part and included_folder != folder:
                folder_includes[str(folder)].add(str(included_folder))
    try:
        graphlib.TopologicalSorter(folder_includes).prepare()
    except graphlib.CycleError as error:
        yield "folders include each other: " + " -> ".join(reversed(error.args[1]))


if __name__ == "__main__":
    root = Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).parents[1]
    sys.exit("\n".join(find_violations(root)) or None)
