"""Craftax through `compat.envpool`, beside EnvPool, whose AutoReset ids play the same episodes."""

import envpool as wheel
import jax
import numpy as np
import pytest

from shoal.compat import envpool as ours
from support import assert_same, long_but

CLASSIC = "Craftax-Classic-Symbolic-AutoReset-v1"
IDS = [CLASSIC, "Craftax-Symbolic-AutoReset-v1"]
ATOL = 1e-5


def play(module, task_id, env_type, steps, **options):
    pool = module.make(task_id, env_type, num_envs=4, seed=7, **options)
    actions = np.random.default_rng(0).integers(pool.spec.action_space.n, size=(steps, 4))
    return [pool.reset(), *map(pool.step, actions.astype(np.int32))]


@pytest.mark.parametrize("task_id", IDS)
def test_whole_episodes(task_id):
    mine, theirs = (play(module, task_id, "gymnasium", 500) for module in (ours, wheel))
    assert_same(mine, theirs, ATOL)
    assert sum(timestep[2].sum() for timestep in mine[1:]) >= 4
    assert any(timestep[4]["Achievements/wake_up"].any() for timestep in mine[1:])


@pytest.mark.parametrize("task_id", long_but([CLASSIC], IDS))
def test_dm_env_with_other_options(task_id):
    options = {"max_episode_steps": 30, "day_length": 20, "mob_despawn_distance": 8}
    options |= {"spawn_zombie_base_chance": 0.5} if "Classic" in task_id else {"god_mode": True}
    mine, theirs = (play(module, task_id, "dm", 70, **options) for module in (ours, wheel))
    assert_same(jax.tree.leaves(mine), jax.tree.leaves(theirs), ATOL)


def test_a_size_that_is_fixed_is_refused():
    with pytest.raises(ValueError, match=r"map_size=\[32, 32\] is not supported"):
        ours.make_spec(CLASSIC, map_size=[32, 32])
