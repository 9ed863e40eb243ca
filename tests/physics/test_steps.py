"""One physics step of each covered id, against MuJoCo. check_at_length.py takes more states."""

import numpy as np
import pytest

from physics.moments import LinearPolicy, under_random_policy, under_trained_policy, wildly_bent
from physics.oracle import COVERED_IDS, GYMNASIUM_IDS, MOST_TIES, SUITE_IDS, Referee, check_float32
from support import long_but

BRIEF = ["Ant-v5", "HalfCheetah-v5", "Hopper-v5", "Humanoid-v5", "Swimmer-v5", "PointMassHard-v1"]


def test_how_many_ids_are_covered():
    assert (len(GYMNASIUM_IDS), len(SUITE_IDS)) == (20, 29)


@pytest.mark.parametrize("env_id", long_but(BRIEF, COVERED_IDS))
def test_random_policies_and_wild_poses(env_id):
    referee, moments = Referee(env_id, 16), list(under_random_policy(env_id, 16, 6))
    assert referee.count_ties(moments) == 0
    assert referee.count_ties(wildly_bent(env_id, 16, 4)) <= MOST_TIES
    check_float32(Referee(env_id, 16, "fast32").errors(moments))


@pytest.mark.long
def test_a_trained_cheetah():
    policy = LinearPolicy("HalfCheetah-v5", rounds=15)
    returns = policy.play(np.tile(policy.weights, (64, 1, 1)), seed=99, horizon=150)
    assert returns.mean() > 50  # a random policy loses 40
    moments = list(under_trained_policy("HalfCheetah-v5", policy, 16, 30))
    assert Referee("HalfCheetah-v5", 16).count_ties(moments) == 0
    check_float32(Referee("HalfCheetah-v5", 16, "fast32").errors(moments))
