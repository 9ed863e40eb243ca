"""Optimization barriers, which keep XLA from fusing a custom call with the slices around it.

On a GPU, XLA's dynamic-slice fusion lets a call read from and write to the middle of other arrays,
such as a scan's. The call's arrays are then not aligned. Some versions also lose its in-place
buffers, and JAX 0.11.1 and 0.11.2 run a call with effects twice. A program may be exported to any
version, so every call has barriers, wherever it is traced. XLA removes them after that pass.
"""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import jax
import jax.custom_batching

Call: TypeAlias = Callable[..., Sequence[jax.Array]]


def is_tracer(array: Any) -> bool:
    """Unlike converting to NumPy, this neither waits for an array nor copies it."""
    return isinstance(array, jax.Array) and not hasattr(array, "is_ready")


def barrier(arrays: Sequence[Any]) -> list[Any]:
    """Put a barrier on each array that is traced. Outside a trace, one would only copy it.

    They do not share one, as XLA prints a warning for a barrier on all of a call's results.
    """
    return [jax.lax.optimization_barrier(x) if is_tracer(x) else x for x in arrays]


@functools.cache
def custom_vmap_keeps_effects() -> bool:
    """Before JAX 0.8 it hides them, and a call whose results are not used would be dropped."""
    effect = jax.ffi.ffi_call("", jax.ShapeDtypeStruct((), bool), has_side_effect=True)
    return bool(jax.make_jaxpr(jax.custom_batching.sequential_vmap(effect))(False).effects)


def call_between(
    call: Call, operands: Sequence[Any], is_sequential: bool, has_effects: bool
) -> Sequence[jax.Array]:
    """Make a call with a barrier on each side. `is_sequential` says that vmap loops over it."""

    def guarded(*given: Any) -> Sequence[jax.Array]:
        return barrier(call(*barrier(given)))

    # ffi_call's own loop would put its slices between the barriers and the call
    may_loop = is_sequential and any(map(is_tracer, operands))
    if may_loop and (not has_effects or custom_vmap_keeps_effects()):
        return jax.custom_batching.sequential_vmap(guarded)(*operands)  # type: ignore[no-any-return]
    return guarded(*operands)
