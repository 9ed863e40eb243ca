"""The sharding of a custom call's results, on a mesh with explicit axes or in a shard_map.

In both, sharding is part of an array's type, so a loop's carry and a cotangent must keep theirs.
XLA cannot partition a custom call: it gathers the operands, and every device gets the whole
results. So they are resharded afterwards, which changes no value and sends nothing.
"""

from __future__ import annotations

import importlib
import itertools
import math
from typing import TYPE_CHECKING, Any, TypeVar

import jax
from jax.sharding import NamedSharding, PartitionSpec

if TYPE_CHECKING:
    from collections.abc import Callable, Hashable, Sequence

T = TypeVar("T")


def explicit(array: Any) -> NamedSharding | None:
    """Return the sharding of an array or a ShapeDtypeStruct, if its mesh has explicit axes."""
    is_typed = isinstance(array, jax.Array)
    sharding = jax.typeof(array).sharding if is_typed else getattr(array, "sharding", None)
    if not isinstance(sharding, NamedSharding):
        return None
    mesh = sharding.mesh.abstract_mesh
    types = zip(mesh.axis_names, mesh.axis_types or (), strict=False)
    names = {name for name, kind in types if kind == jax.sharding.AxisType.Explicit}
    # A ShapeDtypeStruct's sharding may also name axes that are left to the compiler.
    spec = (tuple(n for n in mesh_axes(entry) if n in names) or None for entry in sharding.spec)
    return NamedSharding(mesh, PartitionSpec(*spec)) if names else None


def mesh_axes(entry: Any) -> tuple[Any, ...]:
    """Return the names in one entry of a PartitionSpec."""
    return entry if isinstance(entry, tuple) else (entry,)


def reshard(tree: T, sharding: NamedSharding | None) -> T:
    """Give each leaf a sharding, unless that is None."""
    if sharding is None:
        return tree
    function = getattr(jax.sharding, "reshard", None)
    function = function or importlib.import_module("jax.experimental.shard").reshard  # JAX 0.6
    sharded: T = function(tree, sharding)
    return sharded


def replicate(array: T) -> T:
    """Gather an array on every device, if it is sharded over explicit axes."""
    own = explicit(array)
    return reshard(array, own and NamedSharding(own.mesh, PartitionSpec()))


def on_each_device(call: Callable[..., T], operands: Sequence[jax.Array]) -> T:
    """Make a call with whole operands on each device of their mesh, if they have one.

    XLA does that by itself for a call with no side effects, but refuses any other.
    """
    meshes = (jax.typeof(operand).sharding.mesh for operand in operands)
    mesh = next((mesh for mesh in meshes if mesh.size > 1), None)
    if mesh is None or jax.sharding.AxisType.Manual in mesh.axis_types:
        return call(*operands)

    module, check = "jax", "check_vma"
    if not hasattr(jax, "shard_map"):  # JAX 0.6.0
        module, check = "jax.experimental.shard_map", "check_rep"
    whole = dict.fromkeys(["in_specs", "out_specs"], jax.sharding.PartitionSpec())
    mapped = importlib.import_module(module).shard_map(call, mesh=mesh, **whole, **{check: False})
    results: T = jax.jit(mapped)(*map(replicate, operands))
    return results


def by_labels(
    operands: Sequence[Any],
    operand_labels: Sequence[Sequence[Hashable]],
    shape: Sequence[int],
    labels: Sequence[Hashable],
) -> NamedSharding | None:
    """Return a result's sharding: each axis is sharded as the first operand's axis with its label.

    An axis stays whole if the devices do not divide it, or if an earlier axis has taken them.
    """
    mesh, offered = None, []
    for operand, own in zip(operands, operand_labels, strict=True):
        if sharding := explicit(operand):
            mesh = sharding.mesh
            offered += [pair for pair in zip(own, sharding.spec, strict=False) if pair[1]]
    if mesh is None:
        return None

    spec: list[Any] = [None] * len(shape)
    taken: set[Any] = set()
    for (axis, label), (known, entry) in itertools.product(enumerate(labels), offered):
        names = set(mesh_axes(entry))
        fits = shape[axis] % math.prod(mesh.shape[name] for name in names) == 0
        if label == known and fits and not spec[axis] and not names & taken:
            spec[axis] = entry
            taken |= names
    return NamedSharding(mesh, PartitionSpec(*spec))


def by_shape(operands: Sequence[Any], result: Any) -> NamedSharding | None:
    """Return the sharding of a result whose axes have no names.

    That is its own, if it has one. Otherwise it follows the operands with the same leading axes,
    and first those with the same shape.
    """

    def prefixes(shape: Sequence[int]) -> list[tuple[int, ...]]:
        return [tuple(shape[: axis + 1]) for axis in range(len(shape))]

    shape = tuple(result.shape)
    ordered = sorted(operands, key=lambda operand: operand.shape != shape)
    labels = [prefixes(operand.shape) for operand in ordered]
    return explicit(result) or by_labels(ordered, labels, shape, prefixes(shape))


def varying_axes(array: Any) -> frozenset[Any]:
    """Return the axes of a shard_map over which an array differs."""
    aval = jax.typeof(array)
    return frozenset(aval.mat.varying if hasattr(aval, "mat") else getattr(aval, "vma", ()))


def vary(array: Any, axes: frozenset[Any]) -> Any:
    """Mark an array as differing over `axes`. Some versions of ffi_call forget to."""
    missing = tuple(axes - varying_axes(array)) if axes else ()
    if not missing:
        return array
    lax: Any = jax.lax
    return (
        lax.pcast(array, missing, to="varying")
        if hasattr(lax, "pcast")
        else lax.pvary(array, missing)
    )


def shard_like(tree: T, array: Any, rank: int) -> T:
    """Shard the first `rank` axes of each leaf as `array`'s are, if the mesh has explicit axes.

    With explicit sharding, a loop's carry must leave each iteration sharded as it entered.
    """
    if not (own := explicit(array)):
        return tree
    spec = PartitionSpec(*tuple(own.spec)[:rank])
    return reshard(tree, NamedSharding(own.mesh, spec))
