"""The base of EnvPool's pool classes, and the loose forms of seeds and actions that it takes."""

from __future__ import annotations

import abc
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from shoal import _core, _registry
from shoal._pool import count_in_flight, log_of, reseed
from shoal.compat.envpool._plan import make_pool
from shoal.compat.envpool._spec import EnvSpec, plan_of
from shoal.compat.envpool._viewer import Viewer

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray


class EnvPool(abc.ABC):
    """A pool with EnvPool's methods. Its attributes are plain, because callers assign to them."""

    _needs_reset_info = True
    _is_dm = False
    # for pickles from before they were attributes
    _is_python = False
    _derive_info: Any = None
    _action_keys: frozenset[Any] = frozenset()

    def __init__(self, spec: EnvSpec) -> None:
        config = spec.config
        if self._needs_reset_info and not config.gym_reset_return_info:
            raise ValueError("gym_reset_return_info=False needs make_gym(..., four_values=True)")
        plan = plan_of(spec)
        options = {**plan.own_options, **(plan.form.fixed_for_dm if self._is_dm else {})}
        self._pool = make_pool(plan.id, plan.form, config, options)
        self._info_keys = list(plan.info_keys.items())
        self._derive_info = plan.form.derive_info
        self._is_python = bool(_registry.find(plan.id).factory)
        if isinstance(space := spec.gymnasium_action_space, Mapping):
            self._action_keys = frozenset(space)
        self._viewer = Viewer(self._pool, plan.render_options)
        self.seed(config.env_seed or config.seed)

        self.spec: Any = spec
        self.config: dict[str, Any] = config._asdict()
        self.all_env_ids = np.arange(config.num_envs, dtype=np.int32)
        self.is_async = self._pool.batch_size < self._pool.num_envs

    @abc.abstractmethod
    def _as_step(self, obs: Any, reward: Any, terminated: Any, truncated: Any, info: Any) -> Any:
        """Convert a timestep to this class's form, using only operations that JAX can trace."""

    def _as_reset(self, obs: Any, reward: Any, terminated: Any, truncated: Any, info: Any) -> Any:
        return self._as_step(obs, reward, terminated, truncated, info)

    def _before_any_reset(self, dense: dict[str, Any]) -> dict[str, Any]:
        """Return a step's infos. With `auto_reset`, EnvPool's are of the episode that has ended."""
        return dense | dense.get("final_info", {}) if self._pool.autoreset == "same_step" else dense

    def _own_info(self, dense: dict[str, Any], terminated: Any, truncated: Any) -> dict[str, Any]:
        """Return the env's own infos, under EnvPool's keys."""
        info = {theirs: dense[ours] for theirs, ours in self._info_keys}
        return (
            info | self._derive_info(dense, terminated | truncated) if self._derive_info else info
        )

    def _as_info(self, dense: dict[str, Any], terminated: Any, truncated: Any) -> dict[str, Any]:
        dense = self._before_any_reset(dense)
        ids = dense["env_id"]
        info = {"env_id": ids, "players": {"env_id": ids.copy()}}
        info |= self._own_info(dense, terminated, truncated)
        info["elapsed_step"] = dense["elapsed_step"]
        for key in log_of(self._pool).keys:
            if key in dense:  # a reset's has none
                info |= {key: dense[key], f"_{key}": dense[f"_{key}"]}
        if self._is_python and isinstance(ids, np.ndarray):  # under JAX it has only numeric infos
            info |= {key: value for key, value in dense.items() if key not in info}
        return info

    def _read_action(self, action: Any, env_id: Any, arrays: Any) -> tuple[Any, Any]:
        """Call `read_action`. A dict with the keys of a Dict space is the action itself."""
        is_bare = isinstance(action, dict) and action and set(action) == self._action_keys
        return read_action({"action": action} if is_bare else action, env_id, arrays)

    def seed(self, seed: Any = None) -> None:
        """Reseed the envs, from their next episode on: env i with `seed + i`, or from a list."""
        reseed(self._pool, read_seed(seed, len(self)))

    def async_reset(self) -> None:
        """Reset every env, and leave the results for `recv`."""
        self._pool.async_reset()

    def reset(self, env_id: ArrayLike | None = None) -> Any:
        """Reset the listed envs, or all. An async pool then returns what `recv` would."""
        return self._reset(env_id, None, None)

    def _reset(self, env_id: ArrayLike | None, seed: Any, options: Mapping[str, Any] | None) -> Any:
        pool = self._pool
        ids = None if env_id is None else np.atleast_1d(env_id)
        seed = read_seed(seed, len(self), ids)
        if not self.is_async:
            obs, info = pool.reset(seed=seed, options=options, env_id=ids)
            reward = np.zeros(len(info["env_id"]), np.float32)
            return self._as_reset(obs, reward, reward != 0, reward != 0, info)

        if ids is not None and count_in_flight(pool) + len(ids) < pool.batch_size:
            raise RuntimeError(
                f"this reset would leave fewer than batch_size={pool.batch_size} envs in flight, "
                "so it could never return"
            )
        pool.async_reset(seed=seed, options=options, env_id=ids)
        return self._as_reset(*pool.recv())

    def step(self, action: Any, env_id: ArrayLike | None = None) -> Any:
        """Step the listed envs, or all. An async pool then returns what `recv` would."""
        return self._as_step(*self._pool.step(*self._read_action(action, env_id, np)))

    def send(self, action: Any, env_id: ArrayLike | None = None) -> None:
        """Start stepping the listed envs, or all."""
        self._pool.send(*self._read_action(action, env_id, np))

    def recv(self, reset: bool = False, return_info: bool = True) -> Any:
        """Return the first `batch_size` envs to finish or, in a sync pool, all that were sent.

        With `reset`, the result has the form of a reset's. EnvPool too ignores `return_info`.
        """
        count = None if self.is_async else count_in_flight(self._pool) or None
        return (self._as_reset if reset else self._as_step)(*self._pool.recv(count))

    def xla(self) -> tuple[Any, Any, Any, Any]:
        """Return (handle, recv, send, step), which drive this pool from inside `jax.jit`."""
        handle, pool_recv, pool_send, pool_step = self._pool.xla()
        import jax.numpy as jnp

        def recv(handle: Any) -> Any:
            handle, timestep = pool_recv(handle)
            return handle, self._as_step(*timestep)

        def send(handle: Any, action: Any, env_id: Any = None) -> Any:
            return pool_send(handle, *self._read_action(action, env_id, jnp))

        def step(handle: Any, action: Any, env_id: Any = None) -> Any:
            handle, timestep = pool_step(handle, *self._read_action(action, env_id, jnp))
            return handle, self._as_step(*timestep)

        return handle, recv, send, step

    def render(self, env_ids: ArrayLike | None = None, camera_id: int | None = None) -> Any:
        """Return the listed envs' frames as one array, or in "human" mode show one env's."""
        return self._viewer.render(env_ids, camera_id)

    def close(self, **_: Any) -> None:
        """Close any window. The envs stay open, because callers use them after `close`."""
        self._viewer.close()

    def __len__(self) -> int:
        return self._pool.num_envs

    def __repr__(self) -> str:
        options = ", ".join(f"{name}={value!r}" for name, value in self.config.items())
        return f"{type(self).__name__}({self._pool.id!r}, {options})"

    __str__ = __repr__


def is_negative(seed: Any) -> bool:
    return isinstance(seed, int | np.integer) and bool(-(2**31) <= seed < 0)


def read_seed(seed: Any, num_envs: int, ids: NDArray[Any] | None = None) -> Any:
    """Make EnvPool's negative int32 seeds unsigned. Adding an env's id to one may wrap it."""
    if isinstance(seed, list):
        return [int(item) + 2**32 if is_negative(item) else item for item in seed]
    if not is_negative(seed):
        return seed
    if ids is not None and ids.dtype.kind not in "iu":
        return int(seed) + 2**32  # the pool says what is wrong with such ids
    envs = range(num_envs) if ids is None else ids.ravel().tolist()
    return [(int(seed) + env) % 2**32 for env in envs]


def read_action(action: Any, env_id: Any, arrays: Any) -> tuple[Any, Any]:
    """Return (actions, env ids) from any of EnvPool's forms. `arrays` is numpy or jax.numpy."""
    if isinstance(action, dict):
        action, env_id = read_dict_action(action, env_id)
    if env_id is None:
        return action, None
    if not hasattr(env_id, "shape") or env_id.shape == ():
        env_id = arrays.atleast_1d(arrays.asarray(env_id))
    # Stoix passes an action for every env with the ids of only some, and EnvPool takes the first.
    if not isinstance(action, tuple) and np.ndim(action) and len(action) > len(env_id):
        action = action[: len(env_id)]
    return action, env_id


def read_dict_action(action: dict[str, Any], env_id: Any) -> tuple[Any, Any]:
    keys = ["action", "env_id", "players", "players.env_id"]
    for key in action:
        if key not in keys:
            _core.fail_unknown("action key", str(key), keys)
    if "action" not in action:
        raise ValueError("an action given as a dict needs the key 'action'")

    # with one player per env, the players' ids are the envs'
    players = action.get("players.env_id", action.get("players", {}).get("env_id"))
    given = [ids for ids in (env_id, action.get("env_id"), players) if ids is not None]
    concrete = [ids for ids in given if isinstance(ids, np.ndarray | list)]
    if any(not np.array_equal(ids, concrete[0]) for ids in concrete):
        raise ValueError("env_id and players.env_id must be the same ids, in the same order")
    return action["action"], given[0] if given else None
