"""Playing beside Gymnasium and dm_control."""

import numpy as np

import shoal
from shoal import _registry
from support import assert_same, draw_actions, reference, rows


def check_beside_gymnasium(env_id, num_envs, steps, mode="next_step", seed=5, **options):
    """Everything must be equal. Returns the number of episodes that terminated."""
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


def load_dm_control(env_id, seed):
    from dm_control import suite

    env = suite.load(*_registry.find(env_id).task.split(), task_kwargs={"random": seed})
    type(env.physics).contexts = None  # or one task's reset would start a renderer
    return env


def physics_of(envs):
    """Return env 0's qpos, qvel and act, and then its warm start."""
    return envs.pool._core.column(0, None)[0, 1:]


def check_beside_dm_control(env_id, episodes, steps, seed=3, theirs=None):
    """The physics and the flags must be equal, and the rest within 1e-12 or 1e-12 of its size."""
    ours, theirs = shoal.make(env_id), theirs or load_dm_control(env_id, seed)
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
    """An object in the hand gets its angle from arctan2, which NumPy rounds in its own way."""
    qpos = theirs.physics.data.qpos
    own = physics_of(ours)[: len(qpos)]
    np.testing.assert_array_max_ulp(own, qpos, 2)
    if (own != qpos).any():
        qpos[:] = own
        theirs.physics.after_reset()
        state = ours.pool._core.column(0, None)
        state[0, -len(qpos) :] = theirs.physics.data.qacc_warmstart
        ours.pool._core.set_column(0, state)


def check_close(ours, theirs):
    assert list(ours) == list(theirs)
    for key, expected in theirs.items():
        assert (ours[key].shape, ours[key].dtype) == (np.shape(expected), np.float64), key
        np.testing.assert_allclose(ours[key], expected, rtol=1e-12, atol=1e-12, err_msg=key)
