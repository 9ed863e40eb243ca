"""Registers and emits Shoal's custom calls."""

from __future__ import annotations

import contextlib
import functools
from typing import TYPE_CHECKING, Any

import jax
import jax.numpy as jnp
import numpy as np

from shoal import _core
from shoal._xla import barriers, sharding

if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping, Sequence

    from numpy.typing import ArrayLike


PURE_CALLS = [f"{k}_{call}" for k in ("pure", "resident") for call in ("reset", "step", "observe")]
PURE_CALLS += ["pure_get", "pure_set"]
OP_CALLS = ["op", "captured_op", "kernel"]

# The targets that mean the same in any process, and so may be in an exported program.
# `shoal.op.load_handler` adds users' handlers.
EXPORTABLE = {f"shoal_{call}_v1" for call in PURE_CALLS + OP_CALLS}


def register(name: str, on_cpu: Mapping[str, object], on_cuda: Mapping[str, object]) -> None:
    """Register a target for the CPU and for CUDA. Each mapping gives the handler of each stage."""
    jax.ffi.register_ffi_target(name, dict(on_cpu), platform="cpu")
    # The name must be in capitals: JAX accepts "cuda" too, but then never passes the handlers on.
    jax.ffi.register_ffi_target(name, dict(on_cuda), platform="CUDA")


def own_stages(call: str) -> tuple[dict[str, object], dict[str, object]]:
    """Return the CPU's and CUDA's handlers, by FFI stage, for one of the calls in src/xla."""
    on_cpu, on_cuda = _core.xla_handlers(f"shoal_{call}_v1")
    stages = "instantiate", "execute"
    return dict.fromkeys(stages, on_cpu), dict.fromkeys((*stages, "initialize"), on_cuda)


@functools.cache
def target(call: str) -> str:
    """Register one of the calls in src/xla, and return its name in XLA."""
    register(f"shoal_{call}_v1", *own_stages(call))
    return f"shoal_{call}_v1"


def is_cuda(device: Any) -> bool:
    """Return whether a device is NVIDIA's.

    The platform's name does not tell, since ROCm's is "gpu" too. A compile-only device may not say
    "cuda" anywhere, but has a numeric compute capability.
    """
    capability = str(getattr(device, "compute_capability", ""))
    return "cuda" in device.client.platform_version.lower() or capability[:1].isdigit()


def check_backend(device: Any = None) -> None:
    """Raise unless a device, by default JAX's default one, is a CPU or a CUDA GPU."""
    device = device or jax.config.jax_default_device
    if device is None or isinstance(device, str):
        device = jax.local_devices(backend=device)[0]
    if device.platform != "cpu" and not is_cuda(device):
        raise RuntimeError(
            f"Shoal serves only JAX's CPU and CUDA backends, but JAX is using {device.platform!r} "
            f"({device.device_kind}); set JAX_PLATFORMS=cpu, or work under "
            "jax.default_device(jax.devices('cpu')[0])"
        )


def run(
    name: str,
    operands: Sequence[Any],
    results: Sequence[jax.ShapeDtypeStruct],
    attributes: Mapping[str, Any],
    in_place: Iterable[tuple[int, int]] = (),
    has_side_effect: bool = False,
    vmap_method: str = "broadcast_all",
) -> list[jax.Array]:
    """Emit a custom call. `in_place` lists the (operand, result) indices that share a buffer."""
    function = jax.ffi.ffi_call(
        name,
        results,
        has_side_effect=has_side_effect,
        input_output_aliases=dict(in_place),
        vmap_method=vmap_method,
    )
    axes = frozenset().union(*map(sharding.varying_axes, operands))

    def call(*given: Any) -> list[jax.Array]:
        return [sharding.vary(x, axes) for x in function(*given, **attributes)]

    varying = [sharding.vary(x, axes) for x in operands]
    return list(barriers.call_between(call, varying, vmap_method == "sequential", has_side_effect))


def to_array(value: Any) -> jax.Array:
    """Like `jnp.asarray`, which in JAX 0.6 fails on an explicitly sharded array under vmap."""
    return value if isinstance(value, jax.Array) else jnp.asarray(value)


def wait_for_programs() -> None:
    """Wait for the programs with side effects that this thread has dispatched.

    A program that failed reports its error through its own results, so errors are ignored here.
    """
    with contextlib.suppress(Exception):
        jax.effects_barrier()


def is_traced(value: Any) -> bool:
    """Return whether any leaf of a pytree is a tracer."""
    return any(map(barriers.is_tracer, jax.tree.leaves(value)))


def as_array(name: str, value: ArrayLike) -> jax.Array:
    """Convert to a dtype that the engine reads. The engine does the casting and the checking."""
    if value is None:
        raise TypeError(f"{name} must hold real numbers, not None")
    if isinstance(value, int | np.generic):
        value = np.asarray(value)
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
