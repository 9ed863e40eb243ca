"""The named state of Kuhn poker and Leduc hold'em, and their games beside Pgx."""

import numpy as np
import pytest

from envs.pgx.chance import FIELDS, beside, check_seeds
from shoal._cli.moves import draw_legal, present_info
from support import assert_same, started

CALL, RAISE, FOLD = range(3)
STAKES = {"kuhn_poker": {1, 2}, "leduc_holdem": {0, 1, 3, 5, 7, 9, 11, 13}}


@pytest.mark.parametrize("name", STAKES)
def test_every_hand_in_play_can_be_set(name):
    pool, random = started(f"pgx/{name}", 512, autoreset="same_step"), np.random.default_rng(0)
    twin = started(f"pgx/{name}", 512, autoreset="same_step")
    for _ in range(12):
        pool.step(draw_legal(present_info(pool)["legal_action_mask"], random))
        twin.set({field: pool.get(field) for field in ["current_player", *FIELDS[name]]})
        assert_same(twin.observe(), pool.observe())
        assert_same(twin.get("legal_action_mask"), pool.get("legal_action_mask"))


@pytest.mark.parametrize(
    ("cards", "actions", "winnings"),
    [
        ([0, 2, 0], [RAISE, RAISE, CALL] * 2, 13),
        ([0, 2, 1], [CALL] * 4, -1),
        ([1, 1, 2], [RAISE, CALL] * 2, 0),
        ([2, 0, 2], [RAISE, RAISE, FOLD], -3),
        ([2, 0, 2], [FOLD], -1),
    ],
    ids=["pair", "high card", "tie", "fold", "illegal fold"],
)
def test_leduc_winnings(cards, actions, winnings):
    pool = started("pgx/leduc_holdem", 1)
    pool.set({"cards": cards, "current_player": 0, "first_player": 0})
    for action in actions:
        _, reward, terminated, *_ = pool.step([action])
    assert (reward.tolist(), terminated.tolist()) == ([[winnings, -winnings]], [True])


@pytest.mark.parametrize(
    ("name", "values", "message"),
    [
        ("kuhn_poker", {"cards": [1, 1]}, "the same card"),
        ("kuhn_poker", {"pot": [1, 0], "current_player": 0}, "cannot have bet yet"),
        ("kuhn_poker", {"last_action": 0}, "must be 1 if last_action is 0"),
        ("leduc_holdem", {"cards": [2, 2, 2]}, "only two cards of each rank"),
        ("leduc_holdem", {"round": 2}, "round is 0 or 1"),
        ("leduc_holdem", {"raise_count": 1}, "raise_count must be"),
        ("leduc_holdem", {"chips": [1, 3]}, "chips must be equal"),
        ("leduc_holdem", {"chips": [3, 3]}, "without this round's raises"),
    ],
)
def test_impossible_hands(name, values, message):
    with pytest.raises(ValueError, match=message):
        started(f"pgx/{name}", 1).set(values)


@pytest.mark.long
@pytest.mark.parametrize("name", STAKES)
def test_beside_pgx(name):
    games = beside(name, 1024)
    games.check_fields()
    if name == "leduc_holdem":  # Kuhn poker has no illegal move
        games.check_illegal_moves()
    assert set(abs(games.play(8000).rewards[:, 0])) == STAKES[name]


@pytest.mark.long
def test_seeds():
    check_seeds("leduc_holdem", 50)
