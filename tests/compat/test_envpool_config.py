"""The keys of EnvPool's config at values other than their defaults, beside the envpool wheel."""

import warnings
from xml.etree import ElementTree

import envpool as wheel
import jax
import numpy as np
import pytest

from shoal._libmujoco.models import ASSETS
from shoal.compat import envpool as ours
from shoal.compat.envpool import _config
from support import assert_same, long_but, reference

SPECS = wheel.registration.registry.specs
IDS = [task_id for task_id in ours.list_all_envs() if task_id in SPECS]
MUJOCO_IDS = [task_id for task_id in IDS if SPECS[task_id][0] == "envpool.mujoco.gym"]
SOME_MUJOCO_IDS = ["InvertedPendulum-v5", "Ant-v5", "Reacher-v4"]  # check_envpool.py has all
LAYOUT_IDS = list({SPECS[i][2]["env_name"]: i for i in IDS if i.startswith("MiniGrid")}.values())

# The two libraries draw other random numbers, so these options take the noise out of a reset.
NO_NOISE = {"reset_noise_scale": 0.0, "reset_qpos_scale": 0.0, "reset_qvel_scale": 0.0}
NO_NOISE |= {"reset_goal_scale": 1e-14, "cylinder_x_min": -0.25, "cylinder_x_max": -0.25}
NO_NOISE |= {"cylinder_y_min": 0.1, "cylinder_y_max": 0.1}
NOT_COMPARED = {*_config.COMMON, *NO_NOISE, "xml_file", "gymnasium_v5_render_camera"}


def own_keys(task_id):
    return wheel.make_spec(task_id).config._asdict()


def other_value(name, value):
    if isinstance(value, bool):
        return not value
    if isinstance(value, tuple):
        return value[0] + 1, value[1]
    if isinstance(value, str):
        return {"lava": "wall", "ball": "key"}.get(value, "red")
    if isinstance(value, int):
        return {"max_episode_steps": 3, "constraint_obs_dim": 2}.get(name, value + 1)
    if name == "healthy_z_min" and value > 0:
        return {0.2: 0.745, 0.7: 1.249, 0.8: 1.249, 1.0: 1.399}[value]  # just below the start
    return value / 100 if name.endswith(("_min", "_max")) and "_z_" not in name else value * 1.9


def play(module, task_id, steps=6, **options):
    pool = module.make_gymnasium(task_id, num_threads=1, **options)
    space, random = pool.action_space, np.random.default_rng(0)
    rows = len(pool), *space.shape
    if hasattr(space, "n"):
        actions = random.integers(min(space.n, 3), size=(steps, *rows))
    else:
        actions = random.uniform(space.low, space.high, (steps, *rows))
    return [pool.reset()[0], *(pool.step(each) for each in actions)]


def write_exact_model(xml_file, base_path):
    """Copy a model, with an integrator and a solver on which the two MuJoCo versions agree."""
    tree = ElementTree.parse(ASSETS / xml_file)
    tree.find("option").attrib.update(integrator="Euler", solver="Newton", tolerance="1e-15")
    path = base_path / "mujoco/assets_gym" / xml_file
    path.parent.mkdir(parents=True)
    tree.write(path)
    return str(path)


def assert_close(mine, theirs, label):
    assert jax.tree.structure(mine) == jax.tree.structure(theirs), label
    for one, other in zip(*map(jax.tree.leaves, (mine, theirs)), strict=True):
        np.testing.assert_allclose(one, other, rtol=1e-6, atol=1e-7, strict=True, err_msg=label)


@pytest.mark.filterwarnings("ignore:Shoal ignores healthy_reward")
@pytest.mark.parametrize("task_id", long_but(["InvertedPendulum-v5"], SOME_MUJOCO_IDS))
def test_each_mujoco_key_has_the_wheels_effect(task_id, tmp_path):
    defaults = own_keys(task_id)
    model = write_exact_model(defaults["xml_file"], tmp_path)
    base = {name: value for name, value in NO_NOISE.items() if name in defaults}
    if task_id.endswith("v4"):
        base["post_constraint"] = True  # as Gymnasium's v4 has it, and so Shoal's
    for name in defaults.keys() - NOT_COMPARED - base.keys():
        options = base | {name: other_value(name, defaults[name])}
        theirs = play(wheel, task_id, base_path=str(tmp_path), **options)
        assert_close(play(ours, task_id, xml_file=model, **options), theirs, name)


@pytest.mark.parametrize(
    ("task_id", "name", "columns"),
    [
        ("Reacher-v5", "reset_qpos_scale", [2, 3]),
        ("Reacher-v5", "reset_goal_scale", [4, 5]),
        ("Reacher-v5", "reset_qvel_scale", [6, 7]),
        ("Pusher-v5", "reset_qvel_scale", [7, 13]),
        ("Pusher-v5", "cylinder_x_min", [17, 18]),
        ("Pusher-v5", "cylinder_y_max", [17, 18]),
    ],
)
@pytest.mark.long
def test_a_reset_draws_from_the_wheels_range(task_id, name, columns):
    def extremes(module):
        options = {name: 2 * own_keys(task_id)[name]}
        pool = module.make_gymnasium(task_id, num_envs=10, **options)
        starts = np.concatenate([pool.reset()[0][:, columns] for _ in range(200)])
        return np.array([starts.min(0), starts.max(0)])

    theirs = extremes(wheel)
    assert (abs(extremes(ours) - theirs) < 0.05 * np.ptp(theirs, axis=0)).all()


@pytest.mark.long
@pytest.mark.parametrize("task_id", ["WalkerWalk-v1", "FishSwim-v1"])
def test_a_stack_of_dm_controls_frames(task_id):
    frames = [step[0] for step in play(ours, task_id, 3)[1:]]
    stacked = play(ours, task_id, 3, frame_stack=3)[-1][0]
    assert_same(stacked, {key: np.stack([each[key] for each in frames], 1) for key in stacked})
    mine, theirs = (module.make_spec(task_id, frame_stack=3) for module in (ours, wheel))
    assert mine.observation_spec() == theirs.observation_spec()


@pytest.mark.parametrize("task_id", ["MiniGrid-Unlock-v0"])
def test_a_key_that_a_layout_ignores_is_ignored_by_the_wheel_too(task_id):
    defaults = own_keys(task_id)
    ignored = ours.make_spec(task_id)._plan.form.ignored
    options = {name: other_value(name, defaults[name]) for name in ignored}
    assert_same(*(play(wheel, task_id, num_envs=16, **each) for each in (options, {})))
    with pytest.warns(UserWarning, match="changes no result") as warned:
        changed = play(ours, task_id, **options)
    assert len(warned) == len(ignored) > 20
    assert_same(changed, play(ours, task_id))


@pytest.mark.parametrize("size", [40, 200])
def test_minigrids_mission_bytes_and_action_max(size):
    task_id, options = "MiniGrid-Empty-5x5-v0", {"mission_bytes": size, "action_max": 2}
    assert_same(*(play(module, task_id, **options)[0] for module in (ours, wheel)))
    mine, theirs = (module.make_spec(task_id, **options) for module in (ours, wheel))
    assert mine.action_space == theirs.action_space


def test_a_mission_that_does_not_fit_is_cut():  # where the wheel crashes
    obs = play(ours, "MiniGrid-Empty-5x5-v0", 0, mission_bytes=7)[0]
    assert obs["mission"].tobytes() == b"get to\0"


def test_task_name_selects_another_task_of_the_domain():
    assert_same(play(ours, "WalkerWalk-v1", task_name="run"), play(ours, "WalkerRun-v1"))
    with pytest.raises(ValueError, match=r"unknown task_name 'spin'; the nearest: .*'run'"):
        ours.make_spec("WalkerWalk-v1", task_name="spin")


@pytest.mark.parametrize("hint", [{"thread_affinity_offset": 0}, {"max_num_players": 4}], ids=str)
def test_a_hint_warns_and_changes_no_result_in_either_library(hint):
    with pytest.warns(UserWarning, match=f"Shoal ignores {min(hint)}="):
        assert_same(play(ours, "CartPole-v1", **hint), play(ours, "CartPole-v1"))
    assert_same(play(wheel, "CartPole-v1", **hint), play(wheel, "CartPole-v1"))


@pytest.mark.parametrize("task_id", ["CartPole-v1", "Pong-v5", "Hopper-v4", LAYOUT_IDS[0]])
def test_the_wheels_own_config_is_taken_without_a_warning(task_id):
    with warnings.catch_warnings(action="error"):
        assert ours.make_spec(task_id, **own_keys(task_id)).config._asdict() == own_keys(task_id)


@pytest.mark.long
def test_a_camera_is_mujocos():
    pool = ours.make_gymnasium("Ant-v5", render_mode="rgb_array", render_camera_id=0)
    theirs = reference("Ant-v5", 1, render_mode="rgb_array", camera_id=0)
    pool.reset(), theirs.reset(seed=42)
    assert_same(pool.render()[0], pool.render(camera_id=0)[0])
    assert_same(pool.render()[0], theirs.render()[0])
    walker = ours.make_gymnasium("WalkerWalk-v1", render_mode="rgb_array")
    walker.reset()
    assert (walker.render(camera_id=1) != walker.render(camera_id=0)).any()
