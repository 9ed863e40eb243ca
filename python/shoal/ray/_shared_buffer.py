"""Shared memory for the large arrays of a channel whose two ends are on one machine."""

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


class SharedBuffer:
    """An anonymous memfd shared with one worker. The kernel frees it when both close or crash."""

    def __init__(self, descriptor: int) -> None:
        self.descriptor = descriptor
        self.close_descriptor = weakref.finalize(self, os.close, descriptor)
        self.memory: mmap.mmap | bytes = b""

    def views_like(self, arrays: Sequence[NDArray[Any]]) -> list[NDArray[Any]]:
        return self.views([(array.dtype, array.shape) for array in arrays])

    def views(self, layouts: Sequence[tuple[np.dtype[Any], tuple[int, ...]]]) -> list[NDArray[Any]]:
        """Return arrays of these dtypes and shapes in the buffer, growing it if need be.

        The offsets depend only on `layouts`, so both ends compute the same ones.
        """
        sizes = [dtype.itemsize * math.prod(shape) for dtype, shape in layouts]
        *starts, end = itertools.accumulate((size + -size % ALIGNMENT for size in sizes), initial=0)
        if end > len(self.memory):
            # Never shrink the file, because the peer may have mapped more of it.
            os.ftruncate(self.descriptor, max(end, os.fstat(self.descriptor).st_size))
            self.memory = mmap.mmap(self.descriptor, end)
        return [
            np.ndarray(shape, dtype, self.memory, start)
            for (dtype, shape), start in zip(layouts, starts, strict=True)
        ]

    def close(self) -> None:
        self.memory = b""
        self.close_descriptor()
