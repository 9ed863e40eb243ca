"""The frames of Gymnasium's MuJoCo tasks, compared with Gymnasium's."""

import gymnasium
import mujoco
import numpy as np
import pytest

import shoal
from support import assert_same, long_but, run_python

SIZE = {"width": 96, "height": 64}


@pytest.mark.parametrize("options", [{}, {"camera_name": "track"}], ids=str)
def test_gymnasiums_frames(options):
    ours = shoal.make("Ant-v5", 2, render_mode="rgb_array", **SIZE, **options)
    theirs = gymnasium.make(
        "Ant-v5", render_mode="rgb_array", reset_noise_scale=0.1, **SIZE, **options
    ).unwrapped
    mujoco.mj_forward(theirs.model, theirs.data)
    theirs.render()  # its first frame places the camera
    ours.reset(seed=0)
    ours.step(np.ones((2, 8)))
    frames = ours.render()
    for seed in range(2):
        theirs.reset(seed=seed)
        theirs.step(np.ones(8))
        mujoco.mj_forward(theirs.model, theirs.data)  # or it draws the previous physics step
        theirs.mujoco_renderer.viewer.make_context_current()
        assert_same(frames[seed], theirs.render())
    assert (frames[0] != frames[1]).any()


@pytest.mark.long
@pytest.mark.parametrize("env_id", ["InvertedDoublePendulum-v4", "InvertedDoublePendulum-v5"])
def test_the_default_camera_is_that_of_the_tasks_class(env_id):
    """The module of v5 has a camera too, which its class does not use."""
    ours = shoal.make(env_id, render_mode="rgb_array", **SIZE)
    theirs = gymnasium.make(env_id, render_mode="rgb_array", **SIZE)
    ours.reset(seed=0), theirs.reset(seed=0)
    assert_same(ours.render()[0], theirs.render())


@pytest.mark.parametrize("is_set", long_but([False], [False, True]))
def test_a_tracking_camera_follows_each_envs_own_centre_of_mass(is_set):
    options = {"render_mode": "rgb_array", "camera_name": "track", **SIZE}
    theirs = gymnasium.make("Hopper-v5", **options).unwrapped
    masses = theirs.model.body_mass * [[1, 1, 1, 1, 1], [1, 1, 1, 1, 4]]
    ours = shoal.make("Hopper-v5", 2, **options, **{} if is_set else {"body_mass": masses})
    ours.reset(seed=[0, 0])
    if is_set:
        ours.pool.set({"body_mass": masses[1]}, [1])
    frames = ours.render()
    for frame, own in zip(frames, masses, strict=True):
        theirs.model.body_mass[:] = own
        theirs.reset(seed=0)
        if theirs.mujoco_renderer.viewer:
            theirs.mujoco_renderer.viewer.make_context_current()
        assert_same(frame, theirs.render())
    assert (frames[0] != frames[1]).any()


def test_with_no_display_and_no_settings(monkeypatch):
    for name in ("MUJOCO_GL", "PYOPENGL_PLATFORM", "DISPLAY"):
        monkeypatch.delenv(name, raising=False)
    code = """
        import shoal
        for env_id in "CheetahRun-v1", "Hopper-v5":
            envs = shoal.make(env_id, render_mode="rgb_array")
            envs.reset(seed=0)
            print(envs.render()[0].shape, envs.render()[0].std() > 10)
    """
    assert run_python(code) == "(240, 320, 3) True\n(480, 480, 3) True\n"
