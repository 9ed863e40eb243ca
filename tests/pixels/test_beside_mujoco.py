"""Shoal's frames beside those of MuJoCo's OpenGL renderer. check_every_task.py has every task."""

import mujoco
import numpy as np
import pytest

import shoal
from pixels.beside import MAIN, MOST_ERROR, MOST_ON_BODIES, OpenGL, draw_both, random_states
from support import long_but, started

BRIEF = ["BallInCupCatch-v1", "Ant-v5"]
FURTHER = ["ManipulatorInsertPeg-v1", "SwimmerSwimmer6-v1", "LqrLqr21-v1", "FingerTurnHard-v1"]
FURTHER += ["Swimmer-v5", "InvertedDoublePendulum-v5", "InvertedDoublePendulum-v4"]


@pytest.mark.parametrize("env_id", long_but(BRIEF, MAIN + FURTHER))
def test_a_task(env_id):
    frames = draw_both(env_id, random_states(env_id, 3), 84, 84)
    assert frames.error <= MOST_ERROR
    assert frames.body_error <= MOST_ON_BODIES or env_id not in MAIN


@pytest.mark.long
@pytest.mark.parametrize(
    ("env_id", "width", "height", "camera"),
    [
        ("WalkerWalk-v1", 321, 243, 1),
        ("CheetahRun-v1", 50, 131, -1),
        ("HumanoidWalk-v1", 84, 84, 2),  # from inside its head
        ("QuadrupedWalk-v1", 84, 84, 2),
        ("FishSwim-v1", 84, 84, 3),  # it turns to face the fish
        ("HalfCheetah-v5", 128, 96, 0),
    ],
)
def test_other_sizes_and_cameras(env_id, width, height, camera):
    frames = draw_both(env_id, random_states(env_id, 2), width, height, camera_id=camera)
    assert frames.error <= MOST_ERROR


@pytest.mark.long
def test_far_from_the_start():
    pool = started("WalkerWalk-v1", 1)
    pool.set({"qpos": pool.get("qpos") + 200 * np.eye(9)[1]})
    assert draw_both(pool.id, [pool.snapshot()], 84, 84).error <= MOST_ERROR


@pytest.mark.parametrize("height", long_but([-0.05], [-0.05, -0.0085, 0.1]))
def test_a_string_that_is_taut_nearly_so_or_slack(height):
    """In a newer MuJoCo, it turns red as its limit takes hold."""
    pool = started("BallInCupCatch-v1", 1)
    pool.set({"qpos": [0, 0, 0, height]})
    frames = draw_both(pool.id, [pool.snapshot()], 240, 240)
    assert frames.body_error <= MOST_ON_BODIES / 2


EVERYTHING = """
<mujoco>
  <visual><headlight ambient=".1 .1 .2" diffuse=".2 .3 .2"/><map shadowclip="2"/></visual>
  <asset>
    <texture type="skybox" builtin="gradient" rgb1=".9 .5 .2" rgb2="0 0 .3" width="50"/>
    <texture name="flat" type="2d" builtin="checker" rgb1=".9 .2 .2" rgb2=".2 .8 .6" mark="edge"
             markrgb="0 0 1" width="60" height="34"/>
    <texture name="cube" type="cube" builtin="flat" rgb1=".9 .9 .2" rgb2=".2 .3 .9" mark="cross"
             width="24"/>
    <material name="flat" texture="flat" texrepeat="3 2" reflectance=".3"/>
    <material name="stretched" texture="cube"/>
    <material name="uniform" texture="cube" texuniform="true" emission=".2" shininess=".9"/>
  </asset>
  <worldbody>
    <camera pos="0 -2.4 1.5" xyaxes="1 0 0 0 .5 1"/>
    <light pos="1 -1 2.5" dir="-.4 .4 -1" diffuse=".7 .5 .3" attenuation="1 .1 .02" exponent="3"/>
    <light pos="0 0 3" dir=".3 .2 -1" directional="true" diffuse=".2 .3 .5"/>
    <light pos="0 0 3" active="false"/>
    <geom type="plane" size="1.6 1.4 .2" material="flat"/>
    <geom type="box" size=".2 .1 .15" pos="-.8 0 .3" euler="20 30 40" material="stretched"/>
    <geom type="cylinder" size=".15 .2" pos="-.3 .5 .3" euler="50 20 0" rgba=".3 .9 .4 1"/>
    <geom type="ellipsoid" size=".25 .1 .15" pos=".8 .2 .4" euler="0 30 20" material="uniform"/>
    <geom type="sphere" size=".2" pos=".4 -.6 .3" rgba=".9 .9 1 .3"/>
    <geom name="pulley" type="cylinder" size=".1 .05" pos="0 0 .8" euler="90 0 0" contype="0"/>
    <geom type="sphere" size=".5" group="3" contype="0" conaffinity="0"/>
    <site name="top" pos="-.5 0 .7" size=".04" type="box" rgba="1 0 1 1"/>
    <site name="side" pos="0 0 1" group="4"/>
    <body pos=".3 0 .4">
      <joint name="slider" type="slide" axis="1 0 0"/><joint axis="0 1 0"/>
      <geom type="capsule" size=".08 .15" material="stretched"/><site name="end"/>
    </body>
  </worldbody>
  <tendon>
    <spatial width=".02" rgba="0 1 1 1">
      <site site="top"/><site site="side"/><pulley divisor="2"/>
      <site site="side"/><site site="end"/>
    </spatial>
  </tendon>
  <actuator><motor joint="slider" ctrlrange="-1 1"/></actuator>
</mujoco>
"""


def write_model(folder, *changes):
    text = EVERYTHING
    for old, new in changes:
        assert old in text
        text = text.replace(old, new)
    (folder / "model.xml").write_text(text)
    return {"xml_file": str(folder / "model.xml"), "camera_id": 0}


CHANGES = [("", ""), ("<headlight ", '<headlight active="0" ')]
CHANGES += [("<map ", f'<quality {name}="0"/><map ') for name in ("offsamples", "shadowsize")]
CHANGES += [
    ("<camera ", f'<geom size="{around}" contype="0" conaffinity="0"/><camera ')
    for around in ('.1" pos="1 -1 2.5', "5")
]
CHANGES += [('texrepeat="3 2"', 'texrepeat="0 -1"')]
if hasattr(mujoco, "mjtColorSpace"):
    CHANGES += [('type="2d"', 'type="2d" colorspace="sRGB"')]


@pytest.mark.parametrize("change", long_but([0], range(len(CHANGES))))
def test_a_model_with_everything(tmp_path, change):
    options = write_model(tmp_path, CHANGES[change])
    states = random_states("InvertedPendulum-v5", 1, **options)
    assert draw_both("InvertedPendulum-v5", states, 240, 180, **options).error <= MOST_ERROR


@pytest.mark.parametrize(
    ("old", "new", "named"),
    [
        ('size="1.6 1.4 .2"', 'size="0 0 .2"', "an infinite plane"),
        ("<camera ", '<camera focal="1 1" sensorsize="1 1" resolution="9 9" ', "with intrinsics"),
        ('40" material="stretched"', '40" material="flat"', "a 2D texture .*; a box that reflects"),
        ('.2" material="flat"', '.2" material="uniform"', "a cube texture on a plane"),
        ('<site site="top"/>', '<site site="top"/><geom geom="pulley"/>', "wraps around a geom"),
        (
            "</asset>\n  <worldbody>",
            '<mesh name="m" vertex="0 0 0 1 0 0 0 1 0 0 0 1"/></asset><worldbody>'
            '<geom type="mesh" mesh="m"/>',
            "a mesh",
        ),
    ],
)
def test_a_model_that_needs_more_is_refused_by_name(tmp_path, old, new, named):
    options = write_model(tmp_path, (old, new))
    shoal.Pool("InvertedPendulum-v5", **options)
    with pytest.raises(ValueError, match=named):
        shoal.Pool("InvertedPendulum-v5", from_pixels=True, **options)


@pytest.mark.long
@pytest.mark.parametrize(
    ("env_id", "named"), [("DogWalk-v1", "a skin"), ("QuadrupedEscape-v1", "a height field")]
)
def test_a_task_that_needs_more_is_refused_by_name(env_id, named):
    with pytest.raises(ValueError, match=named):
        shoal.Pool(env_id, from_pixels=True)


def test_depths(tmp_path):
    """MuJoCo's picture of depths would show a transparent shape, and be of one sample."""
    options = write_model(tmp_path, ("<map ", '<quality offsamples="0"/><map '), ("1 .3", "1 1"))
    pool = shoal.Pool("InvertedPendulum-v5", from_pixels=True, depth=True, height=60, **options)
    obs, _ = pool.reset(seed=0)
    assert pool.single_observation_space.contains({key: rows[0] for key, rows in obs.items()})
    with OpenGL(pool.id, 84, 60, **options) as reference:
        reference.load(pool, 0)
        with mujoco.Renderer(reference.model, 60, 84) as renderer:
            renderer.enable_depth_rendering()
            renderer.update_scene(reference.data, camera=0)
            theirs = renderer.render()
    is_near = theirs < 10
    assert np.mean(is_near == (obs["depth"][0] < 10)) > 0.998
    assert np.mean(np.abs(obs["depth"][0] - theirs)[is_near] < 0.005) > 0.99
    without = shoal.Pool(pool.id, from_pixels=True, height=60, **options)
    assert (obs["rgb"] == without.reset(seed=0)[0]).all()
