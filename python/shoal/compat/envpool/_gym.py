"""The pool classes whose `step` returns Gymnasium's five values, or old gym's four."""

from __future__ import annotations

import functools
import importlib.metadata
import importlib.util
from collections import OrderedDict
from typing import TYPE_CHECKING, Any

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv

from shoal.compat.envpool._pool import EnvPool
from shoal.compat.envpool._viewer import MODES

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from shoal.compat.envpool._spec import EnvSpec


class GymLike(EnvPool):
    """What both classes share. As in EnvPool, all four spaces are those of one env."""

    def __init__(self, spec: EnvSpec) -> None:
        super().__init__(spec)
        self.num_envs: int = self._pool.num_envs
        self.is_vector_env = True
        self.render_mode: str | None = self._viewer.mode
        self.observation_space = self.single_observation_space = spec.observation_space
        self.action_space = self.single_action_space = spec.action_space
        self.closed = False
        self.metadata: dict[str, Any] = {
            "render_modes": list(MODES),
            "autoreset_mode": AutoresetMode[self._pool.autoreset.upper()],
        }

    def reset(
        self,
        env_id: ArrayLike | None = None,
        *,
        seed: Any = None,
        options: dict[str, Any] | None = None,
    ) -> Any:
        """Reset the listed envs, those in options["reset_mask"], or all, and return their rows."""
        options = dict(options or {})
        mask = options.pop("reset_mask", None)
        if mask is not None:
            if env_id is not None:
                raise ValueError("give env_id or a reset_mask, not both")
            if np.shape(mask) != (len(self),):
                raise ValueError(f"reset_mask must have shape ({len(self)},), not {np.shape(mask)}")
            env_id = np.flatnonzero(mask)
            if np.shape(seed) == (len(self),):
                seed = [seed[env] for env in env_id]
        return self._reset(env_id, seed, options)

    def close(self, **_: Any) -> None:
        super().close()
        self.closed = True


class GymnasiumEnvPool(GymLike, VectorEnv[Any, Any, Any], gymnasium.Env[Any, Any]):  # type: ignore[misc]
    """What `make_gymnasium` returns: both a VectorEnv and an Env, for wrappers of either kind."""

    def __del__(self) -> None:
        """Do nothing. Older Gymnasiums call `close` here, even if `__init__` raised."""

    def _as_step(self, obs: Any, reward: Any, terminated: Any, truncated: Any, info: Any) -> Any:
        return obs, reward, terminated, truncated, self._as_info(info, terminated, truncated)

    def _as_reset(self, obs: Any, reward: Any, terminated: Any, truncated: Any, info: Any) -> Any:
        return obs, self._as_info(info, terminated, truncated)


class FourValues(GymLike):
    """A pool with the interface of gym before 0.26."""

    _needs_reset_info = False

    def __init__(self, spec: EnvSpec) -> None:
        use_old_spaces(spec)
        self._returns_reset_info = spec.config.gym_reset_return_info
        super().__init__(spec)

    def _as_step(self, obs: Any, reward: Any, terminated: Any, truncated: Any, info: Any) -> Any:
        info = self._as_info(info, terminated, truncated)
        info["TimeLimit.truncated"] = truncated & ~terminated
        return obs, reward, terminated | truncated, info

    def _as_reset(self, obs: Any, reward: Any, terminated: Any, truncated: Any, info: Any) -> Any:
        if not self._returns_reset_info:
            return obs
        return obs, self._as_step(obs, reward, terminated, truncated, info)[3]


def has_old_gym() -> bool:
    try:
        major, minor, *_ = importlib.metadata.version("gym").split(".")
    except importlib.metadata.PackageNotFoundError:
        return False
    return (int(major), int(minor)) < (0, 26)


def gym_module() -> Any:
    """Return gym if it is installed, as old callers test for its classes, or else Gymnasium."""
    return importlib.import_module("gym" if importlib.util.find_spec("gym") else "gymnasium")


@functools.cache
def four_value_class() -> type[FourValues]:
    """Return `FourValues` as a subclass of the installed library's `Env`."""
    return type("GymEnvPool", (FourValues, gym_module().Env), {"__module__": __name__})


def __getattr__(name: str) -> Any:
    """Return the class that pickles of four-value pools name."""
    if name == "GymEnvPool":
        return four_value_class()
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def use_old_spaces(spec: EnvSpec) -> None:
    spec.observation_space = old_space(spec.observation_space)
    spec.action_space = old_space(spec.action_space)


def old_space(space: Any) -> Any:
    """Convert a Gymnasium space to the classes of `gym_module`."""
    spaces = gym_module().spaces
    if isinstance(space, gymnasium.spaces.Dict):
        return spaces.Dict(OrderedDict((key, old_space(part)) for key, part in space.items()))
    if isinstance(space, gymnasium.spaces.Tuple):
        return spaces.Tuple([old_space(part) for part in space])
    if isinstance(space, gymnasium.spaces.MultiBinary):
        return spaces.MultiBinary(space.n)
    if isinstance(space, gymnasium.spaces.Discrete):
        return spaces.Discrete(int(space.n))
    if isinstance(space, gymnasium.spaces.MultiDiscrete):
        return spaces.MultiDiscrete(space.nvec)
    return spaces.Box(space.low, space.high, dtype=space.dtype)
