"""gymnax's own spaces if it is installed, since callers test for them, and otherwise stand-ins."""

from __future__ import annotations

import sys
import types
from typing import Any

import gymnasium
import jax
import jax.numpy as jnp
import numpy as np

from shoal import _extras

WAS_GYMNAX_IMPORTED = sys.modules.get("gymnax") is not None  # by other code than this
GYMNAX = _extras.import_if_present("gymnax")


class Discrete:
    def __init__(self, num_categories: int) -> None:
        self.n, self.shape, self.dtype = num_categories, (), jnp.int32

    def sample(self, key: jax.Array) -> jax.Array:
        return jax.random.randint(key, (), 0, self.n, self.dtype)

    def contains(self, x: Any) -> Any:
        return jnp.logical_and(x >= 0, x < self.n)


class Box:
    def __init__(self, low: Any, high: Any, shape: Any, dtype: Any = jnp.float32) -> None:
        self.low, self.high, self.shape, self.dtype = low, high, shape, dtype

    def sample(self, key: jax.Array) -> jax.Array:
        return jax.random.uniform(key, self.shape, float, self.low, self.high).astype(self.dtype)

    def contains(self, x: Any) -> Any:
        return jnp.all((x >= self.low) & (x <= self.high))


class Dict:
    def __init__(self, spaces: dict[Any, Any]) -> None:
        self.spaces, self.num_spaces = spaces, len(spaces)

    def sample(self, key: jax.Array) -> dict[str, Any]:
        keys = jax.random.split(key, len(self.spaces))
        return {name: s.sample(k) for (name, s), k in zip(self.spaces.items(), keys, strict=True)}

    def contains(self, x: Any) -> Any:
        return jnp.array([space.contains(x[name]) for name, space in self.spaces.items()]).all()


class Tuple:
    def __init__(self, spaces: list[Any]) -> None:
        self.spaces, self.num_spaces = spaces, len(spaces)

    def sample(self, key: jax.Array) -> tuple[Any, ...]:
        return tuple(Dict(dict(enumerate(self.spaces))).sample(key).values())

    def contains(self, x: Any) -> Any:
        return Dict(dict(enumerate(self.spaces))).contains(x)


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
