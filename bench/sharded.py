"""The report for Ray: its table in docs/performance.md."""

import os
from unittest import mock

import background
import shoal
from figures import ROOT, machine
from pages import fill, table
from shoal._cli import bench

IDS = ["Pong-v5", "Breakout-v5", "Seaquest-v5"]
WAYS = ["one worker", "two workers", "async", "by TCP", "by TCP, async", "by actor calls"]
NUM_ENVS, CORES, STEPS, ROUNDS = 256, 2, 32, 31


def row(env_id: str) -> list[str]:
    actions = bench.draw_actions(env_id, NUM_ENVS, STEPS)
    threaded = shoal.ray.make(env_id, NUM_ENVS, 1, num_threads=CORES)
    envs = shoal.ray.make(env_id, NUM_ENVS, CORES)
    with mock.patch("shoal.ray._shard.TRANSPORTS", ("tcp",)):
        far = shoal.ray.make(env_id, NUM_ENVS, CORES)
    with mock.patch.dict(os.environ, SHOAL_RAY_DIRECT="0"):
        indirect = shoal.ray.make(env_id, NUM_ENVS, CORES)
    for each in threaded, envs, far, indirect:
        each.reset(seed=0)
    contenders = [
        bench.loop("local", bench.shoal_envs(env_id, NUM_ENVS, CORES), actions),
        bench.loop("one worker", threaded, actions),
        bench.loop("two workers", envs, actions),
        background.loop("async", envs.pool, actions, NUM_ENVS // CORES),
        bench.loop("by TCP", far, actions),
        background.loop("by TCP, async", far.pool, actions, NUM_ENVS // CORES),
        bench.loop("by actor calls", indirect, actions),
    ]
    rates = bench.race(contenders, ROUNDS)
    for each in threaded, envs, far, indirect:
        each.close()
    shares = (f"{rates[name] / rates['local']:.0%}" for name in WAYS)
    return [env_id, f"{rates['local'] / 1e3:.1f}", *shares]


def start_ray() -> None:
    # This keeps Ray on the loopback address. It must be set before Ray is imported.
    os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"
    from shoal.ray import _start

    _start.start(address="local", num_cpus=4 * CORES)


def main() -> None:
    start_ray()
    import ray

    header = [f"{NUM_ENVS} envs", "local, k steps/s", *WAYS]
    sections = {"ray_machine": machine("ray"), "ray": table(header, map(row, IDS))}
    ray.shutdown()
    fill(ROOT / "docs/performance.md", **sections)
    print(*sections.values(), sep="\n\n")
