"""Pgx's `State`, around the state of a pure env."""

from __future__ import annotations

import dataclasses
import functools
from typing import Any, Self

import jax
import jax.export

import shoal.jax
from shoal._engine.description import CURRENT_PLAYER


@functools.cache
def pure_env(env_id: str, obs_per_player: bool = False) -> shoal.jax.Env:
    """Return a game's pure env. Both kinds take the same states."""
    return shoal.jax.make(f"pgx/{env_id}", autoreset="disabled", obs_per_player=obs_per_player)


@jax.tree_util.register_dataclass
@dataclasses.dataclass(frozen=True)
class State:
    """A game after `init` or `step`. It is a pytree, with the public attributes of Pgx's."""

    __module__ = "shoal.compat.pgx"  # pickles keep this name

    current_player: jax.Array
    observation: jax.Array
    rewards: jax.Array
    terminated: jax.Array
    truncated: jax.Array
    legal_action_mask: jax.Array
    _step_count: jax.Array
    _columns: dict[str, jax.Array]  # the pure env's state
    env_id: str = dataclasses.field(metadata={"static": True})

    def replace(self, **changes: Any) -> Self:
        """Return a copy with other attributes. Later steps follow a new `current_player`."""
        if CURRENT_PLAYER in changes:
            player = {CURRENT_PLAYER: changes[CURRENT_PLAYER]}
            changes["_columns"] = pure_env(self.env_id).set(self._columns, player)
        return dataclasses.replace(self, **changes)


jax.export.register_pytree_node_serialization(
    State,
    serialized_name="shoal.compat.pgx.State",
    serialize_auxdata=lambda static: static[0].encode(),
    deserialize_auxdata=lambda data: (data.decode(),),
)
