"""Options that cannot work, and resets at which the reference raises or never ends."""

import pytest

import shoal
from envs.babyai.lockstep import Pair, full_id


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("BossLevel", {"room_size": 23}, "67 by 67 cells"),
        ("BossLevel", {"action_kinds": ["goto", "pick"]}, "action_kinds 'pick'.*pickup"),
        ("BossLevel", {"instr_kinds": []}, "unknown instr_kinds ''"),
        ("BossLevel", {"instr_kinds": ["and"] * 33}, "at most 32 items"),
        ("GoToDoor", {"num_rows": 2}, "num_rows must be from 3"),
        ("GoToLocal", {"num_dists": 0}, "num_dists must be from 1"),
        ("OpenDoor", {"select_by": "type"}, "unknown select_by 'type'"),
        ("OpenDoorsOrderN2", {"num_doors": 5}, "num_doors must be from 2 to 4"),
        ("PutNextLocal", {"num_objs": 19}, "num_objs must be from 2 to 18"),
    ],
    ids=str,
)
def test_options_that_cannot_work_are_refused(name, options, message):
    with pytest.raises(ValueError, match=message):
        shoal.Pool(full_id(name), **options)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("GoToLocal", {"room_size": 5, "num_dists": 5}),  # an object is always out of reach
        ("GoToLocal", {"room_size": 4, "num_dists": 4}),  # no cell is free
        ("OpenDoor", {"room_size": 3}),  # the agent always faces a door
        ("OpenDoorsOrderN4", {"num_rows": 2}),  # the room has three neighbors
        ("Unlock-v1", {"num_rows": 1, "num_cols": 1}),  # the room has none
    ],
    ids=str,
)
def test_a_reset_that_would_never_end_fails(name, options):
    envs = shoal.make(full_id(name), autoreset="disabled", **options)
    with pytest.warns(RuntimeWarning, match="env 0 failed.*no grid was found"):
        assert envs.reset(seed=0)[0]["mission"][0] == ""
    with pytest.warns(RuntimeWarning, match="env 0 failed"):
        assert [each[0] for each in envs.step([0])[1:4]] == [0, False, True]


@pytest.mark.parametrize(
    ("name", "options", "error", "message"),
    [
        ("FindObjS5", {"num_rows": 2, "num_cols": 9}, AssertionError, "room does not exist"),
        ("Open", {"room_size": 12, "num_rows": 1, "num_cols": 1}, ValueError, "no door to open"),
    ],
    ids=str,
)
def test_a_reset_fails_after_the_draws_at_which_the_reference_raises(name, options, error, message):
    pair = Pair(full_id(name), **options)
    with pytest.raises(error):
        pair.theirs.reset(seed=0)
    with pytest.warns(RuntimeWarning, match=message):
        pair.ours.reset(seed=0)
    stream = pair.ours.pool._core.column("_random", None)[0]
    state = pair.theirs.np_random.bit_generator.state
    assert int(stream[1]) << 64 | int(stream[0]) == state["state"]["state"]
    assert bool(stream[4]) == state["has_uint32"]


def test_an_id_that_the_package_has_replaced_names_its_successor():
    with pytest.raises(ValueError, match=r"no longer in the minigrid package; use \S+Unlock-v1"):
        shoal.make("BabyAI-Unlock-v0")
