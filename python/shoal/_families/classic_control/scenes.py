"""Which scenes Gymnasium's classic control envs can draw, and the nearest for those they cannot.

pygame's shapes have 16-bit coordinates. Beyond them it raises, draws noise or takes minutes.
"""

import math
from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

MAX_PIXELS = 30_000  # from the frame's corner or its center, which leaves room for a car or a cart
MAX_NUMBER = 1e300  # sums and small multiples of it are still finite
MAX_POSITION = 50.0  # out of sight at the usual scales, and within MAX_PIXELS
MAX_TORQUE = 100.0  # Pendulum's arrow is a picture that grows with it, to 130 MB


def reach_in_pixels(params: Mapping[str, float], position: float) -> float:
    """Return a bound on a scene's coordinates. Gymnasium fits a width of the world to the frame."""
    if "x_threshold" in params:
        pixels, width = 600, 2 * params["x_threshold"]
        reach = abs(position) + 2 * abs(params["length"])
    elif "goal_position" in params:
        left = params["min_position"]
        pixels, width = 600, params["max_position"] - left
        reach = max(1, abs(position - left), abs(params["goal_position"] - left))  # hills reach 1
    elif "LINK_LENGTH_1" in params:
        upper, lower = params["LINK_LENGTH_1"], params["LINK_LENGTH_2"]
        pixels, width = 500, 2 * (upper + lower + 0.2)
        reach = max(2.2, abs(upper) + abs(lower))  # the goal's line reaches 2.2
    else:
        return 0  # Pendulum has one scale
    return pixels / width * reach if width > 0 else math.inf


def can_draw(params: Mapping[str, float], state: NDArray[np.float64]) -> bool:
    """Tell whether Gymnasium can draw a state with these attributes."""
    is_moderate = all(abs(number) <= MAX_NUMBER for number in (*params.values(), *state))
    return is_moderate and reach_in_pixels(params, float(state[0])) <= MAX_PIXELS


def nearest_state(usual: Mapping[str, float], state: NDArray[np.float64]) -> NDArray[np.float64]:
    """Return a state that can be drawn with the usual constants. NaN becomes 0."""
    state = np.clip(np.nan_to_num(state), -MAX_NUMBER, MAX_NUMBER)
    if not can_draw(usual, state):
        state[0] = math.copysign(MAX_POSITION, state[0])
    return state
