"""Makes pools of the env that `shoal check` tests, and records them under random actions."""

from __future__ import annotations

import functools
import time
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

import shoal
from shoal import _core, _registry
from shoal._cli.moves import play_legal_moves
from shoal._engine import spaces, trees
from shoal._engine.description import Field
from shoal._env_base import describe

if TYPE_CHECKING:
    from numpy.typing import NDArray

Trajectory: TypeAlias = "dict[str, NDArray[Any]]"  # by name; the axes are [step, env, ...]

NUM_ENVS = 19  # two full vectors of the widest lanes, and a partial one
MAX_STEPS, MIN_STEPS = 1000, 8
ROLLOUT_SECONDS, ROLLOUT_BYTES = 0.2, 2**27  # rough limits on the time and size of one rollout


def outputs_by_name(pool: shoal.Pool, obs: Any, info: dict[str, Any]) -> Trajectory:
    outputs = describe(pool).outputs
    named = trees.flatten(trees.observation_outline(outputs), obs)
    return named | {f"info {f.name}": info[f.name] for f in outputs if f.is_info}


def by_name(pool: shoal.Pool, timestep: Any) -> Trajectory:
    """Flatten a timestep into a dict, whose keys are the names that error messages use."""
    obs, reward, terminated, truncated, info = timestep
    named = outputs_by_name(pool, obs, info)
    return named | {"the reward": reward, "terminated": terminated, "truncated": truncated}


def stack(records: list[Trajectory]) -> Trajectory:
    return {name: np.stack([row[name] for row in records]) for name in records[0]}


def rollout(pool: shoal.Pool, actions: NDArray[Any]) -> Trajectory:
    """Step through `actions`, whose axes are [step, env, ...], and return the timesteps."""
    return stack([by_name(pool, pool.step(unpack(pool, row))) for row in actions])


def draw(field: Field, axes: tuple[int, ...], random: np.random.Generator) -> NDArray[Any]:
    """Draw one field of the action, flattened. Some of a Box's numbers land on its bounds."""
    shape = (*axes, *field.shape)
    if field.choices:
        return random.integers(spaces.choices(field), size=shape).reshape(*axes, -1)
    low, high = (b.astype(float) for b in spaces.bounds(field, (-np.inf, np.inf)))
    is_bounded = np.isfinite(low) & np.isfinite(high)
    low_or_0, high_or_0 = np.where(is_bounded, low, 0), np.where(is_bounded, high, 0)
    share = random.uniform(-0.1, 1.1, shape)
    numbers = np.where(
        is_bounded, (1 - share) * low_or_0 + share * high_or_0, random.normal(size=shape)
    )
    return numbers.clip(low, high).astype(field.dtype).reshape(*axes, -1)


def unpack(pool: shoal.Pool, rows: NDArray[Any]) -> Any:
    """Put flattened actions in the form that the pool takes."""
    fields, leaves, start = describe(pool).actions, {}, 0
    if not fields:
        return rows.reshape(len(rows), *describe(pool).action.shape)
    for field in fields:
        end = start + int(np.prod(field.shape))
        leaves[field.name], start = rows[:, start:end].reshape(len(rows), *field.shape), end
    return trees.fill(trees.outline(list(leaves)), leaves)


class Harness:
    """The env under test, with its options and the reference rollout that the checks share."""

    def __init__(self, env_id: str, options: dict[str, Any]) -> None:
        self.id, self.options = env_id, options
        self.description = describe(self.make(1))
        entry = _registry.find(env_id)
        own = {k: v for k, v in options.items() if k in entry.option_names}
        self.core = _core.Pure(
            entry.address or env_id,
            num_threads=1,
            max_episode_steps=options.get("max_episode_steps", 0),
            options=own,
        )

    def make(self, num_envs: int, num_threads: int = 1) -> shoal.Pool:
        return shoal.Pool(self.id, num_envs, num_threads=num_threads, **self.options)

    def start(self, num_envs: int = NUM_ENVS, num_threads: int = 1, seed: int = 0) -> shoal.Pool:
        """Return a new pool that has been reset."""
        pool = self.make(num_envs, num_threads)
        pool.reset(seed=seed)
        return pool

    def draw_actions(self, steps: int, num_envs: int) -> NDArray[Any]:
        """Return flattened actions for a pool from `start`. If it has a mask, they are legal."""
        if not self.description.has_mask:
            return self.draw_any_actions(steps, num_envs)
        moves = play_legal_moves(self.start(num_envs), steps, np.random.default_rng(0))
        return moves.reshape(steps, num_envs, -1)

    def draw_any_actions(self, steps: int, num_envs: int) -> NDArray[Any]:
        random, fields = (
            np.random.default_rng(0),
            self.description.actions or [self.description.action],
        )
        return np.concatenate([draw(f, (steps, num_envs), random) for f in fields], -1)

    def play_with_canaries(self, steps: int, renders: bool) -> None:
        """Play one env with guard bytes around its arrays, and raise if it writes to them.

        An env with a mask gets any actions first, as a policy may ignore that, and then legal ones.
        """
        shape = steps, *self.description.action.shape
        self.core.play_with_canaries(self.draw_any_actions(steps, 1).reshape(shape), steps, renders)
        if self.description.has_mask:
            options: dict[str, Any] = self.options | {"autoreset": "next_step"}
            pool = shoal.Pool(self.id, 1, **options)
            pool.reset(seed=0)  # as the guarded env is
            moves = play_legal_moves(pool, steps, np.random.default_rng(0))
            moves = np.roll(moves, 1, 0)  # its first reset takes an action too
            self.core.play_with_canaries(moves.reshape(shape), steps, renders)

    @functools.cached_property
    def step_seconds(self) -> float:
        """The time of one env step, measured on enough envs to hide the overhead of a call."""
        for num_envs in (4**power for power in range(7)):
            pool, times = self.start(num_envs), []
            for row in self.draw_actions(3, num_envs):
                actions, start = unpack(pool, row), time.perf_counter()
                pool.step(actions)
                times.append(time.perf_counter() - start)
            if min(times) > 2e-4:
                break
        return float(min(times) / num_envs)

    def steps_for(self, num_envs: int) -> int:
        """Return how many steps of this many envs fit in the limits on a rollout."""
        size = sum(np.dtype(f.dtype).itemsize * np.prod(f.shape) for f in self.description.outputs)
        affordable = min(ROLLOUT_SECONDS / self.step_seconds, ROLLOUT_BYTES / size) / num_envs
        return int(np.clip(affordable, MIN_STEPS, MAX_STEPS))

    @functools.cached_property
    def actions(self) -> NDArray[Any]:
        return self.draw_actions(self.steps_for(NUM_ENVS), NUM_ENVS)

    @functools.cached_property
    def expected(self) -> Trajectory:
        """The trajectory of `actions` on one thread, which the checks compare theirs with."""
        return rollout(self.start(), self.actions)

    def summary(self) -> str:
        episodes = (self.expected["terminated"] | self.expected["truncated"]).sum()
        nanos = self.step_seconds * 1e9
        steps = len(self.actions) * NUM_ENVS
        text = f"{self.id} passed, over {steps} steps and {episodes} whole episodes."
        text += f" A step takes about {nanos:.0f} ns."
        if not 0.1 < nanos / self.description.step_nanos < 10:
            text += (
                f" Declare .step_nanos = {nanos:.0f}, so that threads are used only when they pay."
            )
        return text
