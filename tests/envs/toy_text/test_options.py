"""Custom maps through pickles, snapshots and pure envs, and the options that are refused."""

import pickle

import gymnasium
import numpy as np
import pytest

import shoal
from support import assert_same, draw_actions, reference, started

MAP = ["SFH", "SFG"]
MIXED_ROWS = [["SFH", list("SFG")], [np.array(list("SFH")), b"SFG"], (tuple("SFH"), "SFG")]


@pytest.mark.parametrize(
    "options",
    [
        *({"desc": desc} for desc in MIXED_ROWS),
        {"desc": ["S. g", "/#HG"]},
        {"reward_schedule": (np.inf, -np.inf, np.False_)},
    ],
    ids=str,
)
def test_what_gymnasium_accepts_plays_as_it_does_there(options):
    ours, theirs = shoal.make("FrozenLake-v1", 4, **options), dict(options)
    if any(options.get("desc") is desc for desc in MIXED_ROWS):
        theirs["desc"] = MAP  # NumPy, and so Gymnasium, may refuse a mixture
    theirs = reference("FrozenLake-v1", 4, **theirs)
    assert_same(ours.reset(seed=0)[0], theirs.reset(seed=0)[0])
    for actions in draw_actions(ours, 40):
        assert_same(ours.step(actions)[:4], theirs.step(actions)[:4])


@pytest.mark.parametrize(
    "desc", [MAP, np.asarray(MAP, "c"), tuple(map(str.encode, MAP)), *MIXED_ROWS]
)
def test_a_map_survives_pickling(desc):
    envs = shoal.make("FrozenLake-v1", 5, desc=desc, map_name=None, reward_schedule=(1, 0.1, 3))
    envs.reset(seed=0)
    twin = pickle.loads(pickle.dumps(envs))
    for actions in draw_actions(envs, 20):
        assert_same(twin.step(actions), envs.step(actions))


@pytest.mark.parametrize("options", [{"desc": ["SHF", "SFG"]}, {"map_name": "8x8"}, {}], ids=str)
def test_a_snapshot_needs_its_own_map(options):
    for other in ({"desc": MAP}, {"map_name": "4x4"} if options else {"map_name": "8x8"}):
        with pytest.raises(ValueError, match="another ROM or model"):
            started("FrozenLake-v1", **other).restore(
                started("FrozenLake-v1", **options).snapshot()
            )


def test_maps_with_one_crc_refuse_each_others_snapshots():
    first = "SHHFFFFH FFFFHFFF HFHFFHFF FFFFFHFF HFFFFHFH FFFFFFFH FFHFFFFF FFFFFFFG"
    second = "SFHFFHHF FHFHFFFF FFFFFFHF FFFHHHFF FFFFFFHF FFFHFHHF FFFFFFHF FFFFHHFG"
    saved = started("FrozenLake-v1", desc=first.split()).snapshot()
    with pytest.raises(ValueError, match="does not carry over; it has another desc"):
        started("FrozenLake-v1", desc=second.split()).restore(saved)


@pytest.mark.parametrize(
    ("env_id", "name"),
    [("FrozenLake-v1", "is_slippery"), ("CliffWalking-v1", "is_slippery"), ("Taxi-v4", "is_rainy")],
)
def test_an_env_that_never_slips_reports_a_restored_move_as_certain(env_id, name):
    source, theirs = started(env_id, **{name: True}), gymnasium.make(env_id, **{name: False})
    assert (source.step([0] * 4)[4]["prob"] < 1).all()
    theirs.reset(seed=0)
    info = shoal.Pool(env_id, 4, **{name: False}).restore(source.snapshot())[1]
    assert (info["prob"] == theirs.step(0)[4]["prob"]).all()


def test_a_restored_passenger_is_fickle_only_if_the_option_says_so():
    fickle = started("Taxi-v4", 200, fickle_passenger=True, fickle_probability=1)
    steady = shoal.Pool("Taxi-v4", 200)
    destinations = steady.restore(fickle.snapshot())[0] % 4
    has_changed = False
    for actions in draw_actions(steady, 150) % 5:  # with no drop-off, no episode ends
        assert (steady.step(actions)[0] % 4 == destinations).all()
        has_changed |= (fickle.step(actions)[0] % 4 != destinations).any()
    assert has_changed


def test_naming_the_ids_own_map_changes_nothing():
    pool, named = started("FrozenLake8x8-v1"), started("FrozenLake8x8-v1", map_name="8x8")
    assert pool.snapshot().to_bytes() == named.snapshot().to_bytes()


def test_pure_envs_keep_their_own_maps_and_rewards():
    for desc, schedule in [(["SG"], (1, 2, 3)), (["SH"], (1, 2, 3)), (["SH"], (4, 5, 6))]:
        options = {"desc": desc, "reward_schedule": schedule, "is_slippery": False}
        ours = shoal.jax.make("FrozenLake-v1", **options)
        theirs = gymnasium.make("FrozenLake-v1", **options)
        theirs.reset(seed=0)
        assert ours.step(ours.reset(seed=0)[0], 2)[1][1] == theirs.step(2)[1]


@pytest.mark.parametrize(
    ("options", "error", "words"),
    [
        ({"desc": ["SFF", "FG"]}, ValueError, "ragged: row 1 has 2 letters, and row 0 has 3"),
        ({"desc": ["SF", ""]}, ValueError, "ragged: row 1 has 0"),
        ({"desc": ["SF\0G"]}, ValueError, "not printable ASCII in row 0, column 2"),
        ({"desc": ["Sé"]}, ValueError, "not printable ASCII in row 0, column 1"),
        ({"desc": ["FF", "FG"]}, ValueError, "no start"),
        ({"desc": []}, ValueError, "no start"),
        ({"desc": ["S" * 4097] * 4097}, ValueError, "more than 16777216 cells"),
        ({"desc": "SFFG"}, TypeError, "desc must be a list of rows"),
        ({"desc": iter(MAP)}, TypeError, "desc must be a list of rows"),
        ({"desc": [[0, 1]]}, TypeError, "string or a list of letters"),
        ({"desc": [["SF", "G"]]}, TypeError, "string or a list of letters"),
        ({"map_name": "5x5"}, ValueError, "must be '4x4' or '8x8', not '5x5'"),
        ({"map_name": 8}, TypeError, "map_name must be a string"),
        ({"map_name": None}, ValueError, "pass desc=.*generate_random_map"),
        ({"reward_schedule": 1}, TypeError, "three numbers"),
        ({"reward_schedule": (1, 0)}, ValueError, "three numbers"),
        ({"reward_schedule": (1, 0, np.nan)}, ValueError, "three numbers"),
        ({"reward_schedule": (1, 0, "0")}, ValueError, "three numbers"),
        ({"success_rate": 1.5}, ValueError, "success_rate must be from 0 to 1"),
    ],
)
def test_frozen_lakes_refusals(options, error, words):
    with pytest.raises(error, match=words):
        shoal.make("FrozenLake-v1", **options)


def test_a_board_needs_room_for_the_ball_to_fall():
    with pytest.raises(ValueError, match="height must be from 2 to"):
        shoal.make("Catch-v0", height=1)


@pytest.mark.parametrize(
    "old", ["Blackjack-v0", "CliffWalking-v0", "FrozenLake-v0", "FrozenLake8x8-v0", "Taxi-v3"]
)
def test_a_retired_id_names_gymnasiums_next(old):
    with pytest.raises(gymnasium.error.DeprecatedEnv) as theirs:
        gymnasium.make(old)
    with pytest.raises(ValueError, match="no longer runs in Gymnasium: use ") as ours:
        shoal.make(old)
    assert f"`{str(ours.value).split()[-1]}`" in str(theirs.value)
