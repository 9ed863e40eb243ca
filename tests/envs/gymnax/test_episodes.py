"""Every id beside gymnax, briefly. check_whole_episodes.py does the same at length."""

import jax
import numpy as np
import pytest

from envs.beside_gymnax import assert_close, check_interface, make_gymnax
from envs.gymnax import scenarios
from envs.gymnax.family import IDS
from shoal.compat import gymnax


def test_the_ids_are_gymnaxs_but_for_one():
    from gymnax import registered_envs

    theirs = {env_id for env_id in registered_envs if env_id.endswith(("-bsuite", "-misc"))}
    assert {*IDS, "MNISTBandit-bsuite"} == theirs
    assert sorted(scenario.id for scenario in scenarios.USUAL) == IDS
    with pytest.raises(ValueError, match=r"MNISTBandit-bsuite .* downloads"):
        gymnax.make("MNISTBandit-bsuite")


@pytest.mark.long
@pytest.mark.parametrize("scenario", scenarios.USUAL, ids=str)
def test_episodes_with_other_params_and_from_edited_states(scenario):
    assert scenarios.check(scenario, num_envs=30, steps=45, is_brief=True) > 0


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
