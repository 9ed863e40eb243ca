"""What makes a Python env, and the blueprint that describes it before any pool has one."""

from __future__ import annotations

import contextlib
import dataclasses
import importlib
import inspect
import pickle
import warnings
from collections.abc import Callable, Iterator, Mapping
from typing import Any, TypeAlias

import cloudpickle
import gymnasium
import numpy as np

from shoal._hosted.agents import AgentSpaces
from shoal._hosted.dm import FromDmEnv
from shoal._hosted.parallel import AEC_ADVICE, AGENT_FLAGS, FromParallelEnv, is_pettingzoo

Env: TypeAlias = gymnasium.Env[Any, Any]
Path: TypeAlias = tuple[Any, ...]  # the keys that lead to a leaf of nested dicts and tuples
ENGINE_INFOS = ("elapsed_step", "env_id", "error", "final_info", "final_obs")


@dataclasses.dataclass(frozen=True)
class FromSpec:
    """Makes a Gymnasium id in any process, less its time limit. Stored pickles name this class."""

    spec: gymnasium.envs.registration.EnvSpec
    module: str  # that registers it, or ""

    def __call__(self, **options: Any) -> Env:
        if self.module:
            importlib.import_module(self.module)
        return gymnasium.make(self.spec, max_episode_steps=-1, disable_env_checker=True, **options)


@dataclasses.dataclass(frozen=True)
class FromParallelSpec:
    """Makes an id of PettingZoo's parallel registry in any process. Pickles name this class."""

    spec: Any

    def __call__(self, **options: Any) -> Any:
        return importlib.import_module("pettingzoo").make("parallel", self.spec, **options)


def export_registry() -> dict[str, bytes]:
    """Pickle the ids that this process has added to Gymnasium, which a new one lacks."""
    specs = {}
    for id, spec in list(gymnasium.registry.items()):
        if spec.namespace != "shoal" and not str(spec.entry_point).startswith("gymnasium.envs."):
            with contextlib.suppress(Exception):
                specs[id] = cloudpickle.dumps(spec)
    return specs


@dataclasses.dataclass(frozen=True)
class Factory:
    """A function that makes an env, and any example of its info that the user gave."""

    function: Callable[..., Any]
    info: Mapping[str, Any] | None = None
    parents_ids: Mapping[str, bytes] = dataclasses.field(default_factory=dict)  # in a worker

    def arguments(self, options: Mapping[str, Any], index: int) -> dict[str, Any]:
        own, parameters = dict(options), {}
        with contextlib.suppress(ValueError):  # a class in C may have no signature
            parameters = dict(inspect.signature(self.function).parameters)
        takes_any = any(each.kind is each.VAR_KEYWORD for each in parameters.values())
        if "render_mode" not in parameters and not takes_any:
            own.pop("render_mode", None)  # the function may choose the mode itself
        return {"env_index": index, **own} if "env_index" in parameters else own

    def call(self, arguments: Mapping[str, Any]) -> Any:
        """Call the function. The parent's ids wait until it needs one, as they import modules."""
        try:
            return self.function(**arguments)
        except gymnasium.error.UnregisteredEnv:
            if not (missing := self.parents_ids.keys() - gymnasium.registry.keys()):
                raise
        for id in missing:
            gymnasium.registry.setdefault(id, pickle.loads(self.parents_ids[id]))
        return self.function(**arguments)

    def make(self, options: Mapping[str, Any], index: int = 0) -> Env:
        arguments = self.arguments(options, index)
        try:
            env = self.call(arguments)
        except TypeError as error:
            if arguments:
                error.add_note(f"The env's function was given the options {list(arguments)}.")
            raise
        if is_pettingzoo(env, "ParallelEnv"):
            return FromParallelEnv(env)
        if isinstance(env, gymnasium.Env):
            return env
        if hasattr(env, "observation_spec"):
            return FromDmEnv(env, options.get("render_mode"))
        if is_pettingzoo(env, "AECEnv"):
            env.close()
            raise TypeError(f"{env} is an AEC env, and {AEC_ADVICE}")
        raise TypeError(
            "the function must return one gymnasium.Env, dm_env.Environment or "
            f"pettingzoo.ParallelEnv, not {env!r:.200}"
        )


def agent_spaces_of(env: Env) -> tuple[AgentSpaces, ...]:
    """Return a PettingZoo env's (observations, actions). Any other env has none."""
    return env.agent_spaces if isinstance(env, FromParallelEnv) else ()


def players_in(agent_spaces: tuple[AgentSpaces, ...]) -> tuple[str, ...]:
    return tuple(agent_spaces[0].own) if agent_spaces else ()


def spaces_of(envs: Mapping[int, Env]) -> dict[int, tuple[Any, Any, tuple[str, ...]]]:
    """Return each env's observation space, action space and players, for `Blueprint.check`."""
    return {
        index: (env.observation_space, env.action_space, players_in(agent_spaces_of(env)))
        for index, env in envs.items()
    }


@dataclasses.dataclass(frozen=True)
class Blueprint:
    """What all envs of a pool have in common."""

    observation_space: gymnasium.Space[Any]
    action_space: gymnasium.Space[Any]
    infos: Mapping[Path, tuple[str, tuple[int, ...]]]  # the dtype and shape of each numeric one
    max_episode_steps: int | None
    metadata: Mapping[str, Any]
    render_mode: str | None
    trial_error: str  # why `infos` may lack some, or ""
    agent_spaces: tuple[AgentSpaces, ...] = ()  # a PettingZoo env's: (observations, actions)

    @property
    def players(self) -> tuple[str, ...]:
        return players_in(self.agent_spaces)

    def check(self, spaces: tuple[Any, Any, tuple[str, ...]], index: int) -> None:
        """Refuse an env that differs, given as (observation space, action space, players)."""
        own = self.observation_space, self.action_space, self.players
        kinds = "observation space", "action space", "possible_agents, in the same order"
        for kind, wanted, found in zip(kinds, own, spaces, strict=True):
            if found != wanted:
                raise ValueError(
                    f"all envs must have the same {kind}, but env {index} has {found} and "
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


def read_example(info: Mapping[Any, Any]) -> dict[str, Any]:
    """Check the example of an info that a user gives, and return it with arrays as its leaves."""
    example: dict[str, Any] = {}
    for key, value in info.items():
        if not isinstance(key, str) or key in ENGINE_INFOS or key[:1] in "_":
            raise ValueError(f"xla() cannot give an info with the key {key!r}")
        if isinstance(value, Mapping):
            example[key] = read_example(value)
        elif (array := np.asarray(value)).dtype.kind in "biuf" and array.size:
            example[key] = array
        else:
            raise TypeError(f"the example of info[{key!r}] must be numbers, not {value!r:.100}")
    return example


def sample_infos(env: Env) -> tuple[list[Mapping[str, Any]], str]:
    """Return the infos of a reset and of a random step, or those before an error, and the error."""
    infos, failure = [], ""
    try:
        with warnings.catch_warnings(action="ignore"):
            infos.append(env.reset(seed=0)[1])
            env.action_space.seed(0)
            infos.append(env.step(env.action_space.sample())[4])
    except Exception as error:
        failure = repr(error)
    return [info for info in infos if isinstance(info, Mapping)], failure


def describe(factory: Factory, env: Env) -> Blueprint:
    infos, failure = sample_infos(env) if factory.info is None else ([factory.info], "")
    agent_spaces = agent_spaces_of(env)
    types: dict[Path, tuple[str, tuple[int, ...]]] = {}
    if players := players_in(agent_spaces):  # first, as only so many infos get arrays
        types = {(key,): ("bool", (len(players),)) for key in AGENT_FLAGS}
    for info in infos:
        for path, array in numbers_in(info):
            dtype = np.result_type(array.dtype, types.get(path, (array.dtype,))[0])
            types[path] = dtype.name, array.shape
    function = factory.function
    limit = function.spec.max_episode_steps if isinstance(function, FromSpec) else None
    spaces = env.observation_space, env.action_space
    metadata = dict(env.metadata)
    return Blueprint(*spaces, types, limit, metadata, env.render_mode, failure, agent_spaces)


def probe(factory: Factory, options: Mapping[str, Any]) -> Blueprint:
    """Describe a factory's envs by a spare one, as playing an env may change it for good."""
    env = factory.make(options)
    try:
        return describe(factory, env)
    finally:
        env.close()
