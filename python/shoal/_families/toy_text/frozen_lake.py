"""FrozenLake's map and rewards, converted from lists to the text options that the engine takes."""

import math
import numbers
from collections.abc import Iterable
from typing import Any

import numpy as np

from shoal._families import Options


def items_of(value: Any, wanted: str) -> list[Any]:
    """Return the items of a list, tuple or array. An iterator is refused: it reads only once."""
    is_array = getattr(value, "ndim", 0) > 0
    if not is_array and not isinstance(value, list | tuple):
        raise TypeError(f"{wanted}, not {value!r}")
    return list(value.tolist() if is_array else value)


def row_text(row: Any) -> str:
    """Return one row of a map as a string."""
    wanted = "each row of desc must be a string or a list of letters"
    pieces: Iterable[Any] = [row] if isinstance(row, str | bytes) else items_of(row, wanted)
    if not all(isinstance(p, str | bytes) and (p is row or len(p) == 1) for p in pieces):
        raise TypeError(f"{wanted}, not {row!r}")
    text = "".join(p if isinstance(p, str) else p.decode("latin-1") for p in pieces)
    # '/' is ice, but would end a row; NUL would end the map, and becomes a letter that is refused
    return text.replace("/", "F").replace("\0", "\1")


def map_text(desc: Any) -> str:
    """Return a map's rows, joined by slashes."""
    return "/".join(map(row_text, items_of(desc, "desc must be a list of rows")))


def number_text(number: float) -> str:
    """Return a number exactly, with no decimal point, whose spelling in C depends on the locale."""
    if math.isinf(number):
        return str(number)
    top, bottom = number.as_integer_ratio()
    return f"{top:#x}p-{bottom.bit_length() - 1}"


def schedule_text(schedule: Any) -> str:
    """Return the three rewards as hexadecimal floats, separated by spaces."""
    wanted = "reward_schedule must be three numbers, for the goal, a hole and the ice"
    rewards = items_of(schedule, wanted)
    are_numbers = all(isinstance(r, numbers.Real | np.bool_) and not math.isnan(r) for r in rewards)
    if len(rewards) != 3 or not are_numbers:
        raise ValueError(f"{wanted}, not {schedule!r}")
    return " ".join(number_text(float(reward)) for reward in rewards)


def resolve_options(map_name: str, given: Options) -> Options:
    """Return the options for the engine. `map_name` is the id's own map."""
    options = dict(given)
    if (desc := options.pop("desc", None)) is not None:
        options["desc"] = map_text(desc)
        options.pop("map_name", None)
    elif options.setdefault("map_name", map_name) == map_name:
        del options["map_name"]  # if passed, snapshots would not match those of the plain id
    elif options["map_name"] is None:
        raise ValueError(
            "map_name=None would give each env a random map that no seed decides, but a pool's "
            "envs share one; pass desc=gymnasium.envs.toy_text.frozen_lake.generate_random_map()"
        )
    if "reward_schedule" in options:
        options["reward_schedule"] = schedule_text(options["reward_schedule"])
    return options
