"""Pickles that pass between a pool's caller and its envs, beside the engine's arrays.

Each env has a few slots in one file, which all the pool's processes have. The file is sparse, so a
slot can be as large as it likes and costs only what it holds. The sizes are in shared memory, so an
empty note costs no system call. The engine's own ordering says when a slot may be read.
"""

from __future__ import annotations

import mmap
import os
import pickle
import weakref
from typing import TYPE_CHECKING, Any, TypeAlias

import cloudpickle
import numpy as np

from shoal import _core

if TYPE_CHECKING:
    from collections.abc import Iterable

# The infos of an env's last step and last reset, what its caller asks of it, and its reply. In
# its first env's last slot, a worker says how its start went.
STEP, RESET, REQUEST, REPLY, START, NUM_SLOTS = range(6)
SUPERSEDED = -1  # the size of a reset's note once the env has stepped
SLOT_BYTES = 2**31 - 2**12  # the most that one read or write transfers

Exported: TypeAlias = list[tuple[int, int, bytes | None]]


class Notes:
    """The slots of `num_envs` envs, and of one more row for the whole pool."""

    def __init__(self, num_envs: int, file: int | None = None) -> None:
        self.file = _core.anonymous_file() if file is None else file
        self.close = weakref.finalize(self, os.close, self.file)
        self.close.atexit = False
        size = (num_envs + 1) * NUM_SLOTS * 8
        if file is None:
            os.ftruncate(self.file, size)
        self.start, self.pool_row = size, num_envs
        self.flat_sizes = memoryview(mmap.mmap(self.file, size)).cast("q")
        self.sizes = np.asarray(self.flat_sizes).reshape(-1, NUM_SLOTS)

    def offset(self, index: int) -> int:
        if not self.close.alive:  # another file may have its number by now
            raise RuntimeError("the pool is closed")
        return self.start + index * SLOT_BYTES

    def write(self, env: int, slot: int, pickled: bytes) -> None:
        index = env * NUM_SLOTS + slot
        if pickled and os.pwrite(self.file, pickled, self.offset(index)) < len(pickled):
            raise MemoryError(f"a pickle of {len(pickled)} bytes does not fit in shared memory")
        self.flat_sizes[index] = len(pickled)

    def read(self, env: int, slot: int) -> bytes:
        index = env * NUM_SLOTS + slot
        size = self.flat_sizes[index]
        return os.pread(self.file, size, self.offset(index)) if size > 0 else b""

    def put(self, env: int, slot: int, value: Any) -> None:
        self.write(env, slot, cloudpickle.dumps(value))

    def get(self, env: int, slot: int) -> Any:
        """Return a slot's value, or None if it is empty."""
        pickled = self.read(env, slot)
        return pickle.loads(pickled) if pickled else None

    def note_step(self, env: int) -> None:
        """Record a step whose info is empty so far."""
        index = env * NUM_SLOTS
        self.flat_sizes[index + STEP], self.flat_sizes[index + RESET] = 0, SUPERSEDED

    def export(self, envs: Iterable[int], slots: Iterable[int], first_env: int = 0) -> Exported:
        """Return some slots for another machine, with env ids that count from `first_env`."""
        return [
            (env, slot, None if self.sizes[own, slot] == SUPERSEDED else self.read(own, slot))
            for env in envs
            for own in [first_env + env]
            for slot in slots
        ]

    def load(self, exported: Exported, first_env: int = 0) -> None:
        for env, slot, pickled in exported:
            if pickled is None:
                self.sizes[first_env + env, slot] = SUPERSEDED
            else:
                self.write(first_env + env, slot, pickled)
