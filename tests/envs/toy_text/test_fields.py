"""Toy text's named state, set beside the same attributes of Gymnasium's envs."""

import gymnasium
import numpy as np
import pytest

import shoal
from support import assert_same, long_but, started

CASES = [
    ("CliffWalking-v1", {}),
    ("CliffWalkingSlippery-v1", {}),
    ("FrozenLake8x8-v1", {}),
    ("FrozenLake-v1", {"desc": ["SFH", "FFG"], "is_slippery": False}),
    ("Taxi-v4", {}),
    ("Taxi-v4", {"is_rainy": True, "fickle_passenger": True}),
]


@pytest.mark.parametrize(("env_id", "options"), long_but(CASES[1:4], CASES), ids=str)
def test_every_action_from_every_state_is_gymnasiums(env_id, options):
    ours, theirs = shoal.Env(env_id, **options), gymnasium.make(env_id, **options).unwrapped
    assert ours.reset(seed=0)[0] == theirs.reset(seed=0)[0] == ours.s
    for state, action in np.ndindex(theirs.observation_space.n, theirs.action_space.n):
        ours.s = theirs.s = state
        assert ours.pool.observe()[0] == state
        if "fickle_passenger" in options:
            ours.fickle_step = theirs.fickle_step = state % 3 == 0
        *found, info = ours.step(action)
        *expected, expected_info = theirs.step(action)
        assert (*found, ours.s) == (*expected, theirs.s)
        assert info["prob"] == expected_info["prob"]
        if env_id == "Taxi-v4":
            assert_same(info["action_mask"], expected_info["action_mask"])
            assert ours.fickle_step == theirs.fickle_step


@pytest.mark.parametrize(("env_id", "options"), CASES, ids=str)
def test_a_state_outside_the_space_is_refused(env_id, options):
    pool = started(env_id, **options)
    count = pool.single_observation_space.n
    for state in -1, count:
        with pytest.raises(ValueError, match=f"s must be from 0 to {count - 1}, not {state}"):
            pool.set({"s": state})
