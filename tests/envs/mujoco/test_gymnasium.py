"""Every id and option of Gymnasium's MuJoCo tasks, compared with Gymnasium."""

import os
import shutil
import subprocess
import sys

import gymnasium
import numpy as np
import pytest

import shoal
from envs.mujoco.references import check_beside_gymnasium, varied_options
from shoal._libmujoco.models import ASSETS
from shoal.compat import envpool
from support import ROOT, as_pure, as_under_jax, assert_same, draw_actions, reference, started

every_id = pytest.mark.parametrize("env_id", shoal.list_envs("mujoco"))


@every_id
def test_episodes_and_specs(env_id):
    check_beside_gymnasium(env_id, 2, 40, "same_step", max_episode_steps=25)
    ours, theirs = shoal.make(env_id).spec, gymnasium.spec(env_id)
    assert (ours.max_episode_steps, ours.reward_threshold) == (
        theirs.max_episode_steps,
        theirs.reward_threshold,
    )


@every_id
@pytest.mark.parametrize("half", [0, 1])
def test_every_option_of_the_reference(env_id, half):
    check_beside_gymnasium(env_id, 1, 25, max_episode_steps=15, **varied_options(env_id, half))


def test_every_layer_of_the_normal_sampler_and_its_tail():
    envs = shoal.make("InvertedDoublePendulum-v5", 20000, reset_noise_scale=1)
    speeds = envs.reset(seed=0)[0][:, 5:8]
    for seed, drawn in enumerate(speeds):
        random = np.random.default_rng(seed)
        random.random(3)
        assert (random.standard_normal(3) == drawn).all()
    assert (abs(speeds) > 3.655).sum() > 5


@pytest.mark.parametrize("env_id", ["Humanoid-v5", "HumanoidStandup-v5"])
def test_a_humanoid_without_tendons_has_empty_infos(env_id, tmp_path):
    path = tmp_path / "humanoid.xml"
    text = (ASSETS / "humanoid.xml").read_text()
    path.write_text(text[: text.index("<tendon>")] + text[text.index("<actuator>") :])
    options = {"xml_file": str(path), "max_episode_steps": 3}
    check_beside_gymnasium(env_id, 2, 4, "same_step", **options)

    pool, twin, sender = (started(env_id, 2, autoreset="same_step", **options) for _ in range(3))
    actions = draw_actions(pool, 1)[0]
    expected = twin.step(actions)
    assert expected[4]["final_info"]["tendon_length"].shape == (2, 0)
    sender.send(actions)
    assert_same(sender.recv(), expected)
    handle, _, _, step = pool.xla()
    assert_same(step(handle, actions)[1], as_under_jax(expected))
    env = shoal.jax.make(env_id, **options)
    assert_same(tuple(env.step(env.reset(seed=[0, 1])[0], actions)[1]), as_pure(expected))


def test_a_model_of_ones_own_with_activations_and_an_include(tmp_path, monkeypatch):
    text = (ASSETS / "ant.xml").read_text()
    filtered = text.replace("<motor ", '<general dyntype="filter" dynprm="0.1" ')
    (tmp_path / "body é.xml").write_text(filtered)
    (tmp_path / "ant.xml").write_text('<mujoco><include file="body é.xml"/></mujoco>')
    monkeypatch.chdir(tmp_path)
    check_beside_gymnasium("Ant-v5", 2, 30, xml_file="./ant.xml", max_episode_steps=20)

    # the pure form must tell apart files that differ in one number
    envs = [shoal.jax.make("Ant-v5", xml_file=tmp_path / "ant.xml")]
    (tmp_path / "body é.xml").write_text(filtered.replace('dynprm="0.1"', 'dynprm="0.2"'))
    envs.append(shoal.jax.make("Ant-v5", xml_file=tmp_path / "ant.xml"))
    first, second = (env.step(env.reset(seed=0)[0], np.ones(8))[1].obs for env in envs)
    assert (first != second).any()


@pytest.mark.parametrize(
    ("env_id", "options", "error", "match"),
    [
        (
            "Ant-v3",
            {},
            ValueError,
            "Ant-v3 no longer runs in Gymnasium: it needs mujoco-py; use Ant-v4",
        ),
        ("Pusher-v2", {}, ValueError, "use Pusher-v5"),
        ("Pusher-v4", {}, ValueError, "use Pusher-v5"),
        (
            "Ant-v5",
            {"xml_file": "./nothing.xml"},
            FileNotFoundError,
            r"nothing\.xml does not exist",
        ),
        ("Ant-v5", {"xml_file": 3}, TypeError, "xml_file must be a path"),
        ("Ant-v5", {"xml_file": "inverted_pendulum.xml"}, ValueError, "at least 3 positions"),
        (
            "Reacher-v5",
            {"xml_file": "ant.xml"},
            ValueError,
            "has nothing named '(fingertip|target)'",
        ),
        ("Ant-v5", {"main_body": "torzo"}, ValueError, "the nearest: 'torso'"),
        ("Ant-v5", {"main_body": 99}, ValueError, "no body 99"),
        ("Ant-v5", {"use_contact_forces": True}, ValueError, "unknown option"),
        ("Humanoid-v4", {"contact_cost_weight": 1}, ValueError, "unknown option"),
        ("Ant-v5", {"healthy_z_range": 1}, TypeError, "must be a pair"),
        ("Ant-v5", {"healthy_z_range": (1, np.nan)}, ValueError, "must run from low to high"),
        ("Ant-v5", {"frame_skip": 0}, ValueError, "frame_skip must be from 1"),
    ],
)
def test_mistakes(env_id, options, error, match):
    with pytest.raises(error, match=match):
        shoal.make(env_id, **options)


def test_a_bad_file_gives_mujocos_message(tmp_path):
    (tmp_path / "bad.xml").write_text("<mujoco><worldbody><limb/></worldbody></mujoco>")
    with pytest.raises(ValueError, match=r"(?s)cannot load .*bad\.xml.*Schema violation.*limb"):
        shoal.make("Ant-v5", xml_file=tmp_path / "bad.xml")


def test_a_snapshot_knows_its_model(tmp_path):
    saved = started("Walker2d-v5").snapshot()
    moved = shutil.copy(ASSETS / "walker2d_v5.xml", tmp_path)
    started("Walker2d-v5", xml_file=moved).restore(saved)
    with pytest.raises(ValueError, match="another ROM or model"):
        started("Walker2d-v5", xml_file="half_cheetah.xml").restore(saved)


def test_envpools_options_and_float64_actions():
    options = {"healthy_z_min": 1.0, "healthy_angle_max": 0.1, "ctrl_cost_weight": 0.3}
    pool = envpool.make_gymnasium("Hopper-v5", num_envs=2, seed=4, **options)
    ranges = {"healthy_z_range": (1, np.inf), "healthy_angle_range": (-0.2, 0.1)}
    theirs = reference("Hopper-v5", 2, ctrl_cost_weight=0.3, **ranges)
    assert_same(pool.reset()[0], theirs.reset(seed=4)[0])
    for actions in draw_actions(pool, 60) + 1e-10:
        obs, reward, terminated, *_ = theirs.step(actions)
        assert_same(pool.step(actions)[:3], (obs, reward.astype(np.float32), terminated))


@pytest.mark.parametrize("kernels", [{}, {"OPENBLAS_CORETYPE": "Nehalem"}], ids=["own", "unfused"])
def test_norms_round_as_the_installed_blas_does(kernels):
    code = """
from envs.dm_control.lockstep import check_beside_dm_control
from envs.mujoco.references import check_beside_gymnasium
check_beside_gymnasium("Reacher-v5", 2, 40)
check_beside_dm_control("FishUpright-v1", 30, 1)
"""
    inherited = {name: value for name, value in os.environ.items() if name != "OPENBLAS_CORETYPE"}
    subprocess.run(
        [sys.executable, "-c", code], cwd=ROOT / "tests", env=inherited | kernels, check=True
    )
