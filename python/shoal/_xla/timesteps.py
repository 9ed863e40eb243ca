"""The arrays of a step under JAX: the action that goes in, and the timestep that comes out.

src/xla/timestep.h reads the same buffers, in the same order.
"""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import jax
import jax.numpy as jnp
import numpy as np

from shoal._engine import trees
from shoal._xla import ffi

if TYPE_CHECKING:
    from collections.abc import Sequence

    from shoal._engine.description import Description, Field


def array_type(field: Field, axes: tuple[int, ...]) -> jax.ShapeDtypeStruct:
    """Return the type of a field's values with the leading axes `axes`. x64 decides its width."""
    return jax.ShapeDtypeStruct((*axes, *field.shape), jax.dtypes.canonicalize_dtype(field.dtype))


def output_types(spec: Description, axes: tuple[int, ...]) -> list[jax.ShapeDtypeStruct]:
    return [array_type(field, axes) for field in spec.outputs]


def step_column_types(spec: Description, axes: tuple[int, ...]) -> list[jax.ShapeDtypeStruct]:
    """Return the types of the reward, which is float32, and of the other step columns."""
    reward, *others = (array_type(field, axes) for field in spec.step_columns)
    return [jax.ShapeDtypeStruct(reward.shape, np.float32), *others]


def timestep_types(
    spec: Description, axes: tuple[int, ...], has_finals: bool
) -> list[jax.ShapeDtypeStruct]:
    """Return the types of a step's results, in the order in which src/xla writes them.

    They are the step columns, elapsed_step and the outputs. With `has_finals`, for same-step mode,
    the outputs and elapsed_step from before the reset follow.
    """
    counter, outputs = jax.ShapeDtypeStruct(axes, np.int32), output_types(spec, axes)
    finals = [*outputs, counter] if has_finals else []
    return [*step_column_types(spec, axes), counter, *outputs, *finals]


def elapsed_step(spec: Description, results: Sequence[jax.Array]) -> jax.Array:
    """Return the step counts among flat results that have the `timestep_types`."""
    return results[len(spec.step_columns)]


def nest_timestep(
    spec: Description, results: Sequence[jax.Array], error: jax.Array
) -> tuple[Any, jax.Array, jax.Array, jax.Array, dict[str, Any]]:
    """Turn flat results with the `timestep_types` into (obs, reward, the two flags, info)."""
    columns = {field.name: array for field, array in zip(spec.step_columns, results, strict=False)}
    counts, *arrays = results[len(spec.step_columns) :]
    fields = spec.outputs
    obs, own_info = trees.nest(fields, arrays[: len(fields)])
    info: dict[str, Any] = {"elapsed_step": counts, "error": error, **own_info}
    if added := [field.name for field in spec.step_columns if field.is_info]:
        info |= trees.fill(trees.outline(added), columns)
    if finals := arrays[len(fields) :]:
        info["final_obs"], final_info = trees.nest(fields, finals[:-1])
        info["final_info"] = {"elapsed_step": finals[-1], **final_info}
    reward, terminated, truncated, *_ = results
    return obs, reward, terminated, truncated, info


def read_actions(spec: Description, actions: Any, axes: tuple[int, ...]) -> jax.Array:
    """Return the actions as one array of the right shape, packing those of a Tuple or a Dict."""
    if spec.actions:
        actions = trees.Packer(spec.actions, jnp, ffi.as_array)(actions, axes)
    array, shape = ffi.as_array("action", actions), (*axes, *spec.action.shape)
    if array.shape != shape:
        raise ValueError(f"action must have shape {shape}, a row per env, but has {array.shape}")
    return jax.lax.stop_gradient(array)
