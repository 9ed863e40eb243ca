"""A pure env's frames, which a pool on the host draws from its states."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

import jax
import jax.numpy as jnp
import numpy as np

from shoal import _forks, _render
from shoal._engine.description import PHASE
from shoal._xla import ffi

if TYPE_CHECKING:
    from collections.abc import Callable

    from numpy.typing import NDArray

    from shoal._engine.snapshot import Snapshot
    from shoal._pool import Pool
    from shoal.jax._operands import Axes, State

    Columns = dict[str, NDArray[np.generic]]


class Frames:
    """Draws each env in turn, in a pool of one. That renderer then serves states of any shape."""

    def __init__(
        self, make_pool: Callable[[int], Pool], snapshot: Callable[[Columns], Snapshot]
    ) -> None:
        self.pool, self.snapshot = make_pool(1), snapshot
        self.renderer = _render.make_renderer(self.pool)
        self.lock = _forks.Lock()
        self.pool.reset(seed=0)
        self.shape = self.renderer.frames()[0].shape

    def draw(self, state: State, axes: Axes) -> jax.Array:
        if not ffi.is_traced(state):
            return jnp.asarray(self.draw_on_host(state))
        frames = jax.ShapeDtypeStruct((*axes, *self.shape), np.uint8)
        drawn: jax.Array = jax.pure_callback(
            self.draw_on_host, frames, state, vmap_method="broadcast_all"
        )
        return drawn

    def draw_on_host(self, state: State) -> NDArray[np.uint8]:
        columns = {name: np.asarray(leaf) for name, leaf in state.items()}
        axes = columns[PHASE].shape
        frames = np.empty((math.prod(axes), *self.shape), np.uint8)
        with self.lock.held():
            for frame, env in zip(frames, np.ndindex(axes), strict=True):
                self.pool.restore(self.snapshot({k: rows[env] for k, rows in columns.items()}))
                frame[...] = self.renderer.frames()[0]
        return frames.reshape(*axes, *self.shape)
