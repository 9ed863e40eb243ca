"""shoal/threefry.h gives the keys and draws of the installed JAX."""

import ctypes
from pathlib import Path

import jax
import numpy as np
import pytest
from jax import random

import shoal
from envs.keyed import key_of
from support import ROOT, assert_same, compile_c

KEYS = [random.key(0), random.key(2024), random.wrap_key_data(np.uint32([2**32 - 1, 2**32 - 3]))]


@pytest.fixture(scope="module")
def call(tmp_path_factory):
    built = tmp_path_factory.mktemp("threefry") / "draws.so"
    source = Path(__file__).with_name("threefry_draws.c")
    compile_c("-O2", "-ffp-contract=off", "-shared", "-fPIC", source, "-o", built, "-lm")
    library = ctypes.CDLL(built)

    def convert(value):
        return ctypes.c_uint32(value) if isinstance(value, int) else value.ctypes

    return lambda name, *arguments: library[name](*map(convert, arguments))


def words(key):
    return np.array(random.key_data(key))


@pytest.fixture(scope="module")
def draw(call):
    def draw(name, key, shape, dtype, *arguments):
        out = np.empty(shape, dtype)
        call(name, words(key), out.size, out, *arguments)
        return out

    return draw


@pytest.mark.parametrize("seed", [0, 7, 2**31, 2**32, 2**63 - 1, 2**64, 3**80])
def test_seeds(call, seed):
    key = np.empty(2, np.uint32)
    call("seeded", np.uint64([seed % 2**64, seed >> 64]), key)
    assert_same(key, words(key_of(seed)))
    if seed < 2**63:
        assert_same(key, words(random.wrap_key_data(np.uint32([seed >> 32, seed % 2**32]))))
    if seed < 2**31:
        assert_same(key, words(random.key(seed)))


def test_keys(call):
    for key in KEYS:
        children = np.empty((5, 2), np.uint32)
        call("children", words(key), 5, children)
        assert_same(children, words(random.split(key, 5)))
        pair = np.array([words(key), [0, 0]], np.uint32)
        call("split", pair[0], pair[1])
        assert_same(pair, words(random.split(key)))
        for data in (0, 9, 2**32 - 1):
            call("fold_in", words(key), data, pair[0])
            assert_same(pair[0], words(random.fold_in(key, np.uint32(data))))


def test_bits_and_coins(draw):
    for key in KEYS:
        assert_same(draw("bits", key, (7, 9), np.uint32), np.array(random.bits(key, (7, 9))))
        assert_same(draw("bits", key, (), np.uint32), np.array(random.bits(key)))
        coins = draw("bernoulli", key, 999, bool, np.float32([0.3]))
        assert_same(coins, np.array(random.bernoulli(key, 0.3, (999,))))


@pytest.mark.parametrize(("low", "high", "atol"), [(0, 1, 0), (-1, 1, 0), (-0.3, 0.9, 2**-23)])
def test_uniform(draw, low, high, atol):
    for key in KEYS:
        ours = draw("uniform", key, 999, np.float32, np.float32([low, high]))
        assert_same(ours, np.array(random.uniform(key, (999,), minval=low, maxval=high)), atol)


def test_randint(draw):
    ranges = [(0, count) for count in (1, 2, 3, 5, 7, 10, 64, 255, 1000, 65535, 65536, 65537)]
    ranges += [(-9, 4), (3, 3), (5, 2), (0, 10**9), (-(2**31), 2**31 - 1)]
    for key in KEYS:
        for low, high in ranges:
            ours = draw("randint", key, 99, np.int32, np.int32([low, high]))
            assert_same(ours, np.array(random.randint(key, (99,), low, high)))


def test_normal_is_within_rounding_even_in_the_tails(draw):
    ours = draw("normal", KEYS[1], 10**6, np.float32)
    theirs = np.array(random.normal(KEYS[1], (10**6,)))
    assert np.abs(theirs).max() > 4.5
    np.testing.assert_allclose(ours, theirs, rtol=1e-6)


@pytest.mark.parametrize("size", [1, 16, 17, 2304, 5000])
def test_weighted_choice(draw, size):
    weights = np.random.default_rng(size).random(size, np.float32)
    weights[1:] *= weights[1:] > 0.6
    choose = jax.jit(lambda key, p: (random.choice(key, size, (20000,), p=p), p.cumsum()))
    sums = weights.copy()
    ours = draw("choice", KEYS[1], 20000, np.int32, sums, size)
    assert_same((ours, sums), tuple(map(np.array, choose(KEYS[1], weights))))


def test_choice_without_any_weight(draw):
    ours = draw("choice", KEYS[0], 3, np.int32, np.zeros(6, np.float32), 6)
    assert_same(ours, np.array(random.choice(KEYS[0], 6, (3,), p=np.zeros(6, np.float32))))


@pytest.mark.parametrize("count", [1, 8, 1625])
def test_permutation(draw, count):
    for key in KEYS:
        ours = draw("permutation", key, count, np.int32)
        assert_same(ours, np.array(random.permutation(key, count)))


@pytest.mark.usefixtures("forget_loaded_envs")
def test_a_users_env_gets_the_key_of_a_reset():
    env = shoal.jax.make(shoal.load_env(ROOT / "examples/coin.c"))
    for key in KEYS:
        assert env.reset(key)[1].obs == random.uniform(key)
    assert env.reset(seed=2024)[1].obs == random.uniform(random.key(2024))
