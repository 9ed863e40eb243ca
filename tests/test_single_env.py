"""The one env of `gymnasium.make("shoal/ID")`, beside the reference's own."""

import copy
import pickle
import warnings

import gymnasium
import numpy as np
import pytest
from gymnasium.envs.registration import EnvSpec
from gymnasium.utils.env_checker import check_env
from gymnasium.wrappers import StickyAction, TimeLimit

import shoal
from shoal._registry import gymnasium_id
from support import (
    CONTRACT_CASES,
    ONE_ID_PER_FAMILY,
    PROBE,
    ROOT,
    assert_same,
    comparable,
    long_but,
    reference,
    run_python,
)

CART = "CartPole-v1"
CASES = [case for case in CONTRACT_CASES if case.id != PROBE and not shoal.Pool(case.id).players]
BRIEF_CASES = [case for case in CASES if case.id in ONE_ID_PER_FAMILY]


def make(env_id, **options):
    return gymnasium.make(gymnasium_id(env_id), **options)


def actions_of(env, count):
    env.action_space.seed(0)
    return [env.action_space.sample() for _ in range(count)]


def assert_same_step(ours, theirs, atol=0):
    """Compare two steps' results. A reward is a float here, and any kind of number there."""
    assert_same(ours[0], theirs[0], atol)
    assert sorted(ours[4]) == sorted(theirs[4])
    for name, value in theirs[4].items():  # the reference's may be an int or a float by turns
        np.testing.assert_allclose(ours[4][name], value, rtol=0, atol=atol)
    assert [type(value) for value in ours[1:4]] == [float, bool, bool]
    assert_same(ours[1:4], (float(theirs[1]), *theirs[2:4]), atol)


def play_beside(ours, theirs, steps, atol=0):
    """Require the same results, with an unseeded reset after each end. Return how many ended."""
    assert_same(ours.reset(seed=5)[0], theirs.reset(seed=5)[0], atol)
    ends = 0
    for action in actions_of(ours, steps):
        result = ours.step(action)
        assert_same_step(result, theirs.step(action), atol)
        if any(result[2:4]):
            assert_same(ours.reset()[0], theirs.reset()[0], atol)
            ends += 1
    return ends


@pytest.mark.parametrize("case", long_but(BRIEF_CASES, comparable(CASES)), ids=str)
def test_a_sync_vector_env_of_them_is_the_references(case):
    """This compares the infos too, whose types decide the dtypes of the vector env's arrays."""
    options = {"max_episode_steps": 9, **case.options}
    ours = gymnasium.vector.SyncVectorEnv([lambda: make(case.id, **options)] * 2)
    theirs = reference(case.id, 2, **options)
    assert_same(ours.reset(seed=1), theirs.reset(seed=1), case.atol)
    for actions in actions_of(ours, 25):
        assert_same(ours.step(actions), theirs.step(actions), case.atol)


@pytest.mark.parametrize("env_id", long_but([CART], [case.id for case in BRIEF_CASES]))
def test_it_passes_gymnasiums_checker(env_id, monkeypatch):
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    env = make(env_id).unwrapped
    with warnings.catch_warnings(record=True, action="always") as caught:
        check_env(env)
    complaints = [str(each.message) for each in caught if "WARN" in str(each.message)]
    assert [text for text in complaints if "A Box" not in text and "For Box" not in text] == []


@pytest.mark.parametrize(
    ("env_id", "obs_type"), [("FrozenLake-v1", int), ("Blackjack-v1", tuple), (CART, np.ndarray)]
)
def test_results_have_the_references_types(env_id, obs_type):
    env = make(env_id)
    assert type(env.unwrapped) is shoal.Env
    assert type(env.reset(seed=0)[0]) is type(env.step(0)[0]) is obs_type


@pytest.mark.parametrize(("limit", "length"), [(None, 200), (7, 7), (260, 260), (-1, None)])
def test_the_time_limit_is_the_one_given_to_make(limit, length):
    env = make("Pendulum-v1", max_episode_steps=limit)
    env.reset(seed=0)
    ends = [step for step in range(1, 300) if env.step([0.5])[3]]
    assert ends[:1] == ([length] if length else [])


PAST_THE_END = ["FrozenLake-v1", "MiniGrid-Dynamic-Obstacles-5x5-v0", "Hopper-v5"]


@pytest.mark.parametrize("env_id", PAST_THE_END)
def test_an_episode_goes_on_past_its_end(env_id):
    ours, theirs = make(env_id), reference(env_id, 1).envs[0]
    ours.reset(seed=0), theirs.reset(seed=0)
    ends = 0
    for action in actions_of(ours, 60):
        result = ours.step(action)
        assert_same_step(result, theirs.step(action))
        ends += result[2]
    assert ends > 1


def test_make_vec_still_gives_a_pool():
    envs = gymnasium.make_vec("shoal/Pendulum-v1", 3)
    assert (type(envs), envs.pool.max_episode_steps) == (shoal.VectorEnv, 200)


@pytest.mark.parametrize("env_id", ["Taxi-v4", "FrozenLake-v1", "Breakout-v4"])
def test_a_wrapper_shares_the_envs_random_stream(env_id):
    both = make(env_id), reference(env_id, 1).envs[0]
    ours, theirs = (StickyAction(TimeLimit(env, 11), 0.4, (1, 3)) for env in both)
    assert play_beside(ours, theirs, 50) >= 4
    assert (
        ours.np_random.integers(1000, size=3).tolist()
        == theirs.np_random.integers(1000, size=3).tolist()
    )


def test_a_generator_that_is_held_or_assigned_is_the_envs():
    draws = []
    for env in make(CART), gymnasium.make(CART):
        env.np_random = held = np.random.default_rng(3)
        draws.append([env.reset()[0], held.integers(9), env.reset()[0], held.random()])
        env.reset(seed=8)
        draws[-1] += [env.np_random_seed, env.np_random.random(), held.random()]
    assert_same(*draws)
    env = make(CART)
    held = env.np_random
    assert (env.np_random_seed, env.np_random) == (-1, held)


@pytest.mark.parametrize("copier", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
@pytest.mark.parametrize("env_id", ["Taxi-v4", "ALE/Breakout-v5"])
def test_a_copy_goes_on_as_the_env_does(env_id, copier):
    env = make(env_id, render_mode="rgb_array", max_episode_steps=4)
    env.reset(seed=0), env.step(1), env.np_random.random(), env.render()
    twin = copier(env)
    for action in actions_of(env, 6):
        assert_same(twin.step(action), env.step(action))
    assert_same((twin.reset(), twin.render()), (env.reset(), env.render()))


def test_tuples_and_dicts_of_actions(forget_loaded_envs):
    env_id = shoal.load_env(ROOT / "tests/user_envs/every_space.c")
    env, envs = make(env_id), shoal.make(env_id)
    for seed, actions in enumerate(actions_of(envs, 3)):
        env.reset(seed=seed), envs.reset(seed=seed)
        (action,) = gymnasium.vector.utils.iterate(envs.action_space, actions)
        (obs,) = gymnasium.vector.utils.iterate(envs.observation_space, envs.step(actions)[0])
        assert_same(env.step(action)[0], obs)


def test_frames_are_the_references():
    both = (
        make(CART, render_mode="rgb_array_list"),
        gymnasium.make(CART, render_mode="rgb_array_list"),
    )
    for env in both:
        env.reset(seed=0), env.step(1)
    assert_same(*(env.render() for env in both))


@pytest.mark.parametrize("env_id", long_but(["ALE/Pong-v5"], ["ALE/Pong-v5", CART, "Taxi-v4"]))
def test_human_mode_shows_each_step_in_a_window(env_id):
    printed = run_python(
        """
        import sys, gymnasium, numpy, pygame, shoal
        modes = "human", "rgb_array"
        shown, drawn = (shoal.Env(sys.argv[1], render_mode=mode) for mode in modes)
        for env in shown, drawn:
            env.reset(seed=0), env.step(1), env.step(1)
        window = pygame.surfarray.array3d(pygame.display.get_surface()).swapaxes(0, 1)
        print(numpy.array_equal(window, drawn.render()), shown.render())
        shown.close()
        print(pygame.display.get_init())
        """,
        env_id,
        SDL_VIDEODRIVER="dummy",
    )
    assert printed.splitlines()[-2:] == ["True None", "False"]


@pytest.mark.parametrize(
    ("call", "error", "match"),
    [
        (lambda env: env.step([1]), ValueError, r"must have shape \(\), but has \(1,\)"),
        (lambda env: env.step(2), ValueError, "is 2, but must be a whole number from 0 to 1"),
        (lambda env: env.step("left"), TypeError, "must hold real numbers"),
        (lambda env: env.reset(seed=[1]), ValueError, "one env takes one seed"),
        (lambda env: env.reset(seed=-1), ValueError, "a seed must be from 0"),
        (lambda env: env.reset(options={"lo": 0}), ValueError, "the nearest: 'low'"),
        (lambda env: setattr(env, "np_random", np.random.RandomState()), TypeError, "PCG64"),
        (lambda _: make(CART, num_envs=2), ValueError, "one env has no num_envs"),
        (lambda _: make(CART, autoreset="same_step"), ValueError, "one env has no autoreset"),
        (lambda _: make(CART, render_mode="ansi"), ValueError, "render_mode 'ansi'"),
        (lambda _: make("Catch-v0", render_mode="human").reset(), ValueError, "has no renderer"),
    ],
)
def test_a_mistake_is_named_and_changes_nothing(call, error, match):
    env, twin = make(CART), make(CART)
    env.reset(seed=0), twin.reset(seed=0)
    with pytest.raises(error, match=match):
        call(env)
    assert_same((env.step(1), env.reset()), (twin.step(1), twin.reset()))


@pytest.mark.parametrize("mode", ["sync", gymnasium.VectorizeMode.SYNC])
def test_gymnasiums_own_vector_envs_take_shoals_ids(mode):
    wrappers = [gymnasium.wrappers.ClipAction]
    envs = gymnasium.make_vec("shoal/Pendulum-v1", 2, mode, wrappers=wrappers)
    expected = shoal.make("Pendulum-v1", 2).reset(seed=0)
    assert_same(envs.reset(seed=0), expected)
    assert_same(gymnasium.make_vec(envs.spec).reset(seed=0), expected)


def test_a_registered_spec_has_the_arguments_of_make():
    spec = gymnasium.spec("shoal/ALE-Pong-v5")
    assert (spec.vector_entry_point, spec.kwargs) == ("shoal:make", {"id": "ALE/Pong-v5"})
    assert gymnasium.make_vec(spec).spec.kwargs["id"] == "ALE/Pong-v5"
    assert EnvSpec.from_json(spec.to_json()) == spec
    assert type(pickle.loads(pickle.dumps(spec)).kwargs) is dict


def test_a_bare_name_that_atari_has_too():
    assert shoal.Pool("Blackjack").id == gymnasium.make("Blackjack").spec.id


def test_an_assignment_takes_effect_or_is_refused():
    rewards = []
    for env_id in "Hopper-v5", "shoal/Hopper-v5":
        env = gymnasium.make(env_id)
        env.reset(seed=0)
        env.unwrapped._forward_reward_weight = 100
        rewards.append(env.step(np.ones(3))[1])
    assert rewards[0] == pytest.approx(rewards[1], abs=1e-9)
    with pytest.raises(AttributeError, match="give it to make"):
        shoal.Env("MiniGrid-Empty-8x8-v0").max_steps = 1
    env.close()
    assert not hasattr(env.unwrapped, "qpos")
    assert shoal.Env("CartPole-v1").total_mass is None
