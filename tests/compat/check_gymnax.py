"""The adapter compared with gymnax, and used by rejax. Run by `make test-gymnax`."""

import dataclasses

import gymnax
import jax
import numpy as np
import pytest
from rejax import PPO

from shoal.compat import gymnax as ours
from support import CLASSIC_IDS

IDS = sorted(set(CLASSIC_IDS) & set(gymnax.registered_envs))
KEY = jax.random.key(0)


def outline(tree):
    return jax.tree.map(lambda x: (np.shape(x), np.asarray(x).dtype), tree)


@pytest.mark.parametrize("env_id", IDS)
def test_params_spaces_and_results_have_gymnaxs_form(env_id):
    (env, params), (theirs, their_params) = ours.make(env_id, six_values=True), gymnax.make(env_id)
    assert vars(params).keys() == vars(their_params).keys()
    for name, value in vars(their_params).items():
        np.testing.assert_allclose(getattr(params, name), value, rtol=1e-7)
    assert env.num_actions == theirs.num_actions
    for name in ("action_space", "observation_space"):
        spaces = getattr(env, name)(params), getattr(theirs, name)(their_params)
        assert len({(type(space), tuple(space.shape)) for space in spaces}) == 1

    def last_step(env, params):
        params = params.replace(max_steps_in_episode=1)
        action = env.action_space(params).sample(KEY)
        obs, _, *rest = env.step(KEY, env.reset(KEY, params)[1], action, params)
        rest[-1].pop("error", None)
        return outline((obs, *rest)), [float(x) for x in (*rest[1:3], rest[-1]["discount"])]

    assert last_step(env, params) == last_step(theirs, their_params)


@pytest.mark.parametrize("env_id", IDS)
def test_gymnaxs_own_params_have_the_same_effect(env_id):
    (env, _), (theirs, params) = ours.make(env_id, six_values=True), gymnax.make(env_id)
    random = np.random.default_rng(0)
    changes = {k: v * random.uniform(0.7, 1.3) for k, v in vars(params).items()}
    params = params.replace(**changes | {"max_steps_in_episode": 99})
    state, their_state = env.reset(KEY, params)[1], theirs.reset(KEY, params)[1]
    names = [f.name for f in dataclasses.fields(their_state) if f.name not in ("time", "last_u")]
    columns = [field.name for field in env._pure._spec.state]

    # gymnax computes in float32, so each step starts from our state
    for key in jax.random.split(KEY, 30):
        values = (np.asarray(state.columns[column]).view(float)[0] for column in columns)
        their_state = their_state.replace(**dict(zip(names, values, strict=False)))
        action = theirs.action_space(params).sample(key)
        _, state, reward, terminated, _, info = env.step(key, state, action, params)
        _, _, *expected, _, their_info = theirs.step(key, their_state, action, params)
        np.testing.assert_allclose(
            info["final_observation"], their_info["final_observation"], 1e-5, 1e-6
        )
        np.testing.assert_allclose([reward, terminated], np.ravel(expected), 1e-5, 1e-6)


def train(env, params, **config):
    algorithm = PPO.create(env=env, env_params=params, **config)
    return jax.jit(algorithm.train)(KEY)[1]


def test_rejaxs_ppo_learns_cartpole():
    """PPO's last policy can collapse on any one seed, by the CPU's rounding, so this takes five."""
    config = {"num_envs": 32, "num_steps": 32, "num_minibatches": 4, "learning_rate": 1e-3}
    config |= {"gamma": 0.98, "gae_lambda": 0.8, "ent_coef": 0.0, "max_grad_norm": 0.5}
    config |= {"total_timesteps": 2**18, "eval_freq": 2**16}
    env, params = ours.make("CartPole-v1")
    run = jax.jit(PPO.create(env=env, env_params=params, **config).train)
    returns = np.array([run(key)[1][1].mean(-1) for key in jax.random.split(KEY, 5)])
    assert returns[:, 0].max() < 50
    assert np.median(returns[:, -1]) >= 475, returns


def test_rejaxs_ppo_runs_on_pong():
    env, params = ours.make("Pong-v5")
    config = {"num_envs": 4, "num_steps": 16, "num_epochs": 1, "num_minibatches": 2}
    params = params.replace(max_steps_in_episode=80)
    lengths, returns = train(env, params, total_timesteps=128, eval_freq=128, **config)
    assert (lengths == 80).all()
    assert -2 <= returns.mean() < 0
