"""The report for Python envs: its tables in docs/python-envs.md."""

import contextlib
import multiprocessing
import os
import statistics
import time
from multiprocessing.connection import Connection
from pathlib import Path

import gymnasium
import numpy as np

import shoal
from figures import ROOT, machine
from pages import fill, table
from shoal._cli import bench

NUM_ENVS, WORKERS, STEPS, ROUNDS, SECONDS = 64, 2, 64, 15, 0.5
LANDER = "LunarLander-v3"


def make_empty_class() -> type:
    """Return a class that workers get by value, so that they need not import this module."""

    class Empty(gymnasium.Env):
        observation_space = gymnasium.spaces.Box(-1, 1, (4,))
        action_space = gymnasium.spaces.Discrete(2)
        obs = np.zeros(4, np.float32)

        def reset(self, *, seed: int | None = None, options: None = None) -> tuple:
            return self.obs, {}

        def step(self, action: int) -> tuple:
            return self.obs, 0.0, False, False, {}

        def pid(self) -> int:
            return os.getpid()

    return Empty


def cpu_seconds(pids: set[int]) -> float:
    """Return the CPU time of every thread of some processes."""
    files = (file for pid in pids for file in Path(f"/proc/{pid}/task").glob("*/schedstat"))
    return sum(int(file.read_text().split()[0]) for file in files) / 1e9


def overhead() -> str:
    """Return the table of what a pool adds to an env that does nothing."""
    empty = make_empty_class()
    actions, bare_envs = np.zeros(NUM_ENVS, np.int64), [empty() for _ in range(NUM_ENVS)]

    def step_bare() -> None:
        for env in bare_envs:
            env.step(0)

    def microseconds(step: object, pids: set[int], steps: int = 2000) -> float:
        before = cpu_seconds(pids)
        for _ in range(steps):
            step()
        time.sleep(0.01)  # so that the workers' last spin counts
        return (cpu_seconds(pids) - before) / steps / NUM_ENVS * 1e6

    def added(envs: gymnasium.vector.VectorEnv, steps: int) -> tuple[str, set[int]]:
        envs.reset()
        own, pids = {os.getpid()}, {os.getpid(), *envs.call("pid")}
        samples = [
            microseconds(lambda: envs.step(actions), pids, steps) - microseconds(step_bare, own)
            for _ in range(7)
        ]
        return f"{statistics.median(samples):.2f}", pids - own

    with contextlib.closing(gymnasium.vector.AsyncVectorEnv([empty] * NUM_ENVS)) as theirs:
        async_cost, _ = added(theirs, 100)
    sync_cost, _ = added(gymnasium.vector.SyncVectorEnv([empty] * NUM_ENVS), 2000)
    with contextlib.closing(
        shoal.make(shoal.register_env(empty), NUM_ENVS, num_workers=WORKERS)
    ) as envs:
        cost, workers = added(envs, 2000)
        before = cpu_seconds(workers)
        time.sleep(5)
        idle = (cpu_seconds(workers) - before) / 5
    header = [
        "µs of CPU per env step",
        "Shoal",
        "`SyncVectorEnv`",
        "`AsyncVectorEnv`",
        "Shoal's idle workers",
    ]
    return table(header, [["an empty env", cost, sync_cost, async_cost, f"{idle:.3%} of a core"]])


def play_when_asked(parent: Connection, actions: np.ndarray) -> None:
    envs = gymnasium.make_vec(LANDER, actions.shape[1], "sync", disable_env_checker=True)
    envs.reset(seed=0)
    while parent.recv():
        parent.send(bench.loop("", envs, actions).run())


def ceiling(actions: np.ndarray) -> bench.Contender:
    """Return what the cores allow: a process for each share of the envs, which meet once a run."""
    pipes = [multiprocessing.Pipe() for _ in range(WORKERS)]
    for (_, theirs), own in zip(pipes, np.split(actions, WORKERS, axis=1), strict=True):
        context = multiprocessing.get_context("fork")
        context.Process(target=play_when_asked, args=(theirs, own), daemon=True).start()

    def run() -> None:
        for ours, _ in pipes:
            ours.send(True)
        for ours, _ in pipes:
            ours.recv()

    return bench.Contender("two `SyncVectorEnv`s, each on its own", run, actions.size)


def lander() -> str:
    """Return the table of a real env's speed."""
    actions = np.random.default_rng(0).integers(4, size=(STEPS, NUM_ENVS), dtype=np.int32)
    env_id = shoal.register_env(LANDER)
    made = {  # Gymnasium forks, so it comes before JAX starts
        "`AsyncVectorEnv`": gymnasium.make_vec(LANDER, NUM_ENVS, "async", disable_env_checker=True),
        "`SyncVectorEnv`": gymnasium.make_vec(LANDER, NUM_ENVS, "sync", disable_env_checker=True),
        "Shoal, two workers": shoal.make(env_id, NUM_ENVS, num_workers=WORKERS),
        "Shoal, eight workers": shoal.make(env_id, NUM_ENVS, num_workers=8),
    }
    for envs in made.values():
        envs.reset(seed=0)
    contenders = [bench.loop(name, envs, actions) for name, envs in made.items()]
    contenders.insert(2, ceiling(actions))
    handle, _, _, step = made["Shoal, two workers"].xla()
    contenders.append(bench.scan("Shoal, two workers, in a scan", step, handle, actions, 1))
    rates = bench.race(contenders, ROUNDS, SECONDS)
    for envs in made.values():
        envs.close()
    ours = rates["Shoal, two workers"]
    rows = [[name, f"{rate / 1e3:.1f}", f"{ours / rate:.2f}x"] for name, rate in rates.items()]
    return table([LANDER, "k steps/s", "two workers' lead"], rows)


def main() -> None:
    sections = {
        "overhead": overhead(),
        "lander": lander(),
        "machine": machine("gymnasium", "box2d"),
    }
    fill(ROOT / "docs/python-envs.md", **sections)
    print(*sections.values(), sep="\n\n")
