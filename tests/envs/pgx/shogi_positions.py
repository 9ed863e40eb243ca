"""The named state of shogi and animal shogi: where Pgx keeps it, and how to write a position."""

import re

import numpy as np

FIELDS = {
    "shogi": {
        name: lambda state, name=name: getattr(state._x, name)
        for name in ("board", "hand", "color", "step_count")
    },
    "animal_shogi": {
        name: lambda state, name=name: getattr(state, f"_{name}")
        for name in ("board", "hand", "turn", "step_count", "zobrist_hash")
    },
}
LETTERS = "PLNSBRGK"
PROMOTE, DROP = 10, 20


def read_sfen(text):
    """Return shogi's fields for a position in SFEN, which has the first player in capitals."""
    rows, mover, hands = text.split()
    color, board, hand = "bw".index(mover), [], np.zeros((2, 7), int)
    for gap, plus, letter in re.findall(r"(\d)|(\+?)([A-Za-z])", rows):
        kind = LETTERS.index(letter.upper()) + 8 * len(plus)
        board += [-1] * int(gap) if gap else [kind + 14 * (letter.islower() != color)]
    for count, letter in re.findall(r"(\d*)([A-Za-z])", hands):
        hand[int(letter.islower() != color), LETTERS.index(letter.upper())] = int(count or 1)
    board = np.rot90(np.reshape(board, (9, 9)), 1 + 2 * color)
    return {"board": board, "hand": hand, "color": color}


def action(move_type, square):
    """Return shogi's action that ends on a square such as "5e", as the mover sees the board."""
    return 81 * move_type + 9 * (int(square[0]) - 1) + "abcdefghi".index(square[1])
