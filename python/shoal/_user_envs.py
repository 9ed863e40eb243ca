"""Users' own envs: compiling, loading and registering them."""

from __future__ import annotations

import copyreg
import functools
import os
import platform
from pathlib import Path
from typing import TYPE_CHECKING, Any

from shoal import _core, _registry
from shoal._engine.origin import Code, Origin
from shoal._system import native
from shoal._toolchain import build, cache, inputs, loader
from shoal._toolchain import flags as flag_parser

if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

# The parameters of `make`, `Pool` and `shoal.jax.make`, which would hide options of these names.
TAKEN_OPTIONS = (
    "id num_envs batch_size num_threads autoreset max_episode_steps render_mode seed resident"
)
TUNING = "-O3", "-fvisibility=hidden"  # for an env, beside the flags of the instruction set


def compile_env(source: Path, flags: Sequence[str]) -> build.Library:
    tuning = [*TUNING, *_core.isa_flags().split()]
    try:
        return build.library(source, flags, tuning=tuning)
    except loader.LoadError as error:
        raise OSError(f"{source}: it could not be loaded: {error}") from None


def rebuild(origin: Origin) -> Path:
    """Compile the code that an env was loaded with, and return the library's name for `dlopen`."""
    source, flags, checksums = origin.code.locate()
    library = compile_env(source, flags)
    if not library.checksums <= origin.checksums | checksums:  # it read a file that was not kept
        raise RuntimeError(
            f"a file that {origin.path} was built from has changed since it was loaded; call "
            "shoal.load_env, and make the env again"
        )
    return library.path


def describe_library(path: Path) -> str:
    """Hash a library with the machine and the instruction set that it suits. It may be absent."""
    return cache.digest(inputs.checksum(path), platform.node(), _core.isa_flags())


@functools.cache
def read_entry(library: Path, id: str | None, origin: Origin) -> _registry.Entry:
    """Load an env's shared library, and return its registry entry."""
    loaded = _core.load_env(os.fsencode(library), id, int(origin.code_digest[:8], 16))
    name, options = loaded["id"], loaded["option_names"]
    _registry.check_new_id(name)
    for option in options:
        if option in TAKEN_OPTIONS.split() or not option.isidentifier():
            raise ValueError(f"an env's own option cannot be called {option!r}")
    return _registry.Entry(
        id=name,
        family=_registry.USER_FAMILY,
        max_episode_steps=loaded["max_episode_steps"] or None,
        reward_threshold=loaded["reward_threshold"] or None,
        option_names=tuple(options),
        address=loaded["address"],
        param_names=tuple(loaded["param_names"]),
        text_names=tuple(loaded["text_names"]),
        array_ranks=loaded["array_ranks"],
        origin=origin,
        library=(library, describe_library(library)),
    )


def reduce_id(env_id: _registry.LoadedId) -> tuple[Any, ...]:
    return reload_id, (str(env_id), env_id.entry.origin, *env_id.entry.library)


def reload_id(id: str, origin: Origin, library: Path, described: str) -> str:
    """Load a pickled env's own code. Stored pickles call this function by its name.

    The id is registered only if it is free, so no env that this process has loaded is replaced.
    """
    # A library that was loaded from a private copy has no file, so only its own process has it.
    is_cached = (
        origin.path.suffix == ".c" and library.is_file() and describe_library(library) == described
    )
    if not is_cached and not loader.has_loaded(library):
        library = rebuild(origin)
    return _registry.register_if_free(read_entry(library, id, origin))


copyreg.pickle(_registry.LoadedId, reduce_id)


def load_env(
    path: str | os.PathLike[str],
    *,
    id: str | None = None,
    flags: Iterable[str | os.PathLike[str]] = (),
) -> str:
    """Compile a file that defines an env, register it, and return its id.

    Loading a file again, after an edit, replaces its env. Envs that were made already keep theirs.

    Args:
        path: A C source file, or a shared library.
        id: By default, the name that the file declares.
        flags: More arguments for the compiler.
    """
    if not isinstance(id, str | None):
        raise TypeError(f"id must be a string or None, not {id!r}")
    source, arguments = Path(path).absolute(), flag_parser.read(flags)
    if source.suffix not in (".c", *native.LIBRARY_SUFFIXES):
        built = " or ".join(native.LIBRARY_SUFFIXES)
        advice = "For C++ or Rust, declare the env in C, and give your compiled code in `flags`"
        if Path(f"{source}.c").exists():
            advice = f"Did you mean {source.name}.c?"
        raise ValueError(
            f"an env's file must end in .c or {built}, which {source.name} does not. {advice}"
        )
    for _ in range(build.MAX_BUILDS):  # until no file is edited during the build
        code = Code.read(source, arguments)
        library = compile_env(source, arguments)
        if code.is_current():
            break
    digests = library.digest, library.code_digest, library.checksums
    origin = Origin(source, tuple(arguments), *digests, code)
    try:
        entry = read_entry(library.path, id, origin)
    except (OSError, ValueError) as error:
        kind = OSError if isinstance(error, OSError) else ValueError
        raise kind(f"{source}: {error}") from None

    with _registry.LOCK.held():
        other = _registry.ENTRIES.get(entry.id)
        if other and not (other.origin and other.origin.path.resolve() == source.resolve()):
            sort = "a Python env" if other.factory else "a built-in env"
            owner = other.origin.path if other.origin else sort
            raise ValueError(
                f"the id {entry.id!r} is already taken, by {owner}; change the name in "
                f"{source.name}, or pass another as id="
            )
        _registry.register(entry)
    return entry.id
