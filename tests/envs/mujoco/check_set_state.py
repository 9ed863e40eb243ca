"""A set state in each of Gymnasium's MuJoCo tasks, for `make verify-mujoco`."""

import pytest

import shoal
from envs.mujoco.set_state import check_set_state

IDS = shoal.list_envs("mujoco")


@pytest.mark.parametrize("env_id", IDS)
def test_on_mujoco(env_id):
    check_set_state(env_id, steps=40)


@pytest.mark.parametrize("env_id", [env_id for env_id in IDS if not env_id.startswith("Pusher")])
def test_on_the_fast_physics(env_id):
    check_set_state(env_id, "fast", steps=40)
