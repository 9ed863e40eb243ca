"""The part of RecordEpisodeStatistics that is not state: wall times, and the latest episodes."""

from __future__ import annotations

import collections
import time
from typing import TYPE_CHECKING, Any, Self, TypeVar

import numpy as np

if TYPE_CHECKING:
    from collections.abc import Sequence

    from numpy.typing import ArrayLike, NDArray

    from shoal._engine.stack import Wrapper

Results = TypeVar("Results", bound=tuple[Any, ...])


class EpisodeLog:
    """Times a pool's episodes. As in Gymnasium, the queues are the outermost wrapper's."""

    def __init__(self, wrappers: Sequence[Wrapper], num_envs: int) -> None:
        recorders: list[Any] = [each for each in wrappers if hasattr(each, "stats_key")]
        self.keys: list[str] = [each.stats_key for each in recorders]
        self.starts = np.full(num_envs if recorders else 0, time.perf_counter())
        self.count = 0
        # The episodes of each recent step. Joining them waits until somebody asks for a queue.
        self.length = recorders[-1].buffer_length if recorders else 0
        self.steps: collections.deque[dict[str, NDArray[Any]]]
        self.steps = collections.deque(maxlen=self.length)

    def start(self, env_ids: ArrayLike | None, mask: ArrayLike | None) -> None:
        """Restart the clocks of the envs of a reset."""
        if self.keys:
            envs = np.arange(len(self.starts)) if env_ids is None else np.asarray(env_ids, np.intp)
            self.starts[envs if mask is None else envs[np.asarray(mask)]] = time.perf_counter()

    def record(self, results: Results) -> Results:
        """Add the times to a step's info, and note the episodes that it ends."""
        info = results[-1]
        (rows,) = info[f"_{self.keys[-1]}"].nonzero()
        statistics = info[self.keys[-1]]
        times = np.zeros(len(statistics["r"]))
        if len(rows):
            envs = info["env_id"][rows] if "env_id" in info else rows
            now = time.perf_counter()
            times[rows] = seconds = (now - self.starts[envs]).round(6)
            self.starts[envs] = now
            self.count += len(rows)
            self.steps.append(
                {"r": statistics["r"][rows], "l": statistics["l"][rows], "t": seconds}
            )
        statistics["t"] = times
        for key in self.keys[:-1]:
            info[key]["t"] = times.copy()
        return results

    def checked(self) -> Self:
        if not self.keys:
            raise AttributeError("this env was made without RecordEpisodeStatistics")
        return self

    def queue(self, name: str) -> collections.deque[Any]:
        values = (value for step in list(self.steps) for value in step[name].tolist())
        return collections.deque(values, self.length)
