"""Shoal's envs under the references' own ids, for code that calls `gymnasium.make`."""

import copy as _copy
import functools as _functools
import multiprocessing as _multiprocessing
import typing as _typing

import gymnasium as _gymnasium

from shoal import _extras, _families, _registry, _single_env
from shoal._engine import references as _references

__all__ = ["install"]


def _register_reference(family: _families.Family) -> None:
    if family.registering_package:
        _extras.import_if_present(family.registering_package)


def _make(env_id: str, **options: _typing.Any) -> _single_env.Env:
    """Make an env from the reference's arguments, less those that only repeat its id."""
    entry = _registry.find(env_id)
    _register_reference(entry.python_family)
    own = entry.option_names_with(options)
    implied = {k: v for k, v in _references.spec(env_id).kwargs.items() if k not in own}
    return _single_env.Env(
        env_id, **{k: v for k, v in options.items() if k not in implied or implied[k] != v}
    )


def __getattr__(env_id: str) -> _typing.Any:
    """Return an id's entry point. A spec that names it so can be pickled, or written as JSON."""
    if env_id not in _registry.ENTRIES:
        raise AttributeError(f"module {__name__!r} has no attribute {env_id!r}")
    entry_point = _functools.partial(_make, env_id)
    vars(entry_point)["metadata"] = _single_env.Env.metadata
    return entry_point


class _InstallWhenUnpickled:
    """It comes out of a pickle as itself, so a child process passes it on to its own children."""

    def __reduce__(self) -> tuple[_typing.Any, ...]:
        return type(self), (), True  # without some state, pickle skips __setstate__

    def __setstate__(self, _: bool) -> None:
        install()


def install() -> None:
    """Make `gymnasium.make` return Shoal's env for each id that both have.

    It lasts for this process, and for those that `multiprocessing` starts from it later.
    """
    # a package that is imported afterwards would register its ids over these
    for name in _registry.BUILT_IN_FAMILIES:
        _register_reference(_families.find(name))
    for entry in _registry.ENTRIES.values():
        spec = _gymnasium.registry.get(entry.id)
        entry_point = f"{__name__}:{entry.id}"
        if spec and not (entry.origin or entry.factory) and spec.entry_point != entry_point:
            _references.REPLACED[entry.id] = spec
            _gymnasium.registry[entry.id] = _copy.copy(spec)
            _gymnasium.registry[entry.id].entry_point = entry_point

    # A spawned process gets this dict by pickle before it runs any of its task. multiprocessing has
    # no public hook that early.
    process: _typing.Any = _multiprocessing.current_process()
    process._config[__name__] = _InstallWhenUnpickled()  # noqa: SLF001
