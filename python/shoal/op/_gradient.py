"""Connects an op to its gradient op through `jax.custom_vjp`.

Arrays are matched by name. The gradient op may take any input or output `x` of the op, and the
cotangent `d_y` of any float output. It returns `d_x` for some of the float inputs.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import jax
import jax.numpy as jnp

from shoal._xla import sharding

if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

    from shoal._core import Declaration, DeclaredArray, DeclaredAttribute


def names(specs: Sequence[DeclaredArray | DeclaredAttribute], prefix: str = "") -> list[str]:
    return [prefix + spec["name"] for spec in specs]


def floats(specs: Sequence[DeclaredArray]) -> list[DeclaredArray]:
    return [spec for spec in specs if "float" in spec["dtype"]]


def check(declared: Sequence[Declaration]) -> None:
    """Check that the op's names are distinct, and that its gradient uses only known ones."""
    op, *gradients = declared
    own = names(op["inputs"]) + names(op["outputs"])
    if repeated := [n for n in own if [*own, *names(op["attributes"])].count(n) > 1]:
        raise ValueError(f"{op['name']} uses the name {repeated[0]} twice")
    for gradient in gradients:
        for kind, used, known in (
            ("input", gradient["inputs"], own + names(floats(op["outputs"]), "d_")),
            ("output", gradient["outputs"], names(floats(op["inputs"]), "d_")),
            ("attribute", gradient["attributes"], names(op["attributes"])),
        ):
            if unknown := [name for name in names(used) if name not in known]:
                raise ValueError(
                    f"the {kind} {unknown[0]} of the gradient {gradient['name']} "
                    f"must be one of {known}"
                )


def differentiable(
    declared: Sequence[Declaration],
    run: Callable[[bool, Sequence[jax.Array]], list[jax.Array]],
    inputs: Sequence[jax.Array],
) -> list[jax.Array]:
    """Call the op, with its gradient attached. `run(is_gradient, operands)` emits either call."""
    op, *gradients = declared
    input_names, output_names = names(op["inputs"]), names(op["outputs"])
    needed = [name for gradient in gradients for name in names(gradient["inputs"])]
    given = [name for gradient in gradients for name in names(gradient["outputs"])]
    if not floats(op["outputs"]):
        return run(False, jax.lax.stop_gradient(inputs))

    shardings = list(map(sharding.explicit, inputs))

    @jax.custom_vjp
    def call(*arrays: jax.Array) -> list[jax.Array]:
        return run(False, arrays)

    def forward(*primals: Any) -> tuple[list[jax.Array], dict[str, jax.Array]]:
        for name, primal in zip(input_names, primals, strict=True):
            if (
                primal.perturbed
                and name in names(floats(op["inputs"]))
                and f"d_{name}" not in given
            ):
                raise TypeError(
                    f"{op['name']} has no gradient for {name}; give it a gradient op with the "
                    f"output d_{name}, or pass {name} through jax.lax.stop_gradient"
                )
        arrays = [primal.value for primal in primals]
        outputs = run(False, arrays)
        known = zip(input_names + output_names, arrays + outputs, strict=True)
        return outputs, {name: array for name, array in known if name in needed}

    def backward(residuals: dict[str, jax.Array], cotangents: Sequence[Any]) -> tuple[Any, ...]:
        known = dict(residuals)
        for name, cotangent in zip(names(op["outputs"], "d_"), cotangents, strict=True):
            is_zero = isinstance(cotangent, jax.custom_derivatives.SymbolicZero)
            if name in needed:
                known[name] = jnp.zeros(cotangent.shape, cotangent.dtype) if is_zero else cotangent
        results = run(True, [known[name] for name in needed]) if gradients else []
        found = dict(zip(given, results, strict=True))
        # On a mesh with explicit axes, a cotangent must be sharded as its input is.
        gradients_found = (found.get(f"d_{name}") for name in input_names)
        return tuple(map(sharding.reshard, gradients_found, shardings))

    call.defvjp(forward, backward, symbolic_zeros=True)
    # Under shard_map, marking an input that the devices share as varying makes JAX sum its
    # gradient.
    axes = frozenset().union(*map(sharding.varying_axes, inputs))
    return call(*(sharding.vary(array, axes) for array in inputs))
