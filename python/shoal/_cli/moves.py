"""Random legal moves, for the commands that play an env without a policy."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from shoal._engine.description import MASK
from shoal._pool import backend_of

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from shoal import Pool


def draw_legal(mask: NDArray[np.bool_], random: np.random.Generator) -> NDArray[Any]:
    """Draw uniformly among the choices that a mask allows along its last axis, or 0 if none."""
    counts = mask.cumsum(-1, dtype=np.int32)
    chosen = random.integers(np.maximum(counts[..., -1:], 1))
    return np.asarray((counts > chosen).argmax(-1), np.int32)


def present_info(pool: Pool) -> dict[str, Any]:
    """Return the info of a pool's envs as they are, by a reset of none of them."""
    return backend_of(pool).reset(None, {}, None, np.zeros(pool.num_envs, bool))[1]


def play_legal_moves(pool: Pool, steps: int, random: np.random.Generator) -> NDArray[Any]:
    """Play on in a pool that has a mask, and return the actions with the axes [step, env, ...]."""
    info = present_info(pool)
    actions = []
    for _ in range(steps):
        actions.append(draw_legal(info[MASK], random))
        *_, terminated, truncated, info = pool.step(actions[-1])
        if pool.autoreset == "disabled" and (ended := terminated | truncated).any():
            *_, info = pool.reset(options={"reset_mask": ended})
    return np.stack(actions)
