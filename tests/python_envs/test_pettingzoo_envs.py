"""Parallel PettingZoo envs in a pool, compared with the same envs on their own."""

import copy
import pickle

import numpy as np
import pytest
from gymnasium import spaces
from mpe2 import simple_speaker_listener_v4, simple_spread_v4, simple_tag_v4
from pettingzoo.classic.tictactoe import tictactoe
from pettingzoo.utils.conversions import turn_based_aec_to_parallel

import shoal
from python_envs.parallel_toys import Echo, Relay
from shoal import wrappers
from shoal._cli import main
from support import assert_same, run_python


def check_row(envs, row, env, ours, theirs):
    """Compare one row of (obs, info) with an env's own, whose observations are vectors."""
    (obs, info), (their_obs, their_infos) = ours, theirs
    for player, name in enumerate(envs.players):
        own = their_obs.get(name, np.zeros(0, np.float32))
        assert_same(obs[row, player], np.pad(own, (0, obs.shape[-1] - len(own))))
        assert info["in_play"][row, player] == (name in env.agents)
        for key, value in their_infos.get(name, {}).items():
            assert np.array_equal(info[name][key][row], value)


def own_action(space, action):
    return action[: space.shape[0]] if space.shape else action


def play_beside_their_own(envs, function, steps):
    """Play a vector env and the envs themselves, and return how many episodes ended."""
    own, ends = [function() for _ in range(envs.num_envs)], 0
    assert envs.players == tuple(own[0].possible_agents)
    first = envs.reset(seed=3)
    for row, env in enumerate(own):
        check_row(envs, row, env, first, env.reset(seed=3 + row))
    envs.action_space.seed(0)
    for _ in range(steps):
        actions = envs.action_space.sample()
        obs, reward, terminated, truncated, info = envs.step(actions.copy())
        assert envs.observation_space.contains(obs)
        for row, env in enumerate(own):
            if env.agents:
                given = dict(zip(envs.players, actions[row], strict=True))
                moves = {a: own_action(env.action_space(a), given[a]) for a in env.agents}
                their_obs, *by_agent, their_infos = env.step(moves)
            else:
                (their_obs, their_infos), by_agent = env.reset(), ({}, {}, {})
            check_row(envs, row, env, (obs, info), (their_obs, their_infos))
            arrays = reward, info["terminations"], info["truncations"]
            for array, values in zip(arrays, by_agent, strict=True):
                assert array[row].tolist() == [values.get(name, 0) for name in envs.players]
            assert (terminated[row] or truncated[row]) == (not env.agents)
            ends += not env.agents
    return ends


@pytest.mark.parametrize(
    ("function", "options"),
    [
        (Relay, {}),
        (simple_spread_v4.parallel_env, {"max_cycles": 4}),
        (simple_tag_v4.parallel_env, {"max_cycles": 4}),
        (simple_speaker_listener_v4.parallel_env, {"max_cycles": 4}),
        (simple_speaker_listener_v4.parallel_env, {"max_cycles": 4, "continuous_actions": True}),
    ],
)
def test_episodes_are_the_envs_own(make, function, options):
    envs = make(function, 2, num_workers=0, **options)
    assert play_beside_their_own(envs, lambda: function(**options), 12) == 4


@pytest.mark.long
def test_an_id_of_the_registry_runs_in_workers_and_renders(make):
    options = {"max_cycles": 4, "render_mode": "rgb_array"}
    envs = make("mpe2:mpe/simple_tag_v4", 3, num_workers=2, **options)
    assert envs.pool.id == "python/mpe-simple_tag-v4"
    assert play_beside_their_own(envs, lambda: simple_tag_v4.parallel_env(**options), 12) == 6
    env = simple_tag_v4.parallel_env(**options)
    env.reset(seed=1), envs.reset(seed=0)
    assert_same((envs.render()[1], envs.call("state")[1]), (env.render(), env.state()))


def box(*shape, low=-1.0, dtype=np.float32):
    return spaces.Box(low, 1, shape, dtype)


def nested(size, choices):
    return spaces.Dict(b=spaces.Tuple([box(size), spaces.MultiBinary(2)]), action_mask=choices)


PADDED = spaces.Box(np.float32([[-1, 0], [-1, -1]]), np.float32([[1, 0], [1, 1]]))


@pytest.mark.parametrize(
    ("own", "joined"),
    [
        ([box(2, 3)] * 2, box(2, 2, 3)),
        ([box()], box(1)),
        ([box(1), box(2)], PADDED),
        (
            [spaces.Discrete(2), spaces.Discrete(3, start=5)],
            spaces.MultiDiscrete([2, 3], start=[0, 5]),
        ),
        ([spaces.MultiDiscrete([2, 3])] * 2, spaces.MultiDiscrete([[2, 3]] * 2)),
        (
            [nested(1, spaces.Discrete(2)), nested(2, spaces.Discrete(4))],
            spaces.Dict(
                b=spaces.Tuple([PADDED, spaces.MultiBinary((2, 2))]),
                action_mask=spaces.MultiDiscrete([2, 4]),
            ),
        ),
        ([box(2), spaces.Discrete(2)], None),
        ([box(2, 1), box(2, 2)], None),
        ([box(2), box(2, dtype=np.int8)], None),
        ([spaces.Dict(a=box(1)), spaces.Dict(b=box(1))], None),
    ],
)
def test_spaces_are_stacked_or_padded_or_else_named(make, own, joined):
    envs = make(Echo, 2, num_workers=0, own=own)
    joined = joined or spaces.Dict({str(agent): space for agent, space in enumerate(own)})
    assert envs.single_observation_space == envs.single_action_space == joined
    assert envs.observation_space.contains(envs.reset()[0])
    actions = envs.action_space.sample()
    obs, reward, *_ = envs.step(actions)
    assert_same((obs, reward), (actions, np.ones((2, len(own)))))


def test_an_absent_agents_observation_is_in_its_space(make):
    own = spaces.Dict(a=box(2, low=0.5), b=spaces.Discrete(2, start=3), c=spaces.Text(4))

    class Absent(Echo):
        def action_space(self, agent):
            return spaces.Discrete(2)

        def reset(self, seed=None, options=None):
            self.agents = [0]
            return {0: own.sample()}, {}

    envs = make(Absent, 1, num_workers=0, own=[own] * 2)
    obs, info = envs.reset()
    assert envs.observation_space.contains(obs)
    assert (obs["1"]["a"].tolist(), info["in_play"].tolist()) == ([[0.5, 0.5]], [[True, False]])


@pytest.mark.parametrize(
    ("ends", "is_terminated"),
    [
        ([(False, True), (False, True)], False),
        ([(True, False), (False, True)], True),
        ([(True, True), (True, True)], True),
        ([(False, False), (False, False)], True),
    ],
)
def test_an_episode_is_truncated_only_if_its_last_agents_are(pool_of, ends, is_terminated):
    pool = pool_of(Relay, num_workers=0, ends=ends)
    pool.reset()
    flags = [np.ravel(pool.step([[0, 0, 0]])[2:4]).tolist() for _ in range(5)]
    assert flags == [[False, False]] * 4 + [[is_terminated, not is_terminated]]


def test_a_pool_says_who_is_in_play_in_every_row(opened):
    pool = opened(shoal.Pool(shoal.register_env(Relay, info={"cost": 0.0}), 2, num_workers=0))
    pool.reset()
    for _ in range(3):
        pool.step(np.zeros((2, 3), int))
    _, info = pool.reset(options={"reset_mask": np.array([True, False])})
    assert info["in_play"].tolist() == [[True, True, False], [False, True, True]]


def test_infos_with_the_engines_names_stay_the_envs_own(make):
    envs = make(Relay, 1, num_workers=0, spoil=lambda _, out: out[4].update(current_player=7))
    envs.reset()
    assert envs.step([[0, 0, 0]])[4]["current_player"].tolist() == [7]


def test_turns_come_through_pettingzoos_conversion(make):
    envs = make(lambda: turn_based_aec_to_parallel(tictactoe.env()), 1, num_workers=0)
    envs.reset()
    obs, *_, info = envs.step([[4, 0]])
    assert obs["action_mask"].sum(-1).tolist() == [[0, 8]]
    assert info["player_1"]["active_agent"][0] == "player_2"
    results = [envs.step([[move] * 2]) for move in (0, 3, 1, 5)]
    assert (results[-1][1].tolist(), results[-1][2].tolist()) == ([[1, -1]], [True])


def test_wrappers_work_on_each_players_reward(make):
    stack = [wrappers.RecordEpisodeStatistics(), wrappers.ClipReward(0, 0.5)]
    envs, bare = make(Relay, 2, num_workers=0, wrappers=stack), make(Relay, 2, num_workers=0)
    envs.reset(seed=0), bare.reset(seed=0)
    total = 0
    for _ in range(5):
        (_, clipped, *_, info), reward = envs.step([[1, 0, 2]] * 2), bare.step([[1, 0, 2]] * 2)[1]
        assert_same(clipped, reward.clip(0, 0.5))
        total += reward
    assert_same(info["episode"]["r"], total)


@pytest.mark.long
def test_a_jitted_scan_gives_what_the_pool_does(pool_of):
    import jax

    pool, twin = (pool_of(Relay, 2, num_workers=0) for _ in range(2))
    pool.reset(seed=0), twin.reset(seed=0)
    handle, _, _, step = pool.xla()
    actions = np.ones((8, 2, 3), np.int32)
    _, (*arrays, info) = jax.jit(lambda handle: jax.lax.scan(step, handle, actions))(handle)
    for index, row in enumerate(actions):
        *expected, own = twin.step(row)
        assert_same([array[index] for array in arrays], expected)
        assert_same(info["in_play"][index], own["in_play"])
        assert_same(info["steady/action_mask"][index], own["steady"]["action_mask"])


def test_attributes_are_found_inside_pettingzoos_wrappers(make):
    envs = make(simple_spread_v4.parallel_env, 2, num_workers=0)
    envs.set_attr("max_cycles", [1, 9])
    envs.reset()
    assert envs.get_attr("max_cycles") == (1, 9)
    assert envs.step(np.zeros((2, 3), int))[3].tolist() == [True, False]
    with pytest.raises(TypeError, match="raw_env pickles as a new env"):
        envs.pool.snapshot()


def test_a_copy_goes_on_with_the_same_agents(make, opened):
    envs = make(Relay, 2, num_workers=0)
    envs.reset(seed=0)
    for _ in range(2):
        envs.step([[1, 1, 1]] * 2)
    copies = [opened(copy.deepcopy(envs)), opened(pickle.loads(pickle.dumps(envs)))]
    for _ in range(2):
        expected = envs.step([[1, 2, 1]] * 2)
        for each in copies:
            assert_same(each.step([[1, 2, 1]] * 2)[:4], expected[:4])


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda _, out: out[0].update(early=np.zeros(4)), r"observation of early .* shape \(4,\)"),
        (lambda _, out: out[0].pop("steady"), "steady is in play, but has no observation"),
        (lambda _, out: out[1].update(early=[1, 2]), "reward of early must be one number"),
        (lambda _, out: out.pop(), r"step must return \(observations, rewards"),
        (lambda env, _: env.agents.append("stranger"), "'stranger' is not among possible_agents"),
    ],
)
def test_a_bad_step_truncates_only_its_own_env(make, spoil, message):
    envs = make(lambda env_index: Relay(spoil=spoil if env_index == 1 else None), 3, num_workers=0)
    envs.reset()
    with pytest.raises(ValueError, match=message) as caught:
        envs.step([[1, 1, 1]] * 3)
    _, reward, _, truncated, _ = caught.value.shoal_results
    assert (reward > 0).tolist() == [[True, True, False], [False] * 3, [True, True, False]]
    assert truncated.tolist() == [False, True, False]


@pytest.mark.parametrize(
    ("env", "error", "message"),
    [
        (simple_tag_v4.env, TypeError, "is an AEC env.*Register its parallel_env"),
        ("pettingzoo:classic/tictactoe_v3", ValueError, "only an AEC env.*turn_based_aec_to"),
        ("mpe2:mpe/simple_tag_v1", ValueError, "Available version: v4"),
        (lambda: Echo([]), ValueError, "needs possible_agents"),
        (lambda: Echo([spaces.Discrete(2)] * 1025), ValueError, "1024 players at most"),
    ],
)
def test_what_cannot_be_a_pool_is_refused(make, env, error, message):
    with pytest.raises(error, match=message):
        make(env, num_workers=0)


@pytest.mark.long
def test_envs_whose_agents_are_in_another_order_are_refused(make):
    def function(env_index):
        env = Echo([spaces.Discrete(2)] * 2)
        env.possible_agents.sort(reverse=env_index == 1)
        return env

    with pytest.raises(ValueError, match="possible_agents, in the same order, but env 1 has"):
        make(function, 2, num_workers=0)


def test_the_command_line_takes_a_pettingzoo_env(capsys):
    assert not main(["bench", "python/python_envs.parallel_toys:Relay", "--num-envs", "1"])
    assert "Gymnasium" in capsys.readouterr().out


@pytest.mark.long
def test_other_python_envs_do_not_import_pettingzoo():
    script = """
        import sys, shoal
        shoal.make(shoal.register_env("CartPole-v1"), num_workers=0).reset()
        print("pettingzoo" in sys.modules)
    """
    assert run_python(script).strip() == "False"
