"""craftax's EnvState, whose attributes read and write the named state of a pure env."""

from __future__ import annotations

import dataclasses
import functools
import types
from typing import Any

import jax
import jax.numpy as jnp

from shoal._engine.description import ELAPSED
from shoal.compat.craftax._game import Member
from shoal.compat.craftax._games import GAMES, pure_env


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


def index_of(member: Member) -> tuple[Any, ...]:
    return (..., *member.place) if isinstance(member.place, tuple) else (..., member.place)


def widen(value: Any) -> Any:
    """Return a field in craftax's dtype. That has no integer but int32."""
    return value.astype(jnp.int32) if jnp.issubdtype(value.dtype, jnp.integer) else value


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
        game = GAMES[self._id]
        if name in game.derived:
            return game.derived[name](self)
        get = functools.cache(lambda field: self._get(field, AttributeError))

        def read(member: Member) -> Any:
            value = get(member.field or name)[index_of(member)]
            return value.astype(member.dtype or value.dtype)

        if name in game.structs:
            return Struct(**{key: read(member) for key, member in game.structs[name].items()})
        return read(game.parts.get(name, Member()))

    def _get(self, field: str, error: type[Exception]) -> Any:
        game, pure = GAMES[self._id], pure_env(self._id)
        if field not in pure.fields:
            names = dict.fromkeys([*pure.fields, *game.structs, *game.parts, *game.derived])
            raise error(f"the state has no {field!r}; it has {', '.join(names)}")
        return widen(pure.get(self._columns, field))

    def replace(self, **changes: Any) -> EnvState:
        """Return a copy with other values in some attributes."""
        game = GAMES[self._id]
        values: dict[str, Any] = {}

        def write(name: str, member: Member, given: Any) -> None:
            field = member.field or name
            old = values[field] if field in values else self._get(field, TypeError)
            if member.place == ():
                values[field] = given
            else:
                values[field] = (
                    jnp.asarray(old).at[index_of(member)].set(jnp.asarray(given, old.dtype))
                )

        for name, value in changes.items():
            if name in game.structs:
                for key, member in game.structs[name].items():
                    write(name, member, getattr(value, key))
            elif name not in game.derived:
                write(name, game.parts.get(name, Member()), value)
        pure = pure_env(self._id)
        columns = pure.set(self._columns, values)
        if "timestep" in changes:  # craftax's time limit counts it
            columns[ELAPSED] = pure.get(columns, "timestep")
        return EnvState(columns, self._id)
