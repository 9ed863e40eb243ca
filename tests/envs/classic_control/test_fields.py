"""Classic control's `state` and its params, set beside the same attributes of Gymnasium's envs."""

import numpy as np
import pytest

import shoal
from envs.classic_control.family import TOLERANCES
from shoal._env_base import describe
from support import CLASSIC_IDS, assert_same, draw_actions, long_but, reference, rows, started

IDS = [env_id for env_id in CLASSIC_IDS if env_id != "CartPole-v0"]
DRAWN = {
    "Acrobot-v1": {"link_length_1": 0.6, "link_length_2": 1.4},
    "CartPole-v1": {"length": 0.8, "x_threshold": 1.5},
    "MountainCar-v0": {"min_position": -1.5, "max_position": 0.9, "goal_position": 0.2},
    "MountainCarContinuous-v0": {"min_position": -1.0, "max_position": 0.7, "goal_position": 0.1},
}


def observe(env):
    own = getattr(env, "_get_obs", None) or getattr(env, "_get_ob", None)
    return own() if own else np.array(env.state, np.float32)


@pytest.mark.parametrize("env_id", IDS)
def test_a_set_state_plays_on_as_gymnasiums(env_id):
    ours, theirs = shoal.make(env_id, 9), reference(env_id, 9)
    assert_same(ours.reset(seed=0)[0], theirs.reset(seed=0)[0], TOLERANCES.get(env_id, 0))
    random, atol = np.random.default_rng(0), TOLERANCES.get(env_id, 0)
    for step, actions in enumerate(draw_actions(ours, 24)):
        expected = np.array(theirs.get_attr("state"), float)
        assert_same(ours.pool.get("state"), expected, 1e-9)
        if step % 6 == 0:
            # the last are far from any state that play reaches
            states = random.uniform(-1, 1, expected.shape) * np.geomspace(0.01, 7, 9)[:, None]
            ours.set_attr("state", list(states))
            theirs.set_attr("state", list(states))
            assert_same(ours.pool.get("state"), states)
            shown = np.array([observe(env.unwrapped) for env in theirs.envs])
            assert_same(ours.pool.observe(), shown, atol)
        assert_same(ours.step(actions), theirs.step(actions), atol)


@pytest.mark.parametrize("env_id", IDS)
def test_setting_the_state_that_an_env_has_changes_nothing(env_id):
    pool = started(env_id)
    for actions in draw_actions(pool, 3):
        before = pool.snapshot()
        pool.set({"state": pool.get("state")})
        assert pool.snapshot() == before
        pool.step(actions)


@pytest.mark.parametrize("env_id", long_but(["CartPole-v1"], IDS))
def test_a_set_param_is_as_a_given_one_and_leaves_the_other_envs_alone(env_id):
    options, chosen = {"max_episode_steps": 5}, np.arange(11) % 4 == 1
    for name, usual in describe(shoal.Pool(env_id)).params.items():
        value = 0.7 if np.isnan(usual.number) else 0.8 * usual.number or 0.3
        pool, plain = started(env_id, 11, **options), started(env_id, 11, **options)
        made = started(env_id, 11, **options, **{name: value})
        pool.set({name: value}, np.flatnonzero(chosen))
        for actions in draw_actions(pool, 8):
            timestep = pool.step(actions)
            assert_same(rows(timestep, chosen), rows(made.step(actions), chosen))
            assert_same(rows(timestep, ~chosen), rows(plain.step(actions), ~chosen))


def test_cartpoles_total_mass_is_derived_in_the_envs_where_it_is_none():
    ours, theirs = shoal.make("CartPole-v1", 3, total_mass=2), reference("CartPole-v1", 3)
    ours.pool.set({"total_mass": None, "masscart": 3}, [1])
    assert_same(ours.pool.get("total_mass"), np.array([2, np.nan, 2]))
    theirs.set_attr("total_mass", [2, 3.1, 2])
    assert_same(ours.reset(seed=0), theirs.reset(seed=0))
    for actions in draw_actions(ours, 20):
        assert_same(ours.step(actions), theirs.step(actions))


@pytest.mark.parametrize("env_id", long_but(["CartPole-v1"], DRAWN))
def test_a_frame_shows_the_params_that_its_env_has_now(env_id):
    ours, theirs = (make(env_id, 2, render_mode="rgb_array") for make in (shoal.make, reference))
    ours.reset(seed=[0, 0])
    theirs.reset(seed=[0, 0])
    ours.render()
    ours.pool.set(DRAWN[env_id], [0])
    for name, value in DRAWN[env_id].items():
        setattr(theirs.envs[0].unwrapped, name.upper() if "link" in name else name, value)
    frames = ours.render()
    assert_same(frames, theirs.render())
    assert (frames[0] != frames[1]).any()
