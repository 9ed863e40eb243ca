"""What `compat.envpool` adds to Minigrid, beside the envpool wheel."""

import envpool as wheel
import numpy as np
import pytest

from envs.minigrid.lockstep import DROPPED_IDS, EVENTS, full_id, reference
from shoal.compat import envpool as ours

WHEEL_IDS = [i for i in wheel.list_all_envs() if i.startswith("MiniGrid-") and "WFC" not in i]
LAYOUT_IDS = [i for i in [*map(full_id, EVENTS), *DROPPED_IDS] if i in WHEEL_IDS]


def test_we_have_every_id_but_the_wfc_ones():
    assert sorted(i for i in ours.list_all_envs() if i.startswith("MiniGrid-")) == sorted(WHEEL_IDS)


@pytest.mark.parametrize("env_id", LAYOUT_IDS)
def test_missions_have_the_wheels_numbers(env_id):
    def numbers(module, num_envs):
        obs, info = module.make_gymnasium(env_id, num_envs=num_envs).reset()
        dtypes = {key: array.dtype for key, array in (obs | info).items() if key != "players"}
        return set(zip(map(bytes, obs["mission"]), info["mission_id"], strict=True)), dtypes

    (mine, my_dtypes), (theirs, their_dtypes) = numbers(ours, 4000), numbers(wheel, 30)
    assert theirs <= mine
    assert my_dtypes == their_dtypes


def test_options_and_the_time_limit_reach_the_env():
    env_id = "MiniGrid-Empty-Random-5x5-v0"
    pool = ours.make_gymnasium(env_id, seed=1, size=4, max_episode_steps=5)
    theirs = reference(env_id, size=4, max_steps=5)
    _, info = pool.reset()
    theirs.reset(seed=1)
    rewards = []
    for action in np.random.default_rng(0).integers(3, size=60):
        assert info["agent_pos"].tolist() == [list(theirs.agent_pos)]
        _, reward, terminated, truncated, info = pool.step(np.array([action]))
        _, expected, *flags, _ = theirs.step(action)
        assert [reward[0], terminated[0], truncated[0]] == [np.float32(expected), *flags]
        rewards.append(expected)
        if any(flags):
            info = pool.step(np.array([0]))[-1]
            theirs.reset()
    assert any(rewards)
