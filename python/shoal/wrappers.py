"""Wrappers that the engine runs, with Gymnasium's names, arguments and results.

Give a list of them, the innermost first, as the option `wrappers` of any interface:

    shoal.make("HalfCheetah-v5", 64, wrappers=[ClipAction(), NormalizeObservation()])

Each object only holds its arguments, so one may serve any number of envs.
"""

from __future__ import annotations as _annotations

import collections.abc as _abc
import contextlib as _contextlib
import dataclasses as _dataclasses
import operator as _operator
import typing as _typing

import numpy as _np

from shoal._engine import trees as _trees
from shoal._engine.stack import Wrapper as _Wrapper

if _typing.TYPE_CHECKING:
    from collections.abc import Iterator, Sequence
    from typing import Any

    from numpy.typing import ArrayLike, DTypeLike

    _Options = Iterator[tuple[str, Any]]

__all__ = [
    "ClipAction",
    "ClipObservation",
    "ClipReward",
    "DtypeObservation",
    "FilterObservation",
    "FlattenObservation",
    "FrameStackObservation",
    "NormalizeObservation",
    "NormalizeReward",
    "RecordEpisodeStatistics",
    "RepeatAction",
    "RescaleAction",
    "StickyAction",
    "TimeAwareObservation",
]


@_dataclasses.dataclass(frozen=True)
class RecordEpisodeStatistics(_Wrapper):
    """Adds each finished episode's return "r", length "l" and wall time "t" to the info.

    On Atari they are those of whole games, and of the score before the env clips it.
    """

    buffer_length: int = 100
    stats_key: str = "episode"

    def _options(self) -> _Options:
        if self.buffer_length is not None and _operator.index(self.buffer_length) < 0:
            raise ValueError(f"buffer_length must not be negative, but is {self.buffer_length}")
        yield "stats_key", self.stats_key


@_dataclasses.dataclass(frozen=True)
class FlattenObservation(_Wrapper):
    """Joins the observation into one vector, in its space's order. A Discrete becomes one-hot."""


@_dataclasses.dataclass(frozen=True)
class FilterObservation(_Wrapper):
    """Keeps some keys of a Dict observation, or some indices of a Tuple."""

    filter_keys: Sequence[str | int]

    def _options(self) -> _Options:
        if isinstance(self.filter_keys, str) or not isinstance(self.filter_keys, _abc.Sequence):
            raise TypeError(f"filter_keys must be a list, not {self.filter_keys!r}")
        keys = (_trees.name_of(key) if isinstance(key, str) else key for key in self.filter_keys)
        return (("filter_keys", key) for key in keys)


@_dataclasses.dataclass(frozen=True)
class DtypeObservation(_Wrapper):
    """Converts an observation that is one array."""

    dtype: DTypeLike

    def _options(self) -> _Options:
        yield "dtype", _np.dtype(self.dtype).name


@_dataclasses.dataclass(frozen=True)
class ClipObservation(_Wrapper):
    """Clips each Box of the observation. A bound is a number, an array of its shape, or None."""

    low: ArrayLike | None
    high: ArrayLike | None


def _leaves(path: str, tree: Any) -> _Options:
    """Yield each array of nested dicts and tuples, under its path."""
    if not isinstance(tree, _abc.Mapping | tuple):
        yield path, tree
        return
    for key, part in tree.items() if isinstance(tree, _abc.Mapping) else enumerate(tree):
        yield from _leaves(f"{path}/{key}", part)


@_dataclasses.dataclass(frozen=True)
class FrameStackObservation(_Wrapper):
    """Stacks the latest observations on a new first axis, the oldest first.

    An episode's first stack is padded with its own observation for "reset", with zeros for "zero",
    or with an observation that is given.
    """

    stack_size: int
    _: _dataclasses.KW_ONLY
    padding_type: Any = "reset"

    def _options(self) -> _Options:
        padding = self.padding_type
        yield "stack_size", self.stack_size
        yield "padding_type", padding if isinstance(padding, str) else "_custom"
        if not isinstance(padding, str):
            if isinstance(padding, _abc.Mapping | tuple):
                yield from _leaves("padding_type", padding)
            with _contextlib.suppress(TypeError, ValueError):  # a tuple may be one array's too
                yield "padding_type/obs", _np.asarray(padding, float)


@_dataclasses.dataclass(frozen=True)
class TimeAwareObservation(_Wrapper):
    """Adds the episode's steps so far to the observation, or their share of the time limit."""

    flatten: bool = True
    normalize_time: bool = False
    _: _dataclasses.KW_ONLY
    dict_time_key: str = "time"


@_dataclasses.dataclass(frozen=True)
class NormalizeObservation(_Wrapper):
    """Centres and scales the observation by its running statistics, the fields "obs_rms".

    The envs share those, as under Gymnasium's vector wrapper, unless `per_env`.
    """

    epsilon: float = 1e-8
    _: _dataclasses.KW_ONLY
    per_env: bool = False
    update_running_mean: bool = True


@_dataclasses.dataclass(frozen=True)
class NormalizeReward(_Wrapper):
    """Scales the reward by the discounted return's running deviation, in the fields "return_rms".

    The envs share those, as under Gymnasium's vector wrapper, unless `per_env`.
    """

    gamma: float = 0.99
    epsilon: float = 1e-8
    _: _dataclasses.KW_ONLY
    per_env: bool = False
    update_running_mean: bool = True


@_dataclasses.dataclass(frozen=True)
class ClipReward(_Wrapper):
    """Clips the reward, at one end or at both."""

    min_reward: float | None = None
    max_reward: float | None = None

    def _options(self) -> _Options:
        if self.min_reward is None and self.max_reward is None:
            raise ValueError("ClipReward needs a min_reward or a max_reward")
        return super()._options()


@_dataclasses.dataclass(frozen=True)
class ClipAction(_Wrapper):
    """Clips a Box action to its bounds, which leaves the space without any."""


@_dataclasses.dataclass(frozen=True)
class RescaleAction(_Wrapper):
    """Maps actions between these bounds linearly to those of the env's Box."""

    min_action: ArrayLike
    max_action: ArrayLike


@_dataclasses.dataclass(frozen=True)
class RepeatAction(_Wrapper):
    """Takes each action several times, or until the episode ends, and sums the rewards."""

    num_repeats: int


@_dataclasses.dataclass(frozen=True)
class StickyAction(_Wrapper):
    """Sometimes repeats the last action instead, for some steps or for a number from a range."""

    repeat_action_probability: float
    repeat_action_duration: int | tuple[int, int] = 1

    def _options(self) -> _Options:
        durations = self.repeat_action_duration
        if _np.shape(durations) not in ((), (2,)):
            raise ValueError(
                f"repeat_action_duration must be a number or a pair, not {durations!r}"
            )
        least, most = _np.broadcast_to(durations, 2).tolist()
        yield "repeat_action_probability", self.repeat_action_probability
        yield "repeat_action_duration", least
        yield "repeat_action_duration[1]", most
