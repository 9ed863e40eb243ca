"""A set state in each task of dm_control's suite, for `make verify-mujoco`."""

import pytest

import shoal
from envs.dm_control.set_state import check_set_state
from envs.dm_control.test_randomisation import FAST_IDS


@pytest.mark.parametrize("env_id", shoal.list_envs("dm_control"))
def test_on_mujoco(env_id):
    check_set_state(env_id, steps=12)


@pytest.mark.parametrize("env_id", FAST_IDS)
def test_on_the_fast_physics(env_id):
    check_set_state(env_id, "fast", steps=12)
