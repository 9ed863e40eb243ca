"""Joins the shards' results into new arrays, which the caller owns."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    from collections.abc import Sequence

    from numpy.typing import NDArray

    from shoal.ray._channel import Allocator


class ResultAssembler:
    """Builds the result of one call.

    Each large array is allocated once for all the shards, and each channel reads into its own
    slice, so these arrays need no concatenation.
    """

    def __init__(self, num_rows: int = 0) -> None:
        self.num_rows = num_rows
        self.arrays: dict[int, NDArray[Any]] = {}  # by position among the large arrays

    def allocator(self, first_row: int) -> Allocator:
        """Return the allocator for the shard whose rows start at `first_row`."""

        def allocate(index: int, dtype: str, shape: tuple[int, ...]) -> NDArray[Any]:
            if index not in self.arrays:
                self.arrays[index] = np.empty((self.num_rows, *shape[1:]), dtype)
            return self.arrays[index][first_row : first_row + shape[0]]

        return allocate

    def join(self, parts: Sequence[Any], order: NDArray[np.intp] | None = None) -> Any:
        """Concatenate the shards' results, leaf by leaf, and put the rows in `order`."""
        if isinstance(parts[0], dict):
            return {key: self.join([part[key] for part in parts], order) for key in parts[0]}
        if isinstance(parts[0], tuple):
            return tuple(self.join(items, order) for items in zip(*parts, strict=True))
        # Parts that are all slices of one of our arrays are joined already.
        filled = (
            array for array in self.arrays.values() if all(part.base is array for part in parts)
        )
        joined = next(filled, None)
        joined = np.concatenate(parts) if joined is None else joined
        return joined if order is None else joined[order]
