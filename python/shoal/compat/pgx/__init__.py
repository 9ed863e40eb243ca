"""Pgx's interface: `from shoal.compat import pgx`. The same keys and actions give Pgx's games."""

from shoal.compat.pgx._env import Env, EnvId, available_envs, make
from shoal.compat.pgx._pictures import save_svg, save_svg_animation, set_visualization_config
from shoal.compat.pgx._state import State

__all__ = [
    "Env",
    "EnvId",
    "State",
    "available_envs",
    "make",
    "save_svg",
    "save_svg_animation",
    "set_visualization_config",
]
