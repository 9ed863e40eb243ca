"""Compiling users' files to shared libraries."""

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

INCLUDES = re.compile(rb'#[ \t]*include[ \t]*(?:["<]([^">\r\n\0]+)|([A-Za-z_]))')
FIRST_DIGESTS: dict[Path, str] = {}  # of the libraries that came built


class CompileError(RuntimeError):
    """A compiler refused a file. The message holds all that it said."""

    __module__ = "shoal"


class Language(NamedTuple):
    variable: str  # of the environment, which may name the compiler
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
    digest: str  # of the user's own code and flags, and so the same on every machine


def read_flags(flags: Iterable[str | os.PathLike[str]]) -> list[str]:
    if isinstance(flags, str):
        raise TypeError(f"flags must be a list with one argument in each item, not {flags!r}")
    return [os.fspath(flag) for flag in flags]


def preprocessor_flags(flags: Sequence[str]) -> list[str]:
    """Return the macros and the include folders among flags, each as one argument."""
    found = []
    for flag, following in zip(flags, [*flags[1:], ""], strict=False):
        if option := re.fullmatch(r"-([DUI]|iquote|isystem)(.*)", flag, re.S):
            found.append(f"-{option[1][0].upper()}{option[2] or following}")
    return found


def include_folders(flags: Sequence[str]) -> list[Path]:
    found = [flag[2:] for flag in preprocessor_flags(flags) if flag.startswith("-I")]
    return [Path(f) for f in (*found, *os.environ.get("CPATH", "").split(os.pathsep)) if f]


def existing(paths: Iterable[str | Path]) -> list[Path]:
    return list(map(Path, filter(os.path.isfile, paths)))  # which takes any text


def reachable(texts: Iterable[tuple[Path, bytes]], folders: Sequence[Path]) -> dict[Path, bytes]:
    """Return these files and all that they might include, whatever #if may say."""
    files = dict(texts)
    unread = list(files)
    while unread:
        path = unread.pop()
        for name, macro in INCLUDES.findall(files[path]):
            names = [os.fsdecode(name)]
            if macro:  # it could name any header
                names = sorted({p.name for f in (path.parent, *folders) for p in f.glob("*.h*")})
            for header in existing(f / name for f in (path.parent, *folders) for name in names):
                if (real := header.resolve()) not in files:
                    files[real] = real.read_bytes()
                    unread.append(real)
    return files


def find_compiler(language: Language, source: Path) -> list[str]:
    program, *arguments = shlex.split(os.environ.get(language.variable, "")) or [language.compiler]
    found = shutil.which(program)
    if not found:
        raise FileNotFoundError(
            f"{source.name} needs the compiler {program!r}, which is not on PATH; install it, or "
            f"name another in {language.variable}"
        )
    return [found, *arguments]


def identity(program: str | Path) -> tuple[object, ...]:
    """Return what changes when a compiler is upgraded, without running it."""
    path = Path(program).resolve()
    return path, path.stat().st_size, path.stat().st_mtime_ns


def is_cut_short(content: bytes) -> bool:
    """Loading such a file would crash. A 64-bit ELF file's table of sections is at its end."""
    if not content.startswith(b"\x7fELF\x02\x01") or len(content) < 64:
        return False
    start, entry_bytes, entries = struct.unpack_from("<40xQ10xHH", content)
    return bool(start + entry_bytes * entries > len(content))


def built_library(path: Path) -> Library:
    """A process loads a path only once, so a library that has been built anew needs another."""
    content = path.read_bytes()
    if is_cut_short(content):
        raise ValueError(f"{path} is cut short, and so is not a whole library")
    own = digest(content)
    if FIRST_DIGESTS.setdefault(path, own) != own:
        path = cached(".so", lambda: own, lambda product: product.write_bytes(content))
    return Library(path, own)


def read_code(source: Path, flags: Sequence[str], folders: Sequence[Path]) -> list[bytes]:
    texts = ((path, path.read_bytes()) for path in (source, *existing(flags)))
    return list(reachable(texts, [*folders, *include_folders(flags)]).values())


def code_digest(source: Path, flags: Sequence[str]) -> str:
    return digest(list(flags), *read_code(source, flags, []))


def library(
    source: Path, flags: Sequence[str], headers: Sequence[Path] = (), tuning: Sequence[str] = ()
) -> Library:
    """Compile a file to a shared library, unless it is one already. `tuning` changes no result."""
    if source.suffix == ".so":
        return built_library(source)
    if source.suffix not in LANGUAGES:
        raise ValueError(f"{source.name} must end in one of {', '.join(LANGUAGES)} or .so")
    language = LANGUAGES[source.suffix]
    installed = [INCLUDE, *headers]
    compiler = find_compiler(language, source)
    includes = (f"-I{folder}" for folder in installed)
    command = [*compiler, *language.flags, *tuning, *includes, str(source), *flags]

    def key() -> str:
        return digest(command, identity(compiler[0]), *read_code(source, flags, installed))

    def build(product: Path) -> None:
        done = subprocess.run(
            [*command, "-lm", "-o", product],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            errors="replace",
        )
        if done.returncode or not product.is_file():
            raise CompileError(f"{compiler[0]} could not compile {source}:\n{done.stdout}")

    return Library(cached(".so", key, build), code_digest(source, flags))
