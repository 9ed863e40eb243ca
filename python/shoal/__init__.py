"""Batches of reinforcement-learning environments, stepped in C from NumPy or inside jax.jit."""

from shoal._pool import Pool
from shoal._registry import list_envs
from shoal._vector_env import VectorEnv, make
from shoal._vector_env import register_with_gymnasium as _register_with_gymnasium

__all__ = ["Pool", "VectorEnv", "list_envs", "make"]
__version__ = "0.1.0"

_register_with_gymnasium()
