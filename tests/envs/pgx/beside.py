"""A batch of games in `compat.pgx` and in Pgx, played with the same keys and moves."""

import functools
import warnings

import jax
import numpy as np
import pgx

from shoal._cli.moves import draw_legal
from shoal.compat import pgx as shoal_pgx
from shoal.compat.pgx._state import pure_env
from support import assert_same

ATTRIBUTES = "current_player", "observation", "rewards", "terminated", "truncated"
ATTRIBUTES += "legal_action_mask", "_step_count"


def compile_env(env):
    """Return an env's `init` and `step` for a batch. Each also gives what the next player sees."""

    def with_view(state):
        with warnings.catch_warnings(action="ignore"):  # Pgx has deprecated the player's id
            return state, env.observe(state, (state.current_player + 1) % env.num_players)

    return (
        jax.jit(jax.vmap(lambda key: with_view(env.init(key)))),
        jax.jit(jax.vmap(lambda *arguments: with_view(env.step(*arguments)))),
    )


@functools.cache
def compile_both(name):
    return compile_env(shoal_pgx.make(name)), compile_env(pgx.make(name))


def pick(mask, if_true, if_false):
    """Take each game of a batch from one tree or the other."""
    return jax.tree.map(
        lambda a, b: np.where(mask.reshape(-1, *[1] * (a.ndim - 1)), a, b), if_true, if_false
    )


class Beside:
    """The games, as `ours` and `theirs`. Every call compares all attributes and both views.

    `fields` gives, for each of Shoal's fields, a function that reads it from Pgx's batch of states.
    Floats get the tolerance `atol`.
    """

    def __init__(self, name, num_envs=64, *, seed=0, fields=(), atol=0):
        self.name, self.num_envs, self.fields, self.atol = name, num_envs, dict(fields), atol
        self.random = np.random.default_rng(seed)
        (self.our_init, self.our_step), (self.their_init, self.their_step) = compile_both(name)
        self.ours, self.theirs = self.start()

    def draw_keys(self):
        return self.random.integers(2**32, size=(self.num_envs, 2), dtype=np.uint32)

    def compare(self, ours, theirs):
        """Compare two results of `init` or `step`, and return their states as NumPy's arrays."""
        (ours, our_view), (theirs, their_view) = jax.device_get((ours, theirs))
        for name in ATTRIBUTES:
            assert_same(getattr(ours, name), getattr(theirs, name), self.atol, name)
        assert_same(our_view, their_view, self.atol, "the next player's observation")
        return ours, theirs

    def start(self):
        keys = self.draw_keys()
        return self.compare(self.our_init(keys), self.their_init(keys))

    def step(self, actions):
        keys, actions = self.draw_keys(), np.broadcast_to(np.int32(actions), self.num_envs)
        self.ours, self.theirs = self.compare(
            self.our_step(self.ours, actions, keys), self.their_step(self.theirs, actions, keys)
        )

    def get(self, name):
        return np.asarray(pure_env(self.name).get(self.ours._columns, name))

    def edit(self, values, theirs):
        """Set some of Shoal's fields, and take `theirs` as Pgx's states of the same positions."""
        columns = pure_env(self.name).set(self.ours._columns, values)
        self.ours, self.theirs = self.ours.replace(_columns=columns), theirs
        assert_same(self.get("legal_action_mask"), theirs.legal_action_mask)

    def check_fields(self):
        for name, read in self.fields.items():
            actual = self.get(name)
            expected = np.reshape(read(self.theirs), actual.shape)
            np.testing.assert_array_equal(actual, expected, name)

    def play(self, games, policy=None):
        """Play until so many games have ended, and return their last states in Pgx, as one batch.

        `policy(states, random)` chooses legal moves from Pgx's states, by default uniformly. A game
        that ends is replaced by a new one, unless enough have begun.
        """
        finals, begun = [], self.num_envs
        while not (was_over := self.theirs.terminated).all():
            mask = self.theirs.legal_action_mask
            self.step(policy(self.theirs, self.random) if policy else draw_legal(mask, self.random))
            ended = self.theirs.terminated & ~was_over
            if not ended.any():
                continue
            self.check_fields()
            finals.append(jax.tree.map(lambda leaf, ended=ended: leaf[ended], self.theirs))
            if begun < games:
                begun += ended.sum()
                self.ours, self.theirs = pick(ended, self.start(), (self.ours, self.theirs))
        return jax.tree.map(lambda *leaves: np.concatenate(leaves), *finals)

    def check_illegal_moves(self):
        """Check that an illegal move ends each game as in Pgx, and leaves the position alone."""
        mask, keys = self.theirs.legal_action_mask, self.draw_keys()
        rows, actions = ~mask.all(-1), draw_legal(~mask, self.random)
        assert rows.any()
        ours, _ = jax.device_get(self.our_step(self.ours, actions, keys))
        theirs, _ = jax.device_get(self.their_step(self.theirs, actions, keys))
        for name in "rewards", "terminated", "legal_action_mask", "_step_count":
            assert_same(getattr(ours, name)[rows], getattr(theirs, name)[rows], path=name)
        for name in "observation", "current_player":
            assert_same(getattr(ours, name)[rows], getattr(self.ours, name)[rows], path=name)
