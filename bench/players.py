"""Players: functions that step some envs through actions with the axes [step, env, ...]."""

import time
from collections.abc import Callable
from typing import Any

import numpy as np

from shoal._cli import bench

Player = Callable[[np.ndarray], object]


def sync(envs: Any) -> Player:
    def play(actions: np.ndarray) -> None:
        for row in actions:
            envs.step(row)

    return play


def time_turn(play: Player, actions: np.ndarray) -> float:
    """Return the seconds of one call, which starts once the last player's threads are idle."""
    bench.wait_until_idle()
    start = time.perf_counter()
    play(actions)
    return time.perf_counter() - start
