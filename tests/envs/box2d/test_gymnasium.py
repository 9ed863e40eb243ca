"""LunarLander and BipedalWalker beside Gymnasium's, bit for bit."""

import gymnasium
import numpy as np
import pytest

import shoal
from envs.box2d.beside import heuristic_policy, play_beside, random_policy
from shoal._env_base import describe
from shoal._pool import read_column, write_column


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


@pytest.mark.parametrize("env_id", ["BipedalWalker-v3", "BipedalWalkerHardcore-v3"])
def test_one_env_has_no_episode_before_its_first(env_id):
    ours, theirs = gymnasium.make(f"shoal/{env_id}"), gymnasium.make(env_id)
    action = np.full(4, 0.3, np.float32)
    for seed in range(12):
        ours.reset(seed=seed), theirs.reset(seed=seed)
        for _ in range(10):
            assert np.array_equal(ours.step(action)[0], theirs.step(action)[0])


@pytest.mark.parametrize(("blocks", "cause"), [(40, "were near"), (13, "touched one body")])
def test_an_env_that_exceeds_a_capacity_fails_alone(blocks, cause):
    pool, sound = (shoal.Pool("BipedalWalkerHardcore-v3", 2) for _ in range(2))
    pool.reset(seed=0), sound.reset(seed=0)
    rows = read_column(pool, "task").copy()
    task = describe(pool).column("task").as_records(rows)[0]
    x, y = pool.get("position")[0, 0]
    task["course.num_blocks"] = blocks
    task["course.blocks"] = np.tile([x + 0.9, y - 0.3, x + 2, y + 1], 40)  # around the hull's nose
    if blocks == 40:
        task["course.blocks"][1::4] = task["course.blocks"][0::4] = 0  # and now around every body
    write_column(pool, "task", rows)

    def play_until_it_fails():
        for _ in range(20):
            obs, _, _, truncated, _ = pool.step(np.zeros((2, 4)))
            assert np.array_equal(obs[1], sound.step(np.zeros((2, 4)))[0][1])
            if truncated.any():
                return truncated.tolist()
        return None

    with pytest.warns(RuntimeWarning, match=cause):
        assert play_until_it_fails() == [True, False]


def test_every_reset_by_a_key_is_that_of_a_new_env():
    import jax

    env = shoal.jax.make("BipedalWalker-v3", max_episode_steps=10)
    step, action = jax.jit(env.step), np.full(4, 0.3, np.float32)
    state, timestep = env.reset(jax.random.key(0))
    for episode in range(12):
        reference = gymnasium.make("BipedalWalker-v3")
        obs, _ = reference.reset(seed=episode << 32)  # the key's words, as NumPy reads them
        for _ in range(10):
            assert np.array_equal(timestep.obs, obs)
            state, timestep = step(state, action, key=jax.random.key(episode + 1))
            obs = reference.step(action)[0]


def test_a_lander_that_sleeps_is_woken_as_in_gymnasium():
    from gymnasium.envs.box2d.lunar_lander import heuristic

    ours, theirs = (gymnasium.make(f"{space}LunarLander-v3").unwrapped for space in ("shoal/", ""))
    ours.reset(seed=1)
    obs, _ = theirs.reset(seed=1)
    for _ in range(1000):
        ours.step(action := heuristic(ours, obs))
        obs, reward, terminated, *_ = theirs.step(action)
        if terminated:
            break
    assert reward == 100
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


@pytest.mark.parametrize("gravity", [-12.5, 3, [-5, 0.1]])
def test_gravity_must_be_in_gymnasiums_range(gravity):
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
