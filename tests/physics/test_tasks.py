"""Observations, rewards, flags, infos and resets of the fast physics, beside the references."""

import pytest

from envs.mujoco.references import varied_options
from physics.oracle import DISTINCT_IDS, GYMNASIUM_IDS, check_beside_reference
from support import long_but

V5_IDS = [env_id for env_id in GYMNASIUM_IDS if env_id.endswith("v5")]


@pytest.mark.parametrize("env_id", long_but([*V5_IDS, "CheetahRun-v1"], DISTINCT_IDS))
def test_episodes(env_id):
    check_beside_reference(env_id, 1, 20, max_episode_steps=15)


@pytest.mark.long
def test_a_humanoid_that_must_start_without_contacts():
    check_beside_reference("HumanoidWalk-v1", 2, 20, max_episode_steps=1)


@pytest.mark.parametrize("env_id", long_but(["Ant-v4", "Humanoid-v5"], GYMNASIUM_IDS))
@pytest.mark.parametrize("half", [0, 1])
def test_every_option_of_the_reference(env_id, half):
    check_beside_reference(env_id, 1, 20, max_episode_steps=15, **varied_options(env_id, half))
