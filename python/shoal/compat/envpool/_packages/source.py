"""What the families' modules share: how they describe an id, and EnvPool's unbounded spaces."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import gymnasium
import numpy as np

from shoal._hosted.factory import Env
from shoal.compat.envpool._form import FRAME_STACK, Form

STACKED: Mapping[str, tuple[str, int]] = {"frame_stack": (FRAME_STACK, 1)}
GOAL_KEYS = "observation", "achieved_goal", "desired_goal"


class Source(NamedTuple):
    """Where the envs of one of EnvPool's ids come from."""

    function: Callable[..., Env]  # takes the form's options, and any render_mode
    max_episode_steps: int | None
    reward_threshold: float | None
    form: Form


def find_spec(task_id: str, name: str, package: str) -> gymnasium.envs.registration.EnvSpec:
    """Return Gymnasium's spec of `name`, which is a package's counterpart of an id."""
    if name not in gymnasium.registry:
        raise ValueError(f"{task_id} has no counterpart in the installed {package}")
    return gymnasium.registry[name]


def unbounded(space: Any, dtype: Any, order: tuple[str, ...] = ()) -> Any:
    """Return a Box or a Dict of them without bounds. Keys that are in `order` are put in it."""
    if isinstance(space, gymnasium.spaces.Dict):
        keys = sorted(space, key=lambda key: order.index(key) if key in order else len(order))
        return gymnasium.spaces.Dict([(key, unbounded(space[key], dtype, order)) for key in keys])
    return gymnasium.spaces.Box(-np.inf, np.inf, space.shape, dtype)


def with_spaces(env: Env, observation_space: Any) -> Env:
    """Give an env another space of the same shapes. The pool casts observations to its dtypes."""
    wrapped: Env = gymnasium.Wrapper(env)
    wrapped.observation_space = observation_space
    return wrapped
