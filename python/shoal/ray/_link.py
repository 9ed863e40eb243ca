"""The way from the engine's pool to its shards on Ray. See src/engine/backends/shards.h.

The engine checks each call, splits it into a request for each shard, and joins the replies. To this
layer those are bytes. Each `Shard` sends its request to its `Worker`, over a `Channel` or as an
actor call, and rebuilds the worker if it dies.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from shoal import _forks
from shoal._hosted.notes import REQUEST
from shoal.ray._shard import ShardFailedError, first_ready

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from shoal._hosted.notes import Notes
    from shoal.ray._shard import Shard

DRIVER = 3  # the role of its pool; see src/engine/pool/pool_internal.h


class Link:
    """A driver's shards. Python envs also have `notes`, which travel beside the engine's bytes."""

    def __init__(self) -> None:
        self.shards: list[Shard] = []
        self.notes: Notes | None = None
        self.recv_lock = _forks.PoolLock()

    def open(self) -> None:
        """Wait for every worker to start, and open its channel."""
        for shard in self.shards:
            shard.begin((0, b"", b"", []))
        try:
            for shard in self.shards:
                shard.finish()
        except ShardFailedError as error:
            raise RuntimeError(str(error)) from None

    def close(self) -> None:
        if not self.recv_lock.is_inherited():  # a forked child must not kill its parent's workers
            for shard in self.shards:
                if not shard.is_closed:  # as Ray may since have been started anew
                    shard.is_closed = True
                    shard.kill_actor()

    def begin(self, index: int, number: int, request: bytes, ids: bytes, is_step: int) -> None:
        shard, notes = self.shards[index], []
        if self.notes and not is_step:  # which may have been queued before a reset left its options
            envs = memoryview(ids).cast("i")
            notes = self.notes.export(envs, [REQUEST], shard.envs.start)
        shard.begin((number, request, ids if self.notes else b"", notes))
        for env, _, pickled in notes:
            if self.notes and pickled:  # so that no later request carries it again
                self.notes.write(shard.envs.start + env, REQUEST, b"")

    def receive(self, indices: list[int], seconds: float) -> tuple[int, NDArray[Any]] | str | None:
        shards = [self.shards[index] for index in indices]
        if not (shard := first_ready(shards, seconds)):
            return None
        try:
            body, notes = shard.finish()
        except ShardFailedError as error:
            self.close()
            return str(error)
        if self.notes:
            self.notes.load(notes, shard.envs.start)
        return indices[shards.index(shard)], body
