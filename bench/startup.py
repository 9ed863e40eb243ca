"""Measures the memory and the time to make and reset many envs, each time in a new process."""

import os
import time
from pathlib import Path

import numpy as np

import shoal
from processes import has_newer_envpool, run_apart
from shoal._libmujoco import models

STEPS = 8  # enough to touch any work space


def resident_bytes() -> int:
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGESIZE")


def measure_here(library: str, env_id: str, num_envs: int, threads: int) -> dict[str, float]:
    # Imports happen before the clock starts. Loading the model is timed, so its cache is cleared.
    space = shoal.Pool(env_id).single_action_space
    models.from_assets.cache_clear()
    models.of_dm_control.cache_clear()
    if library == "EnvPool":
        import envpool

        envpool.make_spec(env_id)

    actions = np.ones((num_envs, *space.shape), space.dtype)
    before, start = resident_bytes(), time.perf_counter()
    if library == "EnvPool":
        envs = envpool.make_gymnasium(env_id, num_envs=num_envs, num_threads=threads)
        envs.reset()
    else:
        envs = shoal.make(env_id, num_envs, num_threads=threads or None)
        envs.reset(seed=0)
    seconds = time.perf_counter() - start

    for _ in range(STEPS - 1):
        envs.step(actions)
    outputs = envs.step(actions)[:4]
    arrays = [*outputs[0].values(), *outputs[1:]] if isinstance(outputs[0], dict) else outputs
    used = resident_bytes() - before - sum(array.nbytes for array in arrays)
    return {"bytes": used / num_envs, "seconds": seconds}


def measure(
    library: str, env_id: str, num_envs: int, threads: int = 0, runs: int = 3
) -> dict[str, float]:
    """Return the bytes per env and the seconds, as the medians of the runs."""
    case, is_newer = (library, env_id, num_envs, threads), has_newer_envpool(env_id)
    costs = [run_apart("startup:measure_here", *case, newer_envpool=is_newer) for _ in range(runs)]
    return {key: float(np.median([cost[key] for cost in costs])) for key in costs[0]}
