"""The env that `shoal check` examines, and playing it with random actions."""

from __future__ import annotations

import functools
import time
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

import shoal
from shoal import _core, _registry
from shoal._engine import spaces, trees
from shoal._engine.description import Field

if TYPE_CHECKING:
    from numpy.typing import NDArray

Record: TypeAlias = "dict[str, NDArray[Any]]"  # by name, each with the axes [step, env, ...]

NUM_ENVS = 19  # more than two sets of the widest lanes, with some over
MOST_STEPS, FEWEST_STEPS = 1000, 8
SECONDS, BYTES = 0.2, 2**27  # roughly the most that one play may take, and record


def by_name(pool: shoal.Pool, timestep: Any) -> Record:
    obs, reward, terminated, truncated, info = timestep
    outputs = pool._spec.outputs
    named = trees.flatten(trees.observation_outline(outputs), obs)
    named |= {f"info {f.name}": info[f.name] for f in outputs if f.is_info}
    return named | {"the reward": reward, "terminated": terminated, "truncated": truncated}


def stack(records: list[Record]) -> Record:
    return {name: np.stack([row[name] for row in records]) for name in records[0]}


def record(pool: shoal.Pool, actions: NDArray[Any]) -> Record:
    return stack([by_name(pool, pool.step(unpack(pool, row))) for row in actions])


def draw(field: Field, axes: tuple[int, ...], random: np.random.Generator) -> NDArray[Any]:
    """Draw one field of the action, flattened. Some numbers are at their bounds."""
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
    fields, leaves, start = pool._spec.actions, {}, 0
    if not fields:
        return rows.reshape(len(rows), *pool._spec.action.shape)
    for field in fields:
        end = start + int(np.prod(field.shape))
        leaves[field.name], start = rows[:, start:end].reshape(len(rows), *field.shape), end
    return trees.fill(trees.outline(list(leaves)), leaves)


class Subject:
    def __init__(self, env_id: str, options: dict[str, Any]) -> None:
        self.id, self.options = env_id, options
        self.spec = self.make(1)._spec
        entry = _registry.find(env_id)
        own = {k: v for k, v in options.items() if k in entry.option_names}
        self.core = _core.Pure(entry.address, 0, 0, 1, options.get("max_episode_steps", 0), 0, own)

    def make(self, num_envs: int, num_threads: int = 1) -> shoal.Pool:
        return shoal.Pool(self.id, num_envs, num_threads=num_threads, **self.options)

    def start(self, num_envs: int = NUM_ENVS, num_threads: int = 1, seed: int = 0) -> shoal.Pool:
        pool = self.make(num_envs, num_threads)
        pool.reset(seed=seed)
        return pool

    def draw_actions(self, steps: int, num_envs: int) -> NDArray[Any]:
        random, fields = np.random.default_rng(0), self.spec.actions or [self.spec.action]
        return np.concatenate([draw(f, (steps, num_envs), random) for f in fields], -1)

    def play_with_canaries(self, steps: int) -> None:
        actions = self.draw_actions(steps, 1)
        self.core.play_with_canaries(actions.reshape(steps, *self.spec.action.shape), steps)

    @functools.cached_property
    def step_seconds(self) -> float:
        """Measure on ever more envs, until the cost of a call no longer shows."""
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
        size = sum(np.dtype(f.dtype).itemsize * np.prod(f.shape) for f in self.spec.outputs)
        affordable = min(SECONDS / self.step_seconds, BYTES / size) / num_envs
        return int(np.clip(affordable, FEWEST_STEPS, MOST_STEPS))

    @functools.cached_property
    def actions(self) -> NDArray[Any]:
        return self.draw_actions(self.steps_for(NUM_ENVS), NUM_ENVS)

    @functools.cached_property
    def expected(self) -> Record:
        return record(self.start(), self.actions)

    def summary(self) -> str:
        episodes = (self.expected["terminated"] | self.expected["truncated"]).sum()
        nanos = self.step_seconds * 1e9
        steps = len(self.actions) * NUM_ENVS
        text = f"{self.id} passed, over {steps} steps and {episodes} whole episodes."
        text += f" A step takes about {nanos:.0f} ns."
        if not 0.1 < nanos / self.spec.step_nanos < 10:
            text += (
                f" Declare .step_nanos = {nanos:.0f}, so that threads are used only when they pay."
            )
        return text
