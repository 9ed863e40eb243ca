"""gymnax's own spaces if it is installed, since callers test for them, and otherwise stand-ins."""

from __future__ import annotations

import sys
import types
from typing import Any

import gymnasium
import jax
import numpy as np

from shoal import _extras
from shoal.compat._spaces import Box, Dict, Discrete, Tuple

WAS_GYMNAX_IMPORTED = sys.modules.get("gymnax") is not None  # by other code than this
GYMNAX = _extras.import_if_present("gymnax")

spaces: Any = (
    GYMNAX.environments.spaces
    if GYMNAX
    else types.SimpleNamespace(Discrete=Discrete, Box=Box, Dict=Dict, Tuple=Tuple)
)


def convert(space: gymnasium.Space[Any], scalar_bounds: bool = False) -> Any:
    """Return gymnax's form of a space. With `scalar_bounds`, a uniform bound is one number."""
    if isinstance(space, gymnasium.spaces.Dict):
        return spaces.Dict({name: convert(part, scalar_bounds) for name, part in space.items()})
    if isinstance(space, gymnasium.spaces.Tuple):
        return spaces.Tuple([convert(part, scalar_bounds) for part in space])
    if isinstance(space, gymnasium.spaces.Discrete):
        return spaces.Discrete(int(space.n))
    if isinstance(space, gymnasium.spaces.MultiDiscrete):  # such as a stack of Discretes
        space = gymnasium.spaces.Box(space.start, space.start + space.nvec - 1, dtype=np.int32)
    if isinstance(space, gymnasium.spaces.MultiBinary):
        space = gymnasium.spaces.Box(0, 1, space.shape, np.int8)
    if not isinstance(space, gymnasium.spaces.Box):
        raise TypeError(f"gymnax has no space like {space}")
    dtype = jax.dtypes.canonicalize_dtype(space.dtype)
    low, high = (
        bound.flat[0] if scalar_bounds and np.unique(bound).size == 1 else bound
        for bound in (space.low.astype(dtype), space.high.astype(dtype))
    )
    return spaces.Box(low, high, space.shape, dtype)
