"""The comparisons with MuJoCo on many more states and models, for `make verify-mujoco`."""

import pytest

from physics.moments import LinearPolicy, under_random_policy, under_trained_policy, wildly_bent
from physics.oracle import COVERED_IDS, MOST_TIES, Referee, check_beside_reference, check_float32
from physics.random_models import check_random_model

NUM_ENVS = 32
every_id = pytest.mark.parametrize("env_id", COVERED_IDS)


@every_id
@pytest.mark.parametrize("is_trained", [False, True], ids=["random", "trained"])
def test_policies(env_id, is_trained):
    if is_trained:
        moments = list(under_trained_policy(env_id, LinearPolicy(env_id, 20), NUM_ENVS, 64))
    else:
        moments = list(under_random_policy(env_id, NUM_ENVS, 64))
    assert Referee(env_id, NUM_ENVS).count_ties(moments) <= 0.001
    check_float32(Referee(env_id, NUM_ENVS, "fast32").errors(moments))


@every_id
def test_wild_poses(env_id):
    assert Referee(env_id, NUM_ENVS).count_ties(wildly_bent(env_id, NUM_ENVS, 64)) <= MOST_TIES


@every_id
def test_episodes(env_id):
    check_beside_reference(env_id, 2, 350, max_episode_steps=150)


@pytest.mark.parametrize("seed", range(100, 300))
@pytest.mark.parametrize("task", ["Ant-v5", "Humanoid-v5", "HalfCheetah-v5"])
def test_a_random_model(task, seed, tmp_path):
    check_random_model(task, seed, tmp_path)
