"""The adapter under gymnax's own wrappers and flax's serialisation. Run by `make test-gymnax`."""

import copy
import pickle

import cloudpickle
import gymnax
import jax
import numpy as np
import pytest
from flax import serialization
from gymnax import wrappers
from gymnax.experimental import RolloutWrapper

import shoal
from shoal.compat import gymnax as ours
from support import CLASSIC_IDS, assert_same, run_python

CART = "CartPole-v1"
SHARED_IDS = sorted(set(CLASSIC_IDS) & set(gymnax.registered_envs))
IDS = [*SHARED_IDS, "Pong-v5", "Taxi-v4", "Blackjack-v1", "Catch-v0", "MiniGrid-Empty-5x5-v0"]
KEY = jax.random.key(0)


def outline(tree):
    return jax.tree.map(lambda x: (np.shape(x), np.asarray(x).dtype), tree)


def test_these_are_all_the_wrappers():
    assert len(wrappers.__all__) == 7


@pytest.mark.parametrize("env_id", IDS)
def test_the_gym_wrappers_play_the_envs_episodes(env_id):
    env, params = ours.make(env_id, six_values=True)
    params = params.replace(max_steps_in_episode=2)
    one = wrappers.GymnaxToGymWrapper(env, params)
    many = wrappers.GymnaxToVectorGymWrapper(env, 3, params)
    for wrapped in one, many:
        obs, _ = wrapped.reset(seed=1)
        assert_same(obs, env.get_obs(wrapped.env_state))
        for _ in range(2):
            obs, _, terminated, truncated, info = wrapped.step(wrapped.action_space.sample())
        assert (terminated | truncated).all() or env_id == "Blackjack-v1"
        assert not info["error"].any()
        assert jax.tree.map(np.asarray, obs) in wrapped.observation_space
    assert many._env != env == one._env  # the vector wrapper has replaced its copy's methods


@pytest.mark.parametrize("env_id", SHARED_IDS)
@pytest.mark.parametrize(
    "name",
    ["FlattenObservationWrapper", "LegacyStepAPIWrapper", "LogWrapper", "StickyActionWrapper"],
)
def test_a_functional_wrapper_gives_what_it_does_over_gymnaxs_env(env_id, name):
    def last_step(env, params):
        if name == "StickyActionWrapper" and not hasattr(env.action_space(params), "n"):
            env = wrappers.LogWrapper(wrappers.FlattenObservationWrapper(env))
        else:
            env = getattr(wrappers, name)(env)
        params = params.replace(max_steps_in_episode=3)

        def act(state, key):
            obs, state, *rest = env.step(key, state, env.action_space(params).sample(key), params)
            return state, (obs, *rest)

        results = jax.lax.scan(act, env.reset(KEY, params)[1], jax.random.split(KEY, 4))[1]
        flags = [np.asarray(x).tolist() for x in jax.tree.leaves(results) if x.dtype == bool]
        return outline(results), flags

    mine = ours.make(env_id, six_values=True, extra_info=False)
    assert mine[0].obs_shape == gymnax.make(env_id)[0].reset(KEY)[0].shape
    assert last_step(*mine) == last_step(*gymnax.make(env_id))


@pytest.mark.parametrize("env_id", IDS)
def test_the_dm_env_and_rollout_wrappers(env_id):
    env, params = ours.make(env_id, six_values=True)
    wrapped, action = wrappers.GymnaxToDmEnvWrapper(env), env.action_space().sample(KEY)
    timestep = wrapped.step(KEY, wrapped.reset(KEY, params), action, params)
    obs, _, reward, *_ = jax.jit(env.step)(KEY, env.reset(KEY, params)[1], action, params)
    assert_same((timestep.observation, timestep.reward), (obs, reward))

    steps = 5 if env_id == "Pong-v5" else None
    rollouts = RolloutWrapper(env=env, num_env_steps=steps)
    done = rollouts.batch_rollout(jax.random.split(KEY, 2), None)[4]
    assert done.shape == (2, steps or params.max_steps_in_episode)
    assert steps or done.any(axis=1).all()


@pytest.mark.parametrize("name", ["GymnaxToGymWrapper", "GymnaxToVectorGymWrapper", "LogWrapper"])
def test_a_wrapper_that_needs_six_values_is_told_of_the_option(name):
    wrapped = getattr(wrappers, name)(ours.make(CART)[0])
    if name == "LogWrapper":
        arguments = KEY, wrapped.reset(KEY)[1], 0
    else:
        arguments = (wrapped.action_space.sample(),)
    with pytest.raises(ValueError, match=rf"{name}\.step unpacks 6, .* six_values=True"):
        wrapped.step(*arguments)


@pytest.mark.parametrize("env_id", IDS)
def test_flax_saves_and_restores_states_and_params(env_id):
    env, defaults = ours.make(env_id)
    params = defaults.replace(max_steps_in_episode=7)
    action = env.action_space().sample(KEY)
    state = env.step(KEY, env.reset(KEY)[1], action, params)[1]
    blank = {"state": env.reset(jax.random.key(1))[1], "params": defaults}
    saved = {"state": state, "params": params}
    for restored in (
        serialization.from_bytes(blank, serialization.to_bytes(saved)),
        serialization.from_state_dict(blank, serialization.to_state_dict(saved)),
    ):
        assert jax.tree.structure(restored) == jax.tree.structure(saved)
        assert restored["params"].max_steps_in_episode == 7
        step = env.step(KEY, restored["state"], action, restored["params"])
        assert_same(step, env.step(KEY, state, action, params))


@pytest.mark.parametrize("env_id", SHARED_IDS)
def test_params_that_gymnax_saved_are_restored(env_id):
    theirs = gymnax.make(env_id)[1].replace(max_steps_in_episode=7)
    mine = serialization.from_bytes(ours.make(env_id)[1], serialization.to_bytes(theirs))
    for name, value in vars(theirs).items():
        np.testing.assert_array_equal(getattr(mine, name), value)


@pytest.mark.parametrize("dumps", [pickle.dumps, cloudpickle.dumps, None])
def test_gymnaxs_spaces_are_copied(dumps):
    space = ours.make("MiniGrid-Empty-5x5-v0")[0].observation_space()
    twin = pickle.loads(dumps(space)) if dumps else copy.deepcopy(space)
    assert_same(twin.sample(KEY), space.sample(KEY))


def test_the_one_missing_id_gets_its_reason():
    (env_id,) = set(gymnax.registered_envs) - set(shoal.list_envs())
    with pytest.raises(ValueError, match="MNIST images"):
        ours.make(env_id)


def test_install_refuses_to_hide_an_imported_gymnax():
    with pytest.raises(RuntimeError, match="already imported"):
        ours.install()


def test_after_install_gymnaxs_own_modules_make_shoals_envs():
    printed = run_python("""
        from shoal.compat import gymnax as ours
        import gymnax as imported_between
        ours.install(six_values=True)
        import gymnax, jax
        from gymnax import wrappers
        from gymnax.environments import environment, spaces
        from gymnax.experimental import RolloutWrapper
        from gymnax.registration import make
        from gymnax.wrappers.purerl import LogWrapper

        assert wrappers.LogWrapper is LogWrapper and gymnax.environments.spaces is spaces
        assert make is imported_between.make is gymnax.make
        rollouts = RolloutWrapper(env_name="Taxi-v4")
        print(rollouts.single_rollout(jax.random.key(0), None)[4].shape)
    """)
    assert printed == "(200,)\n"


def test_after_install_rejax_makes_shoals_envs_by_name():
    printed = run_python("""
        from shoal.compat import gymnax as ours
        ours.install()
        import jax, rejax
        ppo = rejax.PPO.create(env="CartPole-v0", total_timesteps=256, eval_freq=256, num_envs=2)
        print(type(ppo.env) is ours.Environment, ppo.train(jax.random.key(0))[1][1].min() > 0)
    """)
    assert printed == "True True\n"
