"""gymnax's interface over Shoal's pure envs: `from shoal.compat import gymnax`.

An `Environment` wraps a `shoal.jax.Env`. Its params are the env's physical constants and its time
limit, which each step may change, and `_tables` has those that gymnax represents differently.
"""

import sys as _sys
from collections.abc import Callable as _Callable
from typing import Any as _Any

from shoal import _registry
from shoal import jax as _jax
from shoal.compat._params import EnvParams
from shoal.compat.gymnax import _install
from shoal.compat.gymnax._env import Environment, EnvState
from shoal.compat.gymnax._spaces import spaces

__all__ = [
    "EnvParams",
    "EnvState",
    "Environment",
    "install",
    "make",
    "register",
    "registered_envs",
    "spaces",
]

registered_envs = _registry.list_envs()
_factories: dict[str, _Callable[..., _Any]] = {}


def make(
    env_id: str, *, six_values: bool = False, extra_info: bool = True, **options: _Any
) -> tuple[Environment, _Any]:
    """Return (env, params). `step` gives five values as before gymnax 1.0, or else six.

    Without `extra_info`, its info has only gymnax's keys.
    The options are those of `shoal.jax.make`, except that a reset is always in the same step.
    """
    if isinstance(env_id, str) and env_id in _factories:
        env = _factories[env_id](**options)
        return env, env.default_params
    pure = _jax.make(env_id, **options)
    if pure.autoreset != "same_step":
        raise ValueError("gymnax always resets in the same step; for another mode, use shoal.jax")
    env = Environment(pure, six_values, extra_info)
    return env, env.default_params


def register(env_id: str, factory: _Callable[..., _Any]) -> None:
    """Add an env that is written in JAX. `make` returns it as `factory(**options)` makes it."""
    if env_id in _factories or env_id in _registry.ENTRIES:
        raise ValueError(f"{env_id} is registered already")
    _factories[env_id] = factory
    registered_envs.append(env_id)


def install(*, six_values: bool = False) -> None:
    """Make `import gymnax` give this interface, for libraries that import it themselves.

    `six_values` becomes the default of that module's `make`.
    """
    _install.install(_sys.modules[__name__], six_values)
