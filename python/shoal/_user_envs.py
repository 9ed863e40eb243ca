"""Users' own envs: compiling, loading and registering them."""

from __future__ import annotations

import functools
import os
import re
from pathlib import Path
from typing import TYPE_CHECKING

from shoal import _core, _forks, _registry
from shoal._engine.origin import Origin
from shoal._toolchain import build

if TYPE_CHECKING:
    from collections.abc import Iterable

ID = re.compile(r"([\w-]+/)?[\w.-]+")
# The parameters of `make`, `Pool` and `shoal.jax.make`, which would hide options of these names.
TAKEN_OPTIONS = (
    "id num_envs batch_size num_threads autoreset max_episode_steps render_mode seed resident"
)
LOCK = _forks.Lock()


@functools.cache
def read_entry(library: build.Library, id: str | None, origin: Origin) -> _registry.Entry:
    """Load an env's shared library, and return its registry entry."""
    code_hash = int(library.digest[:8], 16)
    loaded = _core.load_env(os.fsencode(library.path), id, code_hash)
    name, options = loaded["id"], loaded["option_names"]
    if not ID.fullmatch(name):
        raise ValueError(
            f"{name!r} cannot be an id, which is letters, digits, '_', '-', '.' and one '/' at most"
        )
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
        origin=origin,
    )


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
    source, arguments = Path(path).absolute(), build.read_flags(flags)
    if source.suffix not in (".c", ".so"):
        raise ValueError(f"an env's file must end in .c or .so, which {source.name} does not")
    tuning = ["-O3", "-fvisibility=hidden", *_core.isa_flags().split()]
    library = build.library(source, arguments, tuning=tuning)
    try:
        entry = read_entry(library, id, Origin(source, tuple(arguments), library.digest))
    except (OSError, ValueError) as error:
        kind = OSError if isinstance(error, OSError) else ValueError
        raise kind(f"{source}: {error}") from None

    with LOCK.held():
        other = _registry.ENTRIES.get(entry.id)
        if other and not (other.origin and other.origin.path.resolve() == source.resolve()):
            owner = other.origin.path if other.origin else "a built-in env"
            raise ValueError(
                f"the id {entry.id!r} is already taken, by {owner}; change the name in "
                f"{source.name}, or pass another as id="
            )
        _registry.register(entry)
    return entry.id
