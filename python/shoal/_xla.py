"""A pool's calls as JAX functions. This uses only JAX's public interface."""

from __future__ import annotations

import contextlib
import functools
import os
import weakref
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Protocol, TypeAlias

import jax
import jax.numpy as jnp
import numpy as np

from shoal import _core, _spaces

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, DTypeLike

    from shoal._arguments import Autoreset

TimeStep: TypeAlias = tuple[Any, jax.Array, jax.Array, jax.Array, dict[str, Any]]


class Send(Protocol):
    def __call__(
        self, handle: jax.Array, actions: ArrayLike, env_id: ArrayLike | None = None
    ) -> jax.Array: ...


class Step(Protocol):
    def __call__(
        self, handle: jax.Array, actions: ArrayLike, env_id: ArrayLike | None = None
    ) -> tuple[jax.Array, TimeStep]: ...


Recv: TypeAlias = Callable[[jax.Array], tuple[jax.Array, TimeStep]]
Interface: TypeAlias = tuple[jax.Array, Recv, Send, Step]


def interface(pool: _core.Pool, spec: _core.Description, autoreset: Autoreset) -> Interface:
    with jax.ensure_compile_time_eval():
        handle = jnp.asarray(np.array(pool.handle(wait_for_programs), np.uint32))
    check_backend(next(iter(handle.devices())).platform)
    calls = Calls(pool, spec, autoreset)
    return handle, calls.recv, calls.send, calls.step


def check_backend(platform: str) -> None:
    if platform != "cpu":
        raise RuntimeError(
            f"Shoal's xla() serves only JAX's CPU backend, but JAX is using {platform!r}; set "
            "JAX_PLATFORMS=cpu, or work under jax.default_device(jax.devices('cpu')[0])"
        )


def wait_for_programs() -> None:
    """Wait for the programs that this thread has dispatched.

    One that failed has put its error in its own results, so it must not fail this call too.
    """
    with contextlib.suppress(Exception):
        jax.effects_barrier()


# A child could not wait for them, as it has none of JAX's threads.
os.register_at_fork(before=wait_for_programs)


@functools.cache
def target(call: str) -> str:
    """Register one call with XLA, and return its name there."""
    name, capsule = _core.xla_target(call)
    # Once the backend is up, a refusal is raised here. Any earlier, it would break the backend.
    jax.devices("cpu")
    jax.ffi.register_ffi_target(name, capsule, platform="cpu")
    return name


def run(call: str, handle: jax.Array, operands: list[jax.Array], results: list[Any]) -> list[Any]:
    handle = jnp.asarray(handle)
    if handle.shape != (2,) or handle.dtype != np.uint32:
        raise TypeError(
            f"the first argument must be the handle, a uint32[2], not {handle.dtype}"
            f"{list(handle.shape)}"
        )
    function = jax.ffi.ffi_call(
        target(call),
        [jax.ShapeDtypeStruct(handle.shape, handle.dtype), *results],
        has_side_effect=True,
        input_output_aliases={0: 0},
        vmap_method="broadcast_all",  # reaches the handler, which explains why it cannot be
    )
    return list(function(handle, *operands))


class Calls:
    """The functions that `xla()` returns. They keep the pool alive, but depend only on its shapes.

    They add no operation around the custom call where they can avoid it: XLA runs a small loop
    body on one thread without scheduling, and a few more operations would double a step's cost.
    """

    def __init__(self, pool: _core.Pool, spec: _core.Description, autoreset: Autoreset) -> None:
        self.spec = spec
        self.has_finals = autoreset == "same_step"
        # When these functions go, a rollout may still be running; the pool must outlast it.
        weakref.finalize(self, lambda _: wait_for_programs(), pool).atexit = False

    def send(
        self, handle: jax.Array, actions: ArrayLike, env_id: ArrayLike | None = None
    ) -> jax.Array:
        """Start stepping the listed envs, or all, and return the handle for `recv`."""
        sent: jax.Array = run("send", handle, self.operands(actions, env_id), [])[0]
        return sent

    def recv(self, handle: jax.Array) -> tuple[jax.Array, TimeStep]:
        """Return the handle, and the timestep of the first `batch_size` envs to finish."""
        return self.receive("recv", handle, [])

    def step(
        self, handle: jax.Array, actions: ArrayLike, env_id: ArrayLike | None = None
    ) -> tuple[jax.Array, TimeStep]:
        """Step as `Pool.step` does, and return the handle and the timestep."""
        operands = self.operands(actions, env_id)
        if self.spec["batch_size"] < self.spec["num_envs"]:
            return self.receive("step", handle, operands)
        rows = len(operands[0])
        handle, *results = run("step", handle, operands, self.result_types(rows))
        ids = jnp.arange(rows) if env_id is None else operands[1]
        return handle, self.timestep(results, ids.astype(np.int32))

    def receive(
        self, call: str, handle: jax.Array, operands: list[jax.Array]
    ) -> tuple[jax.Array, TimeStep]:
        rows = self.spec["batch_size"]
        types = [*self.result_types(rows), jax.ShapeDtypeStruct((rows,), np.int32)]
        handle, *results, ids = run(call, handle, operands, types)
        return handle, self.timestep(results, ids)

    def operands(self, actions: ArrayLike, env_id: ArrayLike | None) -> list[jax.Array]:
        ids = [] if env_id is None else [as_array("env_id", env_id)]
        if ids and (ids[0].ndim != 1 or not jnp.issubdtype(ids[0].dtype, np.integer)):
            raise ValueError(
                f"env_id must be a list of integers, not {ids[0].dtype}{list(ids[0].shape)}"
            )
        array = as_array("action", actions)
        shape = (len(ids[0]) if ids else self.spec["num_envs"], *self.spec["action"]["shape"])
        if array.shape != shape:
            raise ValueError(
                f"action must have shape {shape}, a row per env, but has {array.shape}"
            )
        return [jax.lax.stop_gradient(array), *ids]

    def result_types(self, rows: int) -> list[jax.ShapeDtypeStruct]:
        def column(dtype: DTypeLike, *shape: int) -> jax.ShapeDtypeStruct:
            return jax.ShapeDtypeStruct((rows, *shape), jax.dtypes.canonicalize_dtype(dtype))

        outputs = [column(field["dtype"], *field["shape"]) for field in self.spec["outputs"]]
        common = [column(np.float32), column(np.bool_), column(np.bool_), column(np.int32)]
        return common + outputs * (2 if self.has_finals else 1)

    def timestep(self, results: list[jax.Array], env_id: jax.Array) -> TimeStep:
        reward, terminated, truncated, elapsed_step, *arrays = results
        fields = self.spec["outputs"]
        obs, own_info = _spaces.nest(fields, arrays[: len(fields)])
        # On one device a failing call raises, so any timestep that arrives has no error.
        error = jnp.zeros_like(elapsed_step)
        info: dict[str, Any] = {"env_id": env_id, "elapsed_step": elapsed_step, "error": error}
        info.update(own_info)
        if self.has_finals:
            info["final_obs"], final_info = _spaces.nest(fields, arrays[len(fields) :])
            if final_info:
                info["final_info"] = final_info
        return obs, reward, terminated, truncated, info


def as_array(name: str, value: ArrayLike) -> jax.Array:
    """Convert to a dtype that the engine reads. The engine does the casting and the checking."""
    array = jnp.asarray(value)
    if isinstance(value, np.ndarray) and value.dtype.kind in "iu":
        # with x64 off, JAX would silently wrap a wild int64 into range
        wrapped = value[value != value.astype(array.dtype)]
        if wrapped.size:
            raise ValueError(f"{name} {wrapped[0]} does not fit in {array.dtype}")
    if jnp.issubdtype(array.dtype, np.complexfloating):
        raise TypeError(f"{name} must hold real numbers, but has dtype {array.dtype}")
    if array.dtype.kind in "biu" or array.dtype in (np.float32, np.float64):
        return array
    return array.astype(np.float32)
