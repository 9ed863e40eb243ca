"""The full game: its floors, fields and frames, and briefly beside craftax.

check_full.py compares the two at length.
"""

import numpy as np
import pytest

import shoal
from shoal.compat import envpool

FULL = "Craftax-Symbolic-v1"
DESCEND = 18
TERRAIN = ["map", "item_map", "light_map", "down_ladders", "up_ladders"]


def start(num_envs=1, **options):
    pool = shoal.Pool(FULL, num_envs, **options)
    pool.reset(seed=[3] * num_envs)
    return pool


@pytest.mark.long
def test_worlds_and_edited_states_play_as_in_craftax():
    from envs.craftax import full_scenes, lockstep

    pair, count = lockstep.make_pair(FULL, False), 32
    params = full_scenes.draw_params(np.random.default_rng(0), pair.theirs.default_params, count)
    states = pair.reset(lockstep.split(0, count), params)
    earned = sum(full_scenes.play_scenes(pair, states, params, 12, seed) for seed in range(8))
    assert np.count_nonzero(earned) > 50


def test_a_floor_is_the_same_whenever_it_is_made():
    pool = start(3, god_mode=True)
    before = {name: pool.get(name) for name in TERRAIN}
    pool.set({"map": before["map"][1]}, [1])
    pool.set({"player_level": 5}, [2])
    for _ in range(8):
        obs = pool.step([DESCEND] * 3)[0]
        np.testing.assert_array_equal(obs[0], obs[1])
    assert pool.get("player_level").tolist() == [8] * 3
    for name in TERRAIN:
        np.testing.assert_array_equal(pool.get(name), before[name])


def test_observations_above_1_are_in_the_space():
    pool = start(god_mode=True)
    pool.set({"player_food": 11, "enchantments": [2] * 6})
    obs = pool.observe()[0]
    assert {1.1, 2, 49.5} <= set(obs.astype(float).round(4))
    assert obs in pool.single_observation_space


def test_envpools_space_stays_from_0_to_1():
    spec = envpool.make_spec(FULL)
    space, array = spec.observation_space, spec.observation_spec().obs
    assert (set(space.low), set(space.high), array.minimum, array.maximum) == ({0}, {1}, 0, 1)


def test_a_reset_forgets_the_floors_below():
    pool = start()
    pool.set({"map": np.full((9, 48, 48), 2)})
    pool.reset(seed=[3])
    np.testing.assert_array_equal(pool.get("map"), start().get("map"))


def test_set_light_is_seen_above_craftaxs_threshold():
    pool = start(2)
    pool.set({"light_map": np.float32([0.05, 0.0501])[:, None, None, None] * np.ones((9, 48, 48))})
    assert pool.observe()[:, : 99 * 83].reshape(2, 99, 83)[..., -1].sum(1).tolist() == [0, 99]


@pytest.mark.parametrize(
    ("mob", "health", "cause"),
    [
        ([5, 6, 1, 8], 1, "has a type that is not from 0 to 7"),
        ([5, 6, 2, 0], 1, "has a mask that is neither 0 nor 1"),
        ([5, 48, 1, 0], 1, "is alive, but not on the map"),
        ([5, 6, 1, 0], 0, "is alive, but has no mob_health"),
        ([5, 5, 1, 0], 1, "is in the cell of another creature"),
    ],
)
def test_an_impossible_mob_is_refused(mob, health, cause):
    pool = start()
    mobs, healths = pool.get("mobs"), pool.get("mob_health")
    mobs[0, 2, 0, :4], mobs[0, 2, 4, :4], healths[0, 2, 4] = [5, 5, 1, 0], mob, health
    with pytest.raises(ValueError, match=rf"mobs\[2, 4\] {cause}"):
        pool.set({"mobs": mobs, "mob_health": healths})
    assert not pool.get("mobs")[..., 2].any()


def test_a_frame_shows_what_is_in_view_and_nothing_in_the_dark():
    envs = shoal.make(FULL, 6, render_mode="rgb_array")
    envs.reset(seed=[3] * 6)
    fields = {name: envs.pool.get(name) for name in [*TERRAIN, "mobs", "inventory"]}
    fields["map"][:, 0, 24, 25] = [2, 23, 2, 2, 2, 2]
    fields["item_map"][2, 0, 24, 25] = 1
    fields["mobs"][3, 0, 0, :4] = 24, 25, 1, 5
    fields["light_map"][4, 0, 24, 25] = 0
    fields["inventory"][5, 0] = 3
    envs.pool.set(fields)

    tiles = np.reshape(envs.render(), (6, 13, 16, 11, 16, 3)).swapaxes(2, 3)
    changed = [np.argwhere((own != tiles[0]).any((2, 3, 4))).tolist() for own in tiles[1:]]
    assert changed == [[[4, 6]]] * 4 + [[[10, 0]]]
    assert len({own.tobytes() for own in tiles[:5, 4, 6]}) == 5
    assert not tiles[4, 4, 6].any()
