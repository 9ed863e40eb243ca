"""Passing a caller's JAX keys to an env whose reference takes them. See src/envs/keyed.h."""

from typing import Any

import jax
import jax.numpy as jnp

from shoal._engine.description import PHASE
from shoal.jax import _operands
from shoal.jax._operands import State


def as_seed(words: jax.Array) -> jax.Array:
    """Return the words of the seeds whose keys these are. A key has its seed's high word first."""
    return words[..., ::-1] if words.shape[-1] == 2 else words


def with_step_key(state: State, key: Any, *, is_move_key: bool = False) -> State:
    """Return a state whose next step is the reference's `step(key)`, or else `step_env(key)`."""
    words = _operands.key_words(key)
    if words.shape[-1] != 2:
        raise TypeError(
            "this env plays its reference's episodes with JAX's default keys, threefry2x32, "
            f"which have 2 words; this key has {words.shape[-1]}"
        )
    changes = {"step_key": _operands.spread("key", words, jnp.shape(state[PHASE]), (2,))}
    if is_move_key:
        changes["is_move_key"] = jnp.ones_like(state["is_move_key"])
    return {**state, **changes}
