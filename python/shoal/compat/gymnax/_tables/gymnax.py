"""The types of the bsuite and misc envs' params and rewards, and the spaces that gymnax declares.

Shoal's own space always holds the observations. Where gymnax's does not, this has its bounds.
"""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import jax.numpy as jnp

from shoal._engine.description import Description
from shoal.compat.gymnax._tables import Bounds, ParamTable

DELAYS = [f"reward_timestep_{index}" for index in range(5)]
INTEGERS = {*DELAYS, "memory_length", "chain_length", "t_max"}
INTEGERS |= {"ball_max_y_speed", "paddle_y_speed", "ball_x_speed"}
WITH_INTEGER_REWARDS = ("UmbrellaChain-bsuite", "BernoulliBandit-misc")


def bernoulli_bounds(spec: Description, params: Any) -> Bounds:
    first = jnp.where(params.normalize_time, params.min_lim, 0)
    last = jnp.where(params.normalize_time, params.max_lim, params.max_steps_in_episode)
    return jnp.array([0, 0, 0, first], "float32"), jnp.array([2, 1, 1, last], "float32"), "float32"


def gaussian_bounds(spec: Description, params: Any) -> Bounds:
    high = jnp.array([2, 1, 1, params.max_steps_in_episode], "float32")
    return jnp.zeros_like(high), high, "float32"


def maze_bounds(spec: Description, params: Any) -> Bounds:
    high = jnp.ones(math.prod(spec.outputs[0].shape), "float32")
    return jnp.zeros_like(high), high.at[-1].set(params.max_steps_in_episode), "float32"


def rooms_bounds(spec: Description, params: Any) -> Bounds:
    return (0, 1, "float32") if spec.options["use_visual_obs"].number else (1, 11, "float32")


BOUNDS: dict[str, Callable[[Description, Any], Bounds]] = {
    "Catch-bsuite": lambda _, __: (0, 1, "int32"),
    "MemoryChain-bsuite": lambda spec, _: (0, 2 * int(spec.options["num_bits"].number), "float32"),
    "BernoulliBandit-misc": bernoulli_bounds,
    "FourRooms-misc": rooms_bounds,
    "GaussianBandit-misc": gaussian_bounds,
    "MetaMaze-misc": maze_bounds,
}


def table(spec: Description) -> ParamTable:
    # a fraction that was given to `make` stays one
    whole = {name for name, param in spec.params.items() if param.number.is_integer()}
    flags = [name for name, param in spec.params.items() if param.is_flag]
    return ParamTable(
        vectors={"reward_timestep": DELAYS} if spec.id == "DiscountingChain-bsuite" else {},
        types=dict.fromkeys(INTEGERS & whole, int) | dict.fromkeys(flags, bool),
        reward_dtype=int if spec.id in WITH_INTEGER_REWARDS else None,
        has_discount=spec.id != "FrozenLake-misc",
        observation_bounds=partial(BOUNDS[spec.id], spec) if spec.id in BOUNDS else None,
    )
