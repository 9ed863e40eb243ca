"""The toy text envs beside Gymnasium's, bit for bit."""

import collections
import itertools

import gymnasium
import numpy as np
import pytest
from gymnasium.envs.toy_text.frozen_lake import generate_random_map

import shoal
from support import assert_same, reference

IDS = [i for i in shoal.list_envs("toy_text") if i not in ("Catch-v0", "NChain-v0")]
WIDE_MAP = ["SFFHFS", "FHSFFG", "GFFFHS"]


def at_random(env, obs, random):
    return int(random.integers(env.action_space.n))


def play(env_id, steps, policy=at_random, num_envs=3, watch=None, **options):
    """Compare with Gymnasium's single envs, whose info is not cast. Return each reward's count."""
    ours = shoal.make(env_id, num_envs, **options)
    singles = [gymnasium.make(env_id, disable_env_checker=True, **options) for _ in range(num_envs)]
    assert ours.single_observation_space == singles[0].observation_space
    random, rewards = np.random.default_rng(0), collections.Counter()

    def restart(env, seed=None):
        obs, info = env.reset(seed=seed)
        return obs, 0, False, False, info

    obs, info = ours.reset(seed=7)
    got = obs, *np.zeros((3, num_envs)), info
    wanted = [restart(env, 7 + i) for i, env in enumerate(singles)]
    for _ in range(steps):
        columns = list(zip(*wanted, strict=True))
        assert np.transpose(got[0]).tolist() == np.array(columns[0]).tolist()
        assert [tuple(column) for column in got[1:4]] == columns[1:4]
        assert {key for key in got[4] if key[0] != "_"} == set(columns[4][0])
        for key in columns[4][0]:
            assert np.array_equal(got[4][key], [info[key] for info in columns[4]])
        if watch:
            watch(ours, singles)

        pairs = list(zip(singles, wanted, strict=True))
        actions = [policy(env.unwrapped, last[0], random) for env, last in pairs]
        got = ours.step(np.array(actions))
        wanted = [
            restart(env) if last[2] or last[3] else env.step(action)
            for (env, last), action in zip(pairs, actions, strict=True)
        ]
        rewards.update(got[1].tolist())
    return rewards


@pytest.mark.parametrize("env_id", IDS)
def test_specs_and_whole_episodes(env_id):
    ours, theirs = shoal.make(env_id, 2), reference(env_id, 2)
    assert ours.observation_space == theirs.observation_space
    assert ours.action_space == theirs.action_space
    assert ours.spec.max_episode_steps == gymnasium.spec(env_id).max_episode_steps
    assert ours.spec.reward_threshold == gymnasium.spec(env_id).reward_threshold
    play(env_id, 420)


@pytest.mark.parametrize(
    ("options", "rewards"),
    [
        ({"is_slippery": False, "desc": WIDE_MAP}, {0, 1}),
        ({"desc": WIDE_MAP, "map_name": None, "reward_schedule": (9, -0.1, 1e-300)}, {9, -0.1}),
        ({"desc": np.asarray(WIDE_MAP, "c"), "success_rate": 0.7}, {0, 1}),
        ({"desc": [list(row) for row in WIDE_MAP], "success_rate": 0}, {0, 1}),
        ({"desc": ("SFG",), "success_rate": 1, "reward_schedule": np.arange(3.0, 6)}, {3, 5}),
        ({"desc": ["SS", "SS"], "max_episode_steps": 2}, {0}),
        ({"desc": generate_random_map(20, seed=0), "reward_schedule": [1, 2, 3]}, {2, 3}),
        ({"desc": None, "map_name": "8x8", "reward_schedule": (1, -1, 0)}, {-1}),
    ],
)
def test_frozen_lake(options, rewards):
    assert rewards <= set(play("FrozenLake-v1", 250, **options))


def test_a_draw_above_every_running_sum():
    # Ten probabilities of 0.1 sum to the largest uniform draw, and this generator always draws it.
    options = {"desc": ["H" + "S" * 10]}
    word, increment = 2**64 - 1, (2**64 - 1) * (1 - 0x2360ED051FC65DA44385DF649FCCF645) % 2**128
    theirs = gymnasium.make("FrozenLake-v1", **options).unwrapped
    theirs.np_random.bit_generator.state |= {"state": {"state": word, "inc": increment}}
    assert theirs.reset()[0] == 0

    ours = shoal.jax.make("FrozenLake-v1", autoreset="next_step", max_episode_steps=2, **options)
    state = ours.reset(seed=0)[0]
    for _ in range(2):
        state = state if state["_phase"] else ours.step(state, 2)[0]
    stream = np.array([word, 0, increment % 2**64, increment >> 64, 0], np.uint64)
    state, first = ours.step(state | {"_random": stream.view(np.uint32).reshape(5, 2)}, 2)
    assert first[0] == 0
    *results, info = ours.step(state, 2)[1]
    assert (*results, {"prob": info["prob"]}) == theirs.step(2)


def along_the_top(env, obs, random):
    return 2 if obs % 12 == 11 else 0 if obs >= 12 else 1


@pytest.mark.parametrize("env_id", ["CliffWalking-v1", "CliffWalkingSlippery-v1"])
@pytest.mark.parametrize("is_slippery", [False, True])
def test_cliff_walking_to_the_goal(env_id, is_slippery):
    cells = set()

    def policy(env, obs, random):
        cells.add(obs)
        return (at_random if obs == 36 else along_the_top)(env, obs, random)

    assert play(env_id, 300, policy, is_slippery=is_slippery)[-100] > 0
    assert 47 in cells


def best_taxi_actions():
    table = gymnasium.make("Taxi-v4").unwrapped.P
    effects = np.array([[table[s][a][0] for a in range(6)] for s in range(500)], int)
    _, after, reward, ends = np.moveaxis(effects, -1, 0)
    values = np.zeros((500, 6))
    for _ in range(30):
        values = reward + (1 - ends) * values.max(1)[after]
    return values.argmax(1)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"is_rainy": True},
        {"fickle_passenger": True},
        {"fickle_passenger": True, "fickle_probability": 1, "is_rainy": True},
        {"is_rainy": True, "rainy_probability": 0.55, "fickle_probability": 1},
    ],
    ids=str,
)
def test_taxi_deliveries(options):
    best, destinations, changes = best_taxi_actions(), {}, []

    def policy(env, obs, random):
        is_aboard = obs // 4 % 5 == 4
        changes.append(is_aboard and destinations[env] != obs % 4)
        destinations[env] = obs % 4
        return int(best[obs]) if random.random() < 0.7 else at_random(env, obs, random)

    rewards = play("Taxi-v4", 400, policy, **options)
    assert min(rewards[20], rewards[-10]) > 10
    assert any(changes) == ("fickle_passenger" in options)


def test_every_taxi_transition():
    table = gymnasium.make("Taxi-v4").unwrapped
    scenes, actions = np.array(list(itertools.product(range(500), range(6)))).T
    envs = shoal.make("Taxi-v4", len(scenes))
    envs.reset(seed=0)
    state = envs.pool._core.column("state", None)
    state.view(np.uint16)[:, 0] = scenes
    envs.pool._core.set_column("state", state)
    *results, _, info = envs.step(actions)
    wanted = [table.P[scene][action][0][1:] for scene, action in zip(scenes, actions, strict=True)]
    assert list(zip(*results, strict=True)) == wanted
    assert np.array_equal(info["action_mask"], [table.action_mask(s) for s in results[0]])


@pytest.mark.parametrize("natural", [False, True])
@pytest.mark.parametrize("sab", [False, True])
def test_blackjack_naturals(natural, sab):
    naturals = []

    def policy(env, obs, random):
        naturals.append(sorted(env.player) == [1, 10])
        return int(obs[0] < random.integers(12, 23))

    rewards = play("Blackjack-v1", 300, policy, num_envs=8, natural=natural, sab=sab)
    assert sum(naturals) > 20
    assert (1.5 in rewards) == (natural and not sab)


@pytest.mark.parametrize("sab", [False, True])
def test_a_natural_against_the_dealers_21(sab):
    ours, theirs = (
        shoal.make("Blackjack-v1", 3000, sab=sab),
        gymnasium.make("Blackjack-v1", sab=sab),
    )
    seeds = np.flatnonzero(ours.reset(seed=0)[0][0] == 21)
    rewards = ours.step(np.zeros(3000, int))[1]
    dealers = set()
    for seed in seeds.tolist():
        theirs.reset(seed=seed)
        assert theirs.step(0)[1] == rewards[seed]
        dealers.add((sum(theirs.unwrapped.dealer), len(theirs.unwrapped.dealer)))
    assert {(11, 2), (21, 3)} <= dealers


@pytest.mark.parametrize(
    ("env_id", "options"),
    [
        *((env_id, {}) for env_id in IDS),
        ("FrozenLake-v1", {"desc": WIDE_MAP}),
        ("FrozenLake8x8-v1", {"map_name": "4x4"}),
    ],
    ids=str,
)
def test_frames(env_id, options):
    def watch(ours, singles):
        assert ours.metadata["render_fps"] == singles[0].metadata["render_fps"]
        assert_same(ours.render(), tuple(env.render() for env in singles))

    steps = {"Blackjack-v1": 20, "Taxi-v4": 12}.get(env_id, 4)
    play(env_id, steps, num_envs=2, watch=watch, render_mode="rgb_array", **options)
