"""The attribute `ale` of one Atari env: the calls of ALE's interface that wrappers make."""

import numpy as np
from numpy.typing import NDArray

from shoal._engine.rendering import PoolView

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

    def __init__(self, view: PoolView) -> None:
        self._view = view

    def lives(self) -> int:
        return int(self._view.get("lives", None)[0])

    def getRAM(self, ram: Bytes | None = None) -> Bytes | None:  # noqa: N802
        return deliver(self._view.get("ram", None)[0], ram)

    def getScreenRGB(self, screen: Bytes | None = None) -> Bytes | None:  # noqa: N802
        return deliver(self._view.render_in_engine(None)[0], screen)

    def getScreenGrayscale(self, screen: Bytes | None = None) -> Bytes | None:  # noqa: N802
        return deliver(self._view.get("_grey_screen", None)[0], screen)
