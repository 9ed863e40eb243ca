"""Pgx's `Env` and `make`, on a pure env."""

from __future__ import annotations

import dataclasses
from typing import TYPE_CHECKING, Any, TypeAlias

import jax.numpy as jnp
import numpy as np

from shoal import _core, _registry
from shoal._engine.description import CURRENT_PLAYER, MASK, PHASE
from shoal._env_base import describe
from shoal._xla import ffi
from shoal.compat.pgx._state import State, pure_env
from shoal.jax import _keys

if TYPE_CHECKING:
    import jax
    from jax.typing import ArrayLike

EnvId: TypeAlias = str

# The version of each game's rules in Pgx, unless that is "v0".
VERSIONS = {
    "2048": "v2",
    "animal_shogi": "v2",
    "backgammon": "v2",
    "chess": "v2",
    "go_9x9": "v1",
    "go_19x19": "v1",
    "kuhn_poker": "v1",
    "shogi": "v1",
}
DRAW_IN_STEPS = "2048", "backgammon"


def available_envs() -> tuple[EnvId, ...]:
    """Return the ids that `make` takes."""
    return tuple(env_id.removeprefix("pgx/") for env_id in _registry.list_envs("pgx"))


def check_range(name: str, values: ArrayLike, count: int) -> None:
    given = np.ravel(np.asarray(values))
    for value in given[(given < 0) | (given >= count)][:1]:
        raise ValueError(f"{name} must be from 0 to {count - 1}, not {value}")


@dataclasses.dataclass(frozen=True)
class Env:
    """One game. Its methods take one state, or any leading axes of them, with or without `vmap`."""

    __module__ = "shoal.compat.pgx"  # pickles keep this name

    id: EnvId

    def __post_init__(self) -> None:
        if self.id in ("bridge_bidding", "sparrow_mahjong"):
            raise ValueError(f"Shoal does not have Pgx's {self.id}")
        if str(self.id).startswith("minatar-"):
            raise ValueError(f"Shoal has gymnax's MinAtar, and not {self.id}; see compat.gymnax")
        if self.id not in available_envs():
            _core.fail_unknown("game", str(self.id), list(available_envs()))

    @property
    def version(self) -> str:
        """The version of Pgx's rules for this game."""
        return VERSIONS.get(self.id, "v0")

    @property
    def num_players(self) -> int:
        """The number of players."""
        return len(pure_env(self.id).players)

    @property
    def num_actions(self) -> int:
        """The number of moves, legal or not."""
        return describe(pure_env(self.id)).action.choices

    @property
    def observation_shape(self) -> tuple[int, ...]:
        """The shape of one game's observation."""
        return describe(pure_env(self.id)).outputs[0].shape

    def init(self, key: Any) -> State:
        """Start a game."""
        columns, first = pure_env(self.id).reset(key)
        return State(
            current_player=first.info[CURRENT_PLAYER],
            observation=first.obs,
            rewards=first.reward,
            terminated=first.terminated,
            truncated=first.truncated,
            legal_action_mask=first.info[MASK],
            _step_count=first.info["elapsed_step"],
            _columns=columns,
            env_id=self.id,
        )

    def step(self, state: State, action: ArrayLike, key: Any = None) -> State:
        """Play a move. An illegal one loses, and a game that is over stays as it is."""
        columns = self._columns_of(state)
        is_over = state.terminated | state.truncated
        columns[PHASE] = jnp.asarray(is_over, columns[PHASE].dtype)  # callers may replace the flags
        if self.id in DRAW_IN_STEPS:
            if key is None:
                raise TypeError(f"{self.id} has chance moves, so call step(state, action, key)")
            columns = _keys.with_step_key(columns, key, is_move_key=True)

        columns, timestep = pure_env(self.id).step(columns, action)
        if not ffi.is_traced((action, is_over)):
            check_range("action", np.where(is_over, 0, action), self.num_actions)
        terminated = state.terminated | timestep.terminated
        return State(
            current_player=timestep.info[CURRENT_PLAYER],
            observation=timestep.obs,
            rewards=timestep.reward,
            terminated=terminated,
            truncated=state.truncated,
            legal_action_mask=timestep.info[MASK] | state.terminated[..., None],
            _step_count=state._step_count + (timestep.info["error"] == 0),  # noqa: SLF001
            _columns=columns,
            env_id=self.id,
        )

    def observe(self, state: State, player_id: ArrayLike | None = None) -> jax.Array:
        """Return what a player sees, by default the one to move."""
        columns = self._columns_of(state)
        if player_id is None:
            return jnp.asarray(pure_env(self.id).observe(columns))
        if not ffi.is_traced(player_id):
            check_range("player_id", player_id, self.num_players)
        views = pure_env(self.id, obs_per_player=True).observe(columns)
        axes = jnp.shape(state.current_player)
        index = jnp.broadcast_to(player_id, axes).reshape(axes + (1,) * (views.ndim - len(axes)))
        return jnp.take_along_axis(views, index, len(axes), mode="clip").squeeze(len(axes))

    def _columns_of(self, state: State) -> dict[str, jax.Array]:
        if not isinstance(state, State) or state.env_id != self.id:
            found = f"one of {state.env_id}" if isinstance(state, State) else type(state)
            raise TypeError(f"this needs a state of shoal.compat.pgx's {self.id}, not {found}")
        return dict(state._columns)  # noqa: SLF001


def make(env_id: EnvId) -> Env:
    """Return one of the games of `available_envs()`."""
    return Env(env_id)
