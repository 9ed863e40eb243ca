import pytest


@pytest.fixture(autouse=True)
def _forget(forget_loaded_envs):
    """Every test here loads envs."""
