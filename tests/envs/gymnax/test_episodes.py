"""Every id beside gymnax, briefly. check_whole_episodes.py does the same at length."""

import functools

import gymnasium
import jax
import numpy as np
import pytest

import shoal
from envs.beside_gymnax import assert_close, check_interface, compile_env, make_gymnax
from envs.gymnax import scenarios
from envs.gymnax.family import IDS
from envs.keyed import KeyedEnv
from shoal.compat import gymnax
from support import assert_same, draw_actions


def test_the_ids_are_gymnaxs_but_for_one():
    from gymnax import registered_envs

    theirs = {env_id for env_id in registered_envs if env_id.endswith(("-bsuite", "-misc"))}
    assert {*IDS, "MNISTBandit-bsuite"} == theirs
    assert sorted(scenario.id for scenario in scenarios.USUAL) == IDS
    with pytest.raises(ValueError, match=r"MNISTBandit-bsuite .* downloads"):
        gymnax.make("MNISTBandit-bsuite")


@pytest.mark.long
@pytest.mark.parametrize("scenario", scenarios.USUAL, ids=str)
def test_episodes_with_the_default_params_and_with_others(scenario):
    """This plays one env, as gymnax takes far longer to compile a batch's rollout."""

    def check(actual, expected):
        # as Gymnasium's own do, an Env gives a Discrete observation as a Python int
        obs, *rest = expected
        assert_same(actual, (obs if obs.ndim else int(obs), *rest), scenario.atol)

    check_interface(scenario.id)
    for changes in {}, scenarios.one_of_each(scenario):
        ours, (env, params) = shoal.Env(scenario.id, **changes), make_gymnax(scenario.id, **changes)
        functions = [functools.partial(function, params) for function in compile_env(env)]
        theirs = KeyedEnv(*functions, None, None)
        check(ours.reset(seed=5), theirs.reset(seed=5))
        ours.action_space.seed(0)
        for time in range(1, 120):
            action = ours.action_space.sample()
            obs, reward, terminated, _, info = ours.step(action)  # theirs has no time limit
            check((obs, reward, terminated, False, info), theirs.step(action))
            if terminated or time % 40 == 0:
                check(ours.reset(), theirs.reset())


@pytest.mark.parametrize(
    ("env_id", "options"),
    [
        ("DeepSea-bsuite", {"size": 5}),
        ("DeepSea-bsuite", {"size": 5, "max_episode_steps": 3}),
        ("BernoulliBandit-misc", {"normalize_time": False}),
        ("FrozenLake-misc", {"map_name": "8x8"}),
    ],
)
def test_time_limits_and_bounds_that_follow_the_options(env_id, options):
    check_interface(env_id, **options)


@pytest.mark.long
def test_params_of_pythons_own_types_without_jit_or_vmap():
    """gymnax gives this env's time limit as a float, and its reward as an integer."""
    changes = {"max_steps_in_episode": 3.0, "normalize_time": False, "reward_prob": 0.5}
    results = []
    for env, params in (
        gymnax.make("BernoulliBandit-misc", six_values=True, extra_info=False),
        make_gymnax("BernoulliBandit-misc"),
    ):
        changed, steps = params.replace(**changes), []
        state = env.reset(jax.random.PRNGKey(0), changed)[1]
        for seed in range(7):
            obs, state, *rest = env.step(jax.random.PRNGKey(seed), state, seed % 2, changed)
            steps.append((obs, *rest))
        results.append(steps)
    assert_close(*results)
    assert np.flatnonzero([step[3] for step in results[0]]).tolist() == [2, 5]


@pytest.mark.parametrize(
    ("env_id", "options"),
    [
        *((env_id, {}) for env_id in IDS),
        ("DeepSea-bsuite", {"size": 12}),
        ("FrozenLake-misc", {"desc": ["SFFFFFFF", *["F" * 8] * 6, "FFFFFFFG"]}),
    ],
    ids=str,
)
def test_gymnasiums_makers_play_a_pools_first_episode(env_id, options):
    envs = shoal.make(env_id, 1, **options)
    one = gymnasium.make(f"shoal/{env_id}", disable_env_checker=True, **options)
    assert (
        gymnasium.make_vec(f"shoal/{env_id}", 1, **options).pool.max_episode_steps
        == envs.pool.max_episode_steps
    )
    np.testing.assert_array_equal(one.reset(seed=0)[0], envs.reset(seed=0)[0][0])
    for actions in draw_actions(envs, 1000):
        *expected, _ = envs.step(actions)
        for ours, theirs in zip(one.step(actions[0]), expected, strict=False):
            np.testing.assert_array_equal(ours, theirs[0])
        if expected[2] or expected[3]:
            break
    assert expected[2] or expected[3]
