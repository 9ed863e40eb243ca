"""Finds a user's source and headers by scanning their text, and takes snapshots of them.

This needs no compiler, and gives the same answer on every machine. NVRTC cannot report what it
read, and runs only when a call is traced, so it is given a snapshot and nothing else of the user's.
"""

from __future__ import annotations

import collections
import os
import re
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from shoal._toolchain import flags as flag_parser
from shoal._toolchain.flags import existing

if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

# Captures the header's name, or else the first letter of a macro that names it.
INCLUDE_DIRECTIVE = re.compile(rb'#[ \t]*include[ \t]*(?:["<]([^">\r\n\0]+)|([A-Za-z_]))')
# Captures the name in anything that makes the preprocessor look for a file.
LOOKUP = re.compile(rb'(?:include|include_next|embed)[ \t(]*["<]([^">\r\n\0]+)')
COMPUTED_INCLUDE = re.compile(rb"#[ \t]*include[ \t]+[A-Za-z_].*")
DEFINITION = re.compile(rb"#[ \t]*define.*")
# Captures text that may be a file's name: it is in quotes or angle brackets, or has an extension.
FILE_NAME = re.compile(rb'["<]([^"<>\r\n\0]+)[">]|((?<![\w./+-])[\w./+-]+\.\w+)')

MAX_PATHS = 8  # to one header, of the endless ones that a link such as `include/lib -> .` gives


class Snapshot(NamedTuple):
    """A source file and the user's headers, as they were at one moment. Every path is absolute."""

    path: Path
    text: bytes
    headers: tuple[tuple[Path, bytes], ...] = ()
    folders: tuple[Path, ...] = ()  # those that the flags add to the search for headers
    forced: tuple[Path, ...] = ()  # the headers that the flags include before the source
    macros: tuple[str, ...] = ()  # the -D and -U flags


def looked_up(text: bytes) -> list[str]:
    """Return the names of the files that a text includes or tests for, ignoring conditionals."""
    return list(map(os.fsdecode, LOOKUP.findall(text)))


def file_names(text: bytes) -> list[str]:
    """Return all that looks like a file's name in a text."""
    return [os.fsdecode(quoted or bare) for quoted, bare in FILE_NAME.findall(text)]


def is_binary(content: bytes) -> bool:
    return b"\0" in content


def take_snapshot(path: Path, text: bytes, flags: Sequence[str]) -> Snapshot:
    """Read every header that a source might include from its own folder or from the flags'."""
    flags = flag_parser.flatten(flags, [])
    folders = [Path(f).absolute() for f in flag_parser.values(flags, flag_parser.INCLUDE_FOLDER)]
    macros = [o + value for o, value in flag_parser.parse(flags, flag_parser.MACRO) if value]
    forced = [
        found.absolute()
        for name in flag_parser.values(flags, flag_parser.FORCED_INCLUDE)
        for found in existing([name, *(folder / name for folder in folders)])[:1]
    ]
    files = {file: file.read_bytes() for file in forced} | {path: text}
    seen = set(map(os.path.normpath, files))
    paths_to = collections.Counter[Path]()

    def add(includer: Path, names: Iterable[str], are_guesses: bool = False) -> list[Path]:
        """Read the headers of these names that are new, and return them. A guess must be text."""
        added = []
        for file in existing(f / name for name in names for f in (includer.parent, *folders)):
            if os.path.normpath(file) not in seen and paths_to[file.resolve()] < MAX_PATHS:
                seen.add(os.path.normpath(file))
                paths_to[file.resolve()] += 1
                content = file.read_bytes()
                if not (are_guesses and is_binary(content)):
                    files[file] = content
                    added.append(file)
        return added

    unread = list(files)
    while unread:
        while unread:
            file = unread.pop(0)  # breadth first, so that a header's shortest paths are kept
            unread += add(file, looked_up(files[file]))
        # `#include MACRO` could name any header nearby, or any file that a macro mentions.
        if computed := [file for file in files if COMPUTED_INCLUDE.search(files[file])]:
            lines = [*map(os.fsencode, macros)]
            for content in files.values():
                lines += DEFINITION.findall(content) + COMPUTED_INCLUDE.findall(content)
            names = dict.fromkeys(file_names(b"\n".join(lines)))
            for file in computed:
                nearby = sorted(p.name for f in (file.parent, *folders) for p in f.glob("*.h*"))
                unread += add(file, [*names, *nearby], are_guesses=True)
    del files[path]
    return Snapshot(path, text, tuple(files.items()), tuple(folders), tuple(forced), tuple(macros))


def make_folders(snapshot: Snapshot, root: Path) -> None:
    """Make a snapshot's folders under `root`. `#include <../x.h>` needs even an empty one."""
    for folder in snapshot.path.parent, *snapshot.folders:
        relocate(folder, root).mkdir(parents=True, exist_ok=True)


def lay_out(snapshot: Snapshot, root: Path) -> None:
    """Write a snapshot's folders and headers under `root`."""
    make_folders(snapshot, root)
    for path, content in snapshot.headers:
        relocate(path, root).parent.mkdir(parents=True, exist_ok=True)
        relocate(path, root).write_bytes(relocate_includes(content, root))


def relocate(path: Path, root: Path) -> Path:
    """Return where `lay_out` puts a file."""
    return root / os.path.normpath(path).lstrip("/")


def relocate_includes(text: bytes, root: Path) -> bytes:
    """Make the includes that have absolute paths point under `root`."""
    return re.sub(rb'#[ \t]*include[ \t]*["<](?=/)', lambda m: m[0] + os.fsencode(root), text)


# The functions below decide a library's `code_digest`, which exported programs hold. So which files
# they find, and in what order, must never change.


def include_folders(flags: Sequence[str]) -> list[Path]:
    """Return the folders that the flags and CPATH add to the search for headers."""
    found = flag_parser.values(flags, "-I|-iquote|-isystem")
    return [Path(f) for f in (*found, *os.environ.get("CPATH", "").split(os.pathsep)) if f]


def reachable(texts: Iterable[tuple[Path, bytes]], folders: Sequence[Path]) -> dict[Path, bytes]:
    """Return the contents of these files and of every header that they might include.

    Conditionals are ignored, so this may find more headers than the compiler reads.
    """
    files = dict(texts)
    unread = list(files)
    while unread:
        path = unread.pop()
        for name, macro in INCLUDE_DIRECTIVE.findall(files[path]):
            names = [os.fsdecode(name)]
            if macro:  # `#include MACRO` could name any header
                names = sorted({p.name for f in (path.parent, *folders) for p in f.glob("*.h*")})
            for header in existing(f / name for f in (path.parent, *folders) for name in names):
                if (real := header.resolve()) not in files:
                    files[real] = real.read_bytes()
                    unread.append(real)
    return files


def read_code(source: Path, flags: Sequence[str]) -> dict[Path, bytes]:
    """Return the contents of the source, of files that the flags name, and of their headers."""
    outputs = flag_parser.outputs(flags)
    named = existing(flag for flag in flags if flag not in outputs)
    texts = ((path, path.read_bytes()) for path in (source, *named))
    return reachable(texts, include_folders(flags))
