"""The attribute `ale` of one Atari env: the calls of ALE's interface that wrappers make."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from shoal._engine.rendering import PoolView
from shoal._families import Observer

Bytes = NDArray[np.uint8]


def deliver(values: Bytes, out: Bytes | None) -> Bytes | None:
    """Return the values or, if the caller gave an array for them, fill that."""
    if out is None:
        return values
    if out.shape != values.shape or out.dtype != values.dtype:
        raise ValueError(
            f"the array must be uint8{list(values.shape)}, not {out.dtype}{[*out.shape]}"
        )
    out[...] = values
    return None


class Ale:
    """Reads the game of a pool of one env."""

    def __init__(self, view: PoolView, observe: Observer) -> None:
        self._view, self._observe = view, observe
        self._parts = {part.name: part for part in view.description.column("play").parts}

    def _read(self, name: str) -> NDArray[Any]:
        part = self._parts[name]
        row = self._view.read_column("play", None)
        return np.frombuffer(row, part.dtype, part.count, part.offset).copy()

    def lives(self) -> int:
        return int(self._read("tally.shown_lives")[0])

    def getRAM(self, ram: Bytes | None = None) -> Bytes | None:  # noqa: N802
        return deliver(self._read("console.ram"), ram)

    def getScreenRGB(self, screen: Bytes | None = None) -> Bytes | None:  # noqa: N802
        return deliver(self._view.render_in_engine(None)[0], screen)

    def getScreenGrayscale(self, screen: Bytes | None = None) -> Bytes | None:  # noqa: N802
        if "obs_type" not in self._view.description.options:
            raise ValueError("a preset has no grey screen; use an ALE/ or a v4 id without one")
        return deliver(self._observe(obs_type="grayscale")[0], screen)
