"""Loads shared libraries so that no later change to their files reaches the loaded code.

`dlopen` maps a file, so writing over the file changes the code, or crashes it. And it loads each
path only once. So a user's library is loaded from a private copy, which is unlinked at once. From
then on, `dlopen` finds the library by the copy's name, with no file behind it.
"""

from __future__ import annotations

import contextlib
import ctypes
import os
import secrets
import tempfile
from pathlib import Path
from typing import NamedTuple

from shoal._system import native
from shoal._toolchain import cache, inputs


class LoadError(OSError):
    """`dlopen` refused a library."""


class Dependency(NamedTuple):
    """A shared library that the system loaded because one of ours needs it."""

    path: Path
    stamp: str
    checksum: str
    needs: list[Dependency]


LOADED: dict[tuple[Path, str, str | None], Path] = {}  # names for `dlopen`, by `load`'s arguments
IN_PLACE: set[Path] = set()  # users' libraries that could not be copied
DEPENDENCIES: dict[str, Dependency] = {}  # by file name


def load(path: Path, content: bytes, is_cached: bool, instance: str | None) -> Path:
    """Load the library that was read from `path`, and return its name for `dlopen`.

    Each `instance` gets a copy of its own, with its own global variables.
    """
    check_unchanged(needed_by(content))
    key = path, cache.digest(content), instance
    if key not in LOADED:
        shared = open_shared(path, content, is_cached) if instance is None else None
        LOADED.setdefault(key, shared or open_copy(path, content))
    return LOADED[key]


def open_shared(path: Path, content: bytes, is_cached: bool) -> Path | None:
    """Return a name for a library that needs no private copy, or None if it does need one."""
    if not is_cached:
        # If the user has loaded it already, a copy would not have the variables that they set.
        return None if path in IN_PLACE else native.name_if_loaded(path, content)
    # The cache never writes over a file, and a debugger can read symbols from it. But it appends
    # its own records to the library.
    with contextlib.suppress(LoadError):
        return open_library(path, content) if native.IGNORES_APPENDED_BYTES else None
    return None


def has_loaded(name: Path) -> bool:
    """Return whether this process has loaded a library under a name that stands for its content.

    That is a private copy's name, or one in the cache.
    """
    return name in LOADED.copy().values() and name not in IN_PLACE


def open_copy(path: Path, content: bytes) -> Path:
    """Load a private copy. It goes beside the original, so that it has the same neighbours."""
    with contextlib.suppress(OSError):
        return open_copy_in(path.parent, path, content)
    # In a read-only folder, a library that looks for its neighbours has to stay in place.
    if native.LOCATES_ITSELF.search(content) and path.exists() and path not in IN_PLACE:
        IN_PLACE.add(path)
        return open_library(path, content)
    return open_copy_in(Path(tempfile.gettempdir()), path, content)


def open_copy_in(folder: Path, path: Path, content: bytes) -> Path:
    copy = native.lasting_name(folder / f".{secrets.token_hex(8)}{native.LIBRARY_SUFFIX}")
    try:
        copy.write_bytes(native.with_own_symbols(content))
        return open_library(copy, content)
    except LoadError as error:
        raise LoadError(str(error).replace(str(copy), str(path))) from None
    finally:
        copy.unlink(missing_ok=True)


def open_library(path: Path, content: bytes) -> Path:
    """Load a library for the rest of the process, and note the dependencies that this loads."""
    try:
        handle = ctypes.CDLL(str(path))._handle  # noqa: SLF001 - documented, despite its name
    except OSError as error:
        raise LoadError(str(error)) from None
    note_dependencies(content, list(native.loaded_after(path, handle)))
    return path


def mentions(content: bytes, name: str) -> bool:
    """Return whether a library has a file name in its string table, as it does if it needs it."""
    return any(start + os.fsencode(name) + b"\0" in content for start in (b"\0", b"/"))


def needed_by(content: bytes) -> list[Dependency]:
    return [known for name, known in DEPENDENCIES.copy().items() if mentions(content, name)]


def note_dependencies(content: bytes, loaded: list[Path]) -> None:
    """Add to `DEPENDENCIES` those of `loaded` that a library needs, directly or not."""
    for path in loaded:
        if mentions(content, path.name) and path.name not in DEPENDENCIES and path.is_file():
            own = path.read_bytes()
            note_dependencies(own, [other for other in loaded if other != path])
            stamp, checksum = inputs.stamp(path), inputs.checksum(path)
            DEPENDENCIES[path.name] = Dependency(path, stamp, checksum, needed_by(own))


def check_unchanged(dependencies: list[Dependency]) -> None:
    """Refuse a dependency whose file has changed, since `dlopen` would silently use the old one."""
    for path, stamp, checksum, needs in dependencies:
        if inputs.stamp(path) not in (stamp, "") and inputs.checksum(path) != checksum:
            raise LoadError(
                f"it needs {path}, which has changed since this process loaded it. A process "
                "keeps the first shared library of each name, so start a new process, rename that "
                "library, or link it statically"
            )
        check_unchanged(needs)
