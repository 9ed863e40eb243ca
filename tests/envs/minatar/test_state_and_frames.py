"""Named state that is refused or completed, and frames."""

import numpy as np
import pytest

import shoal
from envs.minatar.family import IDS
from support import draw_actions, started


def table(rows, columns, index, row):
    values = np.zeros((rows, columns), int)
    values[index] = row
    return values


@pytest.mark.parametrize(
    ("game", "name", "value", "words"),
    [
        ("Asterix", "entities", table(8, 5, 2, [0, 5, 0, 0, 1]), "its y must be 3, not 5"),
        ("Breakout", "brick_map", table(10, 10, 0, 2), "brick_map must be from 0 to 1"),
        ("Freeway", "cars", table(8, 4, 0, [0, 1, 0, 6]), "cars must be from -5 to 5"),
        ("Seaquest", "e_fish", table(100, 4, 7, [10, 1, 0, 0]), r"e_fish\[7\] must start with"),
        ("Seaquest", "divers", table(100, 4, 0, [1, 1, 2, 0]), "not with 1, 1 and 2"),
        ("Seaquest", "e_subs_count", 101, "e_subs_count must be from 0 to 100"),
        ("Seaquest", "max_oxygen", 0, "max_oxygen must be from 1"),
    ],
)
def test_bad_state_is_refused(game, name, value, words):
    pool = started(f"{game}-MinAtar")
    before = pool.snapshot()
    with pytest.raises(ValueError, match=words):
        pool.set({name: value})
    assert pool.snapshot() == before


def test_a_seaquest_table_is_zero_past_its_count():
    pool, fish = started("Seaquest-MinAtar", 1), np.ones((100, 4), int)
    pool.set({"e_fish": fish, "e_fish_count": 3})
    pool.set({"e_fish_count": 2})
    pool.set({"e_fish_count": 5})
    fish[2:] = 0
    np.testing.assert_array_equal(pool.get("e_fish")[0], fish)


class Showing:
    """Gives gymnax's visualiser an observation, in place of an env that computes one."""

    def __init__(self, obs):
        self.obs, self.obs_shape = obs, obs.shape

    def observe(self, *_):
        return self.obs


@pytest.mark.parametrize("env_id", IDS)
def test_frames_are_those_of_gymnaxs_visualiser(env_id):
    from gymnax.visualize.vis_minatar import init_minatar
    from matplotlib.figure import Figure

    envs = shoal.make(env_id, 64, render_mode="rgb_array")
    envs.reset(seed=0)
    for actions in draw_actions(envs, 60):
        obs = envs.step(actions)[0]

    # the boards of all envs, one below another, make one image
    image = init_minatar(Figure().subplots(), Showing(np.concatenate(obs)), None, None)
    cells = image.to_rgba(image.get_array(), bytes=True)[..., :3]
    np.testing.assert_array_equal(np.concatenate(envs.render()), cells.repeat(16, 0).repeat(16, 1))
