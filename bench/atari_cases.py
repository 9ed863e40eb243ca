"""The timed loops for Atari, with EnvPool's default options, on two threads."""

import functools
import warnings
from collections.abc import Callable
from typing import Any

import ale_py
import envpool
import jax
import numpy as np

import background
import shoal
from figures import Rates
from players import Player, sync, time_turn
from shoal import _registry
from shoal._cli import bench

NUM_ENVS, BATCH_SIZE, THREADS, SEED = 64, 32, 2, 42
TURN = 16  # the steps of every env that one contender takes before the next runs
UNTIMED = 2  # more steps, at the start of each turn


def in_background(envs: Any) -> Player:
    envs.async_reset(**({"seed": SEED} if isinstance(envs, shoal.Pool) else {}))
    background.drain(envs, NUM_ENVS, BATCH_SIZE)
    return functools.partial(background.play, envs, BATCH_SIZE)


def jitted(step: Callable[[Any, Any], Any], handle: Any) -> Player:
    """Step in a loop whose carry is the timestep, as an actor's is."""
    shapes = jax.eval_shape(step, handle, np.zeros(NUM_ENVS, np.int32))[1]
    carry = handle, jax.tree.map(lambda x: jax.numpy.zeros(x.shape, x.dtype), shapes)

    @functools.partial(jax.jit, donate_argnums=0)
    def turn(carry: Any, actions: jax.Array) -> Any:
        return jax.lax.scan(lambda carry, row: (step(carry[0], row), None), carry, actions)[0]

    def play(actions: np.ndarray) -> None:
        nonlocal carry
        carry = jax.block_until_ready(turn(carry, actions))

    return play


def make_shoal(env_id: str, **options: Any) -> shoal.VectorEnv:
    envs = shoal.make(env_id, NUM_ENVS, num_threads=THREADS, **options)
    envs.reset(seed=SEED)
    return envs


def through_handle(env_id: str, **options: Any) -> Player:
    handle, _, _, step = make_shoal(env_id, **options).xla()
    return jitted(step, handle)


def make_envpool(env_id: str, batch_size: int = 0) -> Any:
    sizes = {"num_envs": NUM_ENVS, "batch_size": batch_size, "num_threads": THREADS}
    with warnings.catch_warnings(action="ignore"):
        return envpool.make_gymnasium(env_id, seed=SEED, **sizes)


def relay(env_id: str, players: dict[str, Player], steps: int) -> np.ndarray:
    """Give every player the same actions, a turn at a time. Return seconds by [turn, player]."""
    turns = steps // TURN
    actions = np.split(bench.draw_actions(env_id, NUM_ENVS, steps + turns * UNTIMED), turns)
    plays = list(players.values())
    seconds = np.zeros((turns, len(plays)))
    for turn, rows in enumerate(actions):
        for index in np.roll(range(len(plays)), turn):
            seconds[turn, index] = time_turn(plays[index], rows[:UNTIMED], rows[UNTIMED:])
    return seconds


def against_peers(env_id: str, steps: int, with_async: bool) -> Rates:
    """Return each library's speed over the total time, so that resets count as in training."""
    theirs = make_envpool(env_id)
    theirs.reset()
    ales = ale_py.AtariVectorEnv(
        _registry.find(env_id).implied["_game"], NUM_ENVS, num_threads=THREADS
    )
    ales.reset()
    players = {"Shoal": sync(make_shoal(env_id)), "EnvPool": sync(theirs), "ale-py": sync(ales)}
    if with_async:
        players["EnvPool, async"] = in_background(make_envpool(env_id, BATCH_SIZE))
    seconds = relay(env_id, players, steps).sum(axis=0)
    return dict(zip(players, steps * NUM_ENVS / seconds, strict=True))


def by_route(env_id: str, steps: int) -> np.ndarray:
    """Return the speeds inside jit and async over the NumPy loop's, as medians over the turns."""
    players = {
        "loop": sync(make_shoal(env_id)),
        "jit": through_handle(env_id),
        "async": in_background(shoal.Pool(env_id, NUM_ENVS, BATCH_SIZE, num_threads=THREADS)),
    }
    seconds = relay(env_id, players, steps)
    return np.median(seconds[:, :1] / seconds[:, 1:], axis=0)
