"""gymnax's `Environment` and `EnvState`, over a pure env."""

from __future__ import annotations

import dataclasses
import math
from typing import TYPE_CHECKING, Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

from shoal._engine import trees
from shoal._engine.description import ELAPSED
from shoal._env_base import describe
from shoal._xla import ffi
from shoal.compat.gymnax import _params, _spaces, _unpacking
from shoal.jax import _keys

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

    from shoal.jax import Env


class EnvState(NamedTuple):
    """An env's state. `columns` is a pure env's state, which its `get`, `set` and `render` take."""

    columns: dict[str, jax.Array]

    @property
    def time(self) -> jax.Array:
        """The number of steps so far in the episode."""
        return self.columns[ELAPSED]


EnvState.__module__ = "shoal.compat.gymnax"


@dataclasses.dataclass(eq=False)
class Environment:
    """One env, with gymnax's methods. Callers add `vmap`, and may assign to its attributes."""

    __module__ = "shoal.compat.gymnax"  # pickles keep this name

    _pure: Env
    six_values: bool = False
    extra_info: bool = True

    def __post_init__(self) -> None:
        describe(self._pure).check_one_reward("gymnax")
        self._translator = _params.Translator(self._pure)
        outputs = describe(self._pure).outputs
        self.obs_shape = trees.nest(outputs, [field.shape for field in outputs])[0]

    @property
    def name(self) -> str:
        """The id of the env."""
        return self._pure.id

    @property
    def default_params(self) -> Any:
        """The params that the env was made with."""
        return self._translator.defaults()

    @property
    def num_actions(self) -> int:
        """The number of discrete actions, or the size of a continuous one."""
        action = describe(self._pure).action
        return action.choices or math.prod(action.shape)

    @property
    def _has_jax_reference(self) -> bool:
        """Whether the reference has this interface, so that its keys, infos and bounds apply."""
        return _keys.has_step_key(describe(self._pure))

    def action_space(self, params: Any = None) -> Any:
        """Return one env's action space."""
        return _spaces.convert(self._bounded(params).action_space, self._has_jax_reference)

    def observation_space(self, params: Any = None) -> Any:
        """Return one env's observation space."""
        if declared := self._translator.table.observation_bounds:
            low, high, dtype = declared(self.default_params if params is None else params)
            return _spaces.spaces.Box(low, high, self.obs_shape, jnp.dtype(dtype))
        return _spaces.convert(self._bounded(params).observation_space, self._has_jax_reference)

    def _bounded(self, params: Any) -> Any:
        """Return an env whose spaces have the bounds of `params`. Traced params are ignored."""
        known = {
            name: value
            for name, value in self._translator.changes(params).items()
            if name in self._translator.values and not ffi.is_traced(value)
            if np.ndim(value) == 0 and math.isfinite(value)
        }
        spec = describe(self._pure)
        return type(self._pure)(spec.id, **{**spec.given_options, **known}) if known else self._pure

    def reset(self, key: jax.Array, params: Any = None) -> tuple[Any, EnvState]:
        """Start an episode, and return (obs, state)."""
        state, timestep = self._pure.reset(key, params=self._translator.changes(params))
        return timestep.obs, EnvState(state)

    def step(
        self, key: jax.Array, state: EnvState, action: ArrayLike, params: Any = None
    ) -> tuple[Any, ...]:
        """Return (obs, state, reward, done, info), or with `done` as terminated and truncated."""
        _unpacking.check_caller(self.six_values)
        # gymnax accepts a scalar for an action of one element, and the reverse
        shape = (*state.time.shape, *describe(self._pure).action.shape)
        if not describe(self._pure).actions and math.prod(shape) == 1 == jnp.asarray(action).size:
            action = jnp.asarray(action).reshape(shape)
        changes = self._translator.changes(params)
        if self._has_jax_reference:
            keyed = _keys.with_step_key(state.columns, key)
            columns, timestep = self._pure.step(keyed, action, changes)
        else:
            columns, timestep = self._pure.step(state.columns, action, changes, key=key)

        obs, reward, terminated, truncated, info = timestep
        final_obs = info.pop("final_obs")
        info = self._adapt_info(info)
        table = self._translator.table
        done = terminated if self.six_values else terminated | truncated
        if table.has_discount or self.extra_info:
            info["discount"] = (~done).astype(table.discount_dtype or reward.dtype)
        reward = reward.astype(table.reward_dtype or reward.dtype)
        if not self.six_values:
            return obs, EnvState(columns), reward, done, info
        info |= {"terminated": terminated, "truncated": truncated, "final_observation": final_obs}
        return obs, EnvState(columns), reward, terminated, truncated, info

    def _adapt_info(self, info: dict[str, Any]) -> dict[str, Any]:
        """Return the entries that a step's info keeps. gymnax's own are from before any reset."""
        del info["elapsed_step"], info["final_info"]["elapsed_step"]
        finals = info["final_info"] or info.pop("final_info")
        return (info if self.extra_info else {}) | (finals if self._has_jax_reference else {})

    def get_obs(self, state: EnvState, params: Any = None, key: Any = None) -> Any:
        """Return a state's observation."""
        return self._pure.observe(state.columns)

    def _assigned(self) -> dict[str, Any]:
        """Return the attributes that callers have added, such as a wrapper's own `step`."""
        own = ("_pure", "six_values", "extra_info", "_translator", "obs_shape")
        return {name: value for name, value in vars(self).items() if name not in own}

    # Equal envs share compilations, where they are static arguments.
    def _identity(self) -> tuple[Any, ...]:
        assigned = {name: id(value) for name, value in self._assigned().items()}
        return self._pure, self.six_values, self.extra_info, self.obs_shape, assigned

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Environment) and self._identity() == other._identity()

    def __hash__(self) -> int:
        return hash(self._pure)

    def __reduce__(self) -> tuple[Any, ...]:
        state = self._assigned() | {"obs_shape": self.obs_shape}
        return type(self), (self._pure, self.six_values, self.extra_info), state
