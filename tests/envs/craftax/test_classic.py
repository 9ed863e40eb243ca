"""Craftax-Classic's frames, and a brief comparison. check_classic.py has the thorough one."""

import numpy as np
import pytest

import shoal
from envs.craftax.family import CLASSIC

TILE = 16
SLOTS = {"zombies": 3, "cows": 3, "skeletons": 2, "arrows": 3}


@pytest.mark.long
def test_worlds_and_edited_states_play_as_in_craftax():
    from envs.craftax import classic_scenes, lockstep

    pair, count = lockstep.make_pair(CLASSIC, False), 96
    params = classic_scenes.draw_params(np.random.default_rng(0), pair.theirs.default_params, count)
    states = pair.reset(lockstep.split(0, count), params)
    actions = classic_scenes.draw_actions(np.random.default_rng(1), 60, count)
    assert sum(done.sum() for _, done in pair.play(states, actions, params)) > 0
    earned = sum(classic_scenes.play_scenes(pair, states, params, 30, seed) for seed in range(6))
    assert earned.all()


def test_a_frame_tells_apart_all_that_is_in_view():
    envs = shoal.make(CLASSIC, 1, render_mode="rgb_array")
    envs.reset(seed=0)

    def tiles(**values):
        envs.pool.set(values)
        return envs.render()[0].reshape(9, TILE, 9, TILE, 3).swapaxes(1, 2).reshape(81, -1)

    blocks = np.full((64, 64), 2)
    blocks[29:31, 28:37] = np.arange(18).reshape(2, 9) % 17
    mobs = {
        kind: [[31, 28 + place, 1, 1, 0]] + [[63, 63, 0, 0, 0]] * (slots - 1)
        for place, (kind, slots) in enumerate(SLOTS.items())
    }
    shown = tiles(map=blocks, inventory=[9] * 12, **mobs)
    places = [*range(17), *range(18, 22), 31, *range(63, 79)]  # blocks, mobs, the player, amounts
    assert len(np.unique(shown[places], axis=0)) == len(places)

    assert np.flatnonzero((tiles(player_direction=1) != shown).any(1)).tolist() == [31]
    assert np.flatnonzero((tiles(player_direction=3, player_food=4) != shown).any(1)).tolist() == [
        64
    ]
    assert tiles(light_level=0)[:18].mean() < shown[:18].mean() / 2
