"""Fixtures for the tests of Python envs."""

import pytest

import shoal


@pytest.fixture(autouse=True)
def _forget_ids(forget_loaded_envs):
    pass


@pytest.fixture
def opened():
    """Return a function that notes a pool or a vector env, to be closed after the test."""
    made = []
    yield lambda envs: made.append(envs) or envs
    for envs in made:
        envs.close()


@pytest.fixture
def make(opened):
    return lambda env, *given, **named: opened(shoal.make(shoal.register_env(env), *given, **named))


@pytest.fixture
def pool_of(opened):
    return lambda env, *given, **named: opened(shoal.Pool(shoal.register_env(env), *given, **named))
