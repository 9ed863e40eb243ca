"""Chess and Gardner's chess beside Pgx at length, and deep perft. `-s` prints what was reached."""

import collections
import types

import jax
import numpy as np
import pytest
from pgx import gardner_chess
from pgx._src.games import chess

from envs.pgx.beside import Beside
from envs.pgx.chess_positions import FIELDS, PERFT, perft, read_move
from shoal._cli.moves import draw_legal

pytestmark = pytest.mark.timeout(900)
both_games = pytest.mark.parametrize("name", FIELDS)

NUM_ENVS = 16
PAWN, ROOK, KING = 1, 4, 6
MAX_STEPS = {"chess": 512, "gardner_chess": 256}
DESTINATIONS = {
    "chess": np.asarray(chess.FROM_PLANE),
    "gardner_chess": np.asarray(gardner_chess.TO_MAP),
}


def read(states, name):
    """Return a member of Pgx's states of either game."""
    return getattr(states._x, name) if states.env_id == "chess" else getattr(states, f"_{name}")


def describe_moves(states, rows, actions):
    """Return what some moves of some games do, with an array for each trait."""
    destinations = DESTINATIONS[states.env_id]
    size = round(len(destinations) ** 0.5)
    origin, kind = np.divmod(actions, destinations.shape[1])
    end = destinations[origin, kind]
    board, earlier = read(states, "board"), read(states, "board_history")[:, 2]
    piece, is_taken = board[rows, origin], board[rows, end] != 0
    is_pawn = piece == PAWN
    return types.SimpleNamespace(
        capture=is_taken,
        pawn_move=is_pawn,
        king_or_rook_move=np.isin(piece, [KING, ROOK]),
        retreat=(earlier[rows, end] == piece) & (earlier[rows, origin] == 0),
        overdue=read(states, "halfmove_count")[rows] > 50,
        long_castling=(piece == KING) & (end - origin == -2 * size),
        short_castling=(piece == KING) & (end - origin == 2 * size),
        en_passant=is_pawn & ~is_taken & (end // size != origin // size),
        queen_promotion=is_pawn & (end % size == size - 1) & (kind >= 9),
        rook_promotion=kind // 3 == 0,
        bishop_promotion=kind // 3 == 1,
        knight_promotion=kind // 3 == 2,
    )


def castle_and_pass(moves):
    special = moves.long_castling | moves.short_castling | moves.en_passant
    return 9 * special - 0.5 * moves.king_or_rook_move + 0.05 * moves.pawn_move


def trade(moves):
    return 2 * moves.capture + 0.3 * moves.pawn_move - moves.queen_promotion


def promote(moves):
    return 0.5 * moves.pawn_move + moves.queen_promotion


def repeat(moves):
    return 0.4 * moves.retreat


def shuffle(moves):
    return -2 * (moves.capture | moves.pawn_move) - moves.retreat


def stall(moves):
    return np.where(moves.overdue, 2 * moves.pawn_move + moves.capture, shuffle(moves))


class Policy:
    """Plays the legal move with the best score plus noise from 0 to 1, and counts its moves."""

    def __init__(self, score):
        self.score, self.counts = score, collections.Counter()

    def __call__(self, states, random):
        (going,) = (~states.terminated).nonzero()
        rows, actions = states.legal_action_mask[going].nonzero()
        rows = going[rows]
        scores = np.full(states.legal_action_mask.shape, -np.inf)
        moves = describe_moves(states, rows, actions)
        scores[rows, actions] = self.score(moves) + random.random(len(rows))
        chosen = scores.argmax(-1)
        for trait, flags in vars(describe_moves(states, going, chosen[going])).items():
            self.counts[trait] += int(flags.sum())
        return chosen


def count_ends(finals):
    """Count Pgx's finished games by their reasons."""
    if finals.env_id == "chess":
        is_insufficient = jax.jit(jax.vmap(chess.has_insufficient_pieces))(finals._x)
    else:
        is_insufficient = jax.jit(jax.vmap(gardner_chess.has_insufficient_pieces))(finals)
    hashes = read(finals, "hash_history")
    ends = {
        "checkmate": finals.rewards.any(-1),
        "insufficient_material": np.asarray(is_insufficient),
        "repetition": (hashes == hashes[:, :1]).all(-1).sum(-1) >= 3,
        "fifty_moves": read(finals, "halfmove_count") >= 100,
        "step_limit": finals._step_count >= MAX_STEPS[finals.env_id],
    }
    ends["stalemate"] = ~np.any(list(ends.values()), 0)
    return {reason: int(flags.sum()) for reason, flags in ends.items()}


@pytest.mark.parametrize("name", PERFT)
def test_deep_perft(name):
    fen, counts = PERFT[name]
    assert perft(fen, len(counts)) == counts


@both_games
@pytest.mark.parametrize("seed", range(8))
def test_random_games(name, seed):
    ends = count_ends(Beside(name, NUM_ENVS, seed=seed, fields=FIELDS[name]).play(250))
    print(name, ends)
    assert all(ends[reason] for reason in ("checkmate", "stalemate", "insufficient_material"))


PROMOTIONS = [f"{piece}_promotion" for piece in ("rook", "bishop", "knight")]
RARE_RULES = [
    ("chess", castle_and_pass, 32, ["long_castling", "short_castling", "en_passant"]),
    ("chess", trade, 64, ["insufficient_material", *PROMOTIONS]),
    ("chess", promote, 16, ["queen_promotion", "checkmate"]),
    ("chess", repeat, 64, ["repetition"]),
    ("chess", shuffle, 16, ["fifty_moves"]),
    ("chess", stall, 16, ["step_limit"]),
    ("gardner_chess", trade, 128, ["insufficient_material", *PROMOTIONS]),
    ("gardner_chess", promote, 64, ["queen_promotion", "checkmate"]),
    ("gardner_chess", repeat, 128, ["repetition"]),
    ("gardner_chess", shuffle, 64, ["fifty_moves"]),
    ("gardner_chess", stall, 64, ["step_limit"]),
]


@pytest.mark.parametrize(("name", "score", "games", "rules"), RARE_RULES)
def test_rare_rules(name, score, games, rules):
    policy = Policy(score)
    finals = Beside(name, NUM_ENVS, fields=FIELDS[name]).play(games, policy)
    reached = policy.counts | collections.Counter(count_ends(finals))
    print(name, score.__name__, {rule: reached[rule] for rule in rules})
    assert all(reached[rule] for rule in rules)


@pytest.mark.parametrize(
    ("name", "size", "moves"),
    [
        ("chess", 8, "g1f3 g8f6 f3g1 f6g8 " * 2 + "g1f3"),
        ("chess", 8, "e2e4 " + "g8f6 g1f3 f6g8 f3g1 " * 2 + "g8f6"),
        ("gardner_chess", 5, "b1a3 b5c3 a3b1 c3b5 " * 2),
    ],
)
def test_which_positions_count_as_repeated(name, size, moves):
    games = Beside(name, NUM_ENVS)
    for number, move in enumerate(moves.split()):
        assert not games.theirs.terminated.any()
        games.step(read_move(move, size, number % 2))
    assert count_ends(games.theirs)["repetition"] == NUM_ENVS


@both_games
def test_fields_and_illegal_moves_at_every_step(name):
    games = Beside(name, NUM_ENVS, fields=FIELDS[name])
    for _ in range(30):
        games.check_fields()
        games.check_illegal_moves()
        games.step(draw_legal(games.theirs.legal_action_mask, games.random))
