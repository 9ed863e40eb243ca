"""Fixtures for the tests of users' envs."""

import pytest


@pytest.fixture(autouse=True)
def _forget(forget_loaded_envs):
    """Unregister the envs that a test has loaded, which every test here does."""
