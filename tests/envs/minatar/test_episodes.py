"""Every id beside gymnax, briefly. check_whole_episodes.py does the same at length."""

import numpy as np
import pytest

from envs.beside_gymnax import check_interface
from envs.minatar.family import IDS
from envs.minatar.scenarios import Pair, draw_params, play_from_edits


@pytest.mark.parametrize("env_id", IDS)
@pytest.mark.parametrize("is_minimal", [True, False])
def test_spaces_and_params(env_id, is_minimal):
    check_interface(env_id, use_minimal_action_set=is_minimal)


@pytest.mark.long
@pytest.mark.parametrize("env_id", IDS)
def test_episodes_with_any_params_and_from_edited_states(env_id):
    pair, random = Pair(env_id, 32), np.random.default_rng(0)
    pair.reset(**draw_params(pair, random, limit=60))
    ended = np.zeros(pair.num_envs, bool)
    for _ in range(10):
        _, _, terminated, truncated, _ = pair.play(6)
        ended |= (terminated | truncated).any(0)
    assert ended.all()
    play_from_edits(pair, random, rounds=4, steps=6)
