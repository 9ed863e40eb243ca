"""Playing craftax and `shoal.compat.craftax` side by side, with equal keys, in either game."""

import dataclasses
import functools

import jax
import numpy as np

from envs.craftax.references import make_theirs, strengthen
from shoal.compat import craftax

# Floats may differ by this much. Late in an episode, a last bit of the time of day is worth 1e-5.
ATOL, LATE_ATOL = 2e-6, 3e-5
# The full game keeps light in steps of 1/250, and rounds what each of up to nine torches adds.
LIGHT_ATOL = 0.02
NOT_KEPT = ("state_rng", "fractal_noise_angles")


def attributes(state, like):
    """Return the attributes of either library's state as nested dicts, given craftax's."""
    if not dataclasses.is_dataclass(like):
        return state
    names = [field.name for field in dataclasses.fields(like) if field.name not in NOT_KEPT]
    return {name: attributes(getattr(state, name), getattr(like, name)) for name in names}


read_both = jax.jit(lambda ours, theirs: (attributes(ours, theirs), attributes(theirs, theirs)))


def assert_equal(ours, theirs, where="", atol=ATOL):
    """Compare two pytrees of arrays with an axis of envs: structure, dtypes, shapes and values."""
    assert jax.tree.structure(ours) == jax.tree.structure(theirs), where
    for (path, own), other in zip(
        jax.tree.leaves_with_path(ours), jax.tree.leaves(theirs), strict=True
    ):
        own, other, name = np.asarray(own), np.asarray(other), jax.tree_util.keystr(path)
        assert (own.dtype, own.shape) == (other.dtype, other.shape), f"{where} {name}"
        differs = own != other
        if own.dtype.kind == "f" and differs.any():
            allowed = LIGHT_ATOL if "light_map" in name else atol
            differs = ~(np.abs(own - other) <= allowed * np.maximum(1, np.abs(other)))
        if differs.any():
            at = tuple(np.argwhere(differs)[0].tolist())
            raise AssertionError(f"{where} {name}{list(at)} is {own[at]}, not {other[at]}")


def compare_interfaces(env_id, auto_reset):
    """Compare the names, params and spaces of both libraries' envs."""
    ours = craftax.make_craftax_env_from_name(env_id, auto_reset)
    theirs = make_theirs(env_id, auto_reset)
    assert (ours.name, ours.num_actions) == (theirs.name, theirs.num_actions)
    for name in "default_params", "static_env_params":
        own, other = (vars(getattr(env, name)) for env in (ours, theirs))
        assert repr(own) == repr(other)
    for name in "action_space", "observation_space":
        own, other = (getattr(env, name)(env.default_params) for env in (ours, theirs))
        assert vars(own) == vars(other)
        assert_equal(own.sample(jax.random.key(0)), other.sample(jax.random.key(0)))


def spread(params, num_envs):
    """Give each env its own copy of every param, so that one program serves all their values."""
    return strengthen(jax.tree.map(lambda leaf: np.broadcast_to(leaf, num_envs), params))


class Pair:
    """Both libraries' envs of one game, under `jit` and `vmap`, with params for each env."""

    def __init__(self, env_id, auto_reset):
        self.ours = craftax.make_craftax_env_from_name(env_id, auto_reset)
        self.theirs = make_theirs(env_id, auto_reset)
        self.resets = [self.compile(env.reset) for env in (self.ours, self.theirs)]
        self.steps = [self.compile(env.step) for env in (self.ours, self.theirs)]

    @staticmethod
    def compile(method):
        return jax.jit(jax.vmap(lambda *arguments: strengthen(method(*arguments))))

    def reset(self, keys, params):
        """Return (our state, theirs), which must be equal."""
        (obs, ours), (their_obs, theirs) = (reset(keys, params) for reset in self.resets)
        assert_equal(*read_both(ours, theirs), "reset")
        assert_equal(obs, their_obs, "reset")
        return ours, theirs

    def step(self, keys, states, actions, params, where="", atol=ATOL):
        """Return the next (our state, theirs), and craftax's `done` and info. All must be equal."""
        ours, theirs = (
            step(keys, state, actions, params)
            for step, state in zip(self.steps, states, strict=True)
        )
        assert_equal(*read_both(ours[1], theirs[1]), where, atol)
        assert_equal((ours[0], *ours[2:]), (theirs[0], *theirs[2:]), where, atol)
        return (ours[1], theirs[1]), *theirs[3:]

    def play(self, states, actions, params, seed=0, atol=ATOL):
        """Take actions of shape [steps, envs], and yield craftax's (state, done) after each."""
        for number, row in enumerate(np.int32(actions)):
            keys = split(seed * len(actions) + number, len(row))
            states, done, _ = self.step(keys, states, row, params, f"step {number}", atol)
            yield states[1], np.asarray(done)


make_pair = functools.cache(Pair)


def split(seed, count):
    return jax.random.split(jax.random.PRNGKey(seed), count)


def transplant(theirs, ours):
    """Return (our state, theirs), with all of the second's attributes set in the first."""
    theirs = strengthen(theirs)
    names = attributes(theirs, theirs)
    ours = jax.jit(lambda own, new: own.replace(**{k: getattr(new, k) for k in names}))(
        ours, theirs
    )
    assert_equal(*read_both(ours, theirs), "replace", 0)
    return ours, theirs
