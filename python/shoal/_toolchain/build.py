"""Compiles a user's C, C++ or CUDA file to a shared library, through the cache."""

from __future__ import annotations

import os
import re
import shlex
import shutil
import struct
import subprocess
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from shoal import _core
from shoal._toolchain.cache import cached, digest

if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

# Shoal's public headers, and the sources that are compiled for a GPU
INCLUDE = Path(_core.__file__).with_name("include")
SOURCES = Path(_core.__file__).with_name("sources")

# Captures the header's name, or else the first letter of a macro that names it.
INCLUDE_DIRECTIVE = re.compile(rb'#[ \t]*include[ \t]*(?:["<]([^">\r\n\0]+)|([A-Za-z_]))')
FIRST_DIGESTS: dict[Path, str] = {}  # of each prebuilt library, when it was first loaded


class CompileError(RuntimeError):
    """A file did not compile. The message has the compiler's whole output."""

    __module__ = "shoal"


class Language(NamedTuple):
    variable: str  # the environment variable that overrides `compiler`
    compiler: str
    flags: tuple[str, ...]


HOST_FLAGS = ("-O2", "-shared", "-fPIC", "-ffp-contract=off")
C_ERRORS = "implicit-function-declaration", "incompatible-pointer-types", "return-type"
C = Language("CC", "cc", (*HOST_FLAGS, "-std=gnu11", *(f"-Werror={name}" for name in C_ERRORS)))
CXX = Language("CXX", "c++", (*HOST_FLAGS, "-std=c++17"))
CUDA = Language("CUDACXX", "nvcc", ("-O2", "-shared", "-Xcompiler=-fPIC", "-std=c++17"))
LANGUAGES = {".c": C, ".cc": CXX, ".cpp": CXX, ".cxx": CXX, ".cu": CUDA}


class Library(NamedTuple):
    path: Path
    digest: str  # covers only the user's code and flags, so it is the same on every machine


def read_flags(flags: Iterable[str | os.PathLike[str]]) -> list[str]:
    if isinstance(flags, str):
        raise TypeError(f"flags must be a list with one argument in each item, not {flags!r}")
    return [os.fspath(flag) for flag in flags]


def preprocessor_flags(flags: Sequence[str]) -> list[str]:
    """Return the -D, -U and include flags, each as one argument. Every include flag becomes -I."""
    found = []
    for flag, following in zip(flags, [*flags[1:], ""], strict=False):
        if option := re.fullmatch(r"-([DUI]|iquote|isystem)(.*)", flag, re.S):
            found.append(f"-{option[1][0].upper()}{option[2] or following}")
    return found


def include_folders(flags: Sequence[str]) -> list[Path]:
    """Return the folders that the flags and CPATH add to the search for headers."""
    found = [flag[2:] for flag in preprocessor_flags(flags) if flag.startswith("-I")]
    return [Path(f) for f in (*found, *os.environ.get("CPATH", "").split(os.pathsep)) if f]


def existing(paths: Iterable[str | Path]) -> list[Path]:
    """Return those that name a file. The others may be any text, such as compiler flags."""
    return list(
        map(Path, filter(os.path.isfile, paths))
    )  # unlike Path.is_file, it never raises OSError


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


def find_compiler(language: Language, source: Path) -> list[str]:
    """Return the compiler's path and any arguments from its variable. `source` is for the error."""
    program, *arguments = shlex.split(os.environ.get(language.variable, "")) or [language.compiler]
    found = shutil.which(program)
    if not found:
        raise FileNotFoundError(
            f"{source.name} needs the compiler {program!r}, which is not on PATH; install it, or "
            f"name another in {language.variable}"
        )
    return [found, *arguments]


def compiler_identity(program: str | Path) -> tuple[object, ...]:
    """Return the compiler's path, size and mtime, which reveal an upgrade without running it."""
    path = Path(program).resolve()
    return path, path.stat().st_size, path.stat().st_mtime_ns


def is_truncated(content: bytes) -> bool:
    """Return whether a 64-bit ELF file is cut short, in which case loading it would crash.

    The section header table comes last, so a whole file reaches to the end of that.
    """
    if not content.startswith(b"\x7fELF\x02\x01") or len(content) < 64:
        return False
    start, entry_bytes, entries = struct.unpack_from("<40xQ10xHH", content)
    return bool(start + entry_bytes * entries > len(content))


def prebuilt_library(path: Path) -> Library:
    """Return a library that the user has built.

    `dlopen` loads each path only once. So if the file has changed since this process first saw it,
    the result is a copy in the cache.
    """
    content = path.read_bytes()
    if is_truncated(content):
        raise ValueError(f"{path} is cut short, and so is not a whole library")
    own = digest(content)
    if FIRST_DIGESTS.setdefault(path, own) != own:
        path = cached(".so", lambda: own, lambda output: output.write_bytes(content))
    return Library(path, own)


def read_code(source: Path, flags: Sequence[str], folders: Sequence[Path]) -> list[bytes]:
    """Return the contents of the source, of files that the flags name, and of their headers."""
    texts = ((path, path.read_bytes()) for path in (source, *existing(flags)))
    return list(reachable(texts, [*folders, *include_folders(flags)]).values())


def code_digest(source: Path, flags: Sequence[str]) -> str:
    """Hash the user's code and flags, leaving out Shoal's own headers and the compiler."""
    return digest(list(flags), *read_code(source, flags, []))


def library(
    source: Path, flags: Sequence[str], headers: Sequence[Path] = (), tuning: Sequence[str] = ()
) -> Library:
    """Compile a file to a shared library, unless it is one already.

    `headers` are further include folders. `tuning` is for flags that change no result, such as the
    target processor. Neither is part of the library's digest.
    """
    if source.suffix == ".so":
        return prebuilt_library(source)
    if source.suffix not in LANGUAGES:
        raise ValueError(f"{source.name} must end in one of {', '.join(LANGUAGES)} or .so")
    language = LANGUAGES[source.suffix]
    installed = [INCLUDE, *headers]
    compiler = find_compiler(language, source)
    includes = (f"-I{folder}" for folder in installed)
    command = [*compiler, *language.flags, *tuning, *includes, str(source), *flags]

    def key() -> str:
        return digest(command, compiler_identity(compiler[0]), *read_code(source, flags, installed))

    def build(output: Path) -> None:
        done = subprocess.run(
            [*command, "-lm", "-o", output],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            errors="replace",
        )
        if done.returncode or not output.is_file():
            raise CompileError(f"{compiler[0]} could not compile {source}:\n{done.stdout}")

    return Library(cached(".so", key, build), code_digest(source, flags))
