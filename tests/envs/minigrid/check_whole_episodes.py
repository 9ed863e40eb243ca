"""Every Minigrid id over whole episodes, with each observation and with edits. It takes minutes."""

import pytest

from envs.minigrid import edits
from envs.minigrid.lockstep import IDS, OBS_TYPES, OPTIONS, Pair, full_id


@pytest.mark.parametrize("env_id", IDS)
def test_ids(env_id):
    Pair(env_id).check_whole_episodes()


@pytest.mark.parametrize(("name", "options"), OPTIONS, ids=str)
def test_options(name, options):
    pair = Pair(full_id(name), **options)
    pair.check_resets(100, seed=3)
    pair.play(500, seed=4)


@pytest.mark.parametrize("obs_type", OBS_TYPES[1:])
@pytest.mark.parametrize("env_id", IDS)
def test_observations(env_id, obs_type):
    Pair(env_id, obs_type=obs_type).play(100, seed=5)


@pytest.mark.parametrize("env_id", IDS)
def test_random_edits(env_id):
    edits.play_with_edits(Pair(env_id), rounds=100)


@pytest.mark.parametrize("tile_size", range(1, 11))
def test_every_tile(tile_size):
    edits.show_every_tile(tile_size)


@pytest.mark.parametrize("tile_size", [16, 32])
def test_large_tiles_in_one_color(tile_size):
    objects = [each for each in edits.every_object() if each.color == "red"]
    edits.show_every_tile(tile_size, objects)
