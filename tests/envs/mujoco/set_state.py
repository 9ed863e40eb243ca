"""Sets a task's qpos and qvel in Shoal and in Gymnasium, and compares what follows."""

import numpy as np

import shoal
from envs.model_arrays import check_states, run_to_convergence
from support import assert_same, draw_actions, reference


def set_in_both(pool, envs, random):
    """Move each env a little, and return the observations that Gymnasium's then have."""
    values = {name: pool.get(name) for name in ("qpos", "qvel")}
    values = {name: own + random.uniform(-0.03, 0.03, own.shape) for name, own in values.items()}
    pool.set(values)
    for name, own in values.items():
        assert_same(pool.get(name), own)
    return np.array([set_state(*each) for each in zip(envs, *values.values(), strict=True)])


def set_state(env, qpos, qvel):
    """Set one of Gymnasium's envs, and return its observation.

    An older mj_forward also moves the solver's warm start, by the last action. Shoal's state lacks
    that action, so there the warm start is found again without it.
    """
    warm_start = env.data.qacc_warmstart.copy()
    env.set_state(qpos, qvel)
    obs = env._get_obs()
    if (env.data.qacc_warmstart != warm_start).any():
        env.data.qacc_warmstart, env.data.ctrl = warm_start, 0
        env.set_state(qpos, qvel)
    return obs


def check_set_state(env_id, physics="mujoco", steps=12):
    """Set the state after a reset, and then after every fourth step."""
    ours, theirs = shoal.make(env_id, 3, physics=physics), reference(env_id, 3)
    envs, random = [env.unwrapped for env in theirs.envs], np.random.default_rng(0)
    is_exact = physics == "mujoco"
    for env in [] if is_exact else envs:
        run_to_convergence(env.model)
    ours.reset(seed=1)
    theirs.reset(seed=1)
    assert ours.pool.fields[:2] == ("qpos", "qvel")
    assert "act" not in ours.pool.fields

    for step, actions in enumerate(draw_actions(ours, steps)):
        if step % 4 == 0:
            shown = set_in_both(ours.pool, envs, random)
            tolerance = 0 if is_exact else 1e-7
            np.testing.assert_allclose(ours.pool.observe(), shown, tolerance, tolerance)
        timestep, expected = ours.step(actions), theirs.step(actions)
        if is_exact:
            assert_same(timestep, expected)
            continue
        check_states(ours.pool, [env.data for env in envs])
        for found, wanted in zip(timestep[:2], expected[:2], strict=True):
            np.testing.assert_allclose(found, wanted, 1e-7, 1e-7)
