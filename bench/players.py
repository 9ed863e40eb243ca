"""Players: functions that step some envs through actions with the axes [step, env, ...]."""

from collections.abc import Callable
from typing import Any

import numpy as np

Player = Callable[[np.ndarray], object]


def sync(envs: Any) -> Player:
    def play(actions: np.ndarray) -> None:
        for row in actions:
            envs.step(row)

    return play
