"""Shogi and animal shogi: known move counts, single rules, and a short comparison with Pgx."""

import numpy as np
import pytest

from envs.pgx.shogi_positions import DROP, FIELDS, PROMOTE, action, read_sfen
from shoal._cli.moves import draw_legal
from support import started

START = "lnsgkgsnl/1r5b1/ppppppppp/9/9/9/PPPPPPPPP/1B5R1/LNSGKGSNL b -"
UP, JUMP_LEFT = 0, 8


def shogi_at(sfen, **fields):
    pool = started("pgx/shogi", 1)
    pool.set({**read_sfen(sfen), "current_player": 0, **fields})
    return pool


def animal_shogi_at(rows, hand=((0, 0, 0), (0, 0, 0)), **fields):
    """Start from a board that is written rank by rank, with the mover's pieces in capitals."""
    board = [["PBRKGpbrkg".find(letter) for letter in row] for row in rows.split()]
    pool = started("pgx/animal_shogi", 1)
    pool.set({"board": np.rot90(board), "hand": hand, "current_player": 0, **fields})
    return pool


def mask_of(pool):
    return pool.get("legal_action_mask")[0]


def outcome(pool, move):
    _, reward, terminated, *_ = pool.step([move])
    return reward[0].tolist() if terminated[0] else None


def test_the_first_position():
    np.testing.assert_array_equal(
        started("pgx/shogi", 1).get("board")[0], read_sfen(START)["board"]
    )


@pytest.mark.parametrize(
    ("sfen", "counts"),
    [
        (START, [30, 900, 25470]),
        ("l6nl/5+P1gk/2np1S3/p1p4Pp/3P2Sp1/1PPb2P1P/P5GS1/R8/LN4bKL w RGgsn5p", [207, 28684]),
        ("R8/2K1S1SSk/4B4/9/9/9/9/9/1L1L1L3 b RBGSNLP3g3n17p", [593, 105677]),
    ],
)
def test_perft(sfen, counts):
    pool = shogi_at(sfen)
    masks = pool.get("legal_action_mask")
    found = [masks.sum()]
    for _ in counts[1:]:
        parents, moves = masks.nonzero()
        values = {name: pool.get(name)[parents] for name in ("board", "hand")}
        pool = started("pgx/shogi", len(moves))
        pool.set(values)
        _, _, terminated, _, info = pool.step(moves)
        masks = info["legal_action_mask"] & ~terminated[:, None]
        found.append(masks.sum())
    assert found == counts


@pytest.mark.parametrize(
    ("sfen", "is_legal"),
    [
        ("3lkl3/9/4G4/9/9/9/9/9/K8 b P", False),
        ("3lk4/9/4G4/9/9/9/9/9/K8 b P", True),  # the king escapes
        ("3lks3/9/4G4/9/9/9/9/9/K8 b P", True),  # the silver takes the pawn
        ("3lks2R/9/4G4/9/9/9/9/9/K8 b P", False),  # the silver is pinned
    ],
)
def test_a_dropped_pawn_may_not_mate(sfen, is_legal):
    assert mask_of(shogi_at(sfen))[action(DROP, "5b")] == is_legal


def test_as_in_pgx_a_dropped_pawn_may_mate_beside_one_corner():
    assert outcome(shogi_at("6lk1/9/7G1/9/9/9/9/9/4K3L b P"), action(DROP, "2b")) == [1, -1]
    assert not mask_of(shogi_at("1kl6/9/1G7/9/9/9/9/9/L3K4 b P"))[action(DROP, "8b")]


def test_where_pieces_may_be_dropped():
    pool = shogi_at("k8/9/9/9/4P1+Pp1/9/9/9/K8 b PLNS")
    expected = np.tile(pool.get("board") < 0, (7, 1, 1))  # by kind, file and rank
    expected[0, 4] = expected[:2, :, 0] = expected[2, :, :2] = expected[4:] = False
    np.testing.assert_array_equal(mask_of(pool).reshape(27, 9, 9)[DROP:], expected)


@pytest.mark.parametrize(
    ("direction", "square", "may_stay", "may_promote"),
    [
        (UP, "1a", False, True),  # a pawn
        (UP, "2b", True, True),
        (UP, "3a", False, True),  # a lance
        (UP, "3c", True, True),
        (UP, "3d", True, False),
        (JUMP_LEFT, "5b", False, True),
        (JUMP_LEFT, "6c", True, True),
        (UP, "7a", True, False),  # a gold
    ],
)
def test_promotion(direction, square, may_stay, may_promote):
    mask = mask_of(shogi_at("9/2G5P/7P1/5N3/4N4/6L2/k8/9/K8 b -"))
    assert mask[action(direction, square)] == may_stay
    assert mask[action(PROMOTE + direction, square)] == may_promote


def test_the_last_move_draws_unless_it_mates():
    sfen, gold = "4k4/9/4G4/9/9/9/9/9/K8 b G", DROP + 6
    assert outcome(shogi_at(sfen, step_count=510), action(gold, "5e")) is None
    assert outcome(shogi_at(sfen, step_count=511), action(gold, "5e")) == [0, 0]
    assert outcome(shogi_at(sfen, step_count=511), action(gold, "5b")) == [1, -1]


@pytest.mark.parametrize(
    ("sfen", "message"),
    [
        ("4k4/9/9/9/9/9/9/9/9 b -", "to move must have exactly one king"),
        ("k3k4/9/9/9/9/9/9/9/K8 b -", "just moved must have exactly one king"),
        ("4k4/p8/p8/9/9/9/9/9/K8 b -", "two pawns on one file"),
        ("4k4/N8/9/9/9/9/9/9/K8 b -", "could never move"),
        ("4k4/9/9/9/4R4/9/9/9/K8 b -", "just moved is in check"),
        ("4k4/9/9/9/+R8/9/9/9/K8 b Rr", "3 rooks, but shogi has 2"),
    ],
)
def test_shogi_refuses_an_impossible_position(sfen, message):
    with pytest.raises(ValueError, match=message):
        shogi_at(sfen)


def test_a_lion_wins_on_the_far_rank_unless_it_is_attacked_there():
    pool = animal_shogi_at("..r K.. ... ..k")
    up, up_right = 12 * 3 + 9, 12 * 0 + 9
    assert not mask_of(pool)[up_right]
    assert outcome(pool, up) == [1, -1]


def test_a_chick_promotes_by_a_step_but_not_by_a_drop():
    for move, square, piece in (12 * 3 + 1, 0, 4), (12 * 8 + 4, 4, 0):
        pool = animal_shogi_at("k.. ..P ... .K.", [[1, 0, 0], [0, 0, 0]])
        assert outcome(pool, move) is None
        assert pool.get("board").flat[11 - square] == piece + 5  # as the other player sees it


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (".k. ... ... ...", "exactly one lion"),
        (".k. ... G.G .K.", "3 chicks and hens, but animal shogi has 2"),
        (".k. .R. ... .K.", "just moved is in check"),
    ],
)
def test_animal_shogi_refuses_an_impossible_position(rows, message):
    with pytest.raises(ValueError, match=message):
        animal_shogi_at(rows, [[0, 0, 0], [1, 0, 0]])


@pytest.mark.long
@pytest.mark.parametrize(
    ("name", "num_envs", "steps"), [("shogi", 4, 150), ("animal_shogi", 64, 60)]
)
def test_beside_pgx(name, num_envs, steps):
    from envs.pgx.beside import Beside

    games = Beside(name, num_envs, fields=FIELDS[name])
    games.check_illegal_moves()
    for _ in range(steps):
        games.step(draw_legal(games.theirs.legal_action_mask, games.random))
    games.check_fields()
    assert games.get("hand").any()
