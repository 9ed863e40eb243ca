"""Gymnasium's toy text envs, and EnvPool's Catch and NChain."""

import math
import numbers
from collections.abc import Iterable
from typing import Any

from shoal._families.toy_text import painter
from shoal._families.traits import EnvPoolForm, Family

NARROW = {"_envpool": True}


def same_names(**defaults: Any) -> dict[str, tuple[str, Any]]:
    return {name: (name, default) for name, default in defaults.items()}


ENVPOOL_FORMS = {
    "Blackjack-v1": EnvPoolForm(
        same_names(natural=False, sab=True), NARROW, aliases={"tabular/Blackjack-v0": {}}
    ),
    "Catch-v0": EnvPoolForm(same_names(height=10, width=5)),
    "CliffWalking-v1": EnvPoolForm(
        same_names(is_slippery=False),
        NARROW,
        aliases={"CliffWalking-v0": {}, "tabular/CliffWalking-v0": {}},
    ),
    "CliffWalkingSlippery-v1": EnvPoolForm(same_names(is_slippery=True), NARROW),
    "FrozenLake-v1": EnvPoolForm({"size": ("_size", 4)}, NARROW, info={}),
    "FrozenLake8x8-v1": EnvPoolForm({"size": ("_size", 8)}, NARROW, info={}),
    "NChain-v0": EnvPoolForm(fixed=NARROW),
    "Taxi-v4": EnvPoolForm(
        same_names(
            is_rainy=False, rainy_probability=0.8, fickle_passenger=False, fickle_probability=0.3
        ),
        NARROW,
        aliases={"Taxi-v3": {}},
    ),
}

SUCCESSORS = {
    "Blackjack-v0": "Blackjack-v1",
    "CliffWalking-v0": "CliffWalking-v1",
    "FrozenLake-v0": "FrozenLake-v1",
    "FrozenLake8x8-v0": "FrozenLake8x8-v1",
    "Taxi-v3": "Taxi-v4",
}


def items_of(value: Any, wanted: str) -> list[Any]:
    """Only what has an order, and can be read again for a pickle, will do."""
    is_array = getattr(value, "ndim", 0) > 0
    if not is_array and not isinstance(value, list | tuple):
        raise TypeError(f"{wanted}, not {value!r}")
    return list(value.tolist() if is_array else value)


def row_text(row: Any) -> str:
    wanted = "each row of desc must be a string or a list of letters"
    pieces: Iterable[Any] = [row] if isinstance(row, str | bytes) else items_of(row, wanted)
    if not all(isinstance(p, str | bytes) and (p is row or len(p) == 1) for p in pieces):
        raise TypeError(f"{wanted}, not {row!r}")
    text = "".join(p if isinstance(p, str) else p.decode("latin-1") for p in pieces)
    # the env refuses unknown letters, but would take these two for the end of a row or of the map
    return text.replace("/", "?").replace("\0", "?")


def map_text(desc: Any) -> str:
    return "/".join(map(row_text, items_of(desc, "desc must be a list of rows")))


def schedule_text(schedule: Any) -> str:
    wanted = "reward_schedule must be three finite numbers, for the goal, a hole and the ice"
    rewards = items_of(schedule, wanted)
    are_finite = all(isinstance(r, numbers.Real) and math.isfinite(r) for r in rewards)
    if len(rewards) != 3 or not are_finite:
        raise ValueError(f"{wanted}, not {schedule!r}")
    # exact, and without a point, which C would read by the locale
    ratios = (float(reward).as_integer_ratio() for reward in rewards)
    return " ".join(f"{top:#x}p-{bottom.bit_length() - 1}" for top, bottom in ratios)


def spell_out_lake(map_name: str | None, given: dict[str, Any]) -> dict[str, Any]:
    """Turn FrozenLake's lists into the text that the env takes. No other env has a map_name."""
    if map_name is None:
        return given
    options = dict(given)
    if (desc := options.pop("desc", None)) is not None:
        options["desc"] = map_text(desc)
        options.pop("map_name", None)
    elif options.setdefault("map_name", map_name) == map_name:
        del options["map_name"]  # given, it would mark snapshots as being of another map
    elif options["map_name"] is None:
        raise ValueError(
            "map_name=None would give each env a random map that no seed decides, but a pool's "
            "envs share one; pass desc=gymnasium.envs.toy_text.frozen_lake.generate_random_map()"
        )
    if "reward_schedule" in options:
        options["reward_schedule"] = schedule_text(options["reward_schedule"])
    return options


FAMILY = Family(
    spell_out_lake,
    lambda env_id, _: ENVPOOL_FORMS[env_id],
    render_fps=painter.frame_rate,
    painter=painter.Painter,
    retired={old: f"use {new}" for old, new in SUCCESSORS.items()},
)
