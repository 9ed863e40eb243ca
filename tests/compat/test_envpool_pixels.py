"""`from_pixels` in compat.envpool, beside the envpool wheel."""

import pickle

import envpool as wheel
import numpy as np
import pytest

from compat.test_envpool_config import MUJOCO_IDS, NO_NOISE, own_keys
from shoal.compat import envpool as ours
from support import assert_same, long_but

SMALL = {"from_pixels": True, "render_width": 12, "render_height": 10}


@pytest.mark.parametrize("task_id", long_but(["Reacher-v5"], ["Reacher-v5", "CheetahRun-v1"]))
@pytest.mark.parametrize("options", [{"from_pixels": True}, {**SMALL, "frame_stack": 3}], ids=str)
def test_the_spec_is_envpools(task_id, options):
    mine, theirs = (module.make_spec(task_id, **options) for module in (ours, wheel))
    assert type(mine).__name__ == type(theirs).__name__
    assert mine.config._replace(base_path="") == theirs.config._replace(base_path="")
    assert mine.observation_space == theirs.observation_space
    assert list(mine.state_array_spec) == list(theirs.state_array_spec)
    assert repr(mine.observation_spec().pixels) == repr(theirs.observation_spec().pixels)
    assert type(mine)(mine.config).config == mine.config


@pytest.mark.long
@pytest.mark.parametrize("task_id", [*MUJOCO_IDS, "CheetahRun-v1", "PointMassEasy-v1"])
def test_the_default_camera_is_envpools(task_id):
    """The wheel has its own MuJoCo, whose floor is the older one."""
    quiet = {name: value for name, value in NO_NOISE.items() if name in own_keys(task_id)}
    theirs = wheel.make_gymnasium(task_id, from_pixels=True, **quiet).reset()[0]
    mine = ours.make_gymnasium(task_id, from_pixels=True, legacy_floor=True, **quiet).reset()[0]
    # the wheel aims Reacher's camera by its first frame's target, and Shoal by the model's own
    assert np.abs(mine.astype(int) - theirs).mean() < (3 if task_id.startswith("Reacher") else 1)


@pytest.mark.long
def test_a_stack_has_envpools_order():
    options = {
        "from_pixels": True,
        "frame_stack": 2,
        "render_camera_id": 0,
        "reset_noise_scale": 0.0,
    }
    pools = (
        ours.make_dm("Hopper-v5", legacy_floor=True, **options),
        wheel.make_dm("Hopper-v5", **options),
    )
    assert type(pools[0]).__name__ == type(pools[1]).__name__
    for step in range(8):
        mine, theirs = (pool.step(np.ones((1, 3))) if step else pool.reset() for pool in pools)
        assert mine.observation._fields == theirs.observation._fields
    pixels = mine.observation.pixels.astype(int)
    errors = [
        np.abs(np.roll(pixels, shift, 1) - theirs.observation.pixels).mean() for shift in (0, 3)
    ]
    assert errors[0] < min(1, errors[1] / 2)


def test_a_pickled_pool_plays_on():
    pool = ours.make_dm("Hopper-v5", num_envs=2, frame_stack=2, **SMALL)
    pool.reset()
    twin = pickle.loads(pickle.dumps(pool))
    assert_same(*(own.step(np.ones((2, 3))).observation.pixels for own in (pool, twin)))
