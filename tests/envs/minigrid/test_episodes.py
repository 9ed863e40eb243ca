"""Minigrid's episodes, beside the minigrid package's."""

import gymnasium
import pytest

import shoal
from envs.minigrid import moved_targets
from envs.minigrid.lockstep import EVENTS, IDS, OPTIONS, Pair, check_keywords, full_id, reference
from support import assert_same


def test_the_ids_are_the_references():
    theirs = [i for i in gymnasium.registry if i.startswith("MiniGrid-") and "WFC" not in i]
    assert sorted(theirs) == IDS
    assert len(IDS) == 83


@pytest.mark.parametrize("env_id", IDS)
def test_every_id_briefly(env_id):
    pair = Pair(env_id)
    ours, theirs = pair.ours, pair.theirs
    assert ours.single_action_space == theirs.action_space
    for key in ("image", "direction"):
        assert ours.single_observation_space[key] == theirs.observation_space[key]
    assert ours.spec.max_episode_steps is gymnasium.spec(env_id).max_episode_steps is None
    pair.check_resets(12, seed=1)
    pair.play(10)

    # skip to the last steps of an episode
    pair.reset()
    theirs.step_count = theirs.max_steps - 2
    ours.pool.set({"step_count": theirs.step_count})
    assert [pair.step(0), pair.step(1)] == [False, True]


@pytest.mark.parametrize("name", EVENTS)
def test_each_layout_to_its_endings(name):
    assert Pair(full_id(name)).play(3000, until=EVENTS[name]) >= EVENTS[name]


@pytest.mark.parametrize(("name", "options"), OPTIONS, ids=str)
def test_options(name, options):
    pair = Pair(full_id(name), **options)
    pair.check_resets(5, seed=1)
    pair.play(20)


@pytest.mark.parametrize("env_id", [full_id(name) for name in EVENTS])
def test_every_keyword_that_the_reference_takes_is_an_option(env_id):
    check_keywords(env_id)


def test_grids_with_gaps_in_the_outer_wall():
    Pair("MiniGrid-MemoryS7-v0", size=5).check_resets(8)
    Pair("MiniGrid-FourRooms-v0", agent_pos=(0, 3)).check_resets(8)


def test_a_target_that_has_moved_counts_where_it_now_is():
    assert moved_targets.outcomes("v1") == {
        "beside its first place": "lost",
        "beside its new place": "won",
        "near a box that is gone": "lost",
    }


def test_the_widest_view():
    Pair("MiniGrid-LockedRoom-v0", agent_view_size=31).play(6)


def test_the_doors_key_is_not_the_wanted_one_of_the_same_color():
    pair = Pair("MiniGrid-KeyCorridorS3R1-v0", obj_type="key")

    def has_twins(seed):
        pair.reset(seed)
        keys = [cell for cell in pair.theirs.grid.grid if cell and cell.type == "key"]
        return keys[0].color == keys[1].color

    seed = next(filter(has_twins, range(100)))
    assert pair.play(200, seed, whim=0, until={"won"}) >= {"won", "unlocked", "dropped"}


def test_a_pools_mission_is_padded_with_zeros():
    obs, _ = shoal.Pool("MiniGrid-LockedRoom-v0", 1).reset(seed=3)
    mission = reference("MiniGrid-LockedRoom-v0").reset(seed=3)[0]["mission"]
    assert obs["mission"].tobytes() == mission.encode().ljust(96, b"\0")


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("ObstructedMaze-1Dlhb", {"tile_size": 4}),
        ("LavaGapS5", {}),
        ("DoorKey-5x5", {"tile_size": 4, "agent_pov": True, "agent_view_size": 5}),
        ("MazeS9", {"tile_size": 4, "agent_pov": True, "highlight": False}),
        ("Fetch-5x5-N2", {"tile_size": 4, "highlight": False}),
    ],
    ids=str,
)
def test_frames(name, options):
    pair = Pair(full_id(name), render_mode="rgb_array", **options)
    assert pair.ours.metadata["render_fps"] == pair.theirs.metadata["render_fps"]
    for steps in (0, 4, 9):
        pair.play(steps, whim=0)
        assert_same(pair.ours.render(), (pair.theirs.render(),))
