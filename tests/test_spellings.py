"""Arguments that the references accept, spelt as they spell them, in every interface."""

import pickle
import warnings

import gymnasium
import jax
import jax.numpy as jnp
import minigrid  # noqa: F401  # registers its ids
import numpy as np
import pytest
from gymnasium.vector import AutoresetMode

import shoal
from shoal._env_base import resolved_options
from support import assert_same, reference

CART = "CartPole-v1"
MAKERS = [shoal.Pool, shoal.jax.make, lambda *a, **k: shoal.make(*a, **k).pool]


@pytest.mark.parametrize("make", MAKERS)
@pytest.mark.parametrize("name", ["autoreset", "autoreset_mode"])
@pytest.mark.parametrize("mode", AutoresetMode)
def test_autoreset_modes(make, name, mode):
    for spelling in (mode, mode.value, mode.name.lower()):
        env = make(CART, **{name: spelling})
        assert env.autoreset == pickle.loads(pickle.dumps(env)).autoreset == mode.name.lower()


def test_a_spec_keeps_the_mode():
    envs = gymnasium.make_vec(f"shoal/{CART}", 2, autoreset_mode="SameStep")
    assert gymnasium.make_vec(envs.spec).metadata["autoreset_mode"] is AutoresetMode.SAME_STEP


@pytest.mark.parametrize("make", [shoal.Pool, MAKERS[-1]])
def test_the_defaults_of_ale_py_are_taken_in_silence(make):
    defaults = {"batch_size": 0, "num_threads": 0, "thread_affinity_offset": -1}
    with warnings.catch_warnings(action="error"):
        pool = make(CART, 4, **defaults)
    assert (pool.batch_size, pool.num_threads) == (4, shoal.Pool(CART, 4).num_threads)
    assert make(CART, 4, batch_size=4).batch_size == 4


@pytest.mark.parametrize("make", MAKERS)
@pytest.mark.parametrize(
    ("hint", "match"),
    [
        ({"thread_affinity_offset": 0}, "ignores thread_affinity_offset=0"),
        ({"copy": False}, "ignores copy=False"),
        ({"num_threads": 10**6}, "512 threads at most"),
    ],
)
def test_a_hint_about_speed_warns(make, hint, match):
    with pytest.warns(UserWarning, match=match):
        assert make(CART, **hint).id == CART


@pytest.mark.parametrize("seed", [jnp.arange(3, 5), np.arange(3, 5), jnp.array(3), np.uint8(3)])
def test_seeds_of_any_integer_type_are_reported(seed):
    envs = shoal.make("ALE/Pong-v5", 2)
    assert list(envs.reset(seed=seed)[1]["seeds"]) == list(envs.reset(seed=3)[1]["seeds"])


def test_a_key_of_one_word():
    env = shoal.jax.make(CART, max_episode_steps=1)
    keys = jax.random.wrap_key_data(jnp.array([[5], [6]], np.uint32), impl="philox2x32")
    state, first = env.reset(keys)
    np.testing.assert_array_equal(first.obs, shoal.make(CART, 2).reset(seed=5)[0])
    np.testing.assert_array_equal(env.step(state, jnp.zeros(2, int), key=keys)[1].obs, first.obs)


def test_a_traced_negative_seed_is_its_32_bits(x64):
    env, reference = shoal.jax.make(CART), gymnasium.make(CART)
    seeds = {-1: 2**32 - 1, -(2**31): 2**31, 7: 7} | ({2**40: 2**40} if x64 else {})
    obs = jax.jit(lambda seed: env.reset(seed=seed)[1].obs)(jnp.array(list(seeds)))
    np.testing.assert_array_equal(obs, [reference.reset(seed=s)[0] for s in seeds.values()])


@pytest.mark.parametrize(("env_id", "junk"), [(CART, -1), ("Pendulum-v1", np.nan)])
def test_the_step_after_an_end_ignores_any_action(env_id, junk):
    ours = shoal.make(env_id, 2, max_episode_steps=1)
    theirs = reference(env_id, 2, max_episode_steps=1)
    env = shoal.jax.make(env_id, autoreset="next_step", max_episode_steps=1)
    good = np.zeros_like(ours.action_space.sample())
    bad = np.full_like(good, junk)
    ours.reset(seed=0), theirs.reset(seed=0)
    state, _ = env.reset(seed=[0, 1])
    for actions in (good, bad):
        expected = theirs.step(actions)
        assert_same(ours.step(actions), expected, 1e-12)
        state, timestep = env.step(state, actions)
        assert_same(timestep.obs, expected[0])

    # the error names the env that is running, and not the one that has ended
    ours.pool.step(good[:1], [0])
    with pytest.raises(ValueError, match="the action for env 1"):
        ours.step(bad)


@pytest.mark.filterwarnings("ignore:.*latest versioned")
@pytest.mark.parametrize(
    "name", ["CartPole", "Hopper", "Taxi", "ALE/Pong", "Pong", "MiniGrid-Empty-5x5"]
)
def test_a_name_without_a_version_is_gymnasiums_newest(name):
    newest = gymnasium.make(name).spec.id
    assert [make(name).id for make in MAKERS] == [newest] * len(MAKERS)


@pytest.mark.parametrize(("name", "match"), [("Tetris", "Tetris-v4"), ("CarRacing", "Box2D")])
def test_a_name_whose_newest_is_missing_gets_that_ids_reason(name, match):
    with pytest.raises(ValueError, match=match):
        shoal.make(name)


def test_an_env_keeps_the_dict_that_it_was_given():
    camera = {"distance": 3.0}
    pool = shoal.Pool("Hopper-v5", default_camera_config=camera)
    camera["distance"] = 30.0
    for each in pool, pickle.loads(pickle.dumps(pool)):
        assert resolved_options(each)["default_camera_config"] == {"distance": 3.0}
