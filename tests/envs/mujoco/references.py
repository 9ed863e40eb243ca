"""Plays a task in Shoal and in Gymnasium, and compares the results of each step."""

import shoal
from support import assert_same, draw_actions, reference


def check_beside_gymnasium(env_id, num_envs, steps, mode="next_step", seed=5, **options):
    """Require equal results, and return the number of episodes that terminated."""
    ours = shoal.make(env_id, num_envs, autoreset=mode, **options)
    theirs = reference(env_id, num_envs, mode, **options)
    assert ours.single_observation_space == theirs.single_observation_space
    assert_same(ours.single_action_space.high, theirs.single_action_space.high)
    assert ours.metadata["render_fps"] == theirs.metadata["render_fps"]
    assert_same(ours.reset(seed=seed), theirs.reset(seed=seed))
    terminations = 0
    for actions in draw_actions(ours, steps, seed):
        timestep = ours.step(actions)
        assert_same(timestep, theirs.step(actions))
        terminations += timestep[2].sum()
    return terminations
