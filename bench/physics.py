"""The report for both MuJoCo families: their tables in docs/performance.md."""

import math
import os
from importlib.metadata import version

import numpy as np
from tqdm import tqdm

import headline
import physics_cases as cases
import startup
from declarations import FAMILIES
from figures import ROOT, machine
from ids import families_of
from pages import fill, table
from processes import has_newer_envpool, run_apart

STARTUP_ENVS = 4096
RATIOS = {
    "vs its bare physics": ("Shoal", "bare"),
    "vs EnvPool": ("Shoal", "EnvPool"),
    "of that, from the builds": ("bare", "bare, EnvPool's build"),
}


def speed_row(env_id: str, rates: dict[str, np.ndarray]) -> list[str]:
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


def measure(family: str) -> tuple[list[list[str]], list[list[str]], str]:
    """Return a family's rows of speeds and of start-up costs, and the EnvPool that they are of."""
    ids = FAMILIES[family].bench.ids
    rates = {env_id: cases.measure(env_id) for env_id in tqdm(ids, "speed")}
    leads = [
        {"Shoal": np.median(own["Shoal"] / own["EnvPool"]), "EnvPool": 1} for own in rates.values()
    ]
    headline.record(family, f"{cases.NUM_ENVS} envs, NumPy loop", leads)
    costs = [startup_row(env_id) for env_id in tqdm(ids, "start-up")]
    bundled = cases.version(cases.envpools_build())
    peer = f"{', '.join(ids)}: EnvPool {version('envpool')}, which has MuJoCo {bundled}."
    return [speed_row(*own) for own in rates.items()], costs, peer


def main() -> None:
    speeds, costs, peers = [], [], []
    for family in families_of("physics"):
        is_newer = has_newer_envpool(*FAMILIES[family].bench.ids)
        own_speeds, own_costs, peer = run_apart("physics:measure", family, newer_envpool=is_newer)
        speeds += own_speeds
        costs += own_costs
        peers.append(peer)
    costs_header = ["MB", "of EnvPool's", "seconds to make and reset", "of EnvPool's", "its envs"]
    sections = {
        "mujoco_machine": " ".join([machine("mujoco", "dm_control"), *peers]),
        "mujoco_speeds": table([f"{cases.NUM_ENVS} envs", "Shoal, k steps/s", *RATIOS], speeds),
        "mujoco_startup": table([f"{STARTUP_ENVS} envs", *costs_header], costs),
    }
    fill(ROOT / "docs/performance.md", **sections)
    print(*sections.values(), sep="\n\n")
