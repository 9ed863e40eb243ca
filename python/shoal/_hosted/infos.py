"""Python envs' info dicts, joined as Gymnasium's vector envs join them, and split again."""

from __future__ import annotations

import contextlib
from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    from collections.abc import Collection, Mapping

    from numpy.typing import NDArray

NUMPY_TYPES = np.number, np.ndarray


def as_column(values: Mapping[int, Any], size: int) -> NDArray[Any]:
    """Return an array with each row's value, and zeros or None in the other rows."""
    if all(type(v) in (int, float, bool) or isinstance(v, NUMPY_TYPES) for v in values.values()):
        with contextlib.suppress(ValueError):  # they differ in shape
            given = np.array(list(values.values()))
            column = np.zeros((size, *given.shape[1:]), given.dtype)
            column[list(values)] = given
            return column
    column = np.full(size, None, object)
    for row, value in values.items():
        column[row] = value
    return column


def join(infos: Mapping[int, Mapping[Any, Any]], size: int) -> dict[Any, Any]:
    """Return the info of `size` rows, given those that have one. Each key gets a `_key` mask."""
    by_key: dict[Any, dict[int, Any]] = {}
    for row, info in infos.items():
        for key, value in info.items():
            by_key.setdefault(key, {})[row] = value
    joined: dict[Any, Any] = {}
    for key, values in by_key.items():
        is_nested = all(isinstance(value, dict) for value in values.values())
        joined[key] = join(values, size) if is_nested else as_column(values, size)
        joined[f"_{key}"] = mask = np.zeros(size, bool)
        mask[list(values)] = True
    return joined


def split(joined: Mapping[Any, Any], row: int, skipped: Collection[str] = ()) -> dict[Any, Any]:
    """Return one row's own info, less some keys."""
    return {
        key: split(values, row) if isinstance(values, dict) else values[row]
        for key, values in joined.items()
        if key not in skipped and f"_{key}" in joined and joined[f"_{key}"][row]
    }
