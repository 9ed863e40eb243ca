"""FrozenLake's map and rewards, converted to the private options that its C file takes."""

from typing import Any

import numpy as np

from shoal._engine import arguments
from shoal._families import Options

OPTIONS = ("desc", "reward_schedule")
WORD_BITS, MAX_CELLS = 48, 2304
REWARDS = ("_goal_reward", "_hole_reward", "_ice_reward")


def read_rows(desc: Any) -> list[str]:
    """Return a map's rows as strings, given each as a string or as a list of letters."""
    try:
        rows = ["".join(row) for row in desc]
    except TypeError:
        raise TypeError(f"desc must be a list of rows of letters, not {desc!r:.100}") from None
    cells = "".join(rows)
    if not cells or any(len(row) != len(rows[0]) for row in rows):
        raise ValueError("desc must have rows of one length, and at least one cell")
    if others := set(cells) - set("SFHG"):
        raise ValueError(f"desc has the letter {min(others)!r}, which is none of S, F, H and G")
    for letter in "SG":
        if cells.count(letter) != 1:
            raise ValueError(f"desc must have one {letter}, not {cells.count(letter)}")
    if len(cells) > MAX_CELLS:
        raise ValueError(f"desc may have {MAX_CELLS} cells at most, not {len(cells)}")
    return rows


def map_options(desc: Any) -> dict[str, Any]:
    rows = read_rows(desc)
    cells = "".join(rows)
    options = {
        "_desc_shape": (len(rows), len(rows[0])),
        "_desc_ends": (cells.index("S"), cells.index("G")),
    }
    holes = sum(1 << index for index, letter in enumerate(cells) if letter == "H")
    for index, first in enumerate(range(0, holes.bit_length(), 2 * WORD_BITS)):
        high, low = divmod((holes >> first) % 4**WORD_BITS, 2**WORD_BITS)
        options[f"_holes{index}"] = (low, high)
    return options


def reward_options(schedule: Any) -> dict[str, float]:
    rewards = arguments.as_numbers("reward_schedule", schedule)
    if rewards.shape != (len(REWARDS),) or not np.all(np.abs(rewards) <= np.finfo(np.float32).max):
        raise ValueError(
            "reward_schedule must be three finite numbers, for the goal, a hole and the ice, "
            f"not {schedule!r:.100}"
        )
    return dict(zip(REWARDS, map(float, rewards), strict=True))


def resolve_options(given: Options) -> Options:
    """Return the options for the engine. Those of any other env come back as they are."""
    options = dict(given)
    if (desc := options.pop("desc", None)) is not None:
        options.pop("map_name", None)
        options |= map_options(desc)
    if "reward_schedule" in options:
        options |= reward_options(options.pop("reward_schedule"))
    return options
