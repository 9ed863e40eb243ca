"""Batches of reinforcement-learning environments, stepped in C from NumPy or inside jax.jit.

`make` returns a Gymnasium vector env. `Pool` is the batch of envs under it, which can also step
subsets, run asynchronously and take snapshots. `shoal.jax` has the same envs as pure functions,
`shoal.ray` spreads a pool over a cluster, and `shoal.compat` has other libraries' interfaces.
`shoal.torch` takes and returns tensors. `shoal.wrappers` has the wrappers that the engine runs.
`Env` is the one env that `gymnasium.make("shoal/ID")` returns. `list_envs` names the built-in envs,
`load_env` adds one from a C file, and `register_env` one that is written in Python.
"""

import importlib as _importlib
import typing as _typing

from shoal import wrappers as wrappers
from shoal._engine.snapshot import Snapshot
from shoal._pool import Pool
from shoal._python_envs import register_env
from shoal._registry import list_envs
from shoal._single_env import Env
from shoal._toolchain.build import CompileError
from shoal._user_envs import load_env
from shoal._vector_env import VectorEnv, make

__all__ = [
    "CompileError",
    "Env",
    "Pool",
    "Snapshot",
    "VectorEnv",
    "list_envs",
    "load_env",
    "make",
    "register_env",
]
__version__ = "0.2.0"

if _typing.TYPE_CHECKING:
    from shoal import jax as jax
    from shoal import op as op
    from shoal import ray as ray
    from shoal import torch as torch
else:

    def __getattr__(name: str) -> object:
        if name in ("jax", "op", "ray", "torch"):  # each needs an extra, so is imported on use
            return _importlib.import_module(f"shoal.{name}")
        raise AttributeError(f"module 'shoal' has no attribute {name!r}")
