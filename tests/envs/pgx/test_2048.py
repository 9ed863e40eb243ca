"""The merges and named state of 2048, and its games beside Pgx."""

import numpy as np
import pytest

from envs.pgx.chance import beside, check_seeds, set_high_tiles
from support import started

LEFT, UP, RIGHT, DOWN = range(4)


def position(board):
    pool = started("pgx/2048", 1)
    pool.set({"board": board})
    return pool


@pytest.mark.parametrize("action", [LEFT, UP, RIGHT, DOWN])
def test_each_tile_merges_once_from_the_front(action):
    before = [[3, 3, 3, 3], [4, 0, 4, 5], [0, 6, 6, 6], [7, 16, 0, 16]]
    after = np.array([[4, 4, 0, 0], [5, 5, 0, 0], [7, 6, 0, 0], [7, 17, 0, 0]])
    pool = position(np.rot90(before, -action))
    obs, reward, *_ = pool.step([action])
    board = pool.get("board")[0]
    assert reward.tolist() == [[16 + 16 + 32 + 128 + 2**17]]
    np.testing.assert_array_equal(obs[0], np.eye(31, dtype=bool)[board])
    board = np.rot90(board, action)
    assert board[board != after].tolist() in ([1], [2])


def test_the_game_ends_when_no_tile_can_move():
    pool = position([[3, 4, 3, 4], [4, 3, 4, 3], [3, 4, 3, 4], [0, 5, 6, 5]])
    assert np.flatnonzero(pool.get("legal_action_mask")).tolist() == [LEFT, DOWN]
    _, reward, terminated, *_ = pool.step([LEFT])
    assert (reward.tolist(), terminated.tolist()) == ([[0]], [True])


def test_a_move_that_changes_nothing_loses():
    _, reward, terminated, *_ = position(np.diag([1, 0, 0, 0])).step([UP])
    assert (reward.tolist(), terminated.tolist()) == ([[-1]], [True])


@pytest.mark.parametrize(("exponent", "message"), [(0, "no tile"), (27, r"add up to 2\*\*31")])
def test_impossible_positions(exponent, message):
    with pytest.raises(ValueError, match=message):
        position(np.full((4, 4), exponent))


@pytest.mark.long
def test_beside_pgx():
    games = beside("2048", 64)
    games.check_illegal_moves()
    games.play(64)
    games = beside("2048", 64, seed=1)
    set_high_tiles(games)
    assert games.play(64)._board.max() > 17


@pytest.mark.long
def test_seeds():
    check_seeds("2048", 300)


def test_a_game_cannot_go_on_without_a_move():
    with pytest.raises(ValueError, match="no tile can move"):
        position(np.arange(1, 17).reshape(4, 4))
