"""craftax's interface over Shoal's pure envs: `from shoal.compat import craftax`.

It stands in for the module `craftax.craftax_env`. Equal keys give craftax's episodes.
"""

from shoal import _registry
from shoal.compat.craftax import _games
from shoal.compat.craftax._env import Environment
from shoal.compat.craftax._state import EnvState

__all__ = ["EnvState", "Environment", "make_craftax_env_from_name", "make_craftax_env_from_params"]


def make_craftax_env_from_name(name: str, auto_reset: bool) -> Environment:
    """Return one of craftax's symbolic envs. With `auto_reset`, its `step` also resets."""
    if auto_reset and isinstance(name, str):
        name = name.replace("-Symbolic-AutoReset-", "-Symbolic-")
    _registry.check_id(name, _games.GAMES)
    return Environment(name, bool(auto_reset))


def make_craftax_env_from_params(classic: bool, symbolic: bool, auto_reset: bool) -> Environment:
    """Return Craftax-Classic or the full game. Only `symbolic=True` is available."""
    name = f"Craftax-{'Classic-' if classic else ''}{'Symbolic' if symbolic else 'Pixels'}-v1"
    return make_craftax_env_from_name(name, auto_reset)
