"""Joins the shards' results into arrays of the caller's own."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    from collections.abc import Sequence

    from numpy.typing import NDArray

    from shoal.ray._line import Placer


class Gathering:
    """The large arrays of one call, for the shards' lines to fill."""

    def __init__(self, num_rows: int = 0) -> None:
        self.num_rows = num_rows
        self.wholes: dict[int, NDArray[Any]] = {}

    def placer(self, first_row: int) -> Placer:
        def place(index: int, dtype: str, shape: tuple[int, ...]) -> NDArray[Any]:
            if index not in self.wholes:
                self.wholes[index] = np.empty((self.num_rows, *shape[1:]), dtype)
            return self.wholes[index][first_row : first_row + shape[0]]

        return place

    def join(self, parts: Sequence[Any], order: NDArray[np.intp] | None = None) -> Any:
        """Return the parts as one, with its rows in `order`."""
        if isinstance(parts[0], dict):
            return {key: self.join([part[key] for part in parts], order) for key in parts[0]}
        if isinstance(parts[0], tuple):
            return tuple(self.join(items, order) for items in zip(*parts, strict=True))
        filled = (w for w in self.wholes.values() if all(part.base is w for part in parts))
        whole = next(filled, None)
        whole = np.concatenate(parts) if whole is None else whole
        return whole if order is None else whole[order]
