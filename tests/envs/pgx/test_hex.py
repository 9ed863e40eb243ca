"""Hex's rules in short games, its named state, and brief play beside Pgx."""

import numpy as np
import pytest

from envs.pgx.beside import Beside
from shoal._cli.moves import draw_legal
from support import started

SWAP = 121


def colours(state):
    """Convert Pgx's chain ids, which are positive for the player to move."""
    board, mover = state._x.board, state._x.color[:, None]
    return np.select([board > 0, board < 0], [mover, 1 - mover], -1)


FIELDS = {
    "board": colours,
    "step_count": lambda state: state._x.step_count,
    "color": lambda state: state._x.color,
}


def test_the_second_move_may_be_the_swap():
    pool = started("pgx/hex", 1)
    assert not pool.get("legal_action_mask")[0, SWAP]
    obs, *_, info = pool.step([2 * 11 + 7])
    assert info["legal_action_mask"][0, SWAP]
    assert obs[..., 2:].all()
    obs, *_, info = pool.step([SWAP])
    assert np.flatnonzero(~info["legal_action_mask"]).tolist() == [7 * 11 + 2, SWAP]
    assert np.argwhere(obs[0]).tolist() == [[7, 2, 1]]


@pytest.mark.parametrize(
    ("colour", "cells", "wins"),
    [
        (0, range(10, 121, 11), True),  # the last column
        (1, range(10, 121, 11), False),
        (0, range(55, 66), False),  # a row
        (1, range(55, 66), True),
        (0, range(10, 111, 10), True),  # the short diagonal
        (1, range(10, 111, 10), True),
        (0, range(0, 121, 12), False),  # the long one, whose cells do not touch
        (1, [*range(62, 71), 115, 117], False),  # the end of a row and the start of the next
    ],
)
def test_a_chain_wins_between_its_own_edges(colour, cells, wins):
    pool, board = started("pgx/hex", 1), np.full(121, -1)
    others = [cell for cell in range(121) if cell not in cells][: 2 * (10 + colour) : 2]
    board[others], board[cells], board[cells[5]] = 1 - colour, colour, -1
    pool.set({"board": board.reshape(11, 11), "step_count": 20 + colour, "current_player": 1})
    _, reward, terminated, *_ = pool.step([cells[5]])
    assert (reward.tolist(), terminated.tolist()) == ([[-wins, wins]], [wins])


def test_impossible_positions_are_refused():
    pool, board = started("pgx/hex", 1), np.full((11, 11), -1)
    with pytest.raises(ValueError, match="0 black and 0 white stones at a step_count of 1"):
        pool.set({"step_count": 1})
    board[:, 0], board[:, 1] = 0, 1
    with pytest.raises(ValueError, match="has already won"):
        pool.set({"board": board, "step_count": 22})


def swap_often(states, random):
    """Draw legal moves, but take half of all chances to swap."""
    mask = states.legal_action_mask
    swaps = mask[:, SWAP] & (random.random(len(mask)) < 0.5)
    return np.where(swaps, SWAP, draw_legal(mask, random))


def beside():
    return Beside("hex", 128, fields=FIELDS)


def were_swapped(states):
    return states._x.step_count > np.count_nonzero(states._x.board, -1)


@pytest.mark.long
def test_beside_pgx():
    games = beside()
    games.check_illegal_moves()  # the swap, too early
    games.step(swap_often(games.theirs, games.random))
    games.check_illegal_moves()
    finals = games.play(128, swap_often)
    assert set(were_swapped(finals)) == {False, True}
    assert set(finals._x.color) == {0, 1}
