"""Chess and Gardner's chess: perft, the ends of a game, named state, and a little beside Pgx."""

import numpy as np
import pytest

from envs.pgx.beside import Beside
from envs.pgx.chess_positions import FIELDS, PERFT, perft, read_fen, read_move
from shoal._cli.moves import draw_legal, play_legal_moves
from support import assert_same, started

both_games = pytest.mark.parametrize("name", FIELDS)


def set_up(fen, **fields):
    """Return a pool of one game in a position, in which player 0 is to move."""
    values = read_fen(fen)
    pool = started("pgx/chess" if "color" in values else "pgx/gardner_chess", 1)
    pool.set(values | fields | {"current_player": 0})
    return pool


def play(pool, moves):
    """Play some moves, and return the rewards if the last ends the game, or else None."""
    size, colour = (8, "color") if "color" in pool.fields else (5, "turn")
    ended = False
    for move in moves.split():
        action = read_move(move, size, pool.get(colour)[0])
        assert not ended, move
        assert pool.get("legal_action_mask")[0, action], move
        _, (rewards,), (ended,), *_ = pool.step([action])
    return rewards.tolist() if ended else None


@pytest.mark.parametrize("name", PERFT)
def test_perft(name):
    fen, counts = PERFT[name]
    depth = 4 if name == "position_3" else 3
    assert perft(fen, depth) == counts[:depth]


@pytest.mark.parametrize(
    ("fen", "moves", "rewards"),
    [
        (PERFT["start"][0], "f2f3 e7e5 g2g4 d8h4", [-1, 1]),
        ("7k/8/6K1/8/8/8/8/R7 w - - 99 80", "a1a8", [1, -1]),  # mate comes before the limit
        ("7k/8/6K1/8/8/8/8/R7 w - - 99 80", "a1a2", [0, 0]),
        ("7k/8/6K1/8/8/8/P7/R7 w - - 99 80", "a2a3", None),
        ("7k/8/6K1/8/8/8/8/5Q2 w - - 0 1", "f1f7", [0, 0]),  # stalemate
        ("7k/P7/8/8/8/8/8/K7 w - - 0 1", "a7a8n", [0, 0]),
        ("7k/P7/8/8/8/8/8/K7 w - - 0 1", "a7a8r", None),
        ("7k/P7/8/8/8/8/8/K4b2 w - - 0 1", "a7a8b", [0, 0]),  # bishops on one colour
        ("7k/P7/8/8/8/8/8/K3b3 w - - 0 1", "a7a8b", None),
        ("7k/P7/8/8/8/8/8/K3N3 w - - 0 1", "a7a8n", None),
        ("4k/P4/3K1/5/5 w - - 0 1", "a4a5", [1, -1]),
        ("4k/P4/3K1/5/5 w - - 0 1", "a4a5b", [0, 0]),
    ],
)
def test_ends(fen, moves, rewards):
    assert play(set_up(fen), moves) == rewards


@pytest.mark.parametrize(
    ("fen", "limit"), [("7k/8/8/8/8/8/8/KR6 w - - 0 1", 512), ("4k/5/5/5/KR3 w - - 0 1", 256)]
)
def test_the_step_limit_draws(fen, limit):
    assert play(set_up(fen, step_count=limit - 2), "a1a2") is None
    assert play(set_up(fen, step_count=limit - 1), "a1a2") == [0, 0]


@pytest.mark.parametrize(
    ("fen", "moves"),
    [
        ("r3k3/8/8/8/8/8/8/R3K3 w - - 0 1", "a1b1 a8b8 b1a1 b8a8 " * 2),
        ("r3k3/8/8/8/8/8/8/R3K3 w q - 0 1", "a1b1 a8b8 b1a1 b8a8 " * 2 + "a1b1 a8b8"),
        ("r3k3/8/8/8/8/8/7P/R3K3 w - - 0 1", "h2h3 " + "a8b8 a1b1 b8a8 b1a1 " * 2),
        ("r3k3/8/8/8/8/8/7P/R3K3 w - - 0 1", "h2h4 " + "a8b8 a1b1 b8a8 b1a1 " * 2 + "a8b8"),
        (PERFT["start"][0], "g1f3 g8f6 f3g1 f6g8 " * 2 + "g1f3"),
        ("1r2k/5/5/5/R2K1 w - - 0 1", "a1a2 b5b4 a2a3 b4b3 a3a1 b3b5 " * 2),
    ],
    ids=["plain", "castling", "single_step", "double_step", "start", "gardner"],
)
def test_the_third_occurrence_draws(fen, moves):
    assert play(set_up(fen), moves) == [0, 0]


def test_a_repetition_marks_both_occurrences():
    pool = set_up("r3k3/8/8/8/8/8/8/R3K3 w - - 0 1")
    play(pool, "a1b1 a8b8 b1a1 b8a8")
    assert pool.observe()[0, 0, 0, 13:112:14].tolist() == [1, 0, 0, 0, 1, 0, 0, 0]


def test_a_lower_halfmove_count_forgets_earlier_positions():
    pool = set_up("r3k3/8/8/8/8/8/8/R3K3 w - - 0 1")
    play(pool, "a1b1 a8b8 b1a1 b8a8 a1b1 a8b8 b1a1")
    pool.set({"halfmove_count": 2})
    assert play(pool, "b8a8 a1b1 a8b8 b1a1 b8a8 a1b1") == [0, 0]


@both_games
def test_only_a_different_position_clears_the_history(name):
    pool, other = started(f"pgx/{name}", 4), started(f"pgx/{name}", 4)
    play_legal_moves(pool, 6, np.random.default_rng(0))
    obs, values = pool.observe(), {field: pool.get(field) for field in FIELDS[name]}
    pool.set(values)
    assert_same(pool.observe(), obs)

    other.set(values)
    assert_same(other.get("legal_action_mask"), pool.get("legal_action_mask"))
    assert obs[..., 14:26].any()
    obs[..., 14:112] = np.tile(np.arange(14) == 12, 7)
    assert_same(other.observe(), obs)


@pytest.mark.parametrize(
    ("fen", "message"),
    [
        ("8/8/8/8/8/8/8/KR6 w - - 0 1", "exactly one king"),
        ("4k/5/5/5/K1K2 w - - 0 1", "exactly one king"),
        ("4k/5/P4/PPPPP/RNBQK w - - 0 1", "more pieces of one colour"),
        ("P6k/8/8/8/8/8/8/K7 w - - 0 1", "a pawn on the first or the last rank"),
        ("R6k/8/8/8/8/8/8/K7 w - - 0 1", "not to move is in check"),
        ("5/5/5/5/Kk3 w - - 0 1", "not to move is in check"),
        ("r3k3/8/8/8/8/8/8/R3K3 w k - 0 1", "king or rook is not on its starting square"),
        ("4k3/8/8/p7/8/8/8/4K3 w - a5 0 1", "on the sixth rank"),
        ("4k3/8/8/p7/8/8/8/4K3 w - b6 0 1", "has just passed over"),
        ("R6k/8/6K1/8/8/8/8/8 b - - 0 1", "no legal move"),
        ("7k/8/8/8/8/8/8/KR6 w - - 100 1", "at its limit"),
    ],
)
def test_impossible_positions_are_refused(fen, message):
    with pytest.raises(ValueError, match=message):
        set_up(fen)


@pytest.mark.long
@both_games
def test_beside_pgx(name):
    games = Beside(name, 16, fields=FIELDS[name])
    for _ in range(5):
        games.step(draw_legal(games.theirs.legal_action_mask, games.random))
    games.check_fields()
    games.check_illegal_moves()
    assert games.play(16).rewards.any()
