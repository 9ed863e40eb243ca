"""BabyAI's episodes, beside the minigrid package's."""

import logging
import pickle

import gymnasium
import numpy as np
import pytest

import shoal
from envs.babyai.lockstep import IDS, LEVELS, OPTIONS, Pair, full_id
from envs.minigrid.lockstep import OBS_TYPES, check_keywords, reference
from shoal.compat import gymnax
from support import assert_same, draw_actions, long_but


def test_the_ids_are_the_references():
    assert sorted(i for i in gymnasium.registry if i.startswith("BabyAI-")) == sorted(IDS)
    assert len(IDS) == 99


@pytest.mark.parametrize("env_id", long_but(LEVELS, IDS))
def test_every_id_briefly(env_id):
    pair = Pair(env_id)
    ours, theirs = pair.ours, pair.theirs
    assert ours.single_action_space == theirs.action_space
    for key in ("image", "direction"):
        assert ours.single_observation_space[key] == theirs.observation_space[key]
    assert ours.spec.max_episode_steps is gymnasium.spec(env_id).max_episode_steps is None
    pair.check_resets(3, seed=1)
    pair.check_time_limit()


@pytest.mark.long
@pytest.mark.parametrize("env_id", IDS)
def test_the_bot_wins_every_id(env_id):
    assert "won" in Pair(env_id).play_episodes(30, steps=150, until={"won"})


@pytest.mark.parametrize(
    ("name", "options", "events"),
    [
        ("KeyInBox", {"room_size": 4}, {"won", "unboxed", "unlocked"}),
        ("MoveTwoAcrossS5N2", {}, {"won", "dropped"}),
        ("OpenDoorsOrderN4Debug-v1", {}, {"won", "lost"}),
        ("PickupDistDebug", {}, {"won", "lost"}),
        ("PutNextS5N2Carrying-v1", {}, {"won"}),
        ("MiniBossLevel", {"instr_kinds": ["and", "seq"]}, {"won", "opened", "dropped"}),
        ("MiniBossLevel", {"done_actions": True}, {"won", "lost"}),
    ],
    ids=lambda value: str(sorted(value) if isinstance(value, set) else value),
)
def test_each_rule_to_its_endings(name, options, events):
    pair = Pair(full_id(name), **options)
    pair.play_episodes(2, seed=1, whim=0.1, steps=100)
    assert pair.play_episodes(100, whim=0.1, steps=100, until=events) >= events


@pytest.mark.long
@pytest.mark.parametrize(("name", "options"), OPTIONS, ids=str)
def test_options(name, options):
    Pair(full_id(name), **options).play_episodes(2, seed=1, steps=10)


@pytest.mark.parametrize(
    ("name", "options", "cause"),
    [
        ("BossLevel", {"room_size": 5, "num_rows": 1, "num_dists": 2}, "connect_all failed"),
        ("BossLevel", {"room_size": 3, "num_dists": 0}, "failed in place_agent"),
        ("SynthS5R2-v1", {"num_dists": 14}, "failed in place_obj"),
        ("SynthLoc", {"num_rows": 1, "num_cols": 1, "locked_room_prob": 0}, "suitable object"),
    ],
    ids=str,
)
def test_the_draws_of_an_attempt_that_runs_out_of_tries(name, options, cause, caplog):
    caplog.set_level(logging.DEBUG, "minigrid")
    pair = Pair(full_id(name), **options)
    assert any(pair.reset(seed) or cause in caplog.text for seed in range(100))


@pytest.mark.long
@pytest.mark.parametrize("env_id", LEVELS)
def test_every_keyword_that_the_reference_takes_is_an_option(env_id):
    check_keywords(env_id)


def test_a_long_mission_is_whole_and_padded_with_zeros():
    env_id, options = "BabyAI-BossLevel-v0", {"action_kinds": ["putnext"], "instr_kinds": ["seq"]}
    missions = shoal.Pool(env_id, 2000, num_threads=1, **options).reset(seed=0)[0]["mission"]
    seed = int(np.count_nonzero(missions, axis=1).argmax())
    expected = reference(env_id, **options).reset(seed=seed)[0]["mission"]
    assert len(expected) > 240
    assert missions[seed].tobytes() == expected.encode().ljust(352, b"\0")


def test_the_references_variable_turns_done_actions_on(monkeypatch):
    pair = Pair("BabyAI-GoToObjS4-v0", done_actions=True)
    monkeypatch.setenv("BABYAI_DONE_ACTIONS", "1")
    pair.ours = shoal.make("BabyAI-GoToObjS4-v0", 1, autoreset="disabled")
    pair.reset(seed=0)
    assert pair.step(6)


@pytest.mark.parametrize("is_set", [False, True])
def test_a_pickle_keeps_what_the_variable_was(monkeypatch, is_set):
    monkeypatch.setenv("BABYAI_DONE_ACTIONS", "1" * is_set)
    pool = shoal.Pool("BabyAI-GoToLocal-v0")
    pool.reset(seed=0)
    saved = pickle.dumps(pool)
    monkeypatch.setenv("BABYAI_DONE_ACTIONS", "1" * (not is_set))
    assert pickle.loads(saved).step([6])[2] == pool.step([6])[2] == is_set


@pytest.mark.parametrize("name", ["GoToObjS4", "OpenRedBlueDoors"])
def test_steps_past_the_end_of_an_episode(name):
    pair = Pair(full_id(name))
    ours = gymnasium.make(f"shoal/{full_id(name)}")
    actions, step = [], pair.step
    pair.step = lambda action: actions.append(action) or step(action)
    assert "won" in pair.play_episodes(1)
    for env in ours, pair.theirs:
        env.reset(seed=0)
    for action in [*actions, 6, 5, 5, 0, 1]:
        assert ours.step(action)[1:4] == pair.theirs.step(action)[1:4]


@pytest.mark.parametrize("obs_type", OBS_TYPES[1:])
def test_observations(obs_type):
    options = {"room_size": 4, "num_rows": 2, "num_cols": 2, "tile_size": 2}
    pair = Pair("BabyAI-KeyInBox-v0", obs_type=obs_type, image_only=obs_type == "full", **options)
    assert "picked up" in pair.play_episodes(9, whim=0.5, steps=20, until={"picked up"})


@pytest.mark.parametrize("agent_pov", [False, True])
def test_frames(agent_pov):
    pair = Pair(
        "BabyAI-MiniBossLevel-v0", render_mode="rgb_array", tile_size=2, agent_pov=agent_pov
    )
    assert pair.ours.metadata["render_fps"] == pair.theirs.metadata["render_fps"]
    pair.play_episodes(1, steps=5)
    assert_same(pair.ours.render(), (pair.theirs.render(),))


@pytest.mark.long
@pytest.mark.parametrize(
    ("name", "options"), [("OpenTwoDoors", {}), ("MiniBossLevel", {"action_kinds": ["open"]})]
)
def test_a_pure_env_with_options_that_are_none_or_lists(name, options):
    env, pool = shoal.jax.make(full_id(name), **options), shoal.Pool(full_id(name), 2, **options)
    assert (env == shoal.jax.make(full_id(name))) == (not options)
    state, timestep = env.reset(seed=np.arange(2))
    assert_same(timestep.obs["mission"], pool.reset(seed=0)[0]["mission"])
    (actions,) = draw_actions(pool, 1)
    assert_same(env.step(state, actions)[1].obs["image"], pool.step(actions)[0]["image"])


@pytest.mark.parametrize(
    "options", [{}, {"instr_kinds": ["and"], "action_kinds": ["goto"]}, {"max_steps": 7}], ids=str
)
def test_gymnaxs_time_limit_is_the_longest_episodes(options):
    env_id = "BabyAI-MiniBossLevel-v0"
    missions = shoal.make(env_id, 20000, **options).reset(seed=0)[0]["mission"]
    walks = [m.count("put") + m.count(" and ") + ("then" in m or "after" in m) for m in missions]
    theirs = reference(env_id, **options)
    theirs.reset(seed=int(np.argmax(walks)))
    assert gymnax.make(env_id, **options)[1].max_steps_in_episode == theirs.max_steps
