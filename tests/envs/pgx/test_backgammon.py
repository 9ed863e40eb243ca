"""Backgammon's rare rules and named state, and its games beside Pgx."""

import numpy as np
import pytest

from envs.pgx.chance import BAR, OFF, OTHER_BAR, OTHER_OFF, beside, check_seeds, set_endings
from shoal._cli.moves import draw_legal
from support import started

PASSES = set(range(6))


def board_of(counts):
    """Return a board with these places' counts, on which all other checkers are borne off."""
    board = np.zeros(28, int)
    board[list(counts)] = list(counts.values())
    board[OFF], board[OTHER_OFF] = 15 - board[board > 0].sum(), -15 - board[board < 0].sum()
    return board


def position(counts, pips):
    pool = started("pgx/backgammon", 1)
    pool.set({"board": board_of(counts), "dice": np.subtract(pips, 1), "current_player": 0})
    return pool


def move(place, pips):
    return 6 * (1 if place == BAR else place + 2) + pips - 1


@pytest.mark.parametrize(
    ("counts", "pips", "legal"),
    [
        ({BAR: 1, 10: 1, 0: -2, 1: -1}, (1, 2), {move(BAR, 2)}),
        ({BAR: 1, 10: 1, 0: -2, 1: -2}, (1, 2), PASSES),
        ({20: 1, 22: 1, 0: -1}, (6, 2), {move(20, 6), move(20, 2), move(22, 2)}),
        ({18: 1, 22: 1, 21: -2}, (3, 3), PASSES),
        ({17: 1, 23: 1, 0: -1}, (1, 6), {move(17, 1), move(17, 6)}),
    ],
    ids=["enters", "shut out", "bears off", "rearmost is blocked", "not all at home"],
)
def test_legal_moves(counts, pips, legal):
    assert set(np.flatnonzero(position(counts, pips).get("legal_action_mask"))) == legal


@pytest.mark.parametrize(
    ("others", "score"), [({20: -14}, 1), ({17: -15}, 2), ({OTHER_BAR: -15}, 2), ({18: -15}, 3)]
)
def test_scores(others, score):
    _, reward, terminated, *_ = position({23: 1} | others, (1, 2)).step([move(23, 1)])
    assert (reward.tolist(), terminated.tolist()) == ([[score, -score]], [True])


def test_a_double_is_played_four_times():
    pool = position({0: 1, 2: -1}, (2, 2))
    for played in 1, 2, 3:
        pool.step([move(2 * played - 2, 2)])
        assert pool.get("playable_dice").tolist() == [[1] * (4 - played) + [-1] * played]
        assert (pool.get("played_dice_num"), pool.get("current_player")) == (played, 0)
    pool.step([move(6, 2)])
    assert pool.get("current_player") == 1
    np.testing.assert_array_equal(pool.get("board")[0], board_of({BAR: 1, 15: -1}))


def test_a_die_can_be_set_as_played():
    pool = position({0: 1, 23: -1}, (3, 5))
    pool.set({"playable_dice": [-1, 4, -1, -1]})
    assert np.flatnonzero(pool.get("legal_action_mask")).tolist() == [move(0, 5)]


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"board": np.zeros(28, int)}, "gives the mover 0 and the other 0"),
        ({"board": board_of({BAR: -1, 0: 1})}, "cannot be negative"),
        ({"board": board_of({0: 1})}, "has borne off all"),
        ({"dice": [0, 1], "playable_dice": [1, 0, -1, -1]}, r"is \[0, 1, -1, -1\]"),
        ({"dice": [0, 1], "playable_dice": [0, 1, 0, -1]}, r"is \[0, 1, -1, -1\]"),
        ({"dice": [2, 2], "playable_dice": [-1, 2, 2, 2]}, r"is \[2, 2, 2, 2\]"),
    ],
)
def test_impossible_positions(values, message):
    with pytest.raises(ValueError, match=message):
        started("pgx/backgammon", 1).set(values)


@pytest.mark.long
def test_beside_pgx():
    games = beside("backgammon", 64)
    for _ in range(100):
        games.check_fields()
        games.step(draw_legal(games.theirs.legal_action_mask, games.random))
    games.check_illegal_moves()
    games = beside("backgammon", 64, seed=1)
    set_endings(games)
    assert set(abs(games.play(64).rewards[:, 0])) == {1, 2, 3}


@pytest.mark.long
def test_seeds():
    check_seeds("backgammon", 500)
