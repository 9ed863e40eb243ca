"""The report for both MuJoCo families: their tables in docs/performance.md."""

import math
import os

import numpy as np
from tqdm import tqdm

import headline
import physics_cases as cases
import startup
from figures import ROOT, machine
from ids import measured_by
from pages import fill, table

IDS = measured_by("physics")
HEADLINE_ID = "Ant-v5"
STARTUP_ENVS = 4096
RATIOS = {
    "vs its bare physics": ("Shoal", "bare"),
    "vs EnvPool": ("Shoal", "EnvPool"),
    "of that, from the builds": ("bare", "bare, EnvPool's build"),
}


def speed_row(env_id: str) -> list[str]:
    rates = cases.measure(env_id)
    if env_id == HEADLINE_ID:
        ours = np.median(rates["Shoal"])
        theirs = ours / np.median(rates["Shoal"] / rates["EnvPool"])
        headline.record(f"{env_id}, {cases.NUM_ENVS} envs", {"Shoal": ours, "EnvPool": theirs})
    ratios = (f"{np.median(rates[a] / rates[b]):.2f}x" for a, b in RATIOS.values())
    return [env_id, f"{np.median(rates['Shoal']) / 1e3:.1f}", *ratios]


def envs_that_fit(env_id: str) -> int:
    """Return how many of EnvPool's envs fit in half of the memory, as a power of two."""
    room = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGESIZE") / 2
    each = startup.measure("EnvPool", env_id, 128, cases.THREADS, runs=1)["bytes"]
    return min(STARTUP_ENVS, 2 ** int(math.log2(room / each)))


def startup_row(env_id: str) -> list[str]:
    count = envs_that_fit(env_id)
    ours = startup.measure("Shoal", env_id, STARTUP_ENVS, cases.THREADS)
    theirs = startup.measure("EnvPool", env_id, count, cases.THREADS, runs=1)
    megabytes, share = ours["bytes"] * STARTUP_ENVS / 1e6, theirs["bytes"] / ours["bytes"]
    seconds, speed_up = ours["seconds"], theirs["seconds"] * STARTUP_ENVS / count / ours["seconds"]
    costs = f"{megabytes:.0f}", f"1/{share:.0f}", f"{seconds:.2f}", f"1/{speed_up:.1f}"
    return [env_id, *costs, str(count)]


def main() -> None:
    speeds = [speed_row(env_id) for env_id in tqdm(IDS, "speed")]
    costs = [startup_row(env_id) for env_id in tqdm(IDS, "start-up")]
    bundled = f"EnvPool has MuJoCo {cases.version(cases.envpools_build())}."
    costs_header = ["MB", "of EnvPool's", "seconds to make and reset", "of EnvPool's", "its envs"]
    sections = {
        "mujoco_machine": f"{machine('mujoco', 'dm_control', 'envpool')} {bundled}",
        "mujoco_speeds": table([f"{cases.NUM_ENVS} envs", "Shoal, k steps/s", *RATIOS], speeds),
        "mujoco_startup": table([f"{STARTUP_ENVS} envs", *costs_header], costs),
    }
    fill(ROOT / "docs/performance.md", **sections)
    print(*sections.values(), sep="\n\n")
