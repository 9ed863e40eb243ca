"""The code of a user's env as it was loaded, from which any process can compile it again."""

from __future__ import annotations

import hashlib
import itertools
import re
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from shoal._engine import files
from shoal._toolchain import flags as flag_parser
from shoal._toolchain import inputs, sources

if TYPE_CHECKING:
    from collections.abc import Callable, Iterator, Sequence

FOLDER_FLAG = re.compile(r"(-[IL]|-iquote|-isystem|-idirafter)(.*)", re.S)


class Code(NamedTuple):
    """A compiler's inputs, by absolute paths, which no change of working folder affects."""

    source: Path
    flags: tuple[str | Path, ...]  # a Path for each that names a file, or a folder of headers
    folders: tuple[Path, ...]  # that the flags and the environment add to the search for headers

    @classmethod
    def of(cls, source: Path, flags: Sequence[str]) -> Code:
        flags = flag_parser.expand(flags)
        named = [*sources.include_folders(flags), *map(Path, inputs.listed_in("C_INCLUDE_PATH"))]
        folders = tuple(folder.resolve() for folder in named)
        return cls(source.parent.resolve() / source.name, absolute_flags(flags), folders)

    def arguments(self) -> list[str]:
        """Return the flags for a compiler, which need not have the same environment."""
        return [*map(str, self.flags), *(f"-I{f}" for f in self.folders if f not in self.flags)]

    def read(self) -> dict[Path, bytes]:
        """Return the contents of the source, of files that the flags name, and of their headers."""
        named = flag_parser.existing([self.source, *(f for f in self.flags if isinstance(f, Path))])
        return sources.reachable(((path, path.read_bytes()) for path in named), self.folders)

    def moved(self, move: Callable[[Path], Path]) -> Code:
        flags = tuple(move(flag) if isinstance(flag, Path) else flag for flag in self.flags)
        return Code(move(self.source), flags, tuple(map(move, self.folders)))


def split_flags(flags: Sequence[str]) -> Iterator[str]:
    """Yield the flags, with each folder as an argument of its own."""
    for flag in flags:
        joined = FOLDER_FLAG.fullmatch(flag)
        yield from filter(None, joined.groups()) if joined else [flag]


def absolute_flags(flags: Sequence[str]) -> tuple[str | Path, ...]:
    """Make every path absolute, and replace each -l of a static library by that file."""
    pairs = list(itertools.pairwise(["", *split_flags(flags)]))
    linked = [Path(flag).resolve() for previous, flag in pairs if previous == "-L"]
    linked += [Path(folder).resolve() for folder in inputs.listed_in("LIBRARY_PATH")]
    outputs = flag_parser.outputs(flags)

    def convert(previous: str, flag: str) -> str | Path:
        if previous == "-L":
            return str(Path(flag).resolve())
        if FOLDER_FLAG.fullmatch(previous):
            return Path(flag).resolve()
        if flag_parser.existing([flag]) and flag not in outputs:
            return Path(flag).parent.resolve() / Path(flag).name
        names = [f"lib{flag[2:]}{end}" for end in (".so", ".a")] if flag.startswith("-l") else []
        found = flag_parser.existing(folder / name for folder in linked for name in names)
        return found[0] if found and found[0].suffix == ".a" else flag

    return tuple(itertools.starmap(convert, pairs))


class Origin(NamedTuple):
    """The source or library of an env that is not built in. Stored pickles name this class."""

    path: Path
    flags: tuple[str, ...]
    digest: str  # of the code, as `build.library` gave it
    # Shoal 0.1.0 pickled only the members above.
    code: Code = Code(Path(), (), ())
    contents: tuple[tuple[Path, bytes], ...] = ()  # what `code.read` gave
    code_digest: str = ""  # this and the rest are as in `build.Library`
    checksums: frozenset[str] = frozenset()
    snapshot: sources.Snapshot | None = None  # for NVRTC; None for a prebuilt library

    def locate(self) -> Code:
        """Return inputs that have the loaded code now: the originals, or else copies of them."""
        if self.is_in(self.code):
            return self.code
        root = files.write_to_cache(dict(self.contents))
        copies = self.code.moved(lambda path: files.mirrored(root, path))
        if not self.is_in(copies):
            raise RuntimeError(
                f"the code of {self.path} has changed since it was loaded, and no copy can stand "
                "in for a header that it includes by an absolute path or through a symbolic link; "
                "call shoal.load_env, and make the env again"
            )
        return copies

    def check_rebuilt(self, checksums: frozenset[str]) -> None:
        """Refuse a new build that read any file of the user's with other content than before."""
        kept = {hashlib.sha256(content).hexdigest() for _, content in self.contents}
        if not checksums <= self.checksums | kept:
            raise RuntimeError(
                f"a file that {self.path} was built from has changed since it was loaded; call "
                "shoal.load_env, and make the env again"
            )

    def is_in(self, code: Code) -> bool:
        return list(code.read().values()) == [content for _, content in self.contents]
