"""The part of RecordEpisodeStatistics that is not state: wall times, and the latest episodes."""

from __future__ import annotations

import collections
import math
import time
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from shoal import _core

if TYPE_CHECKING:
    from collections.abc import Sequence

    from numpy.typing import ArrayLike

    from shoal._engine.stack import Wrapper

LENGTH, SECONDS, RETURNS = range(3)  # the columns of the ring; there is a return for each reward


class EpisodeLog:
    """Times a pool's episodes. As in Gymnasium, the queues are the outermost wrapper's."""

    def __init__(
        self, wrappers: Sequence[Wrapper], num_envs: int, reward_shape: tuple[int, ...]
    ) -> None:
        recorders: list[Any] = [each for each in wrappers if hasattr(each, "stats_key")]
        self.keys: list[str] = [each.stats_key for each in recorders]
        self.starts = np.full(num_envs if recorders else 0, time.perf_counter())
        self.count = 0
        self.length: int | None = recorders[-1].buffer_length if recorders else 0
        # Episode i is in row i % len(ring). The ring grows to `length` before it wraps.
        self.ring = np.zeros((1, RETURNS + math.prod(reward_shape)))
        self.has_players = bool(reward_shape)

    def start(self, env_ids: ArrayLike | None, mask: ArrayLike | None) -> None:
        """Restart the clocks of the envs of a reset."""
        if self.keys:
            envs = np.arange(len(self.starts)) if env_ids is None else np.asarray(env_ids, np.intp)
            self.starts[envs if mask is None else envs[np.asarray(mask)]] = time.perf_counter()

    def record(self, info: dict[str, Any]) -> bool:
        """Add the times to a step's info, note the episodes that it ends, and return if any."""
        *inner, key = self.keys
        own, count = info[key], self.count
        if len(self.ring) != self.length and count + len(own["r"]) > len(self.ring):
            size = 2 * (count + len(own["r"]))
            size = size if self.length is None else min(size, self.length)
            self.ring = np.resize(self.ring, (size or 1, self.ring.shape[1]))
        own["t"], self.count = _core.log_episodes(
            info[f"_{key}"],
            own["r"],
            own["l"],
            info.get("env_id"),
            self.starts,
            self.ring,
            count,
            time.perf_counter(),
        )
        for key in inner:
            info[key]["t"] = own["t"].copy()
        return self.count > count

    def checked(self) -> Self:
        if not self.keys:
            raise AttributeError("this env was made without RecordEpisodeStatistics")
        return self

    def queue(self, name: str) -> collections.deque[Any]:
        rows = np.arange(max(0, self.count - len(self.ring)), self.count) % len(self.ring)
        if name == "r" and self.has_players:
            return collections.deque(self.ring[rows, RETURNS:], self.length)
        values = self.ring[rows, {"l": LENGTH, "t": SECONDS, "r": RETURNS}[name]]
        return collections.deque(values.astype(int if name == "l" else float).tolist(), self.length)
