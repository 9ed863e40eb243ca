"""Works out which rows of a call go to which shard."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

if TYPE_CHECKING:
    from collections.abc import Sequence

    from numpy.typing import NDArray

    from shoal.ray._shard import Shard


class Hand(NamedTuple):
    """One shard's part of a call."""

    rows: NDArray[np.intp]
    ids: NDArray[np.int32]
    own_ids: NDArray[np.int32]  # counting from the shard's first env
    start: int  # the rows in the hands before it


class Deal(NamedTuple):
    hands: dict[Shard, Hand]
    num_rows: int
    order: NDArray[np.intp] | None  # which puts the hands' rows back, if they have moved


class Dealer:
    """A step leaves the caches cold, and NumPy slow, so the usual deals are made beforehand."""

    def __init__(self, shards: Sequence[Shard]) -> None:
        self.shards = shards
        self.owner = np.repeat(np.arange(len(shards)), [shard.plan.num_envs for shard in shards])
        everyone = np.arange(len(self.owner), dtype=np.int32)
        usual = [everyone, *np.split(everyone, [shard.first for shard in shards[1:]])]
        self.usual = {ids.tobytes(): self.deal_anew(ids) for ids in usual}

    def deal(self, ids: NDArray[np.int32]) -> Deal:
        return self.usual.get(ids.tobytes()) or self.deal_anew(ids)

    def deal_anew(self, ids: NDArray[np.int32]) -> Deal:
        owners, hands, start = self.owner[ids], {}, 0
        for index in np.unique(owners).tolist() or [0]:  # which gives empty results their form
            shard, rows = self.shards[index], np.flatnonzero(owners == index)
            hands[shard] = Hand(rows, ids[rows], ids[rows] - shard.first, start)
            start += len(rows)
        places = np.concatenate([hand.rows for hand in hands.values()])
        return Deal(hands, len(ids), None if (np.diff(places) > 0).all() else np.argsort(places))
