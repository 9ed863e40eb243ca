"""Every Minigrid id over whole episodes, and through many resets. It takes a few minutes."""

import pytest

from envs.minigrid.lockstep import IDS, OPTIONS, Pair, full_id


@pytest.mark.parametrize("env_id", IDS)
def test_ids(env_id):
    Pair(env_id).check_whole_episodes()


@pytest.mark.parametrize(("name", "options"), OPTIONS, ids=str)
def test_options(name, options):
    pair = Pair(full_id(name), **options)
    pair.check_resets(100, seed=3)
    pair.play(500, seed=4)
