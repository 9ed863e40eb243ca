"""craftax's two kinds of environment, with and without the automatic reset, over a pure env."""

from __future__ import annotations

import dataclasses
import functools
from typing import TYPE_CHECKING, Any, TypeAlias

import jax
import jax.numpy as jnp

from shoal._engine.description import PHASE
from shoal._env_base import describe
from shoal.compat import _achievements, _spaces
from shoal.compat._params import make_params
from shoal.compat.craftax import _params
from shoal.compat.craftax._games import GAMES, pure_env
from shoal.compat.craftax._state import EnvState, make_state
from shoal.jax import _keys

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

# The observation, the state, the reward, `done` and the info.
Transition: TypeAlias = tuple[jax.Array, EnvState, jax.Array, jax.Array, dict[str, jax.Array]]


@functools.partial(jax.jit, static_argnums=0)
def reset(env_id: str, key: jax.Array, changes: dict[str, Any]) -> tuple[jax.Array, EnvState]:
    columns, timestep = pure_env(env_id).reset(key, params=changes)
    return timestep.obs, make_state(columns, env_id)


@functools.partial(jax.jit, static_argnums=(0, 1))
def step(
    env_id: str, resets: bool, key: jax.Array, state: EnvState, action: Any, changes: dict[str, Any]
) -> Transition:
    pure, columns = pure_env(env_id, resets), columns_of(state)
    # craftax plays on past an episode's end, and takes an action beyond the last for NOOP
    columns = columns | {PHASE: jnp.zeros_like(columns[PHASE])}
    action = jnp.where(action < describe(pure).action.choices, action, 0)

    keyed = _keys.with_step_key(columns, key, is_move_key=not resets)
    columns, (obs, reward, terminated, truncated, info) = pure.step(keyed, action, changes)
    done = terminated | truncated
    achievements = (info["final_info"] if resets else info)["achievements"]
    info = _achievements.make_info(env_id, achievements, done)
    reward = jnp.where(state._is_refused, jnp.nan, reward.astype(jnp.float32))  # noqa: SLF001
    return obs, make_state(columns, env_id), reward, done, info


def checked(state: EnvState) -> EnvState:
    if not isinstance(state, EnvState):
        raise TypeError(
            f"the state must be one that this env's reset or step returned, not a {type(state)}"
        )
    return state


def columns_of(state: EnvState) -> dict[str, jax.Array]:
    return checked(state)._columns  # noqa: SLF001


@dataclasses.dataclass(unsafe_hash=True)
class Environment:
    """One game, with craftax's methods. Callers add `vmap`."""

    __module__ = "shoal.compat.craftax"  # pickles keep this name

    _id: str
    _auto_reset: bool

    @property
    def name(self) -> str:
        """craftax's name for the env."""
        return self._id if self._auto_reset else self._id.replace("-v1", "-NoAutoReset-v1")

    @property
    def default_params(self) -> Any:
        """The params that the env was made with."""
        return _params.defaults(self._id)

    def default_static_params(self) -> Any:
        """Return the value of `static_env_params`."""
        return make_params(dict(GAMES[self._id].static_params))

    @property
    def static_env_params(self) -> Any:
        """The sizes of the map and of the mobs' slots, which are fixed."""
        return self.default_static_params()

    @static_env_params.setter
    def static_env_params(self, given: Any) -> None:
        for name, value in GAMES[self._id].static_params.items():
            if getattr(given, name) != value:
                raise ValueError(f"Shoal fixes {name} at {value}, not {getattr(given, name)}")

    @property
    def num_actions(self) -> int:
        """The number of discrete actions."""
        return describe(pure_env(self._id)).action.choices

    def action_space(self, params: Any = None) -> Any:
        """Return one env's action space."""
        return _spaces.Discrete(self.num_actions)

    def observation_space(self, params: Any = None) -> Any:
        """Return one env's observation space."""
        return _spaces.Box(0.0, 1.0, pure_env(self._id).observation_space.shape, jnp.float32)

    def reset(self, key: jax.Array, params: Any = None) -> tuple[jax.Array, EnvState]:
        """Start an episode, and return (obs, state)."""
        return self.reset_env(key, params)

    def step(
        self, key: jax.Array, state: EnvState, action: ArrayLike, params: Any = None
    ) -> Transition:
        """Return (obs, state, reward, done, info), with a new episode's first two if it resets."""
        return self._step(self._auto_reset, key, state, action, params)

    def reset_env(self, rng: jax.Array, params: Any = None) -> tuple[jax.Array, EnvState]:
        """Do as `reset` does."""
        obs, state = reset(self._id, rng, _params.changes(self._id, params))
        return obs, state

    def step_env(
        self, rng: jax.Array, state: EnvState, action: ArrayLike, params: Any = None
    ) -> Transition:
        """Return what `step` does, but never reset."""
        return self._step(False, rng, state, action, params)

    def _step(
        self, resets: bool, key: Any, state: EnvState, action: Any, params: Any
    ) -> Transition:
        changes = _params.changes(self._id, params)
        transition: Transition = step(self._id, resets, key, checked(state), action, changes)
        return transition

    def get_obs(self, state: EnvState) -> Any:
        """Return a state's observation."""
        return pure_env(self._id).observe(columns_of(state))

    def is_terminal(self, state: EnvState, params: Any = None) -> Any:
        """Return whether the game is over, or has reached its time limit."""
        limit = (params or self.default_params).max_timesteps
        return GAMES[self._id].is_over(state) | (state.timestep >= limit)

    def discount(self, state: EnvState, params: Any = None) -> Any:
        """Return 0 for a terminal state, and otherwise 1."""
        return (~self.is_terminal(state, params)).astype(jnp.float32)
