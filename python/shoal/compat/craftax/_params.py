"""Conversion between craftax's EnvParams and the params of a pure env."""

import functools
from typing import Any

import jax.numpy as jnp
import numpy as np

from shoal._env_base import describe
from shoal._xla import ffi
from shoal.compat._params import is_known_to_be, make_params
from shoal.compat.craftax._games import GAMES, pure_env
from shoal.jax import Env, _operands

NUM_NOISES = 4


@functools.cache
def own_defaults(env_id: str) -> dict[str, Any]:
    """Return the env's params that are numbers, with craftax's types."""
    numbers = {name: own.number for name, own in describe(pure_env(env_id)).params.items()}
    numbers |= {name: int(number) for name, number in numbers.items() if number.is_integer()}
    return numbers | {name: bool(numbers[name]) for name in GAMES[env_id].flags}


def defaults(env_id: str) -> Any:
    return make_params(
        {"max_timesteps": pure_env(env_id).max_episode_steps}
        | own_defaults(env_id)
        | {"fractal_noise_angles": (None,) * NUM_NOISES}
    )


@functools.lru_cache(maxsize=64)
def check_numbers(env_id: str, **numbers: float) -> None:
    """Raise the env's error for a bad value, which a compiled call could only report as NaN."""
    Env(env_id, **numbers)  # type: ignore[arg-type]


def changes(env_id: str, params: Any) -> dict[str, Any]:
    """Return the params for a pure call. It is fastest without those that are the defaults."""
    if params is None:
        return {}
    changed = {
        name: value
        for name, default in own_defaults(env_id).items()
        if not is_known_to_be(value := getattr(params, name), default)
    }
    if known := {
        k: float(v) for k, v in changed.items() if not ffi.is_traced(v) and not np.ndim(v)
    }:
        check_numbers(env_id, **known)

    pure = pure_env(env_id)
    if not is_known_to_be(params.max_timesteps, pure.max_episode_steps):
        changed[_operands.LIMIT] = jnp.maximum(params.max_timesteps, 1)
    arrays = describe(pure).array_params
    for index, angles in enumerate(params.fractal_noise_angles):
        if angles is not None:
            changed[arrays[index].name] = angles
    return changed
