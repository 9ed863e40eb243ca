"""What the tests of the games of chance share: fields, positions with rare rules, and seeds."""

import operator

import jax
import numpy as np
from pgx import backgammon, play2048

import shoal
from envs.keyed import KeyedEnv
from envs.pgx.beside import Beside
from envs.pgx.family import WITH_CHANCE_MOVES, compile_game
from shoal._cli.moves import draw_legal

FIELDS = {
    "backgammon": ["board", "dice", "playable_dice", "played_dice_num", "turn"],
    "2048": ["board"],
    "kuhn_poker": ["cards", "last_action", "pot"],
    "leduc_holdem": ["first_player", "cards", "last_action", "chips", "round", "raise_count"],
}
BAR, OTHER_BAR, OFF, OTHER_OFF = range(24, 28)

backgammon_masks = jax.jit(jax.vmap(backgammon._legal_action_mask))
masks_of_2048 = jax.jit(jax.vmap(play2048._legal_action_mask))


def beside(name, num_envs, seed=0):
    fields = {field: operator.attrgetter(f"_{field}") for field in FIELDS[name]}
    return Beside(name, num_envs, seed=seed, fields=fields)


def draw_ending(random):
    """Return a backgammon board with the mover's last checkers at home, and others anywhere."""
    board = np.zeros(28, np.int32)
    np.add.at(board, random.integers(18, 24, random.integers(1, 6)), 1)
    board[OFF] = 15 - board.sum()
    free = [*np.flatnonzero(board[:24] == 0), OTHER_BAR, OTHER_OFF]
    np.add.at(board, random.choice([0, *random.choice(free, 4)], 14), -1)
    board[0] -= 1
    return board


def set_endings(games):
    boards = np.stack([draw_ending(games.random) for _ in range(games.num_envs)])
    mask = np.asarray(backgammon_masks(boards, games.theirs._playable_dice))
    games.edit({"board": boards}, games.theirs.replace(_board=boards, legal_action_mask=mask))


def set_high_tiles(games):
    """Give each game of 2048 an empty cell, and tiles within a few sizes of each other."""
    lowest = games.random.integers(1, 25, (games.num_envs, 1), np.int32)
    boards = lowest + games.random.integers(3, size=(games.num_envs, 16), dtype=np.int32)
    boards[np.arange(games.num_envs), games.random.integers(16, size=games.num_envs)] = 0
    squares = boards.reshape(-1, 4, 4)
    mask = np.asarray(masks_of_2048(squares))
    games.edit({"board": squares}, games.theirs.replace(_board=boards, legal_action_mask=mask))


def check_seeds(name, steps, seed=11):
    """Check that a seeded pool plays Pgx's games by keyed.h's rule, past the end of one."""
    _, *functions = compile_game(f"pgx/{name}")
    theirs = KeyedEnv(*functions, None, None, f"pgx/{name}" in WITH_CHANCE_MOVES)
    ours = shoal.Pool(f"pgx/{name}", 1, autoreset="same_step")
    (obs, info), (their_obs, their_info) = ours.reset(seed=seed), theirs.reset(seed=seed)
    random, ends = np.random.default_rng(0), 0
    for _ in range(steps):
        np.testing.assert_array_equal(obs[0], their_obs)
        for key, expected in their_info.items():
            np.testing.assert_array_equal(info[key][0], expected, key)
        actions = draw_legal(info["legal_action_mask"], random)
        obs, reward, terminated, _, info = ours.step(actions)
        their_obs, their_reward, is_over, _, their_info = theirs.step(actions[0])
        assert (reward[0].tolist(), terminated[0]) == (their_reward.tolist(), is_over)
        if is_over:
            their_obs, their_info = theirs.reset()
            ends += 1
    assert 0 < ends < steps
