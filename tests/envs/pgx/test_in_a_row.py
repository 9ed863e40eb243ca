"""Tic-tac-toe and connect four, beside Pgx."""

import numpy as np
import pytest

from envs.pgx.beside import Beside
from shoal._cli.moves import draw_legal
from support import started

FIELDS = {"board": lambda state: state._x.board, "color": lambda state: state._x.color}
both_games = pytest.mark.parametrize("name", ["tic_tac_toe", "connect_four"])


@both_games
def test_random_games(name):
    finals = Beside(name, 1024, fields=FIELDS).play(8000)
    assert set(finals.rewards[:, 0]) == {-1, 0, 1}


@both_games
def test_illegal_moves(name):
    games = Beside(name, 1024)
    while games.theirs.legal_action_mask.all():
        games.step(draw_legal(games.theirs.legal_action_mask, games.random))
    games.check_illegal_moves()


def test_a_board_that_is_set_is_played_on():
    pool, board = started("pgx/connect_four", 1), np.full((6, 7), -1)
    board[5, :3] = 1
    pool.set({"board": board, "color": 1, "current_player": 0})
    _, reward, terminated, *_ = pool.step([3])
    assert (reward.tolist(), terminated.tolist()) == ([[1, -1]], [True])


def test_a_stone_cannot_float():
    board = np.full((6, 7), -1)
    board[4, 6] = 0
    with pytest.raises(ValueError, match="a stone above an empty cell"):
        started("pgx/connect_four", 1).set({"board": board})


@pytest.mark.parametrize(
    ("name", "board", "words"),
    [
        ("tic_tac_toe", [[0, 0, 0], [1, 1, -1], [-1, -1, -1]], "3 in a row"),
        ("tic_tac_toe", [[0, 1, 0], [0, 1, 1], [1, 0, 0]], "is full"),
        ("connect_four", [[-1] * 7] * 5 + [[1, 1, 1, 1, -1, -1, -1]], "4 in a row"),
    ],
)
def test_a_game_cannot_go_on_from_a_board_that_ends_it(name, board, words):
    with pytest.raises(ValueError, match=words):
        started(f"pgx/{name}", 1).set({"board": board})
