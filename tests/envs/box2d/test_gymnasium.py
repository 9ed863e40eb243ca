"""LunarLander and BipedalWalker beside Gymnasium's, bit for bit."""

import gymnasium
import numpy as np
import pytest

import shoal
from envs.box2d.beside import heuristic_policy, play_beside, random_policy


@pytest.mark.parametrize("env_id", ["LunarLander-v3", "LunarLanderContinuous-v3"])
def test_the_heuristic_lands_and_comes_to_rest(env_id):
    assert play_beside(env_id, heuristic_policy, 8)["won"] >= 4


def test_wind_and_gravity():
    options = {"enable_wind": True, "wind_power": 19.5, "turbulence_power": 0.3, "gravity": -3.7}
    assert play_beside("LunarLander-v3", random_policy, 12, continuous=True, **options)["lost"]


@pytest.mark.long
def test_the_heuristic_walks_to_the_end():
    assert play_beside("BipedalWalker-v3", heuristic_policy, 30)["won"]  # it mostly falls


def test_a_walker_stumbles_over_obstacles_in_a_world_that_it_reuses():
    assert play_beside("BipedalWalkerHardcore-v3", heuristic_policy, 12)["lost"] >= 6


def test_a_reset_by_a_key_is_that_of_a_new_env():
    import jax

    env, reference = shoal.jax.make("BipedalWalker-v3"), gymnasium.make("BipedalWalker-v3")
    state, _ = env.reset(jax.random.key(5))
    reference.reset(seed=5 << 32)
    step = jax.jit(env.step)
    for action in np.random.default_rng(0).uniform(-1, 1, (40, 4)).astype(np.float32):
        state, timestep = step(state, action)
        assert np.array_equal(timestep.obs, reference.step(action)[0])


def test_a_lander_that_sleeps_is_woken_as_in_gymnasium():
    from gymnasium.envs.box2d.lunar_lander import heuristic

    ours, theirs = (gymnasium.make(f"{space}LunarLander-v3").unwrapped for space in ("shoal/", ""))
    ours.reset(seed=1)
    obs, reward = theirs.reset(seed=1)[0], 0
    while reward != 100:
        ours.step(action := heuristic(theirs, obs))
        obs, reward, *_ = theirs.step(action)
    for action in [0, 0, 1, 0, 2, 2, 3, 0]:
        actual, expected = ours.step(action), theirs.step(action)
        assert np.array_equal(actual[0], expected[0])
        assert actual[1:3] == expected[1:3]


@pytest.mark.parametrize("env_id", ["LunarLander-v3", "BipedalWalker-v3"])
def test_the_fields_are_the_bodies(env_id):
    pool, reference = shoal.Pool(env_id, 1), gymnasium.make(env_id).unwrapped
    pool.reset(seed=3), reference.reset(seed=3)
    bodies = [reference.lander if "Lunar" in env_id else reference.hull, *reference.legs]
    for name, theirs in [
        ("position", [tuple(body.position) for body in bodies]),
        ("angle", [body.angle for body in bodies]),
        ("linear_velocity", [tuple(body.linearVelocity) for body in bodies]),
        ("angular_velocity", [body.angularVelocity for body in bodies]),
    ]:
        assert np.array_equal(pool.get(name)[0], theirs), name


@pytest.mark.parametrize("gravity", [-12, 0, 3, [-5, 0]])
def test_gravity_must_be_what_gymnasium_accepts(gravity):
    with pytest.raises(ValueError, match="gravity"):
        shoal.make("LunarLander-v3", 2, gravity=gravity)


@pytest.mark.parametrize("env_id", ["LunarLander-v3", "BipedalWalkerHardcore-v3"])
def test_frames_have_the_exhaust_and_the_lidar_across_episodes(env_id):
    options = {"render_mode": "rgb_array", "max_episode_steps": 12}
    ours, theirs = (
        shoal.make(env_id, 2, **options),
        gymnasium.make_vec(env_id, 2, "sync", **options),
    )
    ours.reset(seed=0), theirs.reset(seed=0)
    policy = random_policy(theirs)
    for _ in range(18):
        assert np.array_equal(ours.render(), theirs.render())
        actions = policy(None)
        ours.step(actions), theirs.step(actions)
