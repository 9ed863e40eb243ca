"""Thousands of games of shogi and animal shogi beside Pgx, and their rare rules."""

import jax
import numpy as np
import pytest
from pgx._src.games.shogi import Game

from envs.pgx.beside import Beside
from envs.pgx.shogi_positions import DROP, FIELDS
from shoal._cli.moves import draw_legal
from support import started

pytestmark = pytest.mark.timeout(1200)

# Pgx's shogi is no faster in a large batch, and a small one steps few games that are over.
BATCHES = {"shogi": 4, "animal_shogi": 64}


def beside(name, seed=0):
    return Beside(name, BATCHES[name], seed=seed, fields=FIELDS[name])


@pytest.mark.parametrize("seed", range(50))
def test_random_shogi(seed):
    finals = beside("shogi", seed).play(40)
    assert len(finals.rewards) >= 40
    assert finals.rewards.any()
    assert (finals._step_count == 512).any()


def draw_position(random):
    """Draw a crowd around the other king, mostly on an edge, with a pawn and a silver to drop."""
    king = random.choice([1, 9, 0, 63, 73, 72, 36, 4, 40])
    near = [i for i in range(81) if abs(i // 9 - king // 9) < 3 and abs(i % 9 - king % 9) < 4]
    kinds = random.permutation(np.repeat(np.arange(7), [4, 4, 4, 3, 2, 2, 4]))
    board = np.full(81, -1)
    squares = [*random.choice(near, 7), *random.choice(81, 4), random.choice([80, 79, 71, 8])]
    for square, kind in zip(squares, kinds, strict=False):
        board[square] = (
            kind + 8 * (kind < 6 and random.random() < 0.3) + 14 * (random.random() < 0.4)
        )
    board[random.integers(81)] = 7
    board[king : king + 2] = 21, -1
    hand = np.zeros((2, 7), int)
    hand[:, 0] = hand[0, 3] = 1
    return board, hand, 81 * DROP + king + 1


def find_pawn_checks(count, random):
    """Return positions in which a dropped pawn would check, as many of each outcome in Shoal."""
    found = {"refused": [], "mates": [], "goes on": []}
    pool = started("pgx/shogi", 1)
    for _ in range(2000 * count):
        board, hand, drop = position = draw_position(random)
        if 0 in board.reshape(9, 9)[drop % 81 // 9]:
            continue
        try:
            pool.set({"board": board.reshape(9, 9), "hand": hand, "step_count": 0})
        except ValueError:
            continue
        mask = pool.get("legal_action_mask")[0]
        if not mask[drop + 3 * 81]:  # not even a silver may be dropped, as the mover is in check
            continue
        ends = pool.step([drop])[2][0]
        found["refused" if not mask[drop] else "mates" if ends else "goes on"].append(position)
        if min(map(len, found.values())) >= count:
            break
        pool.reset()
    return [position for positions in found.values() for position in positions[:count]]


def test_checks_by_a_dropped_pawn():
    games, count = beside("shogi"), 100
    find_masks = jax.jit(jax.vmap(Game().legal_action_mask))
    positions = find_pawn_checks(count, games.random)
    refused = mates = 0
    for first in range(0, len(positions), games.num_envs):
        batch = zip(*positions[first : first + games.num_envs], strict=True)
        board, hand, drop = map(np.int32, batch)
        games.ours, theirs = games.start()
        x = theirs._x._replace(board=board, hand=hand)
        mask = np.asarray(find_masks(x))
        values = {"board": board.reshape(-1, 9, 9), "hand": hand}
        games.edit(values, theirs.replace(_x=x, legal_action_mask=mask))

        is_legal = mask[np.arange(games.num_envs), drop]
        games.step(np.where(is_legal, drop, draw_legal(mask, games.random)))
        refused += (~is_legal).sum()
        mates += (is_legal & games.theirs.terminated).sum()
        games.step(draw_legal(games.theirs.legal_action_mask, games.random))
        games.check_fields()
    assert (refused, mates) == (count, count)


def test_random_animal_shogi():
    finals = beside("animal_shogi").play(2000)
    is_try = (finals._board[:, 3::4] == 8).any(-1)
    assert set(finals.rewards[is_try, 0]) >= {-1, 1}
    assert set(finals.rewards[~is_try, 0]) >= {-1, 1}


def test_repetition_in_animal_shogi():
    earlier = []

    def mostly_take_back(states, random):
        moves = draw_legal(states.legal_action_mask, random)
        if len(earlier) >= 2:
            direction, square = np.divmod(earlier[-2], 12)
            offsets = np.array([-5, -4, -3, -1, 1, 3, 4, 5, 0, 0, 0])
            back = (12 * (7 - direction) + square + offsets[direction]) % 132
            is_legal = states.legal_action_mask[np.arange(len(moves)), back]
            moves = np.where(is_legal & (random.random(len(moves)) < 0.7), back, moves)
        earlier.append(moves)
        return moves

    finals = beside("animal_shogi").play(500, mostly_take_back)
    is_repeated = finals._rep_history[:, 0] == 2
    assert (is_repeated & finals._hand.any((1, 2))).sum() > 50
    assert not finals.rewards[is_repeated].any()


def test_the_longest_games_of_animal_shogi():
    games = beside("animal_shogi")

    def avoid_the_end(states, random):
        moves = draw_legal(states.legal_action_mask, random)
        for _ in range(4):
            ends = games.our_step(games.ours, moves, games.draw_keys())[0].terminated
            moves = np.where(ends, draw_legal(states.legal_action_mask, random), moves)
        return moves

    assert (games.play(64, avoid_the_end)._step_count == 256).sum() > 5
