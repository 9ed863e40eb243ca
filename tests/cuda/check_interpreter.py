"""The stand-in's PTX interpreter, against XLA's CPU backend: both run the same JAX function."""

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from jax import lax

from support import assert_same

pytestmark = pytest.mark.parametrize("x64", [True], indirect=True)


def on_both(function, *arrays):
    devices = jax.devices("cuda")[0], jax.devices("cpu")[0]
    return [jax.device_get(jax.jit(function)(*jax.device_put(arrays, own))) for own in devices]


def draw_integers(random, dtype):
    limits = np.iinfo(dtype)
    wide = random.integers(limits.min, limits.max, 300, dtype, endpoint=True)
    small = random.integers(-70, 70, 300).astype(dtype)
    edges = np.array([limits.min, limits.max, 0, 1] * 20, dtype)
    return random.permutation(np.concatenate([wide, small, edges]))


@pytest.mark.parametrize("dtype", ["int8", "uint16", "int32", "uint32", "int64", "uint64"])
def test_integers(dtype, x64):
    random = np.random.default_rng(0)

    def compute(a, b):
        arithmetic = a + b, a - b, a * b, a // b, a % b, a // 7, abs(a), jnp.minimum(a, b), a < b
        bits = (
            a & b,
            a | ~b,
            a ^ b,
            a << (b % 80),
            a >> (b % 80),
            lax.clz(a),
            lax.population_count(a),
        )
        casts = [a.astype(other) for other in ("int8", "uint32", "int64", "float32", "float64")]
        across = a.sum(), a.max(), a.argmin(), a.cumsum(), jnp.zeros(8, dtype).at[b % 8].add(a)
        return arithmetic, bits, casts, across, jnp.clip(a, 0, b)

    assert_same(*on_both(compute, draw_integers(random, dtype), draw_integers(random, dtype)))


@pytest.mark.parametrize("dtype", ["float16", "bfloat16", "float32", "float64"])
def test_floats(dtype, x64):
    random = np.random.default_rng(0)

    def exact(a, b):
        arithmetic = a + b, a * b, -abs(a), jnp.maximum(a, b), jnp.floor(a), jnp.round(a)
        tests = a < b, a != b, ~(a >= b), jnp.isfinite(a)
        casts = [a.astype(other) for other in ("int32", "uint8", "float32", "float64")]
        return *arithmetic, *tests, *casts

    def close(a, b):
        a, b = (jnp.clip(jnp.nan_to_num(x), -9, 9) for x in (a, b))
        return a / (abs(b) + 1), jnp.exp(a), jnp.log(abs(a) + 2), jnp.sin(a), jnp.sqrt(abs(a))

    numbers = np.concatenate([random.normal(0, 50, 500), [0, 0.5, 2.5, np.inf, -np.inf, np.nan]])
    a, b = (random.permutation(numbers).astype(jnp.dtype(dtype)) for _ in range(2))
    np.testing.assert_array_equal(*np.array(on_both(exact, a, b), np.float64))
    error = 8 * float(jnp.finfo(dtype).eps)
    np.testing.assert_allclose(*np.array(on_both(close, a, b), np.float64), rtol=error, atol=error)


def test_a_transpose_and_random_bits(x64):
    def compute(x, key):
        return x.T + 1, x.sum(0), jax.random.bits(key, (99,))

    x = np.random.default_rng(0).integers(-9, 9, (70, 130), np.int32)
    assert_same(*on_both(compute, x, np.uint32([1, 2])))


def test_many_keys(x64):
    """From JAX 0.12.2, the blocks of this kernel meet at a cluster's barrier."""
    assert_same(*on_both(lambda key: jax.random.split(key, (25, 19)), np.uint32([1, 2])))


def test_a_switch_in_a_graph(x64):
    def turn(both):
        return both[0] + 1, lax.switch(both[0] % 3, [jnp.negative, jnp.square, jnp.flip], both[1])

    x = np.arange(9)
    assert_same(*on_both(lambda x: lax.while_loop(lambda both: both[0] < 7, turn, (0, x)), x))
