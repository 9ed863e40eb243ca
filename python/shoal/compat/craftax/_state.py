"""craftax's EnvState, whose attributes read and write the named state of a pure env."""

from __future__ import annotations

import dataclasses
import types
from typing import TYPE_CHECKING, Any

import jax
import jax.numpy as jnp

from shoal._engine.description import ELAPSED
from shoal.compat.craftax._games import GAMES, pure_env

if TYPE_CHECKING:
    from collections.abc import Mapping

    from shoal.compat.craftax._game import Member


class Struct(types.SimpleNamespace):
    """A part of a state, such as its inventory."""

    def replace(self, **changes: Any) -> Struct:
        """Return a copy with other values in some members."""
        if unknown := changes.keys() - vars(self).keys():
            raise TypeError(f"there is no {min(unknown)!r} among {', '.join(vars(self))}")
        return Struct(**vars(self) | changes)


jax.tree_util.register_pytree_node(
    Struct,
    lambda struct: (tuple(vars(struct).values()), tuple(vars(struct))),
    lambda names, values: Struct(**dict(zip(names, values, strict=True))),
)


def from_field(value: Any, path: str, structs: Mapping[str, Mapping[str, Member]]) -> Any:
    """Return a field, or a group of them, in craftax's form. That has no integer but int32."""
    if isinstance(value, dict):
        return Struct(**{k: from_field(part, f"{path}/{k}", structs) for k, part in value.items()})
    if jnp.issubdtype(value.dtype, jnp.integer):
        value = value.astype(jnp.int32)
    if path not in structs:
        return value
    members = structs[path].items()
    return Struct(**{k: value[..., at].astype(dtype or value.dtype) for k, (at, dtype) in members})


def to_field(given: Any, old: Any, path: str, structs: Mapping[str, Mapping[str, Member]]) -> Any:
    """Return the value to set for craftax's form of a field or a group, given its old value."""
    if isinstance(old, dict):
        return {k: to_field(getattr(given, k), v, f"{path}/{k}", structs) for k, v in old.items()}
    if path not in structs:
        return given
    packed = old.astype(jnp.promote_types(old.dtype, jnp.int32))
    for name, member in structs[path].items():
        packed = packed.at[..., member.place].set(jnp.asarray(getattr(given, name), packed.dtype))
    return packed


@jax.tree_util.register_dataclass
@dataclasses.dataclass(frozen=True, eq=False)
class EnvState:
    """A game's state, as a pytree. It has the attributes of craftax's, but other leaves."""

    __module__ = "shoal.compat.craftax"  # pickles keep this name

    _columns: dict[str, jax.Array]  # the pure env's state
    _id: str = dataclasses.field(metadata={"static": True})

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return from_field(self._get(name, AttributeError), name, GAMES[self._id].structs)

    def _get(self, name: str, error: type[Exception]) -> Any:
        pure = pure_env(self._id)
        names = dict.fromkeys(field.partition("/")[0] for field in pure.fields)
        if name not in names:
            raise error(f"the state has no {name!r}; it has {', '.join(names)}")
        return pure.get(self._columns, name)

    def replace(self, **changes: Any) -> EnvState:
        """Return a copy with other values in some attributes."""
        values = {
            name: to_field(value, self._get(name, TypeError), name, GAMES[self._id].structs)
            for name, value in changes.items()
        }
        pure = pure_env(self._id)
        columns = pure.set(self._columns, values)
        if "timestep" in changes:  # craftax's time limit counts it
            columns[ELAPSED] = pure.get(columns, "timestep")
        return EnvState(columns, self._id)
