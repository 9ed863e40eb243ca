"""Every task of dm_control's suite, compared with dm_control."""

import numpy as np
import pytest

import shoal
from envs.dm_control.lockstep import check_beside_dm_control, physics_of
from envs.dm_control.suite_env import load_dm_control
from shoal import _registry
from support import assert_same, draw_actions, long_but, rows, stack, started

IDS = shoal.list_envs("dm_control")


def test_we_have_the_whole_suite():
    from dm_control import suite

    assert {tuple(_registry.find(i).implied["_task"].split()) for i in IDS} == set(suite.ALL_TASKS)


@pytest.mark.parametrize("env_id", long_but(IDS[::5], IDS))
def test_episodes(env_id):
    check_beside_dm_control(env_id, episodes=2, steps=6)


@pytest.mark.parametrize(
    "env_id", ["ManipulatorInsertPeg-v1", "StackerStack4-v1", "SwimmerSwimmer6-v1"]
)
def test_each_way_of_starting(env_id):
    check_beside_dm_control(env_id, episodes=30, steps=2)


def test_lqr_ends_only_at_rest():
    envs, theirs = shoal.make("LqrLqr21-v1"), load_dm_control("LqrLqr21-v1", 0)
    assert envs.spec.max_episode_steps is None
    envs.reset(seed=0)
    theirs.reset()
    envs.pool._core.set_column("physics", 1e-8 * envs.pool._core.column("physics", None))
    with theirs.physics.reset_context():
        theirs.physics.set_state(physics_of(envs)[:4])
    *_, terminated, truncated, info = envs.step([[0.0]])
    assert theirs.step([0.0]).discount == info["discount"][0] == 0
    assert (terminated[0], truncated[0]) == (True, False)


@pytest.mark.parametrize(
    "env_id", ["PointMassHard-v1", "LqrLqr62-v1", "FingerTurnEasy-v1", "QuadrupedEscape-v1"]
)
def test_envs_that_share_a_thread_keep_their_own_models(env_id):
    together, alone = (
        started(env_id, 3, num_threads=1, max_episode_steps=4),
        shoal.Pool(env_id, max_episode_steps=4),
    )
    actions = draw_actions(together, 7)
    expected = stack([together.step(row)[:2] for row in actions])
    for env in range(3):
        alone.reset(seed=env)
        assert_same(
            stack([alone.step(row[[env]])[:2] for row in actions]), rows(expected, np.s_[:, [env]])
        )
