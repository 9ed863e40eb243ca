"""Classic control with other physical constants, beside Gymnasium's envs with the same changes."""

import gymnasium
import jax
import jax.numpy as jnp
import numpy as np
import pytest

import shoal
from envs.classic_control.family import TOLERANCES
from envs.classic_control.policies import rock, rock_continuously
from shoal._env_base import describe
from support import as_pure, assert_same, draw_actions, long_but, reference, stack, started

IDS = shoal.list_envs("classic_control")
NUM_ENVS = 11
DERIVED = {"total_mass": 1.1, "polemass_length": 0.05}
POLICIES = {"MountainCar-v0": rock, "MountainCarContinuous-v0": rock_continuously}


def draw_params(env_id, derived=False):
    """Give each env its own value of each param, within 30% of the usual one."""
    usual = {name: own.number for name, own in describe(shoal.Pool(env_id)).params.items()}
    usual = {k: DERIVED.get(k, v or 0.01) for k, v in usual.items() if derived or k not in DERIVED}
    if env_id == "MountainCarContinuous-v0":
        del usual["gravity"]  # Gymnasium's is a literal; gymnax's is compared in check_gymnax.py
    random = np.random.default_rng(0)
    return {name: value * random.uniform(0.7, 1.3, NUM_ENVS) for name, value in usual.items()}


def tuned_reference(env_id, params):
    envs = reference(env_id, NUM_ENVS, max_episode_steps=150)
    for index, env in enumerate(env.unwrapped for env in envs.envs):
        own = {name: float(values[index]) for name, values in params.items()}
        if "torque_0" in own:
            env.AVAIL_TORQUE = [own.pop(f"torque_{i}") for i in range(3)]
        for name, value in own.items():
            name = name if hasattr(env, name) else name.upper()
            assert hasattr(env, name)
            setattr(env, name, value)
        if "masspole" in own and "total_mass" not in own:
            env.total_mass = env.masspole + env.masscart
            env.polemass_length = env.masspole * env.length
    return envs


@pytest.mark.parametrize(("env_id", "derived"), [*((i, False) for i in IDS), ("CartPole-v1", True)])
def test_each_env_plays_gymnasiums_episodes_with_its_own_constants(env_id, derived):
    params = draw_params(env_id, derived)
    ours = shoal.make(env_id, NUM_ENVS, max_episode_steps=150, **params)
    theirs = tuned_reference(env_id, params)
    ours.reset(seed=0)
    obs, _ = theirs.reset(seed=0)
    atol = TOLERANCES.get(env_id, 0)
    for t, actions in enumerate(draw_actions(ours, 320)):
        actions = POLICIES[env_id](obs) if env_id in POLICIES and t % 8 else actions
        timestep = ours.step(actions)
        assert_same(timestep, theirs.step(actions), atol)
        obs = timestep[0]
        assert obs in ours.observation_space


@pytest.mark.parametrize("env_id", IDS)
@pytest.mark.parametrize("form", long_but(["vmapped"], ["numpy", "traced", "vmapped"]))
def test_the_pure_form_takes_them_as_values(env_id, form, x64):
    params = draw_params(env_id)
    if form != "numpy":
        params = jax.tree.map(jnp.asarray, params)
    pool = started(env_id, NUM_ENVS, autoreset="same_step", max_episode_steps=9, **params)
    actions = draw_actions(pool, 20)
    expected = as_pure(stack([pool.step(row) for row in actions]), x64)
    env = shoal.jax.make(env_id, max_episode_steps=9)

    def play(seed, actions, params):
        return jax.lax.scan(lambda *a: env.step(*a, params), env.reset(seed=seed)[0], actions)[1]

    play = {"numpy": play, "traced": jax.jit(play), "vmapped": jax.vmap(play, (0, 1, 0), 1)}[form]
    assert_same(tuple(play(np.arange(NUM_ENVS), actions, params)), expected)


def test_a_traced_python_number_keeps_the_precision_that_jax_gives_it(x64):
    env = shoal.jax.make("Pendulum-v1")
    state, _ = env.reset(seed=0)
    got = jax.jit(env.step)(state, [0], {"g": 9.81})[0]
    assert_same(got, env.step(state, [0], {"g": 9.81 if x64 else np.float32(9.81)})[0])


@pytest.mark.parametrize("isa", ["baseline", None])
def test_params_follow_their_envs_in_any_order(isa, monkeypatch):
    if isa:
        monkeypatch.setenv("SHOAL_ISA", isa)
    gravities = [9.81, 1.62, 3.71]
    pool = started("Pendulum-v1", 3, g=gravities)
    obs = pool.step(np.zeros((2, 1)), [2, 1])[0]
    for row, env in enumerate([2, 1]):
        twin = gymnasium.make("Pendulum-v1", g=gravities[env])
        twin.reset(seed=env)
        assert_same(obs[row], twin.step(np.zeros(1, np.float32))[0])


def test_spaces_take_in_every_envs_bounds():
    pool = shoal.Pool("Pendulum-v1", 2, max_torque=[3, 1], max_speed=5)
    assert pool.single_action_space == gymnasium.spaces.Box(-3, 3, (1,))
    assert pool.single_observation_space.high.tolist() == [1, 1, 5]
