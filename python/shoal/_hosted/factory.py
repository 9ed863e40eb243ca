"""What makes a Python env, and the blueprint that describes it before any pool has one."""

from __future__ import annotations

import contextlib
import dataclasses
import importlib
import inspect
import warnings
from collections.abc import Callable, Iterator, Mapping
from typing import Any, TypeAlias

import gymnasium
import numpy as np

from shoal._hosted.dm import FromDmEnv

Env: TypeAlias = gymnasium.Env[Any, Any]
Path: TypeAlias = tuple[Any, ...]  # the keys that lead to a leaf of nested dicts and tuples


@dataclasses.dataclass(frozen=True)
class FromSpec:
    """Makes a Gymnasium id in any process. The time limit is left to the engine."""

    spec: gymnasium.envs.registration.EnvSpec
    module: str  # that registers it, or ""

    def __call__(self, **options: Any) -> Env:
        if self.module:
            importlib.import_module(self.module)
        return gymnasium.make(self.spec, max_episode_steps=-1, disable_env_checker=True, **options)


def takes(function: Callable[..., Any], name: str) -> bool:
    """Return whether a function accepts a keyword argument."""
    parameters = inspect.signature(function).parameters
    return name in parameters or any(each.kind is each.VAR_KEYWORD for each in parameters.values())


@dataclasses.dataclass(frozen=True)
class Factory:
    """A function that makes an env, and any example of its info that the user gave."""

    function: Callable[..., Any]
    info: Mapping[str, Any] | None = None

    def make(self, options: Mapping[str, Any]) -> Env:
        own = dict(options)
        if "render_mode" in own and not takes(self.function, "render_mode"):
            del own["render_mode"]  # the function may choose the mode itself
        env = self.function(**own)
        if isinstance(env, gymnasium.Env):
            return env
        if hasattr(env, "observation_spec"):
            return FromDmEnv(env, options.get("render_mode"))
        raise TypeError(
            f"the function must return one gymnasium.Env or dm_env.Environment, not {env!r:.200}"
        )


@dataclasses.dataclass(frozen=True)
class Blueprint:
    """What all envs of a pool have in common."""

    observation_space: gymnasium.Space[Any]
    action_space: gymnasium.Space[Any]
    infos: Mapping[Path, tuple[str, tuple[int, ...]]]  # the dtype and shape of each numeric one
    max_episode_steps: int | None
    metadata: Mapping[str, Any]
    render_mode: str | None

    def check(self, spaces: tuple[Any, Any], index: int) -> None:
        """Refuse an env that has other spaces, given as (observation, action)."""
        own = self.observation_space, self.action_space
        for kind, wanted, found in zip(("observation", "action"), own, spaces, strict=True):
            if found != wanted:
                raise ValueError(
                    f"all envs must have the same {kind} space, but env {index} has {found} and "
                    f"another has {wanted}"
                )


def numbers_in(info: Mapping[Any, Any], path: Path = ()) -> Iterator[tuple[Path, Any]]:
    """Yield each number and numeric array in an info, with its path."""
    for key, value in info.items():
        if isinstance(key, str) and isinstance(value, Mapping):
            yield from numbers_in(value, (*path, key))
        elif isinstance(key, str) and isinstance(value, int | float | np.generic | np.ndarray):
            array = np.asarray(value)
            if array.dtype.kind in "biuf" and array.size:
                yield (*path, key), array


def sample_infos(env: Env) -> list[Mapping[str, Any]]:
    """Return the infos of a reset and of a random step, or as many as the env gives."""
    infos = []
    with contextlib.suppress(Exception), warnings.catch_warnings(action="ignore"):
        infos.append(env.reset(seed=0)[1])
        env.action_space.seed(0)
        infos.append(env.step(env.action_space.sample())[4])
    return [info for info in infos if isinstance(info, Mapping)]


def describe(factory: Factory, env: Env, infos: list[Mapping[str, Any]]) -> Blueprint:
    types: dict[Path, tuple[str, tuple[int, ...]]] = {}
    for info in infos:
        for path, array in numbers_in(info):
            dtype = np.result_type(array.dtype, types.get(path, (array.dtype,))[0])
            types[path] = dtype.name, array.shape
    function = factory.function
    spec = function.spec if isinstance(function, FromSpec) else env.spec
    limit = spec.max_episode_steps if spec else None
    spaces = env.observation_space, env.action_space
    return Blueprint(*spaces, types, limit, dict(env.metadata), env.render_mode)


def probe(factory: Factory, options: Mapping[str, Any]) -> Blueprint:
    """Describe a factory's envs by a spare one, as playing an env may change it for good."""
    env = factory.make(options)
    try:
        return describe(factory, env, sample_infos(env) if factory.info is None else [factory.info])
    finally:
        env.close()
