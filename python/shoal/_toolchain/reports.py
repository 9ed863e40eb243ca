"""Asks the compiler and the linker which files they read, and parses their answers."""

import os
import re
import subprocess
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from shoal._toolchain import flags as flag_parser

# A flag that would send the list of headers elsewhere, or leave some out of it.
DEPENDENCY_FLAG = re.compile(r"-(Wp,-)?M(M?D|M|P)?(,.*)?|--(write|generate)-.*dependencies.*")
SEARCH_LIST = re.compile(r'^#include "\.\.\." search starts here:$(.*?)^End of search', re.M | re.S)
MISSING_FOLDER = re.compile(r'^ignoring nonexistent directory "(.*)"$', re.M)
PROGRAM = re.compile(r'^ (?:"(/[^"]+)"|(/\S+)) -', re.M)


class Preprocessed(NamedTuple):
    """What the preprocessor reported."""

    files: list[str]  # the sources and headers that it read
    include_folders: list[str]  # in which it searched, or would have if they existed
    library_folders: list[str]  # the linker's own, which only GCC lists
    programs: list[str]  # that the compiler's driver ran, such as cc1


def preprocess(command: Sequence[str], verbose: str) -> Preprocessed | None:
    """Run only the preprocessor of a build's command. Return None if that fails.

    `verbose` is the compiler's spelling of GCC's -v.
    """
    kept = flag_parser.without(flag_parser.expand(command), f"{flag_parser.OUTPUT}|-Xlinker")
    done = subprocess.run(
        [*(flag for flag in kept if not DEPENDENCY_FLAG.fullmatch(flag)), "-M", "-w", verbose],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        env=os.environ | {"LANGUAGE": "en"},
    )
    files, log = read_rules(os.fsdecode(done.stdout)), os.fsdecode(done.stderr)
    if done.returncode or not files:
        return None
    searched = re.findall("^ (.+)", "".join(SEARCH_LIST.findall(log)), re.M)
    libraries = ":".join(re.findall("^LIBRARY_PATH=(.*)", log, re.M)[:1])
    return Preprocessed(
        files,
        list(dict.fromkeys(searched + MISSING_FOLDER.findall(log))),
        list(filter(None, libraries.split(":"))),
        list(map("".join, PROGRAM.findall(log))),
    )


def read_rules(text: str) -> list[str]:
    """Return the prerequisites of the make rules that -M printed."""
    paths = []
    for rule in text.replace("\\\n", " ").split("\n"):
        for word in re.findall(r"(?:\\ |[^ ])+", rule.partition(": ")[2]):
            unescaped = re.sub(r"\\([ \t#:])|\$(\$)", r"\1\2", word)
            as_nvcc_spells_it = word.replace("\\ ", " ")
            paths.append(next(filter(os.path.isfile, [unescaped, as_nvcc_spells_it]), unescaped))
    return list(dict.fromkeys(paths))


def read_trace(text: str) -> list[str]:
    """Return the files that the linker listed, apart from the temporary ones, which are gone.

    Each linker has its own way to name an archive with its member: `a(m)` or `(a)m`.
    """
    names = []
    for line in text.split("\n"):
        names.append(line)
        if parts := re.fullmatch(r"(.+?) ?\(([^()]+)\)", line):
            names += [parts[1], parts[2], str(Path(parts[1]).parent / parts[2])]
        elif parts := re.fullmatch(r"\((.+)\).+", line):
            names.append(parts[1])
    return list(dict.fromkeys(filter(os.path.isfile, names)))
