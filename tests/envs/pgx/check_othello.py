"""Thousands of games of Othello, beside Pgx."""

import numpy as np

from envs.pgx.test_othello import beside
from shoal._cli.moves import draw_legal

# A shortest game: E6 F4 E3 F6 G5 D6 E7 F5 C5 leaves white with no disc.
SHORTEST = [44, 29, 20, 45, 38, 43, 52, 37, 34]


def policy(states, random):
    """Draw legal moves. Four rows open as the shortest game does, each for one move less."""
    mask = states.legal_action_mask
    moves = draw_legal(mask, random)
    for row, steps in enumerate(states._step_count[:4]):
        if steps < len(SHORTEST) - row and mask[row, SHORTEST[steps]]:
            moves[row] = SHORTEST[steps]
    return moves


def test_random_games():
    finals = beside().play(5000, policy)
    board = finals._x.board
    assert set(finals.rewards[:, 0]) == {-1, 0, 1}
    assert (board.all(-1) & (finals._step_count > 62)).any()  # full, after several passes
    assert finals._x.passed.any()  # neither could move
    assert np.all(board <= 0, -1).any()  # one colour was wiped out
