"""Two whole episodes of each task of dm_control's suite, for `make verify-mujoco`."""

import pytest

import shoal
from envs.dm_control.lockstep import check_beside_dm_control


@pytest.mark.parametrize("env_id", shoal.list_envs("dm_control"))
def test_dm_control(env_id):
    check_beside_dm_control(env_id, episodes=2, steps=1000)
