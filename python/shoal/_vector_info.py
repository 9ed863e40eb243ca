"""Conversion of the engine's arrays to the strings and masked infos of Gymnasium's vector envs."""

from __future__ import annotations

import operator
from typing import TYPE_CHECKING, Any

import numpy as np

from shoal import _core
from shoal._engine import trees
from shoal._engine.description import Field
from shoal._hosted.pool import JOINED

if TYPE_CHECKING:
    from collections.abc import Sequence

    from numpy.typing import ArrayLike, NDArray

    from shoal._engine.episode_log import EpisodeLog


def decode(text: NDArray[np.uint8]) -> Any:
    """Return one env's text as a string, or the rows of many as a tuple of strings."""
    return _core.strings(text) if text.ndim == 2 else _core.strings(text[None])[0]


class Texts:
    """Turns the outputs that are text into strings."""

    def __init__(self, outputs: Sequence[Field]) -> None:
        self.form = trees.observation_outline(outputs)
        self.in_obs = {f.name: decode for f in outputs if f.is_text and not f.is_info}
        self.in_info = [f.name for f in outputs if f.is_text and f.is_info]

    def read(self, obs: Any) -> Any:
        """Return the observation of one env, with strings, or of many, with tuples of them."""
        return trees.convert(self.form, obs, self.in_obs)


class InfoMaker:
    """Converts a dense info, in which every key has a value for every env, to Gymnasium's."""

    def __init__(self, outputs: Sequence[Field], texts: Texts | None, log: EpisodeLog) -> None:
        self.log = log
        self.step_only = frozenset(field.name for field in outputs if field.is_step_only)
        self.texts = texts

    def with_masks(self, info: dict[str, Any], present: ArrayLike) -> dict[str, Any]:
        """Give each key Gymnasium's `_key` mask, and zeros or None where it is absent."""
        masked: dict[str, Any] = {}
        mask = np.asarray(present)
        absent = ~mask if np.count_nonzero(mask) < mask.size else None
        for key, values in info.items():
            is_text = self.texts is not None and key in self.texts.in_info
            own = np.array(_core.strings(values), object) if is_text else values
            if absent is not None:
                own[absent] = None if is_text else 0
            masked[key] = own
            masked[f"_{key}"] = mask.copy()
        return masked

    def of_reset(self, dense: dict[str, Any], was_reset: ArrayLike) -> dict[str, Any]:
        if JOINED in dense:
            own: dict[str, Any] = dense[JOINED][0]
            return own
        absent = {*self.step_only, "elapsed_step"}
        return self.with_masks({k: v for k, v in dense.items() if k not in absent}, was_reset)

    def of_step(
        self, dense: dict[str, Any], terminated: NDArray[np.bool_], truncated: NDArray[np.bool_]
    ) -> dict[str, Any]:
        """Convert a step's info. It counts flags, as NumPy's `any` and `all` are slower."""
        final_obs = dense.pop("final_obs", None)
        final_info = dense.pop("final_info", {})
        own, own_finals = dense.pop(JOINED, ({}, {}))
        episodes = self.take_episodes(dense) if self.log.keys else {}
        info: dict[str, Any] = own | episodes
        if self.step_only:
            stepped = dense.pop("elapsed_step").astype(bool)
            of_steps = {key: dense.pop(key) for key in list(dense) if key in self.step_only}
            info |= self.with_masks(of_steps, stepped) if np.count_nonzero(stepped) else {}
        if dense:
            info |= self.with_masks(dense, np.ones(len(terminated), bool))
        if final_obs is not None and (
            count := int(np.count_nonzero(ended := terminated | truncated))
        ):
            info |= {"final_obs": self.split(final_obs, ended, count), "_final_obs": ended}
            # Gymnasium's vector wrapper has the statistics in the info, and its other one here
            final_info = (
                self.with_masks(final_info, ended) if final_info else own_finals
            ) | episodes
            info |= {"final_info": final_info, "_final_info": ended.copy()}
        return info

    def take_episodes(self, dense: dict[str, Any]) -> dict[str, Any]:
        """Remove the episode statistics from an info, and return them if any episode has ended."""
        has_any = self.log.record(dense)
        taken = {name: dense.pop(name) for key in self.log.keys for name in (key, f"_{key}")}
        return taken if has_any else {}

    def split(self, obs: Any, ended: NDArray[np.bool_], count: int) -> NDArray[np.object_]:
        """Return info["final_obs"]: each ended env's observation, and None for the others."""
        split = trees.apply(lambda rows: _core.split_rows(rows, ended, count), obs)
        if isinstance(split, np.ndarray) and not self.texts:
            return split
        finals = np.empty(len(ended), object)
        for env in np.flatnonzero(ended).tolist():
            own = trees.apply(operator.itemgetter(env), split)
            finals[env] = self.texts.read(own) if self.texts else own
        return finals
