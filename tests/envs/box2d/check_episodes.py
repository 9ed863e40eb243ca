"""A thousand episodes of each id beside Gymnasium, half of them with its heuristics."""

import pytest

from envs.box2d.beside import IDS, heuristic_policy, play_beside, random_policy


@pytest.mark.parametrize("policy", [random_policy, heuristic_policy])
@pytest.mark.parametrize("env_id", IDS)
def test_whole_episodes(env_id, policy):
    ends = play_beside(env_id, policy, 500, num_envs=21, seed=100)
    print(env_id, policy.__name__, dict(ends))
    can_win = policy is heuristic_policy and "Hardcore" not in env_id
    assert ends["won" if can_win else "lost"] > 0
