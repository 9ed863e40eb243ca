"""gymnax's interface over Shoal's pure envs: `from shoal.compat import gymnax`.

An `Environment` wraps a `shoal.jax.Env`. Its params are the env's physical constants and its time
limit, which each step may change, and `_tables` has those that gymnax represents differently.
"""

from typing import Any as _Any

from shoal import _registry
from shoal import jax as _jax
from shoal.compat.gymnax._env import Environment, EnvState
from shoal.compat.gymnax._spaces import spaces

__all__ = ["EnvState", "Environment", "make", "registered_envs", "spaces"]

registered_envs = _registry.list_envs()


def make(env_id: str, *, six_values: bool = False, **options: _Any) -> tuple[Environment, _Any]:
    """Return (env, params). `step` gives five values as before gymnax 1.0, or else six.

    The options are those of `shoal.jax.make`, except that a reset is always in the same step.
    """
    if "autoreset" in options:
        raise ValueError("gymnax always resets in the same step; for another mode, use shoal.jax")
    env = Environment(_jax.make(env_id, **options), six_values)
    return env, env.default_params
