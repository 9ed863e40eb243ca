"""Gymnasium spaces for the fields that the engine describes."""

from __future__ import annotations

import string
from typing import TYPE_CHECKING, Any

import numpy as np
from gymnasium import spaces

from shoal._engine import trees

if TYPE_CHECKING:
    from collections.abc import Sequence

    from numpy.typing import NDArray

    from shoal._engine.description import Description, Field


def whole_range(dtype: str) -> tuple[int, int]:
    """Return the least and the greatest value of a bool or integer dtype."""
    return (0, 1) if dtype == "bool" else (np.iinfo(dtype).min, np.iinfo(dtype).max)


def choices(field: Field) -> NDArray[Any]:
    """Return the number of choices for each element of a discrete field."""
    each = field.each_choices
    return np.full(field.shape, field.choices) if each is None else each.reshape(field.shape)


def starts(field: Field) -> NDArray[np.int64]:
    """Return the first choice of each element of a discrete field."""
    each = np.zeros(field.shape) if field.starts is None else field.starts.reshape(field.shape)
    return each.astype(np.int64)


def bounds(field: Field, widest: tuple[Any, Any]) -> list[NDArray[Any]]:
    """Return the low and the high bounds, with `widest` where the field has none."""
    defaults = field.range if any(field.range) else widest
    return [
        np.full(
            field.shape,
            default if each is None else each.reshape(field.shape),
            field.dtype,
        )
        for each, default in zip((field.low, field.high), defaults, strict=True)
    ]


def field_space(field: Field, has_strings: bool = False) -> spaces.Space[Any]:
    """Return one field's space. Text is a Text space if `has_strings`, and otherwise bytes."""
    dtype, shape = np.dtype(field.dtype), field.shape
    if field.is_text and has_strings:
        return spaces.Text(shape[0], min_length=0, charset=string.printable)
    if field.is_binary:
        return spaces.MultiBinary(shape[0] if len(shape) == 1 else shape)
    if field.choices:
        own = dtype.type if field.is_converted else np.int64
        if shape:
            return spaces.MultiDiscrete(choices(field), own, start=starts(field))
        return spaces.Discrete(field.choices, start=int(starts(field)))
    widest = (-np.inf, np.inf) if dtype.kind == "f" else whole_range(field.dtype)
    low, high = bounds(field, widest)
    return spaces.Box(low, high, dtype=dtype.type)


def parts_of(space: spaces.Space[Any]) -> dict[Any, spaces.Space[Any]] | None:
    """Return the parts of a Dict or a Tuple by key, or None for any other space."""
    if isinstance(space, spaces.Tuple):
        return dict(enumerate(space.spaces))
    return dict(space.spaces) if isinstance(space, spaces.Dict) else None


def as_space(tree: Any) -> spaces.Space[Any]:
    """Convert nested dicts and tuples of spaces to Dict and Tuple spaces."""
    if isinstance(tree, dict):
        return spaces.Dict({key: as_space(part) for key, part in tree.items()})
    return spaces.Tuple(map(as_space, tree)) if isinstance(tree, tuple) else tree


def observation_space(outputs: Sequence[Field], has_strings: bool = False) -> spaces.Space[Any]:
    return as_space(trees.nest(outputs, [field_space(f, has_strings) for f in outputs])[0])


def action_space(spec: Description) -> spaces.Space[Any]:
    parts = {field.name: field_space(field) for field in spec.actions}
    if not parts:
        return field_space(spec.action)
    return as_space(trees.fill(trees.outline(list(parts)), parts))
