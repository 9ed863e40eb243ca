"""Positions and moves in chess notation, perft, and where Pgx keeps each of the games' fields."""

import operator

import numpy as np

import shoal

COUNTERS = "halfmove_count", "fullmove_count", "step_count"
PGX_NAMES = {
    "chess": {
        name: f"_x.{name}"
        for name in ("board", "color", "castling_rights", "en_passant", *COUNTERS)
    },
    "gardner_chess": {name: f"_{name}" for name in ("board", "turn", *COUNTERS)},
}
FIELDS = {
    game: {name: operator.attrgetter(path) for name, path in paths.items()}
    for game, paths in PGX_NAMES.items()
}

# The standard test positions, with the published numbers of move sequences of each length.
PERFT = {
    "start": (
        "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1",
        [20, 400, 8902, 197281, 4865609],
    ),
    "kiwipete": (
        "r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R w KQkq - 0 1",
        [48, 2039, 97862, 4085603],
    ),
    "position_3": ("8/2p5/3p4/KP5r/1R3p1k/8/4P1P1/8 w - - 0 1", [14, 191, 2812, 43238, 674624]),
    "position_4": (
        "r3k2r/Pppp1ppp/1b3nbN/nP6/BBP1P3/q4N2/Pp1P2PP/R2Q1RK1 w kq - 0 1",
        [6, 264, 9467, 422333],
    ),
    "position_5": (
        "rnbq1k1r/pp1Pbppp/2p5/8/2B5/8/PPP1NnPP/RNBQK2R w KQ - 1 8",
        [44, 1486, 62379, 2103487],
    ),
    "position_6": (
        "r4rk1/1pp1qppp/p1np1n2/2b1p1B1/2B1P1b1/P1NP1N2/1PP1QPPP/R4RK1 w - - 0 10",
        [46, 2079, 89890, 3894594],
    ),
}


def read_square(name, size, is_black):
    """Return a square's file and rank, as one of the players sees it."""
    rank = int(name[1]) - 1
    return ord(name[0]) - ord("a"), size - 1 - rank if is_black else rank


def read_fen(fen):
    """Return the fields of a position of either game."""
    ranks, colour, castling, passed, halfmoves, fullmoves = fen.split()
    for run in range(1, 9):
        ranks = ranks.replace(str(run), "." * run)
    rows = [["kqrbnp.PNBRQK".index(letter) - 6 for letter in row] for row in ranks.split("/")]
    is_black = colour == "b"
    board = -np.array(rows) if is_black else np.array(rows[::-1])
    values = {"board": board.T.ravel()}
    values |= {"halfmove_count": int(halfmoves), "fullmove_count": int(fullmoves)}
    if len(rows) == 5:
        return values | {"turn": int(is_black)}
    rights = [[wing in castling for wing in wings] for wings in ("QK", "qk")]
    file, rank = (0, -1) if passed == "-" else read_square(passed, 8, is_black)
    return values | {
        "color": int(is_black),
        "castling_rights": rights[::-1] if is_black else rights,
        "en_passant": 8 * file + rank,
    }


def read_move(move, size, is_black):
    """Return the action of a move such as "g1f3", or "a7a8n" for an underpromotion."""
    (file, rank), end = (read_square(name, size, is_black) for name in (move[:2], move[2:4]))
    right, up = end[0] - file, end[1] - rank
    distances = [distance for distance in range(1 - size, size) if distance]
    offsets = [(x * n, y * n) for x, y in [(0, 1), (1, 0), (1, 1), (1, -1)] for n in distances]
    offsets += [(x, sign * (3 - abs(x))) for x in (-2, -1, 2, 1) for sign in (-1, 1)]
    kind = 3 * "rbn".index(move[4]) + right % 3 if move[4:] else 9 + offsets.index((right, up))
    return (file * size + rank) * (9 + len(offsets)) + kind


def perft(fen, depth, width=128):
    """Count the sequences of legal moves of each length up to `depth`, by playing them."""
    pool, counts = shoal.Pool("pgx/chess", width, autoreset="disabled"), [0] * depth

    def visit(positions, masks, level):
        counts[level] += np.count_nonzero(masks)
        if level + 1 == depth:
            return
        parents, actions = masks.nonzero()
        for first in range(0, len(actions), width):
            chosen = slice(first, first + width)
            ids = np.arange(len(actions[chosen]))
            pool.set({name: rows[parents[chosen]] for name, rows in positions.items()}, ids)
            *_, ended, _, info = pool.step(actions[chosen], ids)
            children = {name: pool.get(name, ids)[~ended] for name in positions}
            if ended.any():
                pool.reset(env_id=ids[ended])
            visit(children, info["legal_action_mask"][~ended], level + 1)

    pool.reset(seed=0)
    pool.set(read_fen(fen))
    visit(
        {name: pool.get(name, [0]) for name in FIELDS["chess"]},
        pool.get("legal_action_mask", [0]),
        0,
    )
    return counts
