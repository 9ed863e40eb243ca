"""The code of a user's env as it was loaded, from which any process can compile it again."""

from __future__ import annotations

import hashlib
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from shoal._engine import files
from shoal._system import native
from shoal._toolchain import flags as flag_parser
from shoal._toolchain import inputs, sources

if TYPE_CHECKING:
    from collections.abc import Callable, Iterator, Sequence

PATH_OPTIONS = "|".join([flag_parser.INCLUDE_FOLDER, flag_parser.FORCED_INCLUDE, "-L", "-l"])


def absolute_flags(given: Sequence[str]) -> Iterator[str | Path]:
    """Yield flags that depend on neither the working folder nor the environment.

    A file or a folder of headers is a Path. Each -l of a static library becomes that file.
    """
    flags = flag_parser.expand(given)
    flags += [f"-I{folder}" for folder in inputs.listed_in("CPATH")]
    flags += [f"-isystem{folder}" for folder in inputs.listed_in("C_INCLUDE_PATH")]
    linked = [f"-L{folder}" for folder in flag_parser.values(flags, "-L")]
    outputs = flag_parser.outputs(flags)
    for flag, value in flag_parser.parse(flags, PATH_OPTIONS):
        if value is None:
            is_input = flag_parser.existing([flag]) and flag not in outputs
            yield Path(flag).absolute() if is_input else flag
        elif flag == "-l":
            found = flag_parser.existing(inputs.library_candidates([*linked, flag, value]))
            is_static = found and not native.SHARED_LIBRARY.search(found[0].name)
            yield found[0].absolute() if is_static else flag + value
        elif flag == "-L":
            yield f"-L{Path(value).absolute()}"
        else:  # a forced header that is not in the working folder is sought in the others
            yield from (flag, Path(value).absolute() if Path(value).exists() else value)


def snapshot_of(path: Path, flags: Sequence[str]) -> sources.Snapshot:
    content = path.read_bytes()
    if sources.is_binary(content):
        return sources.Snapshot(path, content)
    return sources.take_snapshot(path, content, flags)


class Code(NamedTuple):
    """A compiler's inputs with their contents. Stored pickles name this class."""

    flags: tuple[str | Path, ...]  # as `absolute_flags` gave them
    snapshots: tuple[sources.Snapshot, ...]  # of the source, and of each file that the flags name

    @classmethod
    def read(cls, source: Path, given: Sequence[str]) -> Code:
        flags = tuple(absolute_flags(given))
        named = flag_parser.existing(flag for flag in flags if isinstance(flag, Path))
        texts = list(map(str, flags))
        return cls(flags, tuple(snapshot_of(path, texts) for path in (source, *named)))

    def contents(self) -> dict[Path, bytes]:
        pairs = (((each.path, each.text), *each.headers) for each in self.snapshots)
        return {path: content for own in pairs for path, content in own}

    def is_current(self) -> bool:
        """Return whether every file is still as it was."""
        kept = self.contents()
        return all(inputs.checksum(path) == checksum(content) for path, content in kept.items())

    def arguments(self, move: Callable[[Path], Path]) -> tuple[Path, list[str]]:
        flags = [str(move(flag)) if isinstance(flag, Path) else flag for flag in self.flags]
        return move(self.snapshots[0].path), flags

    def locate(self) -> tuple[Path, list[str], set[str]]:
        """Return a source and flags that have this code now, and the checksums of their files.

        Those are the originals if they are unchanged, and otherwise copies in the cache.
        """
        kept = self.contents()
        if self.is_current():
            return *self.arguments(Path), set(map(checksum, kept.values()))
        root = files.mirror_for(kept)
        sources.make_folders(self.snapshots[0], root)
        for path, content in kept.items():
            if not sources.is_binary(content):
                kept[path] = sources.relocate_includes(content, root)
            files.write_copy(root, path, kept[path])
        moved = self.arguments(lambda path: sources.relocate(path, root))
        return *moved, set(map(checksum, kept.values()))


def checksum(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


class Origin(NamedTuple):
    """The source or library of an env that is not built in. Stored pickles name this class."""

    path: Path
    flags: tuple[str, ...]
    digest: str  # this and the next two are as in `build.Library`
    # Shoal 0.1.0 pickled only the members above.
    code_digest: str = ""
    checksums: frozenset[str] = frozenset()
    code: Code = Code((), ())
