"""physics="fast" beside Brax and MJX on the CPU, for docs/fast-physics.md.

Brax needs MuJoCo 3, so this runs in an environment of its own, and not from run.py.
"""

import statistics
import time
from collections.abc import Callable
from typing import Any

import brax.envs
import jax
from tqdm import tqdm

import shoal
from figures import Rates, machine, multiple
from pages import DOCS, fill, table
from shoal._cli import bench

BRAX_NAMES = {"HalfCheetah-v5": "halfcheetah", "Ant-v5": "ant"}
BACKENDS = ["mjx", "generalized", "positional", "spring"]
NUM_ENVS, WARM_UP, TIMED = 1024, 5, 5


def median_rate(step: Callable[..., Any], state: Any, actions: jax.Array) -> float:
    """Return the steps per second of a jitted `step(state, action)`."""
    seconds = []
    for row in actions:
        start = time.perf_counter()
        state = jax.block_until_ready(step(state, row))
        seconds.append(time.perf_counter() - start)
    return NUM_ENVS / statistics.median(seconds[WARM_UP:])


def measure(env_id: str) -> Rates:
    actions = jax.device_put(bench.draw_actions(env_id, NUM_ENVS, WARM_UP + TIMED))
    env = shoal.jax.make(env_id, physics="fast")
    start = env.reset(jax.random.split(jax.random.key(0), NUM_ENVS))
    step = jax.jit(lambda carry, action: env.step(carry[0], action))
    rates = {"fast": median_rate(step, start, actions)}
    for backend in tqdm(BACKENDS, env_id):
        peer = brax.envs.create(BRAX_NAMES[env_id], backend=backend, batch_size=NUM_ENVS)
        start = jax.jit(peer.reset)(jax.random.PRNGKey(0))
        rates[backend] = median_rate(jax.jit(peer.step), start, actions)
    return rates


def main() -> None:
    rows = []
    for env_id in BRAX_NAMES:
        rates = measure(env_id)
        rows.append([env_id, *(multiple(rates["fast"] / rates[peer]) for peer in BACKENDS)])
    leads = table([f"{NUM_ENVS} envs", *(f"fast vs {peer}" for peer in BACKENDS)], rows)
    fill(DOCS / "fast-physics.md", jax_machine=machine("brax", "mujoco-mjx"), jax_peers=leads)
    print(leads)


if __name__ == "__main__":
    main()
