"""Gymnasium spaces for the fields that the engine describes."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np
from gymnasium import spaces

if TYPE_CHECKING:
    from collections.abc import Sequence

    from shoal._core import Field

T = TypeVar("T")


def whole_range(dtype: str) -> tuple[int, int]:
    """Return the least and the greatest value of a bool or integer dtype."""
    return (0, 1) if dtype == "bool" else (np.iinfo(dtype).min, np.iinfo(dtype).max)


def field_space(field: Field) -> spaces.Space[Any]:
    dtype, shape = np.dtype(field["dtype"]), tuple(field["shape"])
    if field["choices"]:
        if shape:
            return spaces.MultiDiscrete(np.full(shape, field["choices"]))
        return spaces.Discrete(field["choices"])

    if field["is_fraction"]:
        return spaces.Box(0, 1, shape, dtype.type)
    widest = (-np.inf, np.inf) if dtype.kind == "f" else whole_range(field["dtype"])
    low, high = (
        np.full(shape, default, dtype) if given is None else given.reshape(shape).astype(dtype)
        for given, default in zip((field["low"], field["high"]), widest, strict=True)
    )
    return spaces.Box(low, high, dtype=dtype.type)


def nest(outputs: Sequence[Field], values: Sequence[T]) -> tuple[T | dict[str, T], dict[str, T]]:
    """Arrange one value per output as (observation, info)."""
    obs: dict[str, T] = {}
    info: dict[str, T] = {}
    for field, value in zip(outputs, values, strict=True):
        (info if field["is_info"] else obs)[field["name"]] = value
    return obs["obs"] if list(obs) == ["obs"] else obs, info


def observation_space(outputs: Sequence[Field]) -> spaces.Space[Any]:
    obs, _ = nest(outputs, [field_space(field) for field in outputs])
    return spaces.Dict(obs) if isinstance(obs, dict) else obs
