"""Conversion of a pure env's arguments to the operands that src/xla/pure_targets.h lists."""

from __future__ import annotations

import operator
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeAlias

import jax
import jax.numpy as jnp
import numpy as np

from shoal import _core
from shoal._engine import arguments, fields
from shoal._engine.description import PHASE, Description, Field
from shoal._xla import ffi

if TYPE_CHECKING:
    from numpy.typing import NDArray

Axes: TypeAlias = tuple[int, ...]
State: TypeAlias = dict[str, jax.Array]

LIMIT = "max_episode_steps"


def is_wide(field: Field) -> bool:
    return np.dtype(field.dtype).itemsize == 8


def leaf_type(field: Field, axes: Axes) -> jax.ShapeDtypeStruct:
    """Return a state column's JAX type. A 64-bit value is two uint32, with x64 on or off."""
    if is_wide(field):
        return jax.ShapeDtypeStruct((*axes, *field.shape, 2), np.uint32)
    return jax.ShapeDtypeStruct((*axes, *field.shape), field.dtype)


def as_words(array: NDArray[Any]) -> NDArray[np.uint32]:
    return np.ascontiguousarray(array[..., None]).view(np.uint32)


def read_state(columns: tuple[Field, ...], state: State, env_id: str) -> tuple[State, Axes]:
    """Check a state, and return it with its leaves in the engine's order, and its env axes."""
    names = [field.name for field in columns]
    if not isinstance(state, Mapping) or set(state) != set(names):
        raise TypeError(
            f"the state must be one that {env_id}'s reset, step or restore returned, in shoal.jax "
            "and under the same wrappers"
        )
    axes = np.shape(state[PHASE])
    for field in columns:
        leaf, wanted = jax.typeof(state[field.name]), leaf_type(field, axes)
        if (leaf.shape, leaf.dtype) != (wanted.shape, wanted.dtype):
            raise ValueError(
                f"the state's {field.name!r} must be {wanted.dtype}{list(wanted.shape)} for "
                f"{env_id} with these options, but is {leaf.dtype}{list(leaf.shape)}"
            )
    return {name: jax.lax.stop_gradient(state[name]) for name in names}, axes


def key_words(key: Any) -> jax.Array:
    """Return the words of JAX keys, typed or raw, on a last axis."""
    dtype = getattr(key, "dtype", None)
    if dtype is not None and jnp.issubdtype(dtype, jax.dtypes.prng_key):
        key = jax.random.key_data(key)
    if getattr(key, "dtype", None) != np.uint32 or key.shape[-1:] not in ((1,), (2,), (4,)):
        raise TypeError(
            f"a key comes from jax.random.key, and only shoal.jax's reset also takes an integer, "
            f"as seed=. Not {key!r}"
        )
    return jnp.asarray(key)


def seed_words(seed: Any) -> jax.Array:
    """Return the words of integer seeds, the lowest first, on a last axis.

    A traced seed cannot be refused. A negative one that fits in 32 bits is read as those bits, in
    any dtype, so that it means the same with x64 on and off.
    """
    if ffi.is_traced(seed):
        array = jnp.asarray(seed)
        if not jnp.issubdtype(array.dtype, np.integer):
            raise TypeError(f"a seed must be an integer, not {array.dtype}")
        words = [array]
        if array.dtype.itemsize == 8:
            words.append(jnp.where((array < 0) & (~array >> 31 == 0), 0, array >> 32))
        return jnp.stack(words, -1).astype(np.uint32)

    seeds = np.asarray(seed, object)
    try:
        numbers = [operator.index(number) for number in seeds.flat]
        packed = b"".join(number.to_bytes(16, "little") for number in numbers)
    except TypeError:
        raise TypeError(f"a seed must be an integer, not {seed!r}") from None
    except OverflowError:
        raise ValueError(f"a seed must be from 0 to 2**128 - 1, not {seed!r}") from None
    return jnp.asarray(np.frombuffer(packed, "<u4").reshape(*seeds.shape, 4))


def spread(name: str, array: Any, axes: Axes, own: Axes = ()) -> jax.Array:
    """Broadcast over the env axes. The last axes, `own`, are each env's."""
    try:
        return jnp.broadcast_to(array, (*axes, *own))
    except (ValueError, TypeError):
        shape = np.shape(array)[: np.ndim(array) - len(own)]
        raise ValueError(f"{name} has shape {shape} over envs, but the envs have {axes}") from None


def read_numbers(name: str, value: Any) -> Any:
    """Return a JAX array for a value that holds any, and otherwise a NumPy one."""
    if any(isinstance(leaf, jax.Array) for leaf in jax.tree.leaves(value)):
        return jax.lax.stop_gradient(ffi.as_array(name, value))
    return arguments.as_numbers(name, value)


def spread_numbers(name: str, array: Any, axes: Axes, own: Axes) -> jax.Array:
    """Broadcast what `read_numbers` gave. Numbers from Python keep 64 bits, even with x64 off."""
    if isinstance(array, jax.Array) or array.dtype.itemsize == 1:
        return spread(name, array, axes, own)
    return spread(name, as_words(array.astype(float)), axes, (*own, 2))


def read_mask(mask: Any, axes: Axes) -> jax.Array:
    array = ffi.as_array("mask", True if mask is None else mask)
    if array.dtype != bool:
        raise TypeError(f"mask must hold bools, not {array.dtype}")
    return spread("mask", array, axes)


def read_values(named: Mapping[str, Field], values: Any, axes: Axes) -> dict[str, jax.Array]:
    """Return an operand for each field that `values` sets."""
    operands = {}
    for field, value in fields.pair_up(named, values):
        array = read_numbers(field.name, value)
        fields.check_shape(field.name, array.shape, field.shape)
        if array.shape == (1, *field.shape):  # one row of a pool's, which any axes may take
            array = array[0]
        operands[field.name] = spread_numbers(field.name, array, axes, field.shape)
    return operands


def read_limit(given: Any) -> Any:
    """Return time limits as int32. One that int32 cannot hold becomes 0, which is an error."""
    if given.dtype == np.int32:
        return given
    with np.errstate(invalid="ignore"):
        limit = given.astype(np.int32)
    return limit * ((limit == given) & ((limit < 0) == (given < 0)))


def read_params(spec: Description, params: Mapping[str, Any], axes: Axes) -> dict[str, jax.Array]:
    """Return an operand for each param, keyed by the letter that names it to the engine."""
    letters = {name: chr(ord("A") + own.index) for name, own in spec.params.items()} | {LIMIT: "l"}
    letters |= {field.name: chr(ord("0") + index) for index, field in enumerate(spec.array_params)}
    shapes = {field.name: field.shape for field in spec.array_params}
    operands = {}
    for name, value in params.items():
        if name not in letters:
            _core.fail_unknown("param", name, list(letters))
        array = read_numbers(name, value)
        own = shapes.get(name, ())
        fields.check_shape(name, array.shape, own)
        if name == LIMIT:
            operands["l"] = spread(name, read_limit(array), axes)
        else:
            floats = array if array.dtype.kind == "f" else array.astype(float)
            operands[letters[name]] = spread_numbers(name, floats, axes, own)
    return operands
