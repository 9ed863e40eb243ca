"""Thousands of games of chance beside Pgx, which reach their rare rules. It takes minutes."""

import collections

import numpy as np
import pytest

from envs.pgx.chance import BAR, OFF, OTHER_BAR, OTHER_OFF, beside, set_endings, set_high_tiles
from shoal._cli.moves import draw_legal

GAMES = 2048


def test_backgammon():
    seen = collections.Counter()

    def policy(states, random):
        actions = draw_legal(states.legal_action_mask, random)
        point, pips = actions // 6 - 2, actions % 6 + 1
        rules = {
            "passes": (point == -2) & (states._board[:, BAR] == 0),
            "is shut out": (point == -2) & (states._board[:, BAR] > 0),
            "enters": point == -1,
            "bears off exactly": point + pips == 24,
            "bears off with a higher die": point + pips > 24,
            "bears off in contact": (point + pips >= 24) & (states._board[:, 18:24] < 0).any(-1),
            "is hit while bearing off": (point == -1) & (states._board[:, OFF] > 0),
            "ends a double": states._played_dice_num == 3,
        }
        seen.update({rule: (rows & ~states.terminated).sum() for rule, rows in rules.items()})
        return actions

    finals = beside("backgammon", GAMES // 4).play(GAMES, policy)
    assert set(finals.rewards[:, 0]) == {-3, -2, -1, 1, 2, 3}
    assert min(seen.values()) > 0, seen


def test_backgammon_endings():
    games = beside("backgammon", GAMES // 4, seed=1)
    set_endings(games)
    finals = games.play(games.num_envs)
    is_on_bar = (finals._board[:, OTHER_BAR] < 0) & (finals._board[:, OTHER_OFF] == 0)
    assert set(abs(finals.rewards[is_on_bar, 0])) == {2, 3}


def test_2048():
    assert beside("2048", GAMES // 4).play(GAMES)._board.max() >= 8


def test_2048_with_high_tiles():
    games = beside("2048", GAMES // 4, seed=1)
    set_high_tiles(games)
    assert set(np.unique(games.play(games.num_envs)._board)) >= set(range(1, 29))


@pytest.mark.parametrize(
    ("name", "deals", "most"), [("kuhn_poker", 6, 2), ("leduc_holdem", 24, 13)]
)
def test_poker(name, deals, most):
    finals = beside(name, 1024, seed=1).play(50 * GAMES)
    assert len(np.unique(finals._cards, axis=0)) == deals
    assert (finals.rewards[:, 0].min(), finals.rewards[:, 0].max()) == (-most, most)
