"""Frames of envs whose params are far from the usual ones."""

import itertools

import numpy as np
import pytest

import shoal
from shoal._env_base import describe
from support import assert_same, draw_actions, reference

SIZES = [5e-324, 1e-4, 0.02, 0.6, 100, 1e9, 1e300, 1.7e308]
EXTREMES = [0, -1.2, *SIZES, *(-size for size in SIZES)]


def started_pair(env_id, params):
    ours = shoal.make(env_id, 1, render_mode="rgb_array", **params)
    theirs = reference(env_id, 1, render_mode="rgb_array")
    ours.reset(seed=0)
    theirs.reset(seed=0)
    return ours, theirs


@pytest.mark.parametrize(
    ("env_id", "params"),
    [
        ("CartPole-v1", {"x_threshold": 0}),
        ("CartPole-v1", {"x_threshold": 1e-4}),
        ("CartPole-v1", {"length": -1e9}),
        ("MountainCar-v0", {"min_position": -0.5, "max_position": -0.5}),
        ("MountainCar-v0", {"goal_position": 100}),
        ("MountainCarContinuous-v0", {"goal_position": -100}),
        ("Acrobot-v1", {"link_length_1": -1.2}),
        ("Acrobot-v1", {"link_length_2": -2}),
    ],
    ids=str,
)
def test_a_scene_that_cannot_be_drawn_has_the_usual_constants(env_id, params):
    ours, theirs = started_pair(env_id, params)
    assert_same(ours.render(), theirs.render())


@pytest.mark.parametrize(
    ("env_id", "name", "value"),
    [
        ("CartPole-v1", "x_threshold", 0.02),
        ("CartPole-v1", "length", -3),
        ("MountainCar-v0", "goal_position", 80),
        ("MountainCar-v0", "max_position", 1e9),
        ("Acrobot-v1", "link_length_1", -1),
    ],
)
def test_an_odd_scene_that_can_be_drawn_is_gymnasiums(env_id, name, value):
    ours, theirs = started_pair(env_id, {name: value})
    setattr(theirs.envs[0].unwrapped, name.upper() if "link" in name else name, value)
    assert_same(ours.render(), theirs.render())


@pytest.mark.long
@pytest.mark.filterwarnings("ignore:.*(overflow|precision lowered)")
@pytest.mark.parametrize(
    "env_id", sorted(set(shoal.list_envs("classic_control")) - {"CartPole-v0"})
)
def test_every_accepted_param_renders(env_id):
    envs = shoal.make(env_id, 1, render_mode="rgb_array")
    actions = draw_actions(envs, 2)
    envs.reset(seed=0)
    shape, usual = envs.render()[0].shape, envs.pool.snapshot()
    names = list(describe(envs.pool).params)
    drawn = set()
    for name, value in itertools.product(names, EXTREMES):
        envs.pool.restore(usual)
        try:
            envs.pool.set({name: value})
        except ValueError:
            continue
        for action in actions:
            envs.step(action)
        assert envs.render()[0].shape == shape
        drawn.add(name)
    assert drawn == set(names)


@pytest.mark.long
def test_a_huge_torque_renders():
    envs = shoal.make("Pendulum-v1", 1, render_mode="rgb_array", max_torque=1e9)
    envs.reset(seed=0)
    envs.step(np.full((1, 1), 1e9, np.float32))
    assert envs.render()[0].shape == (500, 500, 3)


def test_cartpole_with_both_derived_params_given_is_gymnasiums_with_new_masses():
    params = {"masscart": 2, "masspole": 0.3, "length": 0.7}
    ours, theirs = started_pair(
        "CartPole-v1", params | {"total_mass": 1.1, "polemass_length": 0.05}
    )
    vars(theirs.envs[0].unwrapped).update(params)
    for actions in draw_actions(ours, 5):
        assert_same(ours.step(actions), theirs.step(actions))
