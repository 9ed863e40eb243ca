"""Nested tuples and dicts of arrays. A field's name is its path in the tree, such as "a/0"."""

from __future__ import annotations

import ast
import math
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

if TYPE_CHECKING:
    from collections.abc import Callable, Collection

    from shoal._engine.description import Field

# A tree whose leaves are the names of fields.
Outline: TypeAlias = "str | tuple[Outline, ...] | dict[Any, Outline]"

# Starts the repr of a dict's key that could not stand in a name as it is.
ESCAPE = "\x1e"


def name_of(key: Any, must_escape: bool = False) -> str:
    """Return a dict's key as a part of a field's name."""
    if isinstance(key, str) and key.isprintable() and key and "/" not in key and not must_escape:
        return key
    plain = key.item() if hasattr(key, "item") else key  # a NumPy scalar's repr is no literal
    if type(plain) not in (str, int, bool):
        raise TypeError(f"the keys of a Dict must be strings or integers, not {key!r}")
    return ESCAPE + repr(plain).replace("/", "\\x2f")


def names_of(keys: Collection[Any], depth: int) -> list[str]:
    """Return a dict's keys as parts of names, which `outline` takes for no tuple and no array."""
    is_like_tuple = set(keys) == {str(index) for index in range(len(keys))}
    is_like_array = not depth and list(keys) == ["obs"]
    return [name_of(key, is_like_tuple or is_like_array) for key in keys]


def key_of(name: str) -> Any:
    return ast.literal_eval(name[1:]) if name.startswith(ESCAPE) else name


def outline(names: Sequence[str], depth: int = 0) -> Outline:
    """Return the tree that some fields' names describe, by the rules of shoal/types.h."""
    if list(names) == ["obs"] and not depth:
        return "obs"
    branches: dict[str, list[str]] = {}
    for name in names:
        branches.setdefault("".join(name.split("/")[depth : depth + 1]), []).append(name)
    if depth and len(names) == 1 and names[0].count("/") < depth:
        return names[0]
    if "" in branches:
        raise ValueError(f"the env's fields {list(names)} do not make a tree of names")

    tree = {key: outline(below, depth + 1) for key, below in branches.items()}
    numbers = [str(index) for index in range(len(tree))]
    if set(tree) == set(numbers):
        return tuple(map(tree.__getitem__, numbers))
    return {key_of(name): part for name, part in tree.items()}


def fill(form: Outline, leaves: Mapping[str, Any]) -> Any:
    """Return the tree with each name replaced by its value in `leaves`."""
    if isinstance(form, str):
        return leaves[form]
    if isinstance(form, tuple):
        return tuple([fill(part, leaves) for part in form])
    return {key: fill(part, leaves) for key, part in form.items()}


def apply(function: Callable[[Any], Any], tree: Any) -> Any:
    """Return the tree with `function` applied to each leaf."""
    if isinstance(tree, tuple):
        return tuple([apply(function, part) for part in tree])
    if isinstance(tree, dict):
        return {key: apply(function, part) for key, part in tree.items()}
    return function(tree)


def flatten(form: Outline, tree: Any, path: str = "action") -> dict[str, Any]:
    """Return a tree's leaves by name."""
    if isinstance(form, str):
        return {form: tree}
    if isinstance(form, dict):
        if not isinstance(tree, Mapping) or set(tree) != set(form):
            raise ValueError(f"{path} must be a dict with the keys {list(form)}")
    elif not isinstance(tree, tuple | list) or len(tree) != len(form):
        raise ValueError(f"{path} must be a tuple of {len(form)}")
    leaves: dict[str, Any] = {}
    for key, part in form.items() if isinstance(form, dict) else enumerate(form):
        leaves |= flatten(part, tree[key], f"{path}[{key!r}]")
    return leaves


def convert(form: Outline, tree: Any, converters: Mapping[str, Callable[[Any], Any]]) -> Any:
    """Return the tree with each leaf that `converters` names passed through its function."""
    leaves = flatten(form, tree)
    for name, function in converters.items():
        leaves[name] = function(leaves[name])
    return fill(form, leaves)


def select(form: Outline, tree: Any) -> Any:
    """Return a tree without the keys that its outline lacks."""
    if isinstance(form, dict):
        return {key: select(part, tree[key]) for key, part in form.items()}
    return tuple(map(select, form, tree)) if isinstance(form, tuple) else tree


def observation_outline(outputs: Sequence[Field]) -> Outline:
    return outline([field.name for field in outputs if not field.is_info])


def nest(outputs: Sequence[Field], values: Sequence[Any]) -> tuple[Any, dict[str, Any]]:
    """Arrange one value per output as (observation, info)."""
    obs: dict[str, Any] = {}
    info: dict[str, Any] = {}
    for field, value in zip(outputs, values, strict=True):
        (info if field.is_info else obs)[field.name] = value
    return fill(outline(list(obs)), obs), info


class Packer:
    """Turns a Tuple or a Dict of actions into the one array that the engine takes."""

    def __init__(self, fields: Sequence[Field], arrays: Any, as_array: Callable[..., Any]) -> None:
        """`arrays` is numpy or jax.numpy, and `as_array(name, value)` makes one of its arrays."""
        self.fields, self.arrays, self.as_array = fields, arrays, as_array
        self.form = outline([field.name for field in fields])

    def __call__(self, actions: Any, axes: tuple[int, ...]) -> Any:
        leaves, columns = flatten(self.form, actions), []
        for field in self.fields:
            name, shape = f"action {field.name!r}", (*axes, *field.shape)
            array = self.as_array(name, leaves[field.name])
            if array.shape != shape:
                raise ValueError(f"{name} must have shape {shape}, but has {array.shape}")
            if field.dtype == "float32":
                array = array.astype("float32")
            columns.append(array.astype(float).reshape(*axes, math.prod(field.shape)))
        return self.arrays.concatenate(columns, -1)


def library_of(leaf: Any) -> Any:
    """Return numpy or jax.numpy, whichever an array belongs to."""
    return np if isinstance(leaf, np.ndarray) else leaf.__array_namespace__()
