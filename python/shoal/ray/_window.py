"""Memory that the two ends of a line share, when they are on one machine."""

from __future__ import annotations

import itertools
import math
import mmap
import os
import weakref
from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    from collections.abc import Sequence

    from numpy.typing import NDArray

ALIGNMENT = 64


class Window:
    """It has no name, so nothing is left of it when both ends are gone, however they went."""

    def __init__(self, descriptor: int) -> None:
        self.descriptor = descriptor
        self.close_descriptor = weakref.finalize(self, os.close, descriptor)
        self.memory: mmap.mmap | bytes = b""

    def rooms_like(self, arrays: Sequence[NDArray[Any]]) -> list[NDArray[Any]]:
        return self.rooms_for([(array.dtype, array.shape) for array in arrays])

    def rooms_for(
        self, forms: Sequence[tuple[np.dtype[Any], tuple[int, ...]]]
    ) -> list[NDArray[Any]]:
        """Return arrays of these dtypes and shapes, where the other end would find them."""
        sizes = [dtype.itemsize * math.prod(shape) for dtype, shape in forms]
        *starts, end = itertools.accumulate((size + -size % ALIGNMENT for size in sizes), initial=0)
        if end > len(self.memory):
            # it never shrinks, which would pull pages from under the other end
            os.ftruncate(self.descriptor, max(end, os.fstat(self.descriptor).st_size))
            self.memory = mmap.mmap(self.descriptor, end)
        return [
            np.ndarray(shape, dtype, self.memory, start)
            for (dtype, shape), start in zip(forms, starts, strict=True)
        ]

    def close(self) -> None:
        self.memory = b""
        self.close_descriptor()
