"""The base of EnvPool's pool classes, and the loose forms of seeds that it takes."""

from __future__ import annotations

import abc
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from shoal import _registry
from shoal._pool import count_in_flight, log_of, reseed
from shoal.compat.envpool._actions import read_action, read_players_action
from shoal.compat.envpool._plan import make_pool
from shoal.compat.envpool._players import ENV_ID, PREFIX, Players, pop_players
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
    _players: Players | None = None

    def __init__(self, spec: EnvSpec) -> None:
        config = spec.config
        if self._needs_reset_info and not config.gym_reset_return_info:
            raise ValueError("gym_reset_return_info=False needs make_gym(..., four_values=True)")
        plan = plan_of(spec)
        options = {**plan.own_options, **(plan.form.fixed_for_dm if self._is_dm else {})}
        self._pool = make_pool(plan.id, plan.form, config, options)
        self._info_keys = list(plan.info_keys.items())
        self._derive_info = plan.form.derive_info
        self._players = plan.players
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

    def _in_rows(self, timestep: Any) -> Any:
        """Return a timestep of the pool's, with a row for each player if the env has any."""
        return self._players.as_rows(*timestep) if self._players else timestep

    def _players_env_id(self, dense: dict[str, Any]) -> Any:
        return dense[ENV_ID] if self._players else dense["env_id"].copy()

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
        info = {"env_id": ids, "players": {"env_id": self._players_env_id(dense)}}
        info |= self._own_info(dense, terminated, truncated)
        if self._players:
            info["players"] |= pop_players(info)
            dense = {key: v for key, v in dense.items() if not str(key).startswith(PREFIX)}
        info["elapsed_step"] = dense["elapsed_step"]
        for key in log_of(self._pool).keys:
            if key in dense:  # a reset's has none
                info |= {key: dense[key], f"_{key}": dense[f"_{key}"]}
        if self._is_python and isinstance(ids, np.ndarray):  # under JAX it has only numeric infos
            info |= {key: value for key, value in dense.items() if key not in info}
        return info

    def _read_action(self, action: Any, env_id: Any, arrays: Any) -> tuple[Any, Any]:
        """Return (actions, env ids). A dict with the keys of a Dict space is the action itself."""
        is_bare = isinstance(action, dict) and action and set(action) == self._action_keys
        action = {"action": action} if is_bare else action
        if self._players:
            return read_players_action(action, env_id, arrays, self._players, len(self))
        return read_action(action, env_id, arrays)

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
            rows = len(info["env_id"])
            reward = np.zeros((rows, self._players.count) if self._players else rows, np.float32)
            flags = np.zeros(rows, bool), np.zeros(rows, bool)
            return self._as_reset(*self._in_rows((obs, reward, *flags, info)))

        if ids is not None and count_in_flight(pool) + len(ids) < pool.batch_size:
            raise RuntimeError(
                f"this reset would leave fewer than batch_size={pool.batch_size} envs in flight, "
                "so it could never return"
            )
        pool.async_reset(seed=seed, options=options, env_id=ids)
        return self._as_reset(*self._in_rows(pool.recv()))

    def step(self, action: Any, env_id: ArrayLike | None = None) -> Any:
        """Step the listed envs, or all. An async pool then returns what `recv` would."""
        timestep = self._pool.step(*self._read_action(action, env_id, np))
        return self._as_step(*self._in_rows(timestep))

    def send(self, action: Any, env_id: ArrayLike | None = None) -> None:
        """Start stepping the listed envs, or all."""
        self._pool.send(*self._read_action(action, env_id, np))

    def recv(self, reset: bool = False, return_info: bool = True) -> Any:
        """Return the first `batch_size` envs to finish or, in a sync pool, all that were sent.

        With `reset`, the result has the form of a reset's. EnvPool too ignores `return_info`.
        """
        count = None if self.is_async else count_in_flight(self._pool) or None
        return (self._as_reset if reset else self._as_step)(*self._in_rows(self._pool.recv(count)))

    def xla(self) -> tuple[Any, Any, Any, Any]:
        """Return (handle, recv, send, step), which drive this pool from inside `jax.jit`."""
        handle, pool_recv, pool_send, pool_step = self._pool.xla()
        import jax.numpy as jnp

        def recv(handle: Any) -> Any:
            handle, timestep = pool_recv(handle)
            return handle, self._as_step(*self._in_rows(timestep))

        def send(handle: Any, action: Any, env_id: Any = None) -> Any:
            return pool_send(handle, *self._read_action(action, env_id, jnp))

        def step(handle: Any, action: Any, env_id: Any = None) -> Any:
            handle, timestep = pool_step(handle, *self._read_action(action, env_id, jnp))
            return handle, self._as_step(*self._in_rows(timestep))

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
