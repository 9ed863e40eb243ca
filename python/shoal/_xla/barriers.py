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

from shoal._xla import sharding

Call: TypeAlias = Callable[..., Sequence[jax.Array]]


def is_tracer(array: Any) -> bool:
    """Return whether a value is a JAX tracer, without waiting for an array or copying it."""
    return isinstance(array, jax.Array) and not hasattr(array, "is_ready")


def barrier(arrays: Sequence[Any]) -> list[Any]:
    """Put a barrier on each traced array. Outside a trace, a barrier would only copy the array.

    Each array gets its own, because XLA prints a warning for one barrier on all of a call's
    results.
    """
    return [jax.lax.optimization_barrier(x) if is_tracer(x) else x for x in arrays]


@functools.cache
def custom_vmap_keeps_effects() -> bool:
    """Return whether a call's side effects survive `custom_vmap`.

    Before JAX 0.8 they are hidden, so a call whose results are unused would be dropped.
    """
    effect = jax.ffi.ffi_call("", jax.ShapeDtypeStruct((), bool), has_side_effect=True)
    return bool(jax.make_jaxpr(jax.custom_batching.sequential_vmap(effect))(False).effects)


def looping(call: Call) -> Call:
    """Return `call`, with a rule for vmap that makes it once for each item."""
    function = jax.custom_batching.custom_vmap(call)

    @function.def_vmap
    def loop(_: int, are_batched: Sequence[bool], *operands: Any) -> tuple[Any, list[bool]]:
        def one(items: dict[int, Any]) -> Any:
            return function(*(items.get(i, operand) for i, operand in enumerate(operands)))

        # JAX refuses to loop over an axis that is explicitly sharded.
        batches = {i: sharding.replicate(x) for i, x in enumerate(operands) if are_batched[i]}
        results = jax.lax.map(one, batches)
        return results, [True] * len(results)

    return function


def call_between(
    call: Call, operands: Sequence[Any], is_sequential: bool, has_effects: bool
) -> Sequence[jax.Array]:
    """Make a call with a barrier on each side. `is_sequential` says that vmap loops over it."""

    def guarded(*given: Any) -> Sequence[jax.Array]:
        return barrier(call(*barrier(given)))

    # Under vmap, loop outside the barriers. ffi_call's own loop would put its slices between the
    # barriers and the call.
    may_loop = is_sequential and any(map(is_tracer, operands))
    if may_loop and (not has_effects or custom_vmap_keeps_effects()):
        return looping(guarded)(*operands)
    return guarded(*operands)
