"""The files that a build depends on, and whether any has changed.

They are those that the compiler and the linker report. A build also depends on the absence of every
file that a search for a header or a library would have found first.
"""

from __future__ import annotations

import contextlib
import hashlib
import os
import re
import shutil
import stat
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from shoal._system import native
from shoal._toolchain import flags as flag_parser
from shoal._toolchain import reports, sources
from shoal._toolchain.flags import existing

if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator, Sequence

INCLUDE_VARIABLES = "CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH"


class Inputs(NamedTuple):
    """The files that a build depends on. A relative path is one that the compiler was given."""

    own: dict[str, str]  # the checksum of each file of the user's that went into the library
    system: dict[str, str]  # the stamp of each other header, library and program
    searched: dict[str, str]  # the stamp of each further path that could change the result

    def are_current(self) -> bool:
        stamps = self.system | self.searched
        return all(checksum(path) == known for path, known in self.own.items()) and all(
            stamp(path) == known for path, known in stamps.items()
        )


def checksum(path: str | Path) -> str:
    """Return a regular file's SHA-256, or "" if there is none that can be read."""
    if not existing([path]):
        return ""
    with contextlib.suppress(OSError), Path(path).open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
    return ""


def stamp(path: str | Path) -> str:
    """Return a file's size and times, which every write changes, or "" if it is absent."""
    try:
        status = os.stat(path)  # noqa: PTH116 - a Path takes longer to make, and there are thousands
    except OSError:
        return ""
    if not stat.S_ISREG(status.st_mode):
        return "not a file"
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"


def listed_in(*variables: str) -> list[str]:
    """Return the folders in some environment variables. An empty item is the current folder."""
    texts = filter(None, map(os.environ.get, variables))
    return [folder or "." for text in texts for folder in text.split(os.pathsep)]


def named_files(flags: Sequence[str]) -> list[str]:
    """Return the files that flags name, as in `helper.o` or `--version-script=exports`."""
    flags = flag_parser.without(flags, f"{flag_parser.MACRO}|{flag_parser.OUTPUT}")
    return [n for flag in flags for n in (flag, flag.partition("=")[2]) if existing([n])]


def embedded_files(headers: Sequence[str], folders: Sequence[str]) -> list[str]:
    """Return the files that the assembler's `.incbin` might read, which no compiler reports."""
    texts = [path.read_bytes() for path in existing(headers)]
    if not any(b".incbin" in text for text in texts):
        return []
    names = sources.file_names(b"\n".join(texts).replace(b'\\"', b'""'))
    return list(map(str, existing(Path(f, name) for name in names for f in (".", *folders))))


def own_headers(
    report: reports.Preprocessed, own_folders: Iterable[str | Path], installed: Iterable[Path]
) -> list[str]:
    """Return the sources and headers that are neither Shoal's nor the system's.

    The innermost search folder that holds a header decides.
    """
    is_own = {Path(folder).resolve(): False for folder in report.include_folders}
    is_own |= {Path(folder).resolve(): True for folder in own_folders}
    is_own |= {folder.resolve(): False for folder in installed}

    def decide(folder: Path) -> bool:
        return next((is_own[f] for f in (folder, *folder.parents) if f in is_own), True)

    return [header for header in report.files if decide(Path(header).parent.resolve())]


def header_candidates(report: reports.Preprocessed, flags: Sequence[str]) -> Iterator[str]:
    """Yield each path at which the preprocessor may have looked for a header."""
    prefixes = {folder.rstrip("/") + "/" for folder in report.include_folders}
    names = set(flag_parser.values(flags, flag_parser.FORCED_INCLUDE))
    yield from names
    names |= {f.removeprefix(p) for p in prefixes for f in report.files if f.startswith(p)}
    for file in existing(report.files):
        text = file.read_bytes()
        names.update(own_names := sources.looked_up(text))
        yield from (str(file.parent / name) for name in own_names)
        if sources.COMPUTED_INCLUDE.search(text):
            prefixes.add(f"{file.parent}/")
    yield from (prefix + name for prefix in prefixes for name in names)


def library_candidates(flags: Sequence[str], system_folders: Iterable[str] = ()) -> Iterator[str]:
    """Yield each path at which the linker may look for a library that the flags name."""
    folders = flag_parser.values(flags, flag_parser.LIBRARY_FOLDER) + listed_in("LIBRARY_PATH")
    for name in flag_parser.values(flags, flag_parser.LIBRARY):
        files = [name[1:]] if name[0] == ":" else [f"lib{name}{s}" for s in native.LINKED_SUFFIXES]
        yield from (str(Path(f, file)) for f in (*folders, *system_folders) for file in files)


def stamp_candidates(paths: Iterable[str]) -> dict[str, str]:
    """Return the stamp of each path. An absent folder stands for all the paths in it."""
    known: dict[str, str] = {}
    stamps = {}
    for path in paths:
        for end in [slash.start() for slash in re.finditer("(?<=.)/", path)] + [len(path)]:
            if (part := path[:end]) not in known:
                known[part] = stamp(part)
            if not known[part]:
                break
        stamps[part] = known[part]
    return dict(sorted(stamps.items()))


def thin_members(archives: Iterable[str], linked: Sequence[str]) -> Iterator[str]:
    """Yield the linked files that are members of thin archives, which hold only their names."""
    for archive in existing(archives):
        with archive.open("rb") as file:
            names = file.read() if file.read(8) == b"!<thin>\n" else b""
        yield from (path for path in linked if os.fsencode(f"{Path(path).name}/\n") in names)


class Survey:
    """The state of every file that a build may read, taken before the build starts."""

    def __init__(
        self,
        report: reports.Preprocessed,
        compiler: Sequence[str],
        flags: Sequence[str],
        source: Path,
        installed: Sequence[Path],
    ) -> None:
        """`compiler` is the program and its variable's arguments, and `flags` are the user's."""
        response_files: list[str] = []
        flags = flag_parser.flatten(flags, response_files)
        folders = flag_parser.values(flags, flag_parser.INCLUDE_FOLDER)
        own = own_headers(
            report, [*folders, *listed_in(*INCLUDE_VARIABLES), source.parent], installed
        )
        self.read = own + response_files
        self.named = named_files(flags) + embedded_files(own, folders)
        self.libraries = list(library_candidates(flags))
        self.checksums = {
            path: checksum(path)
            for path in self.read + self.named + self.libraries
            if not native.SHARED_LIBRARY.search(path)
        }

        # A launcher, such as ccache, has the real compiler among its arguments.
        settings: list[str] = []
        arguments = flag_parser.flatten(compiler, settings)
        programs = filter(None, map(shutil.which, (*compiler, *report.programs, "as", "ld")))
        system = *report.files, *programs, *settings, *named_files(arguments)
        self.system = {path: stamp(path) for path in system if path not in own}
        self.searched = stamp_candidates(
            [
                *header_candidates(report, [*arguments, *flags]),
                *library_candidates([*arguments, *flags, "-lm"], report.library_folders),
                *self.named,
            ]
        )

    def finish(self, linked: Sequence[str]) -> Inputs:
        """Return the build's inputs, given the files that its linker opened."""
        named = {Path(path).absolute() for path in self.named + self.libraries}
        own_linked = [path for path in linked if Path(path).absolute() in named]
        own_linked += thin_members(own_linked[:], linked)
        # A file that the flags name, and that the build wrote without reading it, is an output.
        outputs = {path for path in self.named if stamp(path) != self.searched.get(path)}
        outputs -= {*self.read, *linked}

        # A shared library's code is not part of the build, so it is only stamped.
        own = {
            path: self.checksums.get(path) or checksum(path)
            for path in self.read + self.named + own_linked
            if path not in outputs and not native.SHARED_LIBRARY.search(path)
        }
        system = {path: stamp(path) for path in linked if path not in own_linked} | self.system
        covered = {Path(path).absolute() for path in (*own, *system, *outputs)}
        searched = {
            path: known
            for path, known in self.searched.items()
            if not known or Path(path).absolute() not in covered
        }
        return Inputs(own, system, searched)
