"""`shoal.compat.craftax` beside a pool, and its refusals. None of this needs craftax."""

import pickle

import jax
import numpy as np
import pytest

import shoal
from envs.craftax.family import CLASSIC
from shoal.compat import craftax

KEY = np.uint32([0, 5])  # that of the seed 5


@pytest.fixture(scope="module")
def env():
    return craftax.make_craftax_env_from_params(True, True, True)


@pytest.fixture(scope="module")
def state(env):
    return env.reset(KEY)[1]


def test_it_plays_a_pools_episodes(env, state):
    pool = shoal.Pool(CLASSIC, 1, autoreset="same_step", max_episode_steps=7, day_length=9)
    params = env.default_params.replace(max_timesteps=7, day_length=9)
    pool.reset(seed=5)
    key = KEY
    for action in range(16):
        key, step_key = jax.random.split(key)
        obs, state, reward, done, info = env.step(step_key, state, action, params)
        expected = pool.step([action])
        np.testing.assert_array_equal(obs, expected[0][0])
        assert (reward, done) == (expected[1][0], action % 7 == 6)
        assert info["discount"] == 1 - done


def test_a_state_survives_a_pickle_and_takes_new_values(env, state):
    copy, state = pickle.loads(pickle.dumps((env, state)))
    assert (copy, hash(copy)) == (env, hash(env))
    state = state.replace(inventory=state.inventory.replace(iron=5))
    assert env.get_obs(state)[7 * 9 * 21 + 3] == 0.5


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("Craftax-Classic-Pixels-v1", f"textures.*use {CLASSIC}"),
        ("Craftax-Pixels-AutoReset-v1", "textures.*use Craftax-Symbolic-v1"),
        ("Craftax-Clasic-Symbolic-v1", f"the nearest: '{CLASSIC}'"),
        ("CartPole-v1", "use shoal.make"),
    ],
)
def test_other_ids_are_explained(name, message):
    with pytest.raises(ValueError, match=message):
        craftax.make_craftax_env_from_name(name, True)


def test_mistakes_are_named(env, state):
    with pytest.raises(ValueError, match="day_length"):
        env.reset(KEY, env.default_params.replace(day_length=0))
    with pytest.raises(ValueError, match=r"fixes max_cows at 3, not 4"):
        env.static_env_params = env.static_env_params.replace(max_cows=4)
    with pytest.raises(TypeError, match="this env's reset or step"):
        env.step(KEY, {}, 0)
    with pytest.raises(AttributeError, match="no 'state_rng'; it has mob_map, map"):
        _ = state.state_rng
    with pytest.raises(TypeError, match="no 'gold' among wood"):
        state.inventory.replace(gold=1)
    with pytest.raises(ValueError, match="player_health"):
        state.replace(player_health=10)


def with_wood(state, wood):
    return {"inventory": state.inventory.replace(wood=wood)}


@pytest.mark.parametrize(
    ("edit", "good", "bad"),
    [
        (lambda state, value: {"player_health": value}, 8, 10),
        (lambda state, value: {"map": state.map.at[0, 0].set(value)}, 14, 258),
        (with_wood, 2, 258),
        (with_wood, 2.0, 2.5),
    ],
)
def test_a_refused_traced_edit_makes_the_next_reward_nan(env, state, edit, good, bad):
    def change(value):
        return state.replace(player_food=3, timestep=50, **edit(state, value))

    edited = jax.jit(jax.vmap(change))(np.array([good, bad]))
    assert (edited.player_food.tolist(), edited.timestep.tolist()) == ([3, 9], [50, 0])
    np.testing.assert_array_equal(edited.map[1], state.map)

    step = jax.vmap(lambda own: env.step(KEY, own, 0)[1:3])
    edited, reward = step(edited.replace(player_drink=5))
    assert np.isnan(reward).tolist() == [False, True]
    assert not np.isnan(step(edited)[1]).any()


@pytest.mark.parametrize("wood", [2.5, np.int64(2**32 + 2)])
def test_a_member_is_checked_before_it_is_narrowed(state, wood):
    with pytest.raises(ValueError, match=f"inventory must hold whole numbers.*not {wood}"):
        state.replace(**with_wood(state, wood))


def test_flax_saves_and_restores_a_state():
    from flax import serialization

    env = craftax.make_craftax_env_from_name(CLASSIC, auto_reset=True)
    (obs, state), (_, other) = (env.reset(jax.random.key(seed)) for seed in (0, 1))
    restored = serialization.from_bytes(other, serialization.to_bytes(state))
    np.testing.assert_array_equal(env.get_obs(restored), obs)
    np.testing.assert_array_equal(restored.map, state.map)
