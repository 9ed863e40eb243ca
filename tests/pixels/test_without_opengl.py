"""`render()` and `shoal record` by Shoal's own renderer."""

import numpy as np
import pytest

import shoal
from pixels.beside import MOST_ERROR
from support import assert_same, long_but, run_python

OPTIONS = {"render_mode": "rgb_array", "width": 120, "height": 90}
CASES = [
    ("ReacherHard-v1", {}),
    ("CheetahRun-v1", {"camera_id": -1, "default_camera_config": {"lookat": np.ones(3)}}),
    ("Hopper-v5", {"camera_name": "track", "body_mass": [[1] * 5, [1, 1, 1, 1, 4]]}),
    ("Ant-v5", {"physics": "fast", "reset_noise_scale": 0, "ctrl_cost_weight": [1, 2]}),
]


@pytest.mark.parametrize("case", long_but([0], range(len(CASES))))
def test_its_frames_are_near_opengls(case):
    env_id, options = CASES[case]
    frames = {}
    for renderer in None, "opengl", "shoal":
        envs = shoal.make(env_id, 2, renderer=renderer, **OPTIONS, **options)
        envs.reset(seed=0)
        frames[renderer] = np.stack(envs.render())
    assert_same(frames[None], frames["opengl"])
    assert 0 < np.abs(frames["shoal"].astype(int) - frames["opengl"]).mean() <= MOST_ERROR


@pytest.mark.long
def test_where_opengl_does_not_start(tmp_path):
    code = """
        import sys, shoal, shoal._cli
        sys.unraisablehook = print
        def render(env_id, **options):
            envs = shoal.make(env_id, render_mode="rgb_array", **options)
            envs.reset(seed=0)
            try:
                return envs.render()[0]
            except RuntimeError as error:
                return str(error)
        for env_id in "CheetahRun-v1", "Hopper-v5":
            print(render(env_id).shape, (render(env_id) == render(env_id, renderer="shoal")).all())
        print("could not start" in render("Hopper-v5", renderer="opengl"))
        print("has a height field" in render("QuadrupedEscape-v1"))
        shoal._cli.main(["record", "Hopper-v5", "--output", sys.argv[1], "--steps", "4"])
    """
    nothing = str(tmp_path / "no_driver.json")
    printed = run_python(
        code, tmp_path / "film.gif", __EGL_VENDOR_LIBRARY_FILENAMES=nothing, MUJOCO_GL=""
    )
    assert printed.startswith("(240, 320, 3) True\n(480, 480, 3) True\nTrue\nTrue\n")
    assert (tmp_path / "film.gif").stat().st_size > 10000
