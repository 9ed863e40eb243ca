"""The envs of one process, and the methods by which the engine resets, steps and calls them."""

from __future__ import annotations

import contextlib
import pickle
from typing import TYPE_CHECKING, Any

import cloudpickle
import gymnasium
from gymnasium.utils import EzPickle

from shoal import _core
from shoal._engine.arguments import NO_LIMIT
from shoal._hosted.failures import Failure, Misfit
from shoal._hosted.layout import Layout
from shoal._hosted.notes import REPLY, REQUEST, RESET, STEP
from shoal._hosted.parallel import FromParallelEnv

if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator, Mapping

    from numpy.typing import NDArray

    from shoal._hosted.factory import Blueprint, Env, Factory
    from shoal._hosted.notes import Notes


def close_all(envs: Iterable[Env]) -> None:
    """Close every env, even if some raise."""
    with contextlib.ExitStack() as stack:
        for env in envs:
            stack.callback(env.close)


def make_envs(
    factory: Factory, options: Mapping[str, Any], ids: range, first_index: int = 0
) -> dict[int, Env]:
    envs: dict[int, Env] = {}
    try:
        for index in ids:
            envs[index] = factory.make(options, first_index + index)
    except BaseException:
        close_all(envs.values())
        raise
    return envs


def layers_of(env: Env) -> Iterator[object]:
    """Yield an env and all that it wraps."""
    yield env
    if isinstance(env, gymnasium.Wrapper):
        yield from layers_of(env.env)
    elif isinstance(env, FromParallelEnv):
        yield from env.layers()


def check_picklable(env: Env) -> None:
    """Refuse an env whose pickle has only the arguments that made it."""
    for layer in layers_of(env):
        if type(layer).__getstate__ is EzPickle.__getstate__:
            raise TypeError(f"{type(layer).__name__} pickles as a new env, so it has no snapshots")


class Host:
    """Some of a pool's envs, by id. A caller whose envs are all elsewhere has none here."""

    def __init__(self, blueprint: Blueprint, notes: Notes, envs: dict[int, Env]) -> None:
        self.blueprint, self.layout = blueprint, Layout(blueprint)
        self.notes, self.envs = notes, envs
        # Those with no episode to go on with, as they are new or have raised an exception. The
        # engine may still step one, after a restart or a failed reset, which truncates it.
        self.unstarted = set(envs)
        self.staged: dict[int, tuple[Env, bool]] = {}
        self.raised: dict[tuple[int, str], BaseException] = {}  # for a caller in this process
        self.is_callers = False  # the envs are in the process of the pool's caller
        self.no_infos = [None] * len(self.layout.infos)
        self.no_reward = [0] * len(blueprint.players) if blueprint.players else 0

    def as_engine_env(self, name: str) -> object:
        layout, limit = self.layout, self.blueprint.max_episode_steps or 0
        arrays = layout.outputs, layout.action, layout.actions, self.blueprint.players
        return _core.host_env(self, name, min(limit, NO_LIMIT), layout.hash(), *arrays)

    def close(self) -> None:
        envs, self.envs = self.envs, {}
        close_all(envs.values())

    # ------------------------------------- the engine's calls -------------------------------------

    def reset(
        self, env: int, is_seeded: int, words: tuple[int, int], has_options: int
    ) -> _core.Outcome:
        seed = words[0] | words[1] << 64 if is_seeded else None
        options = self.notes.get(env, REQUEST) if has_options else None
        returned = self.envs[env].reset(seed=seed, options=options)
        if not isinstance(returned, tuple | list) or len(returned) != 2:
            raise ValueError("reset must return (obs, info), as in Gymnasium and not in old gym")
        obs, info = returned
        outputs = self.layout.read_observation(obs)
        self.notes.write(env, RESET, b"")
        has_misfit = self.add_info(env, RESET, info or {}, outputs)
        self.unstarted.discard(env)
        return outputs, self.no_reward, False, False, has_misfit

    def step(self, env: int, action: NDArray[Any]) -> _core.Outcome:
        self.notes.note_step(env)
        if env in self.unstarted:
            return None, self.no_reward, False, True, False
        layout = self.layout
        returned = self.envs[env].step(layout.make_action(action))
        try:
            obs, reward, terminated, truncated, info = returned
        except (TypeError, ValueError):
            raise ValueError(
                "step must return (obs, reward, terminated, truncated, info), as in Gymnasium and "
                "not in old gym"
            ) from None
        outputs = layout.read_observation(obs)
        if not info:
            return outputs + self.no_infos, reward, terminated, truncated, False
        return outputs, reward, terminated, truncated, self.add_info(env, STEP, info, outputs)

    def add_info(self, env: int, slot: int, info: dict[str, Any], outputs: list[Any]) -> bool:
        """Append an info's numbers to `outputs`, and note it all. Return whether one is amiss."""
        if not isinstance(info, dict):
            raise TypeError(f"the info must be a dict, not {info!r:.100}")
        note: object = info
        try:
            outputs += self.layout.read_infos(info)
        except ValueError as error:
            outputs += self.no_infos
            note = Misfit(info, str(error))
        try:
            if info:
                self.notes.put(env, slot, note)
        except (pickle.PicklingError, TypeError) as error:
            raise TypeError(f"the info, whose keys are {list(info)}, cannot be pickled") from error
        return note is not info

    def fail(self, env: int, method: str, error: BaseException) -> _core.Outcome:
        if not error.__traceback__:  # the engine could not read what the method returned
            error.add_note("A reward must be one number, and each flag one bool.")
        self.unstarted.add(env)
        self.note_failure(env, STEP if method == "step" else RESET, method, error)
        return None, self.no_reward, False, True, True

    def note_failure(self, env: int, slot: int, method: str, error: BaseException) -> None:
        if self.is_callers and not isinstance(error, Exception):
            raise error  # such as Ctrl-C, which the engine's call raises when it returns
        self.raised[env, method] = error
        self.notes.put(env, slot, Failure.of(method, error))

    def explain(self, env: int, is_dropped: int) -> str:
        for slot in RESET, STEP:
            note = self.notes.get(env, slot)
            if isinstance(note, Failure) or (isinstance(note, Misfit) and not is_dropped):
                self.notes.write(env, slot, b"")
                return note.in_brief(env)
        return "" if is_dropped else f"env {env} was interrupted"

    def call(self, env: int) -> None:
        """Run the method below that the env's request names, and note its result."""
        method = "a call"
        try:
            method, function, arguments = self.notes.get(env, REQUEST)
            self.notes.put(env, REPLY, (function(self, env, *arguments),))
        except BaseException as error:
            self.note_failure(env, REPLY, method, error)

    # ------------------------------------ the caller's requests -----------------------------------

    def get_attr(self, env: int, name: str) -> Any:
        return self.envs[env].get_wrapper_attr(name)

    def set_attr(self, env: int, name: str, value: Any) -> None:
        self.envs[env].set_wrapper_attr(name, value)

    def call_method(self, env: int, name: str, positional: Any, named: Any) -> Any:
        """Call a method, or return an attribute that is none, as Gymnasium's vector envs do."""
        found = self.get_attr(env, name)
        return found(*positional, **named) if callable(found) else found

    def is_wrapped(self, env: int, wrapper_class: type) -> bool:
        return any(isinstance(layer, wrapper_class) for layer in layers_of(self.envs[env]))

    def save(self, env: int) -> bytes:
        check_picklable(self.envs[env])
        return bytes(cloudpickle.dumps((self.envs[env], env in self.unstarted)))

    def stage(self, env: int, pickled: bytes) -> None:
        """Unpickle an env, which replaces this one only once the engine has accepted the rest."""
        self.staged[env] = pickle.loads(pickled)

    def commit(self, env: int) -> None:
        old = self.envs[env]
        self.envs[env], is_unstarted = self.staged.pop(env, (old, True))
        (self.unstarted.add if is_unstarted else self.unstarted.discard)(env)
        if old is not self.envs[env]:
            old.close()
