"""Compares a vector env with Gymnasium's SyncVectorEnv."""

import gymnasium

from shoal._engine.arguments import AUTORESET_MODES
from support import assert_same


def sync(function, num_envs, mode="next_step"):
    return gymnasium.vector.SyncVectorEnv(
        [function] * num_envs, autoreset_mode=AUTORESET_MODES[mode]
    )


def play_beside_sync(ours, theirs, steps=40, compare=assert_same):
    """Play both with the same seeds and actions, and return how many episodes ended."""
    for name in "single_observation_space", "single_action_space", "action_space":
        assert getattr(ours, name) == getattr(theirs, name)
    compare(ours.reset(seed=3), theirs.reset(seed=3))
    theirs.action_space.seed(0)
    ends = 0
    for _ in range(steps):
        actions = theirs.action_space.sample()
        expected = theirs.step(actions)
        compare(ours.step(actions), expected)
        ended = expected[2] | expected[3]
        ends += int(ended.sum())
        if ours.pool.autoreset == "disabled" and ended.any():
            compare(*(envs.reset(options={"reset_mask": ended.copy()}) for envs in (ours, theirs)))
    return ends
