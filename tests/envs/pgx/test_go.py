"""Go's rules in short games, its named state, and brief play beside Pgx."""

import numpy as np
import pytest

from envs.pgx.beside import Beside
from shoal._cli.moves import draw_legal, play_legal_moves
from support import assert_same, started

both_sizes = pytest.mark.parametrize("size", [9, 19])
NUM_ENVS = {9: 32, 19: 8}


def colours(signs):
    """Convert Pgx's chain ids, which are positive for black."""
    return np.select([signs > 0, signs < 0], [0, 1], -1)


FIELDS = {
    "board": lambda state: colours(state._x.board),
    # Pgx fills the boards before the first move with 2.
    "board_history": lambda state: colours(
        np.where(state._x.board_history == 2, 0, state._x.board_history)
    ),
} | {
    name: lambda state, name=name: getattr(state._x, name)
    for name in ("step_count", "color", "ko", "consecutive_pass_count", "is_psk")
}

# A move is a row and a column, which count from the end if negative, or a pass. Black starts.
PASS = None
# White's last move takes the stone at (1, 2).
KO = [(0, 1), (0, 2), (1, 0), (1, 3), (2, 1), (2, 2), (1, 2), (1, 1)]
KO_RETAKEN = [*KO, (-1, -1), (-1, 0), (1, 2)]
# Black gives up two stones and takes one back, which restores the board.
SUPERKO = [(0, 1), (1, 0), (1, 2), (1, 1), (0, 3), PASS, (0, 0), (0, 2), (0, 1)]
# White is to move, and would have no liberty in the last corner, or at (0, 1).
SUICIDE = [(-1, -2), PASS, (-2, -1)]
CHAIN_SUICIDE = [(0, 2), (0, 0), (1, 0), PASS, (1, 1)]
CAPTURE = [*CHAIN_SUICIDE, PASS, (0, 1)]


def action_of(move, size):
    return size * size if move is PASS else move[0] % size * size + move[1] % size


class Game:
    """One game through the public env, after some moves."""

    def __init__(self, size, moves=(), **options):
        self.size, self.pool = size, started(f"pgx/go_{size}x{size}", 1, **options)
        self.black = self.get("current_player")
        for move in moves:
            self.play(move)

    def get(self, name):
        return self.pool.get(name)[0]

    def play(self, move):
        """Play a move. The result is then black's and white's rewards, if the game is over."""
        obs, reward, terminated, *_ = self.pool.step([action_of(move, self.size)])
        self.obs = obs[0]
        self.result = reward[0, [self.black, 1 - self.black]].tolist() if terminated[0] else None

    def allows(self, move):
        return self.get("legal_action_mask")[action_of(move, self.size)]


@both_sizes
def test_a_ko_is_not_retaken_at_once(size):
    game = Game(size, KO)
    assert (game.get("ko"), game.get("board")[1, 2]) == (size + 2, -1)
    assert not game.allows((1, 2))
    game = Game(size, KO_RETAKEN)
    assert (game.result, game.get("ko")) == (None, size + 1)
    assert game.get("board")[1, 1:3].tolist() == [-1, 0]


@both_sizes
def test_repeating_a_board_loses(size):
    game = Game(size, SUPERKO[:-1], komi=-1000)
    assert (game.result, game.allows(SUPERKO[-1])) == (None, True)
    game.play(SUPERKO[-1])
    assert (game.result, game.get("is_psk")) == ([-1, 1], True)


@both_sizes
@pytest.mark.parametrize(("moves", "point"), [(SUICIDE, (-1, -1)), (CHAIN_SUICIDE, (0, 1))])
def test_suicide_is_illegal(size, moves, point):
    assert Game(size, [*moves, (5, 5)]).allows(point)
    game = Game(size, moves)
    assert game.get("legal_action_mask").sum() == (game.get("board") == -1).sum()  # with the pass
    game.play(point)
    assert (game.result, game.get("board")[point]) == ([1, -1], -1)


@both_sizes
def test_a_captured_stone_stays_in_the_history(size):
    game = Game(size, CAPTURE)
    assert game.get("board")[0, 0] == -1
    assert np.flatnonzero(game.obs[0, 0]).tolist() == [2, 4, 6, 8, 10, 16]  # as white sees it


@both_sizes
@pytest.mark.parametrize(("margin", "result"), [(0.5, [1, -1]), (0, [-1, 1]), (-0.5, [-1, 1])])
def test_the_score_is_by_area(size, margin, result):
    """Black has seven columns, white the rest but one, and the column between them is neutral."""
    board = np.full((size, size), -1)
    board[:, 6], board[:, 8] = 0, 1
    game = Game(size, komi=7 * size - (size - 8) * size - margin)
    game.pool.set({"board": board})
    game.play(PASS)
    assert game.result is None
    game.play(PASS)
    assert game.result == result


@pytest.mark.parametrize(("limit", "steps"), [(None, 162), (4, 4)])
def test_the_limit_of_steps(limit, steps):
    game = Game(9, max_terminal_steps=limit)
    game.pool.set({"step_count": steps - 2})
    game.play((0, 0))
    assert game.result is None
    game.play((5, 5))
    assert game.result == [-1, 1]


@both_sizes
def test_a_position_that_is_set_plays_on_alike(size):
    played, copy = (started(f"pgx/go_{size}x{size}", 32, autoreset="disabled") for _ in range(2))
    random = np.random.default_rng(0)
    play_legal_moves(played, size * size, random)
    names = {"current_player", *FIELDS} - {"color", "is_psk"}
    copy.set({name: played.get(name) for name in names})
    mask = played.get("legal_action_mask")
    assert_same(copy.get("legal_action_mask"), mask)
    moves = draw_legal(mask, random)
    assert_same(copy.step(moves)[0], played.step(moves)[0])


def test_impossible_positions_are_refused():
    pool, board = Game(9).pool, np.full((9, 9), -1)
    board[8, 7] = board[7, 8] = 0
    pool.set({"board": board, "ko": 80})
    for ko in 0, 79:
        with pytest.raises(ValueError, match="ko must be -1, or an empty point"):
            pool.set({"ko": ko})
    with pytest.raises(ValueError, match="board_history must start with the board"):
        pool.set({"board": board, "board_history": np.full((8, 9, 9), -1)})
    board[8, 8] = 1
    with pytest.raises(ValueError, match="the chain at row 8, column 8 has no liberty"):
        pool.set({"board": board})


def beside(size, seed=0):
    return Beside(f"go_{size}x{size}", NUM_ENVS[size], seed=seed, fields=FIELDS)


@pytest.mark.long
@both_sizes
def test_beside_pgx(size):
    for moves in KO, KO_RETAKEN, SUICIDE, CHAIN_SUICIDE, CAPTURE, SUPERKO:
        games = beside(size)
        for move in moves:
            games.step(action_of(move, size))
        games.check_fields()
        if moves is not SUPERKO:
            games.check_illegal_moves()
    assert games.theirs._x.is_psk.all()

    def pass_after_170(states, random):
        moves = draw_legal(states.legal_action_mask, random)
        return np.where(states._step_count < 170, moves, action_of(PASS, size))

    finals = beside(size).play(NUM_ENVS[size], pass_after_170)
    assert finals._x.num_captured.any()
