"""Batches of reinforcement-learning environments, stepped in C from NumPy or inside jax.jit."""

import importlib as _importlib
import typing as _typing

from shoal._pool import Pool
from shoal._registry import list_envs
from shoal._snapshot import Snapshot
from shoal._vector_env import VectorEnv, make
from shoal._vector_env import register_with_gymnasium as _register_with_gymnasium

__all__ = ["Pool", "Snapshot", "VectorEnv", "list_envs", "make"]
__version__ = "0.1.0"

_register_with_gymnasium()

if _typing.TYPE_CHECKING:
    from shoal import jax as jax
else:

    def __getattr__(name: str) -> object:
        if name == "jax":  # an extra, so imported on first use
            return _importlib.import_module("shoal.jax")
        raise AttributeError(f"module 'shoal' has no attribute {name!r}")
