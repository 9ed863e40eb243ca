"""The options obs_type and image_only, beside the minigrid package's wrappers."""

import numpy as np
import pytest
from minigrid.core.grid import Grid
from minigrid.core.world_object import Lava

import shoal
from envs.minigrid import edits
from envs.minigrid.lockstep import OBS_TYPES, Pair, full_id, reference, wrap
from support import assert_same


@pytest.mark.parametrize("image_only", [False, True])
@pytest.mark.parametrize("obs_type", OBS_TYPES)
def test_spaces_and_episodes(obs_type, image_only):
    pair = Pair("MiniGrid-Unlock-v0", obs_type=obs_type, image_only=image_only)  # not square
    ours, theirs = pair.ours.single_observation_space, pair.wrapped.observation_space
    if image_only:
        assert ours == theirs
    else:
        assert list(ours) == list(theirs)
        assert [ours["image"], ours["direction"]] == [theirs["image"], theirs["direction"]]
    assert pair.play(60, whim=0, until={"won"}) >= {"won", "picked up"}


@pytest.mark.parametrize("obs_type", ["rgb_partial", "rgb_full"])
@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("ObstructedMaze-1Dlhb", {"agent_view_size": 3}),
        ("DoorKey-5x5", {"highlight": False, "agent_pov": True}),
        ("Fetch-5x5-N2", {"agent_view_size": 9}),
    ],
    ids=str,
)
def test_rgb_follows_the_other_options(name, options, obs_type):
    Pair(full_id(name), obs_type=obs_type, tile_size=4, **options).play(8)


@pytest.mark.long
def test_every_tile():
    edits.show_every_tile(tile_size=4)


@pytest.mark.parametrize("obs_type", OBS_TYPES)
def test_each_env_of_a_batch_has_its_own_image(obs_type):
    env_id, options = "MiniGrid-Unlock-v0", {"obs_type": obs_type, "image_only": True}
    theirs = wrap(reference(env_id), **options)
    expected = np.stack([theirs.reset(seed=seed)[0] for seed in range(3)])
    assert_same(shoal.Pool(env_id, 3, **options).reset(seed=0)[0], expected)


@pytest.mark.parametrize("obs_type", OBS_TYPES)
def test_a_snapshot_restores_under_any_observation(obs_type):
    env_id, options = "MiniGrid-Unlock-v0", {"obs_type": obs_type, "image_only": True}
    plain, other = shoal.Pool(env_id, 2), shoal.Pool(env_id, 2, **options)
    expected = other.reset(seed=5)
    plain.restore(other.snapshot())
    other.reset(seed=9)
    assert_same(other.restore(plain.snapshot()), expected)


@pytest.mark.long
@pytest.mark.parametrize(("tile_size", "x"), [(100, 1), (161, 2)], ids=["agent", "lava"])
def test_the_smallest_tiles_in_which_float32_decides_a_sample(tile_size, x):
    options = {"tile_size": tile_size, "highlight": False, "render_mode": "rgb_array"}
    envs = shoal.make("MiniGrid-Empty-5x5-v0", 1, **options)
    envs.reset(seed=0)
    grid = envs.pool.get("grid")
    grid[0, 2, 1] = Lava().encode()
    envs.pool.set({"grid": grid})
    tile = envs.render()[0].reshape(5, tile_size, 5, tile_size, 3)[1, :, x]
    thing, direction = (None, 0) if x == 1 else (Lava(), None)
    expected = Grid.render_tile(thing, direction, tile_size=tile_size).astype(np.uint8)
    np.testing.assert_array_equal(tile, expected)
