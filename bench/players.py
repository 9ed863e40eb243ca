"""Players, which step envs through actions with the axes [step, env, ...], and their timing."""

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


def time_turn(play: Player, warm_up: np.ndarray, actions: np.ndarray) -> float:
    """Return the seconds that `actions` take, once the last player's threads are idle.

    `warm_up` is played first, untimed, to wake this player's threads and to fill the caches.
    """
    bench.wait_until_idle()
    play(warm_up)
    start = time.perf_counter()
    play(actions)
    return time.perf_counter() - start
