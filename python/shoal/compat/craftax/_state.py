"""craftax's EnvState, whose attributes read and write the named state of a pure env."""

from __future__ import annotations

import dataclasses
import functools
import types
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from shoal import _extras
from shoal._engine.description import ELAPSED, PHASE
from shoal._xla import ffi
from shoal.compat.craftax._game import Member
from shoal.compat.craftax._games import GAMES, pure_env
from shoal.jax import _operands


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


def narrow(name: str, given: Any, dtype: Any) -> tuple[Any, Any]:
    """Return numbers in a dtype, and which of them it cannot hold, or None if it holds any."""
    numbers = _operands.read_numbers(name, given)
    with np.errstate(invalid="ignore", over="ignore"):
        cast = numbers.astype(dtype)
    if jnp.issubdtype(dtype, jnp.floating) or np.can_cast(numbers.dtype, dtype):
        return cast, None
    is_lost = (cast != numbers) | ((cast < 0) != (numbers < 0))
    if not ffi.is_traced(is_lost) and is_lost.any():
        raise ValueError(f"{name} must hold whole numbers of 32 bits, not {numbers[is_lost][0]}")
    return cast, is_lost


@jax.tree_util.register_dataclass
@dataclasses.dataclass(frozen=True, eq=False)
class EnvState:
    """A game's state, as a pytree. It has the attributes of craftax's, but other leaves."""

    __module__ = "shoal.compat.craftax"  # pickles keep this name

    _columns: dict[str, jax.Array]  # the pure env's state
    _is_refused: jax.Array  # a traced `replace` since the last step had a bad value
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
        """Return a copy with other values in some attributes.

        A bad value raises, unless the call is traced. Its env then takes none of the values, and
        the reward of its next step is NaN.
        """
        game, axes = GAMES[self._id], jnp.shape(self._is_refused)
        values: dict[str, Any] = {}
        losses = []

        def write(name: str, member: Member, given: Any) -> None:
            field = member.field or name
            old = values[field] if field in values else self._get(field, TypeError)
            if member.place == ():
                values[field] = given
                return
            old, index = jnp.asarray(old), index_of(member)
            cast, is_lost = narrow(name, given, old.dtype)
            values[field] = old.at[index].set(cast)
            if is_lost is not None and ffi.is_traced(is_lost):
                each = jnp.broadcast_to(is_lost, old[index].shape)
                losses.append(each.reshape(*axes, -1).any(-1))

        for name, value in changes.items():
            if name in game.structs:
                for key, member in game.structs[name].items():
                    write(name, member, getattr(value, key))
            elif name not in game.derived:
                write(name, game.parts.get(name, Member()), value)
        return self._set(values, losses)

    def _set(self, values: dict[str, Any], losses: list[jax.Array]) -> EnvState:
        """Set fields, except in the envs that the engine refuses or that one of `losses` marks."""
        pure = pure_env(self._id)
        columns, error = pure.set(self._columns, values, with_error=True)
        if not ffi.is_traced(error) and error.any():
            pure.set(self._columns, values)  # raises, and names the value
        if "timestep" in values:  # craftax's time limit counts it
            columns[ELAPSED] = pure.get(columns, "timestep")

        is_refused = functools.reduce(jnp.logical_or, losses, error != 0)
        if losses:
            columns = {
                name: jnp.where(
                    jnp.expand_dims(is_refused, range(is_refused.ndim, new.ndim)),
                    self._columns[name],
                    new,
                )
                for name, new in columns.items()
            }
        return EnvState(columns, self._is_refused | is_refused, self._id)


def make_state(columns: dict[str, jax.Array], env_id: str) -> EnvState:
    """Return the state that a reset or a step leaves."""
    return EnvState(columns, jnp.zeros_like(columns[PHASE], bool), env_id)


def save_leaves(state: EnvState) -> dict[str, Any]:
    return {"columns": state._columns, "is_refused": state._is_refused}  # noqa: SLF001


def restore_leaves(state: EnvState, saved: dict[str, Any]) -> EnvState:
    return dataclasses.replace(state, _columns=saved["columns"], _is_refused=saved["is_refused"])


if flax := _extras.import_if_present("flax"):
    flax.serialization.register_serialization_state(EnvState, save_leaves, restore_leaves)
