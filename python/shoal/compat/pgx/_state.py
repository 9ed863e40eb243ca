"""Pgx's `State`, around the state of a pure env."""

from __future__ import annotations

import dataclasses
import functools
from typing import TYPE_CHECKING, Any, Literal, Self, TypeAlias

import jax
import jax.export
import numpy as np

import shoal.jax
from shoal._engine.description import CURRENT_PLAYER
from shoal._families.pgx import visualizer

if TYPE_CHECKING:
    from pathlib import Path

ColorTheme: TypeAlias = Literal["light", "dark"]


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

    def to_svg(self, *, color_theme: ColorTheme | None = None, scale: float | None = None) -> str:
        """Return Pgx's picture of the game, or of a batch as a grid."""
        return str(to_drawable(self).to_svg(color_theme=color_theme, scale=scale))

    def save_svg(
        self,
        filename: str | Path,
        *,
        color_theme: ColorTheme | None = None,
        scale: float | None = None,
    ) -> None:
        """Write the picture that `to_svg` returns."""
        to_drawable(self).save_svg(filename, color_theme=color_theme, scale=scale)

    def _repr_html_(self) -> str:
        return self.to_svg()


def to_drawable(state: State) -> Any:
    """Return a state of Pgx's that has the same picture."""
    if not isinstance(state, State):
        raise TypeError(f"this needs a state of shoal.compat.pgx, not {type(state)}")
    axes = np.shape(state.current_player)
    if len(axes) > 1 or 0 in axes:
        raise ValueError(f"a picture shows one game or one axis of games, not the shape {axes}")
    get = functools.partial(pure_env(state.env_id).get, state._columns)  # noqa: SLF001
    return visualizer.make_state(state.env_id, visualizer.read_fields(state.env_id, get), axes)


jax.export.register_pytree_node_serialization(
    State,
    serialized_name="shoal.compat.pgx.State",
    serialize_auxdata=lambda static: static[0].encode(),
    deserialize_auxdata=lambda data: (data.decode(),),
)
