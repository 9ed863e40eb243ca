"""Spaces with the interface of gymnax's, which other JAX libraries have copied."""

from typing import Any

import jax
import jax.numpy as jnp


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
