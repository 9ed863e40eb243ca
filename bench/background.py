"""Async stepping by `send` and `recv`. A run collects every env, so none steps in a peer's time."""

from typing import Any

import numpy as np

from shoal._cli import bench


def drain(envs: Any, num_envs: int, batch_size: int) -> None:
    for _ in range(num_envs // batch_size):
        envs.recv()


def play(envs: Any, batch_size: int, actions: np.ndarray) -> None:
    """Play `actions`, with the axes [step, env, ...]. No env is in flight before or after."""
    num_envs = actions.shape[1]
    envs.send(actions[0], np.arange(num_envs, dtype=np.int32))
    for row in actions[1:].reshape(-1, batch_size, *actions.shape[2:]):
        envs.send(row, envs.recv()[4]["env_id"])
    drain(envs, num_envs, batch_size)


def loop(name: str, envs: Any, actions: np.ndarray, batch_size: int) -> bench.Contender:
    return bench.Contender(name, lambda: play(envs, batch_size, actions), actions.size)
