"""Compiles a user's C, C++ or CUDA file to a shared library, through the cache."""

from __future__ import annotations

import json
import os
import shlex
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from shoal import _core, _forks
from shoal._system import native
from shoal._toolchain import cache, inputs, loader, reports, sources

if TYPE_CHECKING:
    from collections.abc import Sequence

# Shoal's public headers, and the sources that are compiled for a GPU
INCLUDE = Path(_core.__file__).with_name("include")
SOURCES = Path(_core.__file__).with_name("sources")

# The environment variables that add to a compiler's flags, and those that say where it searches.
FLAG_VARIABLES = "CCC_OVERRIDE_OPTIONS", "NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS", "NVCC_CCBIN"
SEARCH_VARIABLES = (
    *inputs.INCLUDE_VARIABLES,
    *("LIBRARY_PATH", *native.BUILD_VARIABLES, "PATH", "COMPILER_PATH", "GCC_EXEC_PREFIX"),
)

MAX_BUILDS = 3  # of one file, while its inputs keep changing

# The digests of the toolchain and of the binary that this process first had for some code.
FIRST_BUILDS: dict[tuple[str, ...], tuple[str, str]] = {}


class CompileError(RuntimeError):
    """A file did not compile. The message has the compiler's whole output."""

    __module__ = "shoal"


class Language(NamedTuple):
    variable: str  # the environment variable that overrides `compiler`
    compiler: str
    flags: tuple[str, ...]
    verbose: str = "-v"  # the flag that makes the preprocessor list its folders


HOST_FLAGS = ("-O2", "-shared", "-fPIC", "-ffp-contract=off")
C_ERRORS = "implicit-function-declaration", "incompatible-pointer-types", "return-type"
C = Language("CC", "cc", (*HOST_FLAGS, "-std=gnu11", *(f"-Werror={name}" for name in C_ERRORS)))
CXX = Language("CXX", "c++", (*HOST_FLAGS, "-std=c++17"))
CUDA_FLAGS = "-O2", "-shared", "-Xcompiler=-fPIC", "-std=c++17"
CUDA = Language("CUDACXX", "nvcc", CUDA_FLAGS, "-Xcompiler=-v")
LANGUAGES = {".c": C, ".cc": CXX, ".cpp": CXX, ".cxx": CXX, ".cu": CUDA}


class Library(NamedTuple):
    """A library that has been loaded."""

    path: Path  # its name for `dlopen`, in this process; there may be no such file
    digest: str  # of the user's flags and files, so it is the same on every machine
    code_digest: str  # of only the files that `sources.read_code` finds; often the same as `digest`
    snapshot: sources.Snapshot
    checksums: frozenset[str] = frozenset()  # of each file of the user's that the build read


class Product(NamedTuple):
    """The result of a build."""

    content: bytes
    path: Path  # in the cache, if it could be kept there
    inputs: inputs.Inputs | None  # None if they are unknown, or changed during the build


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


class Build:
    """One command that compiles a source file."""

    def __init__(
        self, source: Path, flags: Sequence[str], headers: Sequence[Path], tuning: Sequence[str]
    ) -> None:
        if source.suffix not in LANGUAGES:
            compiled, built = ", ".join(LANGUAGES), " or ".join(native.LIBRARY_SUFFIXES)
            raise ValueError(f"{source.name} must end in one of {compiled} or {built}")
        self.source, self.flags, self.installed = source, flags, [INCLUDE, *headers]
        self.language = LANGUAGES[source.suffix]
        self.compiler = find_compiler(self.language, source)
        own = [*self.language.flags, *tuning, *(f"-I{folder}" for folder in self.installed)]
        self.command = [*self.compiler, *own, str(source), *flags]

    def find(self, key: str) -> Product | None:
        """Return a cached product whose inputs are unchanged. Its last line lists them."""
        for path in cache.find(f"{key}-*{native.LIBRARY_SUFFIX}"):
            if stored := cache.read(path):
                content, _, listed = stored.rpartition(b"\n")
                if (used := inputs.Inputs(*json.loads(listed))).are_current():
                    return Product(content, path, used)
        return None

    def run(self, key: str) -> Product:
        """Compile the file, and cache the product unless an input changed meanwhile."""
        report = reports.preprocess(self.command, self.language.verbose)
        survey = report and inputs.Survey(
            report, self.compiler, self.flags, self.source, self.installed
        )
        content, linked = self.compile()
        if not survey or not (used := survey.finish(linked)).are_current():
            name = cache.digest(content) + native.LIBRARY_SUFFIX
            return Product(content, cache.cache_folder() / name, None)
        listed = json.dumps(used).encode()
        name = f"{key}-{cache.digest(listed)}{native.LIBRARY_SUFFIX}"
        return Product(content, cache.store(name, content + b"\n" + listed), used)

    def compile(self) -> tuple[bytes, list[str]]:
        """Run the compiler, and return the library and the files that the linker opened."""
        with tempfile.TemporaryDirectory() as folder:
            output = Path(folder, f"library{native.LIBRARY_SUFFIX}")
            command = [*self.command, "-lm", *native.TRACE_LINK, "-o", str(output)]
            done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True)
            lines = os.fsdecode(done.stdout).splitlines(keepends=True)
            if done.returncode or not output.is_file():
                said = "".join(line for line in lines if not native.TRACE_LINE.search(line))
                log = (os.fsencode(said) + done.stderr).decode(errors="replace")
                raise CompileError(f"{self.compiler[0]} could not compile {self.source}:\n{log}")
            content = native.with_own_symbols(output.read_bytes())
            return content, reports.read_trace("".join(lines))


def identify(product: Product, code: dict[Path, bytes], code_digest: str) -> str:
    """Return a digest of all the user's files in a product, given those that a scan found."""
    if not product.inputs:
        return cache.digest(code_digest, product.content)
    scanned = {path.resolve() for path in code}
    own = {Path(path).resolve(): checksum for path, checksum in product.inputs.own.items()}
    more = [checksum for path, checksum in own.items() if path not in scanned]
    return cache.digest(code_digest, *more) if more else code_digest


def tell_apart(digest: str, product: Product, compiler: list[str], tuning: Sequence[str]) -> str:
    """Return a new digest if this process has other machine code under this one, or else this one.

    That happens after a change to the compiler or to the system's files, which a digest leaves out.
    """
    system = product.inputs and product.inputs.system
    toolchain = cache.digest(compiler, system, *map(os.getenv, FLAG_VARIABLES))
    binary = cache.digest(product.content)
    first_toolchain, first_binary = FIRST_BUILDS.setdefault((digest, *tuning), (toolchain, binary))
    is_same = toolchain == first_toolchain or binary == first_binary
    return digest if is_same else cache.digest(digest, toolchain)


def prebuilt_library(path: Path, instance: str | None) -> Library:
    content = path.read_bytes()
    if native.is_truncated(content):
        raise ValueError(f"{path} is cut short, and so is not a whole library")
    name, digest = loader.load(path, content, False, instance), cache.digest(content)
    return Library(name, digest, digest, sources.Snapshot(path, content))


@_forks.delayed()  # a child would keep the compiler's pipes open, and so hang the build
def library(
    source: Path,
    flags: Sequence[str],
    headers: Sequence[Path] = (),
    tuning: Sequence[str] = (),
    instance: str | None = None,
) -> Library:
    """Compile a file to a shared library, unless it is one already, and load it.

    `headers` are further include folders. `tuning` is for flags that change no result, such as the
    target processor. Each `instance` has its own global variables. None of these three is part of
    the library's digest. If the system refuses the library, this raises `loader.LoadError`.
    """
    if source.suffix in native.LIBRARY_SUFFIXES:
        return prebuilt_library(source, instance)
    build = Build(source, flags, headers, tuning)
    variables = list(map(os.getenv, FLAG_VARIABLES + SEARCH_VARIABLES))
    searched = [f"-I{folder}" for folder in inputs.listed_in(*inputs.INCLUDE_VARIABLES)]
    for _ in range(MAX_BUILDS):
        code = sources.read_code(source, flags)
        snapshot = sources.take_snapshot(source, code[source], [*flags, *searched])
        code_digest = cache.digest(list(flags), *code.values())
        key = cache.digest(build.command, variables, code_digest)
        product = build.find(key) or build.run(key)
        if product.inputs and code == sources.read_code(source, flags):
            break
    else:
        product = product._replace(inputs=None)
    digest = tell_apart(identify(product, code, code_digest), product, build.compiler, tuning)
    name = loader.load(product.path, product.content, True, instance)
    checksums = frozenset(product.inputs.own.values() if product.inputs else ())
    return Library(name, digest, code_digest, snapshot, checksums)
