"""Every BabyAI id over whole episodes, with edits and with done actions. It takes minutes."""

import pytest

from envs.babyai import edits
from envs.babyai.lockstep import IDS, LEVELS, OPTIONS, Pair, full_id
from envs.minigrid.lockstep import OBS_TYPES


@pytest.mark.parametrize("env_id", IDS)
def test_ids(env_id):
    pair = Pair(env_id)
    pair.check_resets(150, seed=2**70)
    pair.check_time_limit()
    assert "won" in pair.play_episodes(5, seed=1, steps=5000)
    pair.play_episodes(3, seed=2, whim=0.2, steps=100)


@pytest.mark.parametrize("done_actions", [False, True])
@pytest.mark.parametrize("verbs", ["goto", "pickup", "putnext", "goto,pickup,open,putnext"])
def test_compound_instructions(verbs, done_actions):
    options = {"action_kinds": verbs.split(","), "instr_kinds": ["and", "seq", "seq"]}
    pair = Pair("BabyAI-MiniBossLevel-v0", done_actions, **options)
    assert "won" in pair.play_episodes(60, seed=3, whim=0.03, steps=800)


@pytest.mark.parametrize("env_id", LEVELS)
def test_done_actions(env_id):
    pair = Pair(env_id, done_actions=True)
    ends = {"won", "lost"}
    assert "won" in pair.play_episodes(30, seed=4, steps=1000, until={"won"})
    assert pair.play_episodes(30, seed=5, whim=1, until=ends) >= ends


@pytest.mark.parametrize(("name", "options"), OPTIONS, ids=str)
def test_options(name, options):
    pair = Pair(full_id(name), **options)
    pair.check_resets(30, seed=5)
    pair.check_time_limit()
    pair.play_episodes(3, seed=6, whim=0.05, steps=60)


@pytest.mark.parametrize("env_id", LEVELS)
def test_random_edits(env_id):
    edits.play_with_edits(Pair(env_id), rounds=60, seed=7)


@pytest.mark.parametrize("obs_type", OBS_TYPES[1:])
@pytest.mark.parametrize("name", ["KeyInBox", "MiniBossLevel", "PutNextS5N2Carrying-v1"])
def test_observations(name, obs_type):
    Pair(full_id(name), obs_type=obs_type).play_episodes(2, seed=8, whim=0.2, steps=30)
