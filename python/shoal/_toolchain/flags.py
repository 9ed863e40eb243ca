"""Parses the arguments of GCC, Clang, nvcc and NVRTC."""

import os
import re
import shlex
from collections.abc import Iterable, Iterator
from pathlib import Path

# Regular expressions for groups of options that take a value.
MACRO = "-D|-U"
INCLUDE_FOLDER = "-I|-iquote|-isystem|-idirafter|--include-path|--include-directory"
FORCED_INCLUDE = "-include|-imacros|--pre-include"
LIBRARY_FOLDER = "-L|--library-path"
LIBRARY = "-l"
OUTPUT = "-o$|-M[FJQT]|-?-Map|-aux-info|--dependency-output|--dependency-file"
PASSED_ON = "-W[alp],|-Xlinker|-Xcompiler|-Xpreprocessor|-optf|--options-file"

MAX_REPEATS = 16  # of one response file


def read(flags: Iterable[str | os.PathLike[str]]) -> list[str]:
    """Return the `flags` argument of a public function as a list of strings."""
    if isinstance(flags, str):
        raise TypeError(f"flags must be a list with one argument in each item, not {flags!r}")
    return [os.fspath(flag) for flag in flags]


def existing(paths: Iterable[str | Path]) -> list[Path]:
    """Return those that name a file. The others may be any text, such as compiler flags."""
    # Unlike Path.is_file, os.path.isfile never raises OSError.
    return list(map(Path, filter(os.path.isfile, paths)))


def read_response_file(path: str) -> list[str]:
    text = os.fsdecode(Path(path).read_bytes())
    try:
        return shlex.split(text)
    except ValueError:  # compilers accept a quote that is never closed
        return text.split()


def expand(flags: Iterable[str], opened: list[str] | None = None) -> list[str]:
    """Replace each response file, `@path`, with the arguments in it, and add it to `opened`."""
    opened = [] if opened is None else opened
    expanded = []
    for flag in flags:
        # The compiler reports a response file that is missing or includes itself.
        if flag.startswith("@") and existing([flag[1:]]) and opened.count(flag[1:]) < MAX_REPEATS:
            opened.append(flag[1:])
            expanded += expand(read_response_file(flag[1:]), opened)
        else:
            expanded.append(flag)
    return expanded


def parse(flags: Iterable[str], options: str) -> Iterator[tuple[str, str | None]]:
    """Yield (option, value) for each of a group of options, and (flag, None) for other flags."""
    remaining = iter(flags)
    for flag in remaining:
        if found := re.fullmatch(f"({options})=?(.*)", flag, re.S):
            yield found[1], found[2] or next(remaining, "")
        else:
            yield flag, None


def values(flags: Iterable[str], options: str) -> list[str]:
    """Return the values that a group of options is given."""
    return [value for _, value in parse(flags, options) if value]


def without(flags: Iterable[str], options: str) -> list[str]:
    """Return the flags, less a group of options and their values."""
    return [flag for flag, value in parse(flags, options) if value is None]


def outputs(flags: Iterable[str]) -> list[str]:
    """Return the arguments that name a file for the compiler or the linker to write."""
    return values((flag for flag in flags if flag != "-Xlinker"), OUTPUT)


def flatten(flags: Iterable[str], opened: list[str]) -> list[str]:
    """Expand the flags, and unwrap those that the compiler passes on to one of its stages."""
    flat = []
    for option, value in parse(expand(flags, opened), PASSED_ON):
        if value is None:
            flat.append(option)
        else:
            prefix = "@" if option in ("-optf", "--options-file") else ""
            flat += flatten([prefix + part for part in value.split(",")], opened)
    return flat
