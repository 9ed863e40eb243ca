"""The table for Ray."""

import os

import background
import shoal
from figures import ROOT, machine
from pages import fill, table
from shoal import _bench

IDS = ["Pong-v5", "Breakout-v5", "Seaquest-v5"]
NUM_ENVS, CORES, STEPS, ROUNDS = 256, 2, 32, 9


def row(env_id: str) -> list[str]:
    actions = _bench.draw_actions(env_id, NUM_ENVS, STEPS)
    envs = shoal.ray.make(env_id, NUM_ENVS, CORES)
    envs.reset(seed=0)
    local = _bench.loop("local", _bench.shoal_envs(env_id, NUM_ENVS, CORES), actions)
    by_shard = background.loop("async", envs.pool, actions, NUM_ENVS // CORES)
    contenders = [local, _bench.loop("sync", envs, actions), by_shard]
    rates = _bench.race(contenders, ROUNDS)
    envs.close()
    shares = (f"{rates[name] / rates['local']:.0%}" for name in ("sync", "async"))
    return [env_id, f"{rates['local'] / 1e3:.1f}", *shares]


def main() -> None:
    # Ray then keeps to the loopback address, and reports nothing. It reads these on import.
    os.environ.update(RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="0", RAY_USAGE_STATS_ENABLED="0")
    import ray

    ray.init(address="local", num_cpus=CORES, include_dashboard=False)
    header = [f"{NUM_ENVS} envs", "local, k steps/s", "on Ray", "on Ray, async"]
    sections = {"ray_machine": machine("ray"), "ray": table(header, map(row, IDS))}
    ray.shutdown()
    fill(ROOT / "docs/performance.md", **sections)
    print(*sections.values(), sep="\n\n")
