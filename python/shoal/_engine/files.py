"""Names that keep what they stood for when an env was made.

Copies, pickles and Ray's workers all make an env again from its id and options. By then a file may
have been edited, or an id loaded again. So the id of a user's env, and each option that names a
file, is stored as a `Pinned` string, which carries the content along.
"""

from __future__ import annotations

import hashlib
import os
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from shoal._toolchain import cache, inputs, sources

if TYPE_CHECKING:
    from collections.abc import Mapping

MOST_KEPT_BYTES = 2**26


class Pinned(str):
    """A name with its content, which never changes. A subclass pickles that in `__reduce__`."""

    digest: str  # of the content, wherever that is

    def __copy__(self) -> Self:
        return self

    def __deepcopy__(self, _: object) -> Self:
        return self


class File(Pinned):
    """The path of a file that an env reads itself, while it opens."""

    path: Path  # absolute, unless no other path may stand in for the name
    content: bytes | None  # None if only the digest is kept

    def __reduce__(self) -> tuple[Any, ...]:
        return make_file, (str(self), str(self.path), self.digest, self.content)

    def locate(self) -> bytes:
        """Return a path that has the content now. The original comes first, for its neighbours."""
        for path in self, self.path:
            if inputs.checksum(path) == self.digest:
                return os.fsencode(path)
        if self.content is None:
            if os.path.isfile(self) or os.path.isfile(self.path):  # noqa: PTH113
                raise RuntimeError(f"the file {self} has changed since the env was made")
            return os.fsencode(self)  # an env that needs the file says that it is missing
        root = mirror_for({self.path: self.content})
        return os.fsencode(write_copy(root, self.path, self.content))


def make_file(name: str, path: str, digest: str, content: bytes | None) -> File:
    """Return a `File`. Stored pickles call this function by its name."""
    file = File(name)
    file.path, file.digest, file.content = Path(path), digest, content
    return file


def pin(name: str, may_move: bool = True) -> str:
    """Return a `File` if `name` is one, and otherwise `name`, for the env to refuse or to use.

    `may_move` says that the env may be given another path to the same content.
    """
    if not (digest := inputs.checksum(name)):
        return name
    path, content = Path(name).absolute() if may_move else Path(name), None
    if may_move and path.stat().st_size <= MOST_KEPT_BYTES:
        content = path.read_bytes()
        digest = hashlib.sha256(content).hexdigest()
    return make_file(name, str(path), digest, content)


def mirror_for(contents: Mapping[Path, bytes]) -> Path:
    """Return the folder under which copies of these files go, each at its own absolute path."""
    folder = cache.cache_folder()
    if folder.exists() and not os.access(folder, os.W_OK):
        folder = Path(tempfile.mkdtemp(prefix="shoal-"))
    return folder / cache.digest(*contents, *contents.values())


def write_copy(root: Path, path: Path, content: bytes) -> Path:
    """Write a copy of a file under a folder that `mirror_for` gave, and return its path."""
    copy = sources.relocate(path, root)
    copy.parent.mkdir(parents=True, exist_ok=True)
    # Write and then rename, because other processes may be reading the same file.
    with tempfile.NamedTemporaryFile(dir=root, delete=False) as file:
        file.write(content)
    return Path(file.name).replace(copy)
