"""What a benchmark runs: how many envs and steps, and which actions."""

from __future__ import annotations

import functools
import math
from typing import TYPE_CHECKING, Any, NamedTuple

import gymnasium
import numpy as np

import shoal
from shoal._cli.moves import play_legal_moves
from shoal._engine import spaces
from shoal._env_base import describe

if TYPE_CHECKING:
    from shoal._engine.description import Description

MAX_ENVS = 2**18
MAX_BYTES = 2**31  # of the observations that one scan stacks


class Scale(NamedTuple):
    """The benchmark's sizes, which depend on what one step of the env costs."""

    num_envs: int  # the default
    steps: int  # in one loop or scan
    max_sync_envs: int  # Gymnasium's SyncVectorEnv gets no faster past this, and takes minutes


CHEAP, COSTLY = Scale(4096, 128, 64), Scale(64, 16, 4)


@functools.cache
def describe_id(env_id: str) -> Description:
    """Return an id's description under its default options. Only the first call opens a pool."""
    with shoal.Pool(env_id) as pool:
        return describe(pool)


def scale_for(description: Description) -> Scale:
    return COSTLY if description.step_nanos >= 1000 else CHEAP


def scale_of(env_id: str) -> Scale:
    return scale_for(describe_id(env_id))


def check_size(description: Description, num_envs: int) -> None:
    """Refuse a number of envs whose stacked observations would take too much memory."""
    steps = scale_for(description).steps
    obs_bytes = sum(
        math.prod(field.shape) * np.dtype(field.dtype).itemsize
        for field in description.outputs
        if not field.is_info
    )
    most = min(MAX_ENVS, MAX_BYTES // (steps * obs_bytes))
    if num_envs > most:
        raise ValueError(
            f"the benchmark keeps {steps} steps of every env in memory, so it takes at most "
            f"{most} envs"
        )


def shoal_envs(env_id: str, num_envs: int, num_threads: int | None) -> shoal.VectorEnv:
    envs = shoal.make(env_id, num_envs, num_threads=num_threads)
    envs.reset(seed=0)
    return envs


def draw_from(
    space: gymnasium.Space[Any], axes: tuple[int, int], random: np.random.Generator
) -> Any:
    """Return uniformly random members of a space, with `axes` before each array's own."""
    if (parts := spaces.parts_of(space)) is not None:
        drawn = {key: draw_from(part, axes, random) for key, part in parts.items()}
        return tuple(drawn.values()) if isinstance(space, gymnasium.spaces.Tuple) else drawn
    shape = (*axes, *(space.shape or ()))
    if isinstance(space, gymnasium.spaces.Box):
        low, high = np.clip([space.low, space.high], -100, 100)  # huge bounds mean "unbounded"
        return random.uniform(low, high, shape).astype(space.dtype)
    if isinstance(space, gymnasium.spaces.MultiBinary):
        return random.integers(2, size=shape, dtype=np.int8)
    assert isinstance(space, gymnasium.spaces.Discrete | gymnasium.spaces.MultiDiscrete)
    choices = int(space.n) if isinstance(space, gymnasium.spaces.Discrete) else space.nvec
    return random.integers(choices, size=shape, dtype=np.int32) + np.int32(space.start)


def actions_for(pool: shoal.Pool, steps: int) -> Any:
    """Return seeded, uniformly random actions for a pool, with the axes [step, env, ...].

    If it has a mask, they are legal moves from its present state, in which it is left.
    """
    random = np.random.default_rng(0)
    if not describe(pool).has_mask:
        return draw_from(pool.single_action_space, (steps, pool.num_envs), random)
    saved = pool.snapshot()
    actions = play_legal_moves(pool, steps, random)
    pool.restore(saved)
    return actions


def draw_actions(env_id: str, num_envs: int, steps: int | None = None) -> Any:
    """Return what `actions_for` does after a reset with seed 0. Only a mask needs a pool."""
    description, random = describe_id(env_id), np.random.default_rng(0)
    steps = steps or scale_for(description).steps
    if not description.has_mask:
        return draw_from(spaces.action_space(description), (steps, num_envs), random)
    with shoal_envs(env_id, num_envs, None).pool as pool:
        return play_legal_moves(pool, steps, random)
