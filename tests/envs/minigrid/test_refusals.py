"""Options that Minigrid refuses, and those for which a reset can find no grid."""

import numpy as np
import pytest

import shoal
from envs.minigrid.lockstep import Pair, full_id
from shoal._env_base import describe
from support import run_python


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("Empty-8x8", {"agent_view_size": 4}, "agent_view_size must be odd, not 4"),
        ("Empty-8x8", {"size": 65}, "size must be from 3 to 64"),
        ("Empty-5x5", {"obs_type": "rgb"}, "unknown obs_type 'rgb'"),
        ("Empty-5x5", {"obs_type": "rgb_full", "tile_size": 257}, "at most 256 for an RGB"),
        ("Empty-5x5", {"agent_start_pos": (1, 4)}, r"inside the walls, up to \(3, 3\)"),
        ("DistShift2", {"height": 5}, "strip2_row must be below the height, 5, not 5"),
        ("Dynamic-Obstacles-8x8", {"size": 4, "n_obstacles": 3}, "no room for n_obstacles=3"),
        ("Fetch-5x5-N2", {"numObjs": 9}, "numObjs must be at most 8 in a grid of size 5"),
        ("FourRooms", {"agent_pos": (19, 3)}, "agent_pos must be from 0 to 18"),
        ("GoToObject-8x8-N2", {"numObjs": 19}, "numObjs must be from 1 to 18"),
        ("KeyCorridorS6R3", {"num_rows": 13}, "a grid of 16 by 66 cells"),
        ("KeyCorridorS6R3", {"obj_type": "bal"}, "ball"),
        ("LavaCrossingS9N1", {"size": 8}, "size must be odd"),
        ("LavaCrossingS9N1", {"size": 64}, "size must be from 3 to 63"),
        ("LockedRoom", {"size": 9}, "size cannot be 9"),
        ("MazeS9", {"size": 8}, "size must be odd"),
        ("MazeS9", {"size": 3}, "size must be from 5 to 63"),
        ("MazeS9", {"obstacle_type": "ball"}, "unknown obstacle_type 'ball'"),
        ("MemoryS7", {"size": 65}, "size must be from 5 to 63"),
        ("MemoryS13Random", {"size": 5}, "at least 7 with random_length"),
        ("MemoryS7", {"size": 8}, "size must be odd"),
        ("MultiRoom-N6", {"maxNumRooms": 5}, "maxNumRooms must be at least minNumRooms"),
        ("ObstructedMaze-Full", {"num_quarters": 0}, "num_quarters=0 leaves no room"),
        ("ObstructedMaze-Full", {"agent_room": (-4, 0)}, "agent_room must be from -3 to 2"),
        ("PutNear-6x6-N2", {"numObjs": 5}, "numObjs must be at most 4"),
        ("Unlock", {"size": 8}, "unknown option 'size'"),
    ],
    ids=str,
)
def test_bad_options(name, options, message):
    with pytest.raises(ValueError, match=message):
        shoal.make(full_id(name), **options)


def test_a_reset_that_finds_no_grid_fails_its_episode():
    pool = shoal.Pool("MiniGrid-MultiRoom-N6-v0", 1, width=8, height=8)
    with pytest.warns(RuntimeWarning, match="env 0 failed.*no grid was found"):
        pool.reset(seed=0)
    with pytest.warns(RuntimeWarning, match="env 0 failed.*its reset found no grid"):
        _, reward, terminated, truncated, _ = pool.step(np.array([2]))
    assert (reward[0], terminated[0], truncated[0]) == (0, False, True)


def test_a_win_fails_where_the_reference_divides_by_zero():
    pair = Pair("MiniGrid-Empty-5x5-v0", max_steps=0, agent_start_pos=(2, 3))
    pair.reset(seed=0)
    with pytest.raises(ZeroDivisionError):
        pair.theirs.step(2)
    with pytest.warns(RuntimeWarning, match="env 0 failed.*divides by max_steps"):
        assert pair.ours.step([2])[1].tolist() == [0]


def test_a_reset_gives_up_where_the_reference_does():
    env_id = "MiniGrid-Dynamic-Obstacles-8x8-v0"
    pool = shoal.Pool(env_id, 3000, size=4, num_threads=1)
    with pytest.warns(RuntimeWarning, match="no free cell") as caught:
        pool.reset(seed=0)
    pair = Pair(env_id, size=4)
    pair.reset(seed=int(str(caught[0].message).split()[1]))
    assert pair.events["gave up"] == 1


def test_a_bad_tile_size_is_refused_by_what_reads_it():
    env_id = "MiniGrid-Empty-5x5-v0"
    for size, error in (0, ValueError), (2.5, TypeError):
        shoal.make(env_id, tile_size=size).reset()
        with pytest.raises(error, match="tile_size must be"):
            shoal.make(env_id, tile_size=size, render_mode="rgb_array")
        with pytest.raises(ValueError, match="tile_size must be"):
            shoal.make(env_id, tile_size=size, obs_type="rgb_full")


@pytest.mark.parametrize(
    ("size", "tile_size"), [(5, 1025), (5, 2048), (64, 419), (64, 512), (5, 2**63 - 1), (5, 10**30)]
)
def test_a_frame_that_is_too_large_is_refused_only_by_a_renderer(size, tile_size):
    env_id, options = "MiniGrid-Empty-5x5-v0", {"size": size, "tile_size": tile_size}
    Pair(env_id, **options).reset(seed=0)
    shoal.make(env_id, obs_type="full", **options).reset()
    with pytest.raises(ValueError, match="tile_size"):
        shoal.make(env_id, render_mode="rgb_array", **options)


@pytest.mark.parametrize(("size", "tile_size"), [(5, 1024), (64, 418)])
def test_the_largest_frames_have_a_renderer(size, tile_size):
    envs = shoal.make(
        "MiniGrid-Empty-5x5-v0", render_mode="rgb_array", size=size, tile_size=tile_size
    )
    assert describe(envs.pool).can_render


def test_frames_do_not_need_the_package():
    printed = run_python("""
        import sys
        sys.modules["minigrid"] = None
        import shoal
        envs = shoal.make("MiniGrid-Unlock-v0", render_mode="rgb_array")
        envs.reset()
        print(envs.render()[0].shape)
    """)
    assert "(192, 352, 3)" in printed
