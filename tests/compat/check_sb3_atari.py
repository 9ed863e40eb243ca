"""Atari's preset "sb3", beside Stable-Baselines3's wrappers. `make test-clients` runs this."""

import functools

import ale_py
import gymnasium
import numpy as np
import pytest
from stable_baselines3.common.atari_wrappers import AtariWrapper
from stable_baselines3.common.env_util import make_atari_env
from stable_baselines3.common.vec_env import VecFrameStack

import shoal
import shoal.wrappers
from shoal._engine.arguments import AUTORESET_MODES
from shoal.compat import sb3
from support import assert_same

ale_py.ALEInterface.setLoggerMode(ale_py.LoggerMode.Error)

BREAKOUT = "BreakoutNoFrameskip-v4"
LIMIT = "max_num_frames_per_episode"
ENV_OPTIONS = {"frameskip", "repeat_action_probability", "mode", "difficulty", "full_action_space"}


def split(options):
    """Return the options of ale-py's env, and those of AtariWrapper."""
    inner = {name: value for name, value in options.items() if name in {*ENV_OPTIONS, LIMIT}}
    return {"frameskip": 1} | inner, {name: options[name] for name in options.keys() - inner}


def make_both(env_id, num_envs=2, n_stack=None, seed=3, **options):
    """Return our VecEnv and SB3's."""
    inner, outer = split(options)
    theirs = make_atari_env(env_id, num_envs, seed, env_kwargs=inner, wrapper_kwargs=outer)
    if n_stack:
        theirs, options = VecFrameStack(theirs, n_stack), options | {"n_stack": n_stack}
    return sb3.make(env_id, num_envs, preset="sb3", seed=seed, **options), theirs


def without_monitor(info):
    return {key: value for key, value in info.items() if key != "episode"}


def play_beside(ours, theirs, steps):
    """Require equal spaces and results. Return the numbers of episodes and of games that ended."""
    assert ours.observation_space == theirs.observation_space
    assert ours.action_space == theirs.action_space
    assert_same(ours.reset(), theirs.reset())
    random, episodes, games = np.random.default_rng(0), 0, 0
    for step in range(steps):
        actions = random.integers(ours.action_space.n, size=ours.num_envs)
        (*got, infos), (*expected, their_infos) = ours.step(actions), theirs.step(actions)
        assert_same(got, expected, path=f"step {step}: ")
        assert_same(infos, list(map(without_monitor, their_infos)), path=f"step {step}: info")
        episodes += expected[2].sum()
        games += sum("episode" in info for info in their_infos)
    return episodes, games


@pytest.mark.parametrize(
    ("env_id", "options", "steps"),
    [
        (BREAKOUT, {}, 400),
        (BREAKOUT, {"n_stack": 4}, 400),
        (BREAKOUT, {"n_stack": 3, "screen_size": 40, "noop_max": 0, "mode": 4}, 400),
        (BREAKOUT, {"action_repeat_probability": 0.3, "frame_skip": 7, "difficulty": 1}, 300),
        (BREAKOUT, {"frame_skip": 1, "noop_max": 1, "full_action_space": True}, 1300),
        (BREAKOUT, {"frame_skip": 2, "n_stack": 1, "screen_size": 200}, 700),
        ("Breakout-v4", {"frameskip": (2, 5), "action_repeat_probability": 0.5}, 150),
        ("ALE/Breakout-v5", {"frameskip": 4, "n_stack": 4}, 150),
        ("ALE/SpaceInvaders-v5", {"clip_reward": False, "n_stack": 4}, 700),
        ("MsPacmanNoFrameskip-v4", {"n_stack": 4}, 700),  # no FIRE, and colours that flicker
        ("AsterixNoFrameskip-v4", {"clip_reward": False, "frame_skip": 9}, 300),
    ],
    ids=str,
)
def test_games_with_lives(env_id, options, steps):
    episodes, games = play_beside(*make_both(env_id, **options), steps)
    assert episodes > games > 0


@pytest.mark.parametrize(
    ("env_id", "options", "steps"),
    [
        ("PongNoFrameskip-v4", {"n_stack": 4}, 1100),
        ("SkiingNoFrameskip-v4", {LIMIT: 203, "clip_reward": False}, 150),  # no FIRE
        ("ALE/Pacman-v5", {LIMIT: 301, "n_stack": 2}, 200),  # a screen of 250 rows
        (BREAKOUT, {"terminal_on_life_loss": False, "n_stack": 4}, 400),
    ],
    ids=str,
)
def test_episodes_that_are_whole_games(env_id, options, steps):
    episodes, games = play_beside(*make_both(env_id, **options), steps)
    assert episodes == games > 0


# Long steps lose lives and end games inside a reset, and short limits end them in its no-ops.
ENDS_IN_RESETS = [
    (BREAKOUT, {"frame_skip": 60}),
    (BREAKOUT, {"frame_skip": 130, "action_repeat_probability": 0.2}),
    (BREAKOUT, {"frame_skip": 300, "terminal_on_life_loss": False}),
    ("SpaceInvadersNoFrameskip-v4", {"frame_skip": 170}),
    ("AsterixNoFrameskip-v4", {"frame_skip": 150}),
    (BREAKOUT, {LIMIT: 6, "noop_max": 9}),
    (BREAKOUT, {LIMIT: 23}),
    ("MsPacmanNoFrameskip-v4", {LIMIT: 13, "action_repeat_probability": 0.2}),
]


@pytest.mark.parametrize(("env_id", "options"), ENDS_IN_RESETS, ids=str)
def test_episodes_that_end_inside_a_reset(env_id, options):
    assert play_beside(*make_both(env_id, n_stack=2, **options), 30)[0] > 0


@pytest.mark.parametrize("env_id", [i for i in shoal.list_envs("atari") if i.startswith("ALE/")])
def test_every_game(env_id, monkeypatch):
    if env_id in ("ALE/Backgammon-v5", "ALE/VideoCheckers-v5"):
        # SB3 asserts that the actions start with NOOP and FIRE. Told so, it plays these too.
        monkeypatch.setattr(ale_py.AtariEnv, "get_action_meanings", lambda _: ["NOOP", "FIRE", ""])
    play_beside(*make_both(env_id, 1), 40)


def test_an_envpool_id_is_ale_pys_game_too():
    theirs = make_both("ALE/Breakout-v5")[1]
    assert play_beside(sb3.make("Breakout-v5", 2, preset="sb3", seed=3), theirs, 100)[0] > 0


def wrapped(env_id, **options):
    inner, outer = split(options)
    return AtariWrapper(gymnasium.make(env_id, **inner), **outer)


# With autoreset disabled, the caller's reset starts a new game, so lives must not end episodes.
@pytest.mark.parametrize("mode", AUTORESET_MODES)
@pytest.mark.parametrize("env_id", [BREAKOUT, "AsterixNoFrameskip-v4"])
def test_every_autoreset_mode(env_id, mode):
    options = {"frame_skip": 12, "terminal_on_life_loss": mode != "disabled"}
    ours = shoal.make(env_id, 2, preset="sb3", autoreset=mode, **options)
    make = functools.partial(wrapped, env_id, **options)
    theirs = gymnasium.vector.SyncVectorEnv([make] * 2, autoreset_mode=AUTORESET_MODES[mode])
    assert_same(ours.reset(seed=1)[0], theirs.reset(seed=1)[0])
    random, games = np.random.default_rng(0), 0
    for _ in range(200):
        actions = random.integers(ours.single_action_space.n, size=2)
        got, expected = ours.step(actions), theirs.step(actions)
        assert_same(got[:4], expected[:4])
        assert_same(got[4].get("final_obs"), expected[4].get("final_obs"))
        ended = got[2] | got[3]
        games += np.sum(ended & (got[4].get("final_info", got[4])["lives"] == 0))
        if mode == "disabled" and ended.any():
            assert_same(*(envs.reset(options={"reset_mask": ended})[0] for envs in (ours, theirs)))
    assert games > 0


def test_one_env_resumes_its_game_and_shares_np_random():
    options = {"frame_skip": 12, "action_repeat_probability": 0.25}
    both = (
        gymnasium.make(f"shoal/{BREAKOUT}", preset="sb3", **options),
        wrapped(BREAKOUT, **options),
    )
    assert_same(*(env.reset(seed=4)[0] for env in both))
    lives = []
    for _ in range(120):
        action, same = (env.np_random.integers(4) for env in both)
        got, expected = both[0].step(action), both[1].step(same)
        assert_same(got, expected)
        if got[2]:
            lives.append(got[4]["lives"])
            assert_same(*(env.reset()[0] for env in both))
    assert lives[:6] == [4, 3, 2, 1, 0, 4]


@pytest.mark.parametrize(
    ("env_id", "options", "steps", "ends_games_in_resets"),
    [
        ("SpaceInvadersNoFrameskip-v4", {"frame_skip": 12}, 400, False),
        ("SkiingNoFrameskip-v4", {LIMIT: 203}, 150, False),  # every frame scores, no-ops too
        ("SpaceInvadersNoFrameskip-v4", {"frame_skip": 400}, 30, True),
        ("AsterixNoFrameskip-v4", {"frame_skip": 150}, 60, True),
    ],
    ids=str,
)
@pytest.mark.parametrize("mode", ["next_step", "same_step"])
def test_episode_statistics_have_monitors_returns(
    env_id, options, steps, ends_games_in_resets, mode
):
    inner, outer = split(options)
    theirs = make_atari_env(env_id, 1, 3, env_kwargs=inner, wrapper_kwargs=outer)
    wrappers = [shoal.wrappers.RecordEpisodeStatistics()]
    ours = shoal.make(env_id, preset="sb3", autoreset=mode, wrappers=wrappers, **options)
    ours.reset(seed=3), theirs.reset()
    random, returns = np.random.default_rng(0), []
    for _ in range(steps):
        actions = random.integers(ours.single_action_space.n, size=1)
        info = ours.step(actions)[4]
        _, _, (has_ended,), (expected,) = theirs.step(actions)
        assert ("episode" in info) == ("episode" in expected)
        if "episode" in info:
            assert info["episode"]["r"][0] == expected["episode"]["r"]
            returns.append(expected["episode"]["r"])
        if has_ended and mode == "next_step":
            ours.step(actions)
    assert any(returns)

    # Monitor counts a game that ends inside a reset, but no step's info has it
    assert (len(theirs.env_method("get_episode_rewards")[0]) > len(returns)) == ends_games_in_resets
