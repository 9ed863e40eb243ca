"""Toy text compared with EnvPool: Catch and NChain bit for bit, the rest by shapes and dtypes."""

import envpool as wheel
import gymnasium
import numpy as np
import pytest

import shoal
from shoal.compat import envpool as ours
from support import assert_same, draw_actions, map_arrays

IDS = [i for i, spec in wheel.registration.registry.specs.items() if spec[0].endswith("toy_text")]


def transcript(module, task_id, steps, env_type="gymnasium", **options):
    pool = module.make(task_id, env_type, num_envs=4, num_threads=1, **options)
    actions = np.random.default_rng(0).integers(pool.spec.action_space.n, size=(steps, 4))
    return [pool.reset(), *(pool.step(row) for row in actions)]


@pytest.mark.parametrize(
    ("task_id", "steps", "options"),
    [
        ("Catch-v0", 100, {}),
        ("Catch-v0", 1300, {"height": 2, "width": 7, "seed": -2}),
        ("Catch-v0", 20, {"height": 4, "width": 1}),
        ("Catch-v0", 30, {"width": 4, "max_episode_steps": 9}),
        ("Catch-v0", 6, {"height": 2, "width": 4056, "seed": 178610}),  # rejects its first draw
        ("NChain-v0", 1100, {}),
        ("NChain-v0", 70, {"max_episode_steps": 5, "seed": [9, -1, 2**31 - 1, 0]}),
    ],
    ids=str,
)
def test_episodes_are_the_wheels(task_id, steps, options):
    assert_same(*(transcript(module, task_id, steps, **options) for module in (ours, wheel)))


@pytest.mark.parametrize("env_id", ["Catch-v0", "NChain-v0"])
def test_a_new_seed_leaves_nothing_of_the_old_one(env_id):
    used, new = (shoal.Pool(env_id, 5) for _ in range(2))
    used.reset(seed=0)
    used.step(np.zeros(5, int))
    assert_same(used.reset(seed=3), new.reset(seed=3))
    for actions in draw_actions(new, 45):
        assert_same(used.step(actions), new.step(actions))


@pytest.mark.parametrize("env_id", ["Catch-v0", "NChain-v0"])
def test_every_bit_of_a_large_seed_counts(env_id):
    pool = shoal.Pool(env_id, 5)
    pool.reset(seed=[5, 5 + 2**32, 5 + 2**40, 5 + 2**64, 5 + 2**100])
    assert len(np.unique(pool._core.column("twister", None), axis=0)) == 5


def test_we_have_every_id():
    assert len(IDS) == 12
    assert set(IDS) <= set(ours.list_all_envs())


@pytest.mark.parametrize("task_id", IDS)
@pytest.mark.parametrize("env_type", ["gymnasium", "dm"])
def test_results_have_the_wheels_form(task_id, env_type):
    results = (transcript(module, task_id, 1, env_type) for module in (ours, wheel))
    assert_same(*(map_arrays(np.zeros_like, result) for result in results))


def test_cliff_walking_has_no_chance_in_it():
    assert_same(*(transcript(module, "CliffWalking-v0", 200) for module in (ours, wheel)))


@pytest.mark.parametrize(
    ("task_id", "options", "own_options"),
    [
        ("Blackjack-v1", {"natural": True, "sab": False}, None),
        ("Taxi-v4", {"is_rainy": True, "rainy_probability": 0.6}, None),
        ("CliffWalkingSlippery-v1", {}, None),
        ("FrozenLake-v1", {"size": 8}, {"map_name": "8x8"}),
    ],
)
def test_the_adapter_plays_gymnasiums_episodes(task_id, options, own_options):
    adapter = ours.make_gymnasium(task_id, num_envs=9, seed=1, **options)
    envs = shoal.make(task_id, 9, **(own_options or options))
    assert adapter.observation_space == wheel.make_spec(task_id, **options).observation_space
    adapter.reset()
    envs.reset(seed=1)
    for actions in np.random.default_rng(0).integers(envs.single_action_space.n, size=(60, 9)):
        got, wanted = adapter.step(actions), envs.step(actions)
        assert all(map(np.array_equal, got[:4], (np.transpose(wanted[0]), *wanted[1:4])))
        for key in {"prob", "action_mask"} & set(got[4]):
            assert_same(got[4][key], wanted[4][key].astype(got[4][key].dtype))


def test_the_adapter_draws_the_map_of_its_size():
    pool = ours.make_gymnasium("FrozenLake-v1", size=8, render_mode="rgb_array")
    theirs = gymnasium.make("FrozenLake8x8-v1", render_mode="rgb_array")
    pool.reset()
    theirs.reset()
    assert_same(pool.render()[0], theirs.render())


def test_a_size_that_has_no_map():
    with pytest.raises(ValueError, match="size must be 4 or 8, not 5"):
        ours.make_gymnasium("FrozenLake-v1", size=5)
