"""compat.pettingzoo, under PettingZoo's own tests and beside the envs of PettingZoo and mpe2."""

import functools
import pickle
import types

import numpy as np
import pettingzoo
import pytest
from gymnasium import spaces
from mpe2.all_modules import mpe_environments
from pettingzoo import test as their_tests
from pettingzoo.classic.tictactoe import tictactoe
from pettingzoo.utils import conversions

import shoal
from envs.mpe2.beside import ATOL
from python_envs.parallel_toys import Echo, Relay
from shoal.compat import pettingzoo as compat
from support import assert_same, long_but

pytestmark = [
    pytest.mark.usefixtures("forget_loaded_envs"),
    pytest.mark.filterwarnings("ignore::UserWarning:pettingzoo"),  # its advice on style
    pytest.mark.filterwarnings("ignore:.*ignores the reset options"),
]

GAME = "pgx/tic_tac_toe"
SPEAKER = "simple_speaker_listener_v4"  # whose agents differ in both spaces
TASKS = {name.removeprefix("mpe/"): module for name, module in mpe_environments.items()}


def module_of(env_id):
    """Return the two functions that a module of PettingZoo's has."""
    functions = compat.env, compat.parallel_env
    return types.SimpleNamespace(**{f.__name__: functools.partial(f, env_id) for f in functions})


def id_of(name):
    if name == "Relay":
        return shoal.register_env(Relay)
    return shoal.register_env(TASKS[name].parallel_env) if name in TASKS else name


def draw(env, agent, obs, random):
    space = env.action_space(agent)
    space.seed(int(random.integers(2**31)))
    return space.sample(obs["action_mask"]) if isinstance(obs, dict) else space.sample()


def check_spaces(ours, theirs):
    assert ours.possible_agents == theirs.possible_agents
    for agent in theirs.possible_agents:
        assert ours.observation_space(agent) == theirs.observation_space(agent)
        assert ours.action_space(agent) == theirs.action_space(agent)


def play_parallel(ours, theirs, atol=0):
    """Play a seeded episode and an unseeded one in both."""
    check_spaces(ours, theirs)
    random = np.random.default_rng(0)
    for seed in 5, None:
        expected = theirs.reset(seed=seed)
        assert_same(ours.reset(seed=seed)[0], expected[0], atol)
        while theirs.agents:
            assert ours.agents == theirs.agents
            actions = {a: draw(theirs, a, expected[0][a], random) for a in theirs.agents}
            results, expected = ours.step(actions), theirs.step(actions)
            assert_same(results, tuple(map(dict, expected)), atol)
            if hasattr(theirs, "state_space"):
                assert ours.state_space == theirs.state_space
                assert_same(ours.state(), theirs.state(), atol)
        assert not ours.agents


def play_aec(ours, theirs, atol=0):
    check_spaces(ours, theirs)
    random = np.random.default_rng(0)
    ours.reset(seed=5), theirs.reset(seed=5)
    for own_agent, agent in zip(ours.agent_iter(), theirs.agent_iter(), strict=True):
        assert (own_agent, sorted(ours.agents)) == (agent, sorted(theirs.agents))
        obs, reward, *ends, info = theirs.last()
        assert_same(ours.last(), (obs, float(reward), *ends, info), atol)
        action = None if any(ends) else draw(theirs, agent, obs, random)
        ours.step(action), theirs.step(action)


# PettingZoo's own tests


@pytest.mark.parametrize(
    "name",
    long_but(
        [GAME, "Relay", f"mpe2/{SPEAKER}"],
        [*shoal.list_envs("pgx"), "Relay", SPEAKER, f"mpe2/{SPEAKER}", "mpe2/simple_tag_v4"],
    ),
)
def test_pettingzoos_api_and_seed_tests_pass(name):
    module = module_of(id_of(name))
    their_tests.api_test(module.env(), 30)
    their_tests.parallel_api_test(module.parallel_env(), 30)
    their_tests.seed_test(module.env, 10)
    their_tests.parallel_seed_test(module.parallel_env, 10)


@pytest.mark.parametrize("name", [SPEAKER, f"mpe2/{SPEAKER}"])
def test_pettingzoos_state_and_max_cycles_tests_pass(name):
    module = module_of(id_of(name))
    their_tests.state_test(module.env(), module.parallel_env())
    their_tests.max_cycles_test(module)


@pytest.mark.long
def test_pettingzoos_render_test_passes():
    module = module_of(f"mpe2/{SPEAKER}")
    assert module.env().metadata["render_modes"] == ["human", "rgb_array"]
    their_tests.render_test(module.env)


# Players who move at once


@pytest.mark.parametrize("continuous", [False, True])
@pytest.mark.parametrize("task", long_but([SPEAKER, "simple_tag_v4"], TASKS))
def test_built_in_tasks_equal_the_packages(task, continuous):
    options = {"max_cycles": 4, "continuous_actions": continuous}
    ours, theirs = module_of(f"mpe2/{task}"), TASKS[task]
    play_parallel(ours.parallel_env(**options), theirs.parallel_env(**options), ATOL)
    play_aec(ours.env(**options), theirs.env(**options), ATOL)
    assert str(ours.env()) == str(theirs.env().unwrapped)


def test_each_agent_gets_its_row_of_an_info():
    options = {"benchmark_data": True}
    ours = compat.parallel_env("mpe2/simple_spread_v4", **options)
    theirs = TASKS["simple_spread_v4"].parallel_env(**options)
    assert ours.reset(seed=0)[1] == theirs.reset(seed=0)[1]
    infos, expected = (env.step(dict.fromkeys(env.agents, 1))[4] for env in (ours, theirs))
    for agent, info in expected.items():
        assert_same(infos[agent]["benchmark_data"], np.array(info["benchmark_data"]), ATOL)


@pytest.mark.long
@pytest.mark.parametrize("name", [SPEAKER, f"mpe2/{SPEAKER}"])
def test_an_env_still_draws_after_another_has_closed(name):
    ours = compat.parallel_env(id_of(name), render_mode="rgb_array")
    theirs = TASKS[SPEAKER].parallel_env(render_mode="rgb_array")
    for env in ours, theirs:
        env.reset(seed=0)
        env.step(dict.fromkeys(env.agents, 1))
    expected = theirs.render()
    theirs.close()
    assert_same(ours.render(), expected)
    ours.close()


def test_registered_envs_equal_themselves():
    ours, theirs = module_of(id_of(SPEAKER)), TASKS[SPEAKER]
    play_parallel(ours.parallel_env(max_cycles=4), theirs.parallel_env(max_cycles=4))
    play_aec(ours.env(max_cycles=4), theirs.env(max_cycles=4))


def test_agents_leave_and_join():
    ours = module_of(id_of("Relay"))
    ends = (True, False), (False, True)
    play_parallel(ours.parallel_env(ends=ends), Relay(ends=ends))
    play_aec(ours.env(max_cycles=2), conversions.parallel_to_aec(Relay(max_cycles=2)))


def test_the_pools_time_limit_truncates_those_in_play():
    env = compat.parallel_env(id_of("Relay"), max_episode_steps=2)
    env.reset()
    _, _, terminations, truncations, _ = [env.step({"early": 0, "steady": 0}) for _ in range(2)][1]
    assert (terminations, env.agents) == ({"early": True, "steady": False}, [])
    assert truncations == {"early": False, "steady": True}


def test_spaces_that_do_not_stack_come_back():
    own = [spaces.Tuple([spaces.Discrete(3), spaces.Box(0, 0, (2,))]), spaces.Box(-1, 1, (2,))]
    env = compat.parallel_env(shoal.register_env(Echo), own=own)
    env.reset()
    assert [env.action_space(agent) for agent in env.agents] == own
    actions = {agent: env.action_space(agent).sample() for agent in env.agents}
    assert_same(env.step(actions)[0], actions)
    assert env.state_space.contains(env.state())


def test_a_python_env_gets_its_reset_options_and_its_render_mode():
    env = compat.parallel_env(id_of("Relay"), render_mode="ansi", num_workers=0)
    env.reset(options={"level": 2})
    assert (env.pool.call("options"), env.render()) == (({"level": 2},), "early steady")


# Players who take turns


def start_with_player_0(env):
    """Reset so that the players move in the order of PettingZoo's own game."""
    for seed in range(100):
        env.reset(seed=seed)
        if env.agent_selection == "player_0":
            return seed
    raise AssertionError("player_0 never starts")


@pytest.mark.parametrize("seed", range(4))
def test_tic_tac_toe_plays_as_pettingzoos(seed):
    ours, theirs, random = compat.env(GAME), tictactoe.env(), np.random.default_rng(seed)
    start_with_player_0(ours), theirs.reset()
    names = dict(zip(theirs.possible_agents, ours.possible_agents, strict=True))
    for own_agent, agent in zip(ours.agent_iter(), theirs.agent_iter(), strict=True):
        obs, reward, *ends, _ = theirs.last()
        assert (own_agent, *ours.last()[1:4]) == (names[agent], reward, *ends)
        for other in theirs.agents:
            seen, expected = ours.observe(names[other]), theirs.observe(other)
            assert np.array_equal(seen["observation"], expected["observation"])
            assert_same(seen["action_mask"], expected["action_mask"] * (not any(ends)))
        action = None if any(ends) else draw(theirs, agent, obs, random)
        ours.step(action), theirs.step(action)


def test_the_parallel_form_of_turns_is_that_of_pettingzoos_conversion():
    ours = compat.parallel_env(GAME)
    play_parallel(ours, conversions.turn_based_aec_to_parallel(compat.env(GAME)))
    mover = ours.reset(seed=0)[1]["player_0"]["active_agent"]
    assert ours.step({mover: 4})[4][mover]["active_agent"] != mover


def test_without_a_view_for_each_player_none_sees_anothers():
    env, full = compat.env(GAME, obs_per_player=False), compat.env(GAME)
    for _ in range(2):
        env.reset(seed=0), full.reset(seed=0)
        latest = dict.fromkeys(env.agents, np.zeros((3, 3, 2), bool))
        for move in range(4):
            latest[full.agent_selection] = full.last()[0]["observation"]
            assert_same({agent: env.observe(agent)["observation"] for agent in env.agents}, latest)
            env.step(move), full.step(move)


def test_an_illegal_move_loses():
    env = compat.env(GAME)
    start_with_player_0(env)
    env.step(4), env.step(4)
    assert (env.rewards, all(env.terminations.values())) == ({"player_0": 1, "player_1": -1}, True)


# Users' envs in C

# Each step pays every player 1, and the sixth ends the episode. A player has two turns in a row.
COUNTER = """
#include "shoal/plain.h"

typedef struct state {
  float obs[2];
  int32_t steps, mover;
  bool mask[2][3];
} state;

static void reset(state* self, shoal_env_call* call) {
  *self = (state){.obs = {0.25, 0.5}, .mask = {{0, 1, 0}, {1, 0, 1}}};
}

static void step(state* self, const int32_t* action, shoal_env_call* call) {
  self->mover = ++self->steps / 2 % 2;
  call->reward = 1;
  call->terminated = self->steps == 6;
}

static const int32_t choices[] = {2, 3};

SHOAL_PLAIN_ENV(state, .name = "Counter-v0", .layout.num_players = 2,
    .layout.outputs[0] = {"obs", SHOAL_FLOAT32, {2}, .range = {0, 1}, SHOAL_MEMBER(state, obs)},
    .layout.outputs[1] = {"steps", SHOAL_INT32, .is_info = true, SHOAL_MEMBER(state, steps)},
#ifdef TURNS
    .layout.outputs[2] = {"current_player", SHOAL_INT32, .is_info = true,
                          SHOAL_MEMBER(state, mover)},
    .layout.action = {"action", SHOAL_INT32, .choices = 3});
#else
    .layout.outputs[2] = {"legal_action_mask", SHOAL_BOOL, {2, 3}, .is_info = true,
                          SHOAL_MEMBER(state, mask)},
    .layout.action = {"action", SHOAL_INT32, {2}, .each_choices = choices});
#endif
"""


@pytest.fixture
def counter(tmp_path):
    (tmp_path / "counter.c").write_text(COUNTER)
    return lambda *flags: module_of(shoal.load_env(tmp_path / "counter.c", flags=flags))


@pytest.mark.long
def test_each_agent_gets_its_row_of_a_mask(counter):
    module = counter()
    their_tests.api_test(module.env(), 10)
    their_tests.parallel_api_test(module.parallel_env(), 10)
    obs, infos = module.parallel_env().reset()
    assert obs == {"player_0": 0.25, "player_1": 0.5}
    assert [info["action_mask"].tolist() for info in infos.values()] == [[0, 1], [1, 0, 1]]
    assert [info["steps"] for info in infos.values()] == [0, 0]


@pytest.mark.long
def test_a_player_may_move_twice_and_gets_the_rewards_since_its_last_move(counter):
    env, turns = counter("-DTURNS").env(), []
    their_tests.api_test(env, 10)
    env.reset()
    for agent in env.agent_iter(6):
        obs, reward, *_ = env.last()
        assert obs["action_mask"].tolist() == [1, 1, 1]
        turns.append((int(agent[-1]), reward))
        env.step(0)
    assert turns == [(0, 0), (0, 1), (1, 2), (1, 1), (0, 3), (0, 1)]


# Pickles and errors


@pytest.mark.parametrize("name", [GAME, "Relay", f"mpe2/{SPEAKER}"])
def test_a_pickle_goes_on_in_the_middle_of_a_cycle(name):
    env = compat.env(id_of(name))
    env.reset(seed=0)
    env.step(1)
    twin = pickle.loads(pickle.dumps(env))
    assert isinstance(twin, pettingzoo.AECEnv)
    env.step(2), twin.step(2)
    assert_same(twin.last(), env.last())


@pytest.mark.parametrize("bad", [2, -1, 0.5, None, [0], "left"])
def test_a_bad_action_is_refused_at_once_and_changes_nothing(bad):
    env_id = id_of("Relay")
    env, parallel, theirs = compat.env(env_id), compat.parallel_env(env_id), Relay()
    for each in env, parallel, theirs:
        each.reset(seed=0)
    with pytest.raises(ValueError, match=r"action of early does not fit its space, Discrete\(2\)"):
        env.step(bad)
    with pytest.raises(ValueError, match="action of early"):
        parallel.step({"early": bad, "steady": 3})
    env.step(1), env.step(3)
    actions = {"early": 1, "steady": 3}
    assert env.rewards == parallel.step(actions)[1] == theirs.step(actions)[1]


def test_calls_out_of_order_say_so():
    env, parallel = compat.env(GAME, max_episode_steps=1), compat.parallel_env(GAME)
    with pytest.raises(AssertionError, match=r"reset\(\) needs to be called before step"):
        env.step(0)
    with pytest.raises(RuntimeError, match=r"call reset\(\) before step"):
        parallel.step({})
    env.reset(), env.step(0), parallel.reset()
    with pytest.raises(ValueError, match="only valid action is None"):
        env.step(1)
    with pytest.raises(ValueError, match="no action for"):
        parallel.step({})
    with pytest.raises(TypeError, match="dict by agent"):
        parallel.step([0, 0])
    with pytest.raises(KeyError, match="no agent 'white'"):
        env.observe("white")
    with pytest.warns(UserWarning, match=r"ignores the reset options \['level'\]"):
        parallel.reset(options={"level": 1})
    while parallel.agents:
        parallel.step(dict.fromkeys(parallel.agents, 0))
    with pytest.warns(UserWarning, match="episode is over"):
        assert parallel.step({}) == ({},) * 5


@pytest.mark.parametrize(
    ("env_id", "options", "message"),
    [
        ("CartPole-v1", {}, "has no players"),
        (GAME, {"num_envs": 2}, "takes no num_envs"),
        (GAME, {"wrappers": []}, "takes no wrappers"),
        (GAME, {"render_mode": "movie"}, "render_mode"),
        (GAME, {"colour": 1}, "unknown option 'colour'"),
    ],
)
def test_what_cannot_be_made_is_refused(env_id, options, message):
    with pytest.raises(ValueError, match=message):
        compat.env(env_id, **options)
