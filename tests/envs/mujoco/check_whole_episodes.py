"""Two whole episodes of each of Gymnasium's MuJoCo tasks, for `make verify-mujoco`."""

import pytest

import shoal
from envs.mujoco.references import check_beside_gymnasium


@pytest.mark.parametrize("env_id", shoal.list_envs("mujoco"))
def test_gymnasium(env_id):
    check_beside_gymnasium(env_id, 3, max(500, 2 * shoal.Pool(env_id).max_episode_steps + 20))
