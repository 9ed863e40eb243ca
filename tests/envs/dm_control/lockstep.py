"""Plays a task in Shoal and in dm_control, and compares their physics and results at each step."""

import numpy as np

import shoal
from envs.dm_control.suite_env import load_dm_control
from support import assert_same, rows


def physics_of(envs):
    """Return env 0's qpos, qvel and act, followed by the solver's warm start."""
    return envs.pool._core.column("physics", None)[0, 1:]


def check_beside_dm_control(env_id, episodes, steps, seed=3, theirs=None, **options):
    """Require equal physics and flags, and the rest within 1e-12, absolute plus relative."""
    ours, theirs = shoal.make(env_id, **options), theirs or load_dm_control(env_id, seed)
    spec = theirs.action_spec()
    assert_same(
        (ours.single_action_space.low, ours.single_action_space.high), (spec.minimum, spec.maximum)
    )
    for episode in range(episodes):
        obs, expected = ours.reset(seed=None if episode else seed)[0], theirs.reset()
        if env_id.startswith("Manipulator"):
            share_the_objects_angle(ours, theirs)
        actions = np.random.default_rng(episode).uniform(-1.2, 1.2, (steps, 1, *spec.shape))
        for action in actions:
            state = theirs.physics.get_state()
            assert_same(physics_of(ours)[: len(state)], state)
            check_close(rows(obs, 0), expected.observation)
            obs, reward, terminated, truncated, info = ours.step(action)
            expected = theirs.step(action[0])
            check_close({"reward": reward[0]}, {"reward": expected.reward})
            assert info["discount"][0] == expected.discount == 1 - terminated[0]
            assert (terminated | truncated)[0] == expected.last()


def share_the_objects_angle(ours, theirs):
    """Copy our qpos to dm_control, as NumPy's arctan2 rounds a held object's angle differently."""
    qpos = theirs.physics.data.qpos
    own = physics_of(ours)[: len(qpos)]
    np.testing.assert_array_max_ulp(own, qpos, 2)
    if (own != qpos).any():
        qpos[:] = own
        theirs.physics.after_reset()
        state = ours.pool._core.column("physics", None)
        state[0, -len(qpos) :] = theirs.physics.data.qacc_warmstart
        ours.pool._core.set_column("physics", state)


def check_close(ours, theirs):
    assert list(ours) == list(theirs)
    for key, expected in theirs.items():
        assert (ours[key].shape, ours[key].dtype) == (np.shape(expected), np.float64), key
        np.testing.assert_allclose(ours[key], expected, rtol=1e-12, atol=1e-12, err_msg=key)
