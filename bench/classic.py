"""The report for classic control: its tables and its plot in docs/performance.md."""

from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
from tqdm import tqdm

import classic_cases as cases
import headline
import startup
from classic_cases import ADAPTER_SIZES, CASES, THREAD_SIZES
from figures import ROOT, Rates, machine, ratio
from ids import measured_by
from pages import fill, table

HEADLINE_ID, HEADLINE_CASE = "CartPole-v1", "4096 envs, scan"
IDS = measured_by("classic")
PEERS = ["EnvPool", "gymnax", "Gymnasium"]


def speed_row(title: str, rates: Rates) -> list[str]:
    return [title, f"{rates['Shoal'] / 1e6:.3g}", *(ratio(rates, peer) for peer in PEERS)]


SPEED_HEADER = ["Shoal, M steps/s", *(f"vs {peer}" for peer in PEERS)]


def speed_table(env_id: str, by_case: dict[str, Rates]) -> str:
    rows = (
        [*speed_row(title, rates), ratio(rates, "gymnax", of="empty call")]
        for title, rates in by_case.items()
    )
    return table([env_id, *SPEED_HEADER, "empty call vs gymnax"], rows)


def plot(speeds: dict[str, dict[str, Rates]], path: Path) -> None:
    titles = [case.title for case in CASES if case.scans <= 1]
    figure, axes = plt.subplots(
        1, len(IDS), figsize=(14, 4.6), sharex=True, sharey=True, layout="constrained"
    )
    for axis, env_id in zip(axes, IDS, strict=True):
        for name, marker in zip(["Shoal", *PEERS], "os^D", strict=True):
            millions = [speeds[env_id][title].get(name, np.nan) / 1e6 for title in titles]
            axis.plot(millions, titles, marker, label=name, markersize=8)
        axis.set(title=env_id, xscale="log")
        axis.grid(alpha=0.3)
    axes[0].invert_yaxis()
    figure.supxlabel("million env steps per second")
    figure.legend(*axes[0].get_legend_handles_labels(), loc="outside upper center", ncols=4)
    figure.savefig(path, dpi=90)


def main() -> None:
    speeds: dict[str, dict[str, Rates]] = {env_id: {} for env_id in IDS}
    for env_id, case in tqdm([(env_id, case) for env_id in IDS for case in CASES], "peers"):
        speeds[env_id][case.title] = cases.against_peers(env_id, case)
    adapter = [
        speed_row(
            f"{batch_size} of {num_envs}, async" if batch_size else f"{num_envs}, sync",
            cases.through_adapter(HEADLINE_ID, num_envs, batch_size),
        )[:3]
        for num_envs, batch_size in tqdm(ADAPTER_SIZES, "adapter")
    ]
    gains = [
        [env_id, *(f"{cases.thread_gain(env_id, size):.2f}x" for size in THREAD_SIZES)]
        for env_id in tqdm(IDS, "threads")
    ]
    costs = [
        [env_id, f"{cost['bytes']:.0f}", f"{cost['seconds']:.2f}"]
        for env_id in IDS
        for cost in [startup.measure("Shoal", env_id, 10**6)]
    ]

    sections = {
        "machine": machine("gymnasium", "envpool", "gymnax"),
        "speeds": "\n\n".join(speed_table(env_id, speeds[env_id]) for env_id in IDS),
        "adapter": table([f"{HEADLINE_ID} envs", *SPEED_HEADER[:2]], adapter),
        "threads": table(["envs", *map(str, THREAD_SIZES)], gains),
        "million": table(["", "bytes per env", "seconds to make and seed"], costs),
    }
    fill(ROOT / "docs/performance.md", **sections)
    scans = [speeds[env_id][HEADLINE_CASE] for env_id in IDS]
    scans = [{k: v for k, v in rates.items() if k in ("Shoal", *PEERS)} for rates in scans]
    headline.record("classic_control", HEADLINE_CASE, scans)
    plot(speeds, ROOT / "docs/performance.png")
    print(*sections.values(), sep="\n\n")
