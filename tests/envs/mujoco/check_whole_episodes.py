"""What `make verify-mujoco` adds: every id over whole episodes."""

import pytest

import shoal
from envs.mujoco.references import check_beside_dm_control, check_beside_gymnasium
from support import DM_CONTROL_IDS, GYMNASIUM_MUJOCO_IDS


@pytest.mark.parametrize("env_id", GYMNASIUM_MUJOCO_IDS)
def test_gymnasium(env_id):
    check_beside_gymnasium(env_id, 3, max(500, 2 * shoal.Pool(env_id).max_episode_steps + 20))


@pytest.mark.parametrize("env_id", DM_CONTROL_IDS)
def test_dm_control(env_id):
    check_beside_dm_control(env_id, episodes=2, steps=1000)
