"""Python envs on the command line: their ids, and what `shoal bench` races them against."""

from __future__ import annotations

import functools
import importlib
import sys
from typing import Any

import gymnasium

import shoal
from shoal import _registry
from shoal._cli import bench

PREFIX = "python/"
NUM_ENVS, STEPS = 16, 16


def resolve(text: str) -> str:
    """Register "python/ID", "python/module:ID" or "python/module:function", and return its id.

    Any other text is returned as it is. The module may be a file in the working directory.
    """
    if not text.startswith(PREFIX) or text in _registry.ENTRIES:
        return text
    target = text.removeprefix(PREFIX)
    sys.path.append("")
    module, _, name = target.rpartition(":")
    if not module or not name.isidentifier():
        return shoal.register_env(target)
    if function := getattr(importlib.import_module(module), name, None):
        return shoal.register_env(function)
    try:
        return shoal.register_env(target)
    except ValueError:
        raise ValueError(f"{module} has no function {name}, and registers no such id") from None


def loop(name: str, envs: Any, actions: list[Any]) -> bench.Contender:
    def run() -> None:
        for row in actions:
            envs.step(row)

    envs.reset(seed=0)
    return bench.Contender(name, run, len(actions) * envs.num_envs)


def contenders(envs: shoal.VectorEnv) -> list[bench.Contender]:
    """Return a vector env of Python envs, and Gymnasium's SyncVectorEnv of the same."""
    factory, limit = _registry.find(envs.pool.id).factory, envs.pool.max_episode_steps
    assert factory

    def make(index: int) -> gymnasium.Env[Any, Any]:
        env = gymnasium.wrappers.TimeLimit(factory.make({}, index), limit)
        add_up: Any = sum  # as SyncVectorEnv has room for only one reward per env
        return gymnasium.wrappers.TransformReward(env, add_up) if envs.players else env

    functions = [functools.partial(make, index) for index in range(envs.num_envs)]
    envs.action_space.seed(0)
    actions = [envs.action_space.sample() for _ in range(STEPS)]
    theirs = gymnasium.vector.SyncVectorEnv(functions)
    return [loop("Shoal", envs, actions), loop("Gymnasium", theirs, actions)]
