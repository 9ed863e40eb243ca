"""Writes a task's qpos, qvel and act in Shoal and in dm_control, and compares what follows."""

import numpy as np

from envs.dm_control.lockstep import check_close
from envs.dm_control.suite_env import load_dm_control
from envs.model_arrays import check_states, run_to_convergence
from support import assert_same, draw_actions, rows, started


def check_set_state(env_id, physics="mujoco", steps=6):
    """Set the state after a reset, and then after every third step."""
    pool, theirs = started(env_id, 1, physics=physics), load_dm_control(env_id, 0)
    data, random = theirs.physics.data, np.random.default_rng(0)
    if physics != "mujoco":
        run_to_convergence(theirs.physics.model)
    theirs.reset()
    names = [name for name in ("qpos", "qvel", "act") if getattr(data, name).size]
    assert pool.fields[: len(names) + 1] == (*names, "body_mass")

    def compare(obs, expected):
        if physics == "mujoco":
            check_close(rows(obs, 0), expected)
            for name in names:
                assert_same(pool.get(name)[0], getattr(data, name))
            return
        check_states(pool, [data])
        for name, wanted in expected.items():
            np.testing.assert_allclose(obs[name][0], wanted, 1e-7, 1e-7)

    for step, actions in enumerate(draw_actions(pool, steps)):
        if step % 3 == 0:
            for array in (getattr(data, name) for name in names):
                array += random.uniform(-0.01, 0.01, array.shape)
            pool.set({name: getattr(data, name) for name in names})
            theirs.physics.after_reset()  # the mj_forward with which reset_context() ends
            compare(pool.observe(), theirs.task.get_observation(theirs.physics))
        obs, reward, *_ = pool.step(actions)
        expected = theirs.step(actions[0])
        compare(obs, expected.observation)
        np.testing.assert_allclose(reward[0], expected.reward, 2**-23, 1e-7)  # a pool's is float32
