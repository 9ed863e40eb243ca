"""2000 games of Go on each board, beside Pgx. The larger board takes many minutes."""

import jax
import numpy as np
import pytest
from pgx._src.games.go import _count_scores
from pgx.go import Go

from envs.pgx.test_go import beside, both_sizes
from shoal._cli.moves import draw_legal
from support import started


def find_eyes(states, size):
    """Return the points that have only the mover's stones beside them."""
    signs = 1 - 2 * states._x.color[:, None]
    own = (states._x.board * signs > 0).reshape(-1, size, size)
    own = np.pad(own, [(0, 0), (1, 1), (1, 1)], constant_values=True)
    eyes = own[:, :-2, 1:-1] & own[:, 2:, 1:-1] & own[:, 1:-1, :-2] & own[:, 1:-1, 2:]
    return eyes.reshape(len(own), -1)


def narrowed(mask, wanted):
    """Keep the wanted moves of each game that has any."""
    return np.where((mask & wanted).any(-1, keepdims=True), mask & wanted, mask)


class Policy:
    """Random moves in four styles, by a game's row. It counts the kos that it meets.

    0 plays any legal move, and 1 passes only if it must. 2 keeps its eyes, so that games end with
    territory. 3 also returns to points that it has just lost, which leads to kos and repetitions.
    """

    def __init__(self, size):
        self.size, self.kos = size, 0

    def __call__(self, states, random):
        self.kos += ((states._x.ko >= 0) & ~states.terminated).sum()
        mask = states.legal_action_mask
        style = np.arange(len(mask))[:, None] % 4
        points = mask[:, :-1] & ~(find_eyes(states, self.size) & (style >= 2))
        was_own = states.observation[..., 0:16:2].any(-1).reshape(points.shape)
        points = narrowed(points, was_own | (style != 3))
        may_pass = (style == 0) | ~points.any(-1, keepdims=True)
        return draw_legal(np.hstack([points, may_pass]), random)


@both_sizes
@pytest.mark.parametrize("seed", range(10))
def test_random_games(size, seed):
    policy = Policy(size)
    finals = beside(size, seed).play(200, policy)
    game = finals._x
    assert policy.kos > 0
    assert game.is_psk.any()
    assert (game.step_count == 2 * size * size).any()
    assert game.num_captured.max() > size * size // 2
    by_passes = game.consecutive_pass_count == 2
    black_rewards = finals.rewards[np.arange(len(by_passes)), finals._player_order[:, 0]]
    assert set(black_rewards[by_passes]) == {-1, 1}


def test_options():
    """With a whole komi, some of these games are ties."""
    options = {"komi": 1, "max_terminal_steps": 41}
    env, random = Go(size=9, **options), np.random.default_rng(0)
    pool = started("pgx/go_9x9", 64, autoreset="disabled", **options)
    states = jax.vmap(env.init)(jax.random.split(jax.random.key(0), 64))
    pool.set({"current_player": np.asarray(states.current_player)})
    step = jax.jit(jax.vmap(env.step))
    for _ in range(41):
        moves = draw_legal(np.asarray(states.legal_action_mask)[:, :-1], random)
        states = step(states, moves)
        _, rewards, terminated, *_ = pool.step(moves)
        np.testing.assert_array_equal(rewards, states.rewards)
        np.testing.assert_array_equal(terminated, states.terminated)
    assert terminated.all()
    black, white = np.transpose(jax.vmap(lambda game: _count_scores(game, 9))(states._x))
    assert set(np.sign(black - 1 - white)) == {-1, 0, 1}
