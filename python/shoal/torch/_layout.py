"""The structure, dtypes and shapes of a pool's timestep, which a compiler needs before any step."""

from __future__ import annotations

import dataclasses
import json
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from shoal._engine import spaces, trees

if TYPE_CHECKING:
    from collections.abc import Sequence

    from gymnasium import Space

    from shoal._engine.description import Description, Field


@dataclasses.dataclass(frozen=True)
class Leaf:
    """The dtype and the shape of one env's row of a result."""

    dtype: str
    shape: tuple[int, ...] = ()


class Layout(NamedTuple):
    """A flattened timestep. It has only plain values, so equal envs pass the same guards."""

    form: trees.Outline
    names: tuple[str, ...]  # of the leaves in `form`
    types: str  # each leaf's dtype and shape, as JSON, since an operator takes no nested lists


def returned_dtype(dtype: str, keep_float64: bool) -> str:
    return "float32" if dtype == "float64" and not keep_float64 else dtype


def observation_space(spec: Description, keep_float64: bool) -> Space[Any]:
    """Return one env's observation space, in the dtypes of the tensors."""
    outputs = [
        dataclasses.replace(field, dtype=returned_dtype(field.dtype, keep_float64))
        for field in spec.outputs
    ]
    with np.errstate(over="ignore"):  # a bound beyond float32 becomes infinite, as a value does
        return spaces.observation_space(outputs)


def leaves_of(fields: Sequence[Field]) -> list[Leaf]:
    return [Leaf(field.dtype, field.shape) for field in fields]


def timestep_leaves(spec: Description, stats_keys: Sequence[str]) -> tuple[Any, ...]:
    """Return what `Pool.step` returns, with a `Leaf` for each array."""
    counter, flag = Leaf("int32"), Leaf("bool")
    obs, own_info = trees.nest(spec.outputs, leaves_of(spec.outputs))
    info = {"env_id": counter, "elapsed_step": counter, **own_info}
    if added := [field for field in spec.step_columns if field.is_info]:
        names = [field.name for field in added]
        info |= trees.fill(trees.outline(names), dict(zip(names, leaves_of(added), strict=True)))
    for key in stats_keys:
        info[key]["t"] = Leaf("float64")
    if spec.autoreset == "same_step":
        info |= {"final_obs": obs, "final_info": {"elapsed_step": counter, **own_info}}
    return obs, Leaf("float32", spec.step_columns[0].shape), flag, flag, info


def of_timestep(spec: Description, stats_keys: Sequence[str], keep_float64: bool) -> Layout:
    """Number the leaves of a pool's timestep, and list their types."""
    types: dict[str, tuple[str, tuple[int, ...]]] = {}

    def number(leaf: Leaf) -> str:
        name = str(len(types))
        types[name] = returned_dtype(leaf.dtype, keep_float64), leaf.shape
        return name

    form = trees.apply(number, timestep_leaves(spec, stats_keys))
    return Layout(form, tuple(types), json.dumps(list(types.values())))
