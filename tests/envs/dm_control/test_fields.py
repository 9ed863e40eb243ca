"""The named state of dm_control's tasks, and their params set in a live pool."""

import numpy as np
import pytest

from envs.dm_control.lockstep import check_close
from envs.dm_control.set_state import check_set_state
from envs.dm_control.suite_env import load_dm_control
from envs.model_arrays import draw_arrays
from envs.set_params import check_set_params
from support import assert_same, draw_actions, long_but, rows, started

# These have a target in the model, touch sensors, and activations.
SET = [("ReacherEasy-v1", "fast"), ("FingerTurnEasy-v1", "mujoco"), ("QuadrupedWalk-v1", "mujoco")]

# The first three write one of the arrays themselves, and the cheetah settles in its reset.
VARIED = [("LqrLqr62-v1", "fast"), ("LqrLqr62-v1", "mujoco"), ("FingerSpin-v1", "mujoco")]
VARIED += [("CheetahRun-v1", "fast"), ("PointMassHard-v1", "fast32")]


@pytest.mark.parametrize(("env_id", "physics"), long_but(SET[:1], SET))
def test_a_set_is_a_write_of_dm_controls_data(env_id, physics):
    check_set_state(env_id, physics)


@pytest.mark.long
def test_a_set_after_a_reset_is_a_write_in_reset_context():
    pool, theirs = started("HopperStand-v1", 1), load_dm_control("HopperStand-v1", 0)
    theirs.reset()
    values = {"qpos": [0, -0.05, 0, 0, 0, 0.1, 0], "qvel": np.full(7, -0.1)}
    pool.set(values)
    with theirs.physics.reset_context():
        theirs.physics.data.qpos[:], theirs.physics.data.qvel[:] = values.values()
    expected = theirs.task.get_observation(theirs.physics)
    assert expected["touch"].any()
    check_close(rows(pool.observe(), 0), expected)
    for actions in draw_actions(pool, 5):
        check_close(rows(pool.step(actions)[0], 0), theirs.step(actions[0]).observation)


@pytest.mark.long
@pytest.mark.parametrize(
    ("env_id", "name"), [("LqrLqr62-v1", "jnt_stiffness"), ("FingerSpin-v1", "dof_damping")]
)
def test_an_array_that_the_task_writes_is_read_from_each_env(env_id, name):
    theirs = [load_dm_control(env_id, seed) for seed in range(2)]
    for env in theirs:
        env.reset()
    expected = np.array([getattr(env.physics.model, name) for env in theirs])
    assert_same(started(env_id, 2).get(name), expected)


@pytest.mark.parametrize(("env_id", "physics"), long_but(VARIED[:1], VARIED))
def test_a_set_param_is_as_a_given_one_and_leaves_the_other_envs_alone(env_id, physics):
    given = draw_arrays(load_dm_control(env_id, 0).physics.model, 7)
    check_set_params(env_id, 7, physics, given)
