"""The report for toy text, Minigrid and users' envs: their tables in docs/performance.md."""

import functools
import statistics
import subprocess
import sys
from typing import Any

import jax
import numpy as np
import xminigrid
from tqdm import tqdm
from xminigrid.wrappers import DmEnvAutoResetWrapper, GymAutoResetWrapper

import background
import headline
import shoal
from declarations import FAMILIES
from figures import ROOT, Rates, machine, ratio
from ids import measured_by
from pages import fill, table
from shoal._cli import bench

NUM_ENVS, BATCH_SIZE, ROUNDS = 1024, 256, 3
STEPS = 642  # in each timed run, so that even the longest episodes end in each
SCAN_STEPS = 32  # xminigrid computes a reset at every step, so a longer scan takes minutes
MINIGRID_IDS = FAMILIES["minigrid"].bench.ids
TIME_A_LOAD = """
import shoal, sys, time
start = time.perf_counter()
shoal.load_env(sys.argv[1])
print(time.perf_counter() - start)
"""


def best_envpool(env_id: str, actions: np.ndarray) -> bench.Contender:
    """Return EnvPool at its fastest, sync or async and at any thread count, by a short race."""
    ways = [(bench.loop, envs) for envs in bench.envpools(env_id, NUM_ENVS)]
    for envs in bench.envpools(env_id, NUM_ENVS, BATCH_SIZE):
        background.drain(envs, NUM_ENVS, BATCH_SIZE)
        ways.append((functools.partial(background.loop, batch_size=BATCH_SIZE), envs))
    trials = [way(str(i), envs, actions[:16]) for i, (way, envs) in enumerate(ways)]
    rates = bench.race(trials, ROUNDS)
    way, envs = ways[int(max(rates, key=rates.__getitem__))]
    return way("EnvPool", envs, actions)


def race_loops(env_id: str) -> Rates:
    actions = bench.draw_actions(env_id, NUM_ENVS, STEPS)
    ours = bench.loop("Shoal", bench.shoal_envs(env_id, NUM_ENVS, None), actions)
    contenders = [ours, best_envpool(env_id, actions)]
    return bench.race(contenders, ROUNDS)


def xminigrid_scan(env_id: str, wrapper: Any, actions: np.ndarray) -> bench.Contender:
    env, params = xminigrid.make(env_id.removesuffix("-v0"))
    env = wrapper(env)
    start = jax.vmap(env.reset, (None, 0))(params, jax.random.split(jax.random.key(0), NUM_ENVS))

    def step(timestep: Any, action: jax.Array) -> Any:
        timestep = jax.vmap(env.step, (None, 0, 0))(params, timestep, action)
        return timestep, (timestep.observation, timestep.reward, timestep.last(), timestep.discount)

    return bench.scan("xminigrid", step, start, actions % env.num_actions(params), 1)


def race_scans(env_id: str) -> Rates:
    actions, env = bench.draw_actions(env_id, NUM_ENVS, SCAN_STEPS), shoal.jax.make(env_id)

    def step(state: Any, action: jax.Array) -> Any:
        state, (obs, *rest) = env.step(state, action)
        return state, (obs["image"], *rest)

    contenders = [bench.scan("Shoal", step, env.reset(seed=np.arange(NUM_ENVS))[0], actions, 1)]
    wrappers = GymAutoResetWrapper, DmEnvAutoResetWrapper
    contenders += [xminigrid_scan(env_id, wrapper, actions) for wrapper in wrappers]
    return bench.race(contenders, ROUNDS)


def speed_table(way: str, peer: str, speeds: dict[str, Rates]) -> str:
    rows = ([i, f"{own['Shoal'] / 1e6:.3g}", ratio(own, peer)] for i, own in speeds.items())
    return table([way, "Shoal, M steps/s", f"vs {peer}"], rows)


def loading() -> str:
    command = [sys.executable, "-c", TIME_A_LOAD, ROOT / "examples/starter.c"]
    seconds = statistics.median([float(subprocess.check_output(command)) for _ in range(6)][1:])
    return f"A new process loads the starter env from the cache in {seconds * 1e3:.1f} ms."


def main() -> None:
    loops = {env_id: race_loops(env_id) for env_id in tqdm(measured_by("grids"), "loops")}
    scans = {env_id: race_scans(env_id) for env_id in tqdm(MINIGRID_IDS, "scans")}
    toy_text = [loops[env_id] for env_id in FAMILIES["toy_text"].bench.ids]
    headline.record("toy_text", f"{NUM_ENVS} envs, NumPy loop", toy_text)
    minigrid = [min(loops[i], scans[i], key=headline.lead) for i in MINIGRID_IDS]
    headline.record("minigrid", f"{NUM_ENVS} envs, the closer of loop and scan", minigrid)
    sections = {
        "grids_machine": machine("envpool", "xminigrid"),
        "grids_loops": speed_table("NumPy loop", "EnvPool", loops),
        "grids_scans": speed_table("scan", "xminigrid", scans),
        "loading": loading(),
    }
    fill(ROOT / "docs/performance.md", **sections)
    print(*sections.values(), sep="\n\n")
