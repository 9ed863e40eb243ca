"""The functions that `Pool.xla()` returns, which step a stateful pool from inside `jax.jit`.

The handle is a uint32[2] that names the pool. Each call takes it and returns it, and that data
dependence keeps the calls in order.
"""

from __future__ import annotations

import functools
import importlib.metadata
import os
import weakref
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Protocol, TypeAlias

import jax
import jax.numpy as jnp
import numpy as np

from shoal import _core
from shoal._engine.description import Description
from shoal._xla import ffi, timesteps

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from shoal._engine.arguments import Actions, Autoreset

TimeStep: TypeAlias = tuple[Any, jax.Array, jax.Array, jax.Array, dict[str, Any]]


class Send(Protocol):
    def __call__(
        self, handle: jax.Array, actions: Actions, env_id: ArrayLike | None = None
    ) -> jax.Array: ...


class Step(Protocol):
    def __call__(
        self, handle: jax.Array, actions: Actions, env_id: ArrayLike | None = None
    ) -> tuple[jax.Array, TimeStep]: ...


Recv: TypeAlias = Callable[[jax.Array], tuple[jax.Array, TimeStep]]
Interface: TypeAlias = tuple[jax.Array, Recv, Send, Step]


def interface(pool: _core.Pool, spec: Description, autoreset: Autoreset) -> Interface:
    """Return (handle, recv, send, step) for a pool."""
    with jax.ensure_compile_time_eval():
        handle = jnp.asarray(np.array(pool.handle(ffi.wait_for_programs), np.uint32))
    ffi.check_backend(next(iter(handle.devices())))
    calls = Calls(pool, spec, autoreset)
    return handle, calls.recv, calls.send, calls.step


# Wait for running programs before a fork. The child could not, as it has none of JAX's threads.
os.register_at_fork(before=ffi.wait_for_programs)


@functools.cache
def is_before_jax_0_8() -> bool:
    return importlib.metadata.version("jax").startswith(("0.6.", "0.7."))


def is_on_several_devices(handle: jax.Array) -> bool:
    """Return whether the program being traced may span devices. A call must not fail there."""
    if jax.device_count() == 1:
        return False
    # An older pmap is not a shard_map, and no public API reveals it, so assume that there is one.
    if not getattr(jax.config, "jax_pmap_shmap_merge", not is_before_jax_0_8()):
        return True
    return bool(
        max(jax.sharding.get_abstract_mesh().size, jax.typeof(handle).sharding.mesh.size) > 1
    )


def run(
    call: str, handle: jax.Array, operands: list[jax.Array], results: list[Any], errors: str
) -> list[Any]:
    """Emit one of the pool's custom calls, and return the handle followed by `results`."""
    handle = jnp.asarray(handle)
    if handle.shape != (2,) or handle.dtype != np.uint32:
        raise TypeError(
            f"the first argument must be the handle, a uint32[2], not {handle.dtype}"
            f"{list(handle.shape)}"
        )
    # Start the backend first, so that a refused registration raises here and does not break it.
    jax.devices()
    types = [jax.ShapeDtypeStruct(handle.shape, handle.dtype), *results]
    attributes = {"errors": errors} if errors else {}
    return ffi.run(
        ffi.target(f"pool_{call}"), [handle, *operands], types, attributes, [(0, 0)], True
    )


class Calls:
    """The functions that `xla()` returns. They keep the pool alive, but depend only on its shapes.

    They add no operation around the custom call where they can avoid it: XLA runs a small loop
    body on one thread without scheduling, and a few more operations would double a step's cost.
    """

    def __init__(self, pool: _core.Pool, spec: Description, autoreset: Autoreset) -> None:
        self.spec = spec
        self.has_finals = autoreset == "same_step"
        # A rollout may still be running when this is collected, so hold the pool until it ends.
        weakref.finalize(self, lambda _: ffi.wait_for_programs(), pool).atexit = False

    def send(
        self, handle: jax.Array, actions: Actions, env_id: ArrayLike | None = None
    ) -> jax.Array:
        """Start stepping the listed envs, or all, and return the handle for `recv`."""
        operands = self.operands(actions, env_id)
        sent: jax.Array = run("send", handle, operands, [], self.errors(handle))[0]
        return sent

    def recv(self, handle: jax.Array) -> tuple[jax.Array, TimeStep]:
        """Return the handle, and the timestep of the first `batch_size` envs to finish."""
        return self.receive("recv", handle, [])

    def step(
        self, handle: jax.Array, actions: Actions, env_id: ArrayLike | None = None
    ) -> tuple[jax.Array, TimeStep]:
        """Step as `Pool.step` does, and return the handle and the timestep."""
        operands = self.operands(actions, env_id)
        if self.spec.batch_size < self.spec.num_envs:
            return self.receive("step", handle, operands)
        ids = jnp.arange(len(operands[0])) if env_id is None else operands[1]
        return self.receive("step", handle, operands, ids)

    def errors(self, handle: jax.Array) -> str:
        """Return the call's "errors" attribute, which says how a failure is reported.

        It is "deferred" where a call may not fail, and "raised" for an env whose step can. Either
        adds a column of error codes to a timestep. Otherwise it is empty.
        """
        if is_on_several_devices(handle):
            return "deferred"
        return "raised" if self.spec.can_fail else ""

    def operands(self, actions: Actions, env_id: ArrayLike | None) -> list[jax.Array]:
        ids = [] if env_id is None else [ffi.as_array("env_id", env_id)]
        if ids and (ids[0].ndim != 1 or not jnp.issubdtype(ids[0].dtype, np.integer)):
            raise ValueError(
                f"env_id must be a list of integers, not {ids[0].dtype}{list(ids[0].shape)}"
            )
        rows = len(ids[0]) if ids else self.spec.num_envs
        return [timesteps.read_actions(self.spec, actions, (rows,)), *ids]

    def receive(
        self, call: str, handle: jax.Array, operands: list[jax.Array], ids: jax.Array | None = None
    ) -> tuple[jax.Array, TimeStep]:
        """Emit a call that returns a timestep. Without `ids`, it also returns the envs' ids."""
        axes = (self.spec.batch_size if ids is None else len(ids),)
        column = jax.ShapeDtypeStruct(axes, np.int32)
        errors = self.errors(handle)
        types = timesteps.timestep_types(self.spec, axes, self.has_finals)
        types += [column] * ((ids is None) + bool(errors))
        handle, *results = run(call, handle, operands, types, errors)
        # With no error column a failing call raises, so any timestep that arrives has no error.
        error = (
            results.pop() if errors else jnp.zeros_like(timesteps.elapsed_step(self.spec, results))
        )
        ids = results.pop() if ids is None else ids.astype(np.int32)
        *arrays, info = timesteps.nest_timestep(self.spec, results, error)
        return handle, (*arrays, {"env_id": ids, **info})  # type: ignore[return-value]
