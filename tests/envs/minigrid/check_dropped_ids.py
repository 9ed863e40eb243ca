"""The ids that the minigrid package has dropped. It needs version 3.3, the last that has them."""

import pytest

from envs.minigrid import moved_targets
from envs.minigrid.lockstep import DROPPED_IDS, EVENTS, OPTIONS, Pair, full_id

# The cases of each id's successor, which has the same options and events.
PREDECESSORS = {env_id.replace("-v0", "-v1"): env_id for env_id in DROPPED_IDS}


def for_predecessors(cases):
    return [(PREDECESSORS[full_id(n)], case) for n, case in cases if full_id(n) in PREDECESSORS]


@pytest.mark.parametrize("env_id", DROPPED_IDS)
def test_ids(env_id):
    Pair(env_id).check_whole_episodes()


@pytest.mark.parametrize(("env_id", "events"), for_predecessors(EVENTS.items()))
def test_each_layout_to_its_endings(env_id, events):
    assert Pair(env_id).play(3000, until=events) >= events


@pytest.mark.parametrize(("env_id", "options"), for_predecessors(OPTIONS), ids=str)
def test_options(env_id, options):
    pair = Pair(env_id, **options)
    pair.check_resets(100, seed=3)
    pair.play(500, seed=4)


def test_a_target_that_has_moved_counts_where_it_first_was():
    assert moved_targets.outcomes("v0") == {
        "beside its first place": "won",
        "beside its new place": "lost",
        "near a box that is gone": "won",
    }
