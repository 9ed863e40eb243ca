"""Whole episodes of every bsuite and misc id beside gymnax, with many options and params."""

import numpy as np
import pytest

import shoal
from envs.gymnax import scenarios
from support import assert_same, reference

NUM_ENVS = 60
STEPS = {"Pong-misc": 150, "Snake-misc": 510, "Swimmer-misc": 510, "FourRooms-misc": 510}


@pytest.mark.parametrize("scenario", [*scenarios.USUAL, *scenarios.OTHERS], ids=str)
def test_whole_episodes(scenario):
    assert scenarios.check(scenario, NUM_ENVS, STEPS.get(scenario.id, 210)) >= NUM_ENVS


@pytest.mark.parametrize("env_id", ["Catch-bsuite", "DeepSea-bsuite", "MemoryChain-bsuite"])
def test_a_single_env_that_is_stepped_past_its_end(env_id):
    ours, theirs = shoal.Env(env_id), reference(env_id, 1, "next_step").envs[0].unwrapped
    assert_same(ours.reset(seed=3), theirs.reset(seed=3))
    ends = 0
    for action in np.random.default_rng(0).integers(2, size=60, dtype=np.int32):
        results = ours.step(action)[:3]
        assert_same(results, theirs.step(action)[:3], scenarios.ROUNDING)
        ends += results[2]
    assert ends
