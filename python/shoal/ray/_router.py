"""Works out which rows of a call go to which shard."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

if TYPE_CHECKING:
    from collections.abc import Sequence

    from numpy.typing import NDArray

    from shoal.ray._shard import Shard


class ShardRows(NamedTuple):
    """One shard's part of a call."""

    rows: NDArray[np.intp]  # positions in the caller's arrays
    ids: NDArray[np.int32]  # the env in each of those rows
    local_ids: NDArray[np.int32]  # the same envs, counted from the shard's first
    start: int  # the first row of this part, once all parts are concatenated


class Partition(NamedTuple):
    """A call's rows, split by shard."""

    parts: dict[Shard, ShardRows]
    num_rows: int
    order: NDArray[np.intp] | None  # restores the caller's row order; None if it is unchanged


class Router:
    """Splits lists of env ids by shard.

    The partitions for the whole pool and for each whole shard are precomputed, because a step
    leaves the CPU's caches cold, which makes NumPy slow.
    """

    def __init__(self, shards: Sequence[Shard]) -> None:
        self.shards = shards
        self.owner = np.repeat(np.arange(len(shards)), [len(shard.envs) for shard in shards])
        all_ids = np.arange(len(self.owner), dtype=np.int32)
        precomputed = [all_ids, *np.split(all_ids, [shard.envs.start for shard in shards[1:]])]
        self.precomputed = {ids.tobytes(): self.compute_partition(ids) for ids in precomputed}

    def partition(self, ids: NDArray[np.int32]) -> Partition:
        return self.precomputed.get(ids.tobytes()) or self.compute_partition(ids)

    def compute_partition(self, ids: NDArray[np.int32]) -> Partition:
        owners, parts, start = self.owner[ids], {}, 0
        # A call with no envs goes to the first shard, which gives the empty results their shapes.
        for index in np.unique(owners).tolist() or [0]:
            shard, rows = self.shards[index], np.flatnonzero(owners == index)
            parts[shard] = ShardRows(rows, ids[rows], ids[rows] - shard.envs.start, start)
            start += len(rows)
        positions = np.concatenate([part.rows for part in parts.values()])
        return Partition(
            parts, len(ids), None if (np.diff(positions) > 0).all() else np.argsort(positions)
        )
