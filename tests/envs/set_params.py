"""The check of params that are set on a live pool, for the families that have a MuJoCo model."""

import numpy as np

import shoal
from support import assert_same, draw_actions, rows, started


def check_set_params(env_id, num_envs, physics, given):
    """Set some envs' params. Those must play as if made with them, and the others as before."""
    options, chosen = {"physics": physics, "max_episode_steps": 3}, np.arange(num_envs) % 4 == 1
    pool, plain = shoal.Pool(env_id, num_envs, **options), started(env_id, num_envs, **options)
    made = started(env_id, num_envs, **options, **given)
    pool.set(rows(given, chosen), np.flatnonzero(chosen))
    pool.reset(seed=0)
    for actions in draw_actions(pool, 6):
        timestep = pool.step(actions)
        assert_same(rows(timestep, chosen), rows(made.step(actions), chosen))
        assert_same(rows(timestep, ~chosen), rows(plain.step(actions), ~chosen))
