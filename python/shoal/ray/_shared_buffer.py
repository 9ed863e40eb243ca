"""Shared memory for the replies on a channel whose two ends are on one machine."""

from __future__ import annotations

import mmap
import os
import weakref
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from numpy.typing import NDArray


class SharedBuffer:
    """An anonymous file shared with one worker. The kernel frees it when both close or crash."""

    def __init__(self, descriptor: int) -> None:
        self.descriptor = descriptor
        self.close = weakref.finalize(self, os.close, descriptor)

    def map(self, size: int) -> NDArray[np.uint64]:
        """Return the buffer's first `size` bytes, growing it if need be."""
        # Never shrink the file, because the peer may have mapped more of it.
        os.ftruncate(self.descriptor, max(size, os.fstat(self.descriptor).st_size))
        return np.frombuffer(mmap.mmap(self.descriptor, size), np.uint64)
