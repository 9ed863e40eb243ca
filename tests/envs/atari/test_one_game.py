"""The attributes of one Atari env, and the v4 ids, beside ale-py's."""

import ale_py
import gymnasium
import numpy as np
import pytest
from gymnasium.wrappers import AtariPreprocessing

import shoal
from shoal._env_base import describe
from support import assert_same, draw_actions, long_but, reference

V4_IDS = [env_id for env_id in shoal.list_envs("atari") if env_id.endswith("-v4")]


def test_the_v4_ids_are_ale_pys():
    theirs = [spec for spec in gymnasium.registry.values() if "ale_py" in str(spec.entry_point)]
    assert sorted(spec.id for spec in theirs if spec.version == 4) == V4_IDS


@pytest.mark.parametrize("env_id", long_but(["Pong-v4"], ["Pong-v4", "QbertNoFrameskip-v4"]))
def test_a_v4_id_plays_ale_pys_episodes(env_id):
    ours, theirs = shoal.make(env_id), reference(env_id, 1)
    assert_same(ours.reset(seed=3), theirs.reset(seed=3))
    for actions in draw_actions(ours, 100):
        assert_same(ours.step(actions), theirs.step(actions))


@pytest.mark.long
def test_each_v4_id_has_the_settings_of_its_spec():
    for env_id in V4_IDS:
        wanted = dict(gymnasium.spec(env_id).kwargs)
        rom = ale_py.roms.get_rom_path(wanted.pop("game"))  # another game's would be refused
        options = describe(shoal.Pool(env_id, rom=rom)).options
        for name, value in wanted.items():
            assert [options[name].number, options[name].second] == np.resize(value, 2).tolist()


@pytest.mark.parametrize("preset", long_but(["gymnasium"], ["gymnasium", "envpool", "ale", "sb3"]))
def test_a_v4_id_keeps_only_its_stickiness_under_a_preset(preset):
    ours = shoal.make("BreakoutNoFrameskip-v4", preset=preset)
    same = shoal.make("ALE/Breakout-v5", preset=preset, repeat_action_probability=0)
    assert_same(ours.reset(seed=3), same.reset(seed=3))
    for actions in draw_actions(ours, 30):
        assert_same(ours.step(actions), same.step(actions))


def read_ale(env):
    ale, ram = env.unwrapped.ale, np.empty(128, np.uint8)
    ale.getRAM(ram)
    return ale.lives(), ale.getRAM(), ram, ale.getScreenRGB(), ale.getScreenGrayscale()


def test_ale_reads_what_ale_pys_does():
    both = gymnasium.make("shoal/ALE-Breakout-v5"), gymnasium.make("ALE/Breakout-v5")
    for env in both:
        env.reset(seed=0)
    lives = set()
    for _ in range(60):
        assert_same(*((env.step(1), read_ale(env)) for env in both))
        lives.add(both[0].unwrapped.ale.lives())
    assert len(lives) > 1
    with pytest.raises(ValueError, match=r"must be uint8\[128\], not float64\[128\]"):
        both[0].unwrapped.ale.getRAM(np.empty(128))


ACTION_CASES = [("Breakout", False), ("Skiing", False), ("Skiing", True), ("Boxing", False)]


@pytest.mark.parametrize(("game", "has_all"), long_but(ACTION_CASES[:1], ACTION_CASES))
def test_the_actions_have_ale_pys_names(game, has_all):
    ids = f"shoal/ALE-{game}-v5", f"ALE/{game}-v5"
    ours, theirs = (gymnasium.make(env_id, full_action_space=has_all) for env_id in ids)
    assert ours.unwrapped.get_action_meanings() == theirs.unwrapped.get_action_meanings()


@pytest.mark.parametrize("is_grey", long_but([True], [True, False]))
def test_gymnasiums_preprocessing_runs_on_it(is_grey):
    both = [
        AtariPreprocessing(
            gymnasium.make(env_id), terminal_on_life_loss=True, grayscale_obs=is_grey
        )
        for env_id in ("shoal/BreakoutNoFrameskip-v4", "BreakoutNoFrameskip-v4")
    ]
    assert_same(*(env.reset(seed=2) for env in both))
    ends = 0
    for _ in range(60):
        ours, theirs = (env.step(1) for env in both)
        assert_same(ours, theirs)
        if ours[2]:
            assert_same(*(env.reset() for env in both))
            ends += 1
    assert ends


def test_a_reset_after_a_lost_life_goes_on_with_the_game_unless_it_has_a_seed():
    env = gymnasium.make("shoal/Breakout-v5", episodic_life=True)
    lives = [env.reset(seed=0)[1]["lives"]]
    for seed in None, None, 1:
        while not env.step(1)[2]:
            pass
        lives.append(env.reset(seed=seed)[1]["lives"])
    assert lives == [5, 4, 3, 5]


def test_a_preset_keeps_its_time_limit_where_the_id_has_none():
    env = gymnasium.make("shoal/ALE-Pong-v5", preset="envpool").unwrapped
    assert env.pool.max_episode_steps == gymnasium.spec("shoal/Pong-v5").max_episode_steps


def test_ale_reads_the_game_under_a_preset():
    ours = gymnasium.make("shoal/ALE-Pong-v5", preset="gymnasium", noop_max=0)
    theirs = gymnasium.make("ALE/Pong-v5")
    for env in ours, theirs:
        env.reset(seed=0)
        env.step(2)
    assert_same(read_ale(ours), read_ale(theirs))


def test_sb3_without_autoreset_plays_a_game_a_life():
    wrappers = [shoal.wrappers.RecordEpisodeStatistics()]
    envs = shoal.make(
        "BreakoutNoFrameskip-v4", preset="sb3", autoreset="disabled", wrappers=wrappers
    )
    for seed in 0, None:
        assert envs.reset(seed=seed)[1]["lives"] == 5
        steps, terminated = 0, False
        while not terminated:
            _, _, terminated, _, info = envs.step([0])
            steps += 1
        assert info["lives"] == 4
        assert info["episode"]["l"] == steps
