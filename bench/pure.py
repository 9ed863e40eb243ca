"""The report for pure envs and snapshots: their tables in docs/performance.md."""

import importlib
from collections.abc import Callable
from typing import Any

import ale_py
import jax
import numpy as np
from tqdm import tqdm

import atari_cases
import shoal
from atari import STEPS_OF_TEN, TEN
from figures import ROOT, Rates, machine, ratio
from pages import fill, table
from shoal._cli import bench

CART, NUM_ENVS, ROUNDS = "CartPole-v1", 4096, 15
SECONDS = 0.25  # of a round; six contenders push each other's stacks out of the cache
CLONES = 64


def beside_handle(env_id: str) -> float:
    """Return the pure form's speed over the handle's, as the median over turns."""
    env = shoal.jax.make(env_id, num_threads=atari_cases.THREADS)
    state, _ = env.reset(seed=atari_cases.SEED + np.arange(atari_cases.NUM_ENVS))
    players = {
        "handle": atari_cases.through_handle(env_id, autoreset="same_step"),
        "pure": atari_cases.jitted(jax.vmap(env.step), state),
    }
    seconds = atari_cases.relay(env_id, players, STEPS_OF_TEN)
    return float(np.median(seconds[:, 0] / seconds[:, 1]))


def as_a_gymnax_user(name: str, env: Any, params: Any, traces_params: bool) -> bench.Contender:
    """Split a key for each env on every step, and vmap the step."""

    def step(carry: Any, action: jax.Array) -> Any:
        state, key, traced = carry
        key, step_key = jax.random.split(key)
        keys = jax.random.split(step_key, NUM_ENVS)
        own = traced if traces_params else params
        obs, state, *rest, _ = jax.vmap(env.step, (0, 0, 0, None))(keys, state, action, own)
        return (state, key, traced), (obs, *rest)

    key = jax.random.key(0)
    _, state = jax.vmap(env.reset, (0, None))(jax.random.split(key, NUM_ENVS), params)
    carry = state, key, params if traces_params else None
    return bench.scan(name, step, carry, bench.draw_actions(CART, NUM_ENVS), 1)


class OnlyKeys:
    """An env that only reads its key, with CartPole's shapes: the ceiling for keyed envs."""

    def reset(self, key: jax.Array, params: None) -> Any:
        return None, np.uint32(0)

    def step(self, key: jax.Array, state: jax.Array, action: jax.Array, params: None) -> Any:
        reward = action.astype(np.float32)
        state ^= jax.random.key_data(key).sum()
        return reward.repeat(4), state, reward, action > 0, action < 0, None


def beside_gymnax() -> Rates:
    ours = importlib.import_module("shoal.compat.gymnax").make(CART, six_values=True)
    env = shoal.jax.make(CART)
    state, _ = jax.vmap(env.reset)(jax.random.split(jax.random.key(0), NUM_ENVS))
    actions = bench.draw_actions(CART, NUM_ENVS)
    contenders = [
        bench.scan("`shoal.jax`, vmapped", jax.vmap(env.step), state, actions, 1),
        as_a_gymnax_user("`compat.gymnax`", *ours, traces_params=False),
        as_a_gymnax_user("`compat.gymnax`, with traced params", *ours, traces_params=True),
        as_a_gymnax_user("an env that only reads its key", OnlyKeys(), None, False),
        as_a_gymnax_user("gymnax", *importlib.import_module("gymnax").make(CART), False),
        bench.gymnax_scan(CART, actions, 1)._replace(name="gymnax, with keys drawn beforehand"),
    ]
    return bench.race(contenders, ROUNDS, SECONDS)


def clones() -> Rates:
    pool = shoal.Pool("Pong-v5")
    pool.reset(seed=0)
    saved = pool.snapshot()
    ale_py.ALEInterface.setLoggerMode(ale_py.LoggerMode.Error)
    ale = ale_py.ALEInterface()
    ale.loadROM(str(ale_py.roms.get_rom_path("pong")))
    ales = ale.cloneState(include_rng=True)
    state = shoal.jax.make("Pong-v5").restore(saved)
    many = jax.tree.map(lambda x: x.repeat(CLONES, axis=0), state)
    spread = jax.jit(
        lambda one, _: jax.tree.map(lambda x: x.repeat(CLONES, axis=0), one),
        donate_argnums=1,
        keep_unused=True,
    )

    def branch() -> None:
        nonlocal many
        many = jax.block_until_ready(spread(state, many))

    calls: dict[str, Callable[[], object]] = {
        "ALE's `cloneState`": lambda: ale.cloneState(include_rng=True),
        "ALE's `restoreState`": lambda: ale.restoreState(ales),
        "`pool.snapshot`": pool.snapshot,
        "`pool.restore`": lambda: pool.restore(saved),
    }
    contenders = [bench.Contender(name, call, 1) for name, call in calls.items()]
    contenders.append(bench.Contender(f"a pure state into {CLONES}, in jit", branch, CLONES))
    return bench.race(contenders, ROUNDS)


def main() -> None:
    cartpole, cloning = beside_gymnax(), clones()
    games = [beside_handle(f"{game}-v5") for game in tqdm(TEN, "pure")]
    peers = [name for name in cartpole if name.startswith("gymnax")]
    sections = {
        "pure_machine": machine("gymnax", "ale-py"),
        "pure_cartpole": table(
            [f"{CART}, {NUM_ENVS} envs", "M steps/s", *(f"vs {peer}" for peer in peers)],
            (
                [name, f"{rate / 1e6:.3g}", *(ratio(cartpole, peer, of=name) for peer in peers)]
                for name, rate in cartpole.items()
            ),
        ),
        "pure_atari": table(
            ["Ten Atari games", "geometric mean", "least", "most"],
            [["pure form over handle", *(f"{x:.2f}" for x in summary(games))]],
        ),
        "pure_clones": table(
            ["Pong", "thousands per second"], ([k, f"{v / 1e3:.0f}"] for k, v in cloning.items())
        ),
    }
    fill(ROOT / "docs/performance.md", **sections)
    print(*sections.values(), sep="\n\n")


def summary(ratios: list[float]) -> tuple[float, float, float]:
    return float(np.exp(np.log(ratios).mean())), min(ratios), max(ratios)
