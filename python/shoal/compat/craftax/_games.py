"""The games by id, and the pure envs that play them."""

import functools

from shoal.compat.craftax import _classic, _full
from shoal.jax import Env

GAMES = {"Craftax-Classic-Symbolic-v1": _classic.GAME, "Craftax-Symbolic-v1": _full.GAME}


@functools.cache
def pure_env(env_id: str, resets: bool = False) -> Env:
    """Return a game's env. The two forms take each other's states."""
    return Env(env_id, autoreset="same_step" if resets else "disabled")
