"""Model arrays for each env, beside dm_control's tasks with those assigned once they are loaded."""

import numpy as np
import pytest

import shoal
from envs.dm_control.lockstep import check_beside_dm_control
from envs.dm_control.suite_env import load_dm_control
from envs.model_arrays import assign, check_states, draw_arrays, run_to_convergence
from support import assert_same, draw_actions, long_but, started

IDS = shoal.list_envs("dm_control")

# The first two write one of these arrays themselves. A point mass has "simple" dofs, whose inertia
# MuJoCo takes from dof_M0, and the cheetah settles in its reset.
PECULIAR = ["LqrLqr62-v1", "FingerSpin-v1", "PointMassHard-v1", "CheetahRun-v1"]
FAST_DOMAINS = "Acrobot Cartpole Cheetah Fish Hopper Humanoid Lqr Pendulum PointMass Reacher"
FAST_DOMAINS += " Swimmer Walker"
FAST_IDS = [id for id in IDS if id.startswith(tuple(FAST_DOMAINS.split())) and "CMU" not in id]


@pytest.mark.parametrize("env_id", long_but(PECULIAR, IDS, in_ci=False))
def test_episodes_are_dm_controls(env_id):
    theirs = load_dm_control(env_id, 3)
    arrays = draw_arrays(theirs.physics.model, 1)
    assign(theirs.physics.model, arrays, 0)
    check_beside_dm_control(env_id, episodes=2, steps=6, theirs=theirs, **arrays)


@pytest.mark.parametrize(
    "env_id", long_but(["LqrLqr62-v1", "PointMassHard-v1"], FAST_IDS, in_ci=False)
)
def test_a_fast_step_is_converged_mujocos(env_id):
    theirs = [load_dm_control(env_id, seed) for seed in range(3)]
    arrays = draw_arrays(theirs[0].physics.model, 3)
    pool = started(env_id, 3, physics="fast", **arrays)
    for index, env in enumerate(theirs):
        assign(env.physics.model, arrays, index)
        run_to_convergence(env.physics.model)
        env.reset()
    datas = [env.physics.data for env in theirs]
    check_states(pool, datas)
    for actions in draw_actions(pool, 30):
        obs = pool.step(actions)[0]
        expected = [env.step(action) for env, action in zip(theirs, actions, strict=True)]
        check_states(pool, datas)
        for name, found in obs.items():
            np.testing.assert_allclose(
                found, [own.observation[name] for own in expected], 1e-7, 1e-7
            )


@pytest.mark.parametrize(
    ("env_id", "name", "physics"),
    [
        ("LqrLqr21-v1", "jnt_stiffness", "mujoco"),
        ("LqrLqr21-v1", "jnt_stiffness", "fast"),
        ("FingerSpin-v1", "dof_damping", "mujoco"),
    ],
)
def test_the_state_keeps_no_array_that_a_caller_gave(env_id, name, physics):
    arrays = draw_arrays(load_dm_control(env_id, 0).physics.model, 2, [name])
    source, plain = (started(env_id, 2, physics=physics, **own) for own in (arrays, {}))
    source.reset()
    plain.reset()
    target = shoal.Pool(env_id, 2, physics=physics)
    target.restore(source.snapshot())
    for actions in draw_actions(plain, 3):
        assert_same(target.step(actions), plain.step(actions))
