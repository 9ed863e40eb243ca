"""The frames of dm_control's tasks, compared with MuJoCo's of the reference's model and state."""

import mujoco
import numpy as np
import pytest

import shoal
from envs.dm_control.suite_env import load_dm_control
from support import assert_same

SIZE = {"width": 96, "height": 64}


@pytest.mark.parametrize("env_id", ["ReacherHard-v1", "ManipulatorInsertPeg-v1"])
def test_dm_controls_frames_show_each_envs_own_model(env_id):
    ours = shoal.make(env_id, 2, render_mode="rgb_array", **SIZE)
    ours.reset(seed=0)
    for seed, frame in enumerate(ours.render()):
        theirs = load_dm_control(env_id, seed)
        theirs.reset()
        with mujoco.Renderer(theirs.physics.model.ptr, **SIZE) as renderer:
            renderer.update_scene(theirs.physics.data.ptr, camera=0)
            assert_same(frame, renderer.render())
        assert np.ptp(frame) > 100
