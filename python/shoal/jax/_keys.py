"""Passing a caller's JAX keys to an env whose reference takes them. See src/envs/keyed.h."""

import warnings
from typing import Any

import jax
import jax.numpy as jnp

from shoal._engine.description import PHASE, Description
from shoal.jax import _operands
from shoal.jax._operands import State


def has_step_key(spec: Description) -> bool:
    """Return whether an env has keyed.h's columns, as the built-in ones that take keys do."""
    return spec.takes_jax_keys and not spec.origin


def threefry_words(key: Any) -> jax.Array:
    """Return the words of keys from which JAX draws as shoal/threefry.h does."""
    words = _operands.key_words(key)
    if words.shape[-1] != 2:
        raise TypeError(
            "this env plays its reference's episodes with JAX's default keys, threefry2x32, "
            f"which have 2 words; this key has {words.shape[-1]}"
        )
    if not getattr(jax.config, "jax_threefry_partitionable", True):
        warnings.warn(
            "jax_threefry_partitionable is off, but this env draws as JAX does with it on, so its "
            "episodes are not those that its reference plays now",
            stacklevel=2,
        )
    return words


def as_seed(key: Any) -> jax.Array:
    """Return the words of the seeds whose keys these are. A key has its seed's high word first."""
    return threefry_words(key)[..., ::-1]


def with_step_key(state: State, key: Any, *, is_move_key: bool = False) -> State:
    """Return a state whose next step is the reference's `step(key)`, or else `step_env(key)`."""
    words = threefry_words(key)
    changes = {"step_key": _operands.spread("key", words, jnp.shape(state[PHASE]), (2,))}
    if is_move_key:
        changes["is_move_key"] = jnp.ones_like(state["is_move_key"])
    return {**state, **changes}
