"""A dm_env environment with Gymnasium's interface. It needs no import of dm_env."""

from __future__ import annotations

import warnings
from collections.abc import Mapping
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces

from shoal._engine.spaces import whole_range


def space_of(spec: Any) -> spaces.Space[Any]:
    """Return the space of a spec, or of dicts, tuples and lists of them."""
    if isinstance(spec, Mapping):
        return spaces.Dict([(key, space_of(part)) for key, part in spec.items()])
    if isinstance(spec, tuple | list):
        return spaces.Tuple(map(space_of, spec))
    if hasattr(spec, "num_values"):
        return spaces.Discrete(spec.num_values)
    dtype = np.dtype(spec.dtype)
    if dtype.kind not in "biuf":
        raise TypeError(f"the spec {spec} does not hold numbers")
    low, high = (-np.inf, np.inf) if dtype.kind == "f" else whole_range(dtype.name)
    ends = getattr(spec, "minimum", low), getattr(spec, "maximum", high)
    low_array, high_array = (np.full(spec.shape, end, dtype) for end in ends)
    return spaces.Box(low_array, high_array, spec.shape, dtype.type)


class FromDmEnv(gymnasium.Env[Any, Any]):
    """An episode terminates if its last discount is 0, and is otherwise truncated."""

    def __init__(self, env: Any, render_mode: str | None) -> None:
        self.env = env
        self.observation_space = space_of(env.observation_spec())
        self.action_space = space_of(env.action_spec())
        self.metadata = {"render_modes": ["rgb_array"] if hasattr(env, "physics") else []}
        self.render_mode = render_mode

    def __getattr__(self, name: str) -> Any:
        if name == "env" or name.startswith("__"):  # as pickle asks before there is one
            raise AttributeError(name)
        return getattr(self.env, name)

    def set_wrapper_attr(self, name: str, value: Any, *, force: bool = True) -> bool:
        setattr(self.env, name, value)
        return True

    def seed(self, seed: int) -> None:
        """Seed the generator that dm_control's envs keep. dm_env itself has no seeds."""
        random = getattr(self.env, "random_state", None)
        random = random or getattr(getattr(self.env, "task", None), "random", None)
        if random:
            random.seed(seed)
        else:
            warnings.warn(f"{type(self.env).__name__} has no generator to seed", stacklevel=1)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        if options:
            raise ValueError("a dm_env environment takes no reset options")
        if seed is not None:
            self.seed(seed)
        return self.env.reset().observation, {}

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        timestep = self.env.step(action)
        discount = 1.0 if timestep.discount is None else float(timestep.discount)
        reward = 0.0 if timestep.reward is None else timestep.reward
        ends = timestep.last() and discount == 0, timestep.last() and discount != 0
        return timestep.observation, reward, *ends, {"discount": discount}

    def render(self) -> Any:
        return self.env.physics.render()

    def close(self) -> None:
        self.env.close()
