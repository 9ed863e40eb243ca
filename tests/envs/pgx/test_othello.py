"""Othello's rules in short games, its named state, and brief play beside Pgx."""

import numpy as np
import pytest

from envs.pgx.beside import Beside
from support import started

PASS = 64
PERFT = [4, 12, 56, 244, 1396, 8200, 55092, 390216]  # the published counts of games, by length


def colours(state):
    """Convert Pgx's board, on which the player to move has 1."""
    board, mover = state._x.board, state._x.turn[:, None]
    return np.select([board > 0, board < 0], [mover, 1 - mover], -1)


FIELDS = {
    "board": colours,
    "turn": lambda state: state._x.turn,
    "passed": lambda state: state._x.passed,
}


def test_perft():
    games = np.zeros((1, 0), np.int32)
    for count in PERFT:
        pool = started("pgx/othello", len(games))
        for moves in games.T:
            pool.step(moves)
        rows, moves = pool.get("legal_action_mask").nonzero()
        games = np.column_stack([games[rows], moves])
        assert len(games) == count


def play(board, moves):
    """Play from a board on which player 0 is black and moves. Return the rewards at the end."""
    pool = started("pgx/othello", 1)
    pool.set({"board": board, "turn": 0, "current_player": 0})
    for number, move in enumerate(moves, 1):
        assert pool.get("legal_action_mask")[0, move]
        _, reward, terminated, *_ = pool.step([move])
        assert terminated[0] == (number == len(moves))
    return reward[0].tolist()


def test_flipping_the_last_discs_ends_the_game():
    board = np.full((8, 8), -1)
    board[3:5, 3:5] = 0
    board[3, :7] = 0, 1, 1, 1, 1, 1, 1
    assert play(board, [3 * 8 + 7]) == [1, -1]


@pytest.mark.parametrize(("white", "rewards"), [(3, [1, -1]), (4, [0, 0]), (5, [-1, 1])])
def test_both_pass_if_neither_can_move(white, rewards):
    board = np.full((8, 8), -1)
    board[3:5, 3:5], board[0, :white] = 0, 1
    assert play(board, [PASS, PASS]) == rewards


def test_the_centre_cannot_be_empty():
    with pytest.raises(ValueError, match="four central squares is empty"):
        started("pgx/othello", 1).set({"board": np.full((8, 8), -1)})


def beside():
    return Beside("othello", 128, fields=FIELDS)


@pytest.mark.long
def test_beside_pgx():
    games = beside()
    games.check_illegal_moves()
    finals = games.play(256)
    assert set(finals.rewards[:, 0]) == {-1, 0, 1}
    assert (finals._step_count > 60).any()  # by passes
