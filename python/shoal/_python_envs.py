"""`shoal.register_env`: ids for envs that are written in Python."""

from __future__ import annotations

import copyreg
import dataclasses
import importlib
import itertools
import pickle
import re
import sys
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import cloudpickle
import gymnasium

from shoal import _registry
from shoal._hosted.factory import Factory, FromParallelSpec, FromSpec, read_example
from shoal._hosted.parallel import AEC_ADVICE

if TYPE_CHECKING:
    from collections.abc import Callable


def entry_of(id: str, factory: Factory) -> _registry.Entry:
    spec = factory.function.spec if isinstance(factory.function, FromSpec) else None
    limit, threshold = (spec.max_episode_steps, spec.reward_threshold) if spec else (None, None)
    return _registry.Entry(id, _registry.PYTHON_FAMILY, limit, threshold, (), factory=factory)


def reduce_id(env_id: _registry.PythonId) -> tuple[Any, ...]:
    assert env_id.entry.factory
    members = env_id.entry.factory.function, env_id.entry.factory.info
    return reload_id, (str(env_id), cloudpickle.dumps(members))


def reload_id(id: str, pickled: bytes) -> str:
    """Open a pickled id, and register it if it is free. Stored pickles call this by its name."""
    return _registry.register_if_free(entry_of(id, Factory(*pickle.loads(pickled))))


copyreg.pickle(_registry.PythonId, reduce_id)


def from_gymnasium(module: str, name: str) -> FromSpec:
    """Look up an id as `gymnasium.make` does."""
    namespace, bare, version = gymnasium.envs.registration.parse_env_id(name)
    if version is None and name not in gymnasium.registry:
        version = gymnasium.envs.registration.find_highest_version(namespace, bare)
        name = gymnasium.envs.registration.get_env_id(namespace, bare, version)
    try:
        spec = gymnasium.spec(name)
    except gymnasium.error.Error as error:
        advice = "" if module else f" If a package registers it, write 'package:{name}'."
        raise ValueError(f"{error}{advice}") from None
    return FromSpec(dataclasses.replace(spec, kwargs=dict(spec.kwargs)), module)


def from_pettingzoo(name: str) -> FromParallelSpec | None:
    """Look up an id in PettingZoo's registry, if that has been imported and has it."""
    errors = sys.modules.get("pettingzoo.env_registry.exceptions")
    if not errors:
        return None
    for kind in "parallel", "aec":
        try:
            spec = sys.modules["pettingzoo"].spec(kind, name)
        except errors.VersionNotFound as error:
            raise ValueError(str(error)) from None
        except errors.PettingZooRegistryError:
            continue
        if kind == "aec":
            raise ValueError(f"{name} is only an AEC env, and {AEC_ADVICE}")
        return FromParallelSpec(spec)
    return None


def from_id(text: str) -> FromSpec | FromParallelSpec:
    """Look up "ID" or "module:ID", first in Gymnasium's registry and then in PettingZoo's."""
    module, _, name = text.rpartition(":")
    if module:
        importlib.import_module(module)
    try:
        return from_gymnasium(module, name)
    except ValueError as error:
        refusal = error
    if found := from_pettingzoo(name):
        return found
    raise refusal


def default_id(factory: Factory) -> str:
    """Return "python/<name>". Another function of a name that is taken gets a number after it."""
    function: Any = factory.function
    if isinstance(function, FromSpec | FromParallelSpec):
        return "python/" + re.sub(r"[^\w.-]", "-", function.spec.id)
    named = getattr(function, "func", function)  # of a functools.partial
    name = "python/" + re.sub(r"\W", "", getattr(named, "__name__", type(named).__name__))
    for id in itertools.chain([name], (f"{name}_{number}" for number in itertools.count(2))):
        other = _registry.ENTRIES.get(id)
        if not other or (other.factory and other.factory.function is function):
            break
    return id


def register_env(
    id_or_function: str | Callable[..., Any],
    id: str | None = None,
    *,
    info: Mapping[str, Any] | None = None,
) -> str:
    """Register an env that is written in Python, and return the id that makes pools of it.

    Args:
        id_or_function: An id of Gymnasium's or PettingZoo's, which may start with "module:". Or a
            function or a class that returns a Gymnasium, a dm_env or a parallel PettingZoo env,
            given the pool's options.
        id: By default "python/<name>". It replaces an earlier Python env of that id.
        info: An example of every numeric info that `xla()` is to return. By default they are those
            of a reset and a first step.
    """
    if not isinstance(id, str | None):
        raise TypeError(f"id must be a string or None, not {id!r}")
    if not isinstance(info, Mapping | None):
        raise TypeError(f"info must be a dict or None, not {info!r}")
    if not isinstance(id_or_function, str) and not callable(id_or_function):
        raise TypeError(
            f"register_env takes an id or a function that makes an env, not {id_or_function!r:.100}"
        )
    function = from_id(id_or_function) if isinstance(id_or_function, str) else id_or_function
    factory = Factory(function, None if info is None else read_example(info))

    with _registry.LOCK.held():
        id = default_id(factory) if id is None else id
        _registry.check_new_id(id)
        if id in _registry.ENTRIES and not _registry.ENTRIES[id].factory:
            raise ValueError(f"the id {id!r} is already taken, by an env in C; pass another as id=")
        _registry.register(entry_of(id, factory))
    return id
